"""The writes that agents hold back until a person approves them, one JSON file each."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lucid.harnesses.base import Adapter
from lucid.harnesses.registry import adapters_of
from lucid.model import MAX_REQUEST_BYTES, LucidError, Settings, digest
from lucid.storage.disk import describe_failure
from lucid.storage.local import CACHE, Local

_KEPT_FOR_UNDO = 50


class Pending(NamedTuple):
    """A write that waits in an agent's queue."""

    id: str
    path: Path
    adapter: Adapter

    @property
    def mark(self) -> str:
        """Return the mark that a decision sets, so that an undo brings the write back."""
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
    """One operation of a waiting write."""

    action: str  # add, replace (a whole entry), patch (only `old_text` in it) or remove
    content: str
    old_text: str  # a part of the entry to change or remove
    matched_entry: str = ""  # the whole entry that `old_text` picked when the write was made


def pending_writes(root: Path, settings: Settings, marks: Mapping[str, str]) -> list[Pending]:
    """Return each agent's waiting writes, oldest first, as later ones may build on them."""
    writes = []
    for adapter in adapters_of(settings):
        if adapter.write_queue:
            decided = _files(Local(root).path(_decided_folder(adapter)), adapter)
            writes += [write for write in decided if write.mark not in marks]  # those undone
            writes += _files(root / adapter.write_queue, adapter)
    return list({write.id: write for write in writes}.values())


def _decided_folder(adapter: Adapter) -> str:
    return f"{CACHE}/{adapter.name}-decided"


def _files(folder: Path, adapter: Adapter) -> list[Pending]:
    dated = []
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            with suppress(OSError):  # the agent may decide one meanwhile
                if entry.name.endswith(".json") and entry.is_file():
                    dated.append((entry.stat().st_mtime_ns, entry.name))
    names = (name for _, name in sorted(dated))
    return [Pending(f"{digest(name)}-{adapter.name}", folder / name, adapter) for name in names]


def withdraw(root: Path, write: Pending, keep: bytes | None) -> None:
    """Take a decided write out of its agent's queue. What is kept comes back on an undo."""
    local, decided = Local(root), _decided_folder(write.adapter)
    write.path.unlink(missing_ok=True)
    if keep is not None:
        local.write(f"{decided}/{write.path.name}", keep)
    for old in _files(local.path(decided), write.adapter)[:-_KEPT_FOR_UNDO]:
        old.path.unlink(missing_ok=True)
