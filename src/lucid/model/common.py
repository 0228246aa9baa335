"""The limits, the error, the date and the digest that every layer uses."""

import hashlib
import os
from collections.abc import Container
from datetime import date

HIDDEN = "[credential withheld]"  # what a harness is shown in its place

MAX_FACT_CHARS = 100_000
MAX_TOPIC_CHARS = 60
MAX_SKILL_BYTES = 2 * 2**20
MAX_STORE_BYTES = 64 * 2**20
MAX_REQUEST_BYTES = 4 * 2**20


class LucidError(Exception):
    """A refusal or a failure. Its message is one line that names the cause."""


def today() -> str:
    fixed = os.environ.get("LUCID_TODAY")
    return as_day(fixed, "LUCID_TODAY") if fixed else date.today().isoformat()


def as_day(written: str, what: str) -> str:
    try:
        return date.fromisoformat(written.strip()).isoformat()
    except ValueError:
        raise LucidError(f"{what} must be a date such as 2027-01-31, not {written!r}") from None


def digest(text: str) -> str:
    """Name a text without holding it."""
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:12]


def fresh_id(text: str, taken: Container[str]) -> str:
    """Return a new fact's id, which is the same for every reader and differs for a repeat."""
    candidate = digest(text)
    while candidate in taken:
        candidate = digest(candidate)
    return candidate
