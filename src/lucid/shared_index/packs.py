"""Keeps a large store that is only recalled in a form that a search can use without parsing it.

A pack is one file in the brain's cache, made from the store's own files. It is used only while
those are unchanged, and it is mapped into memory, so that a search reads only what it needs.
"""

import json
import mmap
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from lucid.model import NOT_SECRET, Fact, Snapshot, Store, StoreSpec, digest
from lucid.search.query import searched_text
from lucid.search.terms import plain
from lucid.search.word_index import Lexicon, Numbers, Postings, Texts
from lucid.shared_index.rows import Keys, keys_of
from lucid.storage.folder import WorkingFiles, signature
from lucid.storage.local import CACHE
from lucid.storage.metadata import MARKS_FILE, fields_of, from_json, metadata_path, parse_marks
from lucid.storage.scan_cache import rules_version
from lucid.storage.store_reader import StoreReader
from lucid.workspace.loader import Workspace

SMALLEST_PACKED = 100_000  # bytes; a smaller store is parsed as quickly as a pack is opened
# All that access rules and filters read of a fact, but its length.
_LABELS = ("kind", "topic", "created", "updated", "source", "expires", "pinned")
_ALIGNMENT = 8


def _lines(texts: Sequence[str]) -> tuple[NDArray[np.uint8], Numbers]:
    """Return the texts as one run of bytes, and where each starts and the last one ends."""
    encoded = [f"{text}\n".encode("utf-8", "surrogatepass") for text in texts]
    return np.frombuffer(b"".join(encoded), np.uint8), np.cumsum([0, *map(len, encoded)])


def _packed(store: Store, state: str, marks: Mapping[str, str]) -> bytes:
    """Return a line of JSON that says where each array is, and then the arrays."""
    from lucid.storage.passages import fact_positions
    from lucid.text.credentials import holds_secret

    facts = store.facts
    # Such facts need rules that look at their text, and a credential is never copied.
    if store.problem or any(fact.oversized or holds_secret(fact, marks) for fact in facts):
        return json.dumps({"state": state, "arrays": {}}).encode() + b"\n"
    searched, positions = list(map(searched_text, facts)), fact_positions(store)
    texts, labels_of = Texts(searched, Lexicon()), attrgetter(*_LABELS)
    groups: dict[tuple[object, ...], int] = {}
    arrays = texts.postings._asdict()
    arrays["terms"], _ = _lines(texts.postings.terms)
    arrays["vocabulary"], _ = _lines(texts.vocabulary)
    arrays["ids"], _ = _lines(["", *(fact.id for fact in facts)])
    arrays["plain"], arrays["plain_starts"] = _lines(list(map(plain, searched)))
    arrays["records"], arrays["record_starts"] = _lines(
        [json.dumps([f.id, f.text, fields_of(f), positions[f.id].line]) for f in facts]
    )
    arrays["groups"] = np.array([groups.setdefault(labels_of(f), len(groups)) for f in facts], int)
    arrays["labels"], _ = _lines([json.dumps(list(groups))])
    arrays["keys"] = keys_of(facts)
    places, body = {}, bytearray()
    for name, array in arrays.items():
        places[name] = (array.dtype.str, len(array), len(body))
        body += array.tobytes() + bytes(-array.nbytes % _ALIGNMENT)
    header = json.dumps({"state": state, "arrays": places}).encode()
    return header + b" " * ((-len(header) - 1) % _ALIGNMENT) + b"\n" + body


class Pack:
    """One store's facts, their labels, their keys and the index of their words."""

    def __init__(self, store: str, path: Path) -> None:
        """Open the file. Raise OSError or ValueError if it is missing or cut short."""
        with path.open("rb") as file:
            header = json.loads(file.readline())
            start = file.tell()
            self._data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self.store, self.state = store, header["state"]
        self._starts = {name: start + at for name, (_, _, at) in header["arrays"].items()}
        self.arrays: dict[str, NDArray[Any]] = {
            name: np.frombuffer(self._data, kind, count, self._starts[name])
            for name, (kind, count, _) in header["arrays"].items()
        }
        self.lines: dict[str, int] = {}  # of the facts that have been read, by id

    @property
    def keys(self) -> Keys:
        return self.arrays["keys"]

    def strings(self, name: str) -> list[str]:
        return self.arrays[name].tobytes().decode("utf-8", "surrogatepass").split("\n")[:-1]

    def find(self, name: str, text: str, start: int = 0) -> int:
        """Return where the text next stands in a run of bytes, or -1."""
        first, wanted = self._starts[name], text.encode("utf-8", "surrogatepass")
        at = self._data.find(wanted, first + start, first + len(self.arrays[name]))
        return at - first if at >= 0 else -1

    def has(self, fact_id: str) -> bool:
        return self.find("ids", f"\n{fact_id}\n") >= 0

    def fact(self, number: int) -> Fact:
        start, end = self.arrays["record_starts"][number : number + 2]
        fact_id, text, fields, line = json.loads(self.arrays["records"][start:end].tobytes())
        self.lines[fact_id] = line
        return Fact(fact_id, self.store, text, **from_json(fields))

    @cached_property
    def labels(self) -> list[Fact]:
        """Return a fact with no text for each group of facts whose labels and dates are alike."""
        groups = json.loads(self.arrays["labels"].tobytes())
        return [Fact("", self.store, "", **dict(zip(_LABELS, g, strict=True))) for g in groups]


