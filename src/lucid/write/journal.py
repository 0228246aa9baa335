"""The record of a write in progress. Once it exists, the write will be finished."""

import json
from typing import NamedTuple

from lucid.changes.codec import change_from, change_records
from lucid.git.repository import CommitBatch
from lucid.model import Change, LucidError
from lucid.storage.disk import read_if_there, write_atomically
from lucid.storage.local import JOURNAL as JOURNAL
from lucid.storage.local import Local
from lucid.write.file_ops import Step


class Journal(NamedTuple):
    steps: list[Step]
    edits: Change  # of plain stores, for a file that someone writes before it is replaced
    landing: CommitBatch


def save(local: Local, journal: Journal) -> None:
    parent, branch, stream, paths = journal.landing
    header = [journal.steps, change_records(journal.edits), parent, branch, paths]
    write_atomically(local.path(JOURNAL), json.dumps(header).encode() + b"\n" + stream)


def unfinished(local: Local) -> Journal | None:
    if (data := read_if_there(local.path(JOURNAL))) is None:
        return None
    header, _, stream = data.partition(b"\n")
    try:
        steps, edits, parent, branch, paths = json.loads(header)
        landing = CommitBatch(parent, branch, stream, tuple(paths))
        return Journal([Step(*step) for step in steps], change_from(edits), landing)
    except (ValueError, TypeError):
        raise LucidError(
            f"{local.path(JOURNAL)} is damaged: check the brain, then delete it"
        ) from None


def close(local: Local) -> None:
    local.path(JOURNAL).unlink(missing_ok=True)
