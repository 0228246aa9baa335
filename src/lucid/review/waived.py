"""Keeps out of Review what a team has waived in its files."""

from collections.abc import Sequence

from lucid.model import Proposal
from lucid.workspace.loader import Workspace
from lucid.workspace.locations import Locator
from lucid.workspace.waivers import Waivers


def without_waived(proposals: Sequence[Proposal], workspace: Workspace) -> list[Proposal]:
    """Return the proposals less those whose kind is waived at one of their entries or skills."""
    snapshot, waivers = (
        workspace.load(),
        Waivers(workspace.project.top if workspace.project else workspace.home),
    )
    locator = Locator(workspace, snapshot)
    skill_files = {skill.name: skill.path for skill in workspace.skills()}

    def is_waived(proposal: Proposal) -> bool:
        if proposal.kind == "constraint" and proposal.sure:
            return False  # whoever changed a protected fact could have written the waiver
        for entry in proposal.entries:
            location = locator.locate(entry)
            if waivers.covers(proposal.kind, location.path, location.line):
                return True
        paths = (skill_files.get(name, name) for name in proposal.skills)
        return any(waivers.covers(proposal.kind, workspace.folder.locate(path)) for path in paths)

    return [proposal for proposal in proposals if not is_waived(proposal)]
