"""Follows a fact through all of history: its rewordings, moves, and what it superseded."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial

from lucid.erase.target import WORD, Target
from lucid.git.commit_log import CommitCursor, CommitLog
from lucid.git.objects import Commits, RawCommit, trailers
from lucid.model import Fact, Snapshot, Store, digest, not_secret_mark
from lucid.storage.folder import SETTINGS_FILE
from lucid.storage.reconcile import reconcile
from lucid.storage.store_reader import StoreReader
from lucid.text.archive_pointer import hint, hints_in
from lucid.text.secrets import find_secrets
from lucid.workspace.loader import Workspace
from lucid.workspace.revisions import declared, repository_of


class HistoryReader:
    """Reads commit after commit, each with the stores that it declared."""

    def __init__(self, workspace: Workspace, log: CommitLog | None = None) -> None:
        """With a `log` that has listed the commits, a step from parent to child is quick."""
        self._workspace, self._repository, self._log = workspace, repository_of(workspace), log
        self._readers: dict[bytes | None, StoreReader] = {}
        self._last: tuple[str, Mapping[str, Store]] = ("", {})
        self._cursor = CommitCursor(self._repository.at(None))

    @property
    def head(self) -> str:
        return self._workspace.head()

    def move_to(self, rev: str, parent: str) -> None:
        """Go to a commit without parsing its stores, so that the step to its child is quick."""
        if self._log and parent == self._cursor.revision.rev:
            self._cursor.advance(self._repository.at(rev), self._log.changed(rev))
        elif rev != self._cursor.revision.rev:
            self._cursor = CommitCursor(self._repository.at(rev))

    def stores(self, rev: str, parent: str = "") -> Mapping[str, Store]:
        """Return a commit's stores. Facts that have no metadata are recognised from `parent`."""
        if parent and parent != self._last[0]:
            self.stores(parent)
        earlier = self._last[1] if parent else {}
        self.move_to(rev, parent)
        settings = self._cursor.read(SETTINGS_FILE)
        if settings not in self._readers:
            own = declared(self._workspace, rev) or self._workspace.settings.stores
            used = {spec.path for spec in own.values()}
            later = {n: s for n, s in self._workspace.settings.stores.items() if s.path not in used}
            self._readers[settings] = StoreReader({**later, **own})
        stores = self._readers[settings].read(self._cursor, partial(reconcile, earlier=earlier))
        self._last = (rev, stores)
        return stores


class Versions:
    """Every wording that each id has had in `commits`, and in the working folder `work`."""

    def __init__(self, reader: HistoryReader, commits: Commits, work: Snapshot | None) -> None:
        self._reader = reader
        self._commits: dict[str, RawCommit] = {}
        self.texts: defaultdict[str, set[str]] = defaultdict(set)
        self.private: set[str] = set()
        self.first_in: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
        self._superseded: defaultdict[str, set[str]] = defaultdict(set)
        self._last: tuple[str, Mapping[str, Store]] = ("", {})
        self.extend(commits, work)

    def extend(self, commits: Commits, work: Snapshot | None) -> None:
        """Take in the commits that are new, and the working folder as it is now."""
        self._work = work
        for rev, commit in commits.items():
            if rev not in self._commits:
                self._add_stores(self._reader.stores(rev, commit.parent), rev, commit.parent)
                self._commits[rev] = commit
        if work:
            self._add_stores(work.stores)

    @property
    def plain_texts(self) -> set[str]:
        """Return every wording that has been in a store that is not private."""
        return {text for own in self.texts.keys() - self.private for text in self.texts[own]}

    def _add_stores(self, stores: Mapping[str, Store], rev: str = "", parent: str = "") -> None:
        earlier = self._last[1] if parent and parent == self._last[0] else {}
        for name, store in stores.items():
            was = earlier.get(name)
            if was is not store:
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
        """Return the target for those facts and wordings, with all that an id or a wording links.

        `spares` says, given the wordings found so far, that a linked id is a fact of its own.
        """
        found, wordings = set(ids), set(texts)
        while True:
            wordings.update(text for fact_id in found for text in self.texts[fact_id])
            linked = {i for i, own in self.texts.items() if not own.isdisjoint(wordings)}
            linked.update(old for fact_id in found for old in self._superseded[fact_id])
            more = {other for other in linked - found if not spares(other, wordings)}
            if not more:
                break
            found |= more
        wordings |= self._split_from(found, wordings)
        for pointer in self._pointers_to(wordings):
            found.add(pointer)
            wordings.update(self.texts[pointer])
        target = Target(frozenset(wordings), frozenset(found), phrases=frozenset(phrases))
        return self._with_names(target)

    def _pointers_to(self, wordings: set[str]) -> list[str]:
        """Return the ids of the pointers to the archive that have held words from these texts."""
        hints = set(map(hint, wordings))
        return [
            fact_id
            for fact_id, texts in self.texts.items()
            if all(map(hints_in, texts)) and any(hints.intersection(hints_in(t)) for t in texts)
        ]

    def _split_from(self, ids: set[str], wordings: set[str]) -> set[str]:
        """Return the longer texts that these facts were split from, unless a fact still has one.

        Only one part of a split keeps the id, so nothing else leads back from the other parts.
        """
        origins: set[str] = set()
        for (fact_id, text), revs in self.first_in.items():
            if fact_id in ids and fact_id not in self.private:
                for rev in revs:
                    replaced = self._replaced_by(text, rev) - wordings
                    origins |= replaced
                    for own in self.texts.values() if replaced else ():
                        if not own.isdisjoint(replaced):
                            origins.update(old for old in own if _holds_words(old, text))
        return origins - _texts_in(self._work.stores) if self._work else origins

    def _replaced_by(self, text: str, rev: str) -> set[str]:
        """Return the texts that held `text`, and that went in the commit that brought it."""
        if rev:
            commit = self._commits[rev]
            parent, after = commit.parent, _texts_in(self._reader.stores(rev))
            is_split = "split" in trailers(commit.message, "Action")
        else:
            parent, after = self._reader.head, _texts_in(self._work.stores if self._work else {})
            is_split = False
        before = _texts_in(self._reader.stores(parent)) if parent else set()
        if text in before:
            return set()
        return {old for old in before - after if is_split or _holds_words(old, text)}

    def _with_names(self, target: Target) -> Target:
        """Return the target with the ids, digests and marks that would give its text away."""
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
        """Return the commits that brought a version of the target, or a quotation of one."""
        return {
            rev
            for (fact_id, text), revs in self.first_in.items()
            if fact_id in target.ids or (fact_id not in self.private and target.is_in(text))
            for rev in revs
        }

    def commits_without(self, target: Target) -> set[str]:
        """Return the commits that bring no fact which the target would remove or change."""
        return self._commits.keys() - {
            rev
            for (fact_id, text), revs in self.first_in.items()
            if fact_id in target.ids or text in target.texts or target.is_in(text)
            for rev in revs
        }


def _texts_in(stores: Mapping[str, Store]) -> set[str]:
    return {f.text for store in stores.values() if not store.spec.private for f in store.facts}


def _holds_words(text: str, part: str) -> bool:
    """Return whether the words of `part` stand together in `text`, whatever their capitals."""
    whole, words = (" ".join(WORD.findall(each.casefold())) for each in (text, part))
    return bool(words) and f" {words} " in f" {whole} "
