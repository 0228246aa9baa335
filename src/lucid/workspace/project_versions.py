"""Telling what a project's own git did to a store's files from what anyone else did to them."""

import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from lucid.git.repository import Repository
from lucid.git.runner import Git, GitError
from lucid.model import Snapshot, StoreSpec
from lucid.storage.checkouts import checkout_of, real_path
from lucid.storage.formats.base import Files
from lucid.storage.formats.line_merge import merged_files
from lucid.storage.metadata import render_records
from lucid.storage.project_roots import home_of
from lucid.storage.reconcile import reconcile
from lucid.storage.store_reader import draft_of
from lucid.workspace.loader import Workspace

CHECKOUT_FILE = "checkout"
_RECENT_POSITIONS = 50
Lines = set[tuple[str, bytes]]


def as_project_left(workspace: Workspace, committed: Snapshot, work: Snapshot) -> Snapshot:
    """Return the last commit's brain with what the projects' own git has since done to its stores.

    If that is nothing, return `committed` itself.
    """
    stores = {}
    for name, now in work.stores.items():
        was, spec = committed.stores[name], now.spec
        if was.files == now.files or was.problem or now.problem or not _is_shared(spec):
            continue
        places = {path: workspace.folder.locate(path) for path in {*was.files, *now.files}}
        files = _moved_by_project(workspace.require_repository(), places, was.files, now.files)
        if files == now.files:
            stores[name] = now
        elif files is not None:
            draft = draft_of(spec, files, render_records((*now.facts, *was.facts)))
            stores[name] = reconcile({name: draft}, {name: was})[name]
    return replace(committed, stores={**committed.stores, **stores}) if stores else committed


def with_unseen_files(workspace: Workspace, committed: Snapshot, work: Snapshot) -> Snapshot:
    """Return the last commit's brain with the files as they are that it knows nothing of.

    Those are newly found files, and the project's files in another worktree than was last written.
    Nobody has edited them, so `discard` must not take them back.
    """
    was_elsewhere = _last_checkout(workspace) != workspace.home
    stores = {}
    for name, now in work.stores.items():
        was, place = committed.stores[name], Path(now.spec.location or "")
        is_other_copy = was_elsewhere and place.is_relative_to(workspace.home)
        is_new = now.spec.found and not was.files
        if (is_new or is_other_copy) and was.files != now.files and not now.problem:
            stores[name] = now
    return replace(committed, stores={**committed.stores, **stores}) if stores else committed


def note_checkout(workspace: Workspace) -> None:
    """Record which of the project's worktrees the last commit describes."""
    if workspace.home == home_of(workspace.root):
        workspace.local.path(CHECKOUT_FILE).unlink(missing_ok=True)
    else:
        workspace.local.write(CHECKOUT_FILE, os.fsencode(workspace.home))


def other_checkout(workspace: Workspace) -> Path | None:
    """Return the worktree in which the last change was made, if it is another and is there."""
    last = _last_checkout(workspace)
    return last if last != workspace.home and last.is_dir() else None


def _last_checkout(workspace: Workspace) -> Path:
    return Path(os.fsdecode(workspace.local.read(CHECKOUT_FILE) or home_of(workspace.root)))


def left_with_project(workspace: Workspace, fact_ids: Collection[str]) -> bool:
    """Return whether it was a project's own git that took all these facts away."""
    committed = workspace.load(workspace.head())
    if not committed.by_id.keys() >= set(fact_ids):
        return False
    work = workspace.load()
    followed = as_project_left(workspace, with_unseen_files(workspace, committed, work), work)
    return followed.by_id.keys().isdisjoint(fact_ids)


def _is_shared(spec: StoreSpec) -> bool:
    """Return whether the store may be a project's. An agent's git vouches for nothing it wrote."""
    return not spec.private and bool(spec.location or spec.role == "instructions")


def _moved_by_project(
    own: Repository, places: Mapping[str, Path], committed: Files, working: Files
) -> Files | None:
    """Return Lucid's `committed` files as the project's checkouts, pulls and commits left them.

    Return None if those explain nothing of how the `working` files differ. Lucid does not see the
    project's git run, so it takes the recent version whose way to HEAD explains the most.
    """
    versions = _recent_versions(own, places)
    if not versions:
        return None
    head = versions[0]
    ours, theirs, now = _lines(committed), _lines(head), _lines(working)

    def unexplained(base: Files) -> int:
        before = _lines(base)
        return len(((ours - (before - theirs)) | (theirs - before)) ^ now)

    base = min(versions, key=lambda v: (unexplained(v), len(_lines(v) ^ ours), v != committed))
    if base == head:
        return None
    return working if not unexplained(base) else merged_files(base, committed, head) or head


def _lines(files: Files) -> Lines:
    return {(path, line) for path, data in files.items() for line in data.splitlines() if line}


def _recent_versions(own: Repository, places: Mapping[str, Path]) -> list[Files]:
    """Return the files as the project's HEAD has them, and then as it had them lately."""
    files = {path: real_path(place) for path, place in places.items()}
    top = checkout_of(next(iter(files.values())).parent)
    if top is None or top / ".git" == own.git.git_dir:
        return []
    git, names = Git(top, top / ".git"), {p: os.path.relpath(f, top) for p, f in files.items()}
    revs = ["HEAD", "ORIG_HEAD"]
    with suppress(GitError):
        revs += git.text("rev-list", "--walk-reflogs", f"-n{_RECENT_POSITIONS}", "HEAD").split()
    versions: list[Files] = []
    for rev in filter(git.object, dict.fromkeys(revs)):
        found = {path: git.object(f"{rev}:{name}") for path, name in names.items()}
        version = {path: blob[1] for path, blob in found.items() if blob}
        if version not in versions:
            versions.append(version)
    git.close()
    return versions
