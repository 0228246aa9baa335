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
        skill_usage(workspace),
        scheduled_jobs(workspace),
        dead_names(workspace, library),
        project_evidence(workspace),
        usage.referenced(),
        usage.tracked_since(),
        target,
    )


def skill_usage(workspace: Workspace) -> dict[str, SkillUsage]:
    """Return each skill's use, by the agents' counts and the conversations that have been read."""
    from lucid.conversations.service import Conversations

    usage = Usage(workspace.root).skills()
    for name, seen in Conversations(workspace).skill_uses().items():
        known = usage.get(name, SkillUsage())  # an agent's own count is of the same uses
        last_used = max(known.last_used or "", seen.last or "") or None
        usage[name] = known._replace(uses=max(known.uses, seen.count), last_used=last_used)
    return usage
