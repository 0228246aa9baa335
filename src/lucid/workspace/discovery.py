"""Finds the brain to open, and the agent memories on this machine that could become one."""

import os
from pathlib import Path
from typing import NamedTuple

from lucid.harnesses.base import Memory
from lucid.harnesses.registry import all_adapters, home_adapter
from lucid.model import LucidError
from lucid.storage.checkouts import in_main_checkout, real_path
from lucid.storage.folder import OWN_FOLDER, SETTINGS_FILE, VERSION_FILE
from lucid.storage.local import UNSERVED, Local
from lucid.storage.project_roots import home_of, root_for
from lucid.workspace.projects import (
    is_anothers_brain,
    is_in_a_project,
    is_part_of,
    is_personal,
    is_project_memory,
    lies_in_another_project,
    project_of,
    project_top,
)
from lucid.workspace.relocation import (
    follow_move,
    moved_from,
    out_of_project,
    set_aside_if_replaced,
)


class Opened(NamedTuple):
    """A brain, which may not have been started, and the folder of its project that was opened."""

    root: Path
    folder: Path | None = None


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
    """Return the folder if it is a brain, or else the brain of the project whose top it is."""
    if os.path.isfile(folder / SETTINGS_FILE):
        return folder
    project = home_of(folder)
    roots = (root_for(project), project / OWN_FOLDER)
    if os.path.isfile(roots[0] / SETTINGS_FILE):
        set_aside_if_replaced(roots[0])
    return next((root for root in roots if os.path.isfile(root / SETTINGS_FILE)), None)


def is_brain(folder: Path) -> bool:
    return root_in(folder) is not None


def named_folder(given: str | os.PathLike[str] | None) -> Path | None:
    """Return the real path of the folder that is given, or else of LUCID_BRAIN, if that is set."""
    name = given or os.environ.get("LUCID_BRAIN")
    return Path(os.path.realpath(os.path.expanduser(name))) if name else None


def find_brain(given: str | os.PathLike[str] | None = None, here: Path | None = None) -> Path:
    """Return the brain that is named, else LUCID_BRAIN, else the nearest, else the last opened.

    Raise OtherProjectError where `here` is in one project and that would be another's brain.
    """
    return out_of_project(_started_brain(given, here))


def _started_brain(given: str | os.PathLike[str] | None, here: Path | None) -> Path:
    if folder := named_folder(given):
        if not (root := _after_move(folder, here) or root_in(folder)):
            raise NoBrainError(folder)
        return root
    here = real_path(here or Path.cwd())
    root = _nearest_brain(here) or _moved_brain(here) or _last_opened()
    if root:
        is_anothers = is_anothers_brain(root, here) or lies_in_another_project(root, here)
        if not (is_anothers and is_in_a_project(here)):
            return root
    for adapter in all_adapters():
        memory = adapter.memory_folder(here)
        if memory and (own := _served(root_in(real_path(memory)))):
            return own
    raise OtherProjectError(root) if root else NoBrainError()


def _after_move(named: Path, here: Path | None) -> Path | None:
    """Return the brain of a project that has been moved since an agent was connected to it."""
    project = home_of(named)
    if named.name != OWN_FOLDER or project.exists():
        return None
    _moved_brain(real_path(here or Path.cwd()))
    return moved_from(root_for(project))


def _nearest_brain(here: Path) -> Path | None:
    """Return the nearest brain at or above a folder. In a worktree, its project's counts too."""
    main = in_main_checkout(here)
    own = [folder for folder in (here, *here.parents) if in_main_checkout(folder) != folder]
    folders = (*own, main, *main.parents, *here.parents)
    return next(filter(None, map(_served, map(root_in, folders))), None)


def _served(root: Path | None) -> Path | None:
    """Return the brain, unless nobody has asked for it: only a write has started its history."""
    return root if root and not Local(root).path(UNSERVED).exists() else None


def _moved_brain(here: Path) -> Path | None:
    top = project_top(here) if os.path.isdir(root_for(Path("/")).parent) else None
    return _served(follow_move(top)) if top and not root_in(top) else None


