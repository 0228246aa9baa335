"""The one writer: lock, re-read, check, write atomically, let go, commit."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from lucid.changes.diff import diff, fact_edits, file_edits, stores_of
from lucid.git.discovery import ignore_all_else
from lucid.git.repository import Repository
from lucid.model import Author, Change, LucidError, Snapshot, StoreSpec
from lucid.services.revert_order import note_order
from lucid.storage import keys
from lucid.storage.disk import describe_failure
from lucid.storage.folder import SETTINGS_FILE
from lucid.storage.local import LOCK
from lucid.storage.locks import locked
from lucid.storage.permissions import Permissions
from lucid.workspace.confinement import refuse_links
from lucid.workspace.loader import Workspace
from lucid.workspace.provenance import arrived_skill_links
from lucid.write.external_edits import WorkingState, working_state
from lucid.write.plan import Draft, plan_checkout, plan_commit, plan_write
from lucid.write.policy import Intent
from lucid.write.skill_moves import with_whole_skills
from lucid.write.transaction import carry_out, recover, stores_locked

Plan = Change | Callable[[Snapshot], Change]
_ATTEMPTS = 5


class Outcome(NamedTuple):
    rev: str | None = None  # None if there was nothing to do
    summary: str = "Nothing to change"
    change: Change = ()  # as it happened: new facts have their ids
    notes: tuple[str, ...] = ()  # what the person should know, such as a store's overage


class Writer:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._turn = threading.RLock()
        self._held: Repository | None = None

    @contextmanager
    def exclusive(self) -> Iterator[Repository]:
        """Keep other Lucid writers out, with git ready and any crashed write finished."""
        with self._turn:
            if self._held:
                yield self._held
                return
            try:
                specs = self.workspace.settings.stores.values()
                with locked(self.workspace.local.ensure() / LOCK):
                    self._held = repository = self.workspace.repository or self._new_repository()
                    self.workspace.was_written = True
                    root = self.workspace.root
                    refuse_links(root, arrived_skill_links(root, repository))
                    Permissions(root).record({})  # what git brings from now on is asked about
                    recover(self.workspace, repository)
                    repository.writable_branch()
                    ignore_all_else(repository, specs)
                    yield repository
            except OSError as error:
                raise LucidError(f"cannot write the brain: {describe_failure(error)}") from error
            finally:
                self._held = None

    @contextmanager
    def with_stores(self, undeclared: Mapping[str, StoreSpec]) -> Iterator["Writer"]:
        """`exclusive`, and a writer that also knows stores which a change is about to declare."""
        with self.exclusive() as repository:
            wider = Writer(Workspace(self.workspace.root, undeclared)) if undeclared else self
            wider._held = repository
            yield wider

    def write(self, plan: Plan, intent: Intent) -> Outcome:
        """Apply a change, or the one that `plan` makes of the brain as it is under the lock."""
        with self.exclusive() as repository:
            intent = replace(intent, author=intent.author or Author(repository.identity[0]))
            return self._attempt(
                repository,
                plan,
                lambda change, seen: plan_write(self.workspace, seen, change, intent),
            )

    def commit(self, choose: Callable[[WorkingState], Snapshot], intent: Intent) -> Outcome:
        """Commit the part of the outside edits that `choose` keeps. No store is written."""
        with self.exclusive() as repository:
            draft = plan_commit(self.workspace, working_state(self.workspace), choose, intent)
            return self._carry_out(repository, draft, unlock=lambda: None) or Outcome()

    def check_out(self, branch: str, rev: str) -> Outcome:
        """Make the files those of `rev` and end on `branch`, moved forward to it if need be.

        Uncommitted edits stay on top, uncommitted, unless they clash.
        """
        with self.exclusive() as repository:
            target = self.workspace.load(rev)
            change = diff(self.workspace.load(self.workspace.head()), target)
            return self._attempt(
                repository,
                change,
                lambda change, seen: plan_checkout(self.workspace, seen, change, branch, rev),
            )

    def _attempt(
        self, repository: Repository, plan: Plan, draft: Callable[[Change, WorkingState], Draft]
    ) -> Outcome:
        names: set[str] = set()
        for _ in range(_ATTEMPTS):
            planned_on = self.workspace.load()
            change = plan(planned_on) if callable(plan) else plan
            names |= stores_of(change)
            notes = _ensure_key(change, planned_on)
            with stores_locked(self.workspace, names - self.workspace.closed.keys()) as unlock:
                if callable(plan) and _moved_on(planned_on, now := self.workspace.load()):
                    change = plan(now)
                    if not stores_of(change) <= names:
                        continue
                change = with_whole_skills(change, planned_on.files)
                paths = {edit.path for edit in file_edits(change)}
                if self.workspace.stores_declared_since(self.workspace.head()):
                    paths.add(SETTINGS_FILE)  # a store's facts and its declaration go together
                seen = working_state(self.workspace, paths if repository.head() else None)
                if outcome := self._carry_out(repository, draft(change, seen), unlock):
                    if outcome.rev:
                        local, in_git = self.workspace.local, seen.public.by_id
                        note_order(local, outcome.rev, outcome.change, seen.work, in_git)
                    return outcome._replace(notes=(*notes, *outcome.notes))
        raise LucidError("nothing was written: another program keeps writing the same files")

    def _carry_out(
        self, repository: Repository, draft: Draft, unlock: Callable[[], None]
    ) -> Outcome | None:
        if not (draft.writes or draft.moves or draft.landing.stream):
            return Outcome()
        if not carry_out(self.workspace, repository, draft, unlock):
            return None
        return Outcome(repository.head(), draft.summary, draft.change, draft.notes)

    def _new_repository(self) -> Repository:
        from lucid.services.init import start_repository

        return start_repository(self.workspace)


def _moved_on(earlier: Snapshot, now: Snapshot) -> bool:
    was, is_now = ([store.files for store in side.stores.values()] for side in (earlier, now))
    return was != is_now


def _ensure_key(change: Change, snapshot: Snapshot) -> list[str]:
    """The first private fact makes the key. A store that is already sealed needs its own."""
    private = {name: store for name, store in snapshot.stores.items() if store.spec.private}
    arriving = [e.after for e in fact_edits(change) if e.after and e.after.store in private]
    if all(fact.text == fact.form for fact in arriving):  # sealed lines are only carried
        return []
    for store in private.values():
        if store.sealed:
            raise LucidError(store.problem)
    if keys.identities():
        return []
    keys.make_key()
    return [
        f"Made the private store's key, {keys.key_path()}. Back it up now: it is not in the "
        "brain, and without it no one can read private facts."
    ]
