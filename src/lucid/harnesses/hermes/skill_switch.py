"""Disables and enables skills by `skills.disabled` in config.yaml. Its other bytes stay."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from lucid.harnesses.base import SkillSwitch
from lucid.harnesses.config_edit import SettingsEdit
from lucid.harnesses.hermes.home_folder import CONFIG_FILE, parse_config
from lucid.harnesses.hermes.skill_list import as_list
from lucid.harnesses.hermes.yaml_edit import with_items
from lucid.model import LucidError

_TABLE, _KEY = "skills", "disabled"


def switch_edit(root: Path, switches: Sequence[SkillSwitch]) -> SettingsEdit:
    """Return the edit that gives the skills these states. Raise LucidError if none is safe."""
    # It disables a skill by its name or by its folder's, so enabling has to clear both.
    enabled = {switch.file.parent.name: True for switch in switches if switch.enabled}
    enabled |= {switch.name: switch.enabled for switch in switches}
    return SettingsEdit.of(root / CONFIG_FILE, lambda text: _switched(text, root, enabled))


def _switched(text: str, root: Path, enabled: Mapping[str, bool]) -> str:
    config = parse_config(text, root)
    # Anchors, merges and the like can defeat an edit of the text, so the result is read back.
    with suppress(LucidError, yaml.YAMLError, TypeError, ValueError):
        before, rest = _apart(config)
        after = [name for name in before if not enabled.get(name)]
        after += [name for name, is_on in enabled.items() if not is_on and name not in before]
        if after == before:
            return text
        edited = with_items(text, _TABLE, _KEY, after)
        if _apart(parse_config(edited, root)) == (after, rest):
            return edited
    raise LucidError(f"cannot edit {root / CONFIG_FILE} safely: change {_TABLE}.{_KEY} by hand")


def _apart(config: Mapping[str, Any]) -> tuple[list[str], dict[str, Any]]:
    """Return the names of the disabled skills, and all the other settings."""
    table = dict(config.get(_TABLE) or {})
    names = [str(name).strip() for name in as_list(table.pop(_KEY, None))]
    return names, {**config, _TABLE: table}
