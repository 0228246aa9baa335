"""`lucid forget`: removing every version of a fact for good, here and then on every clone."""

import os
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from lucid.erase import messages
from lucid.erase.remote_erasures import descendants, erased_between, find_twins
from lucid.erase.rewrite import clean_history
from lucid.erase.stray_copies import clean_leftovers
from lucid.erase.target import Target
from lucid.erase.versions import FileHistory, HistoryReader, Versions, versions_in
from lucid.git import objects
from lucid.git.objects import Commits
from lucid.git.repository import Repository
from lucid.model import LucidError, Snapshot, digest
from lucid.storage.disk import describe_failure
from lucid.storage.locks import locked
from lucid.storage.lookup import by_prefix
from lucid.text.visible import counted
from lucid.workspace.loader import Workspace
from lucid.workspace.other_side import repository_of
from lucid.write.policy import CARRY_OVER, Intent
from lucid.write.writer import Outcome, Writer

_FINISHED = "Finished an erasure that had been interrupted"
_FORGETTING = Intent("forget", policy=CARRY_OVER, confirmed=True)


class Plan(NamedTuple):
    commits: int  # that will be rewritten
    lines: tuple[str, ...]  # what will be erased, to show before asking
    unreachable: tuple[str, ...]


class _Found(NamedTuple):
    target: Target
    holders: Collection[str]  # The commits that brought it.
    what: str  # Names it in the summary.


def _is_another_fact(
    work: Snapshot, versions: Versions, plain_only: bool, other: str, wordings: set[str]
) -> bool:
    """Return whether a fact that is linked to the erased one has a life of its own."""
    fact = work.by_id.get(other)
    if other in versions.private:
        return plain_only or fact is not None
    return fact is not None and fact.text not in wordings


@contextmanager
def history_lock(workspace: Workspace) -> Iterator[None]:
    """Held by a sync or an erasure, outside Lucid's own lock, so that neither meets another."""
    try:
        with locked(workspace.local.ensure() / "sync" / "lock"):
            yield
    except OSError as error:
        raise LucidError(f"cannot write the brain: {describe_failure(error)}") from error


