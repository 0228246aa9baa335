"""Carries an erasure to the other brains that hold the same shared file."""

from collections.abc import Iterator
from pathlib import Path

from lucid.storage.folder import OWN_FOLDER
from lucid.storage.project_roots import home_of
from lucid.workspace.loader import Workspace
from lucid.workspace.revisions import repository_of


def shared_versions(workspace: Workspace) -> dict[str, set[str]]:
    """Return the ids of all the versions that history has of each shared store, by its place."""
    git = repository_of(workspace).git
    versions = {}
    for place, spec in workspace.shared_stores().items():
        rows = git.text("log", "--all", "--format=", "--raw", "--no-abbrev", "--", spec.path)
        versions[place] = {row.split()[3] for row in rows.splitlines() if row.startswith(":")}
    return versions


def brains_with_erased_text(
    workspace: Workspace, earlier: dict[str, set[str]]
) -> Iterator[Workspace]:
    """Yield the other holders of each shared store that has lost one of its `earlier` versions."""
    now, holders = shared_versions(workspace), workspace.other_holders()
    roots: set[Path] = set()
    for place, versions in earlier.items():
        if versions - now.get(place, versions):
            roots.update(holder.root for holder in holders[place])
    for root in sorted(roots):
        yield Workspace(root, opened=home_of(root) if root.name == OWN_FOLDER else None)
