"""What a person should be told after a write."""

from collections.abc import Iterator
from contextlib import suppress

from lucid.changes.diff import fact_edits, stores_of
from lucid.changes.guards import overage
from lucid.history.workspace import Workspace
from lucid.model import Change, Fact, LucidError, Settings, Snapshot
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
    for was, now in made_private(change, workspace.settings):
        if not holds_secret(was, before.marks):  # if it does, git never held it
            yield f"`lucid forget {now.id} --plain` erases its plain history."
    if workspace.settings.hermes:
        yield from _for_hermes(before, after, workspace)


def made_private(change: Change, settings: Settings) -> list[tuple[Fact, Fact]]:
    """Each fact that moved to a private store: as it was in the clear, and as it is now."""
    private = {name for name, spec in settings.stores.items() if spec.private}
    edits = fact_edits(change)
    left = {old.text: old for old, new, _ in edits if old and not new and old.store not in private}
    arrived = (new for _, new, _ in edits if new and new.store in private)
    return [(left[new.text], new) for new in arrived if new.text in left]


def _for_hermes(before: Snapshot, after: Snapshot, workspace: Workspace) -> Iterator[str]:
    if any(before.stores[name].files != after.stores[name].files for name in DEFAULT_LIMITS):
        yield NEXT_CONVERSATION
    if after.stores["ARCHIVE"].facts and not before.stores["ARCHIVE"].facts:
        from lucid.storage.hermes_servers import is_connected

        with suppress(LucidError, OSError):  # an offer is no reason to refuse the write
            if not is_connected(workspace.root):
                yield OFFER_RECALL
