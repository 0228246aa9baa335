"""Takes a target out of commits, and moves the refs to the result."""

import re
from collections.abc import Collection, Mapping
from functools import partial
from typing import NamedTuple

from lucid.erase.remote_erasures import RewrittenCommits
from lucid.erase.target import NAME, Target
from lucid.erase.versions import HistoryReader
from lucid.git import objects, refs
from lucid.git.commit_log import CommitLog
from lucid.git.discovery import is_store_file, store_patterns
from lucid.git.object_writer import FileEdits, ObjectWriter
from lucid.git.objects import Commits, RawCommit, stamped
from lucid.git.revision import Objects
from lucid.model import Store
from lucid.storage.folder import SETTINGS_FILE
from lucid.workspace.loader import Workspace
from lucid.workspace.revisions import repository_of

Edits = dict[str, str | None]  # the blob that each path gets
_REVERTED = re.compile("(?m)(?<=^Lucid-Reverts: ).*$")


class _CommitEdits(NamedTuple):
    """What takes the target out of one commit's files."""

    every_file: FileEdits
    outside_stores: Edits
    store_patterns: tuple[str, ...]  # of the stores that are edited


class Cleaner:
    """Gives each commit without the target. Only what changed since its parent is read."""

    def __init__(
        self, workspace: Workspace, log: CommitLog, target: Target, no_facts: Collection[str] = ()
    ) -> None:
        """`no_facts` are commits that are known to bring no fact which holds the target."""
        self.log, self.target, self._no_facts = log, target, no_facts
        git = repository_of(workspace).git
        self.writer, self._objects = ObjectWriter(git), Objects(git)
        self._reader = HistoryReader(workspace, log)
        self._cleaned: dict[str, RawCommit] = {}
        self._edits = {"": _CommitEdits(frozenset(), {}, ())}  # by commit
        self._stores: dict[str, tuple[Store, Edits]] = {}  # the last version of each
        self.paths: set[str] = set()
        self.private_ids: set[str] = set()
        # Each commit's new id, by its old id, its new parents, and whether it is stamped.
        self.written: dict[tuple[str, tuple[str, ...], bool], str] = {}

    def cleaned(self, commits: Commits) -> dict[str, RawCommit]:
        """Return the commits with their trees and messages cleaned."""
        waiting = {}
        for rev, commit in commits.items():
            if rev in self._cleaned:
                continue
            message = _message(commit, self.target)
            if message == commit.message and self._needs_parents_edits(rev, commit.parent):
                self._edits[rev] = self._edits[commit.parent]
                self._reader.move_to(rev, commit.parent)
            else:
                self._edits[rev] = self._find_edits(rev, commit)
            if self._edits[rev].every_file:
                waiting[rev] = (commit.tree, self._edits[rev].every_file)
            is_same = message == commit.message
            self._cleaned[rev] = commit if is_same else commit._replace(message=message)
        trees = self.writer.trees(waiting.values())
        for rev, edit in waiting.items():
            self._cleaned[rev] = self._cleaned[rev]._replace(tree=trees[edit])
        return {rev: self._cleaned[rev] for rev in commits}

    def _needs_parents_edits(self, rev: str, parent: str) -> bool:
        """Return True if it shows, without parsing a store, that those edits and no others fit."""
        edits = self._edits.get(parent)
        if edits is None or rev not in self._no_facts:
            return False
        for path, blob in self.log.changed(rev).items():
            if edits.every_file and (
                path == SETTINGS_FILE
                or path in edits.outside_stores
                or is_store_file(path, edits.store_patterns)
            ):
                return False
            if blob and not self._stays(path, blob.read()):
                return False
        return True

    def _stays(self, path: str, data: bytes) -> bool:
        # `file` passes over what looks binary, but the prose of a store is always cleaned.
        is_hidden = b"\0" in data and self.target.scrubbed_bytes(data) != data
        return not is_hidden and self.target.file(path, data) == data

    def _find_edits(self, rev: str, commit: RawCommit) -> _CommitEdits:
        parent = commit.parent
        stores = [s for s in self._reader.stores(rev, parent).values() if not s.unreadable]
        changed = self.log.changed(rev)
        # With other settings, a store may have become a plain file.
        follows_parent = parent in self._edits and SETTINGS_FILE not in changed
        if parent and not follows_parent:
            changed = self._objects.changed_files(commit.tree, None)
        in_stores = {path for store in stores for path in store.files}
        inherited = self._edits[parent].outside_stores.items() if follows_parent else ()
        files = {path: blob for path, blob in inherited if path not in changed}
        for path, blob in changed.items():
            if blob is None or path in in_stores:
                continue
            left = self.target.file(path, blob.read())
            if left != blob.read():
                files[path] = self.writer.blob(path, left)
        edited = [store for store in stores if self._store(store)]
        edits = files | {path: blob for s in edited for path, blob in self._store(s).items()}
        self.paths.update(edits)
        patterns = store_patterns(store.spec for store in edited)
        return _CommitEdits(frozenset(edits.items()), files, tuple(patterns))

    def _store(self, store: Store) -> Edits:
        last, edits = self._stores.get(store.spec.name, (None, {}))
        if last is not store:
            if store.spec.private:
                self.private_ids.update(fact.id for fact in store.facts)
            left = self.target.store_files(store)
            changed = (p for p in {*store.files, *left} if store.files.get(p) != left.get(p))
            edits = {path: self.writer.blob(path, left.get(path)) for path in changed}
            self._stores[store.spec.name] = (store, edits)
        return edits


