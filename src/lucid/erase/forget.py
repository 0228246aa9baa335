"""Runs `lucid forget`, which removes something for good, here and then on every clone."""

import os
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from lucid.conversations.service import Conversations
from lucid.erase import messages
from lucid.erase.file_history import FileHistory, is_within, with_held_skills
from lucid.erase.other_brains import brains_with_erased_text, shared_versions
from lucid.erase.remote_erasures import descendants, erased_between, find_missed_erasure
from lucid.erase.rewrite import Cleaner, clean_history, prepare_history
from lucid.erase.stray_copies import clean_leftovers
from lucid.erase.target import Target
from lucid.erase.versions import HistoryReader, Versions
from lucid.git import objects
from lucid.git.commit_log import CommitLog
from lucid.git.objects import Commits
from lucid.git.repository import Repository
from lucid.model import LucidError, Snapshot, digest
from lucid.storage.disk import describe_failure
from lucid.storage.locks import locked
from lucid.storage.lookup import by_prefix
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


@dataclass(frozen=True)
class _Erasure:
    target: Target
    holders: Callable[[], Collection[str]]  # Finds the commits that brought it.
    what: str  # Names it in the summary.
    notes: tuple[str, ...] = ()  # What is close to it, and stays.
    if_nowhere: str = ""  # The refusal if no commit has it.


