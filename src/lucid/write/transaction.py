"""The last step of a write: replaces the files and makes the commit, all or nothing.

The files are staged and a journal is saved before anything changes. If the disk or git then refuses
a step, the write is rolled back. If the process dies, the next write rolls it forward.
"""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace

from lucid.changes.apply import by_text
from lucid.changes.diff import edits_within, fact_edits, stores_of
from lucid.git.repository import Repository
from lucid.model import LucidError
from lucid.storage.disk import describe_failure
from lucid.storage.formats.base import format_of
from lucid.storage.local import JOURNAL
from lucid.storage.locks import locked
from lucid.storage.metadata import metadata_path
from lucid.workspace.loader import Workspace
from lucid.workspace.project_versions import note_checkout
from lucid.workspace.shared_files import announce, held_by
from lucid.write import file_ops, journal
from lucid.write.file_ops import FileStep
from lucid.write.journal import Journal
from lucid.write.output import RenderedWrite
from lucid.write.render import applied, content_writes, rendered


class Transaction(ExitStack):
    """One attempt at a write. It holds the locks that the stores' other writers respect."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.locked_stores: set[str] = set()

    def lock(self, names: Iterable[str]) -> None:
        """Lock these stores too. All locks are taken anew in one order, to rule out a deadlock."""
        self.close()
        self.locked_stores.update(names)
        workspace = self._workspace
        specs = workspace.settings.stores
        for name in sorted((specs.keys() & self.locked_stores) - workspace.closed.keys()):
            for path in format_of(specs[name]).locks(specs[name]):
                self.enter_context(locked(workspace.folder.locate(path)))

    def commit(self, output: RenderedWrite) -> bool:
        """Write the files, release the locks and make the commits. Raise LucidError on a failure.

        Return False, with nothing changed, if a program that takes no lock got there first.
        """
        workspace, repository = self._workspace, self._workspace.require_repository()
        prepared = _journalled(workspace, repository, output)
        if prepared is None:
            return False
        for taken, step in enumerate(prepared):
            try:
                file_ops.take(workspace.root, step)
            except OSError as error:
                cause = f"{step.target}: {error.strerror or describe_failure(error)}"
                raise self._failure(output, prepared[taken:], cause) from error
        self.close()  # An agent need not wait for git.
        try:
            repository.land(output.batch)
        except LucidError as error:
            if repository.head() == output.batch.parent:
                raise self._failure(output, (), str(error)) from error
        with suppress(LucidError):  # the journal stays, and the next write sees to the index
            repository.settle(output.batch.paths)
            journal.close(workspace.local)
        _after_commit(workspace, output)
        return True

    def _failure(self, output: RenderedWrite, left: Sequence[FileStep], cause: str) -> LucidError:
        """Roll back, or leave the journal to finish the write. Return an error that says which."""
        with suppress(LucidError, OSError):
            self.lock(stores_of(output.change))
            if _roll_back(self._workspace, output, left):
                return LucidError(f"nothing was written: {cause}")
        return LucidError(f"the change is saved, and the next write will commit it: {cause}")


def _after_commit(workspace: Workspace, output: RenderedWrite) -> None:
    note_checkout(workspace)
    _announce_shared(workspace, output)
    for name in stores_of(output.change):
        records = output.records.get(metadata_path(name)) or b""
        workspace.reader.keep(output.public.stores[name], records)


def _announce_shared(workspace: Workspace, output: RenderedWrite) -> None:
    """Let the other brains that hold a file know that this one has its newest commit."""
    paths = [f"{path}/" for path in output.batch.paths]
    held = held_by(workspace.root)
    committed = {
        place: spec
        for place, spec in workspace.shared_stores().items()
        if any(p.startswith((f"{spec.path}/", metadata_path(spec.name))) for p in paths)
    }
    if committed:
        edited = {write.store for write in output.writes}
        edited |= {spec.name for place, spec in committed.items() if place in held}
        edited |= {e.fact.store for e in fact_edits(output.change) if e.before}
        announce(workspace.root, committed, edited)


def _journalled(
    workspace: Workspace, repository: Repository, output: RenderedWrite
) -> list[FileStep] | None:
    """Stage the files and save the journal. Return None if another program has got in between."""
    root, local = workspace.root, workspace.local
    folders = {workspace.folder.locate(write.path).resolve().parent for write in output.writes}
    file_ops.sweep({local.path(""), *folders})
    plain_edits = edits_within(output.change, output.public.plain_stores)
    prepared = file_ops.prepare(workspace.folder, output.writes, output.moves)
    with ExitStack() as unless_ready:
        unless_ready.callback(file_ops.abandon, root, prepared)
        unless_ready.callback(journal.close, local)  # runs first: a lost file counts as renamed
        journal.save(local, Journal(prepared, plain_edits, output.batch))
        if repository.head() != output.batch.parent or file_ops.any_overtaken(root, prepared):
            return None
        unless_ready.pop_all()
    return prepared


def _roll_back(workspace: Workspace, output: RenderedWrite, left: Sequence[FileStep]) -> bool:
    """Reverse all of the write's steps but those `left`. There is one a move, then one a write."""
    root = workspace.root
    taken = len(output.moves) + len(output.writes) - len(left)
    moved = list(output.moves.items())[:taken]
    written = output.writes[: taken - len(moved)]
    if any(write.removes_link for write in written):
        return False
    writes = [replace(write, before=write.after, after=write.before) for write in reversed(written)]
    prepared = file_ops.prepare(workspace.folder, writes, {new: old for old, new in moved})
    if file_ops.any_overtaken(root, prepared):
        file_ops.abandon(root, prepared)
        return False
    journal.save(workspace.local, Journal(prepared, (), output.batch._replace(stream=b"")))
    file_ops.abandon(root, left)
    for step in prepared:
        file_ops.take(root, step)
    journal.close(workspace.local)
    return True


def roll_forward(workspace: Workspace, repository: Repository) -> None:
    """Finish the write that a crash interrupted, if there is one."""
    root, local = workspace.root, workspace.local
    if (crashed := journal.unfinished(local)) is None:
        return
    repository.writable_branch(after_crash=True, begun=local.path(JOURNAL).stat().st_mtime)
    with Transaction(workspace) as transaction:
        transaction.lock(step.store for step in crashed.steps)
        overtaken = set()
        for step in (step for step in crashed.steps if not file_ops.is_done(root, step)):
            if not file_ops.is_overtaken(root, step):
                file_ops.take(root, step)
            elif step.store:  # any other file stays as the other program left it
                overtaken.add(step.store)
        if overtaken:
            _write_fact_by_fact(workspace, crashed, overtaken)
    repository.land(crashed.batch)
    repository.settle(crashed.batch.paths)
    journal.close(local)
    file_ops.sweep((root / step.target).parent for step in crashed.steps)


def _write_fact_by_fact(workspace: Workspace, crashed: Journal, stores: set[str]) -> None:
    """Put the crashed write's edits on stores that another program has written since."""
    work = workspace.load()
    there = {(fact.store, fact.text) for fact in work.facts}
    edits = tuple(
        edit
        for edit in fact_edits(by_text(edits_within(crashed.edits, stores), work))
        if edit.before or (edit.fact.store, edit.fact.text) not in there
    )
    result = rendered(applied(work, edits), work)
    prepared = file_ops.prepare(workspace.folder, content_writes(work, result, ()), {})
    journal.save(workspace.local, replace(crashed, steps=prepared))
    for step in prepared:
        file_ops.take(workspace.root, step)
