"""Keeps forgotten texts out of the index for good, by fingerprints that do not hold them."""

import hashlib
import json
import os
import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from lucid.storage.disk import read_if_there
from lucid.text.words import LETTER

_MARKER = "[erased]"
_LONG = 16  # in characters. Of a shorter text, even its first letters would give too much away.


class _Fingerprint(NamedTuple):
    opening: str  # with the length, it finds the few places that are worth hashing
    length: int
    salt: str
    hash: str


def _folded(text: str) -> str:
    return " ".join(text.lower().split())


def _hash(salt: str, text: str) -> str:
    return hashlib.sha256(f"{salt}{text}".encode(errors="replace")).hexdigest()


class Erasures:
    """The texts that were forgotten on this machine. Case and white space do not count."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self.state = (read_if_there(file) or b"").decode()

    def add(self, texts: Iterable[str]) -> None:
        """Record a salted fingerprint of each text."""
        lines = []
        for text in filter(None, set(map(_folded, texts))):
            salt, opening = os.urandom(8).hex(), text[: 3 if len(text) >= _LONG else 1]
            lines.append(json.dumps(_Fingerprint(opening, len(text), salt, _hash(salt, text))))
        with open(os.open(self._file, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600), "w") as file:
            file.write("".join(f"{line}\n" for line in lines))

    def cut(self, text: str) -> str:
        """Return the text with a marker in the place of each forgotten one."""
        if not self.state:
            return text
        folded = _folded(text)
        for opening, length, salt, known in _fingerprints(self.state):
            at = folded.find(opening)
            while 0 <= at <= len(folded) - length:
                if _hash(salt, folded[at : at + length]) == known:
                    text = _without(text, folded[at : at + length])
                    break
                at = folded.find(opening, at + 1)
        return text


@lru_cache(maxsize=1)
def _fingerprints(state: str) -> list[_Fingerprint]:
    """Return the longest first, so that a text which holds a shorter one is still whole."""
    found = (_Fingerprint(*json.loads(line)) for line in state.splitlines())
    return sorted(found, key=lambda fingerprint: -fingerprint.length)


def _without(text: str, folded: str) -> str:
    pattern = r"\s+".join(map(re.escape, folded.replace("i\u0307", "i").split()))
    if len(folded) < _LONG:  # a short one may be a part of another word
        pattern = rf"(?:(?<!{LETTER})|(?!{LETTER})){pattern}(?:(?!{LETTER})|(?<!{LETTER}))"
    return re.sub(pattern, _MARKER, text, flags=re.IGNORECASE)
