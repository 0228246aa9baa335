"""The form of a plan, which is a model's answer to the brief, and how one is read."""

import json
import re
from typing import Any, Literal, get_args

import msgspec

from lucid.model import MAX_REQUEST_BYTES, LucidError

MOST_PROPOSALS = 500
_OPENING = re.compile(r'(?<!\\)"proposals"\s*:\s*\[')
_MOST_OPENINGS = 20
Kind = Literal["merge", "overlap", "contradiction", "stale", "rewrite"]


class PlanEdit(msgspec.Struct, forbid_unknown_fields=True):
    """Rewrites, removes or moves the fact with that id, or with no id adds one.

    An unknown key is refused, since without its edit the rest of a proposal means something else.
    """

    id: str | None = None
    text: str | None = None
    remove: bool | None = None
    store: str | None = None


class PlanItem(msgspec.Struct):
    """One proposal of a plan."""

    kind: Kind
    why: str = ""
    facts: list[str] = []
    edits: list[PlanEdit] = []


def _object(**properties: object) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


_TEXT = {"type": "string"}
# It is written out, since strict structured output takes no optional key and no reference.
_EDIT = {
    "anyOf": [
        _object(id=_TEXT, text=_TEXT),
        _object(id=_TEXT, remove={"type": "boolean"}),
        _object(id=_TEXT, store=_TEXT),
        _object(text=_TEXT, store=_TEXT),
    ]
}
_ITEM = _object(
    kind={"type": "string", "enum": list(get_args(Kind))},
    why=_TEXT,
    facts={"type": "array", "items": _TEXT},
    edits={"type": "array", "items": _EDIT},
)
SCHEMA = _object(proposals={"type": "array", "items": _ITEM})


def read_plan(text: str) -> list[PlanItem | str]:
    """Return each proposal of a plan or, for one that is malformed, what is wrong with it.

    Words or a code fence around the JSON are passed over. Raise LucidError if there is no plan.
    """
    if len(text) > MAX_REQUEST_BYTES:
        raise LucidError(f"a plan is at most {MAX_REQUEST_BYTES >> 20} MB")
    items = _proposals_in(text)
    if len(items) > MOST_PROPOSALS:
        raise LucidError(f"a plan has at most {MOST_PROPOSALS} proposals, not {len(items):,}")
    return list(map(_item, items))


def _proposals_in(text: str) -> list[object]:
    """Return the last list of proposals that has any.

    A model may think aloud or repeat the brief's example before its answer, and go on after it.
    """
    openings = [found.start() for found in _OPENING.finditer(text)]
    for start in reversed(openings[-_MOST_OPENINGS:]):
        try:
            items, _ = json.JSONDecoder(strict=False).raw_decode(text, text.index("[", start))
        except (ValueError, RecursionError) as error:
            cause = error if isinstance(error, json.JSONDecodeError) else "it is nested too deeply"
            raise LucidError(f"the plan cannot be read: {cause}") from None
        if items:
            return list(items)
    if openings:
        return []
    raise LucidError('the plan cannot be read: it holds no JSON object with a list "proposals"')


def _item(record: object) -> PlanItem | str:
    if isinstance(record, dict):
        record = {key: value for key, value in record.items() if value is not None}
        if isinstance(record.get("kind"), str):
            record["kind"] = record["kind"].strip().casefold()
    try:
        return msgspec.convert(record, PlanItem)
    except (msgspec.ValidationError, UnicodeError) as error:
        return f"it does not fit the schema: {error}"
