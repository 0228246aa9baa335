"""Reads the fields of a JSON record, and says which field is wrong if one is."""

import re
from datetime import UTC, date, datetime
from typing import Any

from lucid.model import LucidError

Record = dict[str, Any]


def user_of(record: Record) -> str:
    """Return whose memory the record is, or "" if it does not say."""
    places = (record, metadata_of(record))
    named = (place.get(key) for place in places for key in ("user_id", "userId"))
    return next((printable(str(user)) for user in named if user is not None), "")


def metadata_of(record: Record) -> Record:
    return record["metadata"] if type(record.get("metadata")) is dict else {}


def value_of(record: Record, key: str, kind: type, default: Any) -> Any:
    """Return a field, or `default` if it is missing or null. Raise LucidError for another type."""
    value = record.get(key)
    if value is None:
        return default
    if type(value) is not kind:
        expected = {str: "text in quotes", bool: "true or false", list: "a list"}[kind]
        raise LucidError(f'"{key}" must be {expected}')
    return value


def day_of(record: Record, key: str) -> str | None:
    """Return the day of a date, a timestamp or a number of seconds since 1970."""
    value = record.get(key)
    if value in (None, ""):
        return None
    try:
        if type(value) in (int, float):
            return datetime.fromtimestamp(value, UTC).date().isoformat()
        return date.fromisoformat(re.split(r"[T ]", str(value).strip())[0]).isoformat()
    except (ValueError, OverflowError, OSError):
        raise LucidError(f'"{key}" must be a date such as 2027-01-31, not {value!r}') from None


def total_of(page: Record) -> int | None:
    """Return how many records a page says that its whole list has. It may be "3" or 3.0 too."""
    totals = (str(page.get(key)).strip().removesuffix(".0") for key in ("count", "total"))
    return max((int(total) for total in totals if re.fullmatch(r"\d{1,18}", total)), default=None)


def printable(text: str) -> str:
    return text if text.isprintable() else "".join(filter(str.isprintable, text))


def place_of(where: str, record_id: Any) -> str:
    """Return a record's place with its id, since a whole page is often on one line."""
    return f"{where}, id {printable(str(record_id))[:36]}" if record_id else where
