"""Phrases that show how a clause is meant. They are listed by language in `data/cues/`."""

import re
import tomllib
from collections import defaultdict
from functools import cache
from typing import Any, NamedTuple

from lucid.judge.trees import DATA
from lucid.text.tokens import stems
from lucid.text.words import UNSPACED

KINDS = (
    "negation",
    "ended",
    "ended_after",
    "change",
    "single",
    "choice",
    "several",
    "copula",
    "condition",
)
_DENYING = ("negation", "negation_after", "ended", "ended_after", "change", "preference")
_QUOTED = re.compile(r'`[^`]{1,300}`|"[^"]{1,300}"')
_PHRASE_END = re.compile(r"[,;:()，；：（）、。—]| - |\. ")


class Denial(NamedTuple):
    """A stretch of text that is said not to hold."""

    text: str
    is_rejection: bool  # whether it is over or is turned down for something else


def cues_in(text: str) -> frozenset[str]:
    """Return the kinds of cue that the text has."""
    found = _pattern(*KINDS).findall(_spoken(text))
    return frozenset(kind for phrase in found for kind in _kinds()[phrase])


def denials_in(text: str) -> list[Denial]:
    """Return the stretches of the text that it denies, or says are over."""
    spoken = _spoken(text)
    if not _pattern(*_DENYING).search(spoken):
        return []
    phrases = _PHRASE_END.split(spoken)
    found = (_denial_in(phrase.strip(), is_first=at == 0) for at, phrase in enumerate(phrases))
    return [denial for denial in found if denial]


def _denial_in(phrase: str, is_first: bool) -> Denial | None:
    def after(cue: re.Match[str]) -> str:
        return _pattern("resumption").split(phrase[cue.end() :])[0]

    def following(first: str, second: str) -> re.Match[str] | None:
        cue = _pattern(first).search(phrase)
        return _pattern(second).search(phrase, cue.end()) if cue else None

    if _pattern("negation_after").search(phrase):
        return Denial(phrase, is_rejection=not is_first)
    if cue := _pattern("ended", "negation").search(phrase):
        # In "tea, not coffee" the denial opens a later phrase.
        is_contrast = not is_first and cue.start() == 0 and cue[0] in words_of("contrast")
        is_ended = cue[0] in words_of("ended") or cue[0] in words_of("instead")
        return Denial(after(cue), is_rejection=is_contrast or is_ended)
    if cue := following("change", "origin") or following("preference", "comparison"):
        return Denial(after(cue), is_rejection=True)
    if cue := _pattern("ended_after").search(phrase):
        return Denial(phrase[: cue.start()], is_rejection=True)
    return None


def conditions_in(text: str) -> list[str]:
    """Return the stretches of the text that say when the rest holds."""
    phrases = _PHRASE_END.split(_spoken(text))
    found = filter(None, map(_pattern("condition").search, phrases))
    return [cue.string[cue.end() :] for cue in found]


@cache
def light_stems() -> frozenset[str]:
    """Return the stems that say little of what a fact is about."""
    return frozenset(stems(" ".join(_phrases("light"))))


@cache
def synonyms() -> dict[str, str]:
    """Return the words that each abbreviation, synonym or language tag is read as, by its key."""
    table: dict[str, str] = {}
    for usual, *others in _rows("synonyms"):
        table |= {stems(other)[0]: usual for other in others}
    regions = [entry.split(" ", 1) for entry in _phrases("regions")]
    for language, name in (entry.split(" ", 1) for entry in _phrases("languages")):
        table |= {f"{language}-{region}": f"{people} {name}" for region, people in regions}
    return table


@cache
def categories() -> dict[str, str]:
    """Return the category of each thing that has rivals, such as an editor, by its key."""
    rows = _rows("rivals")
    return {stems(member)[0]: f"<{name}>" for name, *members in rows for member in members}


@cache
def rivals() -> dict[str, str]:
    """Return `categories`, with languages and regions as two more."""
    keys = "regions", "languages"
    return categories() | {stems(entry)[-1]: key for key in keys for entry in _phrases(key)}


@cache
def attributes() -> tuple[tuple[str, ...], ...]:
    """Return groups of phrases that give one attribute."""
    return tuple(map(tuple, _rows("attributes")))


@cache
def words_of(key: str) -> frozenset[str]:
    """Return the words that any language lists under the key."""
    return frozenset(_phrases(key))


def _spoken(text: str) -> str:
    """Return the text in lower case, less commands and quotations, whose cues are not its own."""
    unquoted = _QUOTED.sub(lambda found: "" if " " in found[0] else found[0], text)
    return unquoted.lower().replace("’", "'")


@cache
def _kinds() -> dict[str, list[str]]:
    kinds = defaultdict(list)
    for kind in KINDS:
        for phrase in _phrases(kind):
            kinds[phrase].append(kind)
    return kinds


@cache
def languages() -> dict[str, dict[str, Any]]:
    """Return what each language's file holds, by the language's code."""
    files = sorted((DATA / "cues").glob("*.toml"))
    return {file.stem: tomllib.loads(file.read_text(encoding="utf-8")) for file in files}


def _rows(key: str) -> list[list[str]]:
    """Return the phrases of each line that any language has under the key."""
    tables = (language.get(key, "") for language in languages().values())
    lines = (line for table in tables for line in table.splitlines())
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
