"""Phrases that show how a clause is meant. They are listed by language in `data/cues/`."""

import re
import tomllib
from collections import defaultdict
from functools import cache

from lucid.judge.trees import DATA
from lucid.text.tokens import stems
from lucid.text.words import UNSPACED

KINDS = ("negation", "ended", "change", "single", "choice", "several", "copula", "condition")
_QUOTED = re.compile(r'`[^`]{1,300}`|"[^"]{1,300}"')
_PHRASE_END = re.compile(r"[,;:()，；：（）、。—]| - |\. ")


def cues_in(text: str) -> frozenset[str]:
    """Return the kinds of cue that the text has."""
    found = _pattern(*KINDS).findall(_spoken(text))
    return frozenset(kind for phrase in found for kind in _kinds()[phrase])


def denials_in(text: str) -> list[str]:
    """Return the stretches of the text that it denies, or says are over."""
    denied = []
    for phrase in _PHRASE_END.split(_spoken(text)):
        if _pattern("negation_after").search(phrase):
            denied.append(phrase)
        elif cue := _pattern("ended", "negation").search(phrase):
            denied.append(_pattern("resumption").split(phrase[cue.end() :])[0])
        elif cue := _pattern("preference").search(phrase):
            denied += _pattern("comparison").split(phrase[cue.end() :], maxsplit=1)[1:]
    return denied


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
