"""What a person should be told after a write."""

import re
from collections.abc import Iterator
from contextlib import suppress

from lucid.changes.diff import fact_edits, stores_of
from lucid.changes.summaries import changed_summaries, doubted_summaries, file_of
from lucid.harnesses.prompts import build_prompt
from lucid.harnesses.registry import adapters_of
from lucid.model import Change, Fact, Harness, LucidError, Settings, Snapshot, today
from lucid.prompt.parts import Request
from lucid.storage.local import UNSERVED
from lucid.text.credentials import holds_secret
from lucid.text.secrets import mask
from lucid.workspace.loader import Workspace
from lucid.write.validation import overage

_MOST_NAMED = 3
_BUDGET_NOTE = re.compile(r"The harness (?P<name>.+?) (?=has a budget of )")


def notes_on(
    change: Change, before: Snapshot, after: Snapshot, workspace: Workspace
) -> Iterator[str]:
    """Yield each note on a change that has been made."""
    yield from filter(None, (overage(after.stores[name]) for name in sorted(stores_of(change))))
    for edit in fact_edits(change):
        new = edit.after
        if new and new.kind == "constraint" and not after.stores[new.store].spec.always:
            store = after.stores[new.store].spec.label
            yield f"{store} is only searched, so constraint {new.id} is in no prompt there."
    yield from _unread(change, workspace)
    yield from _summaries(change)
    for was, now in made_private(change, workspace.settings):
        if not holds_secret(was, before.marks):  # if it does, git never held it
            yield f"`lucid forget {now.id} --plain` erases its plain history."
    for harness in workspace.settings.harnesses.values():
        with suppress(LucidError):  # a store that cannot be read is no reason to refuse the write
            yield from _cuts(harness, change, before, after)
    for adapter in adapters_of(workspace.settings):
        yield from adapter.notes_on(workspace.root, change, before, after)


def _summaries(change: Change) -> Iterator[str]:
    """Yield how each edited note's index line and description changed, or may be out of date."""
    for edit in fact_edits(change):
        file = file_of(edit.fact)
        for summary in changed_summaries(edit):
            old, new = mask(summary.old), mask(summary.new)
            yield f"The {summary.name} of {file} is now “{new}”. It was “{old}”."
        for summary in doubted_summaries(edit):
            kept = mask(summary.new)
            yield f"The {summary.name} of {file} stays, and may be out of date: “{kept}”."


def _unread(change: Change, workspace: Workspace) -> Iterator[str]:
    """Yield a note if a project's new fact is in a store of Lucid's own, which is not served."""
    if workspace.files is None or not workspace.local.path(UNSERVED).exists():
        return
    for edit in fact_edits(change):
        spec = workspace.settings.stores[edit.fact.store]
        if edit.before is None and spec.always and not spec.location:
            yield (
                f"No agent reads {spec.name} here: `lucid move {edit.fact.id} --scope project` "
                "puts the fact in a file that one loads."
            )
            return


def as_told_to(harness: str, note: str) -> str:
    """Return the note for an agent's receipt, which does not name the person's other harnesses."""
    found = _BUDGET_NOTE.match(note)
    if found and found["name"] != harness:
        return "Another harness " + note[found.end() :]
    return note


def made_private(change: Change, settings: Settings) -> list[tuple[Fact, Fact]]:
    """Return each fact that moved to a private store: as it was in the clear, and as it is now."""
    private = {name for name, spec in settings.stores.items() if spec.private}
    edits = fact_edits(change)
    removed = (edit.before for edit in edits if edit.before and not edit.after)
    left = {fact.text: fact for fact in removed if fact.store not in private}
    arrived = (edit.after for edit in edits if edit.after and edit.after.store in private)
    return [(left[new.text], new) for new in arrived if new.text in left]


def _cuts(harness: Harness, change: Change, before: Snapshot, after: Snapshot) -> Iterator[str]:
    """Yield a note if the harness has no room for a written fact, or now has none for others."""
    has_budget = not harness.native and harness.budget is not None
    loaded = {name for name in harness.reads if after.stores[name].spec.always}
    if not (has_budget or harness.capped) or not loaded & set(stores_of(change)):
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
