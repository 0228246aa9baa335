"""What a person should be told after a write."""

import re
from collections.abc import Iterator
from contextlib import suppress

from lucid.changes.diff import fact_edits, stores_of
from lucid.harnesses.hermes.home_folder import DEFAULT_LIMITS
from lucid.model import Change, Fact, Harness, LucidError, Settings, Snapshot, today
from lucid.prompt.builder import build_prompt
from lucid.prompt.parts import Request
from lucid.text.credentials import holds_secret
from lucid.workspace.loader import Workspace
from lucid.write.validation import overage

NEXT_CONVERSATION = "This applies from Hermes's next conversation."
OFFER_RECALL = "Hermes does not read ARCHIVE: `lucid connect hermes` lets it search there."

_MOST_NAMED = 3
_BUDGET_NOTE = re.compile(r"The harness (?P<name>.+?) (?=has a budget of )")


def notes_on(
    change: Change, before: Snapshot, after: Snapshot, workspace: Workspace
) -> Iterator[str]:
    yield from filter(None, (overage(after.stores[name]) for name in sorted(stores_of(change))))
    for _, new, _ in fact_edits(change):
        if new and new.kind == "constraint" and not after.stores[new.store].spec.always:
            yield f"{new.store} is only searched, so constraint {new.id} is in no prompt there."
    for was, now in made_private(change, workspace.settings):
        if not holds_secret(was, before.marks):  # if it does, git never held it
            yield f"`lucid forget {now.id} --plain` erases its plain history."
    for harness in workspace.settings.harnesses.values():
        with suppress(LucidError):  # a store that cannot be read is no reason to refuse the write
            yield from _cuts(harness, change, before, after)
    if workspace.settings.hermes:
        yield from _blocked_by_hermes(change, after, workspace)
        yield from _for_hermes(before, after, workspace)


def as_told_to(harness: str, note: str) -> str:
    """Return the note for an agent's receipt, which does not name the person's other harnesses."""
    found = _BUDGET_NOTE.match(note)
    if found and found["name"] != harness:
        return "Another harness " + note[found.end() :]
    return note


def made_private(change: Change, settings: Settings) -> list[tuple[Fact, Fact]]:
    """Each fact that moved to a private store: as it was in the clear, and as it is now."""
    private = {name for name, spec in settings.stores.items() if spec.private}
    edits = fact_edits(change)
    left = {old.text: old for old, new, _ in edits if old and not new and old.store not in private}
    arrived = (new for _, new, _ in edits if new and new.store in private)
    return [(left[new.text], new) for new in arrived if new.text in left]


def _cuts(harness: Harness, change: Change, before: Snapshot, after: Snapshot) -> Iterator[str]:
    """Yield a note if the harness has no room for a written fact, or now has none for others."""
    has_budget = harness.layout == "lucid" and harness.budget is not None
    has_caps = harness.layout not in ("lucid", "hermes")  # Hermes loads a store of any size
    loaded = {name for name in harness.reads if after.stores[name].spec.always}
    if not (has_budget or has_caps) or not loaded & set(stores_of(change)):
        return
    cut = _cut_facts(harness, after)
    if not cut:
        return
    written = {edit.after.id for edit in fact_edits(change) if edit.after}
    own = [fact_id for fact_id in cut if fact_id in written]
    was_cut = _cut_facts(harness, before)
    others = [fact_id for fact_id in cut if fact_id not in written and fact_id not in was_cut]
    if not (own or others):
        return
    # Others are only counted, as the writer may be an agent that cannot read them.
    lost = [f"fact {fact_id}" for fact_id in own[:_MOST_NAMED]]
    if more := len(own) + len(others) - len(lost):
        lost.append(f"{more:,} other {'fact' if more == 1 else 'facts'}")
    listed = " and ".join(lost)
    if has_budget:
        yield (
            f"The harness {harness.name} has a budget of {harness.budget:,} characters, "
            f"which cuts {listed} from its prompt."
        )
    else:
        why = cut[(own or others)[0]]
        yield f"This leaves {listed} cut from the prompt of {harness.layout} ({why})."


def _cut_facts(harness: Harness, snapshot: Snapshot) -> dict[str, str]:
    """Return why each fact, by id, is cut from the harness's prompt for want of room."""
    left_out = build_prompt(Request(snapshot, harness, today())).left_out
    return {o.subject.id: o.why for o in left_out if o.cut and isinstance(o.subject, Fact)}


def _blocked_by_hermes(change: Change, after: Snapshot, workspace: Workspace) -> Iterator[str]:
    """Yield a note for each new text that the installed Hermes keeps out of its prompt."""
    from lucid.harnesses.hermes.layout import blocked_facts
    from lucid.harnesses.hermes.scanner import ask_scanner

    written = [
        new
        for old, new, _ in fact_edits(change)
        if new and new.store in DEFAULT_LIMITS
        if not old or (old.text, old.store) != (new.text, new.store)
    ]
    if not written:
        return
    ids = {fact.id for fact in written}
    stores = [after.stores[name] for name in sorted({fact.store for fact in written})]
    verdicts = ask_scanner(stores, workspace.local)
    if verdicts.problem and verdicts.installed:
        yield f"{verdicts.problem}."
    for store in stores:
        for fact, why in blocked_facts(store, verdicts.blocked).items():
            if fact.id in ids:
                yield f"Hermes will not see fact {fact.id}: {why}. Reword it to get it through."


def _for_hermes(before: Snapshot, after: Snapshot, workspace: Workspace) -> Iterator[str]:
    if any(before.stores[name].files != after.stores[name].files for name in DEFAULT_LIMITS):
        yield NEXT_CONVERSATION
    if after.stores["ARCHIVE"].facts and not before.stores["ARCHIVE"].facts:
        from lucid.harnesses.hermes.mcp_config import is_connected

        with suppress(LucidError, OSError):  # an offer is no reason to refuse the write
            if not is_connected(workspace.root):
                yield OFFER_RECALL
