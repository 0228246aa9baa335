"""Converts changes and proposals to and from the data of the journal and the review queue.

The typed dictionaries are the stored format. Reading raises ValueError for data that breaks it.
"""

from base64 import b64decode, b64encode
from typing import Any, NotRequired, TypedDict, get_type_hints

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
from lucid.storage.metadata import Record, fields_of


class _StoredBlob(TypedDict, total=False):
    text: str
    base64: str  # instead of `text`, for a file that is not UTF-8
    executable: bool


class _StoredFileEdit(TypedDict):
    path: str
    before: NotRequired[_StoredBlob]
    after: NotRequired[_StoredBlob]


class _StoredFactEdit(TypedDict, total=False):
    before: Fact
    after: Fact
    place: dict[str, str]


class _StoredChoice(TypedDict):
    label: str
    change: list[Record]


def change_records(change: Change) -> list[Record]:
    """Return the change as data. A `Reshape` is left out, since its bytes will have moved on."""
    records = []
    for operation in change:
        match operation:
            case FactEdit(before=old, after=new, place=place):
                record = _present(before=old and _fact_record(old), after=new and _fact_record(new))
                if place is not None:
                    record["place"] = _present(previous=place.previous, following=place.following)
                records.append(record)
            case FileEdit(path=path, before=was, after=now):
                blobs = _present(before=was and _blob_record(was), after=now and _blob_record(now))
                records.append({"path": path} | blobs)
            case MarkEdit(key=key, value=value):
                records.append(_present(mark=key, value=value))
    return records


def change_from(records: object) -> Change:
    """Return the change that `change_records` gave this data for."""
    return tuple(map(_operation_from, _checked(records, list[Record])))


def proposal_record(proposal: Proposal) -> Record:
    """Return the proposal as data, less its losses, which the gate works out on each reading."""
    record = {name: getattr(proposal, name) for name in Proposal.__annotations__}
    record |= {
        "entries": [_fact_record(fact) for fact in proposal.entries],
        "choices": [
            {"label": choice.label, "change": change_records(choice.change)}
            for choice in proposal.choices
        ],
        "rejection": change_records(proposal.rejection),
        "losses": None,
    }
    return _present(**record)


def proposal_from(record: Record) -> Proposal:
    """Return the proposal that `proposal_record` gave this data for."""
    choices = _checked(record.get("choices"), list[_StoredChoice])
    values: Record = {"source": "agent", "suggested": None}
    for name, expected in get_type_hints(Proposal).items():
        if name in record and name not in ("choices", "rejection", "losses", "parts"):
            values[name] = _checked(record[name], expected)
    values["choices"] = tuple(Choice(c["label"], change_from(c["change"])) for c in choices)
    values["rejection"] = change_from(record.get("rejection", []))
    if values["suggested"] not in (None, *range(len(choices))):
        raise ValueError("the suggested choice is not one of the choices")
    try:
        return Proposal(**values)
    except TypeError as missing_field:
        raise ValueError(missing_field) from None


def _checked(data: object, expected: Any) -> Any:
    import msgspec  # Most commands read no stored change, and need not load it.

    return msgspec.convert(data, expected)


def _present(**values: Any) -> Record:
    return {key: value for key, value in values.items() if value is not None}  # TOML has no null


def _fact_record(fact: Fact) -> Record:
    return {"id": fact.id, "store": fact.store, "text": fact.text, **fields_of(fact)}


def _blob_record(blob: Blob) -> Record:
    try:
        return {"text": blob.read().decode(), "executable": blob.executable}
    except UnicodeDecodeError:
        return {"base64": b64encode(blob.read()).decode(), "executable": blob.executable}


def _blob_from(stored: _StoredBlob | None) -> Blob | None:
    if stored is None:
        return None
    if "text" not in stored and "base64" not in stored:
        raise ValueError("a file has no content")
    data = stored["text"].encode() if "text" in stored else b64decode(stored["base64"])
    return Blob.of(data, stored.get("executable", False))


def _operation_from(record: Record) -> Operation:
    if "mark" in record:
        mark = _checked(record, dict[str, str])
        return MarkEdit(mark["mark"], mark.get("value"))
    if "path" in record:
        file = _checked(record, _StoredFileEdit)
        return FileEdit(file["path"], _blob_from(file.get("before")), _blob_from(file.get("after")))
    edit = _checked(record, _StoredFactEdit)
    if "before" not in edit and "after" not in edit:
        raise ValueError("an edit names no fact")
    place = None
    if "place" in edit:
        place = Place(edit["place"].get("previous"), edit["place"].get("following"))
    return FactEdit(edit.get("before"), edit.get("after"), place)
