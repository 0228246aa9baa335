"""Carrying out a draft: the files, then the commit. If either is refused, it is taken back."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress

from lucid.changes.apply import apply, by_text
from lucid.changes.diff import fact_edits, halves_in, stores_of
from lucid.git.repository import Repository
from lucid.harnesses.hermes.curator import record_archiving
from lucid.model import LucidError
from lucid.storage.disk import describe_failure
from lucid.storage.formats.registry import format_of
from lucid.storage.locks import locked
from lucid.workspace.loader import Workspace
from lucid.write import file_ops, journal
from lucid.write.file_ops import Step, Write
from lucid.write.journal import Journal
from lucid.write.plan import Draft
from lucid.write.render import content_writes, metadata_of, rendered
from lucid.write.skill_moves import archive_states


@contextmanager
def stores_locked(workspace: Workspace, names: Iterable[str]) -> Iterator[Callable[[], None]]:
    """Hold the locks that the stores' other writers respect. Gives a way to let go early."""
    specs = workspace.settings.stores
    with ExitStack() as locks:
        for name in sorted(specs.keys() & names):
            for path in format_of(specs[name]).locks(specs[name]):
                locks.enter_context(locked(workspace.folder.locate(path)))
        yield locks.close


def carry_out(
    workspace: Workspace, repository: Repository, draft: Draft, unlock: Callable[[], None]
) -> bool:
    """False if a program that takes no lock got there first; then nothing has changed."""
    if (prepared := _journalled(workspace, repository, draft)) is None:
        return False
    for taken, step in enumerate(prepared):
        try:
            file_ops.take(workspace.root, step)
        except OSError as error:
            unlock()
            cause = f"{step.target}: {error.strerror or describe_failure(error)}"
            raise _taken_back(workspace, draft, prepared[taken:], cause) from error
    unlock()
    try:
        repository.land(draft.landing)
    except LucidError as error:
        if repository.head() == draft.landing.parent:
            raise _taken_back(workspace, draft, (), str(error)) from error
    with suppress(LucidError):  # the journal stays, and the next write sees to the index
        repository.settle(draft.landing.paths)
        journal.close(workspace.local)
    for name in stores_of(draft.change):
        store = draft.public.stores[name]
        workspace.reader.keep(store, metadata_of(store))
    if (archived := archive_states(draft.change)) and workspace.settings.hermes:
        # The commit has landed, and Hermes finds skills by their folders, whatever its records say.
        with suppress(LucidError, OSError):
            record_archiving(workspace.root, archived)
    return True


def _journalled(workspace: Workspace, repository: Repository, draft: Draft) -> list[Step] | None:
    """Stage the files and save the journal. None if what the draft rests on has moved since."""
    root, local = workspace.root, workspace.local
    folders = {workspace.folder.locate(write.path).resolve().parent for write in draft.writes}
    file_ops.sweep({local.path(""), *folders})
    plain_edits = halves_in(draft.change, draft.public.plain_stores)
    prepared = file_ops.prepare(workspace.folder, draft.writes, draft.moves)
    with ExitStack() as unless_ready:
        unless_ready.callback(file_ops.abandon, root, prepared)
        unless_ready.callback(journal.close, local)  # runs first: a lost file counts as renamed
        journal.save(local, Journal(prepared, plain_edits, draft.landing))
        if repository.head() != draft.landing.parent or file_ops.any_overtaken(root, prepared):
            return None
        unless_ready.pop_all()
    return prepared


def _taken_back(workspace: Workspace, draft: Draft, left: Sequence[Step], cause: str) -> LucidError:
    """Put the files back, or else leave the journal to finish the write."""
    with suppress(LucidError, OSError), stores_locked(workspace, stores_of(draft.change)):
        if _put_back(workspace, draft, left):
            return LucidError(f"nothing was written: {cause}")
    return LucidError(f"the change is saved, and the next write will commit it: {cause}")


def _put_back(workspace: Workspace, draft: Draft, left: Sequence[Step]) -> bool:
    """Reverse all of the draft's steps but those `left`. There is one a move, then one a write."""
    root = workspace.root
    taken = len(draft.moves) + len(draft.writes) - len(left)
    moved = list(draft.moves.items())[:taken]
    written = draft.writes[: taken - len(moved)]
    if any(write.removes_link for write in written):
        return False
    writes = [Write(path, after, before, store) for path, before, after, store in reversed(written)]
    prepared = file_ops.prepare(workspace.folder, writes, {new: old for old, new in moved})
    if file_ops.any_overtaken(root, prepared):
        file_ops.abandon(root, prepared)
        return False
    journal.save(workspace.local, Journal(prepared, (), draft.landing._replace(stream=b"")))
    file_ops.abandon(root, left)
    for step in prepared:
        file_ops.take(root, step)
    journal.close(workspace.local)
    return True


def recover(workspace: Workspace, repository: Repository) -> None:
    root, local = workspace.root, workspace.local
    if (crashed := journal.unfinished(local)) is None:
        return
    repository.writable_branch(after_crash=True, begun=local.path(journal.JOURNAL).stat().st_mtime)
    with stores_locked(workspace, {step.store for step in crashed.steps}):
        overtaken = set()
        for step in (step for step in crashed.steps if not file_ops.is_done(root, step)):
            if not file_ops.is_overtaken(root, step):
                file_ops.take(root, step)
            elif step.store:  # any other file stays as the other program left it
                overtaken.add(step.store)
        if overtaken:
            _write_fact_by_fact(workspace, crashed, overtaken)
    repository.land(crashed.landing)
    repository.settle(crashed.landing.paths)
    journal.close(local)
    file_ops.sweep((root / step.target).parent for step in crashed.steps)


def _write_fact_by_fact(workspace: Workspace, crashed: Journal, stores: set[str]) -> None:
    """Put the crashed write's edits on stores that another program has written since."""
    work = workspace.load()
    there = {(fact.store, fact.text) for fact in work.facts}
    edits = tuple(
        edit
        for edit in fact_edits(by_text(halves_in(crashed.edits, stores), work))
        if edit.before or (edit.fact.store, edit.fact.text) not in there
    )
    result = rendered(apply(work, edits)[0], work)
    prepared = file_ops.prepare(workspace.folder, content_writes(work, result, ()), {})
    journal.save(workspace.local, crashed._replace(steps=prepared))
    for step in prepared:
        file_ops.take(workspace.root, step)
