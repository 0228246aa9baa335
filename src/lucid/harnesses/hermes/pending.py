"""The memory writes that Hermes holds back for approval, one JSON file each."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lucid.model import MAX_REQUEST_BYTES, LucidError, digest
from lucid.storage.disk import decode, describe_failure, encode
from lucid.storage.local import CACHE, Local

PENDING_FOLDER = "pending/memory"
ID_ENDING = "-hermes"
_DECIDED_FOLDER = f"{CACHE}/hermes-decided"
_KEPT_FOR_UNDO = 50
_STORES = {"memory": "MEMORY", "user": "USER"}


class Pending(NamedTuple):
    id: str
    path: Path

    @property
    def mark(self) -> str:
        """Set by the commit that decides it, so that undoing that commit brings it back."""
        return "decided:" + self.id

    def read(self) -> bytes:
        try:
            with self.path.open("rb") as file:
                data = file.read(MAX_REQUEST_BYTES + 1)
        except OSError as error:
            raise LucidError(describe_failure(error)) from None
        if len(data) > MAX_REQUEST_BYTES:
            raise LucidError(f"it is over the limit of {MAX_REQUEST_BYTES >> 20} MB")
        return data


class Step(NamedTuple):
    action: str  # add, replace (a whole entry), patch (only `old_text` in it) or remove
    content: str
    old_text: str  # a part of the entry to change or remove
    matched_entry: str = ""  # the whole entry that `old_text` picked when the write was made


def pending_writes(root: Path, marks: Mapping[str, str]) -> list[Pending]:
    """Oldest first, as later ones may build on them."""
    undone = [
        write for write in _files(Local(root).path(_DECIDED_FOLDER)) if write.mark not in marks
    ]
    return list({write.id: write for write in (*undone, *_files(root / PENDING_FOLDER))}.values())


def _files(folder: Path) -> list[Pending]:
    dated = []
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            with suppress(OSError):  # Hermes may decide one meanwhile
                if entry.name.endswith(".json") and entry.is_file():
                    dated.append((entry.stat().st_mtime_ns, entry.name))
    return [Pending(digest(name) + ID_ENDING, folder / name) for _, name in sorted(dated)]


def parse_write(data: bytes) -> tuple[str, list[Step]]:
    """The store that it is for, and what it does there."""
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


def withdraw(root: Path, write: Pending, keep: bytes | None) -> None:
    """Take a decided write out of Hermes's queue. What is kept comes back on an undo."""
    local = Local(root)
    write.path.unlink(missing_ok=True)
    if keep is not None:
        local.write(f"{_DECIDED_FOLDER}/{write.path.name}", keep)
    for old in _files(local.path(_DECIDED_FOLDER))[:-_KEPT_FOR_UNDO]:
        old.path.unlink(missing_ok=True)
