"""A query's `key:value` filters, and the part of a long one that is read."""

import re
from collections.abc import Collection
from typing import NamedTuple

from lucid.model import Fact, LucidError
from lucid.search.temporal import Period, find_period
from lucid.search.terms import plain

FIELDS = ("topic", "kind", "source", "store")
DATE_KEYS = ("since", "until", "on")

_FILTER = re.compile(r'(?<!\S)([A-Za-z]{2,6}):(?:"([^"]*)"?|(\S*))')
_MEANT_AS_DATE = re.compile(r"\d{4}-\d.*|\d+/\d+/\d+")


class Query(NamedTuple):
    text: str
    filters: dict[str, tuple[str, ...]]  # a fact must have one of each key's values


def ends_of(query: str, limit: int) -> str:
    """Return the two ends of a long query, as the request comes before or after a paste."""
    return query if len(query) <= limit else f"{query[: limit // 2]} {query[-limit // 2 :]}"


def split_filters(query: str, keys: Collection[str]) -> Query:
    """Split a query into text and filters. Drop a key that has no value yet."""
    filters: dict[str, tuple[str, ...]] = {}

    def take(found: re.Match[str]) -> str:
        key, value = found[1].lower(), found[2] or found[3]
        if key not in keys:
            return found[0]
        if value:
            filters[key] = (*filters.get(key, ()), plain(value))
        return ""

    return Query(_FILTER.sub(take, query).strip(), filters)


def split_dates(query: str, today: str) -> tuple[str, Period | None]:
    """Return the query without its date filters, and the days that they leave."""
    parsed = split_filters(query, DATE_KEYS)
    text, period = parsed.text, None
    for key, values in parsed.filters.items():
        for value in values:
            if mention := find_period(value, today):
                known = period or Period()
                period = Period(
                    known.first if key == "until" else max(known.first, mention.period.first),
                    known.last if key == "since" else min(known.last, mention.period.last),
                )
            elif _MEANT_AS_DATE.fullmatch(value):
                raise LucidError(f"{key}:{value} is not a date: write it like {key}:{today}")
            else:  # a task may hold such words by chance, as in `on:push`
                text += f" {value}"
    return text, period


def searched_text(fact: Fact) -> str:
    """Return all the words by which a fact is found: its own, its topic's and its context's."""
    context = (label for label in fact.context if label != fact.topic)
    return "\n".join((fact.text, fact.topic, *context))
