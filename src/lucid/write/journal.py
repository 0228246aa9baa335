"""The record of a write in progress. Once it exists, the write will be finished."""

import json
from dataclasses import astuple, dataclass

from lucid.changes.codec import change_from, change_records
from lucid.git.repository import CommitBatch
from lucid.model import Change, LucidError
from lucid.storage.disk import read_if_there, write_atomically
from lucid.storage.local import JOURNAL, Local
from lucid.write.file_ops import FileStep


@dataclass(frozen=True)
class Journal:
    """What is needed to finish a write without the process that began it."""

    steps: list[FileStep]
    edits: Change  # of plain stores, for a file that someone writes before it is replaced
    batch: CommitBatch


def save(local: Local, journal: Journal) -> None:
    """Write the journal: a line of JSON, and then the input for `git fast-import`."""
    batch, steps = journal.batch, [astuple(step) for step in journal.steps]
    header = [steps, change_records(journal.edits), batch.parent, batch.branch, batch.paths]
    write_atomically(local.path(JOURNAL), json.dumps(header).encode() + b"\n" + batch.stream)


def unfinished(local: Local) -> Journal | None:
    """Return the journal of a write that did not finish, if there is one."""
    if (data := read_if_there(local.path(JOURNAL))) is None:
        return None
    header, _, stream = data.partition(b"\n")
    try:
        steps, edits, parent, branch, paths = json.loads(header)
        batch = CommitBatch(parent, branch, stream, tuple(paths))
        return Journal([FileStep(*step) for step in steps], change_from(edits), batch)
    except (ValueError, TypeError):
        raise LucidError(
            f"{local.path(JOURNAL)} is damaged: check the brain, then delete it"
        ) from None


def close(local: Local) -> None:
    local.path(JOURNAL).unlink(missing_ok=True)
