"""Takes a target out of commits, and moves the refs to the result."""

import re
from collections.abc import Collection, Mapping
from functools import partial

from lucid.erase.remote_erasures import RewrittenCommits
from lucid.erase.target import NAME, Target
from lucid.erase.versions import HistoryReader
from lucid.git import objects, refs
from lucid.git.commit_log import CommitLog
from lucid.git.objects import Commits, ObjectWriter, RawCommit, stamped
from lucid.model import Store
from lucid.storage.folder import SETTINGS_FILE
from lucid.workspace.loader import Workspace
from lucid.workspace.revisions import repository_of

Edits = dict[str, str | None]  # the blob that each path gets


class Cleaner:
    """Gives each commit without the target. Only what changed since its parent is read."""

    def __init__(
        self, workspace: Workspace, log: CommitLog, target: Target, no_facts: Collection[str] = ()
    ) -> None:
        """`no_facts` are commits that are known to bring no fact which holds the target."""
        self.log, self.target, self._no_facts = log, target, no_facts
        self.writer = ObjectWriter(repository_of(workspace).git)
        self._reader = HistoryReader(workspace, log)
        self._cleaned: dict[str, RawCommit] = {}
        self._untouched = {""}  # commits that hold nothing of the target, nor do their parents
        self._files: dict[str, Edits] = {}  # by commit, for all but the stores
        self._stores: dict[str, tuple[Store, Edits]] = {}
        self.paths: set[str] = set()
        self.private_ids: set[str] = set()

    def cleaned(self, rev: str, commit: RawCommit) -> RawCommit:
        """Return the commit with its tree and message cleaned. Give it parents first."""
        if rev not in self._cleaned:
            message = _message(commit, self.target)
            if message == commit.message and self._is_untouched(rev, commit):
                self._untouched.add(rev)
                self._cleaned[rev], self._files[rev] = commit, {}
            else:
                self._cleaned[rev] = commit._replace(tree=self._tree(rev, commit), message=message)
        return self._cleaned[rev]

    def _is_untouched(self, rev: str, commit: RawCommit) -> bool:
        """Return True if it shows, without parsing a store, that the commit's files all stay."""
        if rev not in self._no_facts or commit.parent not in self._untouched:
            return False
        files = ((path, blob.read()) for path, blob in self.log.changed(rev).items() if blob)
        return all(self._stays(path, data) for path, data in files)

    def _stays(self, path: str, data: bytes) -> bool:
        # `file` passes over what looks binary, but the prose of a store is always cleaned.
        is_hidden = b"\0" in data and self.target.scrubbed_bytes(data) != data
        return not is_hidden and self.target.file(path, data) == data

    def _tree(self, rev: str, commit: RawCommit) -> str:
        parent = commit.parent
        stores = self._reader.stores(rev, parent).values()
        readable = [store for store in stores if store.sealed or not store.problem]
        changed = self.log.changed(rev)
        # With other settings, a store may have become a plain file.
        follows_parent = parent in self._files and SETTINGS_FILE not in changed
        if parent and not follows_parent:
            changed = self.writer.changed_files(commit.tree, None)
        in_stores = {path for store in readable for path in store.files}
        inherited = self._files[parent].items() if follows_parent else ()
        files = {path: blob for path, blob in inherited if path not in changed}
        for path, blob in changed.items():
            if blob is None or path in in_stores:
                continue
            if (left := self.target.file(path, blob.read())) != blob.read():
                files[path] = self.writer.blob(left)
        self._files[rev] = files
        edits = files | {path: blob for s in readable for path, blob in self._store(s).items()}
        self.paths.update(edits)
        return self.writer.tree(commit.tree, edits)

    def _store(self, store: Store) -> Edits:
        known = self._stores.get(store.spec.name)
        if known is None or known[0] is not store:
            self.private_ids.update(fact.id for fact in store.facts if store.spec.private)
            left = self.target.store_files(store)
            changed = (p for p in {*store.files, *left} if store.files.get(p) != left.get(p))
            known = (store, {path: self.writer.blob(left.get(path)) for path in changed})
            self._stores[store.spec.name] = known
        return known[1]


def prepare_history(workspace: Workspace, cleaner: Cleaner, names: Collection[str]) -> None:
    """Write and pack the new commits, which leaves `clean_history` only those that come later.

    No ref moves, so it needs no write lock.
    """
    git = repository_of(workspace).git
    tips = set(refs.tips(git).values())  # first, since a write may move them meanwhile
    renamed = _write_commits(cleaner, names, None)
    objects.pack(git, {tip: (tip, renamed[tip]) for tip in tips & renamed.keys()})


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
    stale = _stale_in_index(workspace, cleaner.target, renamed, cleaner.paths)
    moved = partial(cleaner.writer.tag, renamed=renamed, clean=cleaner.target.message)
    tips = refs.tips(repository.git)
    moves = {ref: (old, new) for ref, old in tips.items() if (new := moved(old)) != old}
    objects.swap(repository, moves, stale)
    return renamed


def _write_commits(
    cleaner: Cleaner, names: Collection[str], elsewhere: RewrittenCommits | None
) -> dict[str, str]:
    """Write each commit that differs without the target, and return the new ids by the old."""
    commits, target = cleaner.log.commits(), cleaner.target
    cleaned = {
        rev: cleaner.cleaned(rev, commit)
        for rev, commit in commits.items()
        if elsewhere is None or (rev in elsewhere.behind and rev not in elsewhere.grafts)
    }
    # A commit that could be taken for a changed one is stamped too, or it would seem left behind.
    changed = {commit.identity for rev, commit in cleaned.items() if commit != commits[rev]}
    renamed = dict(elsewhere.grafts) if elsewhere else {}
    for rev, commit in cleaned.items():
        if not (renamed or elsewhere or commit.identity in changed):
            continue
        message = commit.message
        if commit.identity in changed:
            named = _named_facts(commits[rev].message)
            # Undoing what is left of a move to a private store would only remove the fact.
            half_a_move = named & target.ids and (named - target.ids) & cleaner.private_ids
            if half_a_move or _is_emptied(rev, commits, cleaned):
                message = _final(message)
            message = stamped(message, names)
        if elsewhere and rev in elsewhere.after:
            message = stamped(message, commits[elsewhere.after[rev]].erasures)
        message = re.sub(
            "(?m)(?<=^Lucid-Reverts: )(.*)$", lambda m: renamed.get(m[0], m[0]), message
        )
        parents = tuple(renamed.get(parent, parent) for parent in commit.parents)
        commit = commit._replace(message=message, parents=parents)
        if commit != commits[rev]:
            renamed[rev] = cleaner.writer.commit(commit)
    return renamed


def _named_facts(message: str) -> set[str]:
    return set(NAME.findall(" ".join(objects.trailers(message, "Facts"))))


def _message(commit: RawCommit, target: Target) -> str:
    """Return the commit's message without the target's quotations, ids and topic."""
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
    if (parent := old[rev].parent) not in old:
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
