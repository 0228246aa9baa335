"""Disables and enables skills by rules at the end of config.toml, where the last rule wins."""

from collections.abc import Sequence

import tomli_w

from lucid.harnesses.base import SkillSwitch
from lucid.harnesses.codex.settings import codex_home
from lucid.harnesses.config_edit import SettingsEdit
from lucid.model import LucidError
from lucid.storage.disk import newline_of
from lucid.storage.toml import read_toml


def switch_edit(switches: Sequence[SkillSwitch]) -> SettingsEdit:
    """Return the edit that gives the skills these states. Raise LucidError if none is safe."""
    file = codex_home() / "config.toml"

    def switched(text: str) -> str:
        read_toml(text.encode(), str(file))
        for switch in switches:
            rule, opposite = (_rule(switch, state, text) for state in (True, False))
            text = text.replace(opposite, "") if opposite in text else text + rule
        try:
            read_toml(text.encode(), str(file))
        except LucidError:  # it has the rules as an inline array, to which no table can be added
            raise LucidError(f"cannot edit {file} safely: change skills.config by hand") from None
        return text

    return SettingsEdit.of(file, switched)


def _rule(switch: SkillSwitch, as_asked: bool, text: str) -> str:
    fields = tomli_w.dumps({"path": str(switch.file), "enabled": switch.enabled == as_asked})
    return f"\n[[skills.config]]  # added by lucid\n{fields}".replace("\n", newline_of(text))
