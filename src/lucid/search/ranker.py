"""The one ranking of skills and of facts: shared words, closeness of meaning, exact values."""

import re
from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from lucid.search.terms import plain
from lucid.search.thresholds import Threshold
from lucid.search.vector_cache import Vectors
from lucid.search.vector_index import Mask, is_readable
from lucid.search.word_index import IndexedTexts, Numbers, Scores, WordIndex
from lucid.text.words import words

# A score is how far the cosine stands out, plus a share for words that levels off, plus a
# bonus for exact text.
_WORDS_AT_MOST, _WORDS_HALFWAY = 0.5, 5.0
_EXACT_BONUS = 0.4
_SHARE_OF_BEST = 0.35  # a hit far behind the best is noise

_MAX_VALUES = 8
_CANDIDATES = 50
_VALUE = re.compile(r"\d.{3}|.{3}\d|\w[._/:@]\w\w")
_WHOLE_WORD_BELOW = 5


class Meaning(Protocol):
    def closeness(self, query: str, needed: Sequence[int], allowed: Mask) -> Vectors:
        """Score each text. It must see the `needed` ones, and may pass over all but `allowed`."""


class Ranking(NamedTuple):
    """Each array has a value for each text."""

    scores: Scores
    fits: Mask
    holders: dict[str, Numbers]

    def best(self, among: Mask, limit: int) -> list[int]:
        indexes = np.flatnonzero(among)
        if 0 < limit < len(indexes):  # sorting them all would take longer than scoring them
            scores = self.scores[indexes]
            indexes = indexes[scores >= np.partition(scores, -limit)[-limit]]
        order = np.argsort(-self.scores[indexes], kind="stable")
        found: list[int] = indexes[order[: max(limit, 0)]].tolist()
        return found

    def words(self, index: int) -> tuple[str, ...]:
        return tuple(word for word, holders in self.holders.items() if index in holders)


class Ranker:
    def __init__(self, parts: Sequence[IndexedTexts], meaning: Meaning | None) -> None:
        self._words, self._meaning = WordIndex(parts), meaning

    def __len__(self) -> int:
        return len(self._words)

    def rank(self, query: str, bar: Threshold, among: Sequence[int] | None = None) -> Ranking:
        allowed = self._mask(among)
        match = self._words.match(query)
        telling = match.evidence >= bar.telling
        exact = self._exact(query) & allowed
        scores = _WORDS_AT_MOST * match.scores / (match.scores + _WORDS_HALFWAY) * allowed
        scores += _EXACT_BONUS * exact
        fits = (exact | (match.coverage > 0.5)) & telling
        if self._meaning is not None and is_readable(query) and any(map(str.isalpha, query)):
            likely = Ranking(scores, fits, {}).best(scores > 0, _CANDIDATES)
            scores += self._meaning.closeness(query, likely, allowed) * allowed
            needed = bar.score + ~telling * (bar.chance * (match.scores > 0) + _EXACT_BONUS * exact)
            fits |= (scores >= needed) | (match.evidence >= bar.words_anyway)
            fits |= fits.any() & (scores >= bar.runner_up)
        else:
            fits |= match.evidence >= bar.words_alone
        fits &= allowed
        fits &= exact | (scores >= _SHARE_OF_BEST * scores.max())
        return Ranking(scores, fits, match.holders)

    def _mask(self, indexes: Sequence[int] | None) -> Mask:
        chosen = np.zeros(len(self), np.bool_)
        chosen[slice(None) if indexes is None else list(indexes)] = True
        return chosen

    def holding(self, phrase: str) -> list[int]:
        """Return the texts that hold the phrase, and not just as part of a word or number."""
        found = self._words.containing(phrase)
        if not found:
            return []
        start = r"(?<![a-z0-9])" if phrase[0].isascii() and phrase[0].isalnum() else ""
        end = ""
        if phrase[-1].isdigit():
            end = r"(?!\.?\d)"
        elif phrase[-1].isascii() and len(phrase) < _WHOLE_WORD_BELOW:
            end = "(?![a-z])"
        whole = re.compile(start + re.escape(phrase) + end)
        return [index for index, text in found if whole.search(text)]

    def _exact(self, query: str) -> Mask:
        tokens = plain(query).split()
        values = [_trimmed(token) for token in tokens if _VALUE.search(_trimmed(token))]
        phrases = values[:_MAX_VALUES]
        if words(query) and (whole := _trimmed(" ".join(tokens))):
            phrases.append(whole)
        return self._mask([index for phrase in set(phrases) for index in self.holding(phrase)])


def _trimmed(token: str) -> str:
    return token.strip("\"'`()[]<>,;:!?.。")
