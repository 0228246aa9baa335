"""Tells whether two texts are in different languages, so that a translation can be recognised."""

import re
import unicodedata
from collections import Counter

from lucid.text.words import ENGLISH_WORDS, STOP_WORDS

_NO_PROSE = re.compile(r"`[^`]*`|[!-~]*[\d_/\\@=][!-~]*")


def language_of(text: str) -> str:
    """Return "ENGLISH", or else the name of the text's script; nothing if it has no words."""
    prose = _NO_PROSE.sub(" ", text[:1000]).casefold()
    scripts = Counter(unicodedata.name(c, "?").split()[0] for c in prose if c.isalpha())
    latin = scripts.pop("LATIN", 0)
    if 6 * scripts.total() > latin:  # Such a text often has many names in Latin letters.
        return "JAPANESE" if "HIRAGANA" in scripts else scripts.most_common(1)[0][0]
    words = re.findall(r"[^\W\d]+", prose)
    english = sum(word in ENGLISH_WORDS for word in words)
    other = sum(
        not word.isascii() or (word in STOP_WORDS and word not in ENGLISH_WORDS) for word in words
    )
    return "" if not words else "LATIN" if other > english else "ENGLISH"
