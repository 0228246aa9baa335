"""How likely two facts are to speak of the same thing: a logistic model over a few features.

`benchmarks/fit_likeness.py` fits the weights.
"""

import math
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import product
from typing import NamedTuple

from lucid.text.reading import Part, Reading

Counts = Mapping[str, int]  # for each root, how many of the brain's facts hold it

# A feature's weight on words alone, and with the embedding model.
WEIGHTS = {
    "bias": (-7.94, -7.14),
    "shared": (1.93, 0.40),
    "in one clause": (3.47, 1.82),
    "share of both": (3.38, 0.00),
    "share of a phrase": (1.93, 3.03),
    "values": (0.53, 1.30),
    "phrases match": (1.87, 1.44),
    "meaning of a clause": (0.00, 3.88),
    "stands out": (0.00, 9.40),
}
_MOST_CLAUSES = 20  # of a huge fact, only the likeliest are compared


class Closeness(NamedTuple):
    """Cosines from the embedding model."""

    clause: float  # of the two closest clauses
    lead: float  # of the two facts, less theirs with their next few neighbours


class Pair:
    """Two facts, and the roots that they share, weighed by how rare each is in the brain."""

    def __init__(
        self, a: Reading, b: Reading, counts: Counts, closeness: Closeness | None = None
    ) -> None:
        self.a, self.b, self.counts = a, b, counts
        # The model knows only English: to it, any two texts in another language look alike.
        self.closeness = closeness if closeness and a.english and b.english else None
        mine, theirs = a.whole.roots, b.whole.roots
        self.shared = {
            root: min(mine[root], theirs[root]) * rarity(counts.get(root, 2))
            for root in sorted(mine.keys() & theirs.keys())
        }

    def weight(self, roots: Iterable[str]) -> float:
        """The weight of those of the roots that both facts hold."""
        return math.fsum([self.shared.get(root, 0) for root in roots])

    def common(self, one: Part, other: Part) -> float:
        return self.weight(one.roots.keys() & other.roots.keys())

    def mass(self, part: Part) -> float:
        return sum([w * rarity(self.counts.get(root, 2)) for root, w in part.roots.items()])

    def clause_pairs(self) -> Iterator[tuple[Part, Part]]:
        """Clauses of the two that share something, themselves or through a label."""
        a, b = self.a, self.b
        if len(a.clauses) == len(b.clauses) == 1:
            return product(a.clauses, b.clauses)
        mine, theirs = (
            side.clauses[:_MOST_CLAUSES]
            if self.weight(side.label.roots)
            else self.touching(side.clauses)
            for side in (a, b)
        )
        return product(mine, theirs)

    def touching(self, parts: list[Part]) -> list[Part]:
        """The parts that hold anything shared, most first."""
        found = [part for part in parts if not self.shared.keys().isdisjoint(part.roots)]
        if len(found) > 1:
            found.sort(key=lambda part: -self.weight(part.roots))
        return found[:_MOST_CLAUSES]


@cache
def rarity(count: int) -> float:
    return 1.0 if count <= 2 else float((2 / count) ** 0.6)


def features(pair: Pair) -> dict[str, float]:
    a, b = pair.a, pair.b
    shared = sum(pair.shared.values())
    mine, theirs = pair.touching(a.clauses), pair.touching(b.clauses)
    in_clause = max(
        (
            pair.weight((x.roots.keys() | a.label.roots) & (y.roots.keys() | b.label.roots))
            + pair.common(x, y)
            for x, y in pair.clause_pairs()
        ),
        default=0,
    )
    values = {term.root for term in a.whole.values if term.weight > 1}
    phrases = pair.touching(a.phrases), pair.touching(b.phrases)
    mass = {phrase: pair.mass(phrase) for side in phrases for phrase in side}
    covered = (
        pair.common(phrase, clause) / (mass[phrase] + 1)
        for side, clauses in zip(phrases, (theirs, mine), strict=True)
        for phrase in side
        for clause in clauses
    )
    matches = (
        2 * pair.common(x, y) / (mass[x] + mass[y] + 1)
        for x, y in product(phrases[0][:4], phrases[1][:4])
    )
    found = {
        "bias": 1.0,
        "shared": math.log1p(shared),
        "in one clause": math.log1p(in_clause / 2),
        "share of both": shared / math.sqrt((pair.mass(a.whole) + 1) * (pair.mass(b.whole) + 1)),
        "share of a phrase": max(covered, default=0),
        "values": min(2, pair.weight(values)),
        "phrases match": max(matches, default=0),
    }
    if near := pair.closeness:
        found |= {"meaning of a clause": near.clause, "stands out": near.lead}
    return found


def likeness(pair: Pair) -> float:
    column = pair.closeness is not None
    total = sum(WEIGHTS[name][column] * value for name, value in features(pair).items())
    return 1 / (1 + math.exp(-total))
