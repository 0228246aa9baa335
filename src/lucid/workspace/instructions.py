"""The files that bear on a project's agents: who reads each, and which the team shares."""

from collections import defaultdict
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from lucid.git.project import Project
from lucid.harnesses.base import Adapter, ContextFile, Finding
from lucid.harnesses.registry import all_adapters
from lucid.model import MAX_STORE_BYTES
from lucid.storage.checkouts import real_path
from lucid.workspace.projects import is_personal
from lucid.workspace.waivers import Waivers


class Instructions:
    """Asks each adapter once about a project. A file is known by its real path."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.waivers = Waivers(project.top)
        self._is_users_own = is_personal(project.folder)
        self.files: dict[Path, ContextFile] = {}  # as the first agent that loads it lists it
        self.readers: dict[Path, set[Adapter]] = defaultdict(set)
        self._data: dict[Path, bytes] = {}
        for adapter in all_adapters():
            for file in adapter.context_files(project):
                path = real_path(file.path)
                if not self.readers[path]:
                    self.files[path] = file
                if file.when != "never":
                    self.readers[path].add(adapter)

    @cached_property
    def findings(self) -> list[Finding]:
        """Return what never reaches an agent, as the adapters report it, waived or not."""
        return [
            found for adapter in all_adapters() for found in adapter.check_project(self.project)
        ]

    def data(self, path: Path) -> bytes:
        """Return a file's bytes, or none if it cannot be read or is past the limit of a store."""
        if path not in self._data:
            data = b""
            with suppress(OSError):
                if path.is_file() and path.stat().st_size <= MAX_STORE_BYTES:
                    data = path.read_bytes()
            self._data[path] = data  # in one step, since two threads ask
        return self._data[path]

    def text(self, path: Path) -> str:
        return self.data(path).decode("utf-8-sig", "replace")

    def name(self, path: Path) -> str:
        """Return a file's path from the project's top folder, or in full if it lies outside."""
        top = self.project.top
        return (path.relative_to(top) if path.is_relative_to(top) else path).as_posix()

    def is_shared(self, path: Path) -> bool:
        """Return whether teammates have the file too: it is in the project, and not ignored."""
        if self._is_users_own:
            return True  # There is no team, and the user's files are what was asked about.
        return self.name(path) in self._paths or self.name(real_path(path)) in self._paths

    def folder_of(self, path: Path) -> Path:
        """Return the folder that a file of the project speaks for, above any hidden one."""
        folder = self.project.top
        for part in path.relative_to(folder).parts[:-1]:
            if part.startswith("."):
                break
            folder /= part
        return folder

    @cached_property
    def _paths(self) -> frozenset[str]:
        return frozenset(self.project.paths)
