"""Disables and enables skills by `skills.entries` in openclaw.json."""

from collections.abc import Sequence
from pathlib import Path

from lucid.harnesses.base import SkillSwitch
from lucid.harnesses.config_edit import SettingsEdit
from lucid.harnesses.json_edit import with_value
from lucid.harnesses.openclaw.workspace_files import agent_of
from lucid.model import LucidError


def switch_edit(workspace: Path, switches: Sequence[SkillSwitch]) -> SettingsEdit:
    """Return the edit that gives the skills these states. Raise LucidError with no settings."""
    file = agent_of(workspace).config_file
    if not file.is_file():
        raise LucidError(f"OpenClaw has no settings at {file}: archive the skill instead")

    def switched(text: str) -> str:
        for switch in switches:
            keys = ["skills", "entries", switch.name, "enabled"]
            text = with_value(text, file, keys, None if switch.enabled else False, is_json5=True)
        return text

    return SettingsEdit.of(file, switched)
