"""The labels of credentials, read from `credential_words.toml`, and where they stand in a text."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

_KINDS = ("password", "passwords", "short_password", "token", "key", "short_token")


class Label(NamedTuple):
    start: int
    end: int
    word: str
    kind: str  # the name of its list in the file


@cache
def _lists() -> dict[str, str]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


@cache
def word_list(name: str) -> frozenset[str]:
    """Return one of the file's lists."""
    return frozenset(word.replace("_", " ") for word in _lists()[name].split())


@cache
def any_of(name: str) -> str:
    """Return a pattern that matches any word of a list, the longest first."""
    longest_first = sorted(word_list(name), key=lambda word: (-len(word), word))
    return f"(?:{'|'.join(map(re.escape, longest_first))})"


@cache
def _kinds() -> dict[str, str]:
    return {word: kind for kind in reversed(_KINDS) for word in word_list(kind)}


@cache
def _label_pattern(latin: bool) -> re.Pattern[str]:
    """Group the labels by script and first letter, so that the engine tries few at each place."""
    rests: dict[str, list[str]] = {}
    for word in sorted(_kinds(), key=lambda word: (-len(word), word)):
        if word[0].isascii() == latin:
            rests.setdefault(word[0], []).append(re.escape(word[1:]))
    return re.compile("|".join(f"{first}(?:{'|'.join(rest)})" for first, rest in rests.items()))


def lower_case(text: str) -> str:
    """Return the text in lower case, with every character at the same offset."""
    return text.replace("İ", "i").lower()


def labels_in(lowered: str) -> Iterator[Label]:
    """Yield each label of a credential in a text that `lower_case` returned."""
    kinds = _kinds()
    scripts = (True,) if lowered.isascii() else (True, False)
    for match in (m for latin in scripts for m in _label_pattern(latin).finditer(lowered)):
        word, (start, end) = match[0], match.span()
        kind = kinds[word]
        if kind != "token" and word[-1] < "\u0590" and _is_letter(lowered[end : end + 1]):
            continue
        if kind.startswith("short") and word.isascii():
            before = lowered[start - 1 : start]
            if _is_letter(before) or before.isdigit() or before == "+":  # as inside base64
                continue
        yield Label(start, end, word, kind)


def _is_letter(character: str) -> bool:
    """Tell whether it continues a word. Chinese or Korean may touch a label without doing so."""
    return character.isalpha() and character < "\u0590"
