"""A brain at a glance: its branch, how full it is, and what waits."""

from typing import NamedTuple

from lucid.harnesses.write_queue import pending_writes
from lucid.model import Change, Fact
from lucid.review.queue import waiting_paths
from lucid.workspace.loader import Workspace
from lucid.write.external_edits import real_edits


class Status(NamedTuple):
    branch: str | None
    uncommitted: Change
    withheld_facts: list[Fact]  # kept out of git, for a credential in them
    withheld_files: list[str]
    waiting: int


def status_of(workspace: Workspace) -> Status:
    seen, repository = real_edits(workspace), workspace.repository
    pending = pending_writes(workspace.root, workspace.settings, seen.work.marks)
    return Status(
        repository.branch() if repository and workspace.is_started else None,
        seen.edits,
        seen.withheld_facts,
        seen.withheld_files,
        len(waiting_paths(workspace)) + len(pending),
    )
