"""Finding the brain to open, and the agent memories on this machine that could become one."""

import os
from pathlib import Path
from typing import NamedTuple

from lucid.model import LucidError
from lucid.storage import hermes
from lucid.storage.folder import SETTINGS_FILE


class NoBrainError(LucidError):
    def __init__(self, folder: Path | None = None) -> None:
        if folder is None:
            advice = "no brain here: try `lucid demo`, run `lucid init`, or name one with --brain"
        elif folder.is_dir():
            advice = f"no brain at {folder}: it has no {SETTINGS_FILE}; `lucid init` adopts it"
        else:
            advice = f"no brain at {folder}: there is no such folder; `lucid init` makes one"
        super().__init__(advice)
        self.folder = folder


class Memory(NamedTuple):
    """An agent's memory, which may or may not be a brain yet."""

    label: str
    root: Path


def is_brain(folder: Path) -> bool:
    return os.path.isfile(folder / SETTINGS_FILE)


def named_folder(given: str | os.PathLike[str] | None) -> Path | None:
    name = given or os.environ.get("LUCID_BRAIN")
    return Path(os.path.realpath(os.path.expanduser(name))) if name else None


def find_brain(given: str | os.PathLike[str] | None = None) -> Path:
    """The one named, else LUCID_BRAIN, else the nearest upward, else the one last opened."""
    if folder := named_folder(given):
        if not is_brain(folder):
            raise NoBrainError(folder)
        return folder
    here = Path.cwd()
    if folder := next(filter(is_brain, (here, *here.parents)), None):
        return folder
    from lucid.storage.user import recent_brains

    if folder := next(filter(is_brain, recent_brains()[:1]), None):
        return folder
    raise NoBrainError


def memories_on_this_machine() -> list[Memory]:
    home = hermes.default_home()
    profiles = sorted(home.glob("profiles/*/memories"))
    found = [Memory("Hermes Agent", home)] if (home / "memories").is_dir() else []
    return found + [Memory(f"Hermes profile {p.parent.name}", p.parent) for p in profiles]
