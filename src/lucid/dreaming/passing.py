"""Whether a text is about a passing moment: progress, an outcome, a wait or a past event."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from functools import cache
from typing import NamedTuple

import numpy as np

from lucid.dreaming import cues
from lucid.dreaming.evidence import Embed
from lucid.text.clauses import Span, clause_spans
from lucid.text.values import MONTHS
from lucid.text.words import fold, is_english

_MONTH = "|".join(month[:3] for month in MONTHS)
_DATES = (
    r"(?P<y>20\d\d)[-/.年] ?(?P<m>\d\d?)[-/.月] ?(?P<d>\d\d?)",
    r"(?P<d>\d\d?)\.(?P<m>\d\d?)\.(?P<y>20\d\d)",
    rf"(?P<d>\d\d?)(?:st|nd|rd|th)? (?P<m>{_MONTH})[a-z]*\.?,? (?P<y>20\d\d)",
    rf"(?P<m>{_MONTH})[a-z]*\.? (?:\d\d?[-–])?(?P<d>\d\d?)(?:st|nd|rd|th)?,? (?P<y>20\d\d)",
    # A month in another language, or a day and month in either order: the year is enough.
    r"\d\d?\.?(?: de)? [^\W\d]{3,10}(?: de)? (?P<y>20\d\d)",
    r"\d\d?/\d\d?/(?P<y>20\d\d)",
)
_IN_A_NAME = r"(?<=[a-z] )(?:To(?:day|night|morrow)|This [A-Z]\w+)"  # as its capital shows
# Words that are quoted or supposed say nothing of how things stand.
_MENTIONED = (
    r'"[^"\n]{1,60}"|`[^`\n]{1,200}`|“[^”\n]{1,60}”'
    r"|\b(?:if|whenever|unless|^when)\b[^,.;]{1,80}|\bthat (?:is|are) [^,.;]{1,30}"
)
_ENOUGH = 1.5


class Sign(NamedTuple):
    weight: float
    says: str  # completes "Reads as ..."
    phrase: str


class Passing(NamedTuple):
    score: float
    says: str
    phrases: tuple[str, ...]
    spans: list[Span]  # the clauses that pass, if others last


def passing(texts: Sequence[str], today: str, embed: Embed | None) -> dict[str, Passing]:
    """Those of the texts that read as notes of the moment, each with what shows it."""
    notes = {text: note for text in texts if (note := _by_words(text, today))}
    english = [text for text in notes if is_english(text)]
    leanings = (
        dict(zip(english, _leanings(english, embed), strict=True)) if embed and english else {}
    )
    return {t: note for t, note in notes.items() if note.score + leanings.get(t, 0) >= _ENOUGH}


def _leanings(texts: Sequence[str], embed: Embed) -> list[float]:
    """What each text's meaning adds to its score. Alone it is never enough."""
    direction = embed(cues.PASSING_EXAMPLES).mean(axis=0) - embed(cues.LASTING_EXAMPLES).mean(
        axis=0
    )
    cosines = embed(texts) @ (direction / np.linalg.norm(direction))
    return [round(float(x), 2) for x in np.interp(cosines, (-0.05, 0.05, 0.16), (-0.6, 0, 1))]


def _by_words(text: str, today: str) -> Passing | None:
    folded = fold(re.sub(_IN_A_NAME, "", text[:3000])).replace("’", "'")
    signs = list(_signs(re.sub(_MENTIONED, " ", folded), today))
    if not signs:
        return None
    score = sum(sign.weight for sign in signs)
    score -= min(2, len(re.findall(cues.LASTING, folded))) * 0.75
    clauses = clause_spans(text)
    # One passing word is most of a short note, and little of a long fact.
    score += 0.25 * (len(text) < 100) - 0.25 * (len(text) > 180) - 0.5 * (len(clauses) > 4)
    if score < 0.5:
        return None
    signs.sort(key=lambda sign: -sign.weight)
    phrases = tuple(_as_written(sign.phrase, text) for sign in signs)
    spans = [span for span in clauses if any(phrase in span.of(text) for phrase in phrases)]
    return Passing(score, signs[0].says, phrases, spans if spans != clauses else [])


@cache
def _cue_patterns() -> list[tuple[cues.Cue, re.Pattern[str]]]:
    return [(cue, re.compile(rf"(?<!\w)(?=\w)(?:{cue.words})(?!\w)")) for cue in cues.CUES]


def _signs(folded: str, today: str) -> Iterator[Sign]:
    rest = folded
    for cue, words in _cue_patterns():
        found = words.search(rest)
        if not found and cue.unspaced and not rest.isascii():
            found = re.search(cue.unspaced, rest)
        if found:
            rest = f"{rest[: found.start()]}…{rest[found.end() :]}"  # words count once
            yield Sign(cue.weight, cue.says, found[0])
    if "20" in folded:
        yield from _dated(folded, today)


def _dated(folded: str, today: str) -> Iterator[Sign]:
    if stamp := re.search(r"^.{0,40}?(20\d\d-\d\d-\d\d[ t]\d\d:\d\d)", folded):
        yield Sign(1, "a line of a log", stamp[1])
    dates = list(_dates(folded))
    if dates and not re.search(cues.SINCE, folded[: dates[0][1].start()]):
        day, found = max(dates, key=lambda dated: dated[0])
        # The word for the event stands near its date.
        if not re.search(cues.EVENT, folded[max(0, found.start() - 60) : found.end() + 30]):
            yield Sign(0.75, "an event of one day", found[0])
        elif day < today:
            yield Sign(1.5, "an event that is past", found[0])


def _dates(folded: str) -> Iterator[tuple[str, re.Match[str]]]:
    for pattern in _DATES:
        for found in re.finditer(pattern, folded):
            parts = {"m": "12", "d": "31"} | found.groupdict()
            month = parts["m"] if parts["m"].isdigit() else _MONTH.index(parts["m"]) // 4 + 1
            with suppress(ValueError):
                yield date(int(parts["y"]), int(month), int(parts["d"])).isoformat(), found
        if re.search(pattern, folded):
            return


def _as_written(phrase: str, text: str) -> str:
    at = text.lower().find(phrase)
    return text[at : at + len(phrase)] if at >= 0 else phrase
