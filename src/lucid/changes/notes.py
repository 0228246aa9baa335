"""What a person should be told after a write."""

from collections.abc import Iterator

from lucid.changes.diff import stores_of
from lucid.changes.guards import overage
from lucid.history.workspace import Workspace
from lucid.model import Change, Snapshot


def notes_on(
    change: Change, before: Snapshot, after: Snapshot, workspace: Workspace
) -> Iterator[str]:
    yield from filter(None, (overage(after.stores[name]) for name in sorted(stores_of(change))))
