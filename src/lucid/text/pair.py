"""Two facts side by side, with what is known of the brain around them."""

import math
from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from itertools import product
from typing import NamedTuple

from lucid.text.reading import Part, Reading

Counts = Mapping[str, int]  # for each root, how many of the brain's facts hold it

_MOST_CLAUSES = 20  # of a huge fact, only the likeliest are compared


class Closeness(NamedTuple):
    """Cosines from the embedding model."""

    whole: float
    clause: float  # of the two closest clauses
    within: float  # of one fact and the closest clause of the other
    usual: float  # of each fact and its next few neighbours


class Pair:
    """Two facts, and the roots that they share, weighed by how rare each is in the brain."""

    across_stores = 0.5  # true or false where the stores are known

    def __init__(
        self, a: Reading, b: Reading, counts: Counts, closeness: Closeness | None = None
    ) -> None:
        self.a, self.b, self.counts, self.closeness = a, b, counts, closeness
        mine, theirs = a.whole.roots, b.whole.roots
        self.shared = {
            root: min(mine[root], theirs[root]) * rarity(counts.get(root, 2))
            for root in sorted(mine.keys() & theirs.keys())
        }

    @cached_property
    def meeting(self) -> tuple[Part, Part]:
        """The two clauses that share most."""
        wholes = self.a.whole, self.b.whole
        return max(self.clause_pairs, key=lambda parts: self.common(*parts), default=wholes)

    def weight(self, roots: Iterable[str]) -> float:
        """The weight of those of the roots that both facts hold."""
        return math.fsum([self.shared.get(root, 0) for root in roots])

    def common(self, one: Part, other: Part) -> float:
        return self.weight(one.roots.keys() & other.roots.keys())

    def mass(self, part: Part) -> float:
        return sum([w * rarity(self.counts.get(root, 2)) for root, w in part.roots.items()])

    @cached_property
    def clause_pairs(self) -> list[tuple[Part, Part]]:
        """Clauses of the two that share something, themselves or through a label."""
        a, b = self.a, self.b
        if len(a.clauses) == len(b.clauses) == 1:
            return [(a.clauses[0], b.clauses[0])]
        mine, theirs = (
            side.clauses[:_MOST_CLAUSES]
            if self.weight(side.label.roots)
            else self.touching(side.clauses)
            for side in (a, b)
        )
        return list(product(mine, theirs))

    def touching(self, parts: list[Part]) -> list[Part]:
        """The parts that hold anything shared, most first."""
        found = [part for part in parts if not self.shared.keys().isdisjoint(part.roots)]
        if len(found) > 1:
            found.sort(key=lambda part: -self.weight(part.roots))
        return found[:_MOST_CLAUSES]


@cache
def rarity(count: int) -> float:
    return 1.0 if count <= 2 else float((2 / count) ** 0.6)
