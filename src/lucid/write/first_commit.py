"""Starts a brain: its first files, and a first commit with the dates that git already has."""

from dataclasses import replace
from pathlib import Path

from lucid.changes.apply import apply
from lucid.changes.diff import diff, fact_edits
from lucid.git import discovery
from lucid.git.repository import Repository
from lucid.model import Fact, FactEdit, Snapshot
from lucid.storage.disk import make_folder, write_atomically
from lucid.storage.folder import OWN_FOLDER, SETTINGS_FILE, VERSION_FILE
from lucid.storage.local import LOCK, UNSERVED
from lucid.storage.metadata import FORMAT_VERSION
from lucid.storage.permissions import Permissions
from lucid.workspace.loader import Workspace
from lucid.workspace.relocation import note_fingerprint
from lucid.workspace.settings import is_guest
from lucid.write.external_edits import WorkingState
from lucid.write.render import record_files


def write_first_files(workspace: Workspace) -> None:
    """Write the settings and the format's version, where the brain lacks them."""
    root, local = workspace.root, workspace.local
    if not workspace.is_started:
        settings, specs = workspace.settings_text(), workspace.settings.stores.values()
        allowed = Permissions(root).read() or {}
        make_folder(root, 0o700)
        write_atomically(root / SETTINGS_FILE, settings)
        local.take_in_first_look()
        local.write(UNSERVED, b"")
        Permissions(root).record(allowed)
        outer = discovery.outer_repository(root) if root.name != OWN_FOLDER else None
        if outer and is_guest(root, specs):
            discovery.hide_from(outer, root / SETTINGS_FILE)
    if not local.path(LOCK).exists():  # from now on, what is typed here is the user's own
        Permissions(root).record({})
    if not (root / VERSION_FILE).exists():
        write_atomically(root / VERSION_FILE, b"%d\n" % FORMAT_VERSION)


def start_as_seen(workspace: Workspace) -> None:
    """Write the first files, with the ids that the facts have had while there was no history.

    A write names its facts by those, and the inherited history might give a reworded one another.
    """
    records = record_files(workspace.load())
    write_first_files(workspace)
    for path, data in records.items():
        if data:
            write_atomically(workspace.root / path, data)


def has_own_commit(repository: Repository) -> bool:
    """Return whether Lucid has committed here. A commit replayed from another brain is none."""
    commits = repository.log("--first-parent", "--invert-grep", "--grep=^Lucid-Origin: ")
    return any(commit.action for commit in commits)


def note_project(workspace: Workspace) -> None:
    """Record what finds the project's history again once its files, or its folder, have moved."""
    note_fingerprint(workspace.root)
    if workspace.files:
        found = (spec for spec in workspace.settings.stores.values() if spec.found)
        workspace.files.remember({Path(spec.location or ""): spec.name for spec in found})


def with_dates(workspace: Workspace, repository: Repository, seen: WorkingState) -> Snapshot:
    """Follow each fact through the commits that were there before Lucid."""
    paths = [spec.path for spec in workspace.settings.stores.values()]
    dated: dict[str, Fact] = {}
    previous = workspace.load("")
    for commit in repository.log("--first-parent", "--reverse", paths=paths):
        current, day = workspace.load(commit.rev, previous), commit.date[:10]
        for edit in fact_edits(diff(previous, current, ())):
            old, new = edit.before, edit.after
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
            restored = replace(
                fact, created=known.created, updated=last.updated, source=last.source
            )
            edits.append(FactEdit(fact, restored))
    return apply(seen.public, tuple(edits))[0]
