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
    project = workspace.project_or_home
    specs = workspace.settings.stores.values()
    places = (real_path(workspace.folder.locate(spec.path)) for spec in specs)
    paths = [os.path.relpath(p, project.top) for p in places if p.is_relative_to(project.top)]
    if project.git and paths:
        with suppress(LucidError):  # it may be empty or damaged
            options = ("-1", "--first-parent", f"--before={time}")
            return project.git.text("rev-list", *options, "HEAD", "--", *paths)
    return ""


def at_outer_head(workspace: Workspace, work: Snapshot, rev: str = "HEAD") -> Snapshot:
    """Return `work` with each file that the folder's own repository holds as it last committed it.

    It stands in for the last commit where Lucid has no history yet. `rev` names an earlier one.
    """
    project = workspace.project_or_home
    if project.git is None:
        return work
    stores = dict(work.stores)
    for name, store in work.stores.items():
        files = dict(store.files)
        for path in () if store.spec.private else store.files:
            place = real_path(workspace.folder.locate(path))
            if place.is_relative_to(project.top):
                found = project.git.object(f"{rev}:{os.path.relpath(place, project.top)}")
                files[path] = found[1] if found else files[path]
        if files != store.files:
            stores[name] = reconcile({name: draft_of(store.spec, files, b"")}, {})[name]
    return replace(work, stores=stores)
