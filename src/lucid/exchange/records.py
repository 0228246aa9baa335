"""Facts as JSON: Lucid's own lines, and mem0's results."""

import json
import re
from collections.abc import Iterator
from datetime import UTC, date, datetime
from typing import Any

from lucid.exchange.parcel import Incoming, Parcel
from lucid.model import KINDS, Fact, LucidError, StoreSpec
from lucid.storage.formats.outline import as_topic
from lucid.storage.metadata import DEFAULTS
from lucid.storage.tables import unknown

_LISTS = ("results", "memories", "facts")
_BETWEEN_VALUES = re.compile(r"[\s,]*")
_DECODER = json.JSONDecoder()


def as_line(fact: Fact, spec: StoreSpec, not_secret: bool) -> str:
    record = {name: getattr(fact, name) for name in ("id", "store", "text", *DEFAULTS)}
    flags = {"private": spec.private, "recalled": not spec.always, "not_secret": not_secret}
    line = json.dumps(record | {name: True for name in flags if flags[name]}, ensure_ascii=False)
    # Some readers of lines break at these too.
    return re.sub("[\x85\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", line) + "\n"


def is_export(data: bytes) -> bool:
    """Whether a file starts as `as_line` would have it, or holds nothing."""
    return not data.strip() or re.match(rb'\{"id": "\w+", "store": ', data) is not None


def free_texts(fact: Fact) -> Iterator[str]:
    """The fields of a record that could hold a credential."""
    return filter(None, (fact.text, fact.topic, fact.source, fact.session, *fact.supersedes))


def read_records(content: str, name: str) -> Parcel:
    parcel = Parcel()
    for line, record in _records(content, name):
        where = f"{name}, line {line}"
        try:
            parcel.facts.append(_incoming(record, where))
        except LucidError as error:
            raise LucidError(f"{where}: {error}") from None
    return parcel


def _records(content: str, name: str) -> Iterator[tuple[int, Any]]:
    """Each record with its line, from JSON lines or from one document that lists them."""
    lines = [(n, line) for n, line in enumerate(content.split("\n"), 1) if line.strip()]
    a_line_each = len(lines) > 1 and all(line.lstrip()[0] == "{" for _, line in lines[:2])
    a_line_each = a_line_each and not lines[0][1].rstrip().endswith(("[", "{", ","))
    for first, text in lines if a_line_each or not lines else [(1, content)]:
        try:
            value = json.loads(text)
        except json.JSONDecodeError as error:
            line = first + error.lineno - 1
            raise LucidError(f"{name}, line {line}: not valid JSON: {error.msg}") from None
        except (RecursionError, ValueError):
            raise LucidError(f"{name}, line {first}: the JSON is too deep or too long") from None
        is_wrapper = type(value) is dict and not _is_record(value)
        keys = [key for key in _LISTS if is_wrapper and type(value.get(key)) is list]
        if keys or type(value) is list:
            opening = re.search(rf'"{keys[0]}"\s*:\s*\[' if keys else r"\[", text)
            yield from _listed(text, opening.end() if opening else len(text), first)
        else:
            yield first, value


def _listed(text: str, at: int, line: int) -> Iterator[tuple[int, Any]]:
    counted = 0
    while (gap := _BETWEEN_VALUES.match(text, at)) and text[gap.end() : gap.end() + 1] not in "]":
        line += text.count("\n", counted, gap.end())
        counted = gap.end()
        value, at = _DECODER.raw_decode(text, counted)
        yield line, value


def _is_record(value: Any) -> bool:
    return type(value) is dict and ("text" in value or "memory" in value)


def _incoming(record: Any, where: str) -> Incoming:
    if type(record) is str:
        record = {"text": record}
    if not _is_record(record):
        raise LucidError('expected an object with a "text", or with a "memory" as mem0 writes it')
    if "text" not in record:
        return Incoming(_from_mem0(record), where)
    flags = (_value(record, key, bool, False) for key in ("private", "recalled", "not_secret"))
    return Incoming(_from_lucid(record), where, *flags)


def _value(record: dict[str, Any], key: str, kind: type, default: Any) -> Any:
    if (value := record.get(key)) is None:
        return default
    if type(value) is not kind:
        expected = {str: "text in quotes", bool: "true or false", list: "a list"}[kind]
        raise LucidError(f'"{key}" must be {expected}')
    return value


def _day(record: dict[str, Any], key: str) -> str | None:
    """The day of a date, a timestamp or seconds since 1970."""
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
    )


def _printable(text: str) -> str:
    return text if text.isprintable() else "".join(filter(str.isprintable, text))


def _from_mem0(record: dict[str, Any]) -> Fact:
    """mem0's metadata is free-form, so only what plainly is a kind or a topic is taken."""
    metadata = record["metadata"] if type(record.get("metadata")) is dict else {}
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
