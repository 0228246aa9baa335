"""The operations that a change is made of, and proposals of changes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from lucid.model.facts import Fact
from lucid.model.snapshots import Blob

PROPOSAL_KINDS = (
    "merge",
    "overlap",
    "contradiction",
    "stale",
    "dead",
    "drift",
    "scope",
    "secret",
    "topic",
    "constraint",
    "budget",
    "repair",
    "skill",
    "write",
    "rewrite",
    "lost",
)


class Place(NamedTuple):
    """Where a fact goes: after `previous`, else before `following`, else at the end."""

    previous: str | None = None  # an id, or "" for the top of the store
    following: str | None = None


class FactEdit(NamedTuple):
    """Adds, changes, moves or removes a fact. With equal sides it only expects the fact."""

    before: Fact | None
    after: Fact | None
    place: Place | None = None  # None leaves it where it is, or appends it to a new store

    @property
    def fact(self) -> Fact:
        fact = self.after or self.before
        assert fact is not None
        return fact


class FileEdit(NamedTuple):
    path: str
    before: Blob | None
    after: Blob | None


class MarkEdit(NamedTuple):
    key: str
    value: str | None  # None clears the mark


class Reshape(NamedTuple):
    """Swaps the bytes around a store's facts, as far as that still fits. Facts do not change."""

    store: str
    before: Mapping[str, bytes]
    after: Mapping[str, bytes]
    is_whole: bool = False  # `after` has the edits to facts too, so it is shown in their place


Operation = FactEdit | FileEdit | MarkEdit | Reshape
Change = tuple[Operation, ...]


def replacing(fact: Fact, texts: Sequence[str]) -> Change:
    """Return a change that puts `texts` in a fact's place. The first keeps its id."""
    first = replace(fact, text=texts[0]) if texts else None
    rest = (replace(fact, id="", text=text, form="") for text in texts[1:])
    return (FactEdit(fact, first), *(FactEdit(None, part, Place(fact.id)) for part in rest))


class Choice(NamedTuple):
    label: str
    change: Change


class Loss(NamedTuple):
    """What a choice would take from the harnesses' memory."""

    terms: tuple[str, ...] = ()  # the values, names and negations that it would leave nowhere
    readers: tuple[str, ...] = ()  # the harnesses that would no longer get some of the text
    new_readers: tuple[str, ...] = ()  # those that would get a text that is closed to them now


class Proposal(NamedTuple):
    """A reason, and changes to choose from. Accepting checks that `entries` are unchanged."""

    id: str
    kind: str
    sure: bool
    title: str  # a few words for a list
    reason: str
    entries: tuple[Fact, ...]
    choices: tuple[Choice, ...]
    suggested: int | None = 0  # an index into choices
    skills: tuple[str, ...] = ()
    evidence: tuple[str, ...] = ()  # phrases of the entries to mark in the diff
    separable: bool = False  # each entry's edits can be taken without the others'
    rejection: Change = ()  # what rejecting it writes, so that it is not proposed again
    source: str = "dream"  # or the harness, person or command that submitted it
    probability: float | None = None  # that the finding is real, where a judge has estimated it
    losses: tuple[Loss, ...] = ()  # one for each choice, worked out by the gate
    parts: "tuple[Proposal, ...]" = ()  # of a group whose members can each be decided alone

    @property
    def sureness(self) -> str:
        """Return the word for how certain the finding is. Nine in ten likely ones are real."""
        return "sure" if self.sure else "likely" if (self.probability or 0) >= 0.85 else "maybe"


class Author(NamedTuple):
    name: str
    session: str = ""
    agent: bool = False  # a harness or another program, and not the person
