"""Edits to openclaw.json: Lucid's MCP server, and which skills are enabled."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from lucid.harnesses.base import SkillSwitch
from lucid.harnesses.config_edit import SettingsEdit
from lucid.harnesses.connection import (
    SERVER,
    Connection,
    ConnectRequest,
    check_server,
    mcp_server,
    require_mcp,
    skill_edits,
    updated_server,
)
from lucid.harnesses.json_edit import table_at, with_value
from lucid.harnesses.openclaw.workspace_files import AgentSettings, agent_of
from lucid.model import LucidError

_SERVERS = ("mcp", "servers")
_CAUTION = (
    "Every agent and chat of this OpenClaw gets the tools, so a group chat can search this memory "
    "unless OpenClaw's tool policy denies it."
)


def connection(request: ConnectRequest, harness: str) -> Connection:
    """Return the edits that add the MCP server and its skill."""
    require_mcp()
    agent = agent_of(request.root)
    if not agent.config_file.is_file():
        raise LucidError(f"there is no {agent.config_file}: set OPENCLAW_CONFIG_PATH")
    server = mcp_server(request.root, harness, recall_only=request.recall_only)
    check = partial(check_server, server, request.root)
    return Connection(_edits(agent, server, request.wants_skill), check, _CAUTION)


def disconnection(root: Path | None) -> Connection:
    return Connection(_edits(agent_of(root or Path()), None, has_skill=False))


def _edits(
    agent: AgentSettings, server: Mapping[str, Any] | None, has_skill: bool
) -> list[SettingsEdit]:
    file = agent.config_file

    def edited(text: str) -> str:
        servers = table_at(text, file, _SERVERS, is_json5=True)
        if server and "$include" in servers | table_at(text, file, _SERVERS[:1], is_json5=True):
            raise LucidError(
                f"{file} includes its MCP servers from another file: "
                "add what `lucid connect other` prints there"
            )
        new = updated_server(servers.get(SERVER), server)
        return with_value(text, file, [*_SERVERS, SERVER], new, is_json5=True)

    return [SettingsEdit.of(file, edited), *skill_edits(agent.state / "skills", has_skill)]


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
