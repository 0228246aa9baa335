"""Computes the change that turns one snapshot into another."""

from bisect import bisect_left
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence

from lucid.model import (
    Blob,
    Change,
    Fact,
    FactEdit,
    FileEdit,
    MarkEdit,
    Operation,
    Place,
    Reshape,
    Snapshot,
    Store,
)
from lucid.storage.stretches import changed_stretch


def diff(before: Snapshot, after: Snapshot, paths: Iterable[str] | None = None) -> Change:
    """Return the change from `before` to `after`, less the stores that cannot be read.

    If `paths` is given, only those files are compared.
    """
    if paths is None:
        paths = {*before.files, *after.files}
    return (
        *_store_edits(before, after),
        *_file_edits(before.files, after.files, paths),
        *(
            MarkEdit(key, after.marks.get(key))
            for key in sorted({key for key, _ in before.marks.items() ^ after.marks.items()})
        ),
    )


def fact_edits(change: Change) -> list[FactEdit]:
    return [operation for operation in change if isinstance(operation, FactEdit)]


def file_edits(change: Change) -> list[FileEdit]:
    return [operation for operation in change if isinstance(operation, FileEdit)]


def operation_key(operation: Operation) -> str:
    """Return the fact's id, file's path, mark's key or store's name that an operation is about."""
    match operation:
        case FactEdit():
            return operation.fact.id
        case FileEdit():
            return operation.path
        case MarkEdit():
            return operation.key
        case Reshape():
            return operation.store


def stores_of(change: Change) -> set[str]:
    """Return the names of the stores that the change touches."""
    facts = (fact for edit in fact_edits(change) for fact in (edit.before, edit.after) if fact)
    return {fact.store for fact in facts} | {op.store for op in change if isinstance(op, Reshape)}


def edits_within(change: Change, stores: Container[str]) -> Change:
    """Return the fact edits as `stores` alone see them: a move out of them is a removal."""

    def half(fact: Fact | None) -> Fact | None:
        return fact if fact and fact.store in stores else None

    halves = (FactEdit(half(e.before), half(e.after), e.place) for e in fact_edits(change))
    return tuple(edit for edit in halves if edit.before or edit.after)


def _store_edits(before: Snapshot, after: Snapshot) -> Iterator[Operation]:
    pairs: list[tuple[Store, Store, slice, slice]] = []
    for name, new in after.stores.items():
        old = before.stores.get(name) or Store(new.spec)
        if old is not new and not (old.unreadable or new.unreadable):
            pairs.append((old, new, *changed_stretch(old.facts, new.facts)))
    was = {fact.id: fact for old, _, in_old, _ in pairs for fact in old.facts[in_old]}
    kept = {fact.id for _, new, _, in_new in pairs for fact in new.facts[in_new]}
    for old, new, in_old, in_new in pairs:
        yield from (FactEdit(fact, None) for fact in old.facts[in_old] if fact.id not in kept)
        steady = steady_ids(old.facts[in_old], new.facts[in_new])
        for at, fact in enumerate(new.facts[in_new], in_new.start):
            earlier = was.get(fact.id)
            if fact.id not in steady:
                previous = new.facts[at - 1].id if at else ""
                following = new.facts[at + 1].id if at + 1 < len(new.facts) else None
                yield FactEdit(earlier, fact, Place(previous, following))
            elif earlier is not fact and earlier != fact:
                yield FactEdit(earlier, fact)
        if old.files != new.files:
            yield Reshape(new.spec.name, old.files, new.files)


def steady_ids(old: Sequence[Fact], new: Sequence[Fact]) -> set[str]:
    """Return the most facts that have kept their order: a longest increasing subsequence."""
    position = {fact.id: at for at, fact in enumerate(old)}
    order = [position[fact.id] for fact in new if fact.id in position]
    if order == sorted(order):
        return {old[at].id for at in order}
    tails: list[int] = []
    leads_to: dict[int, int | None] = {}
    for at in order:
        length = bisect_left(tails, at)
        leads_to[at] = tails[length - 1] if length else None
        tails[length : length + 1] = [at]
    steady = set()
    last: int | None = tails[-1]
    while last is not None:
        steady.add(old[last].id)
        last = leads_to[last]
    return steady


def _file_edits(
    before: Mapping[str, Blob], after: Mapping[str, Blob], paths: Iterable[str]
) -> Iterator[FileEdit]:
    for path in sorted(paths):
        old, new = before.get(path), after.get(path)
        if old is not new and old != new:
            yield FileEdit(path, old, new)
