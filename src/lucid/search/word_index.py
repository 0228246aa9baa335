"""BM25 over terms, which also forgives a typo or a word's missing end."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from itertools import chain, takewhile
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lucid.search.terms import EVERYDAY, FILLER, near_words, spellings, term

Scores = NDArray[np.float64]

_K1, _B = 1.4, 0.5
_FILLER_WEIGHT = 0.4
_EVERYDAY_WEIGHT = 0.6
_GUESS_WEIGHT = 0.6  # of a word that is only like the query's
_WEAK_EVIDENCE = 0.4
_SHORTEST_GUESS = 5
_SAFE_GUESS = 7  # two words this long are seldom alike by chance
_MAX_TYPOS = 8  # a long task is full of unknown words that are spelled right
_MAX_COMPLETIONS = 20
_LONG_QUERY = 6  # terms; beyond that, one shared word means less and less


class WordMatch(NamedTuple):
    """Each array has a value for each text. One rare word is worth about 1."""

    scores: Scores
    evidence: Scores  # that the text is about the same thing, to which filler adds nothing
    coverage: Scores  # the share of the query's telling words that the text holds
    holders: dict[str, NDArray[np.intp]]  # by the query's word


class Lexicon:
    """Numbers terms, and remembers each text's, so that indexing it again is cheap."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}
        self.spellings: dict[str, int] = {}
        self.texts: dict[str, list[int]] = {}

    def encode(self, text: str) -> list[int]:
        if (known := self.texts.get(text)) is None:
            found = spellings(text)
            for word in found:
                if word not in self.spellings:
                    self.spellings[word] = self.numbers.setdefault(term(word), len(self.numbers))
            known = self.texts[text] = [self.spellings[word] for word in found]
        return known


class WordIndex:
    def __init__(self, texts: Sequence[str], lexicon: Lexicon) -> None:
        encoded = [lexicon.encode(text) for text in texts]
        lengths = np.fromiter(map(len, encoded), np.intp, len(texts))
        numbers = np.fromiter(chain.from_iterable(encoded), np.intp)
        self._lexicon, self._size = lexicon, len(texts)
        # Sorted by term and then by text, so that each term's holders are one slice.
        pairs = numbers * self._size + np.repeat(np.arange(self._size), lengths)
        pairs, counts = np.unique(pairs, return_counts=True)
        self._holders = pairs % self._size
        ends = np.searchsorted(pairs, np.arange(len(lexicon.numbers) + 1) * self._size).tolist()
        self._slices = {
            name: slice(ends[number], ends[number + 1])
            for name, number in lexicon.numbers.items()
            if ends[number] < ends[number + 1]
        }
        relative = lengths[self._holders] / (lengths.mean() or 1)
        self._weights = counts * (_K1 + 1) / (counts + _K1 * (1 - _B + _B * relative))

    def match(self, query: str) -> WordMatch:
        asked = {term(word): word for word in spellings(query)}
        telling = asked.keys() - FILLER
        unknown = [name for name in asked if name in telling and name not in self._slices]
        suspects = sorted(unknown, key=len, reverse=True)[:_MAX_TYPOS]
        scores, evidence, held = np.zeros((3, self._size))
        holders = {}
        for name, word in asked.items():
            likes = self._relatives(name) if name in telling else []
            likes += self._corrections(word) if name in suspects else []
            found = [known for known in (*likes, name) if known in self._slices]
            if not found:
                continue
            score, proof = np.zeros((2, self._size))
            for known in found:  # the word itself comes last, and overrides a guess
                span = self._slices[known]
                rarity = self._idf(span.stop - span.start) / self._idf(1)
                weight, strength = _worth(name, known)
                score[self._holders[span]] = self._weights[span] * rarity * weight
                proof[self._holders[span]] = math.sqrt(rarity) * strength
            scores += score
            evidence += proof
            holders[word] = np.flatnonzero(score)
            held[holders[word]] += name in telling or not telling
        evidence /= math.sqrt(max(1, len(telling) / _LONG_QUERY))
        return WordMatch(scores, evidence, held / (len(telling or asked) or 1), holders)

    def _idf(self, holders: int) -> float:
        return math.log(1 + (self._size - holders + 0.5) / (holders + 0.5))

    def _relatives(self, name: str) -> list[str]:
        """Return the terms that extend this one, or that it extends: postgres, postgresql."""
        if len(name) < _SHORTEST_GUESS or not name.isalpha():
            return []
        start = bisect_left(self._terms, name)
        following = self._terms[start : start + _MAX_COMPLETIONS]
        longer = takewhile(lambda known: known.startswith(name), following)
        shorter = (name[:size] for size in range(_SHORTEST_GUESS, min(len(name), 20)))
        return [known for known in (*shorter, *longer) if known != name]

    def _corrections(self, word: str) -> list[str]:
        if len(word) < _SHORTEST_GUESS:
            return []
        return [term(known) for known in near_words(word, self._vocabulary)]

    @cached_property
    def _terms(self) -> list[str]:
        return sorted(self._slices)

    @cached_property
    def _vocabulary(self) -> list[str]:
        return [w for w in self._lexicon.spellings if w.isalpha() and term(w) in self._slices]


def _worth(asked: str, known: str) -> tuple[float, float]:
    """Return what finding `known` adds to a text's score and to its evidence."""
    weight = 1 if asked == known else _GUESS_WEIGHT
    if known in FILLER:
        return weight * _FILLER_WEIGHT, 0
    if known in EVERYDAY or (len(known) < 3 and known.isascii()):
        return weight * _EVERYDAY_WEIGHT, _WEAK_EVIDENCE
    sure = asked == known or min(len(asked), len(known)) >= _SAFE_GUESS
    return weight, 1 if sure else _WEAK_EVIDENCE
