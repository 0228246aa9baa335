"""Runs `lucid forget`, which removes something for good, here and then on every clone."""

import os
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from typing import NamedTuple

from lucid.conversations.service import Conversations
from lucid.erase import messages
from lucid.erase.file_history import with_held_skills
from lucid.erase.finder import Find, Finder
from lucid.erase.other_brains import brains_with_erased_text, shared_versions
from lucid.erase.remote_erasures import (
    RewrittenCommits,
    descendants,
    erased_between,
    find_missed_erasure,
)
from lucid.erase.rewrite import Cleaner, clean_history, prepare_history
from lucid.erase.stray_copies import clean_leftovers
from lucid.erase.target import Target
from lucid.git import objects
from lucid.git.repository import Repository
from lucid.model import LucidError
from lucid.storage.disk import describe_failure
from lucid.storage.locks import locked
from lucid.text.visible import counted
from lucid.workspace.loader import Workspace
from lucid.workspace.revisions import repository_of
from lucid.write.policy import CARRY_OVER, Intent
from lucid.write.writer import Outcome, Writer

_FINISHED = "Finished an erasure that had been interrupted"
_NO_HISTORY = "There is no history yet: it goes from the files, and from what Lucid has cached."
_ROUNDS = 3  # of work outside the write lock, while agents write the text again and again
_FORGETTING = Intent("forget", policy=CARRY_OVER, confirmed=True)


class Plan(NamedTuple):
    """What an erasure would do."""

    commits: int  # that will be rewritten
    lines: tuple[str, ...]  # what will be erased, to show before asking
    unreachable: tuple[str, ...]


def _erase_from_shared_index(workspace: Workspace) -> tuple[str, ...]:
    """Erase from the shared index what history has lost, and return a note on how that went."""
    if workspace.settings.shared_index is None:
        return ()
    from lucid.shared_index.update import erase

    return (erase(workspace),)


@contextmanager
def history_lock(workspace: Workspace) -> Iterator[None]:
    """Hold the lock that keeps syncs and erasures apart. Take it before the write lock."""
    try:
        with locked(workspace.local.ensure() / "sync" / "lock"):
            yield
    except OSError as error:
        raise LucidError(f"cannot write the brain: {describe_failure(error)}") from error


