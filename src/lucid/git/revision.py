"""A commit's files, read as lazily as the working folder's."""

import os
import re
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache, partial

from lucid.git.runner import Git, GitError
from lucid.model import Blob
from lucid.storage.folder import SINGLE_FILES, WAITING_FOLDER, is_brain_file

FOLDER_MODE = "40000"
FILE_MODES = {"100644": False, "100755": True}  # whether executable; a link is no file of ours
ID_BYTES = 20
TREE_ENTRY = re.compile(rb"(?s)(?P<mode>\d+) (?P<name>[^\0]+)\0(?P<id>.{%d})" % ID_BYTES)


class Objects:
    """Git's objects. They never change, so what was read once is kept."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self.just_written: dict[str, bytes] = {}  # large files, which the next write reads again
        self.content = lru_cache(maxsize=64)(self._content)
        self.tree = lru_cache(maxsize=4096)(self._tree)
        self.listing = lru_cache(maxsize=8)(self._listing)

    def _content(self, name: str) -> bytes:
        if name in self.just_written:
            return self.just_written[name]
        found = self._git.object(name)
        if found is None:
            raise GitError(f"git cannot read its object {name}: run git fsck")
        return found[1]

    def _tree(self, name: str) -> dict[str, tuple[str, str]]:
        entries = TREE_ENTRY.findall(self._content(name))
        return {os.fsdecode(entry): (mode.decode(), held.hex()) for mode, entry, held in entries}

    def changed_files(
        self, tree: str, earlier: str | None, folder: str = ""
    ) -> dict[str, Blob | None]:
        """Return the files of `tree` that differ from `earlier`, with None for one that is gone."""
        old = self.tree(earlier) if earlier else {}
        new = self.tree(tree) if tree else {}
        files: dict[str, Blob | None] = {}
        for name in old.keys() | new.keys():
            was, now = old.get(name, ("", "")), new.get(name, ("", ""))
            if was == now:
                continue
            below = [entry if mode == FOLDER_MODE else "" for mode, entry in (now, was)]
            if any(below):
                files |= self.changed_files(below[0], below[1], f"{folder}{name}/")
            if self.blob(*was) or self.blob(*now):
                files[folder + name] = self.blob(*now)
        return files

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
