"""Takes a target out of commits, and moves the refs to the result."""

import re
from collections.abc import Collection, Mapping
from functools import partial

from lucid.erase.remote_erasures import RewrittenCommits
from lucid.erase.target import NAME, Target
from lucid.erase.versions import HistoryReader
from lucid.git import objects, refs
from lucid.git.objects import Commits, ObjectWriter, RawCommit, stamped
from lucid.model import Store
from lucid.storage.folder import SETTINGS_FILE
from lucid.workspace.loader import Workspace
from lucid.workspace.revisions import repository_of

Edits = dict[str, str | None]  # the blob that each path gets


class _Trees:
    """Each commit's files without the target. Only what changed since its parent is read."""

    def __init__(self, workspace: Workspace, writer: ObjectWriter, target: Target) -> None:
        self._reader, self._writer, self._target = HistoryReader(workspace), writer, target
        self._files: dict[str, Edits] = {}  # by commit, for all but the stores
        self._stores: dict[str, tuple[Store, Edits]] = {}
        self.paths: set[str] = set()
        self.private_ids: set[str] = set()

    def cleaned(self, rev: str, commits: Commits) -> str:
        commit = commits[rev]
        parent = commit.parent
        stores = self._reader.stores(rev, parent).values()
        readable = [store for store in stores if store.sealed or not store.problem]
        earlier = commits[parent].tree if parent in self._files else None
        changed = self._writer.changed_files(commit.tree, earlier)
        if earlier and SETTINGS_FILE in changed:  # a store may have become a plain file
            earlier, changed = None, self._writer.changed_files(commit.tree, None)
        in_stores = {path for store in readable for path in store.files}
        inherited = self._files[parent].items() if earlier else ()
        files = {path: blob for path, blob in inherited if path not in changed}
        for path, blob in changed.items():
            if blob is None or path in in_stores:
                continue
            if (left := self._target.file(path, blob.read())) != blob.read():
                files[path] = self._writer.blob(left)
        self._files[rev] = files
        edits = files | {path: blob for s in readable for path, blob in self._store(s).items()}
        self.paths.update(edits)
        return self._writer.tree(commit.tree, edits)

    def _store(self, store: Store) -> Edits:
        known = self._stores.get(store.spec.name)
        if known is None or known[0] is not store:
            self.private_ids.update(fact.id for fact in store.facts if store.spec.private)
            left = self._target.store_files(store)
            changed = (p for p in {*store.files, *left} if store.files.get(p) != left.get(p))
            known = (store, {path: self._writer.blob(left.get(path)) for path in changed})
            self._stores[store.spec.name] = known
        return known[1]


def clean_history(
    workspace: Workspace,
    commits: Commits,
    target: Target,
    names: Collection[str],
    elsewhere: RewrittenCommits | None,
) -> Collection[str]:
    """Rewrite history without the target, and return the commits that got a new id.

    For an erasure made `elsewhere`, only the commits behind it are rewritten. Changed commits are
    stamped with `names`. The old commits last until `objects.purge`.
    """
    repository = repository_of(workspace)
    writer = ObjectWriter(repository.git)
    trees = _Trees(workspace, writer, target)
    cleaned = {
        rev: commit._replace(tree=trees.cleaned(rev, commits), message=_message(commit, target))
        for rev, commit in commits.items()
        if elsewhere is None or (rev in elsewhere.behind and rev not in elsewhere.grafts)
    }
    # A commit that could be taken for a changed one is stamped too, or it would seem left behind.
    changed = {commit.identity for rev, commit in cleaned.items() if commit != commits[rev]}
    renamed = dict(elsewhere.grafts) if elsewhere else {}
    for rev, commit in cleaned.items():
        message = commit.message
        if commit.identity in changed:
            named = _named_facts(commits[rev].message)
            # Undoing what is left of a move to a private store would only remove the fact.
            half_a_move = named & target.ids and (named - target.ids) & trees.private_ids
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
            renamed[rev] = writer.commit(commit)
    moved = partial(writer.tag, renamed=renamed, clean=target.message)
    tips = refs.tips(repository.git)
    moves = {ref: (old, new) for ref, old in tips.items() if (new := moved(old)) != old}
    objects.swap(repository, moves, _stale_in_index(workspace, target, renamed, trees.paths))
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
