"""Tells the agents, in their own files, which skills a write archived, restored or switched."""

from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

from lucid.harnesses.base import SkillSwitch
from lucid.harnesses.registry import adapters_of
from lucid.model import Change, LucidError
from lucid.storage.skill_switches import switched_by
from lucid.storage.skills import read_skill
from lucid.workspace.loader import Workspace
from lucid.write.skill_moves import archive_states

if TYPE_CHECKING:
    from lucid.harnesses.config_edit import SettingsEdit


def switch_edits(workspace: Workspace, enabled: Mapping[str, bool]) -> "list[SettingsEdit]":
    """Return the edits of the agents' settings that give skills, by name, these states.

    Raise LucidError if a settings file cannot be edited safely.
    """
    if not enabled:
        return []
    project = workspace.project_or_home
    edits = []
    for adapter in adapters_of(workspace.settings):
        files = (file.path for file in adapter.context_files(project) if file.kind == "skill")
        named = ((read_skill(file).name, file) for file in files)
        if switches := [SkillSwitch(n, file, enabled[n]) for n, file in named if n in enabled]:
            edits += adapter.switch_skills(project, switches)
    return edits


def record_archiving(workspace: Workspace, change: Change) -> None:
    """Put the skills that a commit archived or restored in the agents' records."""
    if archived := archive_states(change):
        for adapter in adapters_of(workspace.settings):
            # Agents find skills by their folders, whatever their records say.
            with suppress(LucidError, OSError):
                adapter.record_archiving(workspace.root, archived)


def tell_agents(workspace: Workspace, change: Change) -> tuple[str, ...]:
    """Record a change that has been written, and return a note if a setting could not be made."""
    record_archiving(workspace, change)
    try:
        for edit in switch_edits(workspace, switched_by(change)):
            edit.apply()
    except LucidError as error:
        return (f"The agent's own setting for the skills was not changed: {error}.",)
    return ()
