"""OpenClaw's workspaces on this machine, and the settings of the agent that uses each."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from lucid.storage.json5 import read_settings, table

CONFIG_FILE = "openclaw.json"
_MEMORY_FILES = ("USER.md", "MEMORY.md")
_FILE_CAP = 20_000
_TOTAL_CAP = 60_000
_SIGNS = ("IDENTITY.md", "HEARTBEAT.md", "SOUL.md", "USER.md", ".openclaw", "memory")


class AgentSettings(NamedTuple):
    """One agent's settings."""

    workspace: Path
    state: Path  # the folder of OpenClaw's own files
    config_file: Path
    config: Mapping[str, Any] = {}  # all of that file
    own: Mapping[str, Any] = {}  # the agent's entry there, over the defaults
    is_custodian: bool = True  # it gets the skills for looking after OpenClaw itself

    @property
    def file_cap(self) -> int:
        """Return the UTF-16 units that it loads of each file."""
        return limit_in(self.own, "bootstrapMaxChars", _FILE_CAP)

    @property
    def total_cap(self) -> int:
        return limit_in(self.own, "bootstrapTotalMaxChars", _TOTAL_CAP)


def limit_in(settings: Mapping[str, Any], key: str, usual: int) -> int:
    """Return a setting's positive number, or else the usual one."""
    value = settings.get(key)
    return int(value) if isinstance(value, int | float) and 1 <= value < 2**53 else usual


def workspaces() -> list[Path]:
    """Return those of each profile and agent, and the one that the environment names."""
    states = state_folders()
    found = [folder for state in states for folder in sorted(state.glob("workspace*"))]
    found += [agent.workspace for agent in _configured_agents(states)]
    if named := os.environ.get("OPENCLAW_WORKSPACE_DIR"):
        found.insert(0, Path(named).expanduser())
    return [folder for folder in dict.fromkeys(found) if is_workspace(folder)]


def is_workspace(root: Path) -> bool:
    """Return whether the folder has the files of a workspace."""
    names = set(os.listdir(root)) if root.is_dir() else set()
    if not names.isdisjoint(_MEMORY_FILES):
        # A project may keep a MEMORY.md of its own beside its instructions.
        return names.isdisjoint(("AGENTS.md", "CLAUDE.md")) or not names.isdisjoint(_SIGNS)
    in_place = root.parent.name.startswith(".openclaw") and root.name.startswith("workspace")
    return {"SOUL.md", "IDENTITY.md"} <= names or (in_place and root.is_dir())


def is_surely_workspace(root: Path) -> bool:
    """Return whether more than a MEMORY.md says so. Other agents have a SOUL.md too."""
    if not is_workspace(root):
        return False
    signs = ("SOUL.md", "IDENTITY.md", "HEARTBEAT.md", "TOOLS.md", ".openclaw")
    has_sign = any((root / sign).exists() for sign in signs)
    is_project = any((root / name).exists() for name in (".git", "AGENTS.md", "CLAUDE.md"))
    is_anothers = (root / "memories/MEMORY.md").exists() or root.name in ("memory", "memories")
    if not is_anothers and (has_sign or ((root / "memory").is_dir() and not is_project)):
        return True
    return root.resolve() in map(Path.resolve, workspaces())


def agent_of(workspace: Path) -> AgentSettings:
    """Return the agent whose workspace it is, or one with the usual settings."""
    for agent in _configured_agents([workspace.parent, *state_folders()]):
        if agent.workspace.resolve() == workspace.resolve():
            return agent._replace(workspace=workspace)
    return AgentSettings(workspace, _usual_state(), _usual_config_file())


def _usual_config_file() -> Path:
    return Path(os.environ.get("OPENCLAW_CONFIG_PATH") or _usual_state() / CONFIG_FILE).expanduser()


def path_in(setting: object) -> Path | None:
    """Return the path that a setting names, if it names one."""
    if isinstance(setting, str) and setting.strip() and setting.isprintable():
        return Path(os.path.expanduser(os.path.expandvars(setting.strip())))
    return None


def _usual_state() -> Path:
    return Path(os.environ.get("OPENCLAW_STATE_DIR") or "~/.openclaw").expanduser()


def state_folders() -> list[Path]:
    """Return the folders of OpenClaw's own files, one for each profile."""
    return list(dict.fromkeys([_usual_state(), *sorted(Path.home().glob(".openclaw*"))]))


def _configured_agents(states: list[Path]) -> Iterator[AgentSettings]:
    """Yield the agents of each settings file. A named agent comes before the defaults."""
    files = {_usual_config_file(): _usual_state()} | {
        state / CONFIG_FILE: state for state in states
    }
    for file, state in files.items():
        config = read_settings(file)
        defaults, entries = table(config, "agents", "defaults"), table(config, "agents", "entries")
        listed = table(config, "agents").get("list")  # the form before `entries`
        if isinstance(listed, list):
            entries = {str(table(entry).get("id")): entry for entry in listed} | entries
        shared = path_in(defaults.get("workspace"))
        main = AgentSettings(shared or state / "workspace", state, file, config, defaults)
        custodian = table(defaults, "systemAgent").get("agentId")
        for name in entries:
            entry = table(entries, name)
            usual = shared / name if shared else state / f"workspace-{name}"
            if name == "main" or entry.get("default") or len(entries) == 1:
                usual = main.workspace
            workspace = path_in(entry.get("workspace")) or usual
            is_custodian = name == custodian if custodian else usual == main.workspace
            yield main._replace(
                workspace=workspace, own=defaults | entry, is_custodian=is_custodian
            )
        if config:
            yield main
