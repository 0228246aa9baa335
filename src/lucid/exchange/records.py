"""Reads and writes facts as JSON: Lucid's own lines, and mem0's results."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import UTC, date, datetime
from typing import Any, NamedTuple

from lucid.exchange.parcel import Incoming, LeftOut, Page, Parcel, introduction, is_personal
from lucid.model import KINDS, Fact, LucidError, StoreSpec
from lucid.storage.formats.context import label_of
from lucid.storage.formats.outline import as_topic
from lucid.storage.metadata import DEFAULTS
from lucid.storage.toml import unknown
from lucid.text.credentials import secrets_in, secrets_in_fact
from lucid.text.secrets import Secret

_LISTS = ("results", "memories", "facts")
_BETWEEN_VALUES = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


def as_line(fact: Fact, spec: StoreSpec, not_secret: bool) -> str:
    """Return the fact as one line of JSON."""
    record = {name: getattr(fact, name) for name in ("id", "store", "text", *DEFAULTS)}
    record |= {"personal": True} if is_personal(spec) else {}
    if opening := introduction(fact):
        record["lead_in"] = opening
    flags = {"private": spec.private, "recalled": not spec.always, "not_secret": not_secret}
    line = json.dumps(record | {name: True for name in flags if flags[name]}, ensure_ascii=False)
    # Some readers of lines break at these too.
    return re.sub("[\x85\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", line) + "\n"


def is_export(data: bytes) -> bool:
    """Return whether a file starts as an export does, or holds nothing."""
    return not data.strip() or re.match(rb'\{"id": "\w+", "store": ', data) is not None


def secrets_in_record(fact: Fact, marks: Mapping[str, str]) -> list[Secret]:
    """Return the credentials in a fact's text and in the labels that its record carries."""
    labels = (introduction(fact), fact.topic, fact.source, fact.session, *fact.supersedes)
    in_labels = (secret for label in labels if label for secret in secrets_in(label, marks))
    return [*secrets_in_fact(fact, marks), *in_labels]


def read_records(content: str, name: str) -> Parcel:
    """Read records, lists of records and pages of records, one after another in any layout.

    Raise LucidError, with the line, at the first thing that is none of those.
    """
    parcel = Parcel()
    for value in _values(content, name, line=1, start=0):
        for item in _items(content, name, value) if type(value.data) is list else [value]:
            if key := _list_key(item.data):
                parcel.extend(_page(content, name, item, key))
            else:
                parcel.facts.append(_incoming(item.data, f"{name}, line {item.line}"))
    return parcel


class _Value(NamedTuple):
    data: Any
    line: int
    start: int


def _values(content: str, name: str, line: int, start: int, closing: str = "") -> Iterator[_Value]:
    """Yield each JSON value from `start`, which is on `line`, up to `closing` or the end."""
    end = start
    while gap := _BETWEEN_VALUES.match(content, end):
        if content[gap.end() : gap.end() + 1] == closing:
            return
        line += content.count("\n", start, gap.end())
        start = gap.end()
        try:
            data, end = _DECODER.raw_decode(content, start)
        except json.JSONDecodeError as error:
            # A JSON line that is cut short fails only at the start of the next one.
            is_cut_short = error.lineno == line + 1 and error.colno == 1
            place = line if is_cut_short else error.lineno
            raise LucidError(f"{name}, line {place}: not valid JSON: {error.msg}") from None
        except (RecursionError, ValueError):
            raise LucidError(f"{name}, line {line}: the JSON is too deep or too long") from None
        yield _Value(data, line, start)


def _items(content: str, name: str, value: _Value) -> Iterator[_Value]:
    return _values(content, name, value.line, value.start + 1, closing="]")


def _list_key(data: Any) -> str:
    """Return the key under which a page lists its records, or "" if `data` is no page."""
    is_wrapper = type(data) is dict and not _is_record(data)
    return next((key for key in _LISTS if is_wrapper and type(data.get(key)) is list), "")


def _page(content: str, name: str, page: _Value, key: str) -> Parcel:
    members = list(_values(content, name, page.line, page.start + 1, closing="}"))
    by_key = {label.data: value for label, value in zip(members[::2], members[1::2], strict=True)}
    items = list(_items(content, name, by_key[key]))
    parcel = Parcel([_incoming(item.data, f"{name}, line {item.line}") for item in items])
    ids = (item.data.get("id") if type(item.data) is dict else None for item in items)
    totals = (page.data.get(field) for field in ("count", "total"))
    where = f"{name}, line {page.line}"
    parcel.pages.append(
        Page(
            where,
            frozenset(str(i or f"{name} {item.start}") for i, item in zip(ids, items, strict=True)),
            frozenset(fact.user for fact in parcel.facts),
            next((total for total in totals if type(total) is int), None),
            has_previous=bool(page.data.get("previous")),
            has_next=bool(page.data.get("next")),
        )
    )
    if page.data.get("relations"):
        parcel.left_out.append(LeftOut(where, "it is a graph of relations, and no facts"))
    return parcel


def _is_record(value: Any) -> bool:
    return type(value) is dict and ("text" in value or "memory" in value)


def _incoming(record: Any, where: str) -> Incoming:
    if type(record) is str:
        record = {"text": record}
    if not _is_record(record):
        expected = 'an object with a "text", or with a "memory" as mem0 writes it'
        raise LucidError(f"{where}: expected {expected}")
    try:
        if "text" not in record:
            return Incoming(_from_mem0(record), where, user=_user(record))
        return Incoming(
            _from_lucid(record),
            where,
            private=_value(record, "private", bool, False),
            recalled=_value(record, "recalled", bool, False),
            not_secret=_value(record, "not_secret", bool, False),
            personal=_value(record, "personal", bool, False),
            user=_user(record),
        )
    except LucidError as error:
        raise LucidError(f"{where}: {error}") from None


