"""Finding the brain to open, and the agent memories on this machine that could become one."""

import os
from pathlib import Path
from typing import NamedTuple

from lucid.model import LucidError
from lucid.storage import hermes
from lucid.storage.folder import SETTINGS_FILE

OWN_FOLDER = ".lucid"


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


def root_in(folder: Path) -> Path | None:
    """The folder if it is a brain; or its `.lucid`, where a project's brain keeps out of sight."""
    roots = (folder, folder / OWN_FOLDER)
    return next((root for root in roots if os.path.isfile(root / SETTINGS_FILE)), None)


def is_brain(folder: Path) -> bool:
    return root_in(folder) is not None


def named_folder(given: str | os.PathLike[str] | None) -> Path | None:
    name = given or os.environ.get("LUCID_BRAIN")
    return Path(os.path.realpath(os.path.expanduser(name))) if name else None


def find_brain(given: str | os.PathLike[str] | None = None) -> Path:
    """The one named, else LUCID_BRAIN, else the nearest upward, else the one last opened."""
    if folder := named_folder(given):
        if not (root := root_in(folder)):
            raise NoBrainError(folder)
        return root
    here = Path.cwd()
    if folder := next(filter(None, map(root_in, (here, *here.parents))), None):
        return folder
    from lucid.storage.user import recent_brains

    if folder := next(map(root_in, recent_brains()), None):
        return folder
    raise NoBrainError


def memories_on_this_machine() -> list[Memory]:
    from lucid.storage import openclaw
    from lucid.storage.claude_loading import claude_home

    home = hermes.default_home()
    profiles = sorted(home.glob("profiles/*/memories"))
    found = [Memory("Hermes Agent", home)] if (home / "memories").is_dir() else []
    found += [Memory(f"Hermes profile {p.parent.name}", p.parent) for p in profiles]
    for folder in sorted(claude_home().glob("projects/*/memory")):
        if any(folder.glob("*.md")):
            found.append(Memory(f"Claude Code: {_project_name(folder.parent.name)}", folder))
    return found + [Memory(f"OpenClaw {folder.name}", folder) for folder in openclaw.workspaces()]


def _project_name(slug: str) -> str:
    """Claude Code spells a project's path with dashes. The home folder in it says nothing."""
    home = "".join(c if c.isascii() and c.isalnum() else "-" for c in str(Path.home()))
    return f"{slug}-".removeprefix(f"{home}-").strip("-") or "~"
