"""Gathers what a dream goes by besides the brain's own files."""

from collections.abc import Mapping
from typing import NamedTuple

from lucid.dreaming.project import ProjectEvidence, project_evidence
from lucid.model import today
from lucid.references.records import DeadReference
from lucid.review.dead_names import dead_names, scheduled_jobs
from lucid.search.usage import SkillUsage, Usage
from lucid.workspace.loader import Workspace


class DreamInputs(NamedTuple):
    """Plain values, under their names in `Evidence`. A dream is made anew when one changes."""

    today: str
    skill_usage: Mapping[str, SkillUsage]
    scheduled: str
    dead: Mapping[str, list[DeadReference]]
    project: ProjectEvidence
    referenced: Mapping[str, str]
    tracked_since: str | None
    target: int | None


def dream_inputs(workspace: Workspace, target: int | None, library: str = "") -> DreamInputs:
    """Return the inputs as they are now. `library` is as for `dead_names`."""
    usage = Usage(workspace.root)
    return DreamInputs(
        today(),
        usage.skills(),
        scheduled_jobs(workspace),
        dead_names(workspace, library),
        project_evidence(workspace),
        usage.referenced(),
        usage.tracked_since(),
        target,
    )
