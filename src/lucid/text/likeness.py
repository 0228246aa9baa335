"""What speaks for and against two facts saying one thing, as features for `weights.py`."""

import math
import re
from itertools import product

from lucid.text.clashes import Clash, tells_of_change
from lucid.text.frames import in_step, twins
from lucid.text.pair import Pair
from lucid.text.reading import Part, Reading
from lucid.text.repeats import only_seem_alike
from lucid.text.terms import Term, content

Features = dict[str, float]


def wording(pair: Pair) -> Features:
    """How much the two have in common. These are cheap, and rule most pairs out."""
    a, b = pair.a, pair.b
    shared = sum(pair.shared.values())
    in_clause = max(
        (
            pair.weight((x.roots.keys() | a.label.roots) & (y.roots.keys() | b.label.roots))
            + pair.common(x, y)
            for x, y in pair.clause_pairs
        ),
        default=0,
    )
    one, other = pair.meeting
    phrases = pair.touching(a.phrases)[:4], pair.touching(b.phrases)[:4]
    mass = {phrase: pair.mass(phrase) for side in phrases for phrase in side}
    covered = (
        pair.common(phrase, clause) / (mass[phrase] + 1)
        for side, reading in zip(phrases, (b, a), strict=True)
        for clause in pair.touching(reading.clauses)[:4]
        for phrase in side
    )
    matches = (2 * pair.common(x, y) / (mass[x] + mass[y] + 1) for x, y in product(*phrases))
    values = {term.root for term in one.values} & {term.root for term in other.values}
    found = {
        "bias": 1.0,
        "shared": math.log1p(shared),
        "in one clause": math.log1p(in_clause / 2),
        "share of the shorter": shared / (min(pair.mass(a.whole), pair.mass(b.whole)) + 1),
        "share of a phrase": max(covered, default=0),
        "phrases match": max(matches, default=0),
        "same values": min(2, pair.weight(values)),
        "same characters": _same_characters(a, b),
        "across stores": pair.across_stores,
    }
    if near := pair.closeness:
        found |= {
            "meaning": near.whole,
            "meaning of two clauses": near.clause,
            "meaning of a clause": near.within,
            "close to others too": near.usual,
        }
    return found


def structure(pair: Pair, clash: Clash | None) -> Features:
    """How they are built, what each has of its own, and what they deny."""
    a, b = pair.a, pair.b
    one, other = (clash.mine, clash.theirs) if clash else pair.meeting
    own = _own(one, b), _own(other, a)
    kinds = [{term.kind for term in terms if term.is_value} for terms in own]
    disputed = a.whole.denied ^ b.whole.denied
    names = {term.root for term in (*a.whole.content, *b.whole.content) if term.kind == "name"}
    open_alike = any(term in b.whole.tokens[:1] for term in content(a.whole.tokens[:1]))
    unshared = len(_own(a.whole, b)), len(_own(b.whole, a))
    return {
        # One pattern filled twice: the same small words in the same places, around other content.
        "one pattern": in_step(a, b) * min(3, *unshared) / 3,
        "one thing shared": len(pair.shared) == 1
        and min(unshared) > 0
        and len(a.clauses + b.clauses) == 2,
        "twins": twins(a, b),
        "only seem alike": only_seem_alike(pair),
        "open alike, then part": open_alike * min(4, *unshared) / 4,
        "opening clauses": (one in a.clauses[:1]) + (other in b.clauses[:1]),
        "own subjects": _own_subject(a, b) + _own_subject(b, a),
        "own names": min(2, *(sum(t.kind in ("name", "code") for t in terms) for terms in own)),
        "own details": math.log1p(sum(term.kind != "word" for terms in own for term in terms)),
        "rival values": bool(kinds[0] & kinds[1]),
        "both deny it": min(1, pair.weight(a.whole.denied & b.whole.denied)),
        "one denies it": min(2, pair.weight(disputed)),
        "one denies a name": min(1, pair.weight(disputed & names)),
        "one tells of a change": tells_of_change(a) != tells_of_change(b),
        "a clash": clash is not None,
        "a plain clash": -math.log(max(clash.needs, 0.01)) if clash else 0,
    }


def _own(part: Part, other: Reading) -> list[Term]:
    return [term for term in part.content if term.root not in other.whole.roots]


def _own_subject(reading: Reading, other: Reading) -> bool:
    roots = {term.root for term in reading.subject}
    return bool(roots) and roots.isdisjoint(other.whole.roots)


def _same_characters(a: Reading, b: Reading) -> float:
    """The share of the two closest clauses. One character can be a word, and pairs miss that."""
    if a.text.isascii() or b.text.isascii():
        return 0
    mine, theirs = (
        [set(re.findall("[\u3400-\u9fff\uac00-\ud7af]", c.span.of(r.text))) for c in r.clauses[:20]]
        for r in (a, b)
    )
    shares = (2 * len(x & y) / (len(x) + len(y) + 6) for x, y in product(mine, theirs))
    return max(shares, default=0)
