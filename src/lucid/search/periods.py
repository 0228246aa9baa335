"""Plain words for days, such as "last Tuesday" or "3 days ago", as spans of dates."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from lucid.model import Fact

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_DAYS_IN = {"day": 1, "week": 7, "month": 30, "year": 365}

_COUNT = rf"(?P<count>\d{{1,4}}|an?|(?:a )?few|(?:a )?couple(?: of)?|{'|'.join(_NUMBERS)})"
_UNIT = r"(?P<unit>day|week|month|year)s?"
_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_YEAR = r"(?:,? (?P<year>\d{4}))?"

_Span = tuple[date, date]
_Parts = dict[str, str]


class Period(NamedTuple):
    """From the first day to the last, both included."""

    first: str = date.min.isoformat()
    last: str = date.max.isoformat()

    def holds(self, fact: Fact) -> bool:
        """Whether the fact was written or reworded in it."""
        first, last = self
        return first <= (fact.created or "") <= last or first <= (fact.updated or "") <= last


class Mention(NamedTuple):
    period: Period
    phrase: str
    rest: str  # the text without the phrase


def find_period(text: str, today: str) -> Mention | None:
    """The days that a text speaks of. Where it is unclear, they are the latest in the past."""
    text = " ".join(text.lower().split())
    for pattern, span in _RULES:
        if found := re.search(rf"\b(?P<since>since )?(?:{pattern})\b", text):
            with suppress(ValueError, OverflowError):
                first, last = span(found.groupdict(""), date.fromisoformat(today))
                period = Period(first.isoformat(), today if found["since"] else last.isoformat())
                return Mention(period, found[0], text[: found.start()] + text[found.end() :])
    return None


def _days_back(today: date, days: int) -> _Span:
    return today - timedelta(days), today - timedelta(days)


def _month(year: int, month: int) -> _Span:
    def start(index: int) -> date:
        return date(year + index // 12, index % 12 + 1, 1)

    return start(month - 1), start(month) - timedelta(1)


def _calendar(unit: str, back: int, today: date) -> _Span:
    """The whole day, week, month or year that lies `back` of them before today's."""
    match unit:
        case "day":
            return _days_back(today, back)
        case "week":
            monday = today - timedelta(today.weekday() + 7 * back)
            return monday, monday + timedelta(6)
        case "month":
            return _month(today.year, today.month - back)
    return date(today.year - back, 1, 1), date(today.year - back, 12, 31)


def _counts(word: str) -> tuple[int, int]:
    """The least and the most that a word for a number may mean."""
    if "few" in word or "couple" in word:
        return 2, 5 if "few" in word else 3
    count = int(word) if word.isdigit() else _NUMBERS.index(word) + 1 if word in _NUMBERS else 1
    return count, count


def _ago(parts: _Parts, today: date) -> _Span:
    least, most = _counts(parts["count"])
    return _calendar(parts["unit"], most, today)[0], _calendar(parts["unit"], least, today)[1]


def _up_to_today(parts: _Parts, today: date) -> _Span:
    return today - timedelta(_counts(parts.get("count", ""))[1] * _DAYS_IN[parts["unit"]]), today


def _weekday(parts: _Parts, today: date) -> _Span:
    back = today.weekday() - _WEEKDAYS.index(parts["name"])
    if parts["week"]:
        return _days_back(today, back + 7)
    return _days_back(today, back % 7 or (7 if parts["last"] else 0))


def _weekend(_: _Parts, today: date) -> _Span:
    saturday = today - timedelta(today.weekday() + 2)
    return saturday, saturday + timedelta(1)


def _named(parts: _Parts, today: date) -> _Span:
    month = (
        int(parts["month"]) if parts["month"].isdigit() else _MONTHS.index(parts["month"][:3]) + 1
    )
    day = int(parts.get("day") or 0)
    year = int(parts["year"] or today.year - ((month, day) > (today.month, today.day)))
    first = date(year, month, day or 1)
    return (first, first) if day else _month(year, month)


_RULES: tuple[tuple[str, Callable[[_Parts, date], _Span]], ...] = (
    (r"(?P<year>\d{4})-(?P<month>\d\d)(?:-(?P<day>\d\d))?(?!-)", _named),
    (rf"{_DAY} (?:of )?{_MONTH}{_YEAR}", _named),
    (rf"{_MONTH} {_DAY}{_YEAR}", _named),
    (rf"(?:in |during |last |(?<=since )){_MONTH}{_YEAR}", _named),
    (rf"{_COUNT} {_UNIT} ago", _ago),
    (rf"(?:last|past) {_COUNT} {_UNIT}", _up_to_today),
    (rf"(?:the last|past) {_UNIT}", _up_to_today),
    (rf"(?P<last>last )?(?P<name>{'|'.join(_WEEKDAYS)})(?P<week> (?:of )?last week)?", _weekday),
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