class PackedTexts(Texts):
    """The facts of a pack that one reader may find, numbered as if there were no others."""

    def __init__(self, pack: Pack, may_read: Callable[[Fact], bool]) -> None:
        self.pack, arrays = pack, pack.arrays
        numbers = {name: arrays[name] for name in Postings._fields if name != "terms"}
        self.postings = Postings(pack.strings("terms"), **numbers)
        self._is_kept = np.array(list(map(may_read, pack.labels)), np.bool_)[arrays["groups"]]
        self.kept = np.flatnonzero(self._is_kept)
        self._numbers = np.cumsum(self._is_kept) - 1

    @property
    def lengths(self) -> Numbers:
        return self.postings.lengths[self.kept]

    def labels(self) -> list[Fact]:
        """Return, for each fact, one that has the same labels and dates."""
        return list(
            map(self.pack.labels.__getitem__, self.pack.arrays["groups"][self.kept].tolist())
        )

    def holders(self, name: str) -> tuple[Numbers, Numbers]:
        holders, counts = super().holders(name)
        if len(self.kept) == len(self._is_kept):
            return holders, counts
        is_kept = self._is_kept[holders]
        return self._numbers[holders[is_kept]], counts[is_kept]

    def containing(self, phrase: str) -> Iterator[tuple[int, str]]:
        data, starts = self.pack.arrays["plain"], self.pack.arrays["plain_starts"]
        end = 0
        while (at := self.pack.find("plain", phrase, end)) >= 0:
            number = starts.searchsorted(at, "right") - 1
            end = int(starts[number + 1])
            if self._is_kept[number]:
                text = data[starts[number] : end - 1].tobytes().decode("utf-8", "surrogatepass")
                yield int(self._numbers[number]), text

    @cached_property
    def vocabulary(self) -> list[str]:
        return self.pack.strings("vocabulary")


@dataclass(frozen=True)
class PackedSnapshot(Snapshot):
    """The working folder, in which the stores that have a pack seem to be empty."""

    packs: tuple[Pack, ...] = ()

    def has(self, fact_id: str) -> bool:
        return super().has(fact_id) or any(pack.has(fact_id) for pack in self.packs)

    def line_of(self, fact: Fact) -> int | None:
        """Return the line of a fact that a search has found in a pack."""
        return next((p.lines.get(fact.id) for p in self.packs if p.store == fact.store), None)


class _EditedError(Exception):
    """A store has facts without metadata, and only the whole brain can tell what they were."""


def _give_up(drafts: object) -> NoReturn:
    raise _EditedError


class Packs:
    """Reads the working folder for a search, and makes the packs that are missing or old."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._open: dict[str, Pack] = {}
        self._reader: tuple[object, StoreReader] = (None, StoreReader({}))

    def snapshot(self) -> Snapshot:
        """Return the working folder, as a PackedSnapshot if any store is large enough."""
        workspace = self._workspace
        specs = workspace.settings.stores
        marks = parse_marks(workspace.folder.read(MARKS_FILE) or b"")
        packs = {name: pack for name, spec in specs.items() if (pack := self._pack(spec, marks))}
        if not packs:
            return workspace.load()
        others = {name: spec for name, spec in specs.items() if name not in packs}
        if self._reader[0] != others:
            self._reader = (others, StoreReader(others))
        try:
            read = self._reader[1].read(workspace.folder, _give_up)
        except _EditedError:
            read = workspace.load().stores
        stores = {
            name: Store(spec) if name in packs else read[name] for name, spec in specs.items()
        }
        return PackedSnapshot(stores, WorkingFiles(workspace.folder), marks, tuple(packs.values()))

    def _state(self, spec: StoreSpec, marks: Mapping[str, str]) -> str:
        """Return what a store's pack depends on, or "" if the store gets none."""
        if spec.always or spec.format != "delimited" or spec.name in self._workspace.closed:
            return ""
        locate = self._workspace.folder.locate
        with suppress(OSError):
            if (status := os.stat(locate(spec.path))).st_size >= SMALLEST_PACKED:
                metadata = locate(metadata_path(spec.name))
                parts = [rules_version(), signature(status)]
                parts += [signature(metadata.stat())] if metadata.exists() else []
                parts += sorted(mark for mark in marks if mark.startswith(NOT_SECRET))
                return digest(" ".join(parts))
        return ""

    def _pack(self, spec: StoreSpec, marks: Mapping[str, str]) -> Pack | None:
        name, local, state = spec.name, self._workspace.local, self._state(spec, marks)
        file = f"{CACHE}/{name}.pack"

        def is_current() -> bool:
            if name not in self._open or self._open[name].state != state:
                with suppress(OSError, ValueError):
                    self._open[name] = Pack(name, local.path(file))
            return name in self._open and self._open[name].state == state

        if state and not is_current() and os.access(local.path(""), os.W_OK):
            local.write(file, _packed(self._workspace.load().stores[name], state, marks))
            if self._state(spec, marks) != state:  # the change may have been an erasure
                local.path(file).unlink(missing_ok=True)
        return self._open[name] if state and is_current() and self._open[name].arrays else None
