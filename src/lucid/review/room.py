"""Making room: the cheapest steps, from all open proposals, that bring a store down to a target."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from lucid.changes.apply import apply
from lucid.changes.diff import fact_edits
from lucid.dreaming.proposals import title_of
from lucid.model import Change, Fact, FactEdit, Loss, Proposal, Snapshot, Store
from lucid.review.gate import Gate
from lucid.storage.audience import ARCHIVE
from lucid.storage.formats.base import size_of

POINTER = "Archived, to recall by search: "
_LONGEST_POINTER = 140
_LONGEST_HINT = 24
_KINDS = ("merge", "overlap", "stale", "rewrite", "budget")


@dataclass(frozen=True)
class RoomStep:
    """One choice of one proposal, which a person can leave out."""

    proposal: Proposal
    choice: int
    frees: int  # characters of the store

    @property
    def id(self) -> str:
        return self.proposal.id

    @property
    def change(self) -> Change:
        return self.proposal.choices[self.choice].change

    @property
    def loss(self) -> Loss:
        return self.proposal.losses[self.choice]


@dataclass(frozen=True)
class Room:
    """A way to bring a store down to `goal` characters, or as near as is safe."""

    snapshot: Snapshot
    store: str
    goal: int
    steps: tuple[RoomStep, ...]
    gate: Gate

    def change(self, left_out: Collection[str] = ()) -> Change:
        """Return the steps as one change, with a pointer to what goes to the archive."""
        taken = (step for step in self.steps if step.id not in left_out)
        change = tuple(operation for step in taken for operation in step.change)
        return (*change, *_pointer(self.snapshot.stores[self.store], change))

    def size(self, left_out: Collection[str] = ()) -> int:
        """Return the store's size after the steps."""
        return size_of(apply(self.snapshot, self.change(left_out))[0].stores[self.store])

    def loss(self, left_out: Collection[str] = ()) -> Loss:
        """Return what the steps lose together. Two may each drop what the other relies on."""
        return self.gate.loss(self.change(left_out))


def make_room(
    snapshot: Snapshot, store: str, goal: int, proposals: Iterable[Proposal], gate: Gate
) -> Room:
    """Take steps in the order of their cost until the goal is met. No two touch one fact."""
    room = Room(snapshot, store, goal, (), gate)
    touched: set[str] = set()
    for step in sorted(_steps(snapshot, store, proposals), key=_cost):
        if room.size() <= goal:
            break
        ids = {edit.before.id for edit in fact_edits(step.change) if edit.before}
        grown = replace(room, steps=(*room.steps, step))
        if step.loss.readers and ids & _relied_on(room):
            continue
        if ids & touched or _loses_more(room, grown, step) or _overfills(grown):
            continue
        room, touched = grown, touched | ids
    # The pointer takes room, which one short fact does not pay for.
    return room if room.size() < size_of(snapshot.stores[store]) else replace(room, steps=())


def _steps(snapshot: Snapshot, store: str, proposals: Iterable[Proposal]) -> Iterator[RoomStep]:
    size = size_of(snapshot.stores[store])
    for proposal in proposals:
        if proposal.kind not in _KINDS or all(fact.store != store for fact in proposal.entries):
            continue
        # Of a stale fact's choices only the first is mild: the others delete it.
        for at in range(len(proposal.choices))[: 1 if proposal.kind == "stale" else None]:
            after = apply(snapshot, proposal.choices[at].change)[0]
            frees = size - size_of(after.stores[store])
            if frees > 0 and not proposal.losses[at].new_readers:
                yield RoomStep(proposal, at, frees)


def _cost(step: RoomStep) -> tuple[int, float]:
    """Rank what is proven first, then what shows no loss, then stale facts, then all else."""
    proposal, loss = step.proposal, step.loss
    if step.choice == proposal.suggested:
        return 0, -step.frees
    if proposal.kind == "budget" and loss.readers:
        return 4, 0  # they come in their own order
    if loss.terms:
        return 3, len(loss.terms) / step.frees
    return (2 if loss.readers else 1), -step.frees * (proposal.probability or 1)


def _relied_on(room: Room) -> set[str]:
    """Return the facts that keep what a step cuts from others, and so must stay in the prompt."""
    repeats = (step.proposal for step in room.steps if step.proposal.kind in ("merge", "overlap"))
    return {fact.id for proposal in repeats for fact in proposal.entries}


def _loses_more(room: Room, grown: Room, step: RoomStep) -> bool:
    """Return whether the step, with those before it, loses what it does not show by itself."""
    return bool(set(grown.loss().terms) - {*room.loss().terms, *step.loss.terms})


def _overfills(room: Room) -> bool:
    after = apply(room.snapshot, room.change())[0]
    return any(
        size_of(store) > max(store.spec.limit, size_of(room.snapshot.stores[name]))
        for name, store in after.stores.items()
        if store.spec.limit and name != room.store
    )


def _pointer(store: Store, change: Change) -> Change:
    """Return the edit that tells the agent what it can find in the archive, on one line."""
    archived = [
        edit.before
        for edit in fact_edits(change)
        if edit.before
        and edit.after
        and (edit.before.store, edit.after.store) == (store.spec.name, ARCHIVE)
    ]
    old = next((fact for fact in store.facts if fact.text.startswith(POINTER)), None)
    if not archived or any(edit.fact.id == (old and old.id) for edit in fact_edits(change)):
        return ()
    known = old.text.removeprefix(POINTER).split("; ") if old else []
    text = _listed([*map(_hint, archived), *known])
    return (FactEdit(old, replace(old, text=text) if old else Fact("", store.spec.name, text)),)


def _hint(fact: Fact) -> str:
    title = title_of(fact).replace(";", ",").rstrip("…")
    return title if len(title) <= _LONGEST_HINT else title[: _LONGEST_HINT + 1].rsplit(" ", 1)[0]


def _listed(hints: Sequence[str]) -> str:
    kept: list[str] = []
    for hint in dict.fromkeys(hints):
        if len(POINTER + "; ".join((*kept, hint))) <= _LONGEST_POINTER:
            kept.append(hint)
    return POINTER + "; ".join(kept)
