"""The one writer. `Writer.write` is the whole write path: plan, validate, render, commit."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from lucid.changes.diff import diff, fact_edits, file_edits, stores_of
from lucid.git.discovery import ignore_all_else
from lucid.git.repository import Repository
from lucid.model import Author, Change, LucidError, Snapshot, StoreSpec
from lucid.storage import keys
from lucid.storage.disk import describe_failure
from lucid.storage.folder import OWN_FOLDER, SETTINGS_FILE
from lucid.storage.local import LOCK
from lucid.storage.locks import locked
from lucid.storage.permissions import Permissions
from lucid.workspace.confinement import refuse_links
from lucid.workspace.loader import Workspace
from lucid.workspace.provenance import arrived_skill_links
from lucid.workspace.revisions import stores_declared_since
from lucid.workspace.shared_history import catch_up
from lucid.write.external_edits import WorkingState, working_state
from lucid.write.file_ops import check_writable
from lucid.write.first_commit import has_own_commit, note_project, start_as_seen, with_dates
from lucid.write.new_repository import start_repository
from lucid.write.output import render_checkout, render_commit, render_write
from lucid.write.plan import plan_write
from lucid.write.policy import CHECKOUT, INIT_ACTION, Intent
from lucid.write.render import content_writes, rendered_plain
from lucid.write.secret_filter import note_order
from lucid.write.skill_moves import with_whole_skills
from lucid.write.skill_records import record_archiving, tell_agents
from lucid.write.transaction import Transaction, roll_forward
from lucid.write.validation import ConflictError, validate

Plan = Change | Callable[[Snapshot], Change]
_ATTEMPTS = 5
_OVERTAKEN = "nothing was written: another program keeps writing the same files"


class Outcome(NamedTuple):
    """What a write did."""

    rev: str | None = None  # None if there was nothing to do
    summary: str = "Nothing to change"
    change: Change = ()  # as it happened: new facts have their ids
    notes: tuple[str, ...] = ()  # what the person should know, such as a store's overage


def _place(root: Path) -> str:
    """Return where a new history is, in words that do not spell the folder's path again."""
    return "kept outside the project" if root.name == OWN_FOLDER else "kept in that folder"


