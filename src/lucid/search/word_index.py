"""BM25 over terms, which also forgives a typo or a word's missing end."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, chain, takewhile
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lucid.search.terms import EVERYDAY, FILLER, near_words, plain, spellings, term

Scores = NDArray[np.float64]
Numbers = NDArray[np.intp]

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


class Postings(NamedTuple):
    """The texts that hold each term, as one slice of `holders` and of `counts` for each."""

    terms: list[str]  # sorted
    starts: Numbers  # by term
    ends: Numbers
    holders: Numbers
    counts: Numbers
    lengths: Numbers  # by text


class IndexedTexts:
    """Some texts, indexed by their terms. One ranking may go over several such parts."""

    def __init__(self, texts: Sequence[str], lexicon: Lexicon) -> None:
        self._texts, self._lexicon, size = texts, lexicon, len(texts)
        encoded = [lexicon.encode(text) for text in texts]
        lengths = np.fromiter(map(len, encoded), np.intp, size)
        numbers = np.fromiter(chain.from_iterable(encoded), np.intp)
        # Sorted by term and then by text, so that each term's holders are one slice.
        pairs = numbers * size + np.repeat(np.arange(size), lengths)
        pairs, counts = np.unique(pairs, return_counts=True)
        bounds = np.searchsorted(pairs, np.arange(len(lexicon.numbers) + 1) * size)
        is_held = (bounds[:-1] < bounds[1:]).tolist()
        terms = sorted(name for name, number in lexicon.numbers.items() if is_held[number])
        order = np.array([lexicon.numbers[name] for name in terms], np.intp)
        starts, ends = bounds[order], bounds[order + 1]
        self.postings = Postings(terms, starts, ends, pairs % max(size, 1), counts, lengths)

    @property
    def lengths(self) -> Numbers:
        """Return the number of words in each text."""
        return self.postings.lengths

    def holders(self, name: str) -> tuple[Numbers, Numbers]:
        """Return the texts that hold a term, and how often each does."""
        postings = self.postings
        at = bisect_left(postings.terms, name)
        is_known = postings.terms[at : at + 1] == [name]
        span = slice(postings.starts[at], postings.ends[at]) if is_known else slice(0)
        return postings.holders[span], postings.counts[span]

    def terms_from(self, name: str) -> list[str]:
        """Return the first few terms that do not sort before this one."""
        start = bisect_left(self.postings.terms, name)
        return self.postings.terms[start : start + _MAX_COMPLETIONS]

    def containing(self, phrase: str) -> Iterator[tuple[int, str]]:
        """Yield the number and the plain form of each text in which the phrase stands."""
        return ((index, text) for index, text in enumerate(self._plain) if phrase in text)

    @cached_property
    def _plain(self) -> list[str]:
        return [plain(text) for text in self._texts]

    @cached_property
    def vocabulary(self) -> list[str]:
        """Return the words that a typo may mean."""
        held = set(self.postings.terms)
        return [w for w in self._lexicon.spellings if w.isalpha() and term(w) in held]


class WordIndex:
    """Scores the texts of all its parts, which it numbers one after another."""

    def __init__(self, parts: Sequence[IndexedTexts]) -> None:
        self._parts = parts
        self._starts = [0, *accumulate(len(part.lengths) for part in parts)]
        self._size = self._starts.pop()
        lengths = np.concatenate([part.lengths for part in parts])
        self._damping = _K1 * (1 - _B + _B * lengths / (lengths.mean() or 1))

    def __len__(self) -> int:
        return self._size

    def containing(self, phrase: str) -> list[tuple[int, str]]:
        """Return the number and the plain form of each text in which the phrase stands."""
        return [
            (start + index, text)
            for part, start in zip(self._parts, self._starts, strict=True)
            for index, text in part.containing(phrase)
        ]

    def match(self, query: str) -> WordMatch:
        asked = {term(word): word for word in spellings(query)}
        telling = asked.keys() - FILLER
        unknown = [name for name in asked if name in telling and not self._holds(name)]
        suspects = sorted(unknown, key=len, reverse=True)[:_MAX_TYPOS]
        scores, evidence, held = np.zeros((3, self._size))
        holders = {}
        for name, word in asked.items():
            likes = self._relatives(name) if name in telling else []
            likes += self._corrections(word) if name in suspects else []
            # The word itself comes first, and overrides a guess.
            found = [known for known in (name, *reversed(likes)) if self._holds(known)]
            if not found:
                continue
            columns = zip(*(self._scored(name, known) for known in found), strict=True)
            texts, score, proof = map(np.concatenate, columns)
            if len(found) > 1:
                texts, first = np.unique(texts, return_index=True)
                score, proof = score[first], proof[first]
            scores[texts] += score
            evidence[texts] += proof
            held[texts] += name in telling or not telling
            holders[word] = texts
        evidence /= math.sqrt(max(1, len(telling) / _LONG_QUERY))
        held /= len(telling or asked) or 1
        return WordMatch(scores, evidence, held, holders)

    def _holds(self, name: str) -> bool:
        return any(len(part.holders(name)[0]) for part in self._parts)

    def _scored(self, asked: str, known: str) -> tuple[Numbers, Scores, Scores]:
        """Return the texts that hold `known`, with what it adds to their scores and evidence."""
        holders, counts = zip(*(part.holders(known) for part in self._parts), strict=True)
        texts = np.concatenate(list(map(np.add, holders, self._starts)))
        times = np.concatenate(counts)
        rarity = self._idf(len(texts)) / self._idf(1)
        weight, strength = _worth(asked, known)
        score = times * (_K1 + 1) / (times + self._damping[texts]) * rarity * weight
        return texts, score, np.full(len(texts), math.sqrt(rarity) * strength)

    def _idf(self, holders: int) -> float:
        return math.log(1 + (self._size - holders + 0.5) / (holders + 0.5))

    def _relatives(self, name: str) -> list[str]:
        """Return the terms that extend this one, or that it extends: postgres, postgresql."""
        if len(name) < _SHORTEST_GUESS or not name.isalpha():
            return []
        following = sorted({known for part in self._parts for known in part.terms_from(name)})
        longer = takewhile(lambda known: known.startswith(name), following[:_MAX_COMPLETIONS])
        shorter = (name[:size] for size in range(_SHORTEST_GUESS, min(len(name), 20)))
        return [known for known in (*shorter, *longer) if known != name]

    def _corrections(self, word: str) -> list[str]:
        if len(word) < _SHORTEST_GUESS:
            return []
        return [term(known) for known in near_words(word, self._vocabulary)]

    @cached_property
    def _vocabulary(self) -> list[str]:
        return list(dict.fromkeys(chain.from_iterable(part.vocabulary for part in self._parts)))


def _worth(asked: str, known: str) -> tuple[float, float]:
    """Return what finding `known` adds to a text's score and to its evidence."""
    weight = 1 if asked == known else _GUESS_WEIGHT
    if known in FILLER:
        return weight * _FILLER_WEIGHT, 0
    if known in EVERYDAY or (len(known) < 3 and known.isascii()):
        return weight * _EVERYDAY_WEIGHT, _WEAK_EVIDENCE
    sure = asked == known or min(len(asked), len(known)) >= _SAFE_GUESS
    return weight, 1 if sure else _WEAK_EVIDENCE
