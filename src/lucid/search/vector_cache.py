"""Embeddings on disk: one file of fixed-size records, each a text's digest and its vector."""

import hashlib
import os
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from lucid.model import LucidError
from lucid.storage.disk import inherit_owner, make_folder
from lucid.storage.local import Local
from lucid.storage.locks import locked

Vectors = NDArray[np.float32]

WIDTH = 384
MAX_RECORDS = 400_000  # past this the file starts again, which sheds the texts that are gone
_RECORD = np.dtype([("key", "V16"), ("vector", "<f4", WIDTH)])


def _key(text: str) -> bytes:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).digest()[:16]


class VectorCache:
    """Writers append under a lock. Readers take none, and read only whole, sound records."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._guard = threading.Lock()
        self._known: dict[bytes, Vectors] = {}
        self._position = (0, 0)  # the file's inode, and how far it has been read

    def get(self, texts: Sequence[str]) -> dict[str, Vectors]:
        with self._guard:
            with suppress(OSError):
                self._catch_up()
            return {t: row for t in texts if (row := self._known.get(_key(t))) is not None}

    def size(self) -> int:
        """Return the file's size, which changes when any process adds to it."""
        with suppress(OSError):
            return self._path.stat().st_size
        return 0

    def put(self, vectors: Mapping[str, Vectors]) -> None:
        rows = {_key(text): vector for text, vector in vectors.items()}
        with self._guard:
            self._known.update(rows)
        with suppress(OSError, LucidError):
            self._append(np.array(list(rows.items()), dtype=_RECORD).tobytes())

    def _catch_up(self) -> None:
        with self._path.open("rb") as file:
            status = os.fstat(file.fileno())
            inode, offset = self._position
            if inode != status.st_ino or offset > status.st_size:
                offset = 0
            file.seek(offset)
            data = file.read(status.st_size - offset)
        records = np.frombuffer(data, _RECORD, count=len(data) // _RECORD.itemsize)
        self._position = (status.st_ino, offset + records.nbytes)
        vectors = records["vector"]
        sound = np.abs(np.einsum("ij,ij->i", vectors, vectors) - 1) < 1e-4
        for key, vector, is_sound in zip(records["key"].tolist(), vectors, sound, strict=True):
            if is_sound:
                self._known[key] = vector

    def _append(self, data: bytes) -> None:
        self._make_folder()
        with locked(self._path.with_suffix(".lock"), patience=1), self._path.open("ab") as file:
            count = file.tell() // _RECORD.itemsize
            if count == 0:
                inherit_owner(self._path)
            # Cutting off a torn record keeps the later ones aligned.
            file.truncate(count * _RECORD.itemsize if count < MAX_RECORDS else 0)
            file.write(data)

    def _make_folder(self) -> None:
        folder = self._path.parent
        brain = Local(folder.parent.parent.parent)
        if brain.path(folder.name) == folder:
            brain.ensure()
        make_folder(folder, 0o700)
