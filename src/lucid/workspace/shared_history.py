"""Gives a file one history in all the brains that hold it, by replaying each other's commits.

A brain catches up before it writes, so the one that wrote a file last has all of its history.
A replayed commit keeps its author, date and message, and holds only that file and its metadata.
"""

import heapq
import posixpath
import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

from lucid.git import OWN_GIT_DIR, discovery
from lucid.git.commits import Commit, commit_stream
from lucid.git.repository import CommitBatch, Repository
from lucid.model import Blob, LucidError, StoreSpec, digest, fresh_id
from lucid.storage.disk import make_folder, write_atomically
from lucid.storage.formats.base import format_of
from lucid.storage.local import BORROWED, JOURNAL
from lucid.storage.metadata import metadata_path, parse_records
from lucid.workspace.shared_files import Holder, note_held

if TYPE_CHECKING:
    from lucid.workspace.loader import Workspace

Changed = dict[str, Blob | None]
Replay = tuple[Commit, Changed]
EMAIL = "lucid@localhost"  # of the commits that are taken over from another history


def catch_up(workspace: "Workspace", repository: Repository) -> None:
    """Commit what other brains have done to the shared files. Hold the brain's lock for this."""
    ahead = workspace.holders_ahead()
    if not ahead or workspace.local.path(JOURNAL).exists():
        return
    head, branch = repository.head(), repository.writable_branch()
    replays = replayed_commits(workspace, ahead, repository)
    if replays:
        replays = [*_freed_ids(workspace, repository, replays), *replays]
        replays[0] = (replays[0][0]._replace(parents=(head or "",)), replays[0][1])
        paths = tuple({path for _, files in replays for path in files})
        repository.land(CommitBatch(head, branch, commit_stream(branch, EMAIL, replays), paths))
        repository.settle(paths)
    landed, stores = repository.at(repository.head()), workspace.shared_stores()
    touched = {path for _, files in replays for path in files}
    touched.update(metadata_path(stores[place].name) for place in ahead)
    for path in touched.intersection(map(metadata_path, workspace.settings.stores)):
        write_atomically(workspace.root / path, landed.read(path) or b"")
    own = {p: h._replace(store=stores[p].name, path=stores[p].path) for p, h in ahead.items()}
    note_held(workspace.root, own)


def borrowed_repository(workspace: "Workspace") -> Repository | None:
    """Return the shared files' history, for a project that has none of its own yet.

    It is kept among the caches. The project's own history will begin with the same commits.
    """
    sources = workspace.holders_ahead()
    if not any(holder.is_edited for holder in sources.values()):
        return None
    folder = workspace.local.path(BORROWED) / digest(repr(sources))
    with suppress(OSError, LucidError):
        if not (folder / OWN_GIT_DIR).exists():
            workspace.local.ensure()
            history = commit_stream("main", EMAIL, replayed_commits(workspace, sources))
            make_folder(folder)
            discovery.create_repository(folder, True, history)
            for older in sorted(folder.parent.iterdir(), key=lambda f: f.stat().st_mtime)[:-2]:
                shutil.rmtree(older, ignore_errors=True)
        return Repository(folder, folder / OWN_GIT_DIR)
    return None


def replayed_commits(
    workspace: "Workspace", sources: Mapping[str, Holder], own: Repository | None = None
) -> list[Replay]:
    """Return the sources' commits that `own` lacks, oldest first, with this brain's paths."""
    stores = workspace.shared_stores()
    lines = []
    for place, holder in sources.items():
        with suppress(LucidError, OSError):  # another brain's trouble must not stop this one
            lines.append(list(_replays_of(stores[place], holder, own)))
    return list(heapq.merge(*lines, key=lambda replay: replay[0].date))


def _replays_of(spec: StoreSpec, holder: Holder, own: Repository | None) -> Iterator[Replay]:
    source = discovery.find_repository(holder.root, ())
    if source is None:
        return
    theirs = spec._replace(name=holder.store, path=holder.path)
    known = {commit.origin for commit in _log_of(own, spec)} if own else set()
    commits = _log_of(source, theirs)
    lacking = next((at for at, c in enumerate(commits) if c.origin in known), len(commits))
    held = _files_of(own, own.head(), spec, spec) if own else {}
    for commit in reversed(commits[:lacking]):
        files = _files_of(source, commit.rev, theirs, spec)
        changed = {p: files.get(p) for p in sorted({*held, *files}) if held.get(p) != files.get(p)}
        if changed:
            yield _as_replayed(commit, spec, is_first=not held), changed
        held = files
    source.git.close()


def _log_of(repository: Repository, spec: StoreSpec) -> list[Commit]:
    return repository.log("--first-parent", paths=[spec.path, metadata_path(spec.name)])


def _files_of(
    repository: Repository, rev: str | None, theirs: StoreSpec, ours: StoreSpec
) -> dict[str, Blob]:
    """Return a store's files and metadata at a commit, by the paths that they have here."""
    revision = repository.at(rev)
    paths = {metadata_path(theirs.name): metadata_path(ours.name)}
    for path in format_of(theirs).paths(theirs, revision):
        below = posixpath.relpath(path, theirs.path)
        paths[path] = posixpath.normpath(posixpath.join(ours.path, below))
    blobs = {here: revision.blob(there) for there, here in paths.items()}
    return {path: Blob.of(blob.read()) for path, blob in blobs.items() if blob}


def _as_replayed(commit: Commit, spec: StoreSpec, is_first: bool) -> Commit:
    """Return the commit as another brain's, which `undo` here passes over."""
    if commit.action == "init" or (is_first and commit.action == "outside"):
        commit = commit._replace(action="outside", summary=f"Take in {spec.label}", facts=())
    return commit._replace(
        parents=(),
        reverts="",
        clone=commit.clone or "shared",
        nonce=digest(commit.origin + spec.name),
    )


def _freed_ids(workspace: "Workspace", own: Repository, replays: list[Replay]) -> list[Replay]:
    """Return a commit that gives a new id to each of this brain's facts whose id is arriving.

    An id is made from the text, so a rule that two projects repeat has the same one in both.
    """
    revision = own.at(own.head())
    records = list(map(metadata_path, workspace.settings.stores))
    last = {path: blob for _, files in replays for path, blob in files.items() if path in records}
    arriving = {r["id"] for blob in last.values() if blob for r in parse_records(blob.read())}
    others = {path: revision.read(path) or b"" for path in records if path not in last}
    taken = arriving | {r["id"] for data in others.values() for r in parse_records(data)}
    changed: Changed = {}
    for path, data in others.items():
        for old in sorted(arriving.intersection(r["id"] for r in parse_records(data))):
            new = fresh_id(old, taken)
            taken.add(new)
            data = data.replace(f'"id":"{old}"'.encode(), f'"id":"{new}"'.encode())
            changed[path] = Blob.of(data)
    summary = "Give a new id to a fact that a shared file has too"
    return [(Commit(summary, "lucid", "outside"), changed)] if changed else []
