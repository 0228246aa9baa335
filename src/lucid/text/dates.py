"""Read the calendar dates that a text spells out, in numbers or with a month's name."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from functools import cache
from typing import NamedTuple

from lucid.text.clauses import Span

# One month a line: English, German, Spanish, French, Portuguese, Italian, Dutch and Russian.
_MONTH_NAMES = """\
january jan januar enero janvier janeiro gennaio januari января январь
february feb februar febrero février fevereiro febbraio februari февраля февраль
march mar märz marzo mars março maart марта март
april apr abril avril aprile апреля апрель
may mai mayo maio maggio mei мая май
june jun juni junio juin junho giugno июня июнь
july jul juli julio juillet julho luglio июля июль
august aug agosto août augustus августа август
september sep sept septiembre septembre setembro settembre сентября сентябрь
october oct oktober okt octubre octobre outubro ottobre октября октябрь
november nov noviembre novembre novembro ноября ноябрь
december dec dezember dez diciembre décembre dezembro dicembre декабря декабрь"""
ENGLISH_MONTHS = [row.split()[0] for row in _MONTH_NAMES.split("\n")]
_MONTHS = {
    name: number for number, row in enumerate(_MONTH_NAMES.split("\n"), 1) for name in row.split()
}
_LEAP_YEAR = 2000  # stands in for a missing year, so that 29 February is a date
_REACH = 20  # characters from a date's digits, within which its words end

_START = r"(?<![0-9a-z])(?<!\d[.:/,])"
_END = r"(?![\d%]|[.:/,]\d)"
_YEAR = r"(?P<year>(?:19|20|21)\d\d)"
_NAME = r"(?P<name>[^\W\d_]{3,10}+)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?"
_DAYS = rf"{_DAY}(?: ?[-–] ?(?P<last_day>\d\d?)(?:st|nd|rd|th)?)?"
_THEN_YEAR = rf"(?:(?:\.?,? |-| de ){_YEAR}{_END})?"
_TIME = r"(?P<time>[T ]\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?)?"
# Where two forms overlap, the earlier one wins.
_FORMS = (
    rf"{_START}{_YEAR}(?P<mark>[-/.]|\. )(?P<month>\d\d?)(?P=mark){_DAY}{_TIME}(?!\d|\.\d)",
    rf"{_START}(?P<day>\d\d?)(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark){_YEAR}{_TIME}(?!\d|\.\d)",
    rf"(?<!\d)(?:{_YEAR} ?[年년] ?)?(?P<month>\d\d?) ?[月월](?: ?{_DAY} ?[日号號일])?",
    rf"{_START}{_DAYS}(?:\.? |-| of | de ){_NAME}\b{_THEN_YEAR}",
    rf"\b{_NAME}\.? {_DAYS}{_END}\b{_THEN_YEAR}",
    rf"\b{_NAME}(?:\.?,? | de ){_YEAR}{_END}",
    rf"{_START}{_YEAR}-(?P<month>\d\d)(?![\d-])",
    rf"{_START}(?P<month>\d\d)[-/]{_YEAR}{_END}",
)
_MONTH_ALONE = rf"\b(?:in|during|last|since|until) (?P<date>{_NAME})\b"


class WrittenDate(NamedTuple):
    """A day, a few days of one month, or a whole month, as a text gives it."""

    span: Span
    year: int | None
    month: int
    day: int | None
    last_day: int | None = None  # of a range, such as "May 3-5"
    has_time: bool = False  # whether the span ends with a time of day
    is_ambiguous: bool = False  # whether day and month may be the other way round, as in 3/4/2026

    def bounds(self, today: date) -> tuple[date, date]:
        """Return the first and the last day that it may mean.

        With no year, it is the latest such date that has begun by `today`.
        """
        year = self.year or today.year - ((self.month, self.day or 1) > (today.month, today.day))
        start_of_month, end_of_month = month_bounds(year, self.month)
        if self.day is None:
            return start_of_month, end_of_month
        first = start_of_month + timedelta(self.day - 1)
        if self.is_ambiguous:
            swapped = date(year, self.day, self.month)
            return min(first, swapped), max(first, swapped)
        return first, start_of_month + timedelta((self.last_day or self.day) - 1)

    @property
    def key(self) -> str:
        """Return one spelling for all ways of writing this date, such as 2026-05-03 or --05-03."""
        parts = [str(self.year or "-"), f"{self.month:02}"]
        if self.day:
            parts.append(f"{self.day:02}/{self.last_day:02}" if self.last_day else f"{self.day:02}")
        return "-".join(parts) + ("?" if self.is_ambiguous else "")


def month_bounds(year: int, month: int) -> tuple[date, date]:
    """Return the first and the last day of a month."""
    first = date(year, month, 1)
    return first, (first + timedelta(31)).replace(day=1) - timedelta(1)


def month_number(word: str) -> int | None:
    """Return the month, from 1, that a word names or abbreviates."""
    return _MONTHS.get(word.lower())


def find_dates(text: str) -> list[WrittenDate]:
    """Return the dates in the text, in order. Words such as "tomorrow" are not dates."""
    dates = []
    taken: set[int] = set()
    for found in _candidates(text):
        written = _read(found)
        if written and taken.isdisjoint(range(written.span.start, written.span.end)):
            dates.append(written)
            taken.update(range(written.span.start, written.span.end))
    return sorted(dates, key=lambda written: written.span)


def _candidates(text: str) -> Iterator[re.Match[str]]:
    # Searching only around digits is several times quicker in prose.
    for digits in _compiled(r"\d(?:.{0,30}\d)*+").finditer(text):
        start, end = max(0, digits.start() - _REACH), digits.end() + _REACH
        for form in _FORMS:
            yield from _compiled(form).finditer(text, start, end)
    yield from _compiled(_MONTH_ALONE).finditer(text)


def _read(found: re.Match[str]) -> WrittenDate | None:
    """Return the date that a match spells, unless the calendar has no such date."""
    parts = found.groupdict()
    name = parts.get("name")
    month = month_number(name) if name else int(parts["month"])
    if not month:
        return None
    year, day, last_day = (
        int(parts[part]) if parts.get(part) else None for part in ("year", "day", "last_day")
    )
    if name == "may" and not year and re.match(r" [a-z]", found.string[found.end() :][:2]):
        return None  # "step 3 may fail"
    if day == 0 or (day and last_day is not None and last_day <= day):
        return None
    is_ambiguous = False
    # Only with dots does everyone put the day first.
    if day and parts.get("mark") in ("/", "-") and found.start("day") < found.start("year"):
        is_ambiguous = day != month and max(day, month) <= 12
        if month > 12:
            day, month = month, day
    with suppress(ValueError):
        date(year or _LEAP_YEAR, month, last_day or day or 1)
        span = Span(*found.span("date" if "date" in parts else 0))
        return WrittenDate(span, year, month, day, last_day, bool(parts.get("time")), is_ambiguous)
    return None


@cache
def _compiled(form: str) -> re.Pattern[str]:
    return re.compile(form, re.IGNORECASE)
