"""Reads and writes facts as JSON: Lucid's own lines, and the results of memory services."""

import json
import re
from collections.abc import Iterator, Mapping
from types import ModuleType
from typing import Any, NamedTuple

from lucid.exchange import hindsight, zep
from lucid.exchange.fields import day_of, metadata_of, printable, total_of, user_of, value_of
from lucid.exchange.parcel import Incoming, LeftOut, Page, Parcel, introduction, is_personal
from lucid.model import KINDS, Fact, LucidError, StoreSpec
from lucid.storage.formats.context import label_of
from lucid.storage.formats.outline import as_topic
from lucid.storage.metadata import DEFAULTS
from lucid.storage.toml import unknown
from lucid.text.credentials import secrets_in, secrets_in_fact
from lucid.text.secrets import Secret

_LISTS = ("results", "memories", "facts")
_SERVICE_LISTS = ("items", "edges")  # any JSON may have these, so their records must be known too
_SERVICES = (hindsight, zep)
_BETWEEN_VALUES = re.compile(r"[\s,:]*")
_DECODER, _ENCODER = json.JSONDecoder(), json.JSONEncoder(ensure_ascii=False)
_OTHER_LINE_ENDS = re.compile("[\x85\u2028\u2029]")  # Some readers of lines break at these too.


def as_line(fact: Fact, spec: StoreSpec, not_secret: bool) -> str:
    """Return the fact as one line of JSON."""
    record = {name: getattr(fact, name) for name in ("id", "store", "text", *DEFAULTS)}
    record |= {"personal": True} if is_personal(spec) else {}
    if opening := introduction(fact):
        record["lead_in"] = opening
    flags = {"private": spec.private, "recalled": not spec.always, "not_secret": not_secret}
    line = _ENCODER.encode(record | {name: True for name in flags if flags[name]})
    if not line.isascii():
        line = _OTHER_LINE_ENDS.sub(lambda found: f"\\u{ord(found[0]):04x}", line)
    return line + "\n"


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
                continue
            parcel.facts.append(_incoming(item.data, f"{name}, line {item.line}"))
            service = _service_of(item.data)
            if service and service.DOUBT not in parcel.notes:
                parcel.notes.append(service.DOUBT)
    return parcel


def check_json(content: str, name: str) -> None:
    """Raise LucidError if the text is empty, or is not whole JSON."""
    if not list(_values(content, name, line=1, start=0)):
        raise LucidError(f"{name} is empty: save that page again")


def _service_of(record: Any) -> ModuleType | None:
    """Return the module that reads the record, if it is Hindsight's or Zep's."""
    readers = (each for each in _SERVICES if type(record) is dict and each.is_record(record))
    return next(readers, None)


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
            raise LucidError(f"{name}, line {place}: not valid JSON: {_cause(error)}") from None
        except (RecursionError, ValueError):
            raise LucidError(f"{name}, line {line}: the JSON is too deep or too long") from None
        yield _Value(data, line, start)


def _cause(error: json.JSONDecodeError) -> str:
    """Return what is wrong, in plain words if it is one of the usual slips of a hand edit."""
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if rest.startswith("```"):
        return "take out the ``` lines of the Markdown code block"
    if rest.startswith(("//", "/*", "#")):
        return "take out the comment"
    if re.match(r",\s*[]}]", before[-1:] + rest) or re.match(r",\s*[]}]", rest):
        return "take out the comma before the closing bracket"
    return error.msg


def _items(content: str, name: str, value: _Value) -> Iterator[_Value]:
    return _values(content, name, value.line, value.start + 1, closing="]")


def _list_key(data: Any) -> str:
    """Return the key under which a page lists its records, or "" if `data` is no page."""
    if type(data) is not dict or _is_record(data):
        return ""
    for key in _SERVICE_LISTS:
        records = data.get(key)
        if type(records) is list and (not records or any(map(_service_of, records))):
            return key
    return next((key for key in _LISTS if type(data.get(key)) is list), "")


def _page(content: str, name: str, page: _Value, key: str) -> Parcel:
    members = list(_values(content, name, page.line, page.start + 1, closing="}"))
    by_key = {label.data: value for label, value in zip(members[::2], members[1::2], strict=True)}
    items = list(_items(content, name, by_key[key]))
    parcel = Parcel([_incoming(item.data, f"{name}, line {item.line}") for item in items])
    where = f"{name}, line {page.line}"
    service = _service_of(items[0].data) if items else None
    total = total_of(page.data)
    if service is hindsight and total is not None:
        parcel.pages.append(hindsight.page_of(page.data[key], total, where))
        return parcel
    if service:
        parcel.notes.append(service.DOUBT)
    ids = (item.data.get("id") if type(item.data) is dict else None for item in items)
    parcel.pages.append(
        Page(
            where,
            frozenset(str(i or f"{name} {item.start}") for i, item in zip(ids, items, strict=True)),
            frozenset(fact.user for fact in parcel.facts),
            total,
            has_previous=bool(page.data.get("previous")),
            has_next=bool(page.data.get("next") or page.data.get("next_cursor")),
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
    if service := _service_of(record):
        incoming: Incoming = service.incoming(record, where)
        return incoming
    if not _is_record(record):
        expected = 'an object with a "text", or a memory as mem0, Hindsight or Zep writes it'
        raise LucidError(f"{where}: expected {expected}")
    try:
        if "text" not in record:
            return Incoming(_from_mem0(record), where, user=user_of(record))
        return Incoming(
            _from_lucid(record),
            where,
            private=value_of(record, "private", bool, False),
            recalled=value_of(record, "recalled", bool, False),
            not_secret=value_of(record, "not_secret", bool, False),
            personal=value_of(record, "personal", bool, False),
            user=user_of(record),
        )
    except LucidError as error:
        raise LucidError(f"{where}: {error}") from None


def _from_lucid(record: dict[str, Any]) -> Fact:
    kind = value_of(record, "kind", str, "").strip().lower() or "fact"
    if kind not in KINDS:
        raise unknown("kind", kind, KINDS)
    fact_id = str(record.get("id"))
    lead_in = label_of(value_of(record, "lead_in", str, ""))
    return Fact(
        fact_id if re.fullmatch(r"[0-9a-f]{12}", fact_id) else "",
        value_of(record, "store", str, "").strip().upper(),
        value_of(record, "text", str, ""),
        kind,
        as_topic(value_of(record, "topic", str, "")),
        day_of(record, "created"),
        day_of(record, "updated"),
        day_of(record, "confirmed"),
        printable(value_of(record, "source", str, "")),
        printable(value_of(record, "session", str, "")),
        day_of(record, "expires"),
        value_of(record, "pinned", bool, False),
        tuple(printable(str(other)) for other in value_of(record, "supersedes", list, ())),
        context=(lead_in,) if lead_in else (),
        lead_in=lead_in,
    )


def _from_mem0(record: dict[str, Any]) -> Fact:
    """Return mem0's record as a fact, with a kind or topic if its metadata plainly has one."""
    metadata = metadata_of(record)
    kinds = (str(metadata.get(key)).strip().lower() for key in ("kind", "type", "category"))
    categories = record["categories"] if type(record.get("categories")) is list else []
    topics = (metadata.get("topic"), metadata.get("category"), *categories)
    created = day_of(record, "created_at")
    return Fact(
        "",
        "",
        value_of(record, "memory", str, ""),
        next((kind for kind in kinds if kind in KINDS), "fact"),
        as_topic(next((topic for topic in topics if type(topic) is str), "")),
        created,
        day_of(record, "updated_at") or created,
        source="mem0",
        expires=day_of(record, "expiration_date"),
    )
