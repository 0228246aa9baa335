"""Phrases that show how a clause is meant. They are listed by language in `data/cues/`."""

import re
import tomllib
from functools import cache

from lucid.judge.trees import DATA
from lucid.text.tokens import stems
from lucid.text.words import UNSPACED

KINDS = ("negation", "ended", "change", "single", "several", "copula", "condition")
_PHRASE_END = re.compile(r"[,;:()，；：（）、。—]| - |\. ")


def cues_in(text: str) -> frozenset[str]:
    """Return the kinds of cue that the text has."""
    lowered = text.lower().replace("’", "'")
    return frozenset(kind for kind in KINDS if _pattern(kind).search(lowered))


def denials_in(text: str) -> list[str]:
    """Return the stretches of the text that it denies, or says are over."""
    denied = []
    for phrase in _PHRASE_END.split(text.lower().replace("’", "'")):
        if _pattern("negation_after").search(phrase):
            denied.append(phrase)
        elif cue := _pattern("ended", "negation").search(phrase):
            denied.append(_pattern("resumption").split(phrase[cue.end() :])[0])
        elif cue := _pattern("preference").search(phrase):
            denied += _pattern("comparison").split(phrase[cue.end() :], maxsplit=1)[1:]
    return denied


@cache
def light_stems() -> frozenset[str]:
    """Return the stems that say little of what a fact is about."""
    return frozenset(stems(" ".join(_phrases("light"))))


@cache
def synonyms() -> dict[str, str]:
    """Return the words that each abbreviation, synonym or language tag is read as, by its key."""
    table = {}
    for usual, *others in _rows("synonyms"):
        table |= {stems(other)[0]: usual for other in others}
    regions = [entry.split(" ", 1) for entry in _phrases("regions")]
    for language, name in (entry.split(" ", 1) for entry in _phrases("languages")):
        table |= {f"{language}-{region}": f"{people} {name}" for region, people in regions}
    return table


@cache
def categories() -> dict[str, str]:
    """Return the category of each thing that has rivals, such as an editor, by its key."""
    languages = ["language", *(entry.split()[1] for entry in _phrases("languages"))]
    rows = [*_rows("rivals"), languages]
    return {stems(member)[0]: f"<{name}>" for name, *members in rows for member in members}


@cache
def attributes() -> tuple[tuple[str, ...], ...]:
    """Return groups of phrases that give one attribute."""
    return tuple(map(tuple, _rows("attributes")))


@cache
def scope_words() -> frozenset[str]:
    return frozenset(_phrases("scope"))


@cache
def _languages() -> list[dict[str, str]]:
    files = sorted((DATA / "cues").glob("*.toml"))
    return [tomllib.loads(file.read_text(encoding="utf-8")) for file in files]


def _rows(key: str) -> list[list[str]]:
    """Return the phrases of each line that any language has under the key."""
    lines = (line for language in _languages() for line in language.get(key, "").splitlines())
    return [line.rstrip(",").split(", ") for line in lines]


def _phrases(key: str) -> list[str]:
    return [phrase for row in _rows(key) for phrase in row]


@cache
def _pattern(*keys: str) -> re.Pattern[str]:
    """Return a pattern for the keys' phrases, as whole words where their script has spaces."""
    phrases = sorted((phrase for key in keys for phrase in _phrases(key)), key=len, reverse=True)
    is_attached = re.compile(f"[{UNSPACED}]|n't").match
    attached = [re.escape(phrase) for phrase in phrases if is_attached(phrase)]
    whole = "|".join(re.escape(phrase) for phrase in phrases if not is_attached(phrase))
    return re.compile("|".join([rf"\b(?<!-)(?:{whole})\b(?!-)", *attached] if whole else attached))
