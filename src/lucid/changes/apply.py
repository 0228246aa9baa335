"""Applies a change to a snapshot, which may have moved on since the change was made."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields, replace
from typing import Any, NamedTuple

from lucid.model import (
    Blob,
    Change,
    Fact,
    FactEdit,
    FileEdit,
    LucidError,
    MarkEdit,
    Place,
    Reshape,
    Snapshot,
    Store,
    fresh_id,
)
from lucid.storage.folder import WAITING_FOLDER
from lucid.storage.formats.base import format_of
from lucid.storage.formats.line_merge import merge_lines

MEANING = ("text", "store", "kind", "topic", "expires", "pinned")  # all else is bookkeeping
_FIELDS = tuple(field.name for field in fields(Fact) if field.name != "id")


class Conflict(NamedTuple):
    """An operation that does not fit the snapshot any more."""

    operation: FactEdit | FileEdit
    current: Fact | Blob | None  # what is there now
    reason: str


def merge_fields(
    base: Fact, ours: Fact, theirs: Fact, names: Iterable[str] = _FIELDS
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Compare two versions of a fact with their common base, field by field.

    Return their values that can be taken, because ours are unchanged, and their values that clash
    with a different change of ours.
    """
    taken: dict[str, Any] = {}
    clashes: dict[str, Any] = {}
    for name in names:
        old, other = getattr(base, name), getattr(theirs, name)
        if other == old:
            continue
        mine = getattr(ours, name)
        if mine == old:
            taken[name] = other
        elif mine != other:
            clashes[name] = other
    return taken, clashes


def apply(
    snapshot: Snapshot, change: Change, force: bool = False
) -> tuple[Snapshot, list[Conflict]]:
    """Return the changed snapshot and the conflicts, which are left out unless `force` is set.

    What is already done is no conflict, and an edit sets only the fields that it changed.
    """
    facts = _Facts(snapshot)
    files: dict[str, Blob | None] = {}
    marks = dict(snapshot.marks)
    conflicts = []
    for operation in change:
        match operation:
            case FactEdit():
                current = facts.find(operation)
                if reason := _clash(operation, current):
                    conflicts.append(Conflict(operation, current, reason))
                if force or not reason:
                    facts.edit(operation, current)
            case FileEdit(path=path, before=before, after=after):
                blob = files[path] if path in files else snapshot.files.get(path)
                if (blob and blob.id) in (before and before.id, after and after.id):
                    files[path] = after
                elif merged := _merged_file(operation, blob):
                    files[path] = merged
                else:
                    reason = "has changed since" if before else "is already there"
                    conflicts.append(Conflict(operation, blob, f"{path} {reason}"))
                    if force:
                        files[path] = after
            case MarkEdit(key=key, value=None):
                marks.pop(key, None)
            case MarkEdit(key=key, value=str(value)):
                marks[key] = value
            case Reshape(store=name, before=old, after=new) if name in facts.stores:
                store = facts.stores[name]
                shape = format_of(store.spec).reshaped(store.spec, store.files, old, new)
                if shape is not store.files:
                    facts.stores[name] = store._replace(files=shape)
    overlay = _Overlay(snapshot.files, files) if files else snapshot.files
    return Snapshot(facts.result(), overlay, marks), conflicts


def by_text(change: Change, snapshot: Snapshot) -> Change:
    """Return the change with its facts under the ids that their texts have in `snapshot`.

    This serves a change whose own ids mean nothing there, such as one that a crash interrupted.
    """
    ids = {(fact.store, fact.text): fact.id for fact in snapshot.facts}
    renamed = {}
    for edit in change:
        if isinstance(edit, FactEdit) and (old := edit.before):
            known = snapshot.by_id.get(old.id)
            if not known or (known.store, known.text) != (old.store, old.text):
                renamed[old.id] = ids.get((old.store, old.text), old.id)

    def rename(fact: Fact | None) -> Fact | None:
        return fact and replace(fact, id=renamed.get(fact.id, fact.id))

    return tuple(
        FactEdit(rename(op.before), rename(op.after), op.place) if isinstance(op, FactEdit) else op
        for op in change
    )


def _merged_file(edit: FileEdit, current: Blob | None) -> Blob | None:
    """Return the file with both the edit and what changed since, if those are on other lines.

    A stored proposal or a binary file is one whole, and is never merged.
    """
    if not (edit.before and edit.after and current) or edit.path.startswith(WAITING_FOLDER):
        return None
    versions = (edit.before.read(), current.read(), edit.after.read())
    if any(b"\0" in version for version in versions):
        return None
    data = merge_lines(*versions)
    keeps_mode = edit.before.executable == edit.after.executable
    executable = current.executable if keeps_mode else edit.after.executable
    return None if data is None else Blob.of(data, executable)


