"""History: uncommitted edits and commits as changes, and taking any of them back."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from lucid.changes.apply import apply
from lucid.changes.diff import diff, fact_edits, file_edits, operation_key, stores_of
from lucid.git.commits import Commit
from lucid.git.repository import Repository
from lucid.model import (
    Change,
    Fact,
    FactEdit,
    FileEdit,
    LucidError,
    Operation,
    Snapshot,
    StoreSpec,
    breach_mark,
)
from lucid.services.deletions import Deleted, restore_deleted, search_deleted
from lucid.services.fact_history import FactHistory, renamed, todays_ids
from lucid.services.revert_order import OldOrder, with_old_layout
from lucid.storage.folder import SETTINGS_FILE, VERSION_FILE, WAITING_FOLDER, is_within
from lucid.storage.lookup import by_prefix
from lucid.text.visible import counted
from lucid.workspace.project_versions import other_checkout
from lucid.workspace.revisions import stores_dropped_since, stores_moved_since
from lucid.write.external_edits import WorkingState, real_edits, working_state
from lucid.write.policy import FORGET_ACTION, INIT_ACTION, OUTSIDE_ACTION, RESTORE, UNDO, Intent
from lucid.write.render import applied, rendered
from lucid.write.secret_filter import past_withheld
from lucid.write.skill_moves import emptied_links
from lucid.write.writer import Outcome, Writer

Subjects = Collection[str] | None  # fact ids, paths and store names; None is everything
_PAGE = 64
_MOST_NAMED = 3
_SYNC_ACTION = "sync"
_ESSENTIAL = (SETTINGS_FILE, VERSION_FILE)


class HistoryService:
    """Reads the log, and commits or takes back changes. A write returns its `Outcome`."""

    def __init__(self, writer: Writer) -> None:
        self._writer, self._workspace = writer, writer.workspace

    @property
    def _repository(self) -> Repository:
        return self._workspace.require_repository()

    def log(self, limit: int | None = None, skip: int = 0) -> list[Commit]:
        """Return the commits, newest first."""
        options = [f"--skip={skip}", *([f"-n{limit}"] if limit is not None else [])]
        return self._repository.log(*options) if self._workspace.repository else []

    def find(self, rev: str) -> Commit:
        """Return the commit that `rev` names. Raise LucidError if there is none."""
        return self._repository.commit(rev)

    def change_of(self, commit: Commit) -> Change:
        """Return what a commit changed."""
        return diff(*self._workspace.around(commit))

    def of_fact(self, fact_id: str) -> list[Commit]:
        """Return the commits that touched a fact, newest first. It may have been deleted since."""
        return FactHistory(self._workspace, self._repository).commits(fact_id)

    def edit_of(self, commit: Commit, fact: Fact) -> Change:
        """Return what one of the commits from `of_fact` did to that fact."""
        return FactHistory(self._workspace, self._repository).edit_in(commit, fact)

    def search_deleted(self, text: str, limit: int = 10) -> list[Deleted]:
        """Return the facts and wordings that are gone and hold every word, the latest first."""
        return search_deleted(self._workspace, text, limit)

    def restore(self, deleted: Deleted) -> Outcome:
        """Put back what `search_deleted` found, even if its store is full."""
        return restore_deleted(self._writer, deleted)

    def uncommitted(self) -> WorkingState:
        """Return what other programs have written since the last commit."""
        return real_edits(self._workspace)

    def commit(self, only: Subjects = None) -> Outcome:
        """Commit outside edits."""
        with self._writer.exclusive():
            seen = working_state(self._workspace)
            outcome = self._writer.commit(seen, _to_commit(seen, only), Intent(OUTSIDE_ACTION))
        return outcome if outcome.rev else Outcome(summary="Nothing to commit")

    def discard(self, only: Subjects = None) -> Outcome:
        """Take outside edits back. They are committed first, so `undo` brings them back.

        A new skill or other file is deleted only if `only` names it, or its folder.
        """
        kept: list[str] = []

        def plan(_: Snapshot) -> Change:
            seen = self.uncommitted()
            then = replace(seen.committed, marks=seen.public.marks)
            change = _chosen(_restoring(seen.public, then, seen.paths), only)
            deletions = (
                _deletions(self._workspace.root, change, seen.work) if only is None else set()
            )
            kept[:] = sorted(edit.path for edit in deletions)
            return tuple(op for op in change if not (isinstance(op, FileEdit) and op in deletions))

        outcome = self._writer.write(plan, Intent("discard", policy=RESTORE))
        if not kept:
            return outcome
        names = ", ".join(kept[:_MOST_NAMED]) + (" and more" if kept[_MOST_NAMED:] else "")
        note = (
            f"Kept {counted(len(kept), 'new file')} that Lucid did not make: {names}. "
            "`lucid discard PATH` deletes a file or a skill's folder."
        )
        return outcome._replace(notes=(*outcome.notes, note))

    def revert(self, rev: str, only: Subjects = None, force: bool = False) -> Outcome:
        """Apply a commit's inverse to today's brain.

        Raise ConflictError, unless forced, if one of its facts has been changed since.
        """
        return self._take_back(self.find(rev), "revert", force, only)

    def undo(self, force: bool = False) -> Outcome:
        """Revert the newest change made through Lucid in this clone that is not undone yet.

        Raise LucidError if the last change cannot be undone. With `force`, go on past it.
        """
        self._workspace.require_started("undo")
        with self._writer.exclusive():
            undone = set()
            for commit in self._own_changes():
                if commit.action == "undo":
                    undone.add(commit.reverts)
                # The last change is refused if it is final. A walk back goes past older ones.
                elif commit.rev not in undone and not (_is_final(commit) and (undone or force)):
                    return self._take_back(commit, "undo", force)
        raise LucidError("there is nothing to undo")

    def redo(self, force: bool = False) -> Outcome:
        """Take back the newest undo. Raise LucidError if another change has come after it."""
        self._workspace.require_started("redo")
        with self._writer.exclusive():
            redone = set()
            for commit in (commit for commit in self._own_changes() if not _is_final(commit)):
                if commit.action == "redo":
                    redone.add(commit.reverts)
                elif commit.action != "undo":
                    break
                elif commit.rev not in redone:
                    return self._take_back(commit, "redo", force)
        raise LucidError("there is nothing to redo")

    def _own_changes(self) -> Iterator[Commit]:
        """Yield the changes that were made through Lucid in this clone, newest first."""
        passed_over = ("", OUTSIDE_ACTION, INIT_ACTION, _SYNC_ACTION)
        for commit in self._line():
            if commit.parents and commit.action not in passed_over and self._is_ours(commit):
                yield commit

    def _is_ours(self, commit: Commit) -> bool:
        return commit.clone in ("", self._repository.clone_id)

    def _line(self) -> Iterator[Commit]:
        """Yield the commits that led to HEAD, less those of the branches that were merged here."""
        start = "HEAD"
        while start and (page := self._repository.log("--first-parent", f"-n{_PAGE}", start=start)):
            for commit in page:
                if len(self._parents_in_line(commit)) > 1:
                    yield from self._joined_lines(commit)
                    return
                yield commit
            start = page[-1].parent

    def _joined_lines(self, merge: Commit) -> Iterator[Commit]:
        """Go on from a merge of two machines' work. Either parent may be this machine's."""
        reached = {merge.rev}
        for commit in self._repository.log("--date-order", start=merge.rev):
            if commit.rev in reached:
                reached.update(self._parents_in_line(commit))
                yield commit

    def _parents_in_line(self, commit: Commit) -> tuple[str, ...]:
        return commit.parents if commit.action == _SYNC_ACTION else commit.parents[:1]

    def _check_same_worktree(self, commit: Commit, action: str) -> None:
        """Raise LucidError if the commit changed another worktree's copy of the project's files."""
        workspace = self._workspace
        if other := other_checkout(workspace):
            specs = (workspace.settings.stores[name] for name in stores_of(self.change_of(commit)))
            if any(Path(spec.location or "").is_relative_to(workspace.home) for spec in specs):
                raise LucidError(f"“{commit.summary}” changed the worktree {other}: {action} there")

    def _take_back(
        self, commit: Commit, action: str, force: bool, only: Subjects = None
    ) -> Outcome:
        if commit.action == INIT_ACTION and only is None:
            raise LucidError(
                "the commit that started the brain can be reverted only fact by fact, with --fact"
            )
        if _is_final(commit):
            advice = "; `lucid undo --force` goes on to the change before it"
            raise LucidError(
                f"“{commit.summary}” cannot be taken back: it touched a credential or an "
                f"erased fact, which git does not hold{advice if action == 'undo' else ''}"
            )
        if action != "revert":
            self._check_same_worktree(commit, action)
        with self._writer.with_stores(self._stores_before(commit, only)) as writer:
            before, after = writer.workspace.around(commit)
            if only is not None:
                before = replace(before, marks=after.marks)
            ids = {} if commit.action else todays_ids(writer.workspace, commit, before, after)
            before, after = renamed(before, ids), renamed(after, ids)
            inverse = _restoring(after, before)
            if commit.action == INIT_ACTION:
                inverse = tuple(op for op in inverse if not _only_dates(op))
            change = _chosen(inverse, only, ids)
            intent = Intent(
                action,
                force=force,
                policy=RESTORE if action == "revert" else UNDO,
                reverts=commit.rev,
                summary=_summary(commit, action, whole=len(change) == len(inverse)),
            )

            def plan(today: Snapshot) -> Change:
                placed = OldOrder(writer.workspace, commit, before).placed(change, today)
                local = writer.workspace.local
                placed = past_withheld(local, commit.rev, placed, today, after.by_id)
                if action != "revert":
                    if not force and _is_off_this_branch(placed, today):
                        raise LucidError(
                            f"“{commit.summary}” is not in the project's files now. If it was made "
                            f"on another branch, {action} it there; `lucid {action} --force` "
                            "passes over it"
                        )
                    return placed
                return with_old_layout(writer.workspace, commit, placed, today)

            outcome = writer.write(plan, intent)
        if outcome.rev is None:
            raise LucidError("there is nothing to revert: the brain no longer has that change")
        return outcome

    def _stores_before(self, commit: Commit, only: Subjects) -> dict[str, StoreSpec]:
        """Return the stores that taking the commit back declares again, or gives their old path.

        Their facts must come back too.
        """
        workspace, revs = self._workspace, (commit.parent, commit.rev)
        before, after = (stores_dropped_since(workspace, rev) for rev in revs)
        dropped = {name: spec for name, spec in before.items() if name not in after}
        if only is not None:
            return dropped
        was, became = (stores_moved_since(workspace, rev) for rev in revs)
        return dropped | {name: spec for name, spec in was.items() if name not in became}


def _is_final(commit: Commit) -> bool:
    return commit.final or commit.action == FORGET_ACTION


def _is_off_this_branch(inverse: Change, today: Snapshot) -> bool:
    """Return whether a change that is to be taken back is missing from the project's own files."""

    def is_there(fact: Fact) -> bool:
        return any(each.text == fact.text for each in today.stores[fact.store].facts)

    edits = [
        (old, new)
        for old, new, _ in fact_edits(inverse)
        if all(f.store in today.stores for f in (old, new) if f)
        if any(today.stores[f.store].spec.scope == "project" for f in (old, new) if f)
        if not (old and new and (old.store, old.text) == (new.store, new.text))
    ]
    return bool(edits) and not any(
        (old and is_there(old)) or (new and not is_there(new)) for old, new in edits
    )


