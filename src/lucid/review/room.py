"""Making room: the cheapest steps, from all open proposals, that bring a store down to a target."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from lucid.changes.apply import apply
from lucid.changes.diff import fact_edits
from lucid.judge.staleness import is_rule_or_identity
from lucid.model import Change, Fact, FactEdit, Loss, Proposal, Settings, Snapshot, Store
from lucid.review.gate import Gate
from lucid.storage.audience import ARCHIVE, audience_of
from lucid.storage.formats.base import format_of, size_of
from lucid.text.archive_pointer import hint, hints_in, pointer_text
from lucid.text.tokens import stems

_KINDS = ("merge", "overlap", "stale", "rewrite", "budget")
_MOST_RELATED = 4  # earlier steps that a step is checked together with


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

    @cached_property
    def edited(self) -> frozenset[str]:
        """Return the ids of the facts that the step changes."""
        return frozenset(edit.before.id for edit in fact_edits(self.change) if edit.before)

    @cached_property
    def relies_on(self) -> frozenset[str]:
        """Return the ids of the facts that keep what the step cuts, and so must stay loaded."""
        is_repeat = self.proposal.kind in ("merge", "overlap")
        return frozenset(fact.id for fact in self.proposal.entries if is_repeat)

    @cached_property
    def dropped_words(self) -> frozenset[str]:
        """Return the words that the step takes out of a fact."""
        dropped: set[str] = set()
        for edit in fact_edits(self.change):
            left = edit.after.text if edit.after else ""
            if edit.before and edit.before.text != left:
                dropped |= set(stems(edit.before.text)) - set(stems(left))
        return frozenset(dropped)


@dataclass(frozen=True)
class Room:
    """A way to bring a store down to `goal` characters, or as near as is safe."""

    snapshot: Snapshot
    store: str
    goal: int
    steps: tuple[RoomStep, ...]
    gate: Gate
    settings: Settings

    def change(self, left_out: Collection[str] = ()) -> Change:
        """Return the steps as one change, with a pointer to what goes to the archive."""
        return (*_change_of(self._taken(left_out)), *self.pointer(left_out))

    def pointer(self, left_out: Collection[str] = ()) -> Change:
        """Return the edit of the pointer to the archive, if the steps need one."""
        change = _change_of(self._taken(left_out))
        return _pointer(self.snapshot.stores[self.store], change, self.settings)

    def _taken(self, left_out: Collection[str]) -> list[RoomStep]:
        return [step for step in self.steps if step.id not in left_out]

    def size(self, left_out: Collection[str] = ()) -> int:
        """Return the store's size after the steps."""
        return size_of(apply(self.snapshot, self.change(left_out))[0].stores[self.store])

    def loss(self, left_out: Collection[str] = ()) -> Loss:
        """Return what the steps lose together. Two may each drop what the other relies on."""
        taken = self._taken(left_out)
        together = _loss_of(taken, self.gate)
        apart = (term for step in taken for term in step.loss.terms)
        return together._replace(terms=tuple(dict.fromkeys((*apart, *together.terms))))


def _change_of(steps: Iterable[RoomStep]) -> Change:
    return tuple(operation for step in steps for operation in step.change)


def _loss_of(steps: Sequence[RoomStep], gate: Gate) -> Loss:
    return gate.loss(_change_of(steps), [fact for step in steps for fact in step.proposal.entries])


def make_room(empty: Room, proposals: Iterable[Proposal]) -> Room:
    """Add steps to `empty` in the order of their cost until its goal is met.

    No two steps touch one fact.
    """
    store, room = empty.snapshot.stores[empty.store], empty
    size = size_of(store)  # without the pointer, which is only worked out near the goal
    edited: set[str] = set()
    relied_on: set[str] = set()
    leaving: set[str] = set()
    for step in sorted(_steps(store, proposals), key=_cost):
        if size <= room.goal and room.size() <= room.goal:
            break
        takes_away = step.edited if step.loss.readers else frozenset()
        if step.edited & edited or takes_away & relied_on or step.relies_on & leaving:
            continue
        if step.edited & relied_on and any(_cuts_what_is_kept(step, s) for s in room.steps):
            continue
        grown = replace(room, steps=(*room.steps, step))
        if _loses_more(room, step) or _overfills(grown, step):
            continue
        room, size = grown, size - step.frees
        edited |= step.edited
        relied_on |= step.relies_on
        leaving |= takes_away
    room = _without_needless_losses(room)
    # The pointer takes room, which a few short facts do not pay for.
    staying = tuple(step for step in room.steps if not _archived(store, step.change))
    return min(replace(room, steps=staying), room, key=Room.size)


def _cuts_what_is_kept(step: RoomStep, earlier: RoomStep) -> bool:
    """Return whether the step takes out the words for whose sake an earlier one cut a repeat."""
    is_alternative = step.id == earlier.id
    shares_words = step.dropped_words & earlier.dropped_words
    return is_alternative or bool(step.edited & earlier.relies_on and shares_words)


