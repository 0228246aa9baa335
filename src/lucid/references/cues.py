"""What the words around a name say of it: that it is gone, or that it need not be there."""

import re
import tomllib
from functools import cache, lru_cache
from pathlib import Path

from lucid.references.mentions import Mention
from lucid.text.words import is_unspaced

# Code and paths are no part of what a sentence says: `legacy/old.py` may well be meant to exist.
_NAMES = re.compile(
    r"`[^`\n]*+`|\]\([^)\n]*+\)|[A-Za-z0-9.~-]*+[/_][\w./-]*+|[\w-]{2,}+\.\w++", re.ASCII
)
_CLAUSE_END = re.compile(r"[;；|—]|, (?:use|see|but) |[:,] (?=[a-z]+ `)")
_OTHER_REPOSITORY = re.compile(
    r"(?i)\b(?:in|from|of) (?:the|our) (?!same|current|git|main|whole)\S+ repo(?:sitory)?\b"
    r"|\b(?:other|another|separate|sibling|upstream) repo"
)
_DENIAL = re.compile(r"(?i)\b(?:no|not) [`*]*$")
_POINTER = re.compile(r"(?i)\b(?:see|read|refer to|(?:documented|described|details) in):? [`*]*$")
_INTERPRETER = re.compile(r"(?<![\w.-])(?:python3?|node|bash|sh|ruby|tsx|ts-node|uv run) $")
_COMPOSE_FILE = re.compile(r"\bcompose(?: -f \S+)* -f $")
_SCRIPT_ENDINGS = (".sh", ".py", ".js", ".mjs", ".ts", ".rb")


def says_absent(mention: Mention) -> bool:
    """Return whether the text says that the thing was removed, must not be made or is not ours."""
    before, _, after = mention.sentence.partition(mention.written)
    leading = f"{mention.above} {_CLAUSE_END.split(before)[-1]}"
    is_struck = before.count("~~") % 2 == 1
    is_denied = bool(_DENIAL.search(before)) or _has("absent_next", leading)
    is_foreign = bool(_OTHER_REPOSITORY.search(f"{before} {after}"))
    return (
        is_struck or is_denied or is_foreign or _has("absent", f"{mention.above} {before} {after}")
    )


def may_be_elsewhere(words: str) -> bool:
    """Return whether the words speak of an example, an output or another place."""
    return _has("elsewhere", words)


def is_tentative(words: str) -> bool:
    """Return whether the words give any reason to doubt that a thing must be in the project."""
    return may_be_elsewhere(words) or _has("tentative", words)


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


@lru_cache(maxsize=256)  # The names in a line, or under a heading, share their words.
def _has(kind: str, words: str) -> bool:
    return bool(_pattern(kind).search(_NAMES.sub(" ", words).lower().replace("’", "'")))


@cache
def _pattern(kind: str) -> re.Pattern[str]:
    listed = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))[kind]
    phrases = [" ".join(phrase.split()) for phrase in listed.split(",")]
    anywhere = [p for p in phrases if p.startswith("n't") or is_unspaced(p[0])]
    whole = [re.escape(p).replace(r"\*", r"\w*") for p in phrases if p not in anywhere]
    return re.compile(rf"\b(?:{'|'.join(whole)})\b|{'|'.join(anywhere)}")
