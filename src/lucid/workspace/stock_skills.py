"""Tells which skills are still as their agent shipped them.

What is amiss in one of those is its maker's to mend. An edit would stop the agent from updating it.
"""

from lucid.harnesses.registry import adapters_of
from lucid.model import Skill
from lucid.workspace.loader import Workspace


def is_as_shipped(workspace: Workspace, skill: Skill) -> bool:
    """Return whether the skill came with an agent, and nobody has changed a file of it since."""
    folder = workspace.folder.locate(skill.path).parent
    return any(
        adapter.is_as_shipped(workspace.home, skill.name, folder)
        for adapter in adapters_of(workspace.settings)
    )


def with_own_problems(workspace: Workspace, skill: Skill) -> Skill:
    """Return the skill without the faults of its header, if it was shipped with them."""
    is_excused = skill.problems and skill.size and is_as_shipped(workspace, skill)
    return skill._replace(problems=()) if is_excused else skill


def is_shipped_file(workspace: Workspace, path: str) -> bool:
    """Return whether the file is in a skill that is as its agent shipped it."""
    holders = (skill for skill in workspace.skills() if path.startswith(f"{skill.folder}/"))
    return any(is_as_shipped(workspace, skill) for skill in holders)
