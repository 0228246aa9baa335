"""Facts that are built alike: what fills the same place in each, and whether they are twins.

Twins are true side by side: the same sentence about two rooms, two hosts or two likes.
"""

from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

from lucid.text import lexicon
from lucid.text.reading import Part, Reading
from lucid.text.terms import LIGHT, SILENT, Term, groups_of, keys_of

_LONGEST = 400  # terms that are aligned


class Gap(NamedTuple):
    """A place where two aligned sequences differ."""

    at: int  # how many terms match before it
    mine: list[Term]
    theirs: list[Term]

    @property
    def swaps(self) -> bool:
        return bool(self.mine and self.theirs)


def gaps(mine: Sequence[Term], theirs: Sequence[Term]) -> tuple[int, list[Gap]]:
    """How many terms match in order, and the places between them."""
    mine, theirs = mine[:_LONGEST], theirs[:_LONGEST]
    # Numbered, because rapidfuzz would compare strings by hashes that differ from run to run.
    numbers: dict[str, int] = {}
    one, other = ([numbers.setdefault(t.key, len(numbers)) for t in s] for s in (mine, theirs))
    found, matched, i, j = [], 0, 0, 0
    for block in LCSseq.editops(one, other).as_matching_blocks():
        if block.a > i or block.b > j:
            found.append(Gap(matched, list(mine[i : block.a]), list(theirs[j : block.b])))
        matched, i, j = matched + block.size, block.a + block.size, block.b + block.size
    return matched, found


def content(tokens: Sequence[Term]) -> list[Term]:
    return [term for term in tokens if term.kind not in SILENT and term.kind not in LIGHT]


def apart(table: str, mine: frozenset[str], theirs: frozenset[str]) -> tuple[str, str] | None:
    """Two keys of one of the table's groups, of which each side holds only its own."""
    groups = groups_of(table)
    for key in sorted(groups.keys() & (mine - theirs)):
        if others := groups[key] & (theirs - mine):
            return key, min(others)
    return None


def other_subjects(a: Reading, b: Reading) -> bool:
    """Whether each fact opens with a subject or a scope of its own."""
    if apart(lexicon.SCOPES, _opening(a), _opening(b)):
        return True
    mine, theirs = _unmatched(a.subject, b), _unmatched(b.subject, a)
    if not (mine and theirs):
        return False
    if _identifies(mine) and _identifies(theirs):
        return True
    # "Bedroom thermostat:" and "Study thermostat:"
    kin = {term.root for term in a.subject} & {term.root for term in b.subject}
    return bool(kin and a.label.content and b.label.content)


def twins(a: Reading, b: Reading) -> bool:
    """Whether the facts fill one pattern with different things."""
    matched, places = gaps(_shape(a.whole), _shape(b.whole))
    swapped = [
        gap for gap in places if _unmatched(gap.mine, b) and _unmatched(gap.theirs, a)
    ]  # fmt: skip
    if not swapped:
        return False
    shorter = min(len(a.whole.content), len(b.whole.content), _LONGEST)
    first = swapped[0]
    if first.at == matched:  # one opening, then nothing in common: items of a list
        return len(places) == 1 and _shares_only(a, b, matched)
    mine, theirs = ({term.key for term in side.whole.values} for side in (a, b))
    differs = (mine - theirs and theirs - mine) or a.whole.negative != b.whole.negative
    narrow = max(len(first.mine), len(first.theirs)) <= 3
    if narrow and first.at <= 2 and matched >= 0.4 * shorter and (differs or len(swapped) > 2):
        return True
    return narrow and len(places) <= 2 and matched >= 0.5 * shorter and len(a.clauses) == 1


def roles_swapped(a: Reading, b: Reading) -> bool:
    """Whether two terms have changed places around a third, as in "from A to B" and "from B to A"."""
    theirs = _first_places(b.whole)
    for clause in a.clauses:
        order = [theirs[key] for key in _first_places(clause) if key in theirs][:60]
        for at in range(1, len(order) - 1):
            if max(order[:at]) > order[at] > min(order[at + 1 :]):
                return True
    return False


def lists_things(part: Part) -> bool:
    return not keys_of(lexicon.LISTING).isdisjoint(term.key for term in part.tokens)


def _first_places(part: Part) -> dict[str, int]:
    keys = (
        term.key
        for term in part.tokens
        if term.kind not in SILENT or term.key in ("from", "to", "into", "than", "by", "not")
    )
    return {key: at for at, key in enumerate(dict.fromkeys(keys))}


def _shape(part: Part) -> list[Term]:
    """Its content, with each value standing only for its kind."""
    return [
        Term(term.kind, term.kind, "", "", 0) if term.is_value else term for term in part.content
    ]


def _shares_only(a: Reading, b: Reading, opening: int) -> bool:
    rest = {term.root for term in a.whole.content[opening:]}
    return rest.isdisjoint(term.root for term in b.whole.content[opening:])


def _opening(reading: Reading) -> frozenset[str]:
    return reading.label.keys.union(*(phrase.keys for phrase in reading.phrases[:1]))


def _unmatched(terms: Sequence[Term], other: Reading) -> list[Term]:
    return [
        term
        for term in terms
        if term.root
        and (
            term.key not in other.whole.keys
            if term.kind == "name"
            else term.root not in other.whole.roots
        )
    ]


def _identifies(terms: Sequence[Term]) -> bool:
    return any(term.kind in ("name", "code", "number", "ip", "host") for term in terms)