def prepare_history(cleaner: Cleaner, names: Collection[str]) -> None:
    """Write the new commits, which leaves `clean_history` only those that come later.

    No ref moves, so it needs no write lock.
    """
    _write_commits(cleaner, names, None)
    cleaner.writer.flush()


def clean_history(
    workspace: Workspace,
    cleaner: Cleaner,
    names: Collection[str],
    elsewhere: RewrittenCommits | None = None,
) -> Collection[str]:
    """Rewrite history without the target, and return the commits that got a new id.

    For an erasure made `elsewhere`, only the commits behind it are rewritten. Changed commits are
    stamped with `names`. The old commits last until `objects.purge`.
    """
    repository = repository_of(workspace)
    renamed = _write_commits(cleaner, names, elsewhere)
    moved = partial(cleaner.writer.tag, renamed=renamed, clean=cleaner.target.message)
    tips = refs.tips(repository.git)
    moves = {ref: (old, new) for ref, old in tips.items() if (new := moved(old)) != old}
    cleaner.writer.flush()
    stale = _stale_in_index(workspace, cleaner.target, renamed, cleaner.paths)
    objects.swap(repository, moves, stale)
    return renamed


def _write_commits(
    cleaner: Cleaner, names: Collection[str], elsewhere: RewrittenCommits | None
) -> dict[str, str]:
    """Write each commit that differs without the target, and return the new ids by the old."""
    commits = wanted = cleaner.log.commits()
    if elsewhere:
        wanted = {
            rev: commit
            for rev, commit in commits.items()
            if rev in elsewhere.behind and rev not in elsewhere.grafts
        }
    cleaned = cleaner.cleaned(wanted)
    # A commit that could be taken for a changed one is stamped too, or it would seem left behind.
    changed = {commit.identity for rev, commit in cleaned.items() if commit != commits[rev]}
    renamed = dict(elsewhere.grafts) if elsewhere else {}
    for rev, commit in cleaned.items():
        is_stamped = commit.identity in changed
        if not (renamed or elsewhere or is_stamped):
            continue
        parents = tuple([renamed.get(parent, parent) for parent in commit.parents])
        if (rev, parents, is_stamped) in cleaner.written:
            renamed[rev] = cleaner.written[rev, parents, is_stamped]
            continue
        message = commit.message
        if is_stamped:
            if _is_half_a_move(commits[rev], cleaner) or _is_emptied(rev, commits, cleaned):
                message = _final(message)
            message = stamped(message, names)
        if elsewhere and rev in elsewhere.after:
            message = stamped(message, commits[elsewhere.after[rev]].erasures)
        if "Lucid-Reverts: " in message:
            message = _REVERTED.sub(lambda found: renamed.get(found[0], found[0]), message)
        commit = commit._replace(message=message, parents=parents)
        if commit != commits[rev]:
            renamed[rev] = cleaner.written[rev, parents, is_stamped] = cleaner.writer.commit(commit)
    return renamed


def _is_half_a_move(commit: RawCommit, cleaner: Cleaner) -> bool:
    """Return whether it moved the target to a private store. Undoing that would only remove it."""
    named = _named_facts(commit.message) if cleaner.private_ids else set()
    erased = named & cleaner.target.ids
    return bool(erased and (named - erased) & cleaner.private_ids)


def _named_facts(message: str) -> set[str]:
    return set(NAME.findall(" ".join(objects.trailers(message, "Facts"))))


def _message(commit: RawCommit, target: Target) -> str:
    """Return the commit's message without the target's quotations, ids and topic."""
    if not target.is_named_in(commit.message) and target.message(commit.message) == commit.message:
        return commit.message
    subject, newline, rest = commit.message.partition("\n")
    named = _named_facts(commit.message)
    if named and named <= target.ids:
        subject = re.sub(r" \([^;]*\)(?=;|$)", "", subject, count=1)  # its topic
    lines = []
    for line in (subject + newline + rest).split("\n"):
        if line.startswith("Lucid-Facts: "):
            ids = target.without_names(line, "").split()
            if len(ids) > 1:  # more than the trailer's own name
                lines.append(" ".join(ids))
        else:
            lines.append(line)
    text, trailer, tail = "\n".join(lines).partition("\n\nLucid-")
    return target.message(target.without_names(text, "erased")) + trailer + tail


def _is_emptied(rev: str, old: Commits, new: Commits) -> bool:
    parent = old[rev].parent
    if parent not in old:
        return False
    was, now = old[parent].tree, new.get(parent, old[parent]).tree
    return old[rev].tree != was and new[rev].tree == now


def _final(message: str) -> str:
    """Return the message marked so that undo passes over it, if Lucid made the commit."""
    needed = objects.trailers(message, "Action") and not objects.trailers(message, "Final")
    return message + "Lucid-Final: yes\n" if needed else message


def _stale_in_index(
    workspace: Workspace, target: Target, renamed: Mapping[str, str], cleaned: set[str]
) -> set[str]:
    """Return the paths to renew in the index. Staged work stays, unless it holds the target."""
    git, head = repository_of(workspace).git, workspace.head()
    paths = set(refs.changed_paths(git, head, renamed.get(head, head)))
    committed = repository_of(workspace).at(head)
    for path, blob in objects.staged(git).items():
        is_staged = blob != committed.blob(path)
        if is_staged and (path in cleaned or target.file(path, blob.read()) != blob.read()):
            paths.add(path)
    return paths