class Eraser:
    def __init__(self, writer: Writer) -> None:
        self._writer, self._workspace = writer, writer.workspace
        self._traced: tuple[object, Versions] | None = None  # what `plan` read, for `forget`

    def plan(self, fact_id: str, plain_only: bool = False) -> Plan:
        """What `forget` would do, or why it would refuse. Nothing is changed."""
        return self._plan(partial(self._named, fact_id, plain_only))

    def plan_text(self, text: str) -> Plan:
        """Return what `forget_text` would do, or raise why it would refuse. Nothing is changed."""
        return self._plan(partial(self._quoted, text))

    def _plan(self, find: Callable[[], _Found]) -> Plan:
        try:
            (target, holders, _), commits = self._trace(find)
        except LucidError:
            if objects.awaits_purge(repository_of(self._workspace).git):
                return Plan(0, ("Finishes an erasure that was interrupted.",), ())
            raise
        rewritten = descendants(commits, holders)
        return Plan(
            len(rewritten),
            tuple(messages.what_goes(self._workspace, target, rewritten)),
            tuple(messages.out_of_reach(self._workspace, target)),
        )

    def forget(self, fact_id: str, plain_only: bool = False) -> Outcome:
        """Erase a fact, which may have been deleted already. It cannot be undone.

        With `plain_only` a private fact stays, and what it was before it moved there goes.
        `fact_id` may also be the id of a write that waits or was rejected, or a path in `skills/`.
        """
        return self._erase(partial(self._named, fact_id, plain_only))

    def forget_text(self, text: str) -> Outcome:
        """Erase the fact that has, or had, exactly this text. Else cut it out everywhere."""
        return self._erase(partial(self._quoted, text))

    def _erase(self, find: Callable[[], _Found]) -> Outcome:
        with history_lock(self._workspace), self._after_any_crash() as repository:
            finished = self._purge(repository)
            try:
                (target, _, what), earlier = self._trace(find)
            except LucidError:
                if finished:
                    return Outcome(repository.head(), _FINISHED)
                raise
            self._traced = None
            self._remove_live(target)
            name = os.urandom(4).hex()
            commits = objects.all_commits(repository.git)
            rewritten = clean_history(self._workspace, commits, target, [name], None)
            self._purge(repository)
        notes = tuple(messages.out_of_reach(self._workspace, target))
        count = sum(rev in earlier for rev in rewritten)
        summary = f"Erased {what}, and rewrote {counted(count, 'commit')}"
        return Outcome(self._workspace.head(), summary, notes=notes)

    def catch_up(self) -> Outcome:
        """After a fetch, and under `history_lock`: carry each side's erasures over to the other."""
        git, notes = repository_of(self._workspace).git, []
        if not objects.has_erasures(git):
            return Outcome()
        with self._writer.exclusive() as repository:
            self._purge(repository)
            done = set()
            while twins := find_twins(commits := objects.all_commits(git)):
                objects.check_rewritable(git)
                if (state := frozenset(twins.after.items())) in done:
                    raise LucidError("cannot bring an erasure over from the remote: clone it anew")
                done.add(state)
                live = self._workspace.head() in twins.behind
                target = erased_between(self._workspace, commits, twins, live)
                if live:
                    self._remove_live(target)
                    commits = objects.all_commits(git)
                    twins = twins._replace(behind=descendants(commits, twins.behind))
                    notes.append("A fact was erased on another machine, and now is here too.")
                names = {
                    n
                    for old, new in twins.after.items()
                    for n in commits[new].erasures - commits[old].erasures
                }
                clean_history(self._workspace, commits, target, names, twins)
                self._purge(repository)
        return Outcome(self._workspace.head() if notes else None, notes=tuple(notes))

    def _trace(self, find: Callable[[], _Found]) -> tuple[_Found, Commits]:
        git = repository_of(self._workspace).git
        objects.check_rewritable(git)
        return find(), objects.all_commits(git)

    def _named(self, name: str, plain_only: bool) -> _Found:
        work = self._workspace.load()
        versions = self._versions(work)
        is_live = any(known.startswith(name.lower()) for known in work.by_id)
        ids = {known: known for known in (work.by_id if is_live else versions.texts)}
        if not plain_only and not any(known.startswith(name.lower()) for known in ids):
            files = self._files(work)
            target = files.named(name, versions.plain_texts)
            what = name if name.startswith("skills/") else "the write"
            return _Found(target, files.commits_with(target), what)

        named = by_prefix(name, ids, "fact")
        spares = partial(_is_another_fact, work, versions, plain_only)
        if not plain_only:
            target = versions.target([named], [], spares)
        elif named not in versions.private:
            raise LucidError(f"fact {named} is not private: move it to a private store first")
        elif not versions.texts[named]:
            raise LucidError(f"fact {named} is locked: its plain history is found by its text")
        else:
            target = versions.target([], versions.texts[named], spares)
        holders = versions.commits_with(target)
        if not holders:
            raise LucidError(f"fact {named} has no plain history to erase")
        return _Found(target, holders, "the fact's plain history" if plain_only else "the fact")

    def _quoted(self, text: str) -> _Found:
        if not any(map(str.isalnum, text)):
            raise LucidError("the text to erase must have a letter or a digit in it")
        work = self._workspace.load()
        versions = self._versions(work)
        spares = partial(_is_another_fact, work, versions, False)
        wordings = {own for own in versions.plain_texts if own.split() == text.split()}
        target = versions.target([], wordings, spares, phrases=() if wordings else [text.strip()])
        files = self._files(work)
        # A rejection is recorded by the digest of the write's whole text.
        written = filter(target.is_in, files.waiting_texts() - versions.plain_texts)
        target = replace(target, ids=target.ids | set(map(digest, written)))
        holders = versions.commits_with(target) | files.commits_with(target)
        if not holders:
            raise LucidError("git holds no such text that can be erased: it must match exactly")
        return _Found(target, holders, "the fact" if wordings else "the text")

    def _every_commit(self) -> Commits:
        """Return dropped branches' commits too: they are purged, and may alone hold the text."""
        git = repository_of(self._workspace).git
        return objects.all_commits(git, objects.dropped_commits(git))

    def _files(self, work: Snapshot) -> FileHistory:
        return FileHistory(repository_of(self._workspace).git, self._every_commit(), work)

    def _versions(self, work: Snapshot) -> Versions:
        commits = self._every_commit()
        state = (set(commits), work.stores)
        if self._traced is None or self._traced[0] != state:
            self._traced = (state, versions_in(HistoryReader(self._workspace), commits, work))
        return self._traced[1]

    def _remove_live(self, target: Target) -> None:
        """First, so that an interruption leaves the fact deleted, and still known by its id."""
        self._writer.write(target.change, _FORGETTING)
        clean_leftovers(self._workspace, target)

    def _after_any_crash(self) -> AbstractContextManager[Repository]:
        """Lucid's lock. A git that was killed with an erasure leaves locks of its own."""
        repository = repository_of(self._workspace)
        if objects.awaits_purge(repository.git):
            repository.writable_branch(after_crash=True)
        return self._writer.exclusive()

    def _purge(self, repository: Repository) -> bool:
        if purged := objects.purge(repository):
            self._workspace.reopen()
        return purged
