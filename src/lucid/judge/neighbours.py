"""An inverted index that finds the facts worth comparing, in time linear in their number."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain, islice
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from lucid.judge.documents import Document, light_terms

Numbers = NDArray[np.intp]
Score = TypeVar("Score", float, NDArray[Any])

_WINDOW = 20  # a passage meets this many others on each side of it in a term's list
_NEAREST = 5  # facts that are compared with each, by whole texts and again by clauses
_NEAREST_AMONG_MANY = 3  # keeps a very large brain quick; the nearest few hold most repeats
_MANY = 3000
_MIN_COSINE_OF_FACTS = 0.05
_MIN_COSINE_OF_CLAUSES = 0.18
_BATCH = 512  # passages that are looked up together
_PRIOR_FACTS = 30  # keeps the weights of a small brain like those of a large one
_LIGHT = 0.35


class Match(NamedTuple):
    """A clause of each fact, by number."""

    score: float
    cosine: float
    a: int
    b: int


class _Weights(dict[str, float]):
    """Each term's weight, worked out when it is first asked for."""

    def __init__(self, counts: Counter[str], facts: int) -> None:
        self._counts, self._total = counts, facts + _PRIOR_FACTS

    def __missing__(self, term: str) -> float:
        # A term that only two facts share weighs 1. Squares are kept, since cosines need them.
        rarity = math.log(self._total / max(self._counts[term], 2)) / math.log(self._total / 2)
        self[term] = rarity**2 * (_LIGHT**2 if term in light_terms() else 1)
        return self[term]


class TermIndex:
    """The weight of each term, and the nearest neighbours of whole facts and of their clauses."""

    def __init__(self, documents: Sequence[Document], earlier: "TermIndex | None" = None) -> None:
        """Count the terms. With an `earlier` index, count only the documents that differ."""
        self.documents, self._copies = documents, Counter(documents)
        was: Counter[Document] = earlier._copies if earlier else Counter()
        self._counts: Counter[str] = earlier._counts.copy() if earlier else Counter()
        self._counts.subtract(_differing_terms(was, self._copies))
        self._counts.update(_differing_terms(self._copies, was))
        self.weights = _Weights(self._counts, len(documents))
        self._sizes: dict[frozenset[str], float] = {}

    def weight(self, terms: Iterable[str]) -> float:
        """Return the terms' summed weight. `fsum` gives the same sum in any order."""
        return math.fsum(map(self.weights.__getitem__, terms))

    def size(self, terms: frozenset[str]) -> float:
        """Return the weight of a whole fact or clause. It is never zero, so it can divide."""
        if terms not in self._sizes:
            self._sizes[terms] = self.weight(terms) or 1.0
        return self._sizes[terms]

    def pairs(self) -> list[tuple[int, int]]:
        """Return the numbers of all facts that are near each other, the lower first."""
        # In alphabetical order, facts made only of common terms still meet their copies.
        order = sorted(range(len(self.documents)), key=lambda at: self.documents[at].text)
        wholes = [(at, self.documents[at].terms) for at in order]
        clauses = [(at, clause.terms) for at in order for clause in self.documents[at].clauses]
        found = self._nearest(wholes, _MIN_COSINE_OF_FACTS)
        if len(clauses) > len(wholes):
            found |= self._nearest(clauses, _MIN_COSINE_OF_CLAUSES)
        return sorted(found)

    def nearest_to(self, number: int, limit: int) -> list[int]:
        """Return the numbers of the facts that share most with one fact."""
        terms = self.documents[number].terms
        weight = cache(self.weight)  # most facts share only one or two common terms with it
        others = enumerate(other.terms for other in self.documents)
        shared = (
            (-weight(overlap), len(theirs), at)
            for at, theirs in others
            if (overlap := terms & theirs) and at != number
        )
        return [at for _, _, at in heapq.nsmallest(limit, shared)]

    def _nearest(
        self, passages: Sequence[tuple[int, frozenset[str]]], min_cosine: float
    ) -> set[tuple[int, int]]:
        """Pair each fact with those that have the passages nearest to one of its own."""
        numbers = {term: number for number, term in enumerate(sorted(self._counts))}
        weights = np.array([self.weights[term] for term in numbers])
        facts = np.array([fact for fact, _ in passages], np.intp)
        sizes = np.array([len(terms) for _, terms in passages], np.intp)
        every = chain.from_iterable(sorted(terms) for _, terms in passages)
        terms = np.fromiter(map(numbers.__getitem__, every), np.intp)
        rows = np.repeat(np.arange(len(passages)), sizes)
        norms = np.sqrt(np.bincount(rows, weights[terms], len(passages)))

        # Sorted by term, the entries are each term's list of passages, one list after another.
        by_term = np.argsort(terms, kind="stable")
        places = np.argsort(by_term)
        bounds = np.concatenate([[0], np.cumsum(np.bincount(terms))])
        starts = np.maximum(bounds[terms], places - _WINDOW)
        lengths = np.minimum(bounds[terms + 1], places + _WINDOW + 1) - starts

        limit = _NEAREST if len(self.documents) < _MANY else _NEAREST_AMONG_MANY
        near: dict[int, list[tuple[float, int]]] = defaultdict(list)
        for first in range(0, len(passages), _BATCH):
            batch = slice(*np.searchsorted(rows, [first, first + _BATCH]))
            mine = np.repeat(rows[batch], lengths[batch])
            met = by_term[np.repeat(starts[batch], lengths[batch]) + _ramps(lengths[batch])]
            keys, inverse = np.unique(mine * len(passages) + rows[met], return_inverse=True)
            left, right = np.divmod(keys, len(passages))
            shared = np.bincount(inverse, weights[terms[met]])
            cosines = shared / (norms[left] * norms[right])
            kept = np.flatnonzero((cosines >= min_cosine) & (facts[left] != facts[right]))
            scores = score_of(cosines, shared)
            kept = kept[np.lexsort((-scores[kept], left[kept]))]
            kept = kept[_ramps(np.bincount(left[kept] - first)) < limit]
            columns = facts[left[kept]].tolist(), facts[right[kept]].tolist(), scores[kept].tolist()
            for fact, other, score in zip(*columns, strict=True):
                near[fact].append((score, other))

        found = set()
        for fact, scored in near.items():
            others = dict.fromkeys(other for _, other in sorted(scored, reverse=True))
            found |= {(min(fact, other), max(fact, other)) for other in islice(others, limit)}
        return found


def _differing_terms(copies: Counter[Document], others: Counter[Document]) -> Iterable[str]:
    """Return the terms of all copies of each document that `others` has another number of."""
    differing = {each: count for each, count in copies.items() if others.get(each) != count}
    return chain.from_iterable(each.terms for each in Counter(differing).elements())


def score_of(cosine: Score, shared_weight: Score) -> Score:
    """Rank two passages. Equal ones of one word show less than long ones that nearly agree."""
    score: Score = cosine * shared_weight / (shared_weight + 1.5)
    return score


def _ramps(lengths: Numbers) -> Numbers:
    """Return a count from zero for each length: 0 1 2 0 1 for 3 and 2."""
    ramps: Numbers = np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    return ramps
