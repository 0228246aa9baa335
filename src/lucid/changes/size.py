"""Counts the characters that a change frees in what an agent loads."""

from lucid.changes.diff import fact_edits
from lucid.changes.summaries import foreseen, index_size
from lucid.model import Change, Snapshot, StoreSpec
from lucid.storage.formats.base import format_of, holds_notes


def loads_index_only(spec: StoreSpec) -> bool:
    """Return whether an agent starts with the store's index, and not with its facts."""
    return bool(spec.readers) and not spec.limit and holds_notes(spec)


def characters_freed(change: Change, snapshot: Snapshot) -> int:
    """Return the room that the change makes in the loaded stores; negative if it takes some."""
    freed = 0
    for edit in map(foreseen, fact_edits(change)):
        for fact, sign in ((edit.before, 1), (edit.after, -1)):
            store = snapshot.stores.get(fact.store) if fact else None
            if not (fact and store and store.spec.always) or store.spec.private:
                continue
            if loads_index_only(store.spec):
                freed += sign * index_size(fact)
            else:
                size = format_of(store.spec).size
                freed += sign * (size([fact.text, "x"]) - size(["x"]))
    return freed
