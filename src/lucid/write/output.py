"""The third step of a write: turns a checked plan into the files to write and the commits to make.

What other programs wrote is committed first and on its own, so that an undo never takes it along.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from lucid.changes.diff import diff, edits_within, fact_edits, file_edits, stores_of
from lucid.git.commits import Commit, commit_stream
from lucid.git.refs import changed_paths
from lucid.git.repository import CommitBatch
from lucid.model import Author, Blob, Change, Snapshot
from lucid.storage.folder import SETTINGS_FILE, is_within
from lucid.workspace.loader import Workspace
from lucid.workspace.revisions import stores_declared_since
from lucid.write import exposure, store_files
from lucid.write.commit_message import commit_for
from lucid.write.external_edits import WorkingState
from lucid.write.file_ops import FileWrite
from lucid.write.metadata import OUTSIDE
from lucid.write.notes import notes_on
from lucid.write.plan import PlannedWrite
from lucid.write.policy import OUTSIDE_ACTION, Intent
from lucid.write.render import content_writes, differing, record_files, rendered
from lucid.write.secret_filter import publishable
from lucid.write.skill_moves import emptied_links, folder_moves

PROJECT = Author("project")


@dataclass(frozen=True)
class RenderedWrite:
    """All that a write will do to the disk and to git, down to the bytes."""

    writes: Sequence[FileWrite]
    moves: Mapping[str, str]  # the new place of each skill's folder that is renamed whole
    batch: CommitBatch
    public: Snapshot  # the brain as git will hold it
    records: Mapping[str, bytes | None]  # the files of `.lucid/` that describe `public`
    change: Change = ()
    summary: str = ""
    notes: tuple[str, ...] = ()

    @property
    def is_empty(self) -> bool:
        return not (self.writes or self.moves or self.batch.stream)


def render_write(workspace: Workspace, planned: PlannedWrite, intent: Intent) -> RenderedWrite:
    """Return the files and the commits that carry out a plan."""
    seen, paths = planned.seen, planned.paths
    result = rendered(planned.result, seen.work)
    happened = diff(seen.work, result, paths)
    if not happened and not intent.policy.always_commits:
        return RenderedWrite((), {}, CommitBatch(seen.rev, "", b"", ()), seen.public, {})

    restored: Change = ()
    if not intent.policy.checks_content:  # Of private facts, git holds only the ciphertext.
        requested = planned.requested
        restored = (*edits_within(requested, result.plain_stores), *file_edits(requested))
    public = publishable(workspace.local, result, seen.public, paths, restored)
    withholds_nothing = public is result and seen.public is seen.work
    in_git = happened if withholds_nothing else diff(seen.public, public, ())
    logged: Change = (*fact_edits(in_git), *file_edits(happened))
    commit = commit_for(logged, public, intent.action, intent.author or OUTSIDE)
    commit = commit._replace(
        summary=intent.summary or commit.summary,
        reverts=intent.reverts,
        final=bool(planned.lost),
        date=intent.date,
        parents=("", intent.merges),
    )
    commits = [(commit, public)]
    if outside := diff(seen.committed, seen.public, seen.paths):
        commits.insert(0, (commit_for(outside, seen.public, OUTSIDE_ACTION, OUTSIDE), seen.public))
    moved_back = store_files.moved_back(workspace, seen, result)
    batch, records = _commit_batch(workspace, seen, commits, [*{*paths, *seen.paths}], moved_back)

    writes, moves = _disk_changes(workspace, seen.work, result, happened)
    writes += differing(records, workspace.folder.read)
    notes = (
        *notes_on(happened, seen.work, result, workspace),
        *exposure.audience_notes(happened, seen.work, workspace.settings),
        *exposure.erasure_notes(happened, seen.public),
    )
    return RenderedWrite(writes, moves, batch, public, records, happened, commit.summary, notes)


def render_commit(
    workspace: Workspace, seen: WorkingState, public: Snapshot, intent: Intent
) -> RenderedWrite:
    """Return the commit that records `public`, which is all or part of the outside edits."""
    has_settings = public.files.get(SETTINGS_FILE) == seen.public.files.get(SETTINGS_FILE)
    if public is not seen.public and has_settings:
        # A store's declaration takes its facts along, or they would be left as edits to discard.
        names = stores_declared_since(workspace, seen.rev)
        declared = {name: seen.public.stores[name] for name in names}
        public = replace(public, stores={**public.stores, **declared})
    change = diff(seen.committed, public, seen.paths)
    commit = commit_for(change, public, OUTSIDE_ACTION, OUTSIDE)
    if intent.action != OUTSIDE_ACTION:
        name = intent.author.name if intent.author else workspace.require_repository().identity[0]
        commit = commit._replace(
            action=intent.action, summary=intent.summary, author=name, date=intent.date
        )
    commits = [(commit, public)]
    if not change and intent.action == OUTSIDE_ACTION and seen.landed is not seen.committed:
        commit, commits = _project_commit(seen), []
    batch, records = _commit_batch(workspace, seen, commits, seen.paths)
    writes = list(differing(records, workspace.folder.read))
    if intent.action == OUTSIDE_ACTION and public is not seen.public:
        # Records that came with the edits, as from a backup, still describe those that are left.
        revision = workspace.require_repository().at(seen.rev or None)
        writes = [write for write in writes if write.before == revision.blob(write.path)]
    if not batch.paths:
        batch = batch._replace(stream=b"")
    return RenderedWrite(writes, {}, batch, public, records, change, commit.summary)


def render_checkout(
    workspace: Workspace, planned: PlannedWrite, branch: str, rev: str
) -> RenderedWrite:
    """Return the files that carry out a plan, with a move of `branch` to `rev` for a commit."""
    seen, target = planned.seen, workspace.load(rev)
    result = rendered(planned.result, seen.work)
    happened = diff(seen.work, result, planned.paths)
    records = record_files(target)
    writes, moves = _disk_changes(workspace, seen.work, result, happened)
    writes += differing(records, workspace.folder.read)
    paths = tuple(changed_paths(workspace.require_repository().git, seen.rev, rev))
    stream = f"reset refs/heads/{branch}\nfrom {rev}\n\n".encode()
    batch = CommitBatch(seen.rev or None, branch, stream, paths)
    return RenderedWrite(writes, moves, batch, target, records, happened, f"On {branch}")


def _project_commit(seen: WorkingState) -> Commit:
    change = diff(seen.landed, seen.committed, ())
    commit = commit_for(change, seen.committed, OUTSIDE_ACTION, PROJECT)
    is_found = not any(seen.landed.stores[name].files for name in stores_of(change))
    summary = "Take in files that were found" if is_found else "Follow the project's own git"
    return commit._replace(summary=summary)


def _disk_changes(
    workspace: Workspace, work: Snapshot, result: Snapshot, happened: Change
) -> tuple[list[FileWrite], dict[str, str]]:
    """Return the files to write, and the skills' folders to rename."""
    moves = folder_moves(happened, work.files, result.files)
    emptied = emptied_links(workspace.root, happened, result.files)
    links = sorted(link for link in emptied if not is_within(link, moves))
    handled = {*moves, *moves.values(), *links}
    paths = (edit.path for edit in file_edits(happened) if not is_within(edit.path, handled))
    unlinked = (FileWrite(link.rstrip("/"), None, None) for link in links)
    let_go = store_files.let_go(workspace, work, result)
    writes = (write for write in content_writes(work, result, paths) if write.store not in let_go)
    return [*writes, *unlinked], moves


