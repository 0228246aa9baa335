"""The two lines at the top, and the one at the bottom."""

from collections.abc import Sequence

from rich.text import Text

from lucid.tui.actions import VIEWS
from lucid.tui.live import LiveBrain
from lucid.tui.paint import button, gauge, hint, meter, safe_line, short_path, spread

_GAP = Text(" │ ", "frame")
_NARROW_NAME = 16


def header(live: LiveBrain, width: int) -> Text:
    """The brain, its branch and how full it is, in as much detail as fits."""
    path, name = short_path(live.brain.root), live.brain.root.name[:_NARROW_NAME]
    for place, bar in ((path, 10), (name, 10), (name, 5), (name, 0), ("", 0)):
        line = _header(live, place, bar)
        if line.cell_len <= width:
            break
    return line


def _header(live: LiveBrain, place: str, bar: int) -> Text:
    branch = live.status and (live.status.branch or "no branch")
    parts = [
        Text.assemble(
            ("lucid ", "title"),
            button(safe_line(place), "O"),
            " " * bool(place and branch),
            button(safe_line(branch or "", "accent"), "b"),
        )
    ]
    for name, store in live.snapshot.stores.items():
        limit = store.spec.limit
        if store.spec.always and not store.problem and (limit or store.facts):
            size = meter(live.stores.sizes[name], limit, bar)
            parts.append(Text.assemble(safe_line(name), " ", size))
    return _GAP.join(parts)


def tabs(live: LiveBrain, current: str, width: int) -> Text:
    status, line = live.status, Text()
    for number, view in enumerate(VIEWS, 1):
        count = len(live.open_proposals) if view == "Review" else 0
        styles = ["chosen"] * 3 if view == current else ["muted", "", "warning"]
        parts = (f" {number} ", view, f" · {count:,} " if count else " ")
        line += button(Text.assemble(*zip(parts, styles, strict=True)), str(number))
    waits = [
        button(Text(f"{count:,} {what}", "warning"), key)
        for count, what, key in (
            ((status.waiting, "waiting", "3"), (len(status.uncommitted), "uncommitted", "4"))
            if status
            else ()
        )
        if count
    ]
    if progress := live.dreamer.progress:
        stage, share = progress
        room = width - line.cell_len - sum(wait.cell_len + 3 for wait in waits)
        words = f"dreaming: {stage}" if stage and room > len(stage) + 20 else "dreaming"
        bar = gauge(share, 6, "primary") if room > len(words) + 8 else Text()
        if room > len(words):
            waits.insert(0, button(Text.assemble((words, "muted"), " " * bool(bar), bar), "D"))
    return spread(line, Text(" · ", "frame").join(waits), width)


def footer(keys: Sequence[tuple[str, str]], width: int) -> Text:
    """As many keys as fit. The last one, which leads to the rest, always does."""
    hints = [hint(key, label) for key, label in keys]
    while len(hints) > 1 and sum(each.cell_len + 2 for each in hints) - 2 > width:
        del hints[max(len(hints) - 4, 0)]
    return Text("  ").join(hints)
