"""The settings that decide what Codex loads in a session that starts in a given folder."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from lucid.harnesses.teammate import is_teammate, own_settings
from lucid.model import LucidError
from lucid.storage.checkouts import checkout_of, main_checkout, real_path
from lucid.storage.disk import read_if_there
from lucid.storage.json5 import last_setting
from lucid.storage.toml import read_toml

_Value = TypeVar("_Value")
SYSTEM_FOLDER = Path("/etc/codex")
_CAP, _USUAL_CAP = "project_doc_max_bytes", 32_768


def codex_home() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")


def users_config() -> dict[str, Any]:
    """Return the user's own settings alone. Raise LucidError if they are not valid."""
    file = codex_home() / "config.toml"
    return read_toml(read_if_there(file) or b"", str(file))


class CodexSettings:
    """The machine's and the user's settings, and then those of a project that the user trusts."""

    def __init__(self, folder: Path, for_team: bool = False) -> None:
        """With `for_team`, take the view of any teammate: no settings of their own, and trust."""
        self.folder = real_path(folder)
        self.top = checkout_of(self.folder) or self.folder
        self.problems: list[str] = []  # of files that Codex would refuse to start with
        own = own_settings(SYSTEM_FOLDER / "config.toml", codex_home() / "config.toml")
        self._layers = [] if for_team else list(map(self._read, own))
        self.chain = self._chain()  # the folders from the project's root down to the session's
        self.trust = "trusted" if for_team or is_teammate() else self._trust()
        for place in self.chain if self.trust == "trusted" else ():
            if place / ".codex" != real_path(codex_home()):
                self._layers.append(self._read(place / ".codex/config.toml"))

    def get(self, default: _Value, *keys: str) -> _Value:
        """Return the value below the keys, if it is of the same type as the default."""
        return last_setting(self._layers, default, *keys)

    @property
    def cap(self) -> int:
        """Return the bytes that the project's instruction files share."""
        return max(0, self.get(_USUAL_CAP, _CAP))

    @property
    def file_names(self) -> list[str]:
        """Return the names of a folder's instruction file. The first that is there counts."""
        fallbacks = self._names([], "project_doc_fallback_filenames")
        # A project's settings may not lead out of the folder.
        plain = [name for name in fallbacks if not name.startswith("/") and ".." not in name]
        return list(dict.fromkeys(["AGENTS.override.md", "AGENTS.md", *plain]))

    def _names(self, default: list[str], key: str) -> list[str]:
        names = (name for name in self.get(default, key) if isinstance(name, str))
        return [name for name in names if name and name.isprintable()]

    def _chain(self) -> list[Path]:
        markers = self._names([".git"], "project_root_markers")
        upward = [self.folder, *self.folder.parents]
        for at, folder in enumerate(upward):
            if any(os.path.exists(folder / marker) for marker in markers):
                return upward[at::-1]
        return [self.folder]

    def _trust(self) -> str:
        folders = (self.folder, self.chain[0], main_checkout(self.top))
        levels = (self.get("", "projects", str(folder), "trust_level") for folder in folders)
        return next(filter(None, levels), "")

    def _read(self, file: Path) -> dict[str, Any]:
        settings = {}
        try:
            with suppress(OSError):
                settings = read_toml(file.read_bytes(), str(file)) if file.is_file() else {}
        except LucidError as error:
            self.problems.append(str(error))
        if not isinstance(settings.get(_CAP, 0), int):
            self.problems.append(f"{_CAP} in {file} is not a whole number")
        return settings
