"""Notices that a brain's files have changed, for the app and for `lucid watch`.

It polls file times, because a network share sends no events. It looks only at the brain's own
files, because an agent's home has large, busy folders beside them.
"""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress

from lucid.harnesses.registry import watched_paths
from lucid.model import LucidError
from lucid.storage.folder import SINGLE_FILES, SKILL_FILE, WAITING_FOLDER, signature
from lucid.storage.formats.base import format_of
from lucid.storage.metadata import MARKS_FILE, metadata_path
from lucid.workspace.loader import GIT_DIRS, Workspace

PathSource = Callable[[Workspace], Iterable[str]]


def store_paths(workspace: Workspace) -> Iterator[str]:
    """Yield the files that hold the settings and the facts."""
    yield from SINGLE_FILES
    for spec in workspace.settings.stores.values():
        yield from format_of(spec).paths(spec, workspace.folder)


def skill_paths(workspace: Workspace) -> Iterator[str]:
    """Yield the files of every skill."""
    yield from (path for path, _ in workspace.folder.skill_files())
    yield from (f"{folder}/{SKILL_FILE}" for folder in workspace.folder.found_skills)


def state_paths(workspace: Workspace) -> Iterator[str]:
    """Yield the paths that change with a commit, a label, a decision or a waiting write."""
    yield from (MARKS_FILE, WAITING_FOLDER, *watched_paths(workspace.settings))
    for folder in GIT_DIRS:
        yield from (f"{folder}/HEAD", f"{folder}/refs/heads")
    yield from map(metadata_path, workspace.settings.stores)


class FileWatcher:
    """Compares some of a brain's files with how they were at the last poll.

    A caller that waits `rest` seconds between polls spends `share_of_core` on them.
    """

    def __init__(
        self, workspace: Workspace, sources: Sequence[PathSource], share_of_core: float
    ) -> None:
        self._workspace, self._sources, self._share_of_core = workspace, sources, share_of_core
        self._signatures: dict[str, str] | None = None
        self.last_write = 0.0  # as `time.time` counts
        self.rest = 0.0

    def poll(self) -> bool:
        """Return whether a file has changed, come or gone. The first poll returns True."""
        started = time.thread_time()
        signatures, self.last_write = {}, 0.0
        for path in self._paths():
            with suppress(OSError, LucidError):
                status = self._workspace.folder.locate(path).stat()
                signatures[path] = signature(status)
                self.last_write = max(self.last_write, status.st_ctime)
        changed = signatures != self._signatures
        self._signatures = signatures
        self.rest = (time.thread_time() - started) / self._share_of_core
        return changed

    def _paths(self) -> Iterator[str]:
        for source in self._sources:
            with suppress(OSError, LucidError):  # such as a lucid.toml in the middle of an edit
                yield from source(self._workspace)
