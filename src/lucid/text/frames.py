"""Facts that are built alike: what fills the same place in each, and whether they are twins.

Twins are true side by side: the same sentence about two rooms, two hosts or two likes.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

from lucid.text import lexicon
from lucid.text.reading import Part, Reading
from lucid.text.terms import SILENT, Term, content, groups_of, keys_of

_LONGEST = 400  # terms that are aligned
_ROLES = frozenset(["from", "to", "into", "than", "by", "not"])
_IDENTIFYING = frozenset(["name", "code", "number", "ip", "host"])


class Gap(NamedTuple):
    """A place where two aligned sequences differ."""

    start: int  # in the first sequence
    matched: int  # how many terms match before it
    mine: Sequence[Term]
    theirs: Sequence[Term]

    @property
    def swaps(self) -> bool:
        return bool(content(self.mine) and content(self.theirs))


def gaps(
    mine: Sequence[Term], theirs: Sequence[Term], any_value: bool = False
) -> tuple[int, list[Gap]]:
    """How many terms match in order, and the places between. `any_value` matches by kind."""
    mine, theirs = mine[:_LONGEST], theirs[:_LONGEST]
    # Numbered, because rapidfuzz would compare strings by hashes that differ from run to run.
    numbers: dict[str, int] = {}
    one, other = (
        [numbers.setdefault(t.kind if any_value and t.is_value else t.key, len(numbers)) for t in s]
        for s in (mine, theirs)
    )
    found, matched, i, j = [], 0, 0, 0
    for a, b, size in LCSseq.editops(one, other).as_matching_blocks():
        if a > i or b > j:
            found.append(Gap(i, matched, mine[i:a], theirs[j:b]))
        matched, i, j = matched + size, a + size, b + size
    return matched, found


def apart(table: str, mine: frozenset[str], theirs: frozenset[str]) -> tuple[str, str] | None:
    """Two keys of one of the table's groups, of which each side holds only its own."""
    groups = groups_of(table)
    for key in sorted(key for key in mine - theirs if key in groups):
        if others := groups[key] & (theirs - mine):
            return key, min(others)
    return None


def other_subjects(a: Reading, b: Reading) -> bool:
    """Whether each fact opens with a subject or a scope of its own."""
    if apart(lexicon.SCOPES, a.opening, b.opening) or _numbered_apart(a, b):
        return True
    mine, theirs = _unmatched(a.subject, b), _unmatched(b.subject, a)
    if not (mine and theirs) or bool(a.label.content) != bool(b.label.content):
        return False
    counts = a.subject[0].kind == "number" and a.subject[0].weight < 1  # "two kids"
    if (
        len(a.subject) + len(b.subject) <= 8
        and not counts
        and _identifies(mine)
        and _identifies(theirs)
    ):
        return True
    # "Bedroom thermostat:" and "Study thermostat:"
    ends = (a.subject[at].root == b.subject[at].root for at in (0, -1))
    return bool(a.label.content) and any(ends)


def twins(a: Reading, b: Reading) -> bool:
    """Whether the facts fill one pattern with different things."""
    if a.phrases and b.phrases and _in_and_out(a, b):
        return True
    matched, places = gaps(a.whole.content, b.whole.content, any_value=True)
    swapped = [gap for gap in places if _unmatched(gap.mine, b) and _unmatched(gap.theirs, a)]
    if not (swapped and a.clauses and b.clauses):
        return False
    first = swapped[0]
    shorter, longer = sorted(min(len(side.whole.content), _LONGEST) for side in (a, b))
    if first.matched >= max(1, matched - 1) and len(places) <= 2 and places[0] is first:
        # One opening, and then next to nothing in common: items of a list.
        return len(a.whole.roots.keys() & b.whole.roots.keys()) <= matched
    narrow = max(len(first.mine), len(first.theirs)) <= 3
    # A clause of its own in each is no twist of one pattern.
    if set(first.mine) >= set(a.clauses[0].content) or set(first.theirs) >= set(
        b.clauses[0].content
    ):
        return False
    if narrow and len(places) <= 2 and matched >= 0.5 * shorter and longer < 1.5 * shorter + 1:
        return True
    # They part at the outset, and yet keep step, small words and commas included.
    swaps = sum(gap.swaps for gap in _aligned(a, b)[1]) + _values_differ(a, b)
    early = first.start <= len(a.label.content) + 3 or swaps > 3
    return (
        early
        and swaps > 1
        and matched >= 0.25 * shorter
        and in_step(a, b) >= (0.33 if swaps > 2 else 0.5)
    )