def _is_another_fact(
    work: Snapshot, versions: Versions, plain_only: bool, other: str, wordings: set[str]
) -> bool:
    """Return whether a fact that is linked to the erased one has a life of its own."""
    fact = work.by_id.get(other)
    if other in versions.private:
        return plain_only or fact is not None
    return fact is not None and fact.text not in wordings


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
        # What `plan` has read, for `forget`.
        self._log: CommitLog | None = None
        self._dropped: list[str] = []
        self._traced: Versions | None = None
        self._traced_state: object = None

    def plan(self, fact_id: str, plain_only: bool = False) -> Plan:
        """Return what `forget` would do, or raise why it would refuse. Nothing is changed."""
        return self._plan(self._name_finder(fact_id, plain_only))

    def plan_text(self, text: str) -> Plan:
        """Return what `forget_text` would do, or raise why it would refuse. Nothing is changed."""
        return self._plan(self._text_finder(text))

    def _plan(self, find: Callable[[], _Erasure]) -> Plan:
        if not self._workspace.is_started:
            return Plan(0, (_NO_HISTORY,), ())
        try:
            erasure, holders = self._trace(find)
        except LucidError:
            if objects.awaits_purge(repository_of(self._workspace).git):
                return Plan(0, ("Finishes an erasure that was interrupted.",), ())
            raise
        target, rewritten = erasure.target, descendants(self._history().commits(), holders)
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
        return self._erase(self._name_finder(fact_id, plain_only))

    def forget_text(self, text: str) -> Outcome:
        """Erase the fact that has, or had, exactly this text. Else cut it out everywhere."""
        return self._erase(self._text_finder(text))

    def _erase(self, find: Callable[[], _Erasure]) -> Outcome:
        if not self._workspace.is_started:
            with self._writer.exclusive():  # this starts the history, in which the text is traced
                pass
        name = os.urandom(4).hex()
        with history_lock(self._workspace):
            with self._after_any_crash() as repository:
                finished = self._purge(repository)
            try:
                erasure, _ = self._trace(find)
            except LucidError:
                if finished:
                    notes = _erase_from_shared_index(self._workspace)
                    return Outcome(repository.head(), _FINISHED, notes=notes)
                raise
            # The slow part comes before the write lock, so that agents can go on writing.
            for rounds_left in reversed(range(_ROUNDS)):
                target = erasure.target
                transcripts = messages.transcripts_with(self._workspace, target)
                cleaner = self._cleaner(target)
                prepare_history(cleaner, [name])
                with self._writer.exclusive() as repository:
                    objects.check_rewritable(repository.git)
                    erasure = find()
                    if erasure.target != target:  # a write has reworded or quoted it meanwhile
                        if rounds_left:
                            continue
                        target, cleaner = erasure.target, self._cleaner(erasure.target)
                    earlier, shared = cleaner.log.commits(), shared_versions(self._workspace)
                    self._remove_live(target)
                    rewritten = clean_history(self._workspace, cleaner, [name])
                    self._purge(repository)
                    break
        elsewhere = [
            Eraser(Writer(other))._clean_history(target, name)
            for other in brains_with_erased_text(self._workspace, shared)
        ]
        notes = (
            *erasure.notes,
            *elsewhere,
            *_erase_from_shared_index(self._workspace),
            *transcripts,
            *messages.out_of_reach(self._workspace, target),
        )
        count = sum(rev in earlier for rev in rewritten)
        summary = f"Erased {erasure.what}, and rewrote {counted(count, 'commit')}"
        return Outcome(self._workspace.head(), summary, notes=notes)

    def _clean_history(self, target: Target, name: str) -> str:
        """Erase from history what another brain has erased from a shared file. Return a note."""
        workspace = self._workspace
        try:
            with history_lock(workspace), self._after_any_crash() as repository:
                objects.check_rewritable(repository.git)
                clean_leftovers(workspace, target)
                clean_history(workspace, self._cleaner(target), [name])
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
            done = set()
            while True:
                commits = self._history().commits()
                missed = find_missed_erasure(commits)
                if missed is None:
                    break
                objects.check_rewritable(git)
                if (state := frozenset(missed.after.items())) in done:
                    raise LucidError("cannot bring an erasure over from the remote: clone it anew")
                done.add(state)
                live = self._workspace.head() in missed.behind
                target = erased_between(self._workspace, commits, missed, live)
                if live:
                    self._remove_live(target)
                    commits = self._history().commits()
                    missed = replace(missed, behind=descendants(commits, missed.behind))
                    notes.append("A fact was erased on another machine, and now is here too.")
                names = {
                    n
                    for old, new in missed.after.items()
                    for n in commits[new].erasures - commits[old].erasures
                }
                cleaner = Cleaner(self._workspace, self._history(), target)
                clean_history(self._workspace, cleaner, names, missed)
                self._purge(repository)
        return Outcome(self._workspace.head() if notes else None, notes=tuple(notes))

    def _trace(self, find: Callable[[], _Erasure]) -> tuple[_Erasure, Collection[str]]:
        """Return the erasure and the commits that brought its target. Else raise why not."""
        objects.check_rewritable(repository_of(self._workspace).git)
        self._dropped = self._history().dropped()
        state = (set(self._every_commit()), self._workspace.load().stores)
        if state != self._traced_state:
            self._traced, self._traced_state = None, state
        erasure = find()
        holders = erasure.holders()
        if erasure.if_nowhere and not holders:
            raise LucidError(erasure.if_nowhere)
        return erasure, holders

    def _cleaner(self, target: Target) -> Cleaner:
        no_facts = self._traced.commits_without(target) if self._traced else ()
        return Cleaner(self._workspace, self._history(), target, no_facts)

    @property
    def _has_no_history(self) -> bool:
        """Return whether only the files can hold the target. A refusal must then start nothing."""
        return not self._workspace.is_started and self._workspace.repository is None

    def _name_finder(self, name: str, plain_only: bool) -> Callable[[], _Erasure]:
        if self._has_no_history:
            work = self._workspace.load()
            if not name.startswith("skills/"):
                by_prefix(name, work.by_id, "fact")
            elif not any(is_within(path, name.rstrip("/")) for path in work.files):
                raise LucidError(f"there is no file at {name[:80]}")
        return partial(self._find_by_name, name, plain_only)

    def _text_finder(self, text: str) -> Callable[[], _Erasure]:
        if not any(map(str.isalnum, text)):
            raise LucidError("the text to erase must have a letter or a digit in it")
        if self._has_no_history:
            target = Target(frozenset(), frozenset(), phrases=frozenset([text.strip()]))
            if not target.change(self._workspace.load()):
                raise LucidError("no file holds such a text: it must match exactly")
        return partial(self._find_by_text, text)

    def _find_by_name(self, name: str, plain_only: bool) -> _Erasure:
        work = self._workspace.load()
        if name.startswith("skills/") and not plain_only:
            files = self._files(work)
            target, staying = files.skill_target(name)
            notes = tuple(
                f"It has also been at {place}, which stays, as another skill has been there too: "
                f"`lucid forget {place}` erases both."
                for place in staying
            )
            return _Erasure(target, partial(files.commits_with, target), name, notes)

        versions = self._versions(work)
        is_live = any(known.startswith(name.lower()) for known in work.by_id)
        ids = {known: known for known in (work.by_id if is_live else versions.texts)}
        if not plain_only and not any(known.startswith(name.lower()) for known in ids):
            files = self._files(work)
            target = files.write_target(name, versions.plain_texts)
            return _Erasure(target, partial(files.commits_with, target), "the write")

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
        holders = partial(versions.commits_with, target)
        if_nowhere = f"fact {named} has no plain history to erase"
        what = "the fact's plain history" if plain_only else "the fact"
        return _Erasure(
            target, holders, what, tuple(messages.dangling_links(target, work)), if_nowhere
        )

    def _find_by_text(self, text: str) -> _Erasure:
        work = self._workspace.load()
        versions = self._versions(work)
        spares = partial(_is_another_fact, work, versions, False)
        wordings = {own for own in versions.plain_texts if own.split() == text.split()}
        target = versions.target([], wordings, spares, phrases=() if wordings else [text.strip()])
        files = self._files(work)
        # A rejection is recorded by the digest of the write's whole text.
        written = filter(target.is_in, files.waiting_texts() - versions.plain_texts)
        target = replace(target, ids=target.ids | set(map(digest, written)))
        if wordings:
            what, notes = "the fact", messages.dangling_links(target, work)
        else:
            what = "the text"
            notes = messages.near_misses(self._workspace, text.strip(), target, versions, files)
        return _Erasure(
            target,
            lambda: versions.commits_with(target) | files.commits_with(target),
            what,
            tuple(notes),
            if_nowhere="git holds no such text that can be erased: it must match exactly",
        )

    def _history(self) -> CommitLog:
        self._log = self._log or CommitLog(repository_of(self._workspace).git)
        return self._log

    def _every_commit(self) -> Commits:
        """Return dropped branches' commits too: they are purged, and may alone hold the text."""
        return self._history().commits(self._dropped)

    def _files(self, work: Snapshot) -> FileHistory:
        repository = repository_of(self._workspace)
        head = repository.at(self._workspace.head())
        work = with_held_skills(self._workspace, work)
        return FileHistory(repository.git, self._history(), self._every_commit(), work, head)

    def _versions(self, work: Snapshot) -> Versions:
        commits = self._every_commit()
        if self._traced is None:
            self._traced = Versions(HistoryReader(self._workspace, self._history()), commits, work)
        else:
            self._traced.extend(commits, work)
        return self._traced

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
        if purged := objects.purge(repository):
            self._workspace.reopen()
            self._log = self._traced = self._traced_state = None
        return purged