class Eraser:
    """Erases facts, skills and texts from a brain and from its history."""

    def __init__(self, writer: Writer) -> None:
        self._writer, self._workspace = writer, writer.workspace
        self._finder = Finder(self._workspace)  # It keeps what `plan` has read, for `forget`.

    def plan(self, fact_id: str, plain_only: bool = False) -> Plan:
        """Return what `forget` would do, or raise why it would refuse. Nothing is changed."""
        return self._plan(self._finder.by_name(fact_id, plain_only))

    def plan_text(self, text: str) -> Plan:
        """Return what `forget_text` would do, or raise why it would refuse. Nothing is changed."""
        return self._plan(self._finder.by_text(text))

    def _plan(self, find: Find) -> Plan:
        if not self._workspace.is_started:
            return Plan(0, (_NO_HISTORY,), ())
        try:
            erasure, holders = self._finder.trace(find)
        except LucidError:
            if objects.awaits_purge(repository_of(self._workspace).git):
                return Plan(0, ("Finishes an erasure that was interrupted.",), ())
            raise
        target, rewritten = erasure.target, descendants(self._finder.log.commits(), holders)
        return Plan(
            len(rewritten),
            (*messages.what_goes(self._workspace, target, rewritten), *erasure.notes),
            (
                *messages.transcripts_with(self._workspace, target),
                *messages.out_of_reach(self._workspace, target),
            ),
        )

    def forget(self, fact_id: str, plain_only: bool = False) -> Outcome:
        """Erase a fact, which may have been deleted already. It cannot be undone.

        With `plain_only` a private fact stays, and what it was before it moved there goes.
        `fact_id` may also be the id of a write that waits or was rejected, or a path in `skills/`.
        """
        return self._erase(self._finder.by_name(fact_id, plain_only))

    def forget_text(self, text: str) -> Outcome:
        """Erase the fact that has, or had, exactly this text. Else cut it out everywhere."""
        return self._erase(self._finder.by_text(text))

    def _erase(self, find: Find) -> Outcome:
        workspace = self._workspace
        if not workspace.is_started:
            with self._writer.exclusive():  # this starts the history, in which the text is traced
                pass
        name = os.urandom(4).hex()
        with history_lock(workspace):
            with self._after_any_crash() as repository:
                finished = self._purge(repository)
            try:
                erasure, _ = self._finder.trace(find)
            except LucidError:
                if finished:
                    notes = _erase_from_shared_index(workspace)
                    return Outcome(repository.head(), _FINISHED, notes=notes)
                raise
            # The slow part comes before the write lock, so that agents can go on writing.
            for rounds_left in reversed(range(_ROUNDS)):
                target = erasure.target
                transcripts = messages.transcripts_with(workspace, target)
                cleaner = self._finder.cleaner(target)
                prepare_history(cleaner, [name])
                with self._writer.exclusive() as repository:
                    objects.check_rewritable(repository.git)
                    erasure = find()
                    if erasure.target != target:  # a write has reworded or quoted it meanwhile
                        if rounds_left:
                            continue
                        target, cleaner = erasure.target, self._finder.cleaner(erasure.target)
                    earlier, shared = cleaner.log.commits(), shared_versions(workspace)
                    self._remove_live(target)
                    rewritten = clean_history(workspace, cleaner, [name])
                    self._purge(repository)
                    break
        elsewhere = [
            Eraser(Writer(other))._clean_history(target, name)
            for other in brains_with_erased_text(workspace, shared)
        ]
        notes = (
            *erasure.notes,
            *elsewhere,
            *_erase_from_shared_index(workspace),
            *transcripts,
            *messages.out_of_reach(workspace, target),
        )
        count = sum(rev in earlier for rev in rewritten)
        summary = f"Erased {erasure.what}, and rewrote {counted(count, 'commit')}"
        return Outcome(workspace.head(), summary, notes=notes)

    def _clean_history(self, target: Target, name: str) -> str:
        """Erase from history what another brain has erased from a shared file. Return a note."""
        workspace = self._workspace
        try:
            with history_lock(workspace), self._after_any_crash() as repository:
                objects.check_rewritable(repository.git)
                clean_leftovers(workspace, target)
                clean_history(workspace, self._finder.cleaner(target), [name])
                self._purge(repository)
        except LucidError as error:
            return f"Out of reach: the history of {workspace.home}, which has the file too: {error}"
        note = f"Erased it from the history of {workspace.home} too."
        return " ".join((note, *_erase_from_shared_index(workspace)))

    def catch_up(self) -> Outcome:
        """Carry each side's erasures to the other. Call it after a fetch, in `history_lock`."""
        git, notes = repository_of(self._workspace).git, []
        if not objects.has_erasures(git):
            return Outcome()
        with self._writer.exclusive() as repository:
            self._purge(repository)
            done: list[Mapping[str, str]] = []
            while missed := find_missed_erasure(self._finder.log.commits()):
                objects.check_rewritable(git)
                if missed.after in done:
                    raise LucidError("cannot bring an erasure over from the remote: clone it anew")
                done.append(missed.after)
                if self._workspace.head() in missed.behind:
                    notes.append("A fact was erased on another machine, and now is here too.")
                self._repeat(missed)
                self._purge(repository)
        return Outcome(self._workspace.head() if notes else None, notes=tuple(notes))

    def _repeat(self, missed: RewrittenCommits) -> None:
        """Make an erasure in the commits that it has not reached."""
        workspace, log = self._workspace, self._finder.log
        commits, is_live = log.commits(), workspace.head() in missed.behind
        target = erased_between(workspace, commits, missed, is_live)
        if is_live:
            self._remove_live(target)
            missed = replace(missed, behind=descendants(log.commits(), missed.behind))
        names = {
            name
            for old, new in missed.after.items()
            for name in commits[new].erasures - commits[old].erasures
        }
        clean_history(workspace, Cleaner(workspace, log, target), names, missed)

    def _remove_live(self, target: Target) -> None:
        """Delete the target first, so that after an interruption it is still known by its id."""
        workspace = self._workspace
        self._writer.write(
            lambda work: target.change(with_held_skills(workspace, work)), _FORGETTING
        )
        clean_leftovers(workspace, target)
        Conversations(workspace).forget(target.texts | target.phrases)

    def _after_any_crash(self) -> AbstractContextManager[Repository]:
        """Return the write lock, having cleared those of a git that was killed in an erasure."""
        repository = repository_of(self._workspace)
        if objects.awaits_purge(repository.git):
            repository.writable_branch(after_crash=True)
        return self._writer.exclusive()

    def _purge(self, repository: Repository) -> bool:
        purged = objects.purge(repository)
        if purged:
            self._workspace.reopen()
            self._finder.reset()
        return purged
