"""What a person should be told after a write."""

from collections.abc import Iterator
from contextlib import suppress

from lucid.changes.diff import stores_of
from lucid.changes.guards import overage
from lucid.history.workspace import Workspace
from lucid.model import Change, LucidError, Snapshot
from lucid.storage.hermes import DEFAULT_LIMITS

NEXT_CONVERSATION = "This applies from Hermes's next conversation."
OFFER_RECALL = "Hermes does not read ARCHIVE: `lucid connect hermes` lets it search there."


def notes_on(
    change: Change, before: Snapshot, after: Snapshot, workspace: Workspace
) -> Iterator[str]:
    yield from filter(None, (overage(after.stores[name]) for name in sorted(stores_of(change))))
    if not workspace.settings.hermes:
        return
    if any(before.stores[name].files != after.stores[name].files for name in DEFAULT_LIMITS):
        yield NEXT_CONVERSATION
    if after.stores["ARCHIVE"].facts and not before.stores["ARCHIVE"].facts:
        from lucid.storage.hermes_servers import is_connected

        with suppress(LucidError, OSError):  # an offer is no reason to refuse the write
            if not is_connected(workspace.root):
                yield OFFER_RECALL
