"""Keeps a note's title, description and hook in step with an edit of its text.

They are their author's words. They change only where the edit itself shows how: a value that it
replaced, a negation that it flipped, or a topic that it took out whole.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel, Levenshtein

from lucid.storage.formats.context import qualifiers_in
from lucid.text.secrets import find_secrets
from lucid.text.tokens import stems, values_in
from lucid.text.words import UNSPACED, compiled_for, is_unspaced, words

_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")
_TOPIC_BREAK = re.compile(r"(\s+[/·]\s+|;\s+|；)")
_CLAUSE_MARKS = tuple("/·;；,，、.。:：—–(（")
# A path, a version or a number is one word. In a script without spaces, each character is.
_WORD = rf"[{UNSPACED}]|(?:~?/|\$)?[^\W{UNSPACED}]+(?:(?:[-./:@'’]+|,(?=\d))[^\W{UNSPACED}]+)*%?"
_NEGATION = re.compile(r"(?:(?:do|does) )?(?:not|never)|do(?:es)?n['’]t|不|不 要|禁 止")
_AFFIRMATIONS = ("", "always", "do")
_DIRECTIONS = {"before", "after", "on", "off", "over", "under"}  # small words that say much
_SUPERSEDES = re.compile(
    r"\b(?:instead|no longer|any ?more|used to|formerly|previously|until|now|was|were"
    r"|(?:moved|changed|switched) (?:to|from)|replaced)\b",
    re.IGNORECASE,
)
_MOST_REPLACED = 3  # words, in one place of a sentence
_MOST_PLACES = 2
_MOST_SENTENCES = 40  # an edit of more is no correction, and pairing them would be slow


class _Words:
    """A text as words that can be compared, each of which knows its place."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.found = list(compiled_for(text, _WORD).finditer(text))
        self.keys = [word[0].casefold() for word in self.found]

    def written(self, start: int, end: int) -> str:
        """Return the words from `start` up to `end` as the text has them."""
        if start == end:
            return ""
        return self.text[self.found[start].start() : self.found[end - 1].end()]

    def places_of(self, keys: Sequence[str]) -> list[int]:
        """Return each position at which those words stand in a row."""
        return [at for at in range(len(self.keys)) if self.keys[at : at + len(keys)] == keys]

    def starts_clause(self, at: int) -> bool:
        return at == 0 or self.text[: self.found[at].start()].rstrip().endswith(_CLAUSE_MARKS)


class _Swap(NamedTuple):
    """Some words of a sentence, and those that an edit put in their place."""

    sentence: _Words  # as it was
    start: int
    end: int
    new: str

    @property
    def old(self) -> str:
        return self.sentence.written(self.start, self.end)

    @property
    def flips(self) -> bool:
        """Return whether it adds or removes a negation, and nothing else."""
        one, other = (" ".join(_Words(side).keys) for side in (self.old, self.new))
        pairs = ((one, other), (other, one))
        return any(_NEGATION.fullmatch(a) and b in _AFFIRMATIONS for a, b in pairs)

    @property
    def qualifies(self) -> bool:
        """Return whether it has a word that forbids, restricts or puts in the past."""
        both = f"{self.old} {self.new}"
        return bool(qualifiers_in(both) or _SUPERSEDES.search(both))

    @property
    def corrects(self) -> bool:
        """Return whether it puts a few other words in the place of a few."""
        sides = [_Words(side).keys for side in (self.old, self.new)]
        if not all(0 < len(keys) <= _MOST_REPLACED for keys in sides):
            return False
        if _DIRECTIONS.issuperset(sides[0] + sides[1]):
            return True
        return bool(stems(self.new) and set(stems(self.old)) - set(stems(self.new)))


def revised(summary: str, old: str, new: str) -> str:
    """Return a summary of the `old` text, with only what the edit to `new` has made untrue mended.

    Where the edit does not show what that is, the summary stays as it is.
    """
    for secret in find_secrets(old):
        if secret.value not in new:
            summary = summary.replace(secret.value, "…")
    went, came = _changed_sentences(old, new)
    if not came:
        # A section that loses only its heading is still about that topic.
        only_headings = all(sentence.startswith("#") for sentence in went)
        return summary if only_headings else _without_dropped_topics(summary, old, new)
    said, now = _Words(summary), _Words(new)
    patches = {at: swap for swap in _swaps(went, came) for at in _places_to_swap(swap, said, now)}
    end = len(said.keys)
    for at, swap in sorted(patches.items(), reverse=True):
        if at + swap.end - swap.start <= end:
            summary, end = _swapped(summary, said, at, swap), at
    return summary


