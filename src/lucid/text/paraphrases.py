"""Telling which new texts of a list are rewordings of texts that have left it.

A wrong pair gives an unrelated fact another's expiry, and lets one be erased with the other. So
only words that set a fact apart count: not "user", a time, a name alone, or a subject that both
merely open with. Less is asked of a text where those around it were reworded too.
"""

import math
import re
import string
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from lucid.text.words import fold, is_english, stem, words

# The least likeness of a rewording. They were fitted to the histories of published memories.
_IN_PLACE = 0.18
_AT_END = 0.25  # Here a removal and an unrelated addition look the same as an edit.
_EXPIRING = 0.3
_ANYWHERE = 0.5
# The share of their words that two texts need in common if only their openings agree.
_LONG_OPENING = 0.6
_MOST_NAME_WORDS = 3  # So many shared words are more than one name.
_MOST_SHORT_WORDS = 6  # Longer texts that share one word do so by chance.
_LEAST_MASS = 3  # Fewer rewordings than these are no evidence for each other.
_ROOT_LETTERS = 6  # Words that agree this far count as one, as "allergy" and "allergic" do.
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
    r"|currently|important|remember|said|says|preferences?)\b|喜欢|偏好|希望|要求",
    re.IGNORECASE,
)
_MONTH = (
    r"(?:jan(?:uary?|vier)?|feb(?:ruary?|rero)?|mar(?:ch|s|zo)?|märz|apr(?:il)?|a[bv]ril|ma[iy]o?"
    r"|ju[nl](?:[eiy]|io)?|aug(?:ust)?|agosto|enero|(?:sept?|o[ck]t|nov|d[eéi][cz])(?:\w{1,3}b[er]{2})?)"
)
# Unrelated facts often happen at the same time.
_TIME = re.compile(
    rf"\b(?:(?:\d\d?(?:st|nd|rd|th|\.| de)? )?{_MONTH}(?: \d\d?(?:st|nd|rd|th)?)?(?:,? \d{{4}})?"
    r"|\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4}|\d\d?(?::\d\d)? ?(?:[ap]m|uhr)|\d\d?:\d\d"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun|week|to)days?|(?:mon|diens|donners|frei|sams|sonn)tags?"
    r"|mittwochs?|(?:lun|mar|mercre|jeu|vendre|same)di|dimanche|lunes|martes|miércoles|jueves|viernes"
    r"|sábado|domingo|(?:morning|afternoon|evening|night|day|week|weekend|month|year)s?|tomorrow"
    r"|every|next|last|daily|weekly|monthly)\b"
    r"|\d{1,4}[年月日号点時]|(?:星期|[周週])[一二三四五六日]|.曜日",
    re.IGNORECASE,
)
_KANA_ENDING = re.compile(r"(?<=[一-鿿ァ-ヶー])[ぁ-ん]+|[でま]す|ました")  # It is grammar.
# Many hosts and addresses end alike, so only their first part tells them apart.
_DOMAIN = re.compile(
    r"https?://|(?:\.[\w-]{1,63})?\.(?:com|org|net|io|dev|lan|local|co\.\w\w|de)\b"
)


class Wording(NamedTuple):
    """A text that has left the list, or has come into it."""

    text: str
    place: str  # Names the first text after it that both lists have. It is empty at the end.
    expires: bool = False  # A wrong pair would hide the new text, so it takes more likeness.


class _Pair(NamedTuple):
    """A new text and an old one that it may reword. The better pair sorts first."""

    shortfall: float
    distance: float
    new_at: int
    old_at: int


def rewordings(
    old: Sequence[Wording], new: Sequence[Wording], unchanged: Sequence[str]
) -> dict[int, int]:
    """Return, for each index of `new` that rewords a text of `old`, the index of that text.

    The `unchanged` texts show which words are common in this list.
    """
    scale = _Scale(old, new, unchanged[:_MOST_BYSTANDERS])
    sure, possible = [], []
    for new_at, old_at, distance in _candidates(old, new):
        was, now = old[old_at], new[new_at]
        likeness, needed = scale.likeness(was.text, now.text), _needed(was, now)
        is_alike = likeness >= needed and _shares_a_statement(was.text, now.text)
        if not is_alike and distance == 0:
            is_alike = _corrects_spelling(was.text, now.text)
        if not is_alike and distance == 0 and not was.expires:
            is_alike = _swaps_one_word(was.text, now.text) or scale.same_field(was.text, now.text)
        has_hint = not is_alike and was.place == now.place and likeness >= _IN_PLACE
        has_hint = has_hint and _shares_a_word(was, now)
        if is_alike or (has_hint and likeness >= needed and _same_time(was, now)):
            sure.append(_Pair(needed - likeness, distance, new_at, old_at))
        elif has_hint:
            possible.append(_Pair(needed - likeness, distance, new_at, old_at))
    pairs = _best(sure)
    between = _best(_between(pairs, possible))
    is_mass_rewording = len(pairs) + len(between) >= max(_LEAST_MASS, len(old) / 2)
    return pairs | between if is_mass_rewording else pairs


