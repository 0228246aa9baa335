"""Features of how two similar clauses differ, which tell a contradiction from a look-alike."""

from typing import NamedTuple

from rapidfuzz.distance import Indel, LCSseq

from lucid.judge import cues
from lucid.judge.documents import Segment, light_terms, term_of
from lucid.text.tokens import CODE, NAME, STOP, WORD

Features = dict[str, float]

_ADDRESSES = frozenset({CODE, "path", "host", "ip", "date"})
_MAX_TOKENS = 200  # of a clause that is aligned with another


class Own(NamedTuple):
    """What one clause says and the other does not."""

    places: list[int]  # among its tokens that are no function words
    kinds: set[str]
    categories: set[str]
    is_scope: bool  # whether some of it follows "for", "when" or the like
    is_subject: bool  # whether some of it comes before "is", "has" or the like
    shared: list[str]  # the terms that both say, in this clause's order
    shared_after: int  # how many of those follow its last own word


def differences_of(a: Segment, b: Segment) -> Features:
    """Return how much each clause has that the other lacks, where, and of what kind."""
    mine, theirs = _own(a, b), _own(b, a)
    rival_kinds = mine.kinds & theirs.kinds
    keys_a, keys_b = ([token.key for token in clause.tokens[:_MAX_TOKENS]] for clause in (a, b))
    return {
        **both("own_words", len(mine.places), len(theirs.places)),
        **both("own_runs", _runs(mine.places), _runs(theirs.places)),
        # A difference in the first word usually means two subjects.
        **both("first_own", min(mine.places, default=-1), min(theirs.places, default=-1)),
        **both("shared_after", mine.shared_after, theirs.shared_after),
        "common_words": len(set(mine.shared)),
        "own_plain_words": (WORD in mine.kinds) + (WORD in theirs.kinds),
        "own_names": (NAME in mine.kinds) + (NAME in theirs.kinds),
        "own_scopes": mine.is_scope + theirs.is_scope,
        "own_before_verb": mine.is_subject + theirs.is_subject,
        # Two facts that share only a name are about one thing, and say different things of it.
        "shared_names": share(a.terms & b.terms, a.names & b.names),
        "rival_things": len(mine.categories & theirs.categories),
        "rival_values": len(rival_kinds - {WORD, NAME}),
        "rival_numbers": "number" in rival_kinds,
        "rival_addresses": len(rival_kinds & _ADDRESSES),
        "same_order": _same_order(mine.shared, theirs.shared),
        "swapped": _are_swapped(mine.shared, theirs.shared),
        "same_frame": Indel.normalized_similarity(keys_a, keys_b),
        # "If the disk is full, prune it" does not say what "The disk is full" says.
        "shared_as_condition": share(a.terms & b.terms, a.conditions ^ b.conditions),
        **_denials(a, b),
        **{f"cue_{kind}": (kind in a.cues) + (kind in b.cues) for kind in cues.KINDS},
    }


def both(name: str, one: float, other: float) -> Features:
    """Return a measure of each side as two features that do not depend on the sides' order."""
    low, high = (one, other) if one < other else (other, one)
    return {name + "_min": low, name + "_max": high}


def share(part: frozenset[str], whole: frozenset[str]) -> float:
    """Return how much of the part is in the whole, or -1 if there is no part."""
    return len(part & whole) / len(part) if part else -1


def _own(clause: Segment, other: Segment) -> Own:
    light, known, scope_words = light_terms(), cues.rivals(), cues.words_of("scope")
    places: list[int] = []
    kinds, categories, shared = set(), set(), []
    is_scope = is_subject = follows_scope_word = False
    place = shared_before = 0
    for token in clause.tokens[:_MAX_TOKENS]:
        if token.kind == STOP:
            follows_scope_word |= token.key in scope_words
            is_subject |= bool(places) and token.key in cues.words_of("auxiliary")
            continue
        term = term_of(token)
        if term not in light and term in other.terms:
            shared.append(term)
        elif term not in light:
            places.append(place)
            kinds.add(token.kind)
            categories.add(known.get(token.key, ""))
            is_scope |= follows_scope_word
            shared_before = len(shared)
        follows_scope_word = False
        place += 1
    shared_after = len(shared) - shared_before if places else -1
    return Own(places, kinds, categories - {""}, is_scope, is_subject, shared, shared_after)


def _same_order(a: list[str], b: list[str]) -> float:
    """Return how much of the shorter list is in the other, in the same order."""
    return LCSseq.similarity(a, b) / min(len(a), len(b)) if a and b else 1


def _are_swapped(a: list[str], b: list[str]) -> bool:
    """Return whether just two terms trade places across another, as subject and object can."""
    orders = zip(dict.fromkeys(a), dict.fromkeys(b), strict=False)
    moved = [at for at, (mine, theirs) in enumerate(orders) if mine != theirs]
    return len(moved) == 2 and moved[1] - moved[0] > 1


def _runs(places: list[int]) -> int:
    """Return how many unbroken stretches the places make."""
    return len({place - number for number, place in enumerate(places)})


def _denials(a: Segment, b: Segment) -> Features:
    # The share of a denial that the other clause states: all of it for "never tea" and "serve tea".
    stated = [share(denial, b.terms - b.denied) for denial in a.denials]
    stated += [share(denial, a.terms - a.denied) for denial in b.denials]
    return {
        "denial_stated": max(stated, default=-1),
        "denied_by_one": len((a.denied ^ b.denied) & a.terms & b.terms),
        "denied_by_both": len(a.denied & b.denied),
    }