def _clash(edit: FactEdit, current: Fact | None) -> str | None:
    """Return why the edit does not fit the fact as it is now, or None if it does."""
    before, after = edit.before, edit.after
    if current is None:
        return f"fact {before.id} has been removed since" if before and after else None
    if current.text not in (before and before.text, after and after.text):
        return f"fact {current.id} has been edited since"
    if before and after:
        _, clashes = merge_fields(before, current, after, MEANING)
        if clashes:
            return f"the {next(iter(clashes))} of fact {current.id} has been changed since"
    if before and not after:
        if current.store != before.store:
            return f"fact {current.id} has been moved to {current.store} since"
        if current.protected and not before.protected:
            how = "pinned" if current.pinned else "made a rule"
            return f"fact {current.id} has been {how} since"
    return None


def _check_readable(store: Store) -> None:
    if store.unreadable:
        raise LucidError(store.problem)


class _Order:
    """A store's ids, in which each edit takes constant time.

    They are a list for as long as facts are only appended, and from then on a ring through "".
    """

    def __init__(self, store: Store) -> None:
        self._listed = [fact.id for fact in store.facts]
        self._next: dict[str, str] = {}
        self._previous: dict[str, str] = {}
        self._last_put: dict[str, str] = {}

    def _make_ring(self) -> None:
        if not self._next:
            ring, following = ["", *self._listed], [*self._listed, ""]
            self._next = dict(zip(ring, following, strict=True))
            self._previous = dict(zip(following, ring, strict=True))

    def remove(self, fact_id: str) -> None:
        self._make_ring()
        before, after = self._previous.pop(fact_id), self._next.pop(fact_id)
        self._next[before], self._previous[after] = after, before

    def put(self, fact_id: str, place: Place) -> None:
        if place == Place() and not self._next:
            self._listed.append(fact_id)
            return
        self._make_ring()
        if place.previous is not None and place.previous in self._next:
            # Facts that ask for the same place keep the order in which they asked.
            earlier = self._last_put.get(place.previous)
            before = earlier if earlier in self._next and earlier else place.previous
            self._last_put[place.previous] = fact_id
        else:
            before = self._previous.get(place.following or "", self._previous[""])
        after = self._next[before]
        self._next[before] = self._previous[after] = fact_id
        self._previous[fact_id], self._next[fact_id] = before, after

    def ids(self) -> list[str]:
        if not self._next:
            return self._listed
        ids, fact_id = [], self._next[""]
        while fact_id:
            ids.append(fact_id)
            fact_id = self._next[fact_id]
        return ids


class _Facts:
    """A snapshot's facts while a change is being put on them."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.stores = dict(snapshot.stores)
        self._by_id = dict(snapshot.by_id)
        self._orders: dict[str, _Order] = {}
        self._ever = dict(self._by_id)  # every id that has been in use; quicker to make than a set
        self._last_ids: dict[str, str] = {}  # A repeat's id is made from the one before it.

    def find(self, edit: FactEdit) -> Fact | None:
        current = self._by_id.get(edit.fact.id)
        if current is None and edit.before and edit.before.store in self.stores:
            _check_readable(self.stores[edit.before.store])  # or the fact would pass for removed
        return current

    def _order(self, name: str) -> _Order:
        if name not in self._orders:
            if (store := self.stores.get(name)) is None:
                raise LucidError(f"there is no store {name}: declare it in lucid.toml")
            _check_readable(store)
            self._orders[name] = _Order(store)
        return self._orders[name]

    def edit(self, edit: FactEdit, current: Fact | None) -> None:
        before, after, place = edit.before, edit.after, edit.place
        if after is None:
            if current:
                self._order(current.store).remove(current.id)
                del self._by_id[current.id]
            return
        if current is None:
            fact = after if after.id else replace(after, id=self._new_id(after))
        elif before is None:
            fact, place = replace(current, text=after.text), None
        else:
            taken, clashes = merge_fields(before, current, after)
            fact = replace(current, **taken, **clashes)
        if current and place is None and fact == current and fact.form == current.form:
            return
        order = self._order(fact.store)
        if current is None or current.store != fact.store or place is not None:
            if current:
                self._order(current.store).remove(current.id)
            order.put(fact.id, place or Place())
        self._by_id[fact.id] = self._ever[fact.id] = fact

    def _new_id(self, fact: Fact) -> str:
        store = self.stores.get(fact.store)
        if store and store.spec.private:
            return os.urandom(6).hex()
        seed = self._last_ids.get(fact.text, fact.text)
        self._last_ids[fact.text] = fresh_id(seed, self._ever)
        return self._last_ids[fact.text]

    def result(self) -> dict[str, Store]:
        for name, order in self._orders.items():
            facts = tuple(map(self._by_id.__getitem__, order.ids()))
            self.stores[name] = self.stores[name]._replace(facts=facts)
        return self.stores


class _Overlay(Mapping[str, Blob]):
    """Edited files over a snapshot's own, which stay unread."""

    def __init__(self, base: Mapping[str, Blob], edits: Mapping[str, Blob | None]) -> None:
        self._base, self._edits = base, edits

    def __getitem__(self, path: str) -> Blob:
        blob = self._edits[path] if path in self._edits else self._base[path]
        if blob is None:
            raise KeyError(path)
        return blob

    def __iter__(self) -> Iterator[str]:
        yield from (path for path in self._base if path not in self._edits)
        yield from (path for path, blob in self._edits.items() if blob)

    def __len__(self) -> int:
        return sum(1 for _ in self)
