"""Finds the brain to open, and the agent memories on this machine that could become one."""

import os
from pathlib import Path

from lucid.harnesses.base import Memory
from lucid.harnesses.registry import all_adapters
from lucid.model import LucidError
from lucid.storage.checkouts import in_main_checkout, real_path
from lucid.storage.folder import OWN_FOLDER as OWN_FOLDER
from lucid.storage.folder import SETTINGS_FILE
from lucid.workspace.projects import is_anothers_brain, is_in_a_project, lies_in_another_project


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


def root_in(folder: Path) -> Path | None:
    """Return the folder if it is a brain, or else its `.lucid` if a project's brain is there."""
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
    if root:
        is_anothers = is_anothers_brain(root, here) or lies_in_another_project(root, here)
        if not (is_anothers and is_in_a_project(here)):
            return root
    for adapter in all_adapters():
        memory = adapter.memory_folder(here)
        if memory and (own := root_in(real_path(memory))):
            return own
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
    """Return every agent's memories, whether or not they are brains yet."""
    return [memory for adapter in all_adapters() for memory in adapter.discover()]
