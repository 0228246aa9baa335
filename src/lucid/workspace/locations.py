"""Says where a fact or a passage is on disk: its file, its line and its scope."""

from pathlib import Path
from typing import NamedTuple

from lucid.model import Fact, Scope, Snapshot
from lucid.storage.checkouts import real_path
from lucid.storage.formats.base import Position
from lucid.storage.passages import fact_positions, is_passage, passages_of
from lucid.workspace.loader import Workspace


class Location(NamedTuple):
    """Where a fact or a passage starts."""

    file: str  # relative to the folder that was opened if it is inside that, and else absolute
    line: int | None  # from 1; None for a fact that is not in the file, such as a proposed one
    scope: Scope
    path: Path  # absolute

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


class Locator:
    """Places the facts and passages of one snapshot. It parses each store only once."""

    def __init__(self, workspace: Workspace, snapshot: Snapshot) -> None:
        self._workspace, self.snapshot = workspace, snapshot
        self._opened = real_path(workspace.home)
        self._positions: dict[tuple[str, bool], dict[str, Position]] = {}
        self._names: dict[str, tuple[str, Path]] = {}

    def locate(self, entry: Fact) -> Location:
        """Return the file, the first line and the scope of a fact or a passage."""
        store = self.snapshot.stores.get(entry.store)
        if store is None and is_passage(entry):  # of a file that is no store, and has its name
            file, path = self._named(entry.store)
            return Location(file, None, "agent", path)
        if store is None:  # a waiting write may name a store that has gone since
            return Location("", None, "user", self._opened)
        key = (entry.store, is_passage(entry))
        if key not in self._positions and is_passage(entry):
            self._positions[key] = {each.id: at for each, at in passages_of(store).items()}
        elif key not in self._positions:
            self._positions[key] = fact_positions(store)
        position = self._positions[key].get(entry.id)
        file, path = self._named(position.path if position else store.spec.path)
        line = position.line if position else self.snapshot.line_of(entry)
        return Location(file, line, store.spec.scope, path)

    def _named(self, key: str) -> tuple[str, Path]:
        if key not in self._names:
            path = self._workspace.folder.locate(key)
            self._names[key] = (self.name_of(path), path)
        return self._names[key]

    def name_of(self, path: Path) -> str:
        """Return a file's name from the opened folder, or its absolute path if it lies outside.

        A link to another file of the folder is named by that file, which is what git tracks.
        """
        place = real_path(path)
        if not place.is_relative_to(self._opened):
            place = real_path(path.parent) / path.name
        if not place.is_relative_to(self._opened):
            place = path
        is_inside = place.is_relative_to(self._opened)
        return str(place.relative_to(self._opened) if is_inside else place)
