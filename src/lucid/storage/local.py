"""`.lucid/local/`: what belongs to this machine alone, and never to git."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from lucid.model import LucidError
from lucid.storage.disk import inherit_owner, make_folder, write_atomically
from lucid.storage.folder import OWN_FOLDER, SETTINGS_FILE

CACHE = "cache"
JOURNAL = "journal"
LOCK = "lock"


class VanishedError(LucidError):
    def __init__(self, root: Path) -> None:
        super().__init__(f"the brain is no longer at {root}: there is no {SETTINGS_FILE} there")


class Local:
    """Reads and writes here are a convenience, so a read-only brain just goes without."""

    def __init__(self, root: Path) -> None:
        self._root, self._folder = root, root / OWN_FOLDER / "local"

    def path(self, name: str) -> Path:
        return self._folder / name

    def ensure(self) -> Path:
        """Return the folder, made if need be. Raise VanishedError rather than make the brain's."""
        if not self.path(".gitignore").exists():
            if not self._root.is_dir():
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
