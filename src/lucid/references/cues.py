"""What the words around a name say of it: that it is gone, or that it need not be there."""

import re
import tomllib
from functools import cache
from pathlib import Path

from lucid.references.mentions import Mention
from lucid.text.words import UNSPACED

# Code and paths are no part of what a sentence says: `legacy/old.py` may well be meant to exist.
_NAMES = re.compile(r"`[^`\n]*+`|\]\([^)\n]*+\)|[\w.~-]*+[/_][\w./-]*+|[\w-]{2,}+\.\w++", re.ASCII)
_POINTER = re.compile(r"(?i)\b(?:see|read|refer to|(?:documented|described|details) in):? [`*]*$")
_INTERPRETER = re.compile(r"(?<![\w.-])(?:python3?|node|bash|sh|ruby|tsx|ts-node|uv run) $")
_COMPOSE_FILE = re.compile(r"\bcompose(?: -f \S+)* -f $")
_SCRIPT_ENDINGS = (".sh", ".py", ".js", ".mjs", ".ts", ".rb")


def says_absent(words: str) -> bool:
    """Return whether the words say that something was removed, or must not be made."""
    return "~~" in words or _has("absent", words)


def is_tentative(words: str) -> bool:
    """Return whether the words may speak of an example, an output or another place."""
    return _has("tentative", words)


def is_input(mention: Mention) -> bool:
    """Return whether the text sends its reader to the file, or gives it to a program to run."""
    before = mention.sentence.partition(mention.written)[0]
    if mention.name.endswith(".md"):
        return bool(_POINTER.search(before)) and not is_tentative(mention.sentence)
    is_script = mention.name.endswith(_SCRIPT_ENDINGS) and mention.setting == "code"
    is_run = _INTERPRETER.search(before) or (
        mention.name.startswith("./") and not before.strip("`$ ")
    )
    return bool((is_script and is_run) or _COMPOSE_FILE.search(before))


def _has(kind: str, words: str) -> bool:
    return bool(_pattern(kind).search(_NAMES.sub(" ", words).lower().replace("’", "'")))


@cache
def _pattern(kind: str) -> re.Pattern[str]:
    listed = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))[kind]
    phrases = [" ".join(phrase.split()) for phrase in listed.split(",")]
    anywhere = [p for p in phrases if re.match(rf"n't|[{UNSPACED}]", p)]
    whole = [re.escape(p).replace(r"\*", r"\w*") for p in phrases if p not in anywhere]
    return re.compile(rf"\b(?:{'|'.join(whole)})\b|{'|'.join(anywhere)}")
