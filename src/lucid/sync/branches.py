"""Trying knowledge on a branch, then merging or dropping it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from lucid.changes.diff import diff, fact_edits, file_edits
from lucid.git import refs
from lucid.model import (
    Change,
    Choice,
    FactEdit,
    FileEdit,
    LucidError,
    Operation,
    Proposal,
    Snapshot,
    digest,
)
from lucid.review.queue import asking
from lucid.services.history import HistoryService
from lucid.storage.folder import WAITING_FOLDER
from lucid.storage.toml import unknown
from lucid.sync.file_merge import units
from lucid.sync.merge import Side, merge, with_questions_noted
from lucid.workspace.other_side import check_withheld, load_side, repository_of, writer_for
from lucid.write.policy import CARRY_OVER, Intent
from lucid.write.writer import Outcome, Writer


class Branch(NamedTuple):
    name: str
    current: bool
    rev: str
    date: str
    ahead: int  # commits that the current branch lacks
    behind: int


class Branches:
    def __init__(self, writer: Writer) -> None:
        self._writer, self._workspace = writer, writer.workspace

    def list(self) -> list[Branch]:
        repository = repository_of(self._workspace)
        current, head = repository.branch(), self._workspace.head()
        return [
            Branch(
                name,
                name == current,
                rev,
                repository.commit(rev).date,
                *refs.ahead_and_behind(repository.git, rev, head),
            )
            for name, rev in self._tips().items()
        ]

    def create(self, name: str, start: str | None = None, switch: bool = True) -> Outcome:
        """From here, or from the commit or branch `start`."""
        with self._writer.exclusive() as repository:
            if name in self._tips():
                raise LucidError(f"there is a branch {name} already")
            HistoryService(self._writer).commit()  # what was learned so far belongs to both
            refs.create_branch(repository.git, name, rev := repository.resolve(start or "HEAD"))
            repository.give_to_owner()
        return self.switch(name) if switch else Outcome(rev, f"Made the branch {name}")

    def switch(self, name: str) -> Outcome:
        """Outside edits are committed first, on the branch where they were made."""
        wider = writer_for(self._writer, self._tip(name), name, self._workspace.head())
        with self._writer.with_stores(wider.workspace.incoming) as writer:
            if repository_of(self._workspace).branch() == name:
                return Outcome(summary=f"On {name} already")
            HistoryService(
                self._writer
            ).commit()  # a store that only `name` declares is not this branch's
            check_withheld(writer.workspace, writer.workspace.head(), self._tip(name), name)
            return writer.check_out(name, self._tip(name))

    def snapshot(self, name: str) -> Snapshot:
        """What harnesses would read on that branch."""
        if name == repository_of(self._workspace).branch():
            return self._workspace.load()
        return load_side(self._workspace, self._tip(name))

    def compare(self, name: str, other: str | None = None) -> Change:
        """From `other`, or from the brain as it is, to `name`."""
        before = self._workspace.load() if other is None else self.snapshot(other)
        return diff(before, self.snapshot(name))

    def merge(self, name: str) -> Outcome:
        """Always one commit, so that one undo takes it back."""
        rev, git = self._tip(name), repository_of(self._workspace).git
        shared = refs.merge_base(git, self._workspace.head(), rev)
        if shared == rev:
            summary = f"Nothing to merge: every commit of {name} is here already"
            return Outcome(summary=summary, notes=self._if_undone(rev))
        writer = writer_for(self._writer, rev, name, shared)
        with writer.exclusive() as repository:
            HistoryService(writer).commit()
            side = Side(rev, name, repository.writable_branch())
            return merge(writer, side, Intent("merge", summary=f"Merge the branch {name}"))

    def drop(self, name: str) -> Outcome:
        """Delete a branch. What agents learned only there is offered back in Review."""
        self._tip(name)
        if name == repository_of(self._workspace).branch():
            self.switch(self._home(name))
        with self._writer.exclusive() as repository:
            rev = self._tip(name)
            shared = refs.merge_base(repository.git, self._workspace.head(), rev)
            person = repository.identity[0]
            base, theirs = load_side(self._workspace, shared), load_side(self._workspace, rev)
            by_agents = {
                path
                for commit in repository.log(*([f"^{shared}"] if shared else []), start=rev)
                if commit.author != person and commit.parents
                for path in refs.changed_paths(repository.git, commit.parents[0], commit.rev)
            }
            learned = tuple(
                operation
                for operation in diff(base, theirs)
                if _learned(operation, person, by_agents)
            )
            intent = Intent("drop", policy=CARRY_OVER)
            outcome = self._writer.write(
                lambda work: tuple(_offers(learned, work, theirs, name, rev)),
                replace(intent, summary=f"Keep what agents learned on the branch {name}"),
            )
            refs.delete_branch(repository.git, name)
            repository.give_to_owner()
        notes = [f"`lucid branch create {name} --from {rev[:12]}` brings it back."]
        if fact_edits(outcome.change):
            notes.append(
                "Private facts cannot wait in Review, so those that agents added are kept."
            )
        return with_questions_noted(outcome._replace(summary=f"Dropped {name}", notes=tuple(notes)))

    def _if_undone(self, rev: str) -> tuple[str, ...]:
        """How to bring back a merge of `rev` that has been taken back."""
        last, undone = "", False
        for commit in reversed(repository_of(self._workspace).log(f"^{rev}")):
            if rev in commit.parents[1:] or (last and commit.reverts == last):
                last, undone = commit.rev, bool(last) and not undone
        return (f"Its merge was undone: `lucid revert {last[:8]}` brings it in again.",) * undone

    def _tips(self) -> dict[str, str]:
        return refs.branch_tips(repository_of(self._workspace).git)

    def _tip(self, name: str) -> str:
        if name not in (tips := self._tips()):
            raise unknown("branch", name[:80], tips)
        return tips[name]

    def _home(self, leaving: str) -> str:
        others = [name for name in self._tips() if name != leaving]
        homes = [name for name in others if name in refs.MAIN_BRANCHES or len(others) == 1]
        if leaving in refs.MAIN_BRANCHES or not homes:
            raise LucidError(f"{leaving} is the branch in use: switch to another first")
        return homes[0]


def _learned(operation: Operation, person: str, by_agents: set[str]) -> bool:
    if isinstance(operation, FactEdit):
        old, new, _ = operation
        return bool(new and new.source != person and (old is None or old.text != new.text))
    return any(
        edit.after and (edit.path in by_agents or edit.path.startswith(WAITING_FOLDER))
        for edit in file_edits((operation,))
    )


def _offers(
    learned: Change, work: Snapshot, theirs: Snapshot, name: str, rev: str
) -> Iterator[Operation]:
    def offer(subject: str, change: Change, skills: tuple[str, ...] = ()) -> Operation:
        proposal = Proposal(
            digest(f"learned {rev} {subject}"),
            "write",
            False,
            f"learned on {name}",
            f"An agent wrote this on the branch {name}, which has been dropped.",
            tuple(edit.before for edit in fact_edits(change) if edit.before),
            (Choice("Keep it", change),),
            skills=skills,
        )
        return asking(proposal, work, f"It is {subject}, in commit {rev[:12]}.")

    texts = {fact.text for fact in work.by_id.values()}
    for old, new, _ in fact_edits(learned):
        if new is None or new.text in texts:
            continue
        current = work.by_id.get(new.id)
        if theirs.stores[new.store].spec.private:
            if new.store in work.stores and not (current and new.text == new.form):
                yield FactEdit(None, replace(new, id="") if current else new)
            continue
        if new.store not in work.stores:
            new = replace(new, store="MEMORY", form="")
        if old and current and current.text == old.text:
            yield offer(f"fact {new.id}", (FactEdit(current, replace(current, text=new.text)),))
        else:
            yield offer(f"fact {new.id}", (FactEdit(None, replace(new, id="")),))
    written = {edit.path for edit in file_edits(learned)}
    for unit, paths in units(set(theirs.files)).items():
        changed = [p for p in paths if work.files.get(p) != theirs.files[p]]
        if written.intersection(changed):
            change = tuple(FileEdit(p, work.files.get(p), theirs.files[p]) for p in changed)
            if unit.startswith(WAITING_FOLDER):
                yield from change
            else:
                yield offer(unit, change, tuple(unit.split("/")[-2:-1]))
