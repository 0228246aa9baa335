"""Following a fact through history: its rewordings, its moves, and what it superseded."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial

from lucid.changes.codec import proposal_from
from lucid.changes.diff import fact_edits
from lucid.erase.target import Target
from lucid.git.objects import Commits, ObjectWriter
from lucid.git.runner import Git
from lucid.model import Blob, Fact, LucidError, Snapshot, Store, digest, not_secret_mark
from lucid.storage.folder import SETTINGS_FILE, WAITING_FOLDER
from lucid.storage.lookup import by_prefix
from lucid.storage.reconcile import reconcile
from lucid.storage.store_reader import StoreReader
from lucid.storage.toml import read_toml
from lucid.text.secrets import find_secrets
from lucid.workspace.loader import Workspace
from lucid.workspace.other_side import declared, repository_of


class HistoryReader:
    """Reads commit after commit, each with the stores that it declared."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._repository = workspace, repository_of(workspace)
        self._readers: dict[str, StoreReader] = {}
        self._last: tuple[str, Mapping[str, Store]] = ("", {})

    def stores(self, rev: str, parent: str = "") -> Mapping[str, Store]:
        """Facts that have no metadata are recognised from `parent`."""
        if parent and parent != self._last[0]:
            self.stores(parent)
        earlier = self._last[1] if parent else {}
        revision = self._repository.at(rev)
        settings = blob.id if (blob := revision.blob(SETTINGS_FILE)) else ""
        if settings not in self._readers:
            own = declared(self._workspace, rev) or self._workspace.settings.stores
            used = {spec.path for spec in own.values()}
            later = {n: s for n, s in self._workspace.settings.stores.items() if s.path not in used}
            self._readers[settings] = StoreReader({**later, **own})
        stores = self._readers[settings].read(revision, partial(reconcile, earlier=earlier))
        self._last = (rev, stores)
        return stores


class Versions:
    """Every wording that each id has had."""

    def __init__(self) -> None:
        self.texts: defaultdict[str, set[str]] = defaultdict(set)
        self.private: set[str] = set()
        self.first_in: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
        self._superseded: defaultdict[str, set[str]] = defaultdict(set)
        self._last: tuple[str, Mapping[str, Store]] = ("", {})

    @property
    def plain_texts(self) -> set[str]:
        """Return every wording that has been in a store that is not private."""
        return {text for own in self.texts.keys() - self.private for text in self.texts[own]}

    def add(self, stores: Mapping[str, Store], rev: str = "", parent: str = "") -> None:
        earlier = self._last[1] if parent and parent == self._last[0] else {}
        for name, store in stores.items():
            if (was := earlier.get(name)) is not store:
                known = {fact.id: fact.text for fact in was.facts} if was else {}
                for fact in store.facts:
                    if known.get(fact.id) != fact.text:
                        self._add(fact, store, rev)
                    if fact.supersedes:
                        self._superseded[fact.id].update(fact.supersedes)
        self._last = (rev, stores)

    def _add(self, fact: Fact, store: Store, rev: str) -> None:
        self.texts[fact.id].update(() if store.sealed else (fact.text,))
        self.first_in[fact.id, fact.text].add(rev)
        if store.spec.private:
            self.private.add(fact.id)

    def target(
        self,
        ids: Iterable[str],
        texts: Iterable[str],
        spares: Callable[[str, set[str]], bool],
        phrases: Iterable[str] = (),
    ) -> Target:
        """Those facts and wordings, and all that is linked to them by an id or a wording.

        `spares` says, given the wordings found so far, that a linked id is a fact of its own.
        """
        found, wordings = set(ids), set(texts)
        while True:
            wordings.update(text for fact_id in found for text in self.texts[fact_id])
            linked = {i for i, own in self.texts.items() if not own.isdisjoint(wordings)}
            linked.update(old for fact_id in found for old in self._superseded[fact_id])
            if not (more := {i for i in linked - found if not spares(i, wordings)}):
                target = Target(frozenset(wordings), frozenset(found), phrases=frozenset(phrases))
                return self._with_names(target)
            found |= more

    def _with_names(self, target: Target) -> Target:
        renamed, left = {}, set()
        for fact_id, texts in self.texts.items():
            if fact_id not in target.ids and fact_id not in self.private:
                own = sorted(map(target.scrubbed, texts - target.texts))
                left.update(own)
                for text in texts:
                    if own and target.is_in(text):
                        successor = own[0] if text in target.texts else target.scrubbed(text)
                        if text not in target.texts or fact_id == digest(text):
                            renamed[digest(text)] = digest(successor)
        values = {secret.value for text in target.texts for secret in find_secrets(text)}
        marks = (not_secret_mark(v) for v in values if not any(v in text for text in left))
        return replace(target, renamed=renamed, marks=frozenset(marks))

    def commits_with(self, target: Target) -> set[str]:
        """The commits that brought a version, or a quotation."""
        return {
            rev
            for (fact_id, text), revs in self.first_in.items()
            if fact_id in target.ids or (fact_id not in self.private and target.is_in(text))
            for rev in revs
        }