def _without_needless_losses(room: Room) -> Room:
    """Leave out the steps that lose something, where later ones reach the goal without them."""
    spare = room.goal - room.size()
    for step in reversed(room.steps):
        if step.frees <= spare and (step.loss.terms or step.loss.readers):
            fewer = replace(room, steps=tuple(other for other in room.steps if other is not step))
            left = room.goal - fewer.size()
            if left >= 0:
                room, spare = fewer, left
    return room


def _steps(store: Store, proposals: Iterable[Proposal]) -> Iterator[RoomStep]:
    name = store.spec.name
    for proposal in proposals:
        if proposal.kind not in _KINDS or all(fact.store != name for fact in proposal.entries):
            continue
        # Of a stale fact's choices only the first is mild: the others delete it.
        for at in range(len(proposal.choices))[: 1 if proposal.kind == "stale" else None]:
            edits = fact_edits(proposal.choices[at].change)
            before = _size_in(store, [edit.before for edit in edits])
            step = RoomStep(proposal, at, before - _size_in(store, [edit.after for edit in edits]))
            if step.frees > 0 and not _needs_a_person(step):
                yield step


def _size_in(store: Store, facts: Sequence[Fact | None]) -> int:
    """Return the room that those of the facts take that are in the store, with their delimiters."""
    texts = [fact.text for fact in facts if fact and fact.store == store.spec.name]
    return format_of(store.spec).size([*texts, ""])


def _needs_a_person(step: RoomStep) -> bool:
    """Return whether the step is one to decide by itself in Review, and not among many."""
    proposal, loss = step.proposal, step.loss
    if step.choice == proposal.suggested:
        return False
    edits = fact_edits(step.change)
    touched = [fact for fact in proposal.entries if fact.id in step.edited]
    guarded = any(fact.protected for fact in touched)
    if loss.new_readers or (guarded and (loss.terms or loss.readers)):
        return True
    # Facts that overlap are joined for a person to shorten, and as they are that gains nothing.
    grown = (e for e in edits if e.before and e.after and len(e.after.text) > len(e.before.text))
    if proposal.kind == "overlap" and any(grown):
        return True
    # A likeness is no evidence: what a dream only estimates may cut words only if it is likely.
    if proposal.probability is not None and step.dropped_words:
        is_rule = any(map(is_rule_or_identity, touched))
        if proposal.sureness == "maybe" or (is_rule and loss.terms):
            return True
    # "Keep only the first" is on offer for any two facts, however much the second one adds.
    picks_a_side = len(proposal.choices) > 1 and not any(edit.after for edit in edits)
    return picks_a_side and bool(loss.terms)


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


def _loses_more(room: Room, step: RoomStep) -> bool:
    """Return whether the step, with those before it, loses what none shows by itself.

    That happens where several drop the same words, each because another's fact has them.
    """
    earlier = room.steps if step.dropped_words else ()
    related = [other for other in earlier if other.dropped_words & step.dropped_words]
    related.sort(key=lambda other: len(other.dropped_words & step.dropped_words), reverse=True)
    if not related:
        return False
    steps = [step, *related[:_MOST_RELATED]]
    shown = {term for each in steps for term in each.loss.terms}
    return not shown.issuperset(_loss_of(steps, room.gate).terms)


def _overfills(room: Room, step: RoomStep) -> bool:
    """Return whether the step, as the last of the room's, takes another store past its limit."""
    stores = room.snapshot.stores
    gaining = {edit.after.store for edit in fact_edits(step.change) if edit.after} - {room.store}
    limits = {name: limit for name in gaining if (limit := stores[name].spec.limit)}
    after = apply(room.snapshot, room.change())[0].stores if limits else {}
    return any(
        size_of(after[name]) > max(limit, size_of(stores[name])) for name, limit in limits.items()
    )


def _archived(store: Store, change: Change) -> list[Fact]:
    """Return the facts that the change moves from the store to the archive, as they are there."""
    return [
        edit.after
        for edit in fact_edits(change)
        if edit.before
        and edit.after
        and (edit.before.store, edit.after.store) == (store.spec.name, ARCHIVE)
    ]


def _pointer(store: Store, change: Change, settings: Settings) -> Change:
    """Return the edit that tells the agent what it can find in the archive, on one line."""
    old = next((fact for fact in store.facts if hints_in(fact.text)), None)
    pointer = old or Fact("", store.spec.name, "")
    readers = audience_of(pointer, settings)
    hints = [
        hint(fact.text)
        for fact in _archived(store, change)
        if readers.is_within(audience_of(replace(fact, store=pointer.store), settings))
    ]
    if not any(hints) or (old and any(edit.fact.id == old.id for edit in fact_edits(change))):
        return ()
    return (FactEdit(old, replace(pointer, text=pointer_text([*hints, *hints_in(pointer.text)]))),)
