"""Putting a reverted fact back on its own side of the facts that git was never given.

Git's copy of a store lacks each fact that holds a credential, so it cannot say which of them stood
before a fact that went. This machine notes how many did.
"""

from collections.abc import Container

from lucid.changes.diff import fact_edits
from lucid.model import Change, FactEdit, Place, Snapshot
from lucid.storage.local import Local

_NOTES = "withheld-order"
_MOST_COMMITS = 200


def note_order(
    local: Local, rev: str, change: Change, work: Snapshot, in_git: Container[str]
) -> None:
    """Note how many withheld facts stood right before each fact that the commit `rev` touched."""
    touched = {edit.before.id: edit.before.store for edit in fact_edits(change) if edit.before}
    counts = {}
    for name in set(touched.values()):
        run = 0
        for fact in work.stores[name].facts:
            if run and fact.id in touched and fact.id in in_git:
                counts[fact.id] = run
            run = 0 if fact.id in in_git else run + 1
    if counts:
        notes = {**(local.cached(_NOTES) or {}), rev: counts}
        local.cache(_NOTES, dict(list(notes.items())[-_MOST_COMMITS:]))


def past_withheld(
    local: Local, rev: str, change: Change, today: Snapshot, in_git: Container[str]
) -> Change:
    """Return the change that takes `rev` back, with each fact after those that it followed."""
    counts = (local.cached(_NOTES) or {}).get(rev, {})
    anchors: dict[tuple[str, str], str] = {}  # by store and place: where the last fact was put
    result = []
    for operation in change if counts else ():
        if (
            isinstance(operation, FactEdit)
            and operation.place
            and operation.place.previous is not None
        ):
            fact = operation.fact
            place = fact.store, operation.place.previous
            anchor = anchors.get(place, operation.place.previous)
            order = [
                "",
                *(other.id for other in today.stores[fact.store].facts if other.id != fact.id),
            ]
            start = order.index(anchor) + 1 if anchor in order else len(order)
            for following in order[start : start + counts.get(fact.id, 0)]:
                if following in in_git:
                    break
                anchor = following
            anchors[place] = anchor
            operation = operation._replace(place=Place(anchor))
        result.append(operation)
    return tuple(result) or change