def _user(record: dict[str, Any]) -> str:
    places = (record, _metadata(record))
    named = (place.get(key) for place in places for key in ("user_id", "userId"))
    return next((_printable(str(user)) for user in named if user is not None), "")


def _metadata(record: dict[str, Any]) -> dict[str, Any]:
    return record["metadata"] if type(record.get("metadata")) is dict else {}


def _value(record: dict[str, Any], key: str, kind: type, default: Any) -> Any:
    if (value := record.get(key)) is None:
        return default
    if type(value) is not kind:
        expected = {str: "text in quotes", bool: "true or false", list: "a list"}[kind]
        raise LucidError(f'"{key}" must be {expected}')
    return value


def _day(record: dict[str, Any], key: str) -> str | None:
    """Return the day of a date, a timestamp or a number of seconds since 1970."""
    if (value := record.get(key)) in (None, ""):
        return None
    try:
        if type(value) in (int, float):
            return datetime.fromtimestamp(value, UTC).date().isoformat()
        return date.fromisoformat(re.split(r"[T ]", str(value).strip())[0]).isoformat()
    except (ValueError, OverflowError, OSError):
        raise LucidError(f'"{key}" must be a date such as 2027-01-31, not {value!r}') from None


def _from_lucid(record: dict[str, Any]) -> Fact:
    if (kind := _value(record, "kind", str, "").strip().lower() or "fact") not in KINDS:
        raise unknown("kind", kind, KINDS)
    fact_id = str(record.get("id"))
    lead_in = label_of(_value(record, "lead_in", str, ""))
    return Fact(
        fact_id if re.fullmatch(r"[0-9a-f]{12}", fact_id) else "",
        _value(record, "store", str, "").strip().upper(),
        _value(record, "text", str, ""),
        kind,
        as_topic(_value(record, "topic", str, "")),
        _day(record, "created"),
        _day(record, "updated"),
        _day(record, "confirmed"),
        _printable(_value(record, "source", str, "")),
        _printable(_value(record, "session", str, "")),
        _day(record, "expires"),
        _value(record, "pinned", bool, False),
        tuple(_printable(str(other)) for other in _value(record, "supersedes", list, ())),
        context=(lead_in,) if lead_in else (),
        lead_in=lead_in,
    )


def _printable(text: str) -> str:
    return text if text.isprintable() else "".join(filter(str.isprintable, text))


def _from_mem0(record: dict[str, Any]) -> Fact:
    """Return mem0's record as a fact, with a kind or topic if its metadata plainly has one."""
    metadata = _metadata(record)
    kinds = (str(metadata.get(key)).strip().lower() for key in ("kind", "type", "category"))
    categories = record["categories"] if type(record.get("categories")) is list else []
    topics = (metadata.get("topic"), metadata.get("category"), *categories)
    created = _day(record, "created_at")
    return Fact(
        "",
        "",
        _value(record, "memory", str, ""),
        next((kind for kind in kinds if kind in KINDS), "fact"),
        as_topic(next((topic for topic in topics if type(topic) is str), "")),
        created,
        _day(record, "updated_at") or created,
        source="mem0",
        expires=_day(record, "expiration_date"),
    )


_DEFAULT_RESULTS = 20  # what mem0's `get_all()` returns unless it is asked for more
_USERS_NAMED = 10


def select_user(parcel: Parcel, user: str | None) -> Parcel:
    """Return the parcel with only the memories of `user`, or of the one person that it is about.

    Raise LucidError if it is about several people and none is named, or if pages are missing.
    """
    users = Counter(item.user for item in parcel.facts if item.user)
    listed = ", ".join(f"{name[:60]} ({n:,})" for name, n in users.most_common(_USERS_NAMED))
    if user is None and len(users) > 1:
        raise LucidError(
            f"the source holds the memories of {len(users):,} people, such as {listed}: "
            "choose one with `--user`"
        )
    if user is not None and user not in users:
        raise LucidError(f"the source has no user {user[:60]!r}; it has {listed or 'none'}")
    # The pages of one query give one total, and other people's queries need not be whole.
    totals = {page.total for page in parcel.pages if user is None or user in page.users}
    pages = [page for page in parcel.pages if page.total in totals]
    _check_complete(pages)
    selected = replace(parcel, facts=[], left_out=[*parcel.left_out], notes=_doubts(pages))
    for item in parcel.facts:
        if user is None or item.user == user:
            selected.facts.append(item)
        else:
            selected.left_out.append(LeftOut(item.where, f"its user is not {user}"))
    return selected


def _check_complete(pages: list[Page]) -> None:
    total = max((page.total or 0 for page in pages), default=0)
    held = len({record for page in pages for record in page.records})
    linked = [page for page in pages if page.has_next or page.has_previous]
    lacks_an_end = linked and (
        all(page.has_next for page in pages) or all(page.has_previous for page in pages)
    )
    if held < total or lacks_an_end:
        size = f"{held:,} of {total:,} memories" if held < total else "a page of a longer list"
        raise LucidError(
            f"{pages[0].where}: the source holds only {size}. "
            "Save every page, in one file or in one folder, and import that"
        )


def _doubts(pages: list[Page]) -> list[str]:
    if len(pages) == 1 and pages[0].total is None and len(pages[0].records) == _DEFAULT_RESULTS:
        return [
            f"The source holds exactly {_DEFAULT_RESULTS} memories, which is where mem0's "
            "get_all() stops by default. To get any others, export again with a larger top_k."
        ]
    return []
