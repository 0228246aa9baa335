"""Where projects' brains are kept: in the user's data folder, each under its project's path.

The brain of `/src/shop` is `DATA/projects/src/shop/.lucid`, where `git clean` cannot reach it. The
paths in its settings are read as if it were `/src/shop/.lucid`.
"""

import os
from collections.abc import Iterator
from pathlib import Path

from lucid.storage.checkouts import real_path
from lucid.storage.folder import OWN_FOLDER
from lucid.storage.user import data_folder


def _projects_folder() -> Path:
    return real_path(data_folder()) / "projects"


def root_for(project: Path) -> Path:
    """Return the folder of the project's brain, whether or not it has one yet."""
    return _projects_folder().joinpath(*project.parts[1:], OWN_FOLDER)


def in_project(root: Path) -> Path:
    """Return `PROJECT/.lucid` for a project's brain, and `root` itself for any other."""
    if root.name == OWN_FOLDER and root.is_relative_to(projects := _projects_folder()):
        return "/" / root.relative_to(projects)
    return root


def home_of(root: Path) -> Path:
    """Return the folder by which people know a brain: its project's, or else its own."""
    return in_project(root).parent if root.name == OWN_FOLDER else root


def project_roots() -> Iterator[Path]:
    """Yield the folder of each project's brain on this machine."""
    for folder, folders, _ in os.walk(_projects_folder()):
        if OWN_FOLDER in folders:
            folders.remove(OWN_FOLDER)
            yield Path(folder, OWN_FOLDER)
