"""Telling which new texts of a list are rewordings of texts that have left it.

A wrong pair gives an unrelated fact another's expiry, and lets one be erased with the other. So
only words that set a fact apart count: not "user", a date, or a subject that both merely open with.
"""

import math
import re
import string
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from lucid.text.words import fold, stem, words

# The least likeness of a rewording. They were fitted to the histories of published memories.
_IN_PLACE = 0.18
_AT_END = 0.25  # Here a removal and an unrelated addition look the same as an edit.
_EXPIRING = 0.3
_ANYWHERE = 0.5
# The share of their words that two texts need in common if only their openings agree.
_LONG_OPENING = 0.6
_MOST_VALUE_WORDS = 4  # More than these after a label make a statement, and not a value.

# These bounds keep the work in proportion to the number of texts.
_MOST_HOLDERS = 12  # A word that more old texts hold is no use for finding one of them.
_MOST_CANDIDATES = 12
_MOST_TO_NARROW = 1000
_MOST_BYSTANDERS = 200

_OWNER = re.compile(
    r"\b(?:users?|owner|nutzer|benutzer|usu[aá]ri[oa]|utilisat(?:eur|rice)|utente|gebruiker"
    r"|пользовател\w+)\b|用户|用戶|使用者|ユーザー?|사용자",
    re.IGNORECASE,
)
# What any memory may say, whatever it is about.
_BOILERPLATE = re.compile(
    r"\b(?:(?:prefer|like|love|enjoy|want|need|use|note|rule|ask|work|live)s?|always|never"
    r"|currently|important|remember|said|says|preferences?|\d{4}-\d\d-\d\d)\b|喜欢|偏好|希望|要求",
    re.IGNORECASE,
)


class Wording(NamedTuple):
    """A text that has left the list, or has come into it."""

    text: str
    place: str  # Names the first text after it that both lists have. It is empty at the end.
    expires: bool = False  # A wrong pair would hide the new text, so it takes more likeness.


def rewordings(
    old: Sequence[Wording], new: Sequence[Wording], unchanged: Sequence[str]
) -> dict[int, int]:
    """Return, for each index of `new` that rewords a text of `old`, the index of that text.

    The `unchanged` texts show which words are common in this list.
    """
    scale = _Scale(old, new, unchanged[:_MOST_BYSTANDERS])
    ranked = []
    for new_at, old_at, distance in _candidates(old, new):
        was, now = old[old_at], new[new_at]
        likeness, needed = scale.likeness(was.text, now.text), _needed(was, now)
        is_alike = likeness >= needed and _shares_a_statement(was.text, now.text)
        if not is_alike and distance == 0 and not was.expires:
            is_alike = _swaps_one_word(was.text, now.text) or scale.same_field(was.text, now.text)
        if is_alike:
            ranked.append((needed - likeness, distance, new_at, old_at))
    pairs: dict[int, int] = {}
    used = set()
    for _, _, new_at, old_at in sorted(ranked):
        if new_at not in pairs and old_at not in used:
            pairs[new_at] = old_at
            used.add(old_at)
    return pairs


def _needed(was: Wording, now: Wording) -> float:
    if was.place != now.place:
        return _ANYWHERE
    if was.expires:
        return _EXPIRING
    return _IN_PLACE if now.place else _AT_END


@lru_cache(maxsize=2**15)
def _terms(text: str) -> frozenset[str]:
    """Return the stems of the words that can set a text apart."""
    return frozenset(map(stem, words(_BOILERPLATE.sub(" ", _OWNER.sub(" ", text)))))


