"""Moves a project's brain: out of the project's own folder, and after a project that has moved."""

import json
import os
from contextlib import suppress
from itertools import count
from pathlib import Path

from lucid.model import LucidError
from lucid.storage.checkouts import in_main_checkout
from lucid.storage.disk import make_folder
from lucid.storage.folder import OWN_FOLDER, SETTINGS_FILE
from lucid.storage.local import JOURNAL, LOCK, Local
from lucid.storage.permissions import Permissions
from lucid.storage.project_roots import home_of, in_project, project_roots, root_for

_FINGERPRINT = "project-fingerprint.json"
_FORMER = "former-places.json"
_FIRST_COMMITS = "project-first-commits"
_MOST_FILES = 20


def out_of_project(root: Path) -> Path:
    """Move a brain from `PROJECT/.lucid` to the user's data folder, and return where it now is.

    It stays if it cannot be moved, or if the project's repository holds it.
    """
    if root.name != OWN_FOLDER or in_project(root) != root:
        return root
    from lucid.storage.locks import locked

    shared = root_for(in_main_checkout(root.parent))
    target = root_for(root.parent) if shared.exists() else shared
    is_movable = os.access(root.parent, os.W_OK) and not root.is_symlink() and not target.exists()
    with suppress(OSError, LucidError):
        if is_movable and not _is_committed(root):
            with locked(Local(root).ensure() / LOCK):
                _move(root, target)
    return root if (root / SETTINGS_FILE).exists() else target


def _is_committed(root: Path) -> bool:
    from lucid.git.project import Project

    project = Project(root.parent)
    return bool(project.git and project.git.run("ls-files", "--", str(root)))


def _move(root: Path, target: Path) -> None:
    """Move the folder. It is whole in one place or the other, even between two disks."""
    import shutil

    if Local(root).path(JOURNAL).exists():  # its paths start at the old place
        return
    allowed = Permissions(root).read()
    make_folder(target.parent, 0o700)
    try:
        root.rename(target)
    except OSError:
        copy = target.with_name(".lucid.new")
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(root, copy, symlinks=True)
        copy.rename(target)
        (root / SETTINGS_FILE).unlink()
        shutil.rmtree(root)
    if allowed is not None:
        Permissions(target).record(allowed)
    note_fingerprint(target)


def _fingerprint(project: Path) -> list[str]:
    """Return the names and times of files that seldom change. A move keeps both."""
    if (project / ".git").is_dir():
        files = [project / ".git/description", project / ".git/config"]
    else:
        files = sorted(filter(Path.is_file, project.glob("*")))[:_MOST_FILES]
    return [f"{file.name} {file.stat().st_mtime_ns}" for file in files if file.exists()]


def note_fingerprint(root: Path) -> None:
    """Record how to know the brain's project again, should it be moved or renamed."""
    if in_project(root) != root:
        data = json.dumps(_fingerprint(home_of(root))).encode()
        if Local(root).read(_FINGERPRINT) != data:
            Local(root).write(_FINGERPRINT, data)
        if not Local(root).read(_FIRST_COMMITS):
            Local(root).write(_FIRST_COMMITS, " ".join(_first_commits(home_of(root))).encode())


def _first_commits(project: Path) -> list[str]:
    """Return the commits that a repository began with; none if it is shallow or has no history."""
    from lucid.git.project import Project

    git = Project(project).git
    with suppress(LucidError):
        if git and (project / ".git").is_dir() and not (project / ".git/shallow").exists():
            return git.text("rev-list", "--max-parents=0", "--all").split()
    return []


def set_aside_if_replaced(root: Path) -> None:
    """Keep a project's brain from another repository that has been cloned in the project's place.

    The brain moves to a path where no project is, so that its own finds it again.
    """
    project, local = home_of(root), Local(root)
    first = (local.read(_FIRST_COMMITS) or b"").decode(errors="replace").split()
    with suppress(OSError, ValueError, LucidError):
        if not first or set(json.loads(local.read(_FINGERPRINT) or b"")) & {*_fingerprint(project)}:
            return
        noted = local.path(_FINGERPRINT).stat().st_mtime
        files = (file for file in project.iterdir() if file.is_file())
        if any(file.stat().st_mtime < noted for file in files):
            return  # These are the same files, with a new repository.
        now = _first_commits(project)
        if now and set(now).isdisjoint(first):
            places = (project.with_name(f"{project.name}~{number}") for number in count(1))
            aside = next(root_for(place) for place in places if not root_for(place).exists())
            make_folder(aside.parent, 0o700)
            root.rename(aside)
        elif now:
            note_fingerprint(root)


def follow_move(project: Path) -> Path | None:
    """Give the project the brain that it had under an earlier path, and return that, if any."""
    for root in project_roots():
        with suppress(OSError, ValueError, LucidError):
            if not home_of(root).exists():
                known = set(json.loads(Local(root).read(_FINGERPRINT) or b""))
                if known and 2 * len(known.intersection(_fingerprint(project))) >= len(known):
                    Local(root).write(_FORMER, json.dumps([*_former(root), str(root)]).encode())
                    _move(root, root_for(project))
                    return None if root.exists() else root_for(project)
    return None


def moved_from(root: Path) -> Path | None:
    """Return where a project's brain is now, by a place that an agent's settings still name."""
    return next((now for now in project_roots() if str(root) in _former(now)), None)


def _former(root: Path) -> list[str]:
    with suppress(ValueError, TypeError):
        return list(json.loads(Local(root).read(_FORMER) or b""))
    return []
