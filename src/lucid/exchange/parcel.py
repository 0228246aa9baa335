"""What was read from somewhere else, before any of it is in the brain."""

from dataclasses import dataclass, field
from typing import NamedTuple

from lucid.model import Blob, Fact


class Incoming(NamedTuple):
    fact: Fact  # its store is the name that it had there
    where: str  # its file and place, for saying why it was left out
    private: bool = False
    recalled: bool = False  # it was in a store that is only searched
    not_secret: bool = False  # a person said that what looks like a credential in it is none


class LeftOut(NamedTuple):
    where: str  # never a fact's text, which may be a credential
    why: str


@dataclass
class Parcel:
    facts: list[Incoming] = field(default_factory=list)
    files: dict[str, Blob] = field(default_factory=dict)  # of skills, by their path in a brain
    left_out: list[LeftOut] = field(default_factory=list)

    def extend(self, other: "Parcel") -> "Parcel":
        self.facts += other.facts
        self.files |= other.files
        self.left_out += other.left_out
        return self
