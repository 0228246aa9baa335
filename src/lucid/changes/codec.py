"""Changes and proposals as plain data, for the journal and for proposals that wait."""

from base64 import b64decode, b64encode
from typing import Any

from lucid.model import (
    Blob,
    Change,
    Choice,
    Fact,
    FactEdit,
    FileEdit,
    MarkEdit,
    Operation,
    Place,
    Proposal,
)
from lucid.storage.metadata import Record, fields_of, from_json


def _present(**values: Any) -> Record:
    return {key: value for key, value in values.items() if value is not None}  # TOML has no null


def fact_record(fact: Fact) -> Record:
    return {"id": fact.id, "store": fact.store, "text": fact.text, **fields_of(fact)}


def fact_from(record: Record) -> Fact:
    return Fact(**from_json(dict(record)))


def _blob_record(blob: Blob) -> Record:
    try:
        return {"text": blob.read().decode(), "executable": blob.executable}
    except UnicodeDecodeError:
        return {"base64": b64encode(blob.read()).decode(), "executable": blob.executable}


def _blob_from(record: Record) -> Blob:
    data = record["text"].encode() if "text" in record else b64decode(record["base64"])
    return Blob.of(data, record.get("executable", False))


def change_records(change: Change) -> list[Record]:
    """A `Reshape` is left out: it is tied to bytes that will have moved on."""
    records = []
    for operation in change:
        match operation:
            case FactEdit(old, new, place):
                sides = _present(before=old and fact_record(old), after=new and fact_record(new))
                records.append(sides | _present(place=place and _present(**place._asdict())))
            case FileEdit(path, was, now):
                blobs = _present(before=was and _blob_record(was), after=now and _blob_record(now))
                records.append({"path": path} | blobs)
            case MarkEdit(key, value):
                records.append(_present(mark=key, value=value))
    return records


def _operation_from(record: Record) -> Operation:
    before, after = record.get("before"), record.get("after")
    if "mark" in record:
        return MarkEdit(record["mark"], record.get("value"))
    if "path" in record:
        return FileEdit(record["path"], before and _blob_from(before), after and _blob_from(after))
    if not before and not after:
        raise ValueError("an edit names no fact")
    place = Place(**record["place"]) if "place" in record else None
    return FactEdit(before and fact_from(before), after and fact_from(after), place)


def change_from(records: list[Record]) -> Change:
    return tuple(map(_operation_from, records))


def proposal_record(proposal: Proposal) -> Record:
    return _present(
        **proposal._asdict()
        | {
            "entries": [fact_record(fact) for fact in proposal.entries],
            "choices": [
                {"label": label, "change": change_records(change)}
                for label, change in proposal.choices
            ],
            "rejection": change_records(proposal.rejection),
            "losses": None,  # the gate works them out on each reading
        }
    )


def proposal_from(record: Record) -> Proposal:
    parsed: Record = {
        "entries": tuple(map(fact_from, record["entries"])),
        "choices": tuple(Choice(c["label"], change_from(c["change"])) for c in record["choices"]),
        "source": record.get("source", "agent"),
        "suggested": record.get("suggested"),
        "skills": tuple(record.get("skills", ())),
        "evidence": tuple(record.get("evidence", ())),
        "rejection": change_from(record.get("rejection", [])),
    }
    return Proposal(**record | parsed)
