"""Finds the files that agents are given in a project, and which of those Lucid may hold.

A project may be a stranger's clone. So what it imports or links to counts only if that is a
document inside the project, or if the user has allowed it.
"""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from lucid.git.project import Project
from lucid.harnesses.base import ContextFile
from lucid.harnesses.registry import all_adapters
from lucid.model import Load, LucidError, Scope
from lucid.storage.checkouts import checkout_of, main_checkout, real_path
from lucid.storage.folder import signatures
from lucid.storage.local import Local
from lucid.storage.permissions import PERMISSIONS_FILE, Permissions
from lucid.storage.project_roots import home_of
from lucid.workspace.projects import is_in_a_project, is_personal, is_project_memory

STORES_FILE = "found-stores.json"
_LISTED = "project-files"
_DOCUMENTS = (".md", ".mdc", ".mdx", ".markdown", "rules")
# A file that is found in several ways has the first of these scopes that any of them gives.
_SCOPES: tuple[Scope, ...] = ("project", "user", "local", "agent")


class FoundFile(NamedTuple):
    """One real file, or folder of notes, with all that the agents' adapters say of it."""

    path: Path
    scope: Scope
    kind: str = "instructions"
    format: str = "markdown"
    loads: tuple[Load, ...] = ()
    store: str = ""  # the name that it has in the history, if it has been there


class ProjectFiles:
    """The files of one project's view. They are looked for again when their folders change."""

    def __init__(self, root: Path, opened: Path) -> None:
        self.project = Project(opened)
        self.top = _in_worktree(home_of(root), opened)
        self.withheld: list[Path] = []  # the real places that wait for `lucid allow`
        self._root, self._local = root, Local(root)
        self._is_listed = False
        self._wanted: dict[Path, FoundFile] = {}
        self._watched: list[str] = []
        self._state: dict[str, str] | None = None
        self._found: tuple[FoundFile, ...] = ()

    def list_project(self) -> None:
        """List the project's files anew. Until then, nested files are those of the last listing."""
        project = Project(self.project.folder)
        if is_in_a_project(project.folder) and not is_personal(project.top):
            _ = project.paths
            self._is_listed = True
        self.project, self._state = project, None

    def want(self, file: FoundFile) -> None:
        """Add a file that is not there yet, so that a change can make it."""
        self._wanted[real_path(file.path)] = file
        self._state = None

    def found(self) -> tuple[FoundFile, ...]:
        """Return the files in the order in which they load, then those that only history has."""
        if self._state != signatures(self._watched):
            found = self._discover()
            self._watched = self._places_to_watch(found)
            self._found, self._state = found, signatures(self._watched)
        return self._found

    def remember(self, names: Mapping[Path, str]) -> None:
        """Record each store's name, by its file's path, so that its history outlives the file."""
        stores = {
            names[file.path]: [self._portable(file.path), file.scope, file.kind, file.format]
            for file in self.found()
            if file.path in names
        }
        known = _remembered_stores(self._root)
        if known | stores != known:
            self._local.write(STORES_FILE, json.dumps(known | stores).encode())

    def _portable(self, path: Path) -> str:
        return str(path.relative_to(self.top) if path.is_relative_to(self.top) else path)

    def _discover(self) -> tuple[FoundFile, ...]:
        allowed = Permissions(self._root).read() or {}
        ways: dict[Path, list[tuple[str, ContextFile]]] = {}
        for agent, file in self._context_files():
            ways.setdefault(real_path(file.path), []).append((agent, file))
        found, withheld = {}, []
        for real, claims in ways.items():
            files = [file for _, file in claims]
            trusted = [f for f in files if allowed.get(str(real)) or self._is_trusted(f, real)]
            if trusted:
                found[real] = _merged(real, trusted, claims)
            elif real.exists():
                withheld.append(real)
        for name, (place, scope, kind, store_format) in _remembered_stores(self._root).items():
            path = self.top / place
            real = real_path(path)
            if real in found:
                found[real] = found[real]._replace(store=found[real].store or name)
            elif real == path or scope == "user":  # a pull may have put a link in its place
                found[real] = FoundFile(path, scope, kind, store_format, store=name)
        self.withheld = withheld
        if self._is_listed:
            top = self.project.top
            paths = {file.path for claims in ways.values() for _, file in claims}
            listed = sorted(p.relative_to(top).as_posix() for p in paths if top in p.parents)
            if listed != self._local.cached(_LISTED):
                self._local.cache(_LISTED, listed)
        for real, wanted in self._wanted.items():
            if not real.exists():
                found[real] = wanted._replace(store=found.get(real, wanted).store)
        return tuple(found.values())

    def _context_files(self) -> Iterator[tuple[str, ContextFile]]:
        project = self.project
        if not self._is_listed:
            project = Project(project.folder)
            project.paths = tuple(self._local.cached(_LISTED) or ())
        for adapter in all_adapters():
            with suppress(OSError, LucidError):  # `lucid check` names an agent's broken settings
                files = adapter.context_files(project)
                yield from ((adapter.name, file) for file in files if os.path.exists(file.path))

    @cached_property
    def _foreign_folder(self) -> Path | None:
        """Return the folder that others may have written, or None if it is the user's own."""
        folders = filter(None, (self.project.checkout, self.top))
        return next((folder for folder in folders if not is_personal(folder)), None)

    def _is_trusted(self, file: ContextFile, real: Path) -> bool:
        """Return whether the file is a document that no stranger's project can have picked out."""
        if file.format == "claude":
            return is_project_memory(file.path)
        if not real.name.lower().endswith(_DOCUMENTS) or ".git" in real.parts:
            return False
        checkout = self._foreign_folder
        if file.scope == "user" and not (checkout and file.path.is_relative_to(checkout)):
            return True
        if real.is_relative_to(checkout or self.top):
            return True
        return real == file.path and _is_found_above(real, self.top)

    def _places_to_watch(self, found: Iterable[FoundFile]) -> list[str]:
        """Return the files whose edits may import others, and the folders that may gain one."""
        opened = self.project.folder
        folders = {self.top, *(f for f in (opened, *opened.parents) if self.top in f.parents)}
        for adapter in all_adapters():
            folders.update(adapter.personal_folders())
            folders.update(filter(None, [adapter.memory_folder(opened)]))
        folders.update(f for f in self.top.glob(".[!g]*/*/") if f.name in ("rules", "skills"))
        folders.update(self.top.glob(".[!g]*/"))
        for file in found:
            is_skill = file.kind == "skill"
            folders.update([file.path.parent.parent] if is_skill else [file.path, file.path.parent])
        own = (self._local.path(name) for name in (STORES_FILE, PERMISSIONS_FILE))
        return [*map(str, folders), *map(str, own)]