def _to_commit(seen: WorkingState, only: Subjects) -> Snapshot:
    """Return the last commit's brain with the outside edits that `only` names."""
    edits = seen.edits
    if only is None or {operation_key(edit) for edit in edits} <= set(only):
        return seen.public
    marks = {breach_mark(subject) for subject in only}
    every = diff(seen.committed, seen.public, seen.paths)
    change = (*_picked(edits, set(only)), *_picked(every, marks))
    return rendered(apply(seen.committed, change, force=True)[0], seen.committed)


def _summary(commit: Commit, action: str, whole: bool) -> str:
    """Return the commit message. A commit that Lucid did not make goes by its id.

    Its own message may hold a fact's text.
    """
    what = commit.summary if commit.action else f"commit {commit.rev[:8]}"
    if action != "revert":
        what = what.removeprefix("Undo: ").removeprefix("Redo: ")
    return f"{action.capitalize()}{'' if whole else ' part of'}: {what}"


def _only_dates(operation: Operation) -> bool:
    """Return whether an edit of the first commit only dated a fact that an older one brought."""
    if not isinstance(operation, FactEdit) or not (operation.before and operation.after):
        return False
    return operation.before.text == operation.after.text


def _picked(change: Change, only: set[str]) -> Change:
    return tuple(operation for operation in change if operation_key(operation) in only)


