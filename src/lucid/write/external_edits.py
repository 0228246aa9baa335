"""What other programs have written since the last commit."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

from lucid.changes.apply import MEANING
from lucid.changes.diff import diff, edits_within, fact_edits
from lucid.git.discovery import converted_files
from lucid.model import (
    Change,
    Fact,
    FactEdit,
    FileEdit,
    MarkEdit,
    Reshape,
    Snapshot,
    Store,
    tombstone_mark,
)
from lucid.text.conflicts import conflict_line
from lucid.workspace.loader import Workspace
from lucid.workspace.project_versions import as_project_left, with_unseen_files
from lucid.workspace.revisions import stores_declared_since
from lucid.write.metadata import noticed
from lucid.write.render import applied
from lucid.write.secret_filter import publishable


@dataclass(frozen=True)
class WorkingState:
    """The working folder beside the last commit."""

    rev: str
    committed: Snapshot  # with what a project's own git has done to its files since
    work: Snapshot  # with the outside edits dated
    public: Snapshot  # `work` as git may hold it
    paths: list[str]  # the files that were looked at
    landed: Snapshot  # the last commit as it is

    @property
    def edits(self) -> Change:
        """Return the uncommitted edits, less those that only change bookkeeping."""
        change = diff(self.committed, self.public, self.paths)
        edits = [op for op in change if isinstance(op, FileEdit) or _matters(op)]
        explained = {op.fact.store for op in edits if isinstance(op, FactEdit)}
        explained |= {op.before.store for op in edits if isinstance(op, FactEdit) and op.before}
        explained |= {fact.store for fact in self.withheld_facts}
        shapes = (op for op in change if isinstance(op, Reshape) and op.store not in explained)
        return (*edits, *shapes)

    @property
    def withheld_facts(self) -> list[Fact]:
        """Return the facts that are kept out of git for a credential."""
        return [
            fact
            for name, store in self.work.stores.items()
            if store is not self.public.stores[name]
            for fact in store.facts
            if self.public.by_id.get(fact.id) is not fact
        ]

    @property
    def withheld_files(self) -> list[str]:
        """Return the files that are kept out of git for a credential."""
        return [p for p in self.paths if self.work.files.get(p) != self.public.files.get(p)]


def _matters(operation: object) -> bool:
    if not isinstance(operation, FactEdit):
        return False
    old, new, place = operation.before, operation.after, operation.place
    if old is None or new is None or place is not None:
        return True
    return any(getattr(old, name) != getattr(new, name) for name in MEANING)


def working_state(
    workspace: Workspace,
    paths: Iterable[str] | None = None,
    work: Snapshot | None = None,
    written: Collection[str] = (),
) -> WorkingState:
    """Compare the stores, and the files at `paths` (by default all), with the last commit.

    `work` is the working folder, if the caller has just loaded it. A store that the history
    leaves out counts as empty, unless it is about to be `written`.
    """
    rev = workspace.head()
    landed, work = workspace.load(rev), work or workspace.load()
    if left_out := workspace.unrecorded_stores().difference(written):
        empty = {name: Store(work.stores[name].spec) for name in left_out}
        work = replace(work, stores={**work.stores, **empty})
    if conflicted := _conflicted(work):
        work = replace(work, stores={**work.stores, **conflicted})
    committed = landed
    if rev:  # before the first commit, nothing is known about when a fact was written
        declared = stores_declared_since(workspace, rev)  # nor for a newly declared file
        committed, work = _following_projects(workspace, landed, work)
        edits = edits_within(diff(committed, work, ()), work.stores.keys() - declared)
        work = applied(work, tuple(noticed(edits, work, workspace.folder)))
    # Listing leaves out what a brain does not hold, such as a support file that is now a link.
    held = set(work.files) if paths is None else work.files
    looked_at = [
        path
        for path in sorted({*held, *committed.files} if paths is None else paths)
        if path in held or workspace.folder.has_lost(path)
    ]
    if not work.marks and not (workspace.root / ".lucid" / "facts").exists():
        work = replace(work, marks=committed.marks)  # the last commit stands in for lost records
    public = publishable(workspace.local, work, committed, looked_at)
    return WorkingState(rev, committed, work, public, looked_at, landed)


def _conflicted(work: Snapshot) -> dict[str, Store]:
    """Return, as unreadable, the stores in which a merge has stopped.

    Their markers must not enter the history, and `git merge --abort` would take a write along.
    """
    stores = {}
    for name, store in work.stores.items():
        for data in store.files.values() if store.spec.format == "markdown" else ():
            if line := conflict_line(data):
                problem = (
                    f"{store.spec.label} has a merge conflict on line {line}: resolve it first"
                )
                stores[name] = Store(store.spec, problem=problem)
    return stores


def _following_projects(
    workspace: Workspace, landed: Snapshot, work: Snapshot
) -> tuple[Snapshot, Snapshot]:
    """Return the last commit and the working folder, once a project's own moves are accepted."""
    followed = as_project_left(workspace, with_unseen_files(workspace, landed, work), work)
    if followed is landed:
        return landed, work
    edits = fact_edits(diff(landed, followed, ()))
    workspace.keep_labels(edit.before for edit in edits if edit.before)
    # A text that a branch or a pull brings has not been written back.
    wanted = tuple(MarkEdit(tombstone_mark(edit.after.text), None) for edit in edits if edit.after)
    public = publishable(workspace.local, applied(followed, wanted), landed, ())
    return public, applied(work, wanted)


def real_edits(workspace: Workspace) -> WorkingState:
    """Return what other programs have written. A file that git only converted is unchanged."""
    seen = working_state(workspace)
    if not workspace.is_started:  # with no history, nothing has been edited since
        return replace(seen, committed=seen.public)
    converted = converted_files(workspace.repository) if workspace.repository else {}
    if not converted:
        return seen
    stores = {
        name: store._replace(files=seen.public.stores[name].files)
        for name, store in seen.committed.stores.items()
        if store.files and store.files.keys() <= converted.keys()
    }
    return replace(
        seen,
        committed=replace(seen.committed, stores={**seen.committed.stores, **stores}),
        paths=[path for path in seen.paths if path not in converted],
    )
