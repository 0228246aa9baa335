"""The tokens of a text in any script: stemmed words, typed values and identifiers."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from lucid.text.values import Value, spelled_values, with_suffix, written_value
from lucid.text.words import STOP_WORDS, UNSPACED, bigrams, compiled_for, fold, is_unspaced, stem

WORD = "word"
NAME = "name"  # a word with a capital letter, even at the start of a sentence
STOP = "stop"  # a function word
CODE = "code"  # an identifier, such as `max_tokens` or `x86`

# Punctuation that never belongs to a word, a value or an identifier.
_BREAKS = '\\s!"&()*;<=>?\\[\\]^`{|}«»\u2010-\u206f\u2190-\u2bff\u3000-\u303f，：；（）！？｜।'
_CHUNK = rf"[{UNSPACED}]+|[^{_BREAKS}{UNSPACED}]+"
_PART = re.compile(r"[^!-/:-@\[-`{-~]+")
_MAX_VALUE_CHARS = 300


class Token(NamedTuple):
    key: str  # equal for two spellings of one thing: "Runs" and "running", "9 pm" and "21:00"
    kind: str  # WORD, NAME, STOP, CODE, or the kind of a `Value`
    parts: tuple[str, ...] = ()  # the stems inside a path or an identifier


@lru_cache(maxsize=1 << 10)
def tokens(text: str) -> tuple[Token, ...]:
    """Return the tokens in order. Scripts without spaces give overlapping pairs of characters."""
    found: list[Token] = []
    for chunk in compiled_for(text, _CHUNK).findall(text.replace("’", "'")):
        if found and found[-1].kind in ("number", "time"):
            joined = with_suffix(Value(found[-1].kind, found[-1].key), fold(chunk).rstrip(".,:"))
            if joined:
                found[-1] = Token(joined.key, joined.kind)
                continue
        found += _tokens_of_chunk(chunk)
    return tuple(found)


def stems(text: str) -> list[str]:
    """Return the keys of all tokens but function words, each followed by its parts."""
    return [key for t in tokens(text) if t.kind != STOP for key in (t.key, *t.parts)]


def values_in(text: str) -> frozenset[str]:
    """Return the keys of the text's numbers, dates, paths, identifiers and the like."""
    return frozenset(token.key for token in tokens(text) if token.kind not in (WORD, NAME, STOP))


@lru_cache(maxsize=1 << 16)
def _tokens_of_chunk(chunk: str) -> tuple[Token, ...]:
    if not chunk.isascii():
        if is_unspaced(chunk[0]):
            return tuple(Token(pair, WORD) for pair in bigrams(fold(chunk)))
        normal = unicodedata.normalize("NFKC", chunk)
        chunk = "".join(c for c in normal if unicodedata.category(c) not in ("So", "Cs", "Cc"))
    chunk = chunk.rstrip(".,:_'").lstrip(",:_'")
    if chunk.isalpha():
        return (_word(chunk),)
    if chunk.lower().endswith("n't"):
        return (Token("not", STOP),)
    pieces = [piece for piece in _PART.findall(chunk) if any(map(str.isalnum, piece))]
    if not pieces:
        return ()
    if quantity := _quantity(chunk):
        return (Token(quantity.key, quantity.kind),)
    words = tuple(map(_word, pieces))
    parts = tuple(word.key for word in words if word.kind != STOP) if len(words) > 1 else ()
    if value := written_value(chunk[:_MAX_VALUE_CHARS]):
        return (Token(value.key, value.kind, parts if re.search("[a-zA-Z]{2}", chunk) else ()),)
    if re.search(r"[\d_.@]|^--|^[a-z]{2}-[A-Z]{2}$", chunk):  # the last is a language tag
        return (Token(fold(chunk), CODE, parts),)
    if len(words) > 1 and words[0].key == "non":  # the opposite of a word is not that word
        return (Token(f"non-{words[1].key}", WORD), *words[2:])
    return words  # as in "read-only" and "and/or"


def _word(written: str) -> Token:
    word = fold(written)
    is_acronym = len(written) > 1 and written.isupper()  # MIT and IT are no function words
    if word in STOP_WORDS and not is_acronym:
        return Token(word, STOP)
    if value := spelled_values().get(word):
        return Token(value.key, value.kind)
    return Token(stem(word), WORD if written == written.lower() else NAME)


def _quantity(chunk: str) -> Value | None:
    """Return the value of a number that touches its unit, as in "$40", "9pm" and "25MB"."""
    found = re.fullmatch(r"[~+]?([$€£¥₽₹₩]?)(\d[\d,.:]{0,20})([^\d,.:]{0,12})", chunk)
    if not found:
        return None
    currency, digits, unit = found.groups()
    number = written_value(digits)
    return with_suffix(number, currency or fold(unit)) if number else None
