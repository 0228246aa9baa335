"""`.lucid/`: the format version, a JSON line for each fact, and the marks. No fact's text."""

import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import MISSING, fields
from functools import lru_cache
from operator import attrgetter
from typing import Any

from lucid.model import Fact, LucidError, digest
from lucid.storage.folder import VERSION_FILE, Source
from lucid.storage.stretches import changed_stretch

FORMAT_VERSION = 1
METADATA_FOLDER = ".lucid/facts"
MARKS_FILE = ".lucid/marks.jsonl"

DEFAULTS = {f.name: f.default for f in fields(Fact) if f.default is not MISSING and f.compare}
_values = attrgetter(*DEFAULTS)
_TYPES = dict.fromkeys(("id", "hash", *DEFAULTS), str) | {"pinned": bool, "supersedes": list}
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode

Record = dict[str, Any]


def metadata_path(store: str) -> str:
    return f"{METADATA_FOLDER}/{store}.jsonl"


def check_version(source: Source) -> None:
    """Raise LucidError if the brain has a newer format than this Lucid reads."""
    written = (source.read(VERSION_FILE) or b"1").decode("utf-8-sig", "replace").strip()
    if not written.isdecimal():
        raise LucidError(f"{VERSION_FILE} should hold a format version, such as {FORMAT_VERSION}")
    if int(written) > FORMAT_VERSION:
        raise LucidError(
            f"this brain has format version {written}, and this Lucid reads up to version "
            f"{FORMAT_VERSION}: upgrade Lucid"
        )


def fields_of(fact: Fact) -> Record:
    """Return the metadata that differs from a new fact's."""
    pairs = zip(DEFAULTS.items(), _values(fact), strict=True)
    return {name: value for (name, default), value in pairs if value != default}


def from_json(record: Record) -> Record:
    """Return a record that was read from JSON, with its list as a tuple."""
    if "supersedes" in record:
        record["supersedes"] = tuple(record["supersedes"])
    return record


def _json_lines(data: bytes) -> list[Any]:
    """Return the lines that parse. The last commit stands in for any that do not."""
    lines = data.decode("utf-8-sig", "replace").strip().split("\n")
    with suppress(ValueError):
        return list(json.loads(f"[{','.join(lines)}]"))
    values = []
    for line in lines:
        with suppress(ValueError):
            values.append(json.loads(line))
    return values


def parse_records(data: bytes) -> list[Record]:
    """Return the records of a metadata file, less those that are damaged."""
    return [
        from_json(record)
        for record in _json_lines(data)
        if type(record) is dict
        and record.get("id")
        and "hash" in record
        and list(map(type, record.values())) == list(map(_TYPES.get, record))
    ]


@lru_cache(maxsize=2**17)
def _record_line(fact: Fact) -> bytes:
    return _encode({"id": fact.id, "hash": digest(fact.text), **fields_of(fact)}).encode()


# By store, the facts that were last read or rendered, and their lines. Even to hash all is slow.
_known_lines: dict[str, tuple[Sequence[Fact], Sequence[bytes]]] = {}


def keep_lines(facts: Sequence[Fact], lines: Sequence[bytes]) -> None:
    """Note the line that each of a store's facts was read from, to save rendering it again."""
    # An editor or git may have given the file a byte order mark, or other line ends.
    if facts and lines[0].startswith(b"{") and lines[0].endswith(b"}"):
        _known_lines[facts[0].store] = (facts, lines)


def render_records(facts: Iterable[Fact]) -> bytes:
    """Return the metadata file of one store's facts."""
    new = tuple(facts)
    if not new:
        return b""
    old, old_lines = _known_lines.get(new[0].store, ((), ()))
    in_old, in_new = changed_stretch(old, new)
    lines = list(old_lines)
    lines[in_old] = map(_record_line, new[in_new])
    _known_lines[new[0].store] = (new, lines)
    return b"\n".join([*lines, b""])


def recorded_constraints(data: bytes) -> list[str]:
    """Return the ids of the constraints, without parsing every line."""
    lines = b"\n".join(line for line in data.split(b"\n") if b'"constraint"' in line)
    return [record["id"] for record in parse_records(lines) if record.get("kind") == "constraint"]


def parse_marks(data: bytes) -> dict[str, str]:
    pairs = (pair for pair in _json_lines(data) if type(pair) is list and len(pair) == 2)
    return {key: value for key, value in pairs if type(key) is type(value) is str}


def render_marks(marks: Mapping[str, str]) -> bytes:
    return "".join(_encode(pair) + "\n" for pair in sorted(marks.items())).encode()
