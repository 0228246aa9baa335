"""The one writer: lock, re-read, check, write atomically, let go, commit."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import NamedTuple

from lucid.changes import journal, steps
from lucid.changes.apply import apply, by_text
from lucid.changes.diff import diff, fact_edits, file_edits, stores_of
from lucid.changes.drafting import Draft, Intent, draft_checkout, draft_commit, draft_write
from lucid.changes.journal import Journal
from lucid.changes.moves import with_whole_skills
from lucid.changes.outside import Outside, look_outside
from lucid.changes.rendering import content_writes, metadata_of, rendered
from lucid.changes.steps import Write
from lucid.history.home import ignore_all_else
from lucid.history.repository import Repository
from lucid.history.workspace import Workspace
from lucid.model import Author, Change, Fact, FactEdit, LucidError, Snapshot
from lucid.storage import keys
from lucid.storage.disk import describe_failure
from lucid.storage.formats.registry import format_of
from lucid.storage.locks import locked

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
                with locked(self.workspace.local.ensure() / "lock"):
                    self._held = repository = self.workspace.repository or self._new_repository()
                    self._recover(repository)
                    repository.writable_branch()
                    ignore_all_else(repository, specs)
                    yield repository
            except OSError as error:
                raise LucidError(f"cannot write the brain: {describe_failure(error)}") from error
            finally:
                self._held = None

    def write(self, plan: Plan, intent: Intent) -> Outcome:
        """Apply a change, or the one that `plan` makes of the brain as it is under the lock."""
        with self.exclusive() as repository:
            intent = intent._replace(author=intent.author or Author(repository.identity[0]))
            return self._attempt(
                repository,
                plan,
                lambda change, seen: draft_write(self.workspace, seen, change, intent),
            )

    def commit(self, choose: Callable[[Outside], Snapshot], intent: Intent) -> Outcome:
        """Commit the part of the outside edits that `choose` keeps. No store is written."""
        with self.exclusive() as repository:
            draft = draft_commit(self.workspace, look_outside(self.workspace), choose, intent)
            with ExitStack() as no_locks:
                return self._carry_out(repository, draft, no_locks) or Outcome()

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
                lambda change, seen: draft_checkout(self.workspace, seen, change, branch, rev),
            )

    def _attempt(
        self, repository: Repository, plan: Plan, draft: Callable[[Change, Outside], Draft]
    ) -> Outcome:
        names: set[str] = set()
        for _ in range(_ATTEMPTS):
            planned_on = self.workspace.load()
            change = plan(planned_on) if callable(plan) else plan
            names |= stores_of(change)
            notes = self._ensure_key(change, planned_on)
            with ExitStack() as locks:
                self._lock(locks, names)
                if callable(plan) and _moved_on(planned_on, now := self.workspace.load()):
                    change = plan(now)
                    if not stores_of(change) <= names:
                        continue
                change = with_whole_skills(change, planned_on.files)
                paths = {edit.path for edit in file_edits(change)}
                seen = look_outside(self.workspace, paths if repository.head() else None)
                if outcome := self._carry_out(repository, draft(change, seen), locks):
                    return outcome._replace(notes=(*notes, *outcome.notes))
        raise LucidError("nothing was written: another program keeps writing the same files")

    def _lock(self, locks: ExitStack, names: Iterable[str]) -> None:
        specs = self.workspace.settings.stores
        for name in sorted(specs.keys() & names):
            for path in format_of(specs[name]).locks(specs[name]):
                locks.enter_context(locked(self.workspace.folder.locate(path)))

    def _ensure_key(self, change: Change, snapshot: Snapshot) -> list[str]:
        """The first private fact makes the key. A store that is already sealed needs its own."""
        private = [store for store in snapshot.stores.values() if store.spec.private]
        names = {store.spec.name for store in private}
        arriving = [e.after for e in fact_edits(change) if e.after and e.after.store in names]
        if all(fact.text == fact.form for fact in arriving):
            return []
        for store in private:
            if store.sealed:
                raise LucidError(store.problem)
        if keys.identities():
            return []
        keys.make_key()
        return [
            f"Made the private store's key, {keys.key_path()}. Back it up now: it is not in the "
            "brain, and without it no one can read private facts."
        ]

    def _carry_out(self, repository: Repository, draft: Draft, locks: ExitStack) -> Outcome | None:
        """None if a program that takes no lock got to a file first; then nothing has changed."""
        if not (draft.writes or draft.moves or draft.landing.stream):
            return Outcome()
        root, local = self.workspace.root, self.workspace.local
        targets = (self.workspace.folder.locate(write.path).resolve() for write in draft.writes)
        steps.sweep({local.path(""), *(target.parent for target in targets)})
        prepared = steps.prepare(self.workspace.folder, draft.writes, draft.moves)
        try:
            journal.save(local, Journal(prepared, _plain_edits(draft), draft.landing))
            overtaken = any(steps.is_overtaken(root, step) for step in prepared)
        except BaseException:
            self._abandon(prepared)
            raise
        if overtaken:
            self._abandon(prepared)
            return None
        for step in prepared:
            steps.take(root, step)
        locks.close()
        try:
            repository.land(draft.landing)
        except LucidError as error:
            if repository.head() == draft.landing.parent:
                raise self._taken_back(draft, error) from error
        with suppress(LucidError):  # the journal stays, and the next write sees to the index
            repository.settle(draft.landing.paths)
            journal.close(local)
        for name in stores_of(draft.change):
            store = draft.public.stores[name]
            self.workspace.reader.keep(store, metadata_of(store))
        return Outcome(repository.head(), draft.summary, draft.change, draft.notes)

    def _abandon(self, prepared: Sequence[steps.Step]) -> None:
        journal.close(self.workspace.local)  # first: a staged file that is gone counts as renamed
        steps.abandon(self.workspace.root, prepared)

    def _taken_back(self, draft: Draft, error: LucidError) -> LucidError:
        """Git refused the commit. Put the files back, or else leave the journal to finish it."""
        root = self.workspace.root
        writes = [Write(path, after, before, store) for path, before, after, store in draft.writes]
        moves = {new: old for old, new in draft.moves.items()}
        with suppress(LucidError, OSError), ExitStack() as locks:
            self._lock(locks, stores_of(draft.change))
            prepared = steps.prepare(self.workspace.folder, reversed(writes), moves)
            locks.callback(steps.abandon, root, prepared)
            if not any(steps.is_overtaken(root, step) for step in prepared):
                nothing = draft.landing._replace(stream=b"")
                journal.save(self.workspace.local, Journal(prepared, (), nothing))
                for step in prepared:
                    steps.take(root, step)
                journal.close(self.workspace.local)
                return LucidError(f"nothing was written: {error}")
        return LucidError(f"the change is saved, and the next write will commit it: {error}")

    def _recover(self, repository: Repository) -> None:
        """Roll a crashed write forward, over whatever the files hold by now."""
        root, local = self.workspace.root, self.workspace.local
        if (crashed := journal.unfinished(local)) is None:
            return
        repository.writable_branch(after_crash=True)
        with ExitStack() as locks:
            self._lock(locks, {step.store for step in crashed.steps})
            left = [step for step in crashed.steps if not steps.is_done(root, step)]
            overtaken = [step for step in left if steps.is_overtaken(root, step)]
            for step in left:
                if step not in overtaken:
                    steps.take(root, step)
            if stores := {step.store for step in overtaken} - {""}:
                work = self.workspace.load()
                edits = by_text(_within(crashed.edits, stores), work)
                result = rendered(apply(work, _not_yet(edits, work))[0], work)
                again = steps.prepare(self.workspace.folder, content_writes(work, result, ()), {})
                journal.save(local, crashed._replace(steps=again))
                for step in again:
                    steps.take(root, step)
        repository.land(crashed.landing)
        repository.settle(crashed.landing.paths)
        journal.close(local)
        steps.sweep((root / step.target).parent for step in crashed.steps)

    def _new_repository(self) -> Repository:
        from lucid.changes.adopt import start_repository

        return start_repository(self.workspace)


def _moved_on(earlier: Snapshot, now: Snapshot) -> bool:
    return any(store.files != earlier.stores[name].files for name, store in now.stores.items())


def _plain_edits(draft: Draft) -> Change:
    plain = {name for name, store in draft.public.stores.items() if not store.spec.private}
    return _within(draft.change, plain)


def _within(change: Change, stores: set[str]) -> Change:
    """The halves of each fact edit that lie in `stores`."""

    def half(fact: Fact | None) -> Fact | None:
        return fact if fact and fact.store in stores else None

    halves = (FactEdit(half(old), half(new), place) for old, new, place in fact_edits(change))
    return tuple(edit for edit in halves if edit.before or edit.after)


def _not_yet(edits: Change, work: Snapshot) -> Change:
    there = {(fact.store, fact.text) for fact in work.facts}
    return tuple(
        edit
        for edit in fact_edits(edits)
        if edit.before or (edit.fact.store, edit.fact.text) not in there
    )
