"""Noticing that someone else has written. It looks at file times, as a network share sends no
events, and only at the brain's own files: an agent's home has large, busy folders beside them."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from lucid.harnesses.hermes.home_folder import CONFIG_FILE
from lucid.model import LucidError
from lucid.storage.folder import SINGLE_FILES, WAITING_FOLDER, signature
from lucid.storage.formats.registry import format_of
from lucid.storage.metadata import MARKS_FILE, metadata_path
from lucid.workspace.loader import GIT_DIRS, Workspace

_SHORTEST_REST = 0.15
_SHARE_OF_A_CORE = 0.01
_ALWAYS = (
    *SINGLE_FILES,
    *(CONFIG_FILE, MARKS_FILE, WAITING_FOLDER, "pending/memory"),
    *(f"{folder}/{name}" for folder in GIT_DIRS for name in ("HEAD", "refs/heads")),
)


class _Lookout:
    """Looks at some files, as often as is cheap."""

    def __init__(self, workspace: Workspace, paths: Callable[[], Iterable[str]]) -> None:
        self._workspace, self._paths = workspace, paths
        self._seen: dict[str, str] | None = None
        self._due = 0.0

    def sees_change(self) -> bool:
        if time.monotonic() < self._due:
            return False
        started, seen = time.thread_time(), {}
        with suppress(LucidError):  # such as a lucid.toml in the middle of an edit
            for path in self._paths():
                with suppress(OSError):
                    seen[path] = signature(self._workspace.folder.locate(path).stat())
        self._due = time.monotonic() + (time.thread_time() - started) / _SHARE_OF_A_CORE
        changed, self._seen = seen != self._seen, seen
        return changed


def changes(workspace: Workspace, stop: threading.Event) -> Iterator[None]:
    """Yields after each change, and after the first look, which may have missed one."""

    def stores() -> Iterator[str]:
        yield from _ALWAYS
        for spec in workspace.settings.stores.values():
            yield metadata_path(spec.name)
            yield from format_of(spec).paths(spec, workspace.folder)

    def skills() -> Iterator[str]:
        return (path for path, _ in workspace.folder.skill_files())

    lookouts = [_Lookout(workspace, paths) for paths in (stores, skills)]
    while not stop.wait(_SHORTEST_REST):
        if sum(lookout.sees_change() for lookout in lookouts):
            yield
