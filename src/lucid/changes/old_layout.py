"""Giving a file its old layout when the last of several reverts has brought back all its facts.

Facts that come back one at a time are set beside whichever neighbours are there, so the blank
lines and code blocks between them can end up elsewhere than they were.
"""

from collections.abc import Mapping
from itertools import takewhile

from lucid.changes.apply import apply
from lucid.changes.diff import stores_of
from lucid.changes.drafting import OUTSIDE_ACTION
from lucid.changes.rendering import as_if
from lucid.history.commits import Commit
from lucid.history.workspace import Workspace
from lucid.model import Change, Reshape, Snapshot
from lucid.storage.formats.registry import format_of

_MOST_COMMITS = 200


def with_old_layout(
    workspace: Workspace, commit: Commit, change: Change, today: Snapshot
) -> Change:
    """Return the revert of `commit`, with the old bytes of each file that it completes."""
    names = [name for name in stores_of(change) if format_of(today.stores[name].spec).holds_prose]
    oldest = _oldest_reverted(workspace, commit) if names else None
    if oldest is None:
        return change
    then, committed = workspace.load(oldest.parent), workspace.load(workspace.head())
    merged, result = apply(today, change, force=True)[0], as_if(today, change)
    reshapes = []
    for name in names:
        old, new = then.stores[name], result.stores[name]
        is_unedited = today.stores[name].files == committed.stores[name].files
        if is_unedited and old.facts == new.facts and _lines(old.files) == _lines(new.files):
            reshapes.append(Reshape(name, merged.stores[name].files, old.files))
    return (*change, *reshapes)


def _oldest_reverted(workspace: Workspace, commit: Commit) -> Commit | None:
    """Return the oldest of `commit` and those already reverted, since the last edit by hand."""
    recent = workspace.require_repository().log("--first-parent", f"-n{_MOST_COMMITS}")
    own = list(takewhile(lambda found: found.action not in ("", OUTSIDE_ACTION), recent))
    reverted = {commit.rev, *(found.reverts for found in own)}
    return next((found for found in reversed(own) if found.rev in reverted), None)


def _lines(files: Mapping[str, bytes]) -> list[tuple[str, bytes]]:
    """Return the lines that are not blank, whatever their order."""
    return sorted((path, s) for path, data in files.items() for s in data.splitlines() if s.strip())
