"""Draws the header and the tabs at the top of the screen, and the footer at the bottom."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

from rich.text import Text

from lucid.text.visible import counted
from lucid.tui.actions import VIEWS
from lucid.tui.dreamer import DreamProgress
from lucid.tui.live import LiveBrain, RunningRequest
from lucid.tui.paint import button, gauge, hint, meter, safe_line, short_path, spread
from lucid.workspace.inventory import loaded_size

_NARROW_NAME = 16
_MOST_METERS = 3


def header(live: LiveBrain, width: int) -> Text:
    """Return the brain's name, branch and fullness, in as much detail as fits."""
    home = live.brain.workspace.home
    path, name = short_path(home), home.name[:_NARROW_NAME]
    for place, bar in ((path, 10), (name, 10), (name, 5), (name, 3), (name, 0), ("", 0)):
        line = _header(live, place, bar)
        if line.cell_len <= width:
            break
    return line


def _header(live: LiveBrain, place: str, bar: int) -> Text:
    branch = _branch(live)
    parts = [
        Text.assemble(
            ("lucid ", "title"),
            button(safe_line(place), "O"),
            " " if place and branch else "",
            button(safe_line(branch, "accent"), "b"),
        )
    ]
    parts += _project_sizes(live) if live.settings.loads else _store_sizes(live, bar)
    return _joined(parts, " │ ")


def _branch(live: LiveBrain) -> str:
    """Return the branch in use, in words that nobody takes for a project's own branch."""
    if not (live.repo_status and live.status and live.brain.workspace.is_started):
        return ""
    name = live.status.branch or "no branch"
    if not live.repo_status.is_aside:
        return name
    return "" if name == "main" else f"memory on {name}"


def _project_sizes(live: LiveBrain) -> list[Text]:
    """Return how many files there are, and what they add to each agent's every prompt."""
    costs: Counter[str] = Counter()
    for load in chain.from_iterable(live.settings.loads.values()):
        costs[load.agent] += load.chars
    count = sum(bool(store.files) for store in live.snapshot.stores.values())
    dearest = (+costs).most_common(_MOST_METERS)
    sizes = (Text.assemble(safe_line(agent), " ", meter(chars, None)) for agent, chars in dearest)
    return [Text(counted(count, "file")), *sizes]


def _store_sizes(live: LiveBrain, bar: int) -> list[Text]:
    """Return a meter for each store that is always loaded; of many, for the fullest."""
    sizes = live.stores.sizes
    stores = [
        store
        for store in live.snapshot.stores.values()
        if store.spec.always and not store.problem and (store.spec.limit or store.facts)
    ]
    parts = []
    if len(stores) > _MOST_METERS:
        parts.append(Text(counted(len(stores), "file")))
        limits = {store.spec.name: store.spec.limit for store in stores if store.spec.limit}
        fullest = sorted(limits, key=lambda name: -sizes[name] / limits[name])
        stores = [live.snapshot.stores[name] for name in fullest[: _MOST_METERS - 1]]
    for store in stores:
        spec = store.spec
        size = loaded_size(store) if spec.readers and not spec.limit else sizes[spec.name]
        parts.append(Text.assemble(safe_line(spec.label), " ", meter(size, spec.limit, bar)))
    return parts


def tabs(live: LiveBrain, current: str, width: int) -> Text:
    """Return the tabs and what waits. Where words do not fit, History's tab counts its edits."""
    status = live.status
    waiting, uncommitted = (status.waiting, len(status.uncommitted)) if status else (0, 0)
    counts = {"Review": len(live.open_proposals)}
    waits = [_wait(waiting, "waiting", "3"), _wait(uncommitted, "uncommitted", "4")]
    line = _tabs(current, counts)
    if line.cell_len + _joined(waits, " · ").cell_len >= width:
        counts, waits = counts | {"History": uncommitted}, waits[:1]
        line = _tabs(current, counts)
    if line.cell_len + waits[0].cell_len >= width:
        line = _tabs(current, counts, joint="·")
    if request := live.request:
        waits = [_asking(request, width - line.cell_len - 2)]
    elif progress := live.dreamer.progress:
        room = width - line.cell_len - _joined(waits, " · ").cell_len - 4
        waits.insert(0, _dreaming(progress, room))
    return spread(line, _joined(waits, " · "), width)


def _tabs(current: str, counts: dict[str, int], joint: str = " · ") -> Text:
    line = Text()
    for number, view in enumerate(VIEWS):
        styles = ["chosen"] * 3 if view == current else ["muted", "", "warning"]
        parts = (f" {number} ", view, f"{joint}{counts[view]:,} " if counts.get(view) else " ")
        line += button(Text.assemble(*zip(parts, styles, strict=True)), str(number))
    return line


def _wait(count: int, what: str, key: str) -> Text:
    return button(Text(f"{count:,} {what}" if count else "", "warning"), key)


def _asking(request: RunningRequest, room: int) -> Text:
    clock = Text(f" {request.seconds} s", "primary")
    stage = safe_line(request.stage, "primary")
    stage.truncate(max(room - clock.cell_len, 1), overflow="ellipsis")
    return stage + clock


def _dreaming(progress: DreamProgress, room: int) -> Text:
    word, bar = Text("dreaming", "muted"), gauge(progress.share, 6, "primary")
    forms: tuple[list[Text], ...] = (
        [word, safe_line(progress.stage.lower(), "muted"), bar],
        [word, bar],
        [word],
        [],
    )
    lines = (_joined(form, " ") for form in forms)
    return button(next(line for line in lines if line.cell_len <= max(room, 0)), "D")


def _joined(parts: Sequence[Text], gap: str) -> Text:
    return Text.assemble((gap, "frame")).join(filter(None, parts))


def footer(keys: Sequence[tuple[str, str]], width: int) -> Text:
    """Return as many keys as fit. The last one, which leads to the rest, always does."""
    hints = [hint(key, label) for key, label in keys]
    while len(hints) > 1 and sum(each.cell_len + 2 for each in hints) - 2 > width:
        del hints[max(len(hints) - 4, 0)]
    return Text("  ").join(hints)
