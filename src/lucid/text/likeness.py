"""How likely two facts are to speak of the same thing: a logistic model over a few features.

`benchmarks/fit_likeness.py` fits the weights.
"""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from lucid.text.reading import Part, Reading

Counts = Mapping[str, int]  # for each root, how many of the brain's facts hold it

# A feature's weight on words alone, and with the embedding model.
WEIGHTS = {
    "bias": (-7.63, -8.35),
    "shared": (2.48, -0.77),
    "in one clause": (2.28, 2.69),
    "share of both": (6.26, 1.84),
    "share of a phrase": (3.18, 3.88),
    "side by side": (2.13, 0.62),
    "names alone": (0.92, -0.77),
    "meaning": (0.00, 2.72),
    "meaning of a clause": (0.00, 6.76),
    "stands out": (0.00, 8.37),
}
_MOST_CLAUSES = 40  # of a huge fact, only the likeliest are compared


class Closeness(NamedTuple):
    """Cosines from the embedding model."""

    whole: float
    clause: float  # of the two closest clauses
    lead: float  # `whole`, less the facts' cosines with their next few neighbours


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

    def touching(self, parts: list[Part]) -> list[Part]:
        """The parts that hold anything shared, most first."""
        found = [part for part in parts if not self.shared.keys().isdisjoint(part.roots)]
        if len(found) > 1:
            found.sort(key=lambda part: -self.weight(part.roots))
        return found[:_MOST_CLAUSES]


def rarity(count: int) -> float:
    return 1.0 if count <= 2 else float((2 / count) ** 0.6)


def features(pair: Pair) -> dict[str, float]:
    a, b = pair.a, pair.b
    shared = sum(pair.shared.values())
    mine, theirs = pair.touching(a.clauses), pair.touching(b.clauses)
    in_clause = max((pair.common(x, y) for x in mine for y in theirs), default=0)
    covered = (
        pair.common(phrase, clause) / (pair.mass(phrase) + 1)
        for reading, clauses in ((a, theirs), (b, mine))
        for phrase in pair.touching(reading.phrases)
        for clause in clauses
    )
    adjacent = a.whole.pairs & b.whole.pairs
    names = {t.root for t in a.whole.content if t.kind == "name"} & pair.shared.keys()
    found = {
        "bias": 1.0,
        "shared": math.log1p(shared),
        "in one clause": math.log1p(in_clause),
        "share of both": shared / math.sqrt((pair.mass(a.whole) + 1) * (pair.mass(b.whole) + 1)),
        "share of a phrase": max(covered, default=0),
        "side by side": math.log1p(math.fsum(pair.weight(roots) / 2 for roots in adjacent)),
        "names alone": pair.weight(names) / shared if shared else 0,
    }
    if near := pair.closeness:
        found |= {"meaning": near.whole, "meaning of a clause": near.clause}
        found["stands out"] = near.lead
    return found


def likeness(pair: Pair) -> float:
    column = pair.closeness is not None
    total = sum(WEIGHTS[name][column] * value for name, value in features(pair).items())
    return 1 / (1 + math.exp(-total))
