"""Making a folder a brain, with the history and the dates that git already has for it."""

import posixpath
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path, PurePath

from lucid.changes.apply import apply
from lucid.changes.diff import diff, fact_edits
from lucid.changes.drafting import Intent
from lucid.changes.outside import Outside, look_outside
from lucid.changes.rendering import store_writes
from lucid.changes.withhold import publishable_store
from lucid.changes.writer import Outcome, Writer
from lucid.history import home
from lucid.history.commits import Commit, commit_stream
from lucid.history.repository import Repository
from lucid.history.workspace import Workspace
from lucid.model import MAX_SKILL_BYTES, Author, Blob, Fact, FactEdit, LucidError, Snapshot, Store
from lucid.storage.disk import describe_failure
from lucid.storage.finding import OWN_FOLDER, is_brain
from lucid.storage.folder import CATEGORY_FILE, SETTINGS_FILE, SKILL_FILE, Folder, is_brain_file
from lucid.storage.formats.registry import format_of
from lucid.storage.metadata import check_version
from lucid.storage.reading import draft_of
from lucid.storage.reconcile import reconcile
from lucid.storage.settings import is_guest
from lucid.storage.starter import hide_own_folder, write_first_files
from lucid.text.credentials import secrets_in
from lucid.text.visible import counted

INIT_ACTION = "init"


def adopt(root: Path, author: Author | None = None, date: str = "") -> Outcome:
    """Safe to run again. Notes say what the person should know about the brain."""
    folder, had_settings = root, is_brain(root)
    check_version(Folder(root, {}))
    try:
        root = write_first_files(folder)
    except OSError as error:
        raise LucidError(f"cannot make a brain: {describe_failure(error)}") from None
    workspace = Workspace(root)
    writer = Writer(workspace)
    with writer.exclusive() as repository:
        if repository.last_own("HEAD"):
            return Outcome(summary=f"{folder} is a brain already")
        intent = Intent(INIT_ACTION, author, summary="Start the brain", date=date)
        outcome = writer.commit(lambda seen: _with_dates(workspace, repository, seen), intent)
    seen = look_outside(workspace)
    notes = [store.problem for store in seen.work.stores.values() if store.problem]
    if withheld := len(seen.withheld_facts) + len(seen.withheld_files):
        notes.append(f"Kept out of git, for a credential in it: {counted(withheld, 'item')}.")
    if root != folder:
        notes.append(f"All of Lucid's files are in {root}, which your repository ignores.")
    elif repository.git.git_dir.name != ".git":
        notes.append(f"Another repository is here, so Lucid keeps its own in {home.OWN_GIT_DIR}.")
        outer = home.outer_repository(root)
        if outer and not had_settings and is_guest(root, workspace.settings.stores.values()):
            home.hide_from(outer, root / SETTINGS_FILE)
    skills = sum(not skill.archived for skill in workspace.skills())
    holds = f"{counted(len(seen.work.facts), 'fact')} and {counted(skills, 'skill')}"
    return outcome._replace(summary=f"{folder} is a brain, with {holds}", notes=tuple(notes))


def start_repository(workspace: Workspace) -> Repository:
    root = workspace.root
    outer = home.outer_repository(root)
    history = commit_stream("main", "lucid@localhost", _earlier(workspace, outer)) if outer else b""
    if outer and is_guest(root, workspace.settings.stores.values()):
        hide_own_folder(root)
    # A `.git` in a project's `.lucid` would show in the project's repository, now or later.
    beside_outer = outer is not None or root.name == OWN_FOLDER
    home.create_repository(root, beside_outer, history)
    workspace.reopen()
    if workspace.repository is None:
        raise LucidError(f"{root}/.git is not a repository that Lucid can use")
    return workspace.repository


def _earlier(
    workspace: Workspace, outer: Repository
) -> Iterator[tuple[Commit, Mapping[str, Blob | None]]]:
    """The outer repository's versions, less their credentials and their messages."""
    specs = workspace.settings.stores.values()
    held: dict[str, dict[str, bytes]] = {spec.name: {} for spec in specs}
    public = {spec.name: Store(spec) for spec in specs}
    skills: set[str] = set()
    for commit, changed in home.earlier_versions(outer, workspace.root, specs):
        skills |= {posixpath.dirname(path) for path in changed if path.endswith("/" + SKILL_FILE)}
        files = {path: blob for path, blob in changed.items() if _is_kept(path, blob, skills)}
        for spec in specs:
            patterns = format_of(spec).patterns(spec)
            if own := {p: blob for p, blob in changed.items() if home.is_store_file(p, patterns)}:
                kept = {path: data for path, data in held[spec.name].items() if path not in own}
                held[spec.name] = kept | {path: blob.read() for path, blob in own.items() if blob}
                was = public[spec.name]
                store = reconcile({spec.name: draft_of(spec, held[spec.name], b"")}, public)
                now = public[spec.name] = publishable_store(store[spec.name], Snapshot(public), {})
                files |= {write.path: write.after for write in store_writes(was, now)}
        if files:
            summary = f"Earlier version, from commit {commit.rev[:8]} of the outer repository"
            yield Commit(summary, commit.author, date=commit.date), files


def _is_kept(path: str, blob: Blob | None, skills: set[str]) -> bool:
    """Whether Lucid would have committed this version of a file that is no store's."""
    stray = path.startswith("skills/") and skills.isdisjoint(map(str, PurePath(path).parents))
    if not is_brain_file(path) or (stray and posixpath.basename(path) != CATEGORY_FILE):
        return False
    return blob is None or (len(blob.read()) <= MAX_SKILL_BYTES and not secrets_in(blob, {}))


def _with_dates(workspace: Workspace, repository: Repository, seen: Outside) -> Snapshot:
    """Follow each fact through the commits that were there before Lucid."""
    patterns = home.store_patterns(workspace.settings.stores.values())
    folders = {pattern.partition("*")[0].rstrip("/") or "." for pattern in patterns}
    dated: dict[str, Fact] = {}
    previous = workspace.load("")
    for commit in repository.log("--first-parent", "--reverse", paths=sorted(folders)):
        current, day = workspace.load(commit.rev, previous), commit.date[:10]
        for old, new, _ in fact_edits(diff(previous, current, ())):
            if new and (old is None or old.text != new.text):
                created = dated[old.id].created if old and old.id in dated else day
                dated[new.id] = replace(new, created=created, updated=day, source=commit.author)
        previous = current
    by_text = {fact.text: dated[fact.id] for fact in previous.facts if fact.id in dated}
    edits = []
    for fact in seen.public.facts:
        was = seen.committed.by_id.get(fact.id)
        if fact.created is None and was and (known := by_text.get(was.text)):
            last = fact if fact.updated else known
            with_dates = replace(
                fact, created=known.created, updated=last.updated, source=last.source
            )
            edits.append(FactEdit(fact, with_dates))
    return apply(seen.public, tuple(edits))[0]
