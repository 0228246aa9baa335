"""Whether a description, a title or an index hook still holds after its fact was edited."""

import re

from lucid.storage.formats.context import qualifiers_in
from lucid.text.words import words

_SENTENCE_BREAK = re.compile(r"(?<=[.!?。！？])\s+|\n")


def names_dropped_word(summary: str, old: str, new: str) -> bool:
    """Return whether the summary has a word that the edit took out of its fact.

    A word counts as taken out of its sentence even if another sentence still has it.
    """
    went, came = (set(words(" ".join(side))) for side in _changed_sentences(old, new))
    return bool((went - came) & set(words(summary)))


def is_outdated(summary: str, old: str, new: str) -> bool:
    """Return whether a summary of the `old` text may say something that the `new` one does not."""
    had = set(words(old))
    is_rewritten = 2 * len(had - set(words(new))) > len(had)
    if is_rewritten or names_dropped_word(summary, old, new):
        return True
    # "Deploy on Friday" loses no word by becoming "Never deploy on Friday".
    went, came = (_qualifiers_about(summary, side) for side in _changed_sentences(old, new))
    return went != came


def _qualifiers_about(summary: str, sentences: list[str]) -> list[str]:
    """Return the forbidding and restricting words of the sentences that the summary is about."""
    said = set(words(summary))
    related = (
        sentence for sentence in sentences if 2 * len(said & set(words(sentence))) >= len(said)
    )
    return sorted(word for sentence in related for word in qualifiers_in(sentence))


def _changed_sentences(old: str, new: str) -> tuple[list[str], list[str]]:
    """Return the sentences that only the old text has, and those that only the new one has."""
    before, after = (set(_SENTENCE_BREAK.split(text)) for text in (old, new))
    return sorted(before - after), sorted(after - before)
