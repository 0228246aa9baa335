"""Reads the memory writes that Hermes holds back for approval, and erases text from them."""

import json
from typing import Any

from lucid.harnesses.base import Erasure
from lucid.harnesses.write_queue import Step
from lucid.model import LucidError
from lucid.storage.disk import decode, encode

_STORES = {"memory": "MEMORY", "user": "USER"}
_SHORTEST_PART = 8  # In bytes. A shorter piece of a fact turns up by chance.


def parse_write(data: bytes) -> tuple[str, list[Step]]:
    """Return the store that the write is for, and what it does there."""
    try:
        record = json.loads(decode(data, "it"))
    except (ValueError, RecursionError) as error:
        raise LucidError(f"it is not valid JSON: {error}") from None
    payload = record.get("payload") if isinstance(record, dict) else None
    if not isinstance(payload, dict):
        raise LucidError("it has no payload")
    if (target := str(payload.get("target") or "memory")) not in _STORES:
        raise LucidError(f"its target is {target[:40]!r}, not memory or user")
    operations = payload.get("operations") if payload.get("action") == "batch" else [payload]
    if not operations or not isinstance(operations, list):
        raise LucidError("its batch has no operations")
    return _STORES[target], list(map(_step, operations))


def _step(operation: object) -> Step:
    fields = operation if isinstance(operation, dict) else {}
    action, content, old_text, matched = (fields.get(name) or "" for name in Step._fields)
    content = content or fields.get("new_text") or ""
    if action not in ("add", "replace", "patch", "remove"):
        raise LucidError(f"its action is {str(action)[:40]!r}, not add, replace, patch or remove")
    if not (isinstance(content, str) and isinstance(old_text, str) and isinstance(matched, str)):
        raise LucidError("its content is not text")
    encode(content + old_text + matched)
    cuts_words = action == "patch" and "" in (fields.get("content"), fields.get("new_text"))
    if action != "remove" and not (content.strip() or cuts_words):
        raise LucidError(f"its {action} has no content")
    if action != "add" and not old_text.strip():
        raise LucidError(f"it does not say what to {action}")
    return Step(action, content, old_text.strip(), matched.strip())


def erased_write(data: bytes, erasure: Erasure, marker: str) -> bytes | None:
    """Return a batch without its steps about the erased fact, or None for any other such write."""

    def is_about(step: Any) -> bool:
        part = str(step.get("old_text") or "").strip() if isinstance(step, dict) else ""
        picks_it = len(part.encode()) >= _SHORTEST_PART and any(part in t for t in erasure.texts)
        return picks_it or erasure.is_in_record(step)

    try:
        record = json.loads(data)
    except ValueError:
        return erasure.scrubbed_bytes(data)
    match record:
        case {"payload": {"operations": list(operations)} as payload}:
            if others := [step for step in operations if not is_about(step)]:
                if others == operations and not erasure.is_in_record(record):
                    return data
                # The summary quotes the start of each step.
                left = record | {"summary": marker, "payload": payload | {"operations": others}}
                return json.dumps(left, ensure_ascii=False, indent=2).encode()
            return None if operations else data
        case {"payload": payload} if is_about(payload):
            return None
    return None if erasure.is_in_record(record) else data
