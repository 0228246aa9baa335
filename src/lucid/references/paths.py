"""A project's files and folders: which are there, and what became of those that are not."""

import os
import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from lucid.git.project import Project
from lucid.git.removals import PastCommit, Removals

_LONGEST_CHAIN = 20


class Fate(NamedTuple):
    """What became of something that is gone."""

    evidence: str  # it follows the name in a sentence: "was deleted in 1a2b3c4 on 2026-03-01"
    successor: str | None = None  # its path or name today


class PathIndex:
    """Paths and the folders above them, to be found by their last parts."""

    def __init__(self, files: Iterable[str]) -> None:
        self.folders: set[str] = set()
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for file in files:
            path = file.rstrip("/")
            while True:  # up to the first folder that is known
                folder, _, name = path.rpartition("/")
                self._by_name[name].append(path)
                if not folder or folder in self.folders:
                    break
                self.folders.add(folder)
                path = folder

    def ending_in(self, name: str) -> list[str]:
        candidates = self._by_name.get(name.rpartition("/")[2], ())
        return [path for path in candidates if path == name or path.endswith(f"/{name}")]

    def ending_in_any_case(self, name: str) -> list[str]:
        last = name.rpartition("/")[2].lower()
        if last not in self._lower_names:
            return []
        spellings = (each for each in self._by_name if each.lower() == last)
        candidates = (path for spelling in spellings for path in self._by_name[spelling])
        return [path for path in candidates if f"/{path}".lower().endswith(f"/{name}".lower())]

    @cached_property
    def _lower_names(self) -> set[str]:
        return set(map(str.lower, self._by_name))


class Paths:
    """Looks up paths, which are relative to the project's top. History is read on first use."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.watched: set[str] = {""}  # the files and folders on which the answers rest
        self._exists = cache(lambda path: os.path.lexists(f"{project.top}/{path}"))

    @property
    def files(self) -> tuple[str, ...]:
        return self.project.paths

    @cached_property
    def removals(self) -> Removals | None:
        return Removals(self.project.git) if self.project.git else None

    @cached_property
    def present(self) -> PathIndex:
        return PathIndex(self.files)

    @cached_property
    def without_extensions(self) -> set[str]:
        return {path.rpartition(".")[0] for path in self.files}

    @cached_property
    def past(self) -> PathIndex:
        return PathIndex(self._deleted)

    @property
    def _deleted(self) -> dict[str, PastCommit]:
        return self.removals.deleted if self.removals else {}

    def watch(self, path: str) -> Path:
        """Return where a file is on disk, and note that its content matters."""
        self.watched.add(path)
        return self.project.top / path

    def on_disk(self, path: str) -> bool:
        """Return whether the path exists, and note the folder that would change with that."""
        self.watched.add(self.nearest_folder(path))
        return self._exists(path)

    def nearest_folder(self, path: str) -> str:
        """Return the deepest thing above the path that exists."""
        folder = posixpath.dirname(path)
        while folder and not self._exists(folder):
            folder = posixpath.dirname(folder)
        return folder

    def is_listed(self, path: str) -> bool:
        return path in self.present.ending_in(path)

    def is_foreign(self, path: str) -> bool:
        """Return whether the path leads through a link or into a submodule."""
        parents = (parent.as_posix() for parent in Path(path).parents[:-1])
        return any(
            os.path.islink(f"{self.project.top}/{parent}")
            or (self.is_listed(parent) and parent not in self.present.folders)
            for parent in parents
        )

    def removal(self, path: str) -> PastCommit | None:
        """Return the revision that removed a file, or the last file of a folder."""
        if path not in self.past.folders:
            return self._deleted.get(path)
        inside = (when for old, when in self._deleted.items() if old.startswith(f"{path}/"))
        return next(inside)  # The newest come first.

    def fate(self, path: str) -> Fate:
        """Return what git says of a path that it has seen removed, through any chain of renames."""
        revision = self.removal(path)
        renamed_to = current = self._renamed(path)
        for _ in range(_LONGEST_CHAIN):
            if current is None or self.is_listed(current):
                break
            last, current = current, self._renamed(current)
        if renamed_to is None:
            return Fate(f"was deleted {revision}")
        evidence = f"was renamed to {renamed_to} {revision}"
        if current is None:
            end = self.removal(last)
            return Fate(f"{evidence}, and deleted {end}" if end else evidence)
        if not self.is_listed(current):
            return Fate(evidence)
        return Fate(
            evidence if current == renamed_to else f"{evidence}, and is now {current}", current
        )

    def _renamed(self, path: str) -> str | None:
        revision = self.removal(path)
        if revision is None or self.removals is None:
            return None
        renames = self.removals.renames(revision)
        if path not in self.past.folders:
            return renames.get(path)
        # A folder was renamed if most of its files went to one new folder, under their old names.
        inside = [old for old in self._deleted if old.startswith(f"{path}/")]
        last = [old for old in inside if self._deleted[old] == revision]
        targets = Counter(
            renames[old].removesuffix(old[len(path) :])
            for old in last
            if renames.get(old, "").endswith(old[len(path) :])
        )
        is_remnant = len(last) == 1 and len(inside) > 2
        for target, count in targets.most_common(1):
            if 2 * count > len(last) and not is_remnant and not path.startswith(f"{target}/"):
                return target
        return None
