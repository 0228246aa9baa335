"""What a person should be told after a write."""

from collections.abc import Iterator
from contextlib import suppress

from lucid.changes.diff import fact_edits, stores_of
from lucid.changes.guards import overage
from lucid.history.workspace import Workspace
from lucid.model import Change, LucidError, Snapshot
from lucid.storage.hermes import DEFAULT_LIMITS
from lucid.text.credentials import holds_secret

NEXT_CONVERSATION = "This applies from Hermes's next conversation."
OFFER_RECALL = "Hermes does not read ARCHIVE: `lucid connect hermes` lets it search there."


def notes_on(
    change: Change, before: Snapshot, after: Snapshot, workspace: Workspace
) -> Iterator[str]:
    yield from filter(None, (overage(after.stores[name]) for name in sorted(stores_of(change))))
    for _, new, _ in fact_edits(change):
        if new and new.kind == "constraint" and not after.stores[new.store].spec.always:
            yield f"{new.store} is only searched, so constraint {new.id} is in no prompt there."
    yield from _plain_history(change, before, after)
    if workspace.settings.hermes:
        yield from _for_hermes(before, after, workspace)


def _plain_history(change: Change, before: Snapshot, after: Snapshot) -> Iterator[str]:
    """A fact that moves to a private store is still readable in the commits that held it."""
    private = after.stores.keys() - after.plain_stores
    edits = fact_edits(change)
    left = {old.text: old for old, new, _ in edits if old and not new and old.store not in private}
    for _, new, _ in edits:
        was = left.get(new.text) if new and new.store in private else None
        if new and was and not holds_secret(was, before.marks):
            yield f"`lucid forget {new.id} --plain` erases its plain history."


def _for_hermes(before: Snapshot, after: Snapshot, workspace: Workspace) -> Iterator[str]:
    if any(before.stores[name].files != after.stores[name].files for name in DEFAULT_LIMITS):
        yield NEXT_CONVERSATION
    if after.stores["ARCHIVE"].facts and not before.stores["ARCHIVE"].facts:
        from lucid.storage.hermes_servers import is_connected

        with suppress(LucidError, OSError):  # an offer is no reason to refuse the write
            if not is_connected(workspace.root):
                yield OFFER_RECALL
