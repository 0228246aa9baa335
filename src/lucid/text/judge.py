"""The one judge of a pair of facts."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from lucid.text.words import fold, words

Equivalents = Sequence[Sequence[str]]


class Verdict(NamedTuple):
    relation: Literal["duplicate", "overlap", "contradiction"] | None = None
    sure: bool = False
    reason: str = ""


def judge(a: str, b: str, equivalents: Equivalents = ()) -> Verdict:
    """How two facts stand to each other."""
    if fold(a).rstrip(".").split() == fold(b).rstrip(".").split():
        return Verdict("duplicate", True, "The same words.")
    if words(a) and set(words(a)) == set(words(b)):
        return Verdict("duplicate", False, "The same content words.")
    return Verdict()
