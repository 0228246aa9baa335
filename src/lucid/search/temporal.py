"""Understand questions about the past, such as "what was I working on last Tuesday".

Phrases such as "3 days ago" are read here. Calendar dates are read by `text.dates`.
"""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from lucid.model import Fact, labelled
from lucid.search.terms import is_telling
from lucid.text.dates import find_dates, month_bounds
from lucid.text.values import NUMBER_WORDS, WEEKDAYS
from lucid.text.visible import counted

_OPENING = re.compile(r"Session of \S+ with .{1,100}?, [\d,]+ turns?\.(?: Worked on:)?")
_LOOKS_BACK = re.compile(
    r"^\W*$|\b(?:what|which|who|where|how)\b.{0,60}\b(?:did|was|were|happened|have (?:i|we))\b"
    r"|\b(?:what|which|who|where|how) (?:i|we|you)(?:['’]ve| have)? (?:\w+ed|said|spoke|wrote|got"
    r"|made|went|had|done|left)\b"
    r"|\b(?:recap|summar\w+|episodes?|sessions?|conversations?|worked|working|discussed)\b"
    r"|\b(?:notes?|facts?|memories) (?:from|of|since|saved|added)\b"
)
_LAST_TIME = re.compile(
    r"\b(?:(?:last|previous|latest|most recent) (?:session|conversation|chat)"
    r"|(?:we|i) (?:leave|left) off|where were we)\b|(?P<vague>\blast time\b)"
)


def looks_back(text: str) -> bool:
    return _LOOKS_BACK.search(text.lower()) is not None


def means_last_session(text: str) -> bool:
    found = _LAST_TIME.search(text.lower())
    return found is not None and (not found["vague"] or looks_back(text))


def only_recollects(text: str, today: str) -> bool:
    """Return whether it asks what went on earlier, and has no subject of its own."""
    if mention := find_period(text, today):
        return looks_back(mention.rest) and not is_telling(mention.rest)
    return means_last_session(text) and not is_telling(_LAST_TIME.sub("", text.lower()))


def newest_first(indexes: Collection[int], facts: Sequence[Fact]) -> list[int]:
    return sorted(indexes, key=lambda i: (facts[i].updated or facts[i].created or "", i))[::-1]


def episode_text(day: str, harness: str, turns: int, subjects: Sequence[str]) -> str:
    opening = f"Session of {day} with {harness}, {counted(turns, 'turn')}."
    return f"{opening} Worked on: {' / '.join(subjects)}" if subjects else opening


def subject_of(fact: Fact) -> str:
    """Return a fact's words. An episode loses the opening that all episodes share."""
    opening = _OPENING.match(fact.text) if fact.kind == "episode" else None
    return fact.text[opening.end() :].strip() if opening else labelled(fact.context, fact.words)


_DAYS_IN = {"day": 1, "week": 7, "month": 30, "year": 365}

_COUNT = rf"(?P<count>\d{{1,4}}|an?|(?:a )?few|(?:a )?couple(?: of)?|{'|'.join(NUMBER_WORDS)})"
_UNIT = r"(?P<unit>day|week|month|year)s?"
_PREPOSITION = re.compile(r"\b(?:since|in|during|last) \Z")

_Span = tuple[date, date]
_Parts = dict[str, str]


class Period(NamedTuple):
    """From the first day to the last, both included."""

    first: str = date.min.isoformat()
    last: str = date.max.isoformat()

    def holds(self, fact: Fact) -> bool:
        """Return whether the fact was written or reworded in it."""
        days = (fact.created or "", fact.updated or "")
        return any(self.first <= day <= self.last for day in days)


class TimeMention(NamedTuple):
    period: Period
    phrase: str
    rest: str  # the text without the phrase


def find_period(text: str, today: str) -> TimeMention | None:
    """Return the days that a text speaks of. Where it is unclear, they are the latest past ones."""
    text = " ".join(text.lower().split())
    for start, end, (first, last) in _spans(text, date.fromisoformat(today)):
        before = _PREPOSITION.search(text, 0, start)
        start = before.start() if before else start
        is_open = before is not None and before[0] == "since "
        period = Period(first.isoformat(), today if is_open else last.isoformat())
        return TimeMention(period, text[start:end], text[:start] + text[end:])
    return None


def _spans(text: str, today: date) -> Iterator[tuple[int, int, _Span]]:
    """Yield where each phrase for some days starts and ends, and the days. Dates come first."""
    for written in find_dates(text):
        yield written.span.start, written.span.end, written.bounds(today)
    for pattern, days_of in _RULES:
        found = re.search(rf"\b(?:{pattern})\b", text)
        if found:
            with suppress(ValueError, OverflowError):
                yield found.start(), found.end(), days_of(found.groupdict(""), today)


def _days_back(today: date, days: int) -> _Span:
    return today - timedelta(days), today - timedelta(days)


def _calendar(unit: str, back: int, today: date) -> _Span:
    """Return the whole day, week, month or year that lies `back` of them before today's."""
    match unit:
        case "day":
            return _days_back(today, back)
        case "week":
            monday = today - timedelta(today.weekday() + 7 * back)
            return monday, monday + timedelta(6)
        case "month":
            years, month_index = divmod(today.month - 1 - back, 12)
            return month_bounds(today.year + years, month_index + 1)
    return date(today.year - back, 1, 1), date(today.year - back, 12, 31)


def _counts(word: str) -> tuple[int, int]:
    """Return the least and the most that a word for a number may mean."""
    if "few" in word:
        return 2, 5
    if "couple" in word:
        return 2, 3
    if word in NUMBER_WORDS:
        return NUMBER_WORDS.index(word), NUMBER_WORDS.index(word)
    return (int(word), int(word)) if word.isdigit() else (1, 1)


def _ago(parts: _Parts, today: date) -> _Span:
    least, most = _counts(parts["count"])
    return _calendar(parts["unit"], most, today)[0], _calendar(parts["unit"], least, today)[1]


def _up_to_today(parts: _Parts, today: date) -> _Span:
    return today - timedelta(_counts(parts.get("count", ""))[1] * _DAYS_IN[parts["unit"]]), today


def _weekday(parts: _Parts, today: date) -> _Span:
    back = today.weekday() - WEEKDAYS.index(parts["name"])
    if parts["week"]:
        return _days_back(today, back + 7)
    return _days_back(today, back % 7 or (7 if parts["last"] else 0))


def _weekend(_: _Parts, today: date) -> _Span:
    saturday = today - timedelta(today.weekday() + 2)
    return saturday, saturday + timedelta(1)


_RULES: tuple[tuple[str, Callable[[_Parts, date], _Span]], ...] = (
    (rf"{_COUNT} {_UNIT} ago", _ago),
    (rf"(?:last|past) {_COUNT} {_UNIT}", _up_to_today),
    (rf"(?:the last|past) {_UNIT}", _up_to_today),
    (rf"(?P<last>last )?(?P<name>{'|'.join(WEEKDAYS)})(?P<week> (?:of )?last week)?", _weekday),
    (r"(?:last|the) weekend", _weekend),
    (
        r"(?P<which>this|last) (?P<unit>week|month|year)",
        lambda parts, today: _calendar(parts["unit"], parts["which"] == "last", today),
    ),
    (r"day before yesterday", lambda _, today: _days_back(today, 2)),
    (r"yesterday|last night", lambda _, today: _days_back(today, 1)),
    (r"today|tonight|this (?:morning|afternoon|evening)", lambda _, today: (today, today)),
    (r"recently|lately|the other day", lambda _, today: (today - timedelta(7), today)),
)
