"""Keeps facts under their lead-ins, such as "Do not:", when a change comes from history.

A person's own edits are guarded by the store's format. A revert, a discard, a merge or an erasure
was made for the file as it once was, so its result is read back and compared here.
"""

from collections.abc import Iterator
from dataclasses import replace

from lucid.changes.diff import fact_edits
from lucid.model import (
    Change,
    Fact,
    FactEdit,
    LucidError,
    Operation,
    Reshape,
    Snapshot,
    Store,
    StoreSpec,
    labelled,
)
from lucid.storage.formats.base import format_of
from lucid.text.secrets import mask
from lucid.workspace.loader import Workspace
from lucid.write.external_edits import WorkingState
from lucid.write.policy import FORGET_ACTION, Intent
from lucid.write.render import rendered


def lead_in_edits(
    workspace: Workspace, seen: WorkingState, change: Change, result: Snapshot, intent: Intent
) -> Change:
    """Return the edits that keep each fact's meaning where the change alters its lead-in.

    Raise LucidError where no edit can.
    """
    changed = {
        name: store
        for name, store in result.stores.items()
        if store is not seen.work.stores[name] and format_of(store.spec).has_headings
    }
    if not changed:
        return ()
    placed = {edit.fact.id: edit.fact for edit in fact_edits(change) if edit.after and edit.place}
    private = {fact.text for fact in result.facts if result.is_private(fact)}
    theirs = workspace.load(intent.merges) if intent.merges else None
    edits: list[Operation] = []
    for store in rendered(Snapshot(changed), seen.work).stores.values():
        intended = _intended(theirs, seen, change, intent, store.spec)
        if theirs:
            edits += _away_from_new_headings(
                result.stores[store.spec.name], store, seen.work, theirs
            )
        for fact in store.facts:
            was = placed.get(fact.id) or seen.work.by_id.get(fact.id)
            if was is None or was.lead_in == fact.lead_in or (fact.text, fact.lead_in) in intended:
                continue
            committed = seen.committed.by_id.get(fact.id)
            if fact.id not in placed and committed and committed.lead_in == fact.lead_in:
                continue
            may_quote = intent.policy.quotes_lead_ins and was.lead_in not in private
            text = _text_that_means_the_same(was, fact, may_quote)
            # A merge has nobody to ask, and must not stop a sync for good.
            if text is None and not (intent.force or intent.merges):
                raise _refusal(was, fact)
            if text and text != fact.text:
                planned = result.by_id[fact.id]
                edits.append(FactEdit(planned, replace(planned, text=text)))
    return tuple(edits)


def _away_from_new_headings(
    planned: Store, merged: Store, ours: Snapshot, theirs: Snapshot
) -> Iterator[Operation]:
    """Move each fact of ours that a merge would put under their new heading, such as "Never"."""
    from lucid.storage.formats.context import new_qualifiers

    caught = {
        fact.id
        for fact in merged.facts
        if fact.id in ours.by_id and fact.id not in theirs.by_id
        if fact.lead_in == ours.by_id[fact.id].lead_in
        if new_qualifiers(fact.context, ours.by_id[fact.id])
    }
    if not caught:
        return
    spec, others = planned.spec, [fact for fact in planned.facts if fact.id not in caught]
    yield Reshape(spec.name, planned.files, format_of(spec).render(spec, planned.files, others))
    for fact in planned.facts:
        if fact.id in caught:  # Without its old spelling, it is placed as a new fact is.
            yield from (FactEdit(fact, None), FactEdit(None, replace(fact, form="")))


def _intended(
    theirs: Snapshot | None, seen: WorkingState, change: Change, intent: Intent, spec: StoreSpec
) -> set[tuple[str, str]]:
    """Return each text with its lead-in, as they stand in the file that the change aims at."""
    if intent.action == FORGET_ACTION:  # Nobody wrote what an erasure leaves of a file.
        return set()
    if theirs:
        sides = (seen.work, theirs)
        return {
            (fact.text, fact.lead_in) for side in sides for fact in side.stores[spec.name].facts
        }
    return {
        (entry.text, entry.fields.get("lead_in", ""))
        for operation in change
        if isinstance(operation, Reshape) and operation.store == spec.name
        for entry in format_of(spec).parse(spec, operation.after)
    }


def _text_that_means_the_same(was: Fact, now: Fact, may_quote: bool) -> str | None:
    """Return the fact's text for its new place, or None if its meaning would be turned round."""
    from lucid.storage.formats.context import qualifies

    old_label, new_label = _label(was), _label(now)
    if old_label and not new_label and may_quote:
        return labelled([old_label], now.text)
    opening = labelled([new_label], "")
    if opening and not old_label and now.text.startswith(opening):
        return now.text.removeprefix(opening)  # It is back under the words that it took along.
    return now.text if qualifies(old_label) == qualifies(new_label) else None


def _label(fact: Fact) -> str:
    # Only Markdown has lead-ins, and the patterns that read it are slow to compile.
    from lucid.storage.formats.context import label_of

    return label_of(mask(fact.lead_in))


def _refusal(was: Fact, now: Fact) -> LucidError:
    if now.lead_in:
        cause = f'would come under "{_label(now)}", which changes what it says: move one of them'
    else:
        cause = f'would say something else without "{_label(was)}": remove or move it'
    return LucidError(f"nothing was written: fact {now.id} {cause} first")
