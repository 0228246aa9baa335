"""Claude Code's counts of skills' uses, and the setting that disables one in a project."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path

from lucid.harnesses.base import SkillSwitch
from lucid.harnesses.claude_code.settings import ClaudeSettings
from lucid.harnesses.config_edit import SettingsEdit
from lucid.harnesses.json_edit import table_at, with_value
from lucid.storage.json5 import table

_KEY = "skillOverrides"


def skill_usage(folder: Path) -> dict[str, dict[str, object]]:
    """Return how often each skill was used in any project, and on which day last."""
    counts = table(ClaudeSettings(folder).state, "skillUsage")
    usage = {}
    for name, count in counts.items():
        with suppress(LookupError, TypeError, ValueError, OverflowError, OSError):
            last = date.fromtimestamp(count["lastUsedAt"] / 1000).isoformat()
            usage[name] = {"use_count": count["usageCount"], "last_used_at": last}
    return usage


def switch_edit(folder: Path, switches: Sequence[SkillSwitch]) -> SettingsEdit:
    """Return the edit of the project's local settings that gives the skills these states."""
    settings = ClaudeSettings(folder)
    file = settings.root / ".claude/settings.local.json"
    shared: dict[str, object] = {}
    for other in (settings.home / "settings.json", settings.folder / ".claude/settings.json"):
        shared |= table_at(SettingsEdit.of(other, str).text, other, [_KEY])

    def switched(text: str) -> str:
        for switch in switches:
            name = switch.file.parent.name  # it knows a skill by its folder
            is_so_anyway = switch.enabled == (shared.get(name) != "off")
            state = None if is_so_anyway else "on" if switch.enabled else "off"
            text = with_value(text, file, [_KEY, name], state)
        return text

    return SettingsEdit.of(file, switched).or_removal()