def reworded(a: Reading, b: Reading, brief: bool) -> bool:
    """Whether their small words make two sentences of them. A `brief` one has no name to spare."""
    frames = [
        [key for key, _ in groupby(t.key if t.kind in SILENT else "" for t in side.whole.tokens)]
        for side in (a, b)
    ]
    if frames[0] == frames[1] and any(frames[0]):
        return False
    if not brief:
        return True
    own = [*_unmatched(a.whole.content, b), *_unmatched(b.whole.content, a)]
    scopes = groups_of(lexicon.SCOPES)
    framed = sum(map(bool, frames[0] + frames[1])) > 1
    return framed and not any(term.kind == "name" or term.key in scopes for term in own)


def in_step(a: Reading, b: Reading) -> float:
    """The share of all terms, small words and commas too, that come in the same order."""
    length = sum(min(len(side.whole.tokens), _LONGEST) for side in (a, b))
    return 2 * _aligned(a, b)[0] / (length or 1)


@lru_cache(maxsize=1)
def _aligned(a: Reading, b: Reading) -> tuple[int, list[Gap]]:
    return gaps(a.whole.tokens, b.whole.tokens, any_value=True)


def _numbered_apart(a: Reading, b: Reading) -> bool:
    """Whether they differ first in a value that names the subject: "Room 12 has", "Room 14 has"."""
    mine, theirs = a.whole.tokens, b.whole.tokens
    for at, (x, y) in enumerate(zip(mine[:8], theirs, strict=False)):
        if x.key == y.key:
            if x.kind == "link" or x.key in keys_of(lexicon.SETTING):
                return False  # the subject is over
            continue
        following = mine[at + 1 : at + 2]
        if x.kind != y.kind or x.kind not in ("number", "code", "ip", "host", "weekday", "month"):
            return False
        if not at:  # "Monday standup"
            return x.kind in ("weekday", "month") and bool(content(following))
        verb_follows = any(t.kind == "link" or t.key in keys_of(lexicon.SETTING) for t in following)
        numbered = mine[at - 1].kind == "word" and bool(content(following))
        return (
            verb_follows or numbered or (x in a.subject and mine[at - 1].kind in ("word", "name"))
        )
    return False


def _values_differ(a: Reading, b: Reading) -> bool:
    mine, theirs = ({term.key for term in side.whole.values} for side in (a, b))
    return bool(mine - theirs and theirs - mine)


def roles_swapped(a: Reading, b: Reading) -> bool:
    """Whether two terms change places around a third: "from A to B" and "from B to A"."""
    theirs = _first_places(b.whole)
    for clause in a.clauses:
        order = [theirs[key] for key in _first_places(clause) if key in theirs][:60]
        for at in range(1, len(order) - 1):
            if max(order[:at]) > order[at] > min(order[at + 1 :]):
                return True
    return False


def lists_things(part: Part) -> bool:
    return not keys_of(lexicon.LISTING).isdisjoint(part.said)


def _first_places(part: Part) -> dict[str, int]:
    keys = (term.key for term in part.tokens if term.kind not in SILENT or term.key in _ROLES)
    return {key: at for at, key in enumerate(dict.fromkeys(keys))}


def _unmatched(terms: Sequence[Term], other: Reading) -> list[Term]:
    """Those that the other fact lacks. A name must be there as it is, and a word by its root."""
    keys, roots = other.whole.keys, other.whole.roots
    return [t for t in terms if (t.key not in keys if t.kind == "name" else t.root not in roots)]


def _in_and_out(a: Reading, b: Reading) -> bool:
    """Whether they open alike, and then one names what is in and the other what is out."""
    mine, theirs = a.phrases[0].content, b.phrases[0].content
    if a.label.content and b.label.content:
        return a.label.negative != b.label.negative and a.label.keys == b.label.keys
    if a.phrases[0].negative == b.phrases[0].negative or len(a.clauses) + len(b.clauses) > 4:
        return False
    matched, places = gaps(mine, theirs)
    return len(places) == 1 and places[0].swaps and places[0].start == matched > 1


def _identifies(terms: Sequence[Term]) -> bool:
    return any(term.kind in _IDENTIFYING for term in terms)