def find_folder(given: str | os.PathLike[str] | None = None) -> Opened:
    """Return what a person means by the named folder, or else by the working directory.

    Unlike `find_brain`, this opens a project or an agent's memory that has no history yet.
    """
    named = named_folder(given)
    folder = home_of(named) if named else real_path(Path.cwd())
    root = root_in(named or folder)
    if root is None:
        # An empty folder may be a share that is not mounted, and must not pass for no memory.
        is_missing = not folder.is_dir() or (named and not os.listdir(folder))
        if is_missing or (folder / VERSION_FILE).exists():
            raise NoBrainError(folder)
        top = project_top(folder)
        root = _root_around(folder, top, bool(named)) or _fallback(folder, top, bool(named))
    root = out_of_project(root)
    if root.name != OWN_FOLDER:
        return Opened(root)
    return Opened(root, folder if is_part_of(folder, home_of(root)) else home_of(root))


def _up_to(top: Path | None, folder: Path) -> list[Path]:
    """Return the folder and those above it, as far as `top` if there is one."""
    return [place for place in (folder, *folder.parents) if not (top and place in top.parents)]


def _root_around(folder: Path, top: Path | None, is_named: bool) -> Path | None:
    """Return the brain, the agent's memory or the project with a history that holds the folder."""
    places = _up_to(top, folder)
    nearest = _nearest_brain(folder)
    if nearest and (project := project_of(nearest)) and is_part_of(folder, project):
        places = [f for f in places if project in f.parents]
    else:
        nearest = None
    for place in places:
        root = root_in(place)
        is_for_all = place not in (folder, top) and (is_personal(place) or root != place)
        if root and not is_for_all:
            return root
        if any(adapter.is_home(place) for adapter in all_adapters()):
            return place
        is_meant = place == top or (place == folder and (is_named or is_project_memory(place)))
        if is_meant and _holds_memory(place):
            return place
    return nearest or (top and (root_in(top) or follow_move(top)))


def memory_around(folder: Path) -> Path | None:
    """Return the brain or the agent's memory that holds a folder, or None if it is in a project.

    Unlike `find_folder`, this goes by the files alone, and moves no brain.
    """
    top = project_top(folder)
    for place in _up_to(top, folder):
        is_meant = place in (folder, top)
        if (place / SETTINGS_FILE).is_file() and (is_meant or not is_personal(place)):
            return place
        if any(adapter.is_home(place) for adapter in all_adapters()):
            return place
        if is_meant and _holds_memory(place):
            return place
    return None


def _holds_memory(folder: Path) -> bool:
    from lucid.harnesses.detection import recognise

    if found := recognise(folder):
        return not found.in_project
    return bool(any(folder.glob("memories/*.md")) or home_adapter().recognise(folder))


def _fallback(folder: Path, top: Path | None, is_named: bool) -> Path:
    """Return the project's own root, unless it tells agents nothing and a brain is at hand."""
    from lucid.workspace.project_files import ProjectFiles

    root = root_for(top or folder)
    if is_named:
        return root
    try:
        other = _started_brain(None, folder)
    except NoBrainError:
        return folder if not top and _holds_memory(folder) else root
    if real_path(Path.home()).is_relative_to(folder) or not (top or is_personal(folder)):
        return other
    if top and top in other.parents:  # the person has made a brain for this very project
        return other
    files = ProjectFiles(root, folder)
    if top:
        files.list_project()
    has_own = any(f.scope != "user" or folder in f.path.parents for f in files.found())
    return root if has_own else other


def _last_opened() -> Path | None:
    from lucid.storage.user import recent_brains

    asked_for = (root for root in recent_brains() if _served(root))
    return next(map(root_in, asked_for), None)


def memories_on_this_machine() -> list[Memory]:
    """Return every agent's memories, whether or not they are brains yet."""
    return [memory for adapter in all_adapters() for memory in adapter.discover()]
