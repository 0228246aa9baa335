"""A commit's files, read as lazily as the working folder's."""

import os
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache, partial

from lucid.git.runner import Git, GitError
from lucid.model import Blob
from lucid.storage.folder import SINGLE_FILES, WAITING_FOLDER, is_brain_file

FOLDER_MODE = "40000"
FILE_MODES = {"100644": False, "100755": True}  # whether executable; a link is no file of ours
_ID_BYTES = 20


class Objects:
    """Git's objects. They never change, so what was read once is kept."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self.content = lru_cache(maxsize=64)(self._content)
        self.tree = lru_cache(maxsize=4096)(self._tree)
        self.listing = lru_cache(maxsize=8)(self._listing)

    def _content(self, name: str) -> bytes:
        if (found := self._git.object(name)) is None:
            raise GitError(f"git cannot read its object {name}: run git fsck")
        return found[1]

    def _tree(self, name: str) -> dict[str, tuple[str, str]]:
        data, entries, at = self._content(name), {}, 0
        while at < len(data):
            end = data.index(b"\0", at)
            mode, _, entry = os.fsdecode(data[at:end]).partition(" ")
            at = end + 1 + _ID_BYTES
            entries[entry] = (mode, data[end + 1 : at].hex())
        return entries

    def blob(self, mode: str, name: str) -> Blob | None:
        if mode not in FILE_MODES:
            return None
        return Blob(name, partial(self.content, name), FILE_MODES[mode])

    def _listing(self, folder: str, tree: str) -> dict[str, Blob]:
        files = {}
        for line in os.fsdecode(self._git.run("ls-tree", "-rz", tree)).split("\0")[:-1]:
            details, _, below = line.partition("\t")
            mode, _, name = details.split()
            if is_brain_file(path := f"{folder}/{below}") and (blob := self.blob(mode, name)):
                files[path] = blob
        return files


class Revision(Mapping[str, Blob]):
    """A source for stores, and `Snapshot.files`, of a commit. `rev` is None before the first."""

    def __init__(self, objects: Objects, rev: str | None) -> None:
        self._objects, self.rev = objects, rev

    def _entry(self, path: str) -> tuple[str, str]:
        mode, name = (FOLDER_MODE, f"{self.rev}^{{tree}}") if self.rev else ("", "")
        for part in path.split("/") if path not in ("", ".") else ():
            tree = self._objects.tree(name) if mode == FOLDER_MODE else {}
            mode, name = tree.get(part, ("", ""))
        return mode, name

    def blob(self, path: str) -> Blob | None:
        return self._objects.blob(*self._entry(path))

    def read(self, path: str) -> bytes | None:
        blob = self.blob(path)
        return blob.read() if blob else None

    def names(self, folder: str) -> list[str]:
        mode, name = self._entry(folder)
        tree = self._objects.tree(name) if mode == FOLDER_MODE else {}
        return sorted(entry for entry, (kind, _) in tree.items() if kind in FILE_MODES)

    @cached_property
    def _listed(self) -> dict[str, Blob]:
        files = {path: blob for path in SINGLE_FILES if (blob := self.blob(path))}
        for folder in (WAITING_FOLDER, "skills"):
            mode, name = self._entry(folder)
            if mode == FOLDER_MODE:
                files |= self._objects.listing(folder, name)
        return files

    def __getitem__(self, path: str) -> Blob:
        if "_listed" in self.__dict__:
            return self._listed[path]
        if is_brain_file(path) and (blob := self.blob(path)):
            return blob
        raise KeyError(path)

    def __iter__(self) -> Iterator[str]:
        return iter(self._listed)

    def __len__(self) -> int:
        return len(self._listed)