def _best(candidates: list[_Pair]) -> dict[int, int]:
    """Return the old index for each new one, taking the best pairs first and no text twice."""
    pairs: dict[int, int] = {}
    used = set()
    for pair in sorted(candidates):
        if pair.new_at not in pairs and pair.old_at not in used:
            pairs[pair.new_at] = pair.old_at
            used.add(pair.old_at)
    return pairs


def _between(pairs: dict[int, int], possible: list[_Pair]) -> list[_Pair]:
    """Return the possible pairs whose texts are both free, and follow the same paired text."""
    new_paired, old_paired = sorted(pairs), sorted(pairs.values())
    taken = set(old_paired)
    found = []
    for pair in possible:
        new_rank, old_rank = bisect(new_paired, pair.new_at), bisect(old_paired, pair.old_at)
        above_new = pairs[new_paired[new_rank - 1]] if new_rank else None
        above_old = old_paired[old_rank - 1] if old_rank else None
        if above_new == above_old and pair.new_at not in pairs and pair.old_at not in taken:
            found.append(pair)
    return found


def _needed(was: Wording, now: Wording) -> float:
    if was.place != now.place:
        return _ANYWHERE
    if was.expires:
        return _EXPIRING
    return _IN_PLACE if now.place else _AT_END


@lru_cache(maxsize=2**15)
def _terms(text: str) -> frozenset[str]:
    """Return the stems of the words that can set a text apart."""
    for pattern in (_OWNER, _BOILERPLATE, _DOMAIN, _KANA_ENDING):
        text = pattern.sub(" ", text)
    found = words(_TIME.sub(" ", text)) or words(text)  # A time counts if nothing else is said.
    return frozenset(stem(word)[:_ROOT_LETTERS] if word.isalpha() else word for word in found)


def _names(text: str) -> frozenset[str]:
    """Return the terms that an English text capitalises inside a sentence, or as an owner."""
    if not is_english(text):
        return frozenset()
    return _terms(" ".join(re.findall(r"(?<=[A-Za-z,] )[A-Z][a-z]+\b|\b[A-Z][a-z]+(?='s)", text)))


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
    if first == second:
        return True
    is_most = 2 * len(shared) >= _LONG_OPENING * (len(first) + len(second))
    if is_most and len(shared) >= _MOST_NAME_WORDS:
        return True
    if shared <= _names(one) | _names(other):
        return False
    if shared in (first, second):
        return True
    return len(shared) >= 2 and (is_most or not shared <= _terms(_opening(one, other)))


def _shares_a_word(was: Wording, now: Wording) -> bool:
    """Return whether two short texts share more than their opening. A name passes on no expiry."""
    if max(len(_terms(was.text)), len(_terms(now.text))) > _MOST_SHORT_WORDS:
        return False
    shared = (_terms(was.text) & _terms(now.text)) - _terms(_opening(was.text, now.text))
    return bool(shared - _names(was.text) - _names(now.text) if was.expires else shared)


def _same_time(was: Wording, now: Wording) -> bool:
    """Return whether both name one time and share a word that is no name. No expiry passes so."""
    first, second = ({stem(time) for time in _TIME.findall(fold(w.text))} for w in (was, now))
    shared = (_terms(was.text) & _terms(now.text)) - _names(was.text) - _names(now.text)
    return bool(first & second and shared) and not was.expires


def _corrects_spelling(one: str, other: str) -> bool:
    """Return whether the texts differ by a few letters, and by no whole word."""
    from rapidfuzz.distance import OSA

    first, second = fold(one).split(), fold(other).split()
    if len(first) != len(second):
        return False
    changed = [(word, rival) for word, rival in zip(first, second, strict=True) if word != rival]
    return all(
        len(word) > 3
        and word.isascii()
        and OSA.distance(word, rival, score_cutoff=2) <= 1 + len(word) // 8
        for word, rival in changed
    )


def _swaps_one_word(one: str, other: str) -> bool:
    """Return whether the texts differ only by one word in another's place."""
    first, second = (re.findall(r"\w+", fold(_OWNER.sub(" ", text))) for text in (one, other))
    if len(first) != len(second):
        return False
    same = [word for word, rival in zip(first, second, strict=True) if word == rival]
    return len(first) - len(same) <= 1 and bool(words(_TIME.sub(" ", " ".join(same))))