def versions_in(historian: HistoryReader, commits: Commits, work: Snapshot | None) -> Versions:
    """Of those commits, and of the working folder."""
    versions = Versions()
    for rev, commit in commits.items():
        versions.add(historian.stores(rev, commit.parent), rev, commit.parent)
    if work:
        versions.add(work.stores)
    return versions


class FileHistory:
    def __init__(self, git: Git, commits: Commits, work: Snapshot) -> None:
        self._git, self._commits = git, commits
        forge = ObjectWriter(git)
        # Each version has the commit that brought it, or "" if it is the working folder's.
        self._versions = [("", path, blob) for path, blob in work.files.items()]
        for rev, commit in commits.items():
            earlier = commits[commit.parent].tree if commit.parent in commits else None
            changed = forge.changed_files(commit.tree, earlier)
            self._versions += [(rev, path, blob) for path, blob in changed.items() if blob]

    def named(self, name: str, fact_texts: Collection[str]) -> Target:
        """Return the target for a path below `skills/`, or for a waiting write's id.

        A text that the write shares with one of `fact_texts` is that fact's, and stays.
        Raise LucidError if git holds no such thing.
        """
        paths = {path for _, path, _ in self._versions}
        if name.startswith("skills/"):
            folder = name.rstrip("/") + "/"
            if not (below := {path for path in paths if f"{path}/".startswith(folder)}):
                raise LucidError(f"git holds no file at {name[:80]}")
            return Target(frozenset(), frozenset(), paths=frozenset(below))
        waiting = {
            posixpath.basename(path).removesuffix(".toml"): path
            for path in paths
            if posixpath.dirname(path) == WAITING_FOLDER
        }
        found = by_prefix(name, {own: own for own in waiting}, "fact or waiting write")
        texts = self.waiting_texts(waiting[found]).difference(fact_texts)
        return Target(frozenset(texts), frozenset(), paths=frozenset({waiting[found]}))

    def waiting_texts(self, below: str = WAITING_FOLDER) -> set[str]:
        """Return the texts of the writes that have ever waited, or of the one at a path."""
        blobs = (blob for _, path, blob in self._versions if path.startswith(below))
        return {text for blob in blobs for text in _new_texts(blob)}

    def commits_with(self, target: Target) -> set[str]:
        """Return the commits that hold the target in a file or a message. A tag counts as ""."""
        revs = {
            rev
            for rev, path, blob in self._versions
            if target.file(path, blob.read()) != blob.read()
        }
        messages = {rev: commit.message for rev, commit in self._commits.items()}
        messages[""] = self._git.text("for-each-ref", "--format=%(contents)", "refs/tags")
        return revs | {rev for rev, text in messages.items() if target.message(text) != text}


def _new_texts(waiting: Blob) -> Iterator[str]:
    """Yield the texts that a waiting write would give to facts; none if it cannot be read."""
    with suppress(LucidError, KeyError, TypeError, ValueError, AttributeError):
        for choice in proposal_from(read_toml(waiting.read(), WAITING_FOLDER)).choices:
            yield from (edit.after.text for edit in fact_edits(choice.change) if edit.after)