def _commit_batch(
    workspace: Workspace,
    seen: WorkingState,
    commits: Sequence[tuple[Commit, Snapshot]],
    paths: Sequence[str],
    restored: Mapping[str, Blob | None] = {},
) -> tuple[CommitBatch, dict[str, bytes | None]]:
    """Return the commits in order, and the files of `.lucid/` as the last one has them.

    The last commit also gets the `restored` files, whatever its snapshot holds.
    """
    repository = workspace.require_repository()
    revision, previous = repository.at(seen.rev or None), seen.landed
    if seen.landed is not seen.committed:
        commits = [(_project_commit(seen), seen.committed), *commits]
    records: dict[str, bytes | None] = {}
    contents: list[tuple[Commit, dict[str, Blob | None]]] = []
    for commit, snapshot in commits:
        known, records = records, record_files(snapshot)
        old_record = known.get if known else revision.read
        writes = [*content_writes(previous, snapshot, paths), *differing(records, old_record)]
        parents = ("" if contents else seen.rev, *commit.parents[1:])
        files = {write.path: write.after for write in writes}
        if SETTINGS_FILE in files:  # A store whose path has changed takes its old file out of git.
            files = dict.fromkeys(store_files.retired_files(workspace, seen.rev)) | files
        signed = commit._replace(parents=parents, clone=repository.ensure_clone_id())
        contents.append((signed, files))
        previous = snapshot
    files.update(restored)
    for path in restored.keys() & records.keys():
        records[path] = revision.read(path)
    branch = repository.branch() or ""
    stream = commit_stream(branch, repository.identity[1], contents)
    touched = tuple({path for _, files in contents for path in files})
    return CommitBatch(seen.rev or None, branch, stream, touched), records
