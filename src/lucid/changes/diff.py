"""`diff`: the change that turns one snapshot into another."""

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


def diff(before: Snapshot, after: Snapshot, paths: Iterable[str] | None = None) -> Change:
    """`paths` limits the files that are compared. A store that cannot be read is left out."""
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


def subject_of(operation: Operation) -> str:
    """What an operation is about: a fact's id, a file's path, a mark's key or a store's name."""
    return operation.fact.id if isinstance(operation, FactEdit) else operation[0]


def stores_of(change: Change) -> set[str]:
    facts = (fact for edit in fact_edits(change) for fact in (edit.before, edit.after) if fact)
    return {fact.store for fact in facts} | {op.store for op in change if isinstance(op, Reshape)}


def halves_in(change: Change, stores: Container[str]) -> Change:
    """The halves of each fact edit that lie in `stores`."""

    def half(fact: Fact | None) -> Fact | None:
        return fact if fact and fact.store in stores else None

    halves = (FactEdit(half(old), half(new), place) for old, new, place in fact_edits(change))
    return tuple(edit for edit in halves if edit.before or edit.after)


def _store_edits(before: Snapshot, after: Snapshot) -> Iterator[Operation]:
    pairs: list[tuple[Store, Store]] = []
    for name, new in after.stores.items():
        old = before.stores.get(name) or Store(new.spec)
        if old is not new and not (old.unreadable or new.unreadable):
            pairs.append((old, new))
    was = {fact.id: fact for old, _ in pairs for fact in old.facts}
    kept = {fact.id for _, new in pairs for fact in new.facts}
    for old, new in pairs:
        yield from (FactEdit(fact, None) for fact in old.facts if fact.id not in kept)
        steady = steady_ids(old.facts, new.facts)
        for at, fact in enumerate(new.facts):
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
    """The most facts that can be said not to have moved: a longest increasing subsequence."""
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
