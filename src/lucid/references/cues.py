"""What the words around a name say of it: that it is gone, or that it need not be there."""

import re
import tomllib
from functools import cache
from pathlib import Path

from lucid.text.words import UNSPACED

# Code and paths are no part of what a sentence says: `legacy/old.py` may well be meant to exist.
_NAMES = re.compile(r"`[^`\n]*+`|\]\([^)\n]*+\)|[\w.~-]*+[/_][\w./-]*+|[\w-]{2,}+\.\w++", re.ASCII)


def says_absent(words: str) -> bool:
    """Return whether the words say that something was removed, or must not be made."""
    return "~~" in words or _has("absent", words)


def is_tentative(words: str) -> bool:
    """Return whether the words may speak of an example, an output or another place."""
    return _has("tentative", words)


def _has(kind: str, words: str) -> bool:
    return bool(_pattern(kind).search(_NAMES.sub(" ", words).lower().replace("’", "'")))


@cache
def _pattern(kind: str) -> re.Pattern[str]:
    listed = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))[kind]
    phrases = [" ".join(phrase.split()) for phrase in listed.split(",")]
    anywhere = [p for p in phrases if re.match(rf"n't|[{UNSPACED}]", p)]
    whole = [re.escape(p).replace(r"\*", r"\w*") for p in phrases if p not in anywhere]
    return re.compile(rf"\b(?:{'|'.join(whole)})\b|{'|'.join(anywhere)}")