class _Scale:
    """Weighs each word by how few texts of the list hold it."""

    def __init__(
        self, old: Sequence[Wording], new: Sequence[Wording], unchanged: Sequence[str]
    ) -> None:
        sides = ([wording.text for wording in side] for side in (old, new))
        in_old, in_new, in_rest = (
            Counter(term for text in texts for term in _terms(text))
            for texts in (*sides, unchanged)
        )
        holders = (in_old | in_new) + in_rest
        self._weights = {term: count**-0.5 for term, count in holders.items()}
        self._totals = {w.text: self._weight(_terms(w.text)) for w in (*old, *new)}
        self._terms = {text: _terms(text) for text in self._totals}

    def _weight(self, terms: frozenset[str]) -> float:
        return math.fsum(map(self._weights.__getitem__, terms))

    def likeness(self, one: str, other: str) -> float:
        """Return the weighted share of words in common, from 0 to 1."""
        shared = self._weight(self._terms[one] & self._terms[other])
        return shared and shared / math.sqrt(self._totals[one] * self._totals[other])

    def same_field(self, one: str, other: str) -> bool:
        """Return whether both give a short value for a label that no other text has."""
        label = re.match(r"([^:\uff1a\n]{1,60})(?::[\s*]|\uff1a)", _opening(one, other))
        if label is None:
            return False
        is_unique = any(self._weights.get(term) == 1 for term in _terms(label[1]))
        values = (_terms(text[label.end() :]) for text in (one, other))
        return is_unique and all(len(value) <= _MOST_VALUE_WORDS for value in values)


def _candidates(old: Sequence[Wording], new: Sequence[Wording]) -> Iterator[tuple[int, int, float]]:
    """Yield the new and old index of each pair worth weighing, and how far apart the two stand.

    Those are the pairs that share rare words, and those that stand about where the other does.
    """
    holders: defaultdict[str, set[int]] = defaultdict(set)
    runs: defaultdict[str, list[int]] = defaultdict(list)
    ranks = []
    for old_at, wording in enumerate(old):
        ranks.append(len(runs[wording.place]))
        runs[wording.place].append(old_at)
        for term in _terms(wording.text):
            holders[term].add(old_at)
    seen: Counter[str] = Counter()
    for new_at, wording in enumerate(new):
        rank = seen[wording.place]
        seen[wording.place] += 1
        found = _sharing_rare_words([holders[term] for term in sorted(_terms(wording.text))])
        found.update(runs[wording.place][max(rank - 2, 0) : rank + 3])
        for old_at in found:
            in_place = old[old_at].place == wording.place
            yield new_at, old_at, abs(ranks[old_at] - rank) if in_place else math.inf


def _sharing_rare_words(holders: list[set[int]]) -> set[int]:
    """Return the few old texts that best fit a new one, given the holders of each of its words."""
    rare = (texts for texts in holders if len(texts) <= _MOST_HOLDERS)
    votes = Counter(old_at for texts in rare for old_at in sorted(texts))
    if votes:
        return {old_at for old_at, _ in votes.most_common(_MOST_CANDIDATES)}
    # In a list made from a template no word may be rare, but each combination of words is.
    found: set[int] = set()
    for texts in sorted(filter(None, holders), key=len):
        if found:
            found = found & texts or found
        elif len(texts) <= _MOST_TO_NARROW:
            found = texts
    return set(found) if len(found) <= _MOST_CANDIDATES else set()


def _opening(one: str, other: str) -> str:
    """Return the whole words with which both texts begin."""
    from rapidfuzz.distance import Prefix

    length = Prefix.similarity(one + " ", other + " ")
    return (one + " ")[:length].rstrip(string.ascii_letters + string.digits)


def _shares_a_statement(one: str, other: str) -> bool:
    """Return whether the texts have more in common than one word, or than their subject."""
    first, second = _terms(one), _terms(other)
    shared = first & second
    if shared in (first, second):
        return True
    if len(shared) < 2:
        return False
    is_most = 2 * len(shared) >= _LONG_OPENING * (len(first) + len(second))
    return is_most or not shared <= _terms(_opening(one, other))


def _swaps_one_word(one: str, other: str) -> bool:
    """Return whether the texts differ only by one word in another's place."""
    first, second = (re.findall(r"\w+", fold(_OWNER.sub(" ", text))) for text in (one, other))
    if len(first) != len(second):
        return False
    same = [word for word, rival in zip(first, second, strict=True) if word == rival]
    return len(first) - len(same) <= 1 and bool(words(" ".join(same)))
