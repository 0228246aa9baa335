"""Finding the brain to open, and the agent memories on this machine that could become one."""

import os
from pathlib import Path
from typing import NamedTuple

from lucid.harnesses.claude_code.home_folder import claude_home, folder_name, memory_folder
from lucid.harnesses.hermes import home_folder
from lucid.model import LucidError
from lucid.storage.checkouts import in_main_checkout, real_path
from lucid.storage.folder import OWN_FOLDER as OWN_FOLDER
from lucid.storage.folder import SETTINGS_FILE
from lucid.storage.projects import is_anothers_brain, is_in_a_project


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


class OtherProjectError(NoBrainError):
    """The only brain at hand is another project's."""

    def __init__(self, root: Path) -> None:
        super().__init__()
        self.args = (
            f"this project has no brain, and {root} is another project's: "
            "run `lucid init` here, or name a brain with --brain",
        )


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


def find_brain(given: str | os.PathLike[str] | None = None, here: Path | None = None) -> Path:
    """Return the brain that is named, else LUCID_BRAIN, else the nearest, else the last opened.

    Raise OtherProjectError where `here` is in one project and that would be another's brain.
    """
    if folder := named_folder(given):
        if not (root := root_in(folder)):
            raise NoBrainError(folder)
        return root
    here = real_path(here or Path.cwd())
    root = nearest_brain(here) or _last_opened()
    if root and not (is_anothers_brain(root, here) and is_in_a_project(here)):
        return root
    if own_memory := root_in(real_path(memory_folder(here))):
        return own_memory
    raise OtherProjectError(root) if root else NoBrainError()


def nearest_brain(here: Path) -> Path | None:
    """Return the nearest brain at or above a folder. In a worktree, its project's counts too."""
    main = in_main_checkout(here)
    own = [folder for folder in (here, *here.parents) if in_main_checkout(folder) != folder]
    folders = (*own, main, *main.parents, *here.parents)
    return next(filter(None, map(root_in, folders)), None)


def _last_opened() -> Path | None:
    from lucid.storage.user import recent_brains

    return next(map(root_in, recent_brains()), None)


def memories_on_this_machine() -> list[Memory]:
    from lucid.harnesses.openclaw import workspace_files

    home = home_folder.default_home()
    profiles = sorted(home.glob("profiles/*/memories"))
    found = [Memory("Hermes Agent", home)] if (home / "memories").is_dir() else []
    found += [Memory(f"Hermes profile {p.parent.name}", p.parent) for p in profiles]
    for folder in sorted(claude_home().glob("projects/*/memory")):
        if any(folder.glob("*.md")):
            found.append(Memory(f"Claude Code: {_project_name(folder.parent.name)}", folder))
    return found + [
        Memory(f"OpenClaw {folder.name}", folder) for folder in workspace_files.workspaces()
    ]


def _project_name(slug: str) -> str:
    """Claude Code spells a project's path with dashes. The home folder in it says nothing."""
    home = folder_name(Path.home())
    return f"{slug}-".removeprefix(f"{home}-").strip("-") or "~"