def _changed_sentences(old: str, new: str) -> tuple[list[str], list[str]]:
    """Return the sentences that only the old text has, and those that only the new one has."""
    before, after = (set(map(str.strip, _SENTENCE_BREAK.split(text))) for text in (old, new))
    return sorted(before - after - {""}), sorted(after - before - {""})


def _without_dropped_topics(summary: str, old: str, new: str) -> str:
    """Return a list of topics less those of which the text had every word, and now has none."""
    gone = set(stems(old)) - set(stems(new))
    pieces = ["", *_TOPIC_BREAK.split(summary)]
    kept = [
        (separator, topic)
        for separator, topic in zip(pieces[::2], pieces[1::2], strict=True)
        if not (stems(topic) and gone.issuperset(stems(topic)))
    ]
    if not kept:
        return summary
    return "".join(separator + topic for separator, topic in kept).removeprefix(kept[0][0])


def _swaps(went: Sequence[str], came: Sequence[str]) -> Iterator[_Swap]:
    """Yield the small corrections of the sentences that are otherwise as they were."""
    if max(len(went), len(came)) > _MOST_SENTENCES:
        return
    written = [_Words(sentence) for sentence in came]
    for was in map(_Words, went):
        now = max(written, key=lambda each: Indel.normalized_similarity(was.keys, each.keys))
        if Indel.normalized_similarity(was.keys, now.keys) < 0.5:
            continue
        swaps = _differences(was, now)
        if len(swaps) == 1 and swaps[0].flips:
            yield swaps[0]
        elif len(swaps) <= _MOST_PLACES and not any(swap.qualifies for swap in swaps):
            yield from (swap for swap in swaps if swap.corrects)


def _differences(was: _Words, now: _Words) -> list[_Swap]:
    swaps, start, new_start = [], 0, 0
    for same in Levenshtein.editops(was.keys, now.keys).as_matching_blocks():
        if (start, new_start) != (same.a, same.b):
            swaps.append(_Swap(was, start, same.a, now.written(new_start, same.b)))
        start, new_start = same.a + same.size, same.b + same.size
    return swaps


def _places_to_swap(swap: _Swap, summary: _Words, new: _Words) -> Iterator[int]:
    """Yield where the summary has the swap's old words, and is shown to mean the same ones."""
    keys = swap.sentence.keys
    old = keys[swap.start : swap.end]
    if find_secrets(swap.new) or re.search(r"[][|\"\\]", swap.new):
        return
    for at in summary.places_of(old):
        ahead = _common_start(summary.keys[:at][::-1], keys[: swap.start][::-1])[::-1]
        behind = _common_start(summary.keys[at + len(old) :], keys[swap.end :])
        if swap.flips and not old:
            # The summary must quote what is now denied, and not deny it in words of its own.
            is_placed = ahead or summary.starts_clause(at)
            denied = [*_Words(swap.new).keys, *behind]
            is_still_said = len(new.places_of(behind)) > len(new.places_of(denied))
            is_quoted = len(behind) > 1 and _has_content(behind)
            if is_placed and is_quoted and not (is_still_said or qualifiers_in(summary.text)):
                yield at
        elif _has_content(behind if swap.flips else ahead + behind):
            if not new.places_of(ahead + old + behind):
                yield at
        elif not swap.flips and not new.places_of(old) and _is_about(swap, summary.text):
            yield at


def _common_start(one: Sequence[str], other: Sequence[str]) -> list[str]:
    shared = next((at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), None)
    return list(one[: len(other) if shared is None else shared])


def _has_content(keys: Sequence[str]) -> bool:
    """Return whether the words are more than function words, or a lone unspaced character."""
    characters = [key for key in keys if is_unspaced(key[0])]
    return len(characters) > 1 or bool(stems(" ".join(k for k in keys if k not in characters)))