def _remembered_stores(root: Path) -> dict[str, list[Any]]:
    """Return the place, scope, kind and format of each found store that the history may hold."""
    with suppress(ValueError, TypeError):
        if Permissions(root).read() is not None:  # else the list has come from somewhere else
            return dict(json.loads(Local(root).read(STORES_FILE) or b""))
    return {}


def _in_worktree(project: Path, opened: Path) -> Path:
    """Return the project's folder in the worktree that holds `opened`."""
    checkout = checkout_of(opened)
    if checkout and project.is_relative_to(main := main_checkout(checkout)):
        return checkout / project.relative_to(main)
    return project


def _is_found_above(path: Path, top: Path) -> bool:
    """Return whether it is a file that agents look for by name in the folders above a project."""
    names = {file.path for a in all_adapters() for file in a.files if file.in_project}
    if any(path == folder / name for folder in top.parents for name in names):
        return True
    owners = (folder.parent for folder in path.parents if folder.name == "rules")
    return any(owner.name.startswith(".") and owner.parent in top.parents for owner in owners)


def _merged(
    real: Path, trusted: list[ContextFile], claims: list[tuple[str, ContextFile]]
) -> FoundFile:
    first = min(trusted, key=lambda file: (_SCOPES.index(file.scope), file.path != real))
    loads = dict.fromkeys(Load(agent, f.when, f.why, f.chars) for agent, f in claims)
    return FoundFile(first.path, first.scope, first.kind, first.format, tuple(loads))
