"""Keeps the last dream on this machine, so that dreaming an unchanged brain costs next to nothing.

A fact or a file that the brain holds is kept as a reference to it. A dream that would put private
text or a credential on disk is not kept.
"""

import hashlib
import os
from base64 import b64decode, b64encode
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from functools import cache
from pathlib import Path
from typing import Any

from lucid.model import (
    Blob,
    Choice,
    Fact,
    FactEdit,
    FileEdit,
    Loss,
    MarkEdit,
    Operation,
    Place,
    Proposal,
    Reshape,
    Snapshot,
    digest,
)
from lucid.storage.folder import SINGLE_FILES, SKILL_FILE, signature, signatures
from lucid.workspace.loader import Workspace
from lucid.workspace.waivers import IGNORE_FILE
from lucid.workspace.watcher import state_paths

_NAME = "dream"
_FACT_FIELDS = tuple(field.name for field in fields(Fact))
_PLAIN = (
    "id",
    "kind",
    "sure",
    "title",
    "reason",
    "suggested",
    "separable",
    "source",
    "probability",
)
_NOT_READ = ("__pycache__", ".git", "node_modules")
_NO_FACT = Fact("", "", "")


class DreamCache:
    """The last dream, if the brain and the other `inputs` are as they were then."""

    def __init__(self, workspace: Workspace, *inputs: object) -> None:
        self._local, self._snapshot = workspace.local, workspace.load()
        key = hashlib.sha256(repr((code_version(), workspace.settings, inputs)).encode())
        for part in _contents(workspace, self._snapshot):
            key.update(hashlib.sha1(part, usedforsecurity=False).digest())
        self._key = key.hexdigest()

    def get(self) -> list[Proposal] | None:
        """Return the proposals, or None if there are none to be had."""
        match self._local.cached(_NAME):
            case [self._key, list(records)]:
                with suppress(KeyError, TypeError, ValueError):  # a damaged cache is no cache
                    return list(map(self._proposal, records))
        return None

    def put(self, proposals: Sequence[Proposal]) -> None:
        """Keep the proposals, unless one of them must stay off the disk."""
        keepable = all(map(self._may_keep, proposals))
        self._local.cache(
            _NAME, [self._key, list(map(self._record, proposals))] if keepable else []
        )

    def _may_keep(self, proposal: Proposal) -> bool:
        operations = [operation for choice in proposal.choices for operation in choice.change]
        if proposal.kind == "secret" and any(isinstance(op, Reshape) for op in operations):
            return False
        return not any(map(self._snapshot.is_private, proposal.entries))

    def _record(self, proposal: Proposal) -> dict[str, Any]:
        operations = (op for choice in proposal.choices for op in choice.change)
        paths = {
            op.before.id: op.path for op in operations if isinstance(op, FileEdit) and op.before
        }
        return {name: getattr(proposal, name) for name in _PLAIN} | {
            "entries": list(map(self._fact_record, proposal.entries)),
            "choices": [
                [choice.label, [self._operation_record(op, paths) for op in choice.change]]
                for choice in proposal.choices
            ],
            "rejection": [self._operation_record(op, paths) for op in proposal.rejection],
            "skills": proposal.skills,
            "evidence": proposal.evidence,
            "losses": [[loss.terms, loss.readers, loss.new_readers] for loss in proposal.losses],
        }

    def _proposal(self, record: dict[str, Any]) -> Proposal:
        return Proposal(
            **{name: record[name] for name in _PLAIN},
            entries=tuple(map(self._fact, record["entries"])),
            choices=tuple(
                Choice(label, tuple(map(self._operation, change)))
                for label, change in record["choices"]
            ),
            rejection=tuple(map(self._operation, record["rejection"])),
            skills=tuple(record["skills"]),
            evidence=tuple(record["evidence"]),
            losses=tuple(Loss(*map(tuple, loss)) for loss in record["losses"]),
        )

    def _fact_record(self, fact: Fact) -> dict[str, Any]:
        base = self._snapshot.by_id.get(fact.id, _NO_FACT)
        changed = (name for name in _FACT_FIELDS if getattr(fact, name) != getattr(base, name))
        return {name: getattr(fact, name) for name in ("id", *changed)}

    def _fact(self, record: dict[str, Any]) -> Fact:
        base = self._snapshot.by_id.get(record["id"], _NO_FACT)
        values: dict[str, Any] = {
            k: tuple(value) if isinstance(value, list) else value for k, value in record.items()
        }
        return replace(base, **values) if len(values) > 1 else base

    def _operation_record(self, operation: Operation, paths: dict[str, str]) -> list[Any]:
        if isinstance(operation, FactEdit):
            sides = [
                fact and self._fact_record(fact) for fact in (operation.before, operation.after)
            ]
            place = operation.place
            return ["fact", *sides, place and [place.previous, place.following]]
        if isinstance(operation, FileEdit):
            blobs = (operation.before, operation.after)
            return ["file", operation.path, *(blob and _blob_record(blob, paths) for blob in blobs)]
        if isinstance(operation, MarkEdit):
            return ["mark", operation.key, operation.value]
        was = operation.before
        now = {
            p: data != was.get(p) and b64encode(data).decode()
            for p, data in operation.after.items()
        }
        return ["shape", operation.store, now, operation.is_whole]

    def _operation(self, record: list[Any]) -> Operation:
        match record:
            case ["fact", old, new, place]:
                before, after = (side and self._fact(side) for side in (old, new))
                return FactEdit(before, after, place and Place(*place))
            case ["file", path, old, new]:
                return FileEdit(path, old and self._blob(*old), new and self._blob(*new))
            case ["mark", key, value]:
                return MarkEdit(key, value)
        _, store, changed, is_whole = record
        was = self._snapshot.stores[store].files
        now = {p: was[p] if data is False else b64decode(data) for p, data in changed.items()}
        return Reshape(store, was, now, is_whole)

    def _blob(self, blob_id: str, executable: bool, path: str | None, data: str) -> Blob:
        if path is None:
            return Blob.of(b64decode(data), executable)
        return Blob(blob_id, lambda: self._snapshot.files[path].read(), executable)


