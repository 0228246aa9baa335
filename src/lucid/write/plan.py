"""Working out all that a write will do, before any of it is done."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from lucid.changes.apply import apply
from lucid.changes.diff import diff, fact_edits, file_edits, halves_in
from lucid.git.commits import Commit, commit_stream
from lucid.git.refs import changed_paths
from lucid.git.repository import CommitBatch
from lucid.model import Author, Blob, Change, LucidError, Operation, Snapshot
from lucid.storage.folder import SETTINGS_FILE
from lucid.storage.formats.registry import format_of
from lucid.workspace.loader import Workspace
from lucid.write import exposure, store_files, validation
from lucid.write.commit_message import commit_for
from lucid.write.external_edits import WorkingState
from lucid.write.file_ops import Write
from lucid.write.metadata import OUTSIDE, decided_by_person, stamped
from lucid.write.notes import notes_on
from lucid.write.policy import Intent
from lucid.write.render import content_writes, differing, record_files, rendered
from lucid.write.secret_filter import publishable
from lucid.write.skill_moves import emptied_links, folder_moves, is_within
from lucid.write.store_files import INIT_ACTION as INIT_ACTION
from lucid.write.store_files import OUTSIDE_ACTION as OUTSIDE_ACTION
from lucid.write.store_paths import retired_files

_PROJECT = Author("project")


class Draft(NamedTuple):
    writes: Sequence[Write]
    moves: Mapping[str, str]
    landing: CommitBatch
    public: Snapshot  # the brain as git will hold it
    change: Change = ()
    summary: str = ""
    notes: tuple[str, ...] = ()


def plan_write(workspace: Workspace, seen: WorkingState, change: Change, intent: Intent) -> Draft:
    if not intent.policy.checks_content:
        change = store_files.sparing_files(workspace, change, seen.work)
    paths = [edit.path for edit in file_edits(change)]
    result, final = _checked_result(workspace, seen, change, intent)
    happened = diff(seen.work, result, paths)
    if not happened and not intent.policy.always_commits:
        return Draft((), {}, CommitBatch(seen.rev, "", b"", ()), seen.public)

    restored = _plain_part(change, result) if not intent.policy.checks_content else ()
    public = publishable(result, seen.public, paths, restored)
    logged: Change = (*fact_edits(diff(seen.public, public, ())), *file_edits(happened))
    commit = commit_for(logged, public, intent.action, intent.author or OUTSIDE)
    commit = commit._replace(
        summary=intent.summary or commit.summary,
        reverts=intent.reverts,
        final=final,
        date=intent.date,
        parents=("", intent.merges),
    )
    commits = [(commit, public)]
    if diff(seen.committed, seen.public, seen.paths):
        commits.insert(0, (_outside_commit(seen, seen.public), seen.public))
    restored_files = store_files.moved_back(workspace, seen, result)
    landing, records = _landing(workspace, seen, commits, [*{*paths, *seen.paths}], restored_files)
    writes, moves = _disk_changes(workspace, seen.work, result, happened)
    notes = tuple(notes_on(happened, seen.work, result, workspace))
    notes += tuple(exposure.audience_notes(happened, seen.work, workspace.settings))
    notes += tuple(exposure.erasure_notes(happened, seen.public))
    return Draft([*writes, *records], moves, landing, public, happened, commit.summary, notes)


def _checked_result(
    workspace: Workspace, seen: WorkingState, change: Change, intent: Intent
) -> tuple[Snapshot, bool]:
    """The working folder after the change, and whether git will be unable to take it back."""
    work, author = seen.work, intent.author or OUTSIDE
    paths = [edit.path for edit in file_edits(change)]
    if not intent.policy.stamps:
        result = _applied(work, change, intent.force)
    else:
        result = _applied(work, stamped(change, work, author), intent.force)
        result = apply(result, tuple(_follow_ups(work, result)))[0]
    happened = diff(work, result, paths)
    written = (
        exposure.not_replayed(happened, change, work) if not intent.policy.stamps else happened
    )
    exposure.check_stays_private(written, work, workspace.settings, author, intent.confirmed)
    if intent.policy.checks_content:
        validation.check_content(happened, work, result, seen.public)
    if author.agent:
        _check_stays_inside(workspace, paths)
    if intent.policy.checks_limits:
        validation.check_room(happened, work, result, workspace.settings)
    lost = validation.unrecoverable(happened, work, seen.public)
    for name, deleted in lost:
        if deleted and not intent.confirmed:
            raise validation.ConsentError(
                f"{name} holds a credential, so git has no copy and removing it cannot be undone"
            )
    if intent.policy.tombstones and not author.agent:
        result = apply(result, tuple(decided_by_person(happened, result)))[0]
    result = store_files.with_files_kept(workspace, work, result)
    return rendered(result, work), bool(lost)


def _plain_part(change: Change, result: Snapshot) -> Change:
    """Less its private facts, of which git holds only the ciphertext."""
    return (*halves_in(change, result.plain_stores), *file_edits(change))


def plan_commit(
    workspace: Workspace,
    seen: WorkingState,
    choose: Callable[[WorkingState], Snapshot],
    intent: Intent,
) -> Draft:
    public = choose(seen)
    if public is not seen.public and public.files.get(SETTINGS_FILE) == seen.public.files.get(
        SETTINGS_FILE
    ):
        # A store's declaration takes its facts along, or they would be left as edits to discard.
        declared = {n: seen.public.stores[n] for n in workspace.stores_declared_since(seen.rev)}
        public = replace(public, stores={**public.stores, **declared})
    commit = _outside_commit(seen, public)
    if intent.action != OUTSIDE_ACTION:
        name = intent.author.name if intent.author else workspace.require_repository().identity[0]
        commit = commit._replace(
            action=intent.action, summary=intent.summary, author=name, date=intent.date
        )
    change = diff(seen.committed, public, seen.paths)
    commits = [(commit, public)]
    if not change and intent.action == OUTSIDE_ACTION and seen.landed is not seen.committed:
        commit, commits = _project_commit(seen), []
    landing, records = _landing(workspace, seen, commits, seen.paths)
    if intent.action == OUTSIDE_ACTION and public is not seen.public:
        # Records that came with the edits, as from a backup, still describe those that are left.
        revision = workspace.require_repository().at(seen.rev or None)
        records = [write for write in records if write.before == revision.blob(write.path)]
    if not landing.paths:
        landing = landing._replace(stream=b"")
    return Draft(records, {}, landing, public, change, commit.summary)


def plan_checkout(
    workspace: Workspace, seen: WorkingState, change: Change, branch: str, rev: str
) -> Draft:
    repository, target = workspace.require_repository(), workspace.load(rev)
    change = store_files.sparing_files(workspace, change, seen.work)
    result = _applied(seen.work, change, force=False)
    result = rendered(store_files.with_files_kept(workspace, seen.work, result), seen.work)
    happened = diff(seen.work, result, [edit.path for edit in file_edits(change)])
    writes, moves = _disk_changes(workspace, seen.work, result, happened)
    records = differing(record_files(target), workspace.folder.read)
    paths = tuple(changed_paths(repository.git, seen.rev, rev))
    stream = f"reset refs/heads/{branch}\nfrom {rev}\n\n".encode()
    landing = CommitBatch(seen.rev or None, branch, stream, paths)
    return Draft([*writes, *records], moves, landing, target, happened, f"On {branch}")


def _applied(work: Snapshot, change: Change, force: bool) -> Snapshot:
    result, conflicts = apply(work, change, force)
    if conflicts and not force:
        raise validation.ConflictError(conflicts)
    return result


def _follow_ups(work: Snapshot, result: Snapshot) -> Iterator[Operation]:
    for name, store in result.stores.items():
        if store is not work.stores[name]:
            yield from format_of(store.spec).follow_ups(work.stores[name], store)


def _check_stays_inside(workspace: Workspace, paths: Sequence[str]) -> None:
    for path in paths:
        top = (workspace.root / path.split("/")[0]).resolve()
        if not (workspace.root / path).resolve().is_relative_to(top):
            raise LucidError(f"{path} is a link to somewhere outside the brain")


def _outside_commit(seen: WorkingState, public: Snapshot) -> Commit:
    return commit_for(diff(seen.committed, public, seen.paths), public, OUTSIDE_ACTION, OUTSIDE)


def _project_commit(seen: WorkingState) -> Commit:
    change = diff(seen.landed, seen.committed, ())
    commit = commit_for(change, seen.committed, OUTSIDE_ACTION, _PROJECT)
    return commit._replace(summary="Follow the project's own git")


def _disk_changes(
    workspace: Workspace, work: Snapshot, result: Snapshot, happened: Change
) -> tuple[list[Write], dict[str, str]]:
    moves = folder_moves(happened, work.files, result.files)
    emptied = emptied_links(workspace.root, happened, result.files)
    links = sorted(link for link in emptied if not is_within(link, moves))
    handled = {*moves, *moves.values(), *links}
    paths = (edit.path for edit in file_edits(happened) if not is_within(edit.path, handled))
    unlinked = (Write(link.rstrip("/"), None, None) for link in links)
    let_go = store_files.let_go(workspace, work, result)
    writes = (write for write in content_writes(work, result, paths) if write.store not in let_go)
    return [*writes, *unlinked], moves


def _landing(
    workspace: Workspace,
    seen: WorkingState,
    commits: Sequence[tuple[Commit, Snapshot]],
    paths: Sequence[str],
    restored: Mapping[str, Blob | None] = {},
) -> tuple[CommitBatch, list[Write]]:
    """Return the commits in order, and the writes that give `.lucid/` the last one's records.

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
            files = dict.fromkeys(retired_files(workspace, seen.rev)) | files
        contents.append(
            (commit._replace(parents=parents, clone=repository.ensure_clone_id()), files)
        )
        previous = snapshot
    contents[-1][1].update(restored)
    for path in restored.keys() & records.keys():
        records[path] = revision.read(path)
    branch = repository.branch() or ""
    stream = commit_stream(branch, repository.identity[1], contents)
    touched = tuple({path for _, files in contents for path in files})
    landing = CommitBatch(seen.rev or None, branch, stream, touched)
    return landing, list(differing(records, workspace.folder.read))
