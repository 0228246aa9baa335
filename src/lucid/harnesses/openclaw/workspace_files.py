"""What Lucid reads of an OpenClaw workspace besides its memory."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from lucid.prompt.parts import utf16_size
from lucid.storage.disk import read_if_there

# In UTF-16 units, and in the order in which OpenClaw hands out room.
FILE_CAPS = {"USER.md": 4_000, "MEMORY.md": 20_000}
_OTHER_FILES = ("AGENTS.md", "SOUL.md", "IDENTITY.md", "BOOTSTRAP.md")
_CONFIG_FILE = "openclaw.json"
_FILE_CAP = 20_000
_TOTAL_CAP = 60_000
_SIGNS = ("IDENTITY.md", "HEARTBEAT.md", "SOUL.md", "USER.md", ".openclaw", "memory")


class _Agent(NamedTuple):
    """One agent's settings. The caps are on each file that it loads, and on all of them."""

    workspace: Path
    file_cap: int = _FILE_CAP
    total_cap: int = _TOTAL_CAP


def workspaces() -> list[Path]:
    """Return those of each profile and agent, and the one that the environment names."""
    states = _state_folders()
    found = [folder for state in states for folder in sorted(state.glob("workspace*"))]
    found += [agent.workspace for agent in _configured_agents(states)]
    if named := os.environ.get("OPENCLAW_WORKSPACE_DIR"):
        found.insert(0, Path(named).expanduser())
    return [folder for folder in dict.fromkeys(found) if is_workspace(folder)]


def is_workspace(root: Path) -> bool:
    names = set(os.listdir(root)) if root.is_dir() else set()
    if not names.isdisjoint(FILE_CAPS):
        # A project may keep a MEMORY.md of its own beside its instructions.
        return names.isdisjoint(("AGENTS.md", "CLAUDE.md")) or not names.isdisjoint(_SIGNS)
    in_place = root.parent.name.startswith(".openclaw") and root.name.startswith("workspace")
    return {"SOUL.md", "IDENTITY.md"} <= names or (in_place and root.is_dir())


def limits(root: Path) -> dict[str, int]:
    """Return each memory file's cap and, under "", what the other files leave of the total."""
    agents = _configured_agents([root.parent, *_state_folders()])
    agent = next((a for a in agents if a.workspace.resolve() == root.resolve()), _Agent(root))
    texts = ((read_if_there(root / name) or b"").decode(errors="replace") for name in _OTHER_FILES)
    taken = sum(min(utf16_size(text.rstrip()), agent.file_cap) for text in texts)
    return {
        "": max(0, agent.total_cap - taken),
        "USER.md": min(FILE_CAPS["USER.md"], agent.file_cap),  # a setting can only lower it
        "MEMORY.md": agent.file_cap,
    }


def _state_folders() -> list[Path]:
    states = sorted(Path.home().glob(".openclaw*"))
    if state := os.environ.get("OPENCLAW_STATE_DIR"):
        states.insert(0, Path(state).expanduser())
    return states


def _configured_agents(states: list[Path]) -> Iterator[_Agent]:
    """Yield the agents of each settings file. A named agent comes before the defaults."""
    files = [(state / _CONFIG_FILE, state) for state in dict.fromkeys(states)]
    if named := os.environ.get("OPENCLAW_CONFIG_PATH"):
        state = Path(os.environ.get("OPENCLAW_STATE_DIR") or "~/.openclaw").expanduser()
        files.insert(0, (Path(named).expanduser(), state))
    for file, state in files:
        agents = _table(_read_config(file).get("agents"))
        defaults = _agent(_table(agents.get("defaults")), _Agent(state / "workspace"))
        entries = _table(agents.get("entries"))
        for name, entry in entries.items():
            is_main = name == "main" or _table(entry).get("default") or len(entries) == 1
            workspace = defaults.workspace if is_main else state / f"workspace-{name}"
            yield _agent(_table(entry), defaults._replace(workspace=workspace))
        if agents:
            yield defaults


def _read_config(file: Path) -> dict[str, Any]:
    """Return the settings, or none if they cannot be read: OpenClaw does not start on those."""
    with suppress(OSError, ValueError, RecursionError):
        text = file.read_text(encoding="utf-8-sig")
        from lucid.harnesses.openclaw.json5 import load_json5

        return _table(load_json5(text))
    return {}


def _agent(settings: dict[str, Any], usual: _Agent) -> _Agent:
    def cap(key: str, otherwise: int) -> int:
        value = settings.get(key)
        return int(value) if isinstance(value, int | float) and 1 <= value < 2**53 else otherwise

    named = settings.get("workspace")
    is_path = isinstance(named, str) and named.isprintable()
    workspace = os.path.expanduser(os.path.expandvars(str(named))) if is_path else ""
    return _Agent(
        Path(workspace or usual.workspace),
        cap("bootstrapMaxChars", usual.file_cap),
        cap("bootstrapTotalMaxChars", usual.total_cap),
    )


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
