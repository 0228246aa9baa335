"""Creates, switches, compares, merges and drops the branches of a brain."""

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
from lucid.review.queue import enqueue_or_notice
from lucid.services.history import HistoryService
from lucid.storage.folder import WAITING_FOLDER
from lucid.storage.toml import unknown
from lucid.sync.file_merge import group_by_skill
from lucid.sync.merge import OtherBranch, check_withheld, merge, with_review_note, writer_for
from lucid.workspace.revisions import load_side, repository_of
from lucid.write.policy import CARRY_OVER, Intent
from lucid.write.writer import Outcome, Writer

_SOURCE = "branch"  # of the proposals that merging or dropping one leaves


class Branch(NamedTuple):
    """A branch, and how far it is from the current one."""

    name: str
    current: bool
    rev: str
    date: str
    ahead: int  # commits that the current branch lacks
    behind: int


class Branches:
    """The branches of one brain, on which knowledge can be tried before it is kept."""

    def __init__(self, writer: Writer) -> None:
        self._writer, self._workspace = writer, writer.workspace

    def list(self) -> list[Branch]:
        """Return every branch, with how far it is from the current one."""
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
        """Create a branch at the current commit, or at the commit or branch `start`."""
        refs.check_branch_name(name)
        with self._writer.exclusive() as repository:
            if name in self._tips():
                raise LucidError(f"there is a branch {name} already")
            HistoryService(self._writer).commit()  # what was learned so far belongs to both
            rev = repository.resolve(start or "HEAD")
            refs.create_branch(repository.git, name, rev)
            repository.give_to_owner()
        return self.switch(name) if switch else Outcome(rev, f"Made the branch {name}")

    def switch(self, name: str) -> Outcome:
        """Switch to a branch. Outside edits are first committed to the branch that is left."""
        wider = writer_for(self._writer, self._tip(name), name, self._workspace.head())
        with self._writer.with_stores(wider.workspace.incoming) as writer:
            if repository_of(self._workspace).branch() == name:
                return Outcome(summary=f"On {name} already")
            # The narrower writer commits, as a store that only `name` declares is not ours.
            HistoryService(self._writer).commit()
            check_withheld(writer.workspace, writer.workspace.head(), self._tip(name), name)
            return writer.check_out(name, self._tip(name))

    def snapshot(self, name: str) -> Snapshot:
        """Return what harnesses would read on that branch."""
        if name == repository_of(self._workspace).branch():
            return self._workspace.load()
        return load_side(self._workspace, self._tip(name))

    def compare(self, name: str, other: str | None = None) -> Change:
        """Return the change from the branch `other`, or from the brain as it is, to `name`."""
        before = self._workspace.load() if other is None else self.snapshot(other)
        return diff(before, self.snapshot(name))

    def merge(self, name: str) -> Outcome:
        """Merge a branch into the current one, as one commit that one undo takes back."""
        rev, git = self._tip(name), repository_of(self._workspace).git
        shared = refs.merge_base(git, self._workspace.head(), rev)
        if shared == rev:
            summary = f"Nothing to merge: every commit of {name} is here already"
            return Outcome(summary=summary, notes=self._undone_merge_note(rev))
        writer = writer_for(self._writer, rev, name, shared)
        with writer.exclusive() as repository:
            HistoryService(writer).commit()
            side = OtherBranch(rev, name, repository.writable_branch(), _SOURCE)
            return merge(writer, side, Intent("merge", summary=f"Merge the branch {name}"))

    def drop(self, name: str) -> Outcome:
        """Delete a branch. What agents learned only there is offered back in Review."""
        self._tip(name)
        if name == repository_of(self._workspace).branch():
            self.switch(self._branch_to_return_to(name))
        with self._writer.exclusive() as repository:
            rev = self._tip(name)
            shared = refs.merge_base(repository.git, self._workspace.head(), rev)
            outcome = Outcome() if shared == rev else self._keep_learned(name, shared, rev)
            refs.delete_branch(repository.git, name)
            repository.give_to_owner()
        notes = [f"`lucid branch create {name} --from {rev[:12]}` brings it back."]
        if fact_edits(outcome.change):
            notes.append(
                "Private facts cannot wait in Review, so those that agents added are kept."
            )
        return with_review_note(outcome._replace(summary=f"Dropped {name}", notes=tuple(notes)))

    def _keep_learned(self, name: str, shared: str, rev: str) -> Outcome:
        """Offer in Review what agents wrote on a branch between the commits `shared` and `rev`."""
        repository = repository_of(self._workspace)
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
            if _is_by_agent(operation, person, by_agents)
        )
        summary = f"Keep what agents learned on the branch {name}"
        return self._writer.write(
            lambda work: tuple(_offer_in_review(learned, work, theirs, name, rev)),
            Intent("drop", policy=CARRY_OVER, summary=summary),
        )

    def _undone_merge_note(self, rev: str) -> tuple[str, ...]:
        """Return how to bring back the merge of `rev`, if it has been undone."""
        last, undone = "", False
        for commit in reversed(repository_of(self._workspace).log(f"^{rev}")):
            if rev in commit.parents[1:] or (last and commit.reverts == last):
                last, undone = commit.rev, bool(last) and not undone
        if not undone:
            return ()
        return (f"Its merge was undone: `lucid revert {last[:8]}` brings it in again.",)

    def _tips(self) -> dict[str, str]:
        return refs.branch_tips(repository_of(self._workspace).git)

    def _tip(self, name: str) -> str:
        tips = self._tips()
        if name not in tips:
            raise unknown("branch", name[:80], tips)
        return tips[name]

    def _branch_to_return_to(self, leaving: str) -> str:
        others = [name for name in self._tips() if name != leaving]
        homes = [name for name in others if name in refs.MAIN_BRANCHES or len(others) == 1]
        if leaving in refs.MAIN_BRANCHES or not homes:
            raise LucidError(f"{leaving} is the branch in use: switch to another first")
        return homes[0]


def _is_by_agent(operation: Operation, person: str, by_agents: set[str]) -> bool:
    if isinstance(operation, FactEdit):
        old, new = operation.before, operation.after
        return bool(new and new.source != person and (old is None or old.text != new.text))
    return any(
        edit.after and (edit.path in by_agents or edit.path.startswith(WAITING_FOLDER))
        for edit in file_edits((operation,))
    )


def _offer_in_review(
    learned: Change, work: Snapshot, theirs: Snapshot, name: str, rev: str
) -> Iterator[Operation]:
    """Yield the edits that store a proposal for each thing that agents learned on a branch."""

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
            source=_SOURCE,
        )
        return enqueue_or_notice(proposal, work, f"It is {subject}, in commit {rev[:12]}.")

    texts = {fact.text for fact in work.by_id.values()}
    for edit in fact_edits(learned):
        old, new = edit.before, edit.after
        if new is None or new.text in texts:
            continue
        current = work.by_id.get(new.id)
        if theirs.is_private(new):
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
    for unit, paths in group_by_skill(set(theirs.files)).items():
        changed = [p for p in paths if work.files.get(p) != theirs.files[p]]
        if written.intersection(changed):
            change = tuple(FileEdit(p, work.files.get(p), theirs.files[p]) for p in changed)
            if unit.startswith(WAITING_FOLDER):
                yield from change
            else:
                yield offer(unit, change, tuple(unit.split("/")[-2:-1]))
