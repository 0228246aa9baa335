"""`lucid eject`: takes Lucid out of a folder, and leaves the agents' files as they are."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lucid.git import discovery, refs
from lucid.model import LucidError
from lucid.storage.disk import describe_failure
from lucid.storage.folder import OWN_FOLDER, SETTINGS_FILE
from lucid.storage.formats.base import format_of
from lucid.storage.local import LOCK, UNSERVED
from lucid.storage.locks import locked
from lucid.storage.user import forget_brain
from lucid.text.visible import counted
from lucid.workspace.loader import Workspace
from lucid.workspace.shared_files import ring_bell
from lucid.write.validation import ConsentError


class Ejection(NamedTuple):
    """What taking Lucid out deletes."""

    paths: tuple[Path, ...]
    losses: tuple[str, ...]  # what is kept nowhere else, such as "12 commits"
    is_served: bool = False  # an agent may have been connected to it

    @property
    def warning(self) -> str:
        """Return a sentence that names all of it."""
        lost = f", with {', '.join(self.losses)}" if self.losses else ""
        hooks = "An agent that you have connected needs `lucid connect AGENT --undo`. "
        return (
            f"This deletes {', '.join(map(str, self.paths))}{lost}. "
            f"{hooks if self.is_served else ''}It cannot be undone"
        )


def _ejection(workspace: Workspace) -> Ejection:
    """Return what `eject` would delete, and change nothing."""
    root = workspace.root
    if not workspace.is_started:
        return Ejection(tuple(filter(Path.exists, [workspace.local.path("")])), ())
    paths = [root] if root.name == OWN_FOLDER else [root / SETTINGS_FILE, root / OWN_FOLDER]
    repository, losses = workspace.repository, []
    if repository and repository.git.git_dir == root / ".git" and root not in paths:
        if repository.has_others_commits() or refs.remotes(repository.git):
            repository = None  # a person has made it theirs
        else:
            paths.append(root / ".git")
    if repository:
        losses.append(f"a history of {counted(len(repository.log()), 'commit')}")
    losses.append("the facts' labels and dates")
    for name, store in workspace.load().stores.items():
        place = workspace.folder.locate(store.spec.path)
        if store.facts and any(place.is_relative_to(path) for path in paths):
            losses.append(f"{counted(len(store.facts), 'fact')} in {name}")
    if root in paths and (own := [skill for skill in workspace.skills() if not skill.location]):
        losses.append(counted(len(own), "skill"))
    paths += [lock for lock in _own_locks(workspace) if not any(map(lock.is_relative_to, paths))]
    is_served = not workspace.local.path(UNSERVED).exists()
    return Ejection(tuple(filter(Path.exists, paths)), tuple(losses), is_served)


def _own_locks(workspace: Workspace) -> Iterator[Path]:
    """Yield the lock files of the brain's own stores that no agent reads or writes itself.

    An agent's locks stay, since it may be holding one.
    """
    for spec in workspace.settings.stores.values():
        if not (spec.readers or spec.location):
            locks = map(workspace.folder.locate, format_of(spec).locks(spec))
            yield from (lock for lock in locks if lock.is_relative_to(workspace.root))


def eject(workspace: Workspace, confirmed: bool) -> list[Path]:
    """Delete Lucid's own files. Raise ConsentError, which names them, unless `confirmed`."""
    planned, root = _ejection(workspace), workspace.root
    if workspace.is_started and not confirmed:
        raise ConsentError(planned.warning)
    repository = workspace.repository if workspace.is_started else None
    try:
        with locked(workspace.local.ensure() / LOCK):
            if repository:
                discovery.release(repository)
            if root.name != OWN_FOLDER and (outer := discovery.outer_repository(root)):
                discovery.unhide_from(outer, root / SETTINGS_FILE)
            for path in (*planned.paths, workspace.local.path("")):
                if path.is_symlink() or path.is_file():
                    path.unlink()
                elif path.exists():
                    shutil.rmtree(path)
    except OSError as error:
        raise LucidError(f"cannot take Lucid out: {describe_failure(error)}") from None
    forget_brain(root)
    if root != workspace.home and workspace.is_started:
        ring_bell()
        with suppress(OSError):  # the empty folders that spell the project's path
            for folder in () if root.parent == workspace.home else root.parents:
                folder.rmdir()
    return list(planned.paths)
