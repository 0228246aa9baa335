"""Finds what a name or a text stands for in all of history, ahead of an erasure."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import partial

from lucid.erase import messages
from lucid.erase.file_history import FileHistory, is_at_or_below, with_held_skills
from lucid.erase.rewrite import Cleaner
from lucid.erase.target import Target
from lucid.erase.versions import HistoryReader, Versions
from lucid.git import objects
from lucid.git.commit_log import CommitLog
from lucid.git.objects import Commits
from lucid.model import LucidError, Snapshot, digest
from lucid.storage.lookup import by_prefix
from lucid.workspace.loader import Workspace
from lucid.workspace.revisions import repository_of


@dataclass(frozen=True)
class Erasure:
    """What is to be erased, and what to tell the person about it."""

    target: Target
    holders: Callable[[], Collection[str]]  # Finds the commits that brought it.
    what: str  # Names it in the summary.
    notes: tuple[str, ...] = ()  # What is close to it, and stays.
    if_nowhere: str = ""  # The refusal if no commit has it.


Find = Callable[[], Erasure]  # Each call looks at the brain as it is then.


class Finder:
    """Traces targets. It keeps what it has read, so a second look reads only the new commits."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.reset()

    def reset(self) -> None:
        """Forget all that was read, once history has been rewritten."""
        self._log: CommitLog | None = None
        self._dropped: list[str] = []
        self._traced: Versions | None = None
        self._traced_state: object = None

    @property
    def log(self) -> CommitLog:
        self._log = self._log or CommitLog(repository_of(self._workspace).git)
        return self._log

    def trace(self, find: Find) -> tuple[Erasure, Collection[str]]:
        """Return the erasure and the commits that brought its target. Else raise why not."""
        objects.check_rewritable(repository_of(self._workspace).git)
        self._dropped = self.log.dropped()
        state = (set(self._every_commit()), self._workspace.load().stores)
        if state != self._traced_state:
            self._traced, self._traced_state = None, state
        erasure = find()
        holders = erasure.holders()
        if erasure.if_nowhere and not holders:
            raise LucidError(erasure.if_nowhere)
        return erasure, holders

    def cleaner(self, target: Target) -> Cleaner:
        """Return a cleaner that knows which of the traced commits it need not parse."""
        no_facts = self._traced.commits_without(target) if self._traced else ()
        return Cleaner(self._workspace, self.log, target, no_facts)

    @property
    def _has_no_history(self) -> bool:
        """Return whether only the files can hold the target. A refusal must then start nothing."""
        return not self._workspace.is_started and self._workspace.repository is None

    def by_name(self, name: str, plain_only: bool) -> Find:
        """Return the search for a fact's id, a waiting write's id, or a path in `skills/`."""
        if self._has_no_history:
            work = self._workspace.load()
            if not name.startswith("skills/"):
                by_prefix(name, work.by_id, "fact")
            elif not any(is_at_or_below(path, name.rstrip("/")) for path in work.files):
                raise LucidError(f"there is no file at {name[:80]}")
        return partial(self._find_by_name, name, plain_only)

    def by_text(self, text: str) -> Find:
        """Return the search for the fact with exactly this text, or else for every occurrence."""
        if not any(map(str.isalnum, text)):
            raise LucidError("the text to erase must have a letter or a digit in it")
        if self._has_no_history:
            target = Target(frozenset(), frozenset(), phrases=frozenset([text.strip()]))
            if not target.change(self._workspace.load()):
                raise LucidError("no file holds such a text: it must match exactly")
        return partial(self._find_by_text, text)

    def _find_by_name(self, name: str, plain_only: bool) -> Erasure:
        work = self._workspace.load()
        if name.startswith("skills/") and not plain_only:
            files = self._files(work)
            target, staying = files.skill_target(name)
            notes = tuple(
                f"It has also been at {place}, which stays, as another skill has been there too: "
                f"`lucid forget {place}` erases both."
                for place in staying
            )
            return Erasure(target, partial(files.commits_with, target), name, notes)

        versions = self._versions(work)
        is_live = any(known.startswith(name.lower()) for known in work.by_id)
        ids = {known: known for known in (work.by_id if is_live else versions.texts)}
        if not plain_only and not any(known.startswith(name.lower()) for known in ids):
            files = self._files(work)
            target = files.write_target(name, versions.plain_texts)
            return Erasure(target, partial(files.commits_with, target), "the write")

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
        return Erasure(
            target, holders, what, tuple(messages.dangling_links(target, work)), if_nowhere
        )

    def _find_by_text(self, text: str) -> Erasure:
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
        return Erasure(
            target,
            lambda: versions.commits_with(target) | files.commits_with(target),
            what,
            tuple(notes),
            if_nowhere="git holds no such text that can be erased: it must match exactly",
        )

    def _every_commit(self) -> Commits:
        """Return dropped branches' commits too: they are purged, and may alone hold the text."""
        return self.log.commits(self._dropped)

    def _files(self, work: Snapshot) -> FileHistory:
        repository = repository_of(self._workspace)
        head = repository.at(self._workspace.head())
        work = with_held_skills(self._workspace, work)
        return FileHistory(repository.git, self.log, self._every_commit(), work, head)

    def _versions(self, work: Snapshot) -> Versions:
        commits = self._every_commit()
        if self._traced is None:
            self._traced = Versions(HistoryReader(self._workspace, self.log), commits, work)
        else:
            self._traced.extend(commits, work)
        return self._traced


def _is_another_fact(
    work: Snapshot, versions: Versions, plain_only: bool, other: str, wordings: set[str]
) -> bool:
    """Return whether a fact that is linked to the erased one has a life of its own."""
    fact = work.by_id.get(other)
    if other in versions.private:
        return plain_only or fact is not None
    return fact is not None and fact.text not in wordings
