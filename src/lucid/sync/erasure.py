"""`lucid forget`: removing every version of a fact for good, here and then on every clone."""

import os
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import NamedTuple

from lucid.changes.drafting import Intent
from lucid.changes.writer import Outcome, Writer
from lucid.history import rewriting
from lucid.history.repository import Repository
from lucid.history.rewriting import Commits
from lucid.history.workspace import Workspace
from lucid.model import LucidError, Snapshot
from lucid.storage.disk import describe_failure
from lucid.storage.locks import locked
from lucid.storage.lookup import by_prefix
from lucid.sync import warning
from lucid.sync.cleaning import clean_history
from lucid.sync.leftovers import clean_leftovers
from lucid.sync.sides import repository_of
from lucid.sync.target import Target
from lucid.sync.tracing import Historian, Versions, versions_in
from lucid.sync.twins import descendants, erased_between, find_twins
from lucid.text.visible import counted

_FINISHED = "Finished an erasure that had been interrupted"
_FORGETTING = Intent("forget", replay=True, overfill=True, confirmed=True, tombstones=False)


class Plan(NamedTuple):
    commits: int  # that will be rewritten
    lines: tuple[str, ...]  # what will be erased, to show before asking
    unreachable: tuple[str, ...]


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
        try:
            target, holders, commits = self._trace(fact_id, plain_only)
        except LucidError:
            if rewriting.awaits_purge(repository_of(self._workspace).git):
                return Plan(0, ("Finishes an erasure that was interrupted.",), ())
            raise
        rewritten = descendants(commits, holders)
        return Plan(
            len(rewritten),
            tuple(warning.what_goes(self._workspace, target, rewritten)),
            tuple(warning.out_of_reach(self._workspace, target)),
        )

    def forget(self, fact_id: str, plain_only: bool = False) -> Outcome:
        """Erase a fact, which may have been deleted already. It cannot be undone.

        With `plain_only` a private fact stays, and what it was before it moved there goes.
        """
        with history_lock(self._workspace), self._after_any_crash() as repository:
            finished = self._purge(repository)
            try:
                target, _, earlier = self._trace(fact_id, plain_only)
            except LucidError:
                if finished:
                    return Outcome(repository.head(), _FINISHED)
                raise
            self._traced = None
            self._remove_live(target)
            name = os.urandom(4).hex()
            commits = rewriting.all_commits(repository.git)
            rewritten = clean_history(self._workspace, commits, target, [name], None)
            self._purge(repository)
        what = "the fact's plain history" if plain_only else "the fact"
        notes = tuple(warning.out_of_reach(self._workspace, target))
        count = sum(rev in earlier for rev in rewritten)
        summary = f"Erased {what}, and rewrote {counted(count, 'commit')}"
        return Outcome(self._workspace.head(), summary, notes=notes)

    def catch_up(self) -> Outcome:
        """After a fetch, and under `history_lock`: carry each side's erasures over to the other."""
        git, notes = repository_of(self._workspace).git, []
        if not rewriting.has_erasures(git):
            return Outcome()
        with self._writer.exclusive() as repository:
            self._purge(repository)
            done = set()
            while twins := find_twins(commits := rewriting.all_commits(git)):
                rewriting.check_rewritable(git)
                if (state := frozenset(twins.after.items())) in done:
                    raise LucidError("cannot bring an erasure over from the remote: clone it anew")
                done.add(state)
                live = self._workspace.head() in twins.behind
                target = erased_between(self._workspace, commits, twins, live)
                if live:
                    self._remove_live(target)
                    commits = rewriting.all_commits(git)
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

    def _trace(self, fact_id: str, plain_only: bool) -> tuple[Target, Collection[str], Commits]:
        repository, work = repository_of(self._workspace), self._workspace.load()
        rewriting.check_rewritable(repository.git)
        commits, versions = rewriting.all_commits(repository.git), self._versions(repository, work)
        is_live = any(known.startswith(fact_id.lower()) for known in work.by_id)
        ids = {known: known for known in (work.by_id if is_live else versions.texts)}
        named = by_prefix(fact_id, ids, "fact")

        def spares(other: str, wordings: set[str]) -> bool:
            fact = work.by_id.get(other)
            if other in versions.private:
                return plain_only or fact is not None
            return fact is not None and fact.text not in wordings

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
        return target, holders, commits

    def _versions(self, repository: Repository, work: Snapshot) -> Versions:
        # A dropped branch is purged with the rest, and the fact may be known only there.
        commits = rewriting.all_commits(repository.git, rewriting.dropped_commits(repository.git))
        state = (set(commits), work.stores)
        if self._traced is None or self._traced[0] != state:
            self._traced = (state, versions_in(Historian(self._workspace), commits, work))
        return self._traced[1]

    def _remove_live(self, target: Target) -> None:
        """First, so that an interruption leaves the fact deleted, and still known by its id."""
        self._writer.write(target.change, _FORGETTING)
        clean_leftovers(self._workspace, target)

    def _after_any_crash(self) -> AbstractContextManager[Repository]:
        """Lucid's lock. A git that was killed with an erasure leaves locks of its own."""
        repository = repository_of(self._workspace)
        if rewriting.awaits_purge(repository.git):
            repository.writable_branch(after_crash=True)
        return self._writer.exclusive()

    def _purge(self, repository: Repository) -> bool:
        if purged := rewriting.purge(repository):
            self._workspace.reopen()
        return purged