def _restoring(now: Snapshot, then: Snapshot, paths: list[str] | None = None) -> Change:
    change = diff(now, then, paths)
    # Without these two the folder would stop being a brain.
    fatal = [e for e in file_edits(change) if e.path in _ESSENTIAL and e.after is None]
    return tuple(operation for operation in change if operation not in fatal)


def _deletions(root: Path, change: Change, work: Snapshot) -> set[FileEdit]:
    """Return the edits that delete a person's or an agent's file.

    To move a file, or to take away the link to its folder, is not to delete it.
    """
    links = emptied_links(root, change, applied(work, tuple(file_edits(change))).files)
    moved = {edit.after for edit in file_edits(change) if edit.before is None}
    return {
        edit
        for edit in file_edits(change)
        if edit.after is None and edit.before not in moved
        if not (edit.path.startswith(WAITING_FOLDER) or is_within(edit.path, links))
    }


def _chosen(change: Change, only: Subjects, aliases: Mapping[str, str] = {}) -> Change:
    """Return the part of a change that a person named, by ids, their starts, or paths.

    `aliases` are other ids that its facts go by.
    """
    if only is None:
        return change
    whole_stores = stores_of(change) - stores_of(tuple(fact_edits(change)))
    subjects = {subject: subject for subject in map(operation_key, change)}
    subjects = {alias: own for alias, own in aliases.items() if own in subjects} | subjects
    paths = [edit.path for edit in file_edits(change)]
    picked: set[str] = set()
    for wanted in only:
        below = [path for path in paths if path.startswith(wanted.rstrip("/") + "/")]
        picked.update(below or [by_prefix(wanted, subjects, "changed fact")])
    if all(operation_key(edit) in picked for edit in fact_edits(change)):
        picked |= stores_of(change) - whole_stores  # so that the bytes come back too
    return _picked(change, picked)
