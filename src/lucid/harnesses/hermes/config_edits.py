"""Edits to Hermes's config.yaml: Lucid's MCP server, and which skills are enabled."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml

from lucid.harnesses.base import SkillSwitch
from lucid.harnesses.config_edit import SettingsEdit
from lucid.harnesses.connection import (
    SERVER,
    Connection,
    ConnectRequest,
    check_server,
    last_line,
    mcp_server,
    require_mcp,
    run_check,
    skill_edits,
    updated_server,
)
from lucid.harnesses.hermes.home_folder import CONFIG_FILE, config_text, parse_config
from lucid.harnesses.hermes.scanner import PYTHON_VARIABLE, hermes_python
from lucid.harnesses.hermes.skill_list import as_list
from lucid.harnesses.hermes.yaml_edit import added, inline, removed, with_items
from lucid.model import LucidError
from lucid.storage.json5 import table

_KEY = "mcp_servers"

# Runs in Hermes's Python, and prints how many tools its own client finds.
_QUESTION = """
import importlib.util
from tools import mcp_tool
if importlib.util.find_spec("mcp") is None:
    print("no client")
else:
    found = mcp_tool.discover_mcp_tools()
    mcp_tool.shutdown_mcp_servers()
    print(f"\\n{len(found)}")
"""


def connection(home: Path, request: ConnectRequest, harness: str) -> Connection:
    """Return the edits that let the Hermes at `home` use the request's brain."""
    root = request.root
    server = mcp_server(root, harness, recall_only=request.recall_only)
    # Hermes would add four tools of its own for resources and prompts, of which Lucid has none.
    edit = _edit(home, server | {"tools": {"resources": False, "prompts": False}})
    require_mcp()

    def check() -> str:
        configured = parse_config(edit.text, home)[_KEY][SERVER]
        if python := hermes_python():
            _check_client(python, configured, root)
            return ""
        check_server(configured, root)
        return (
            "Lucid's server answers, but Hermes was not found here, so its MCP client was not "
            f"tried. It needs hermes-agent[mcp]. Set {PYTHON_VARIABLE} and connect again to try it."
        )

    return Connection([edit, *skill_edits(home / "skills", request.wants_skill)], check)


def disconnection(home: Path) -> Connection:
    return Connection([_edit(home, None), *skill_edits(home / "skills", wanted=False)])


def _edit(home: Path, server: Mapping[str, Any] | None) -> SettingsEdit:
    if not home.is_dir():
        raise LucidError(f"there is no Hermes home at {home}: set HERMES_HOME")
    return SettingsEdit.of(home / CONFIG_FILE, lambda text: with_server(text, home, server))


def _check_client(python: str, server: Mapping[str, Any], folder: Path) -> None:
    """Have Hermes's own client start the server. Raise LucidError if it gets no tools.

    Hermes runs in a scratch home that names only this server, so that no other is started.
    """
    with TemporaryDirectory(prefix="lucid-connect-") as scratch:
        config = json.dumps({_KEY: {SERVER: server}}, default=str, ensure_ascii=False)
        Path(scratch, CONFIG_FILE).write_text(config, encoding="utf-8")
        command = [python, "-B", "-E", "-c", _QUESTION]
        answer = last_line(run_check("Hermes", command, Path(scratch), {"HERMES_HOME": scratch}))
    if answer == "no client":
        raise LucidError(f"Hermes has no MCP client: install hermes-agent[mcp] for {python}")
    if not (answer.isdigit() and int(answer)):
        check_server(server, folder)
        raise LucidError(
            "the MCP server answers, but Hermes takes no tools from it: "
            f"look for `enabled` or `tools` under mcp_servers.lucid in its {CONFIG_FILE}"
        )


def is_connected(root: Path) -> bool:
    return SERVER in _servers(parse_config(config_text(root), root))


def with_server(text: str, root: Path, server: Mapping[str, Any] | None) -> str:
    """Return the config with Lucid's server set, or removed for None. Added settings stay."""
    config = parse_config(text, root)
    servers = dict(_servers(config))
    old = servers.pop(SERVER, None)
    if new := updated_server(old, server):
        servers[SERVER] = new
        if tools := table(old, "tools"):  # the user's own choice of tools
            new["tools"] = table(new, "tools") | tools
    if servers == _servers(config):
        return text
    # Anchors, merges and the like can defeat an edit of the text, so the result is read back.
    with suppress(LucidError, yaml.YAMLError, TypeError):
        edited = removed(text, _KEY, SERVER)
        if server:
            edited = added(edited, _KEY, SERVER, servers[SERVER])
        result = parse_config(edited, root)
        if _servers(result) == servers and {**result, _KEY: 0} == {**config, _KEY: 0}:
            return edited
    by_hand = f"add {SERVER}: {inline(server)} under" if server else f"remove {SERVER} from"
    raise LucidError(f"cannot edit {root / CONFIG_FILE} safely: {by_hand} {_KEY} by hand")


def _servers(config: Mapping[str, Any]) -> Mapping[str, Any]:
    if not isinstance(servers := config.get(_KEY) or {}, dict):
        raise LucidError(f"{_KEY} in Hermes's {CONFIG_FILE} is not a table of servers")
    return servers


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
        edited = with_items(text, "skills", "disabled", after)
        if _apart(parse_config(edited, root)) == (after, rest):
            return edited
    raise LucidError(f"cannot edit {root / CONFIG_FILE} safely: change skills.disabled by hand")


def _apart(config: Mapping[str, Any]) -> tuple[list[str], dict[str, Any]]:
    """Return the names of the disabled skills, and all the other settings."""
    skills = dict(config.get("skills") or {})
    names = [str(name).strip() for name in as_list(skills.pop("disabled", None))]
    return names, {**config, "skills": skills}