def _blob_record(blob: Blob, paths: dict[str, str]) -> list[Any]:
    path = paths.get(blob.id)
    return [blob.id, blob.executable, path, "" if path else b64encode(blob.read()).decode()]


@cache
def code_version() -> str:
    """Return a text that changes whenever Lucid's code, weights or word lists do."""
    return hashlib.sha256("".join(_file_signatures(Path(__file__).parents[1])).encode()).hexdigest()


def _contents(workspace: Workspace, snapshot: Snapshot) -> Iterator[bytes]:
    """Yield what a dream reads besides the skills: the stores, and the times of other files."""
    yield repr(sorted(snapshot.marks.items())).encode()
    for store in snapshot.stores.values():
        yield repr((store.problem, list(store.files))).encode()
        yield from store.files.values()
    top = workspace.project.top if workspace.project else workspace.home
    others = (top / IGNORE_FILE, *(workspace.root / path for path in SINGLE_FILES))
    yield ascii((state_signatures(workspace), signatures(others))).encode()


def state_signatures(workspace: Workspace) -> dict[str, str]:
    """Return a value that changes with a commit, a label, a decision or a waiting write."""
    return signatures(workspace.root / path for path in state_paths(workspace))


def library_version(workspace: Workspace) -> str:
    """Return a text that changes with any file of the brain's skills, or a project's SKILL.md."""
    folders = workspace.folder.found_skills.values()
    found = signatures(f"{folder}/{SKILL_FILE}" for folder in folders)
    return digest(ascii((list(_file_signatures(workspace.root / "skills")), found)))


def _file_signatures(top: Path) -> Iterator[str]:
    """Yield the name, size and times of each file below a folder, through each link only once."""
    waiting, seen = [str(top)], set()
    while waiting:
        with suppress(OSError), os.scandir(waiting.pop()) as entries:
            for entry in entries:
                if entry.name in _NOT_READ or (entry.is_symlink() and not os.path.exists(entry)):
                    continue
                status = entry.stat()
                if not entry.is_dir():
                    yield entry.path + signature(status)
                elif (status.st_dev, status.st_ino) not in seen:
                    seen.add((status.st_dev, status.st_ino))
                    waiting.append(entry.path)