def _is_about(swap: _Swap, summary: str) -> bool:
    """Return whether words that the summary has outside any quotation are those of the swap."""
    if len(swap.old) < 3 or not stems(swap.old):  # "3" may count anything
        return False
    is_distinctive = len(swap.old) > 3 and values_in(swap.old) and not swap.old.isalpha()
    around = set(stems(swap.sentence.text)) - set(stems(swap.old))
    return bool(is_distinctive or around.intersection(stems(summary)))


def _swapped(text: str, summary: _Words, at: int, swap: _Swap) -> str:
    """Return `text`, whose start is still that of `summary`, with the swap made at word `at`."""
    start = summary.found[at].start()
    head, tail = text[:start], text[start + len(summary.written(at, at + swap.end - swap.start)) :]
    new, first = swap.new, summary.found[at][0]
    is_capitalised = summary.starts_clause(at) and first.istitle()
    if swap.flips:
        new = new if new.isupper() else new.lower()
        tail = tail if new else tail.lstrip()
        if not swap.old:
            is_name = swap.start > 0 and swap.sentence.found[swap.start][0].istitle()
            tail = tail[0].lower() + tail[1:] if is_capitalised and not is_name else tail
            new += "" if is_unspaced(new[-1]) else " "
    elif first.islower() and swap.old.istitle():
        new = new.lower()
    rest = new + tail
    is_word = (new or tail).partition(" ")[0].replace("'", "").isalpha()
    return head + (rest[:1].upper() + rest[1:] if is_capitalised and is_word else rest)


def is_obsolete(summary: str, old: str, new: str) -> bool:
    """Return whether the text was written anew, with nothing left of what the summary took up."""
    said, had, has = (set(stems(text)) for text in (summary, old, new))
    is_rewritten = 2 * len(had - has) > len(had) and has - had
    return bool(is_rewritten and 2 * len(said & had) > len(said) and not said & has)


def may_be_outdated(summary: str, old: str, new: str) -> bool:
    """Return whether a summary of the `old` text may say something that the `new` one does not."""
    said, had, has = (set(stems(text)) for text in (summary, old, new))
    gone = had - has
    if 2 * len(gone) > len(had) or gone & values_in(summary):
        return True
    went, came = _changed_sentences(old, new)
    if not came:  # a dropped sentence may share a word or two with a topic that stays
        topics = (set(stems(topic)) & had for topic in _TOPIC_BREAK.split(summary))
        if any(topic and 2 * len(topic & gone) >= len(topic) for topic in topics):
            return True
    elif said & gone:
        return True
    if _is_restated(summary, went, came, new):
        return True
    # A word may leave a reworded sentence, and still stand in another.
    was, now = (set(stems(" ".join(side))) for side in (went, came))
    if 2 * len(was & now) > len(was) and said & (was - now):
        return True
    # "Deploy on Friday" loses no word by becoming "Never deploy on Friday".
    return _qualifiers_about(summary, went) != _qualifiers_about(summary, came)


def _is_restated(summary: str, went: Sequence[str], came: Sequence[str], new: str) -> bool:
    """Return whether the edit keeps the summary's words but may make them say something else.

    It does if it reorders them, puts others between them, or says that they held in the past.
    """
    said = set(words(summary))
    sentences_now = [f" {' '.join(words(sentence))} " for sentence in _SENTENCE_BREAK.split(new)]
    for sentence in went:
        found = words(sentence)
        places = [at for at, word in enumerate(found) if word in said]
        if len(places) > 1 and 2 * len(places) >= len(said):
            stretch = " ".join(found[places[0] : places[-1] + 1])
            if not any(f" {stretch} " in now for now in sentences_now):
                return True
    related = " ".join(sentence for sentence in came if said.intersection(words(sentence)))
    return len(_SUPERSEDES.findall(related)) > len(_SUPERSEDES.findall(" ".join(went)))


def _qualifiers_about(summary: str, sentences: Sequence[str]) -> list[str]:
    """Return the forbidding and restricting words of the sentences that the summary is about."""
    said = set(stems(summary))
    related = (
        sentence for sentence in sentences if 2 * len(said & set(stems(sentence))) >= len(said)
    )
    return sorted(word for sentence in related for word in qualifiers_in(sentence))
