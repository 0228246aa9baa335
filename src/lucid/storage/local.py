"""`.lucid/local/`: what belongs to this machine alone, and never to git.

Until a folder has been written to, these files are kept in the user's state folder instead.
"""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cached_property
from pathlib import Path
from typing import Any

from lucid.model import LucidError, digest
from lucid.storage.disk import inherit_owner, make_folder, write_atomically
from lucid.storage.folder import OWN_FOLDER, SETTINGS_FILE
from lucid.storage.user import state_folder

BORROWED = "borrowed"  # other brains' commits, for a project that has no history yet
CACHE = "cache"
JOURNAL = "journal"
LOCK = "lock"
UNSERVED = "started-by-a-write"  # while this is there, a hook finds the brain only by its name
_is_only_looking = ContextVar("is_only_looking", default=False)


@contextmanager
def only_looking() -> Iterator[None]:
    """Keep this thread from writing any brain's local files, even a cache, in a `with` block."""
    token = _is_only_looking.set(True)
    try:
        yield
    finally:
        _is_only_looking.reset(token)


def first_looks() -> Path:
    """Return the folder of the caches of all the folders that have only been looked at."""
    return state_folder() / "looks"


class VanishedError(LucidError):
    def __init__(self, root: Path) -> None:
        super().__init__(f"the brain is no longer at {root}: there is no {SETTINGS_FILE} there")


class Local:
    """Reads and writes here are a convenience, so a read-only brain just goes without."""

    def __init__(self, root: Path) -> None:
        self._root, self._own = root, root / OWN_FOLDER / "local"
        self._was_brain = self._has_settings()

    def _has_settings(self) -> bool:
        return os.path.lexists(f"{self._root}/{SETTINGS_FILE}")

    @property
    def is_brain(self) -> bool:
        """Return whether the folder is a brain, or has been one since this object was made."""
        self._was_brain = self._was_brain or self._has_settings()
        return self._was_brain

    @cached_property
    def _first_look(self) -> Path:
        return first_looks() / digest(str(self._root))

    @property
    def _folder(self) -> Path:
        return self._own if self.is_brain else self._first_look

    def take_in_first_look(self) -> None:
        """Bring in what was kept before the folder became a brain."""
        import shutil

        with suppress(OSError):
            unwanted = shutil.ignore_patterns(BORROWED)
            shutil.copytree(self._first_look, self.ensure(), ignore=unwanted, dirs_exist_ok=True)
        shutil.rmtree(self._first_look, ignore_errors=True)

    def path(self, name: str) -> Path:
        return self._folder / name

    def ensure(self) -> Path:
        """Return the folder, made if need be. Raise VanishedError rather than make the brain's."""
        if _is_only_looking.get() and self.is_brain:
            raise LucidError("this memory is only being looked at")
        if not self.path(".gitignore").exists():
            if self.is_brain and not self._root.is_dir():
                raise VanishedError(self._root)
            make_folder(self._folder, 0o700)
            write_atomically(self.path(".gitignore"), b"*\n", durable=False)
        return self._folder

    def read(self, name: str) -> bytes | None:
        with suppress(OSError):
            return self.path(name).read_bytes()
        return None

    def write(self, name: str, data: bytes) -> None:
        with suppress(OSError, LucidError):
            self.ensure()
            write_atomically(self.path(name), data, durable=False)

    def append(self, name: str, data: bytes) -> None:
        with suppress(OSError, LucidError):
            self.ensure()
            make_folder(self.path(name).parent)
            with self.path(name).open("ab", buffering=0) as file:
                if file.tell() == 0:
                    inherit_owner(self.path(name))
                file.write(data)

    def cached(self, name: str) -> Any:
        """Return the JSON value kept under `name`, or None."""
        with suppress(ValueError):
            return json.loads(self.read(f"{CACHE}/{name}.json") or b"")
        return None

    def cache(self, name: str, value: object) -> None:
        self.write(f"{CACHE}/{name}.json", json.dumps(value).encode())

    def memo(self, name: str, key: str, compute: Callable[[], Any]) -> Any:
        """Return the JSON value that `compute` gives, kept for as long as `key` stays the same."""
        match self.cached(name):
            case [known, value] if known == key:
                return value
        value = compute()
        self.cache(name, [key, value])
        return value
