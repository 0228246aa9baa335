"""Connects OpenClaw, by an entry in its openclaw.json. Every other byte of that stays as it is."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from lucid.harnesses.config_edit import SettingsEdit
from lucid.harnesses.connection import (
    SERVER,
    Connection,
    ConnectRequest,
    check_server,
    mcp_server,
    require_mcp,
    skill_edits,
)
from lucid.harnesses.json_edit import table_at, with_server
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
        return with_server(text, [*_SERVERS, SERVER], servers.get(SERVER), server)

    return [SettingsEdit.of(file, edited), *skill_edits(agent.state / "skills", has_skill)]
