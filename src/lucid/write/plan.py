"""The first step of a write: works out what a change makes of the brain, in memory."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lucid.changes.apply import Conflict, apply
from lucid.changes.diff import diff, file_edits
from lucid.model import Change, Operation, Snapshot
from lucid.storage.formats.base import format_of
from lucid.workspace.loader import Workspace
from lucid.write.external_edits import WorkingState
from lucid.write.lead_ins import lead_in_edits
from lucid.write.metadata import OUTSIDE, decided_by_person, stamped
from lucid.write.policy import Intent
from lucid.write.render import applied
from lucid.write.secret_filter import Unrecoverable, unrecoverable
from lucid.write.store_files import sparing_files, with_files_kept


@dataclass(frozen=True)
class PlannedWrite:
    """A change and its effect on the brain. Nothing has been checked or rendered yet."""

    seen: WorkingState
    requested: Change
    result: Snapshot
    conflicts: Sequence[Conflict] = ()  # Where there are any, the rest has not been worked out.
    happened: Change = ()  # with new facts' ids, and with the edits that the request entails
    lost: Sequence[Unrecoverable] = ()

    @property
    def paths(self) -> list[str]:
        """Return the files, other than stores, that the change names."""
        return [edit.path for edit in file_edits(self.requested)]


def plan_write(
    workspace: Workspace, seen: WorkingState, change: Change, intent: Intent
) -> PlannedWrite:
    """Put the change on the working folder's snapshot, with its dates, marks and follow-ups."""
    work, policy, author = seen.work, intent.policy, intent.author or OUTSIDE
    if not policy.checks_content:
        change = sparing_files(workspace, change, work)
    dated = stamped(change, work, author) if policy.stamps else change
    result, conflicts = apply(work, dated, intent.force)
    if conflicts and not intent.force:
        return PlannedWrite(seen, change, result, conflicts)
    if policy.stamps:
        result = applied(result, tuple(_follow_ups(work, result)))
    if policy.replays:
        result = applied(result, lead_in_edits(workspace, seen, change, result, intent))
    happened = diff(work, result, [edit.path for edit in file_edits(change)])
    if policy.tombstones and not author.agent:
        marks = decided_by_person(happened, result)
        result = applied(result, tuple(m for m in marks if result.marks.get(m.key) != m.value))
    result = with_files_kept(workspace, work, result)
    lost = unrecoverable(happened, work, seen.public)
    return PlannedWrite(seen, change, result, happened=happened, lost=lost)


def _follow_ups(work: Snapshot, result: Snapshot) -> Iterator[Operation]:
    for name, store in result.stores.items():
        if store is not work.stores[name]:
            yield from format_of(store.spec).follow_ups(work.stores[name], store)
