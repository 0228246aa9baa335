"""What was read from somewhere else, before any of it is in the brain."""

from dataclasses import dataclass, field
from typing import NamedTuple

from lucid.model import Blob, Fact, StoreSpec


def is_personal(spec: StoreSpec) -> bool:
    """Say whether a store is one person's notes on a project, which their team does not get."""
    return (spec.location or spec.path).endswith(".local.md")


class Incoming(NamedTuple):
    fact: Fact  # its store is the name that it had there
    where: str  # its file and place, for saying why it was left out
    private: bool = False
    recalled: bool = False  # it was in a store that is only searched
    not_secret: bool = False  # a person said that what looks like a credential in it is none
    personal: bool = False  # see `is_personal`
    user: str = ""  # whose memory it is, in a source that keeps those of several people


class Page(NamedTuple):
    """One answer of a memory service, which may hold only a part of what was asked for."""

    where: str
    records: frozenset[str]  # the id of each, or else its place
    users: frozenset[str]
    total: int | None  # of all the pages together
    has_previous: bool
    has_next: bool


class LeftOut(NamedTuple):
    where: str  # never a fact's text, which may be a credential
    why: str


@dataclass
class Imported:
    facts: list[Incoming] = field(default_factory=list)
    files: dict[str, Blob] = field(default_factory=dict)  # of skills, by their path in a brain
    left_out: list[LeftOut] = field(default_factory=list)
    pages: list[Page] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # for the person

    def extend(self, other: "Imported") -> "Imported":
        self.facts += other.facts
        self.files |= other.files
        self.left_out += other.left_out
        self.pages += other.pages
        return self