class Writer:
    """Makes every change to a brain's files and history."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._turn = threading.RLock()
        self._held: Repository | None = None
        self.start_note = ""  # says that the history has been started, until someone is told

    @contextmanager
    def exclusive(self) -> Iterator[Repository]:
        """Keep other Lucid writers out, with git ready and any crashed write finished."""
        with self._turn:
            if self._held:
                yield self._held
                return
            try:
                is_new = not self.workspace.is_started
                if is_new:
                    start_as_seen(self.workspace)
                specs = self.workspace.settings.stores.values()
                with locked(self.workspace.local.ensure() / LOCK):
                    repository = self.workspace.repository or start_repository(self.workspace)
                    self._held = repository
                    self.workspace.was_written = True
                    root = self.workspace.root
                    refuse_links(root, arrived_skill_links(root, repository))
                    Permissions(root).record({})  # what git brings from now on is asked about
                    roll_forward(self.workspace, repository)
                    repository.writable_branch()
                    ignore_all_else(repository, specs)
                    note_project(self.workspace)
                    catch_up(self.workspace, repository)
                    if is_new and not has_own_commit(repository):
                        self.commit_first(working_state(self.workspace), Intent(INIT_ACTION))
                        self.start_note = (
                            f"Started a history of {self.workspace.home}, {_place(root)}: "
                            "`lucid eject` takes it out again."
                        )
                    yield repository
                _update_shared_index(self.workspace)
            except OSError as error:
                raise LucidError(f"cannot write the brain: {describe_failure(error)}") from error
            finally:
                self._held = None

    @contextmanager
    def with_stores(self, undeclared: Mapping[str, StoreSpec]) -> Iterator["Writer"]:
        """Act as `exclusive`, and give a writer that also knows the undeclared stores."""
        with self.exclusive() as repository:
            wider = Writer(self.workspace.with_stores(undeclared)) if undeclared else self
            wider._held = repository
            yield wider

    def write(self, plan: Plan, intent: Intent) -> Outcome:
        """Apply a change, or the one that `plan` makes of the brain as it is under the lock.

        Raise LucidError, with nothing written, if the change is refused.
        """
        workspace = self.workspace
        has_history = workspace.is_started and workspace.repository is not None
        if not has_history and not self._would_change(plan, intent):
            return Outcome()
        with self.exclusive() as repository:
            intent = replace(intent, author=intent.author or Author(repository.identity[0]))
            key_notes: list[str] = []
            for _ in range(_ATTEMPTS):
                with Transaction(workspace) as transaction:
                    change, seen = self._lock_and_read(transaction, plan)
                    needs_key = _needs_key(change, seen.work)
                    planned = plan_write(workspace, seen, change, intent)
                    validate(workspace, planned, intent)
                    if needs_key:
                        key_notes.append(_make_key())
                    output = render_write(workspace, planned, intent)
                    if output.is_empty:
                        return Outcome(notes=tuple(key_notes))
                    if transaction.commit(output):
                        rev = workspace.head()
                        note_order(
                            workspace.local, rev, output.change, seen.work, seen.public.by_id
                        )
                        notes = (*self.take_start_note(), *key_notes, *output.notes)
                        notes += tell_agents(workspace, output.change)
                        return Outcome(rev, output.summary, output.change, notes)
        raise LucidError(_OVERTAKEN)

    def _would_change(self, plan: Plan, intent: Intent) -> bool:
        """Try a change in memory, so that one which is refused or empty starts no history."""
        workspace = self.workspace
        work = workspace.load()
        change = plan(work) if callable(plan) else plan
        paths = [edit.path for edit in file_edits(change)]
        seen = working_state(workspace, paths, work, stores_of(change))
        intent = replace(intent, author=intent.author or Author("user"))
        _needs_key(change, seen.work)
        planned = plan_write(workspace, seen, change, intent)
        validate(workspace, planned, intent)
        for write in content_writes(seen.work, rendered_plain(planned.result, seen.work), paths):
            check_writable(workspace.folder, write)
        return bool(planned.happened)

    def take_start_note(self) -> tuple[str, ...]:
        """Return the note that a write has started the history, the first time that it is asked."""
        note, self.start_note = self.start_note, ""
        return (note,) if note else ()

    def commit_first(self, seen: WorkingState, intent: Intent) -> Outcome:
        """Make the commit that starts the brain. Call it as `commit` is called."""
        dated = with_dates(self.workspace, self.workspace.require_repository(), seen)
        whole = replace(seen, committed=seen.landed)  # with the files that were found
        return self.commit(whole, dated, replace(intent, summary="Start the brain"))

    def commit(self, seen: WorkingState, public: Snapshot, intent: Intent) -> Outcome:
        """Commit `public`, which is all or part of the outside edits. No store is written.

        Call it inside the `exclusive` block in which `seen` was read.
        """
        output = render_commit(self.workspace, seen, public, intent)
        with Transaction(self.workspace) as transaction:
            if output.is_empty or not transaction.commit(output):
                return Outcome()
        record_archiving(self.workspace, output.change)
        return Outcome(self.workspace.head(), output.summary, output.change)

    def check_out(self, branch: str, rev: str) -> Outcome:
        """Make the files those of `rev` and end on `branch`, moved forward to it if need be.

        Uncommitted edits stay on top, uncommitted. Raise ConflictError if they clash.
        """
        workspace = self.workspace
        with self.exclusive():
            difference = diff(workspace.load(workspace.head()), workspace.load(rev))
            for _ in range(_ATTEMPTS):
                with Transaction(workspace) as transaction:
                    change, seen = self._lock_and_read(transaction, difference)
                    notes = (_make_key(),) if _needs_key(change, seen.work) else ()
                    planned = plan_write(workspace, seen, change, Intent("switch", policy=CHECKOUT))
                    if planned.conflicts:
                        raise ConflictError(planned.conflicts)
                    output = render_checkout(workspace, planned, branch, rev)
                    if transaction.commit(output):
                        told = (*notes, *tell_agents(workspace, output.change))
                        return Outcome(workspace.head(), output.summary, output.change, told)
        raise LucidError(_OVERTAKEN)

    def _lock_and_read(self, transaction: Transaction, plan: Plan) -> tuple[Change, WorkingState]:
        """Lock the stores that the change touches, and return it with the brain as it then is."""
        workspace = self.workspace
        planned_on = None
        if callable(plan):
            planned_on = workspace.load()
            change = plan(planned_on)
        else:
            change = plan
        while True:  # This repeats only when a new plan needs another store's lock.
            transaction.lock(stores_of(change))
            work = workspace.load()
            if callable(plan) and planned_on and _moved_on(planned_on, work):
                change, planned_on = plan(work), work
            if stores_of(change) <= transaction.locked_stores:
                break
        change = with_whole_skills(change, work.files)
        head = workspace.head()
        paths = {edit.path for edit in file_edits(change)}
        if stores_declared_since(workspace, head):
            paths.add(SETTINGS_FILE)  # a store's facts and its declaration go together
        return change, working_state(workspace, paths if head else None, work, stores_of(change))


def _update_shared_index(workspace: Workspace) -> None:
    """Have the brain's shared index, if it has one, brought up to date in the background."""
    with suppress(LucidError):  # the write may have brought settings that are broken
        if workspace.settings.shared_index:
            from lucid.shared_index.background import update_if_due

            update_if_due(workspace)


def _moved_on(earlier: Snapshot, now: Snapshot) -> bool:
    """Return whether any store's files have changed between two snapshots."""
    old_files = [store.files for store in earlier.stores.values()]
    return old_files != [store.files for store in now.stores.values()]


def _needs_key(change: Change, snapshot: Snapshot) -> bool:
    """Return whether the change brings the first private fact, for which there is no key yet.

    Raise LucidError if a store is sealed: a new key would not open it.
    """
    private = {name: store for name, store in snapshot.stores.items() if store.spec.private}
    arriving = [e.after for e in fact_edits(change) if e.after and e.after.store in private]
    if all(fact.text == fact.form for fact in arriving):  # sealed lines are only carried
        return False
    for store in private.values():
        if store.sealed:
            raise LucidError(store.problem)
    return not keys.identities()


def _make_key() -> str:
    """Make the private store's key, and return a note that says so."""
    keys.make_key()
    return (
        f"Made the private store's key, {keys.key_path()}. Back it up now: it is not in the "
        "brain, and without it no one can read private facts."
    )
