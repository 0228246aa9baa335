"""The stores as a commit of someone else's repository has them."""

import os
from contextlib import suppress
from dataclasses import replace

from lucid.model import LucidError, Snapshot
from lucid.storage.checkouts import real_path
from lucid.storage.reconcile import reconcile
from lucid.storage.store_reader import draft_of
from lucid.workspace.loader import Workspace


def outer_commit_before(workspace: Workspace, time: str) -> str:
    """Return the last commit to a store before an ISO time in the folder's own git, or nothing."""
    return "".join(_outer_commits(workspace, "-1", f"--before={time}"))


def first_outer_commit(workspace: Workspace) -> tuple[str, str] | None:
    """Return the first commit to a store in the folder's own git, and its ISO time."""
    match _outer_commits(workspace, "--format=%cI"):
        case [*_, rev, time]:
            return rev, time
    return None


def _outer_commits(workspace: Workspace, *options: str) -> list[str]:
    project = workspace.project_or_home
    specs = workspace.settings.stores.values()
    places = (real_path(workspace.folder.locate(spec.path)) for spec in specs)
    paths = [os.path.relpath(p, project.top) for p in places if p.is_relative_to(project.top)]
    if project.git and paths:
        with suppress(LucidError):  # it may be empty or damaged
            listed = project.git.text("rev-list", "--first-parent", *options, "HEAD", "--", *paths)
            return listed.split()
    return []


def outer_file(workspace: Workspace, path: str, rev: str = "HEAD") -> bytes | None:
    """Return a store's file as a commit of the folder's own git has it, if it does."""
    project, place = workspace.project_or_home, real_path(workspace.folder.locate(path))
    if project.git is None or not place.is_relative_to(project.top):
        return None
    found = project.git.object(f"{rev}:{os.path.relpath(place, project.top)}")
    return found[1] if found else None


def at_outer_head(workspace: Workspace, work: Snapshot, rev: str = "HEAD") -> Snapshot:
    """Return `work` with each file that the folder's own repository holds as it last committed it.

    It stands in for the last commit where Lucid has no history yet. `rev` names an earlier one.
    """
    if workspace.project_or_home.git is None:
        return work
    stores = dict(work.stores)
    for name, store in work.stores.items():
        files = dict(store.files)
        for path in () if store.spec.private else store.files:
            found = outer_file(workspace, path, rev)
            files[path] = files[path] if found is None else found
        if files != store.files:
            stores[name] = reconcile({name: draft_of(store.spec, files, b"")}, {})[name]
    return replace(work, stores=stores)
