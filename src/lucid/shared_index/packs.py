"""Reads the working folder for a search without parsing a large store that is only recalled.

Such a store has a pack in the brain's cache, which is made from its files and used only while they
are unchanged. Facts that were appended since get a small second pack, so that remembering
something does not cost the next search a whole new one.
"""

import hashlib
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import NoReturn

from lucid.model import NOT_SECRET, Fact, LucidError, Snapshot, Store, StoreSpec, digest
from lucid.shared_index.pack import Pack, packed
from lucid.storage.folder import WorkingFiles, signature
from lucid.storage.formats.delimited import DELIMITER
from lucid.storage.local import CACHE
from lucid.storage.metadata import MARKS_FILE, metadata_path, parse_marks
from lucid.storage.scan_cache import rules_version
from lucid.storage.store_reader import StoreReader, draft_of
from lucid.workspace.loader import Workspace

SMALLEST_PACKED = 100_000  # bytes; a smaller store is parsed as quickly as a pack is opened
_LONGEST_TAIL = 200_000  # bytes


@dataclass(frozen=True)
class PackedSnapshot(Snapshot):
    """The working folder, in which the stores that have packs seem to be empty."""

    packs: tuple[Pack, ...] = ()

    def has(self, fact_id: str) -> bool:
        return super().has(fact_id) or any(pack.has(fact_id) for pack in self.packs)

    def line_of(self, fact: Fact) -> int | None:
        """Return the line of a fact that a search has found in a pack."""
        return next((pack.lines[fact.id] for pack in self.packs if fact.id in pack.lines), None)


class _EditedError(Exception):
    """A store has facts without metadata, and only the whole brain can tell what they were."""


def _give_up(drafts: object) -> NoReturn:
    raise _EditedError


class Packs:
    """Keeps the packs open between searches, and makes those that are missing or old."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._open: dict[str, tuple[str, list[Pack]]] = {}  # by store, with its files' state
        self._reader: tuple[object, StoreReader] = (None, StoreReader({}))

    def snapshot(self) -> Snapshot:
        """Return the working folder, as a PackedSnapshot if any store is large enough."""
        workspace = self._workspace
        specs = workspace.settings.stores
        marks = parse_marks(workspace.folder.read(MARKS_FILE) or b"")
        packs = [pack for spec in specs.values() for pack in self._packs_of(spec, marks)]
        if not packs:
            return workspace.load()
        empty = {pack.store: Store(specs[pack.store]) for pack in packs}
        others = {name: spec for name, spec in specs.items() if name not in empty}
        if self._reader[0] != others:
            self._reader = (others, StoreReader(others))
        try:
            read = self._reader[1].read(workspace.folder, _give_up)
        except _EditedError:
            read = workspace.load().stores
        stores = {name: empty.get(name) or read[name] for name in specs}
        return PackedSnapshot(stores, WorkingFiles(workspace.folder), marks, tuple(packs))

    def _packs_of(self, spec: StoreSpec, marks: Mapping[str, str]) -> list[Pack]:
        if spec.always or spec.format != "delimited" or spec.name in self._workspace.closed:
            return []
        files = _PackFiles(self._workspace, spec, marks)
        if spec.name not in self._open or self._open[spec.name][0] != files.state:
            packs = files.current() if files.state else []
            self._open[spec.name] = (files.state, packs if all(p.arrays for p in packs) else [])
        return self._open[spec.name][1]


class _PackFiles:
    """One store's two packs on disk. Each says from which state of the store's files it is."""

    def __init__(self, workspace: Workspace, spec: StoreSpec, marks: Mapping[str, str]) -> None:
        self._workspace, self._spec, self._marks = workspace, spec, marks
        self._paths = (spec.path, metadata_path(spec.name))
        # Which facts hold a credential depends on these two.
        self._rules = rules_version() + "".join(
            sorted(m for m in marks if m.startswith(NOT_SECRET))
        )
        self.state = self._state()

    def _state(self) -> str:
        """Return a text that changes with the store's files, or "" if the store gets no pack."""
        with suppress(OSError):
            text, metadata = (os.stat(self._workspace.folder.locate(path)) for path in self._paths)
            if text.st_size >= SMALLEST_PACKED:
                return digest(f"{self._rules} {signature(text)} {signature(metadata)}")
        return ""

    def current(self) -> list[Pack]:
        """Return the packs of the files as they are, made if need be; none if that fails."""
        main, tail = self._opened("main"), self._opened("tail")
        if main and main.about["state"] == self.state:
            return [main]
        if main and tail and tail.about == [main.about, self.state]:
            return [main, tail]
        try:
            may_write = os.access(self._workspace.local.ensure(), os.W_OK)
            return self._made(main) if may_write else []
        except (OSError, LucidError):  # reading the store in the usual way names the cause
            return []

    def _made(self, main: Pack | None) -> list[Pack]:
        if main and main.arrays and (tail := self._new_tail(main)):
            return [main, tail]
        text, metadata = self._contents()
        sizes = [len(text.rstrip()), len(metadata)]
        about = {"state": self.state, "sizes": sizes, "hash": self._hash(text, metadata, sizes)}
        store = self._workspace.load().stores[self._spec.name]
        main = self._saved("main", packed(store, about, self._marks))
        return [main] if main else []

    def _new_tail(self, main: Pack) -> Pack | None:
        """Pack what follows the main pack's facts. Return None if more than that has changed."""
        (text, metadata), spec, sizes = self._contents(), self._spec, main.about["sizes"]
        added, records = text[sizes[0] :], metadata[sizes[1] :]
        is_short_tail = added.startswith(DELIMITER.encode()) and len(added) <= _LONGEST_TAIL
        if not is_short_tail or self._hash(text, metadata, sizes) != main.about["hash"]:
            return None
        draft = draft_of(spec, {spec.path: added}, records)
        if not draft.complete or len(draft.slots) != records.count(b"\n"):
            return None
        lines_above = text.count(b"\n", 0, sizes[0])
        about = [main.about, self.state]
        return self._saved("tail", packed(draft.store, about, self._marks, lines_above))

    def _contents(self) -> list[bytes]:
        return [self._workspace.folder.read(path) or b"" for path in self._paths]

    def _hash(self, text: bytes, metadata: bytes, sizes: list[int]) -> str:
        parts = (self._rules.encode(), text[: sizes[0]], metadata[: sizes[1]])
        return hashlib.sha256(b"".join(parts)).hexdigest()

    def _file(self, part: str) -> str:
        return f"{CACHE}/{self._spec.name}.{part}.pack"

    def _opened(self, part: str) -> Pack | None:
        with suppress(OSError, ValueError):
            return Pack(self._spec.name, self._workspace.local.path(self._file(part)))
        return None

    def _saved(self, part: str, data: bytes) -> Pack | None:
        local = self._workspace.local
        with suppress(OSError):
            local.path(self._file(part)).unlink(missing_ok=True)  # so a failed write leaves none
            local.write(self._file(part), data)
            if self._state() == self.state:
                return self._opened(part)
            local.path(self._file(part)).unlink()  # the change meanwhile may have been an erasure
        return None
