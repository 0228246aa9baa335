"""Creates a brain's repository, with the history that it inherits from an outer one."""

import posixpath
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import PurePath

from lucid.changes.diff import diff, fact_edits
from lucid.git import discovery
from lucid.git.commits import Commit, commit_stream
from lucid.git.repository import Repository
from lucid.model import MAX_SKILL_BYTES, Blob, Fact, FactEdit, FileEdit, LucidError, Snapshot, Store
from lucid.storage.folder import CATEGORY_FILE, OWN_FOLDER, is_brain_file, is_skill_file
from lucid.storage.formats.base import format_of
from lucid.storage.reconcile import reconcile
from lucid.storage.scan_cache import suspect_files
from lucid.storage.store_reader import draft_of
from lucid.workspace.loader import Workspace
from lucid.workspace.settings import is_guest
from lucid.workspace.shared_history import EMAIL, replayed_commits
from lucid.write.commit_message import summary_of
from lucid.write.render import content_writes
from lucid.write.secret_filter import publishable_store

Changed = Mapping[str, Blob | None]  # by path; None for a file that was deleted


def start_repository(workspace: Workspace) -> Repository:
    """Create the repository of a brain that has none, and return it."""
    root = workspace.root
    is_projects = root.name == OWN_FOLDER
    outer = discovery.outer_repository(workspace.home)
    commits = _inherited_commits(workspace, outer) if outer else ()
    shared = replayed_commits(workspace, workspace.holders_ahead())
    history = commit_stream("main", EMAIL, (*shared, *commits))
    if outer and is_guest(root, workspace.settings.stores.values()):
        discovery.hide_own_folder(root)
    # A `.git` in a project's `.lucid` would show in the project's repository, now or later.
    beside_outer = outer is not None or is_projects
    discovery.create_repository(root, beside_outer, history)
    workspace.reopen()
    if workspace.repository is None:
        raise LucidError(f"{root}/.git is not a repository that Lucid can use")
    return workspace.repository


def _inherited_commits(workspace: Workspace, outer: Repository) -> Iterator[tuple[Commit, Changed]]:
    """Yield the outer repository's versions, less their credentials and their messages."""
    specs = workspace.settings.stores.values()
    held: dict[str, bytes] = {}  # the stores' files, credentials and all
    before = Snapshot({spec.name: Store(spec) for spec in specs})
    root = workspace.home / OWN_FOLDER if workspace.root.name == OWN_FOLDER else workspace.root
    versions = list(discovery.earlier_versions(outer, root, specs))
    kept = list(_kept_files(changed for _, changed in versions))
    # One scan of all versions skips the files that were scanned before, and uses every core.
    blobs = {blob.id: blob for files in kept for blob in files.values() if blob}
    suspects = suspect_files(blobs, workspace.local)
    for (commit, changed), files in zip(versions, kept, strict=True):
        others = {path: blob for path, blob in files.items() if not (blob and blob.id in suspects)}
        after = _next_version(before, held, changed)
        stores = {write.path: write.after for write in content_writes(before, after, ())}
        if others or stores:
            summary = f"{_summary(before, after, others)} (outer commit {commit.rev[:8]})"
            yield Commit(summary, commit.author, date=commit.date), others | stores
        before = after


def _next_version(before: Snapshot, held: dict[str, bytes], changed: Changed) -> Snapshot:
    """Return the stores as git may hold them after those files changed, and update `held`."""
    stores = dict(before.stores)
    for name in before.stores:
        spec = before.stores[name].spec
        is_own = partial(discovery.is_store_file, patterns=format_of(spec).patterns(spec))
        if own := list(filter(is_own, changed)):
            for path in own:
                held.pop(path, None)
            held |= {path: blob.read() for path in own if (blob := changed[path])}
            draft = draft_of(spec, {path: held[path] for path in filter(is_own, held)}, b"")
            store = reconcile({name: draft}, stores)[name]
            stores[name] = publishable_store(store, Snapshot(stores), {})
    return Snapshot(stores)


def _summary(before: Snapshot, after: Snapshot, files: Changed) -> str:
    """Return a message with no topic: with no ids, an erasure could not tell whose it is."""

    def plain(fact: Fact | None) -> Fact | None:
        return fact and replace(fact, topic="")

    edits = fact_edits(diff(before, after))
    facts = (FactEdit(plain(edit.before), plain(edit.after), edit.place) for edit in edits)
    return summary_of((*facts, *(FileEdit(path, None, b) for path, b in files.items())), after)


def _kept_files(versions: Iterable[Changed]) -> Iterator[Changed]:
    """Yield the files of each version that are no store's, and that Lucid keeps in a history."""
    skills: set[str] = set()
    for changed in versions:
        skills |= {posixpath.dirname(path) for path in changed if is_skill_file(path)}
        yield {path: blob for path, blob in changed.items() if _is_kept(path, blob, skills)}


def _is_kept(path: str, blob: Blob | None, skills: set[str]) -> bool:
    stray = path.startswith("skills/") and skills.isdisjoint(map(str, PurePath(path).parents))
    if not is_brain_file(path) or (stray and posixpath.basename(path) != CATEGORY_FILE):
        return False
    return blob is None or len(blob.read()) <= MAX_SKILL_BYTES
