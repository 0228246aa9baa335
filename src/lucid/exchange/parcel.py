"""Holds what was read from another memory, and words a fact so that it stands on its own."""

from dataclasses import dataclass, field
from typing import NamedTuple

from lucid.model import Blob, Fact, StoreSpec, labelled
from lucid.storage.formats.bullets import step_marker
from lucid.storage.formats.moves import labels_left


def is_personal(spec: StoreSpec) -> bool:
    """Say whether a store is one person's notes on a project, which their team does not get."""
    return (spec.location or spec.path).endswith(".local.md")


def introduction(fact: Fact) -> str:
    """Return the words that a fact needs away from its file, such as "Do not:", or else ""."""
    return labelled(_labels(fact, has_headings=False), "").strip()


def standalone_text(fact: Fact, has_headings: bool = False) -> str:
    """Return the fact's text after those words, less any that its topic's heading will show."""
    return labelled(_labels(fact, has_headings), fact.text)


def _labels(fact: Fact, has_headings: bool) -> list[str]:
    labels = list(labels_left(fact, has_headings, shows_topics=True))
    if fact.role == "step" and fact.form:
        labels.append(f"Step {step_marker(fact.form).rstrip('.) ')}")
    return labels


class Incoming(NamedTuple):
    """A fact of another memory, with what its source says about it."""

    fact: Fact  # its store is the name that it had there
    where: str  # its file and place, for saying why it was left out
    private: bool = False
    recalled: bool = False  # it was in a store that is only searched
    not_secret: bool = False  # a person said that what looks like a credential in it is none
    personal: bool = False  # see `is_personal`
    user: str = ""  # whose memory it is, in a source that keeps those of several people
    in_full: str = ""  # its text for a store without headings, once the importer has worded it
    untrue: str = ""  # why its source does not hold it to be true today


@dataclass(frozen=True)
class Page:
    """One answer of a memory service, which may hold only a part of what was asked for."""

    where: str
    records: frozenset[str]  # the id of each, or else its place
    users: frozenset[str]
    total: int | None  # of all the pages together
    has_previous: bool
    has_next: bool
    listing: str = ""  # names its list, if every page of that list must give the same total


class LeftOut(NamedTuple):
    """Something that is not imported or exported, and the reason."""

    where: str  # never a fact's text, which may be a credential
    why: str


@dataclass
class Parcel:
    """All that was read from one source."""

    facts: list[Incoming] = field(default_factory=list)
    files: dict[str, Blob] = field(default_factory=dict)  # of skills, by their path in a brain
    left_out: list[LeftOut] = field(default_factory=list)
    pages: list[Page] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # for the person

    def extend(self, other: "Parcel") -> "Parcel":
        self.facts += other.facts
        self.files |= other.files
        self.left_out += other.left_out
        self.pages += other.pages
        self.notes += [note for note in other.notes if note not in self.notes]
        return self
