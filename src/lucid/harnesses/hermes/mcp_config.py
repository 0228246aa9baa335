"""Connects Hermes, by an entry in its config.yaml. Every other byte of that stays as it is."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml

from lucid.harnesses.config_edit import SettingsEdit
from lucid.harnesses.connection import (
    NEEDS_MCP,
    SERVER,
    Connection,
    check_server,
    has_mcp,
    last_line,
    mcp_server,
    run_check,
    skill_edits,
)
from lucid.harnesses.hermes.home_folder import CONFIG_FILE, config_text, parse_config
from lucid.harnesses.hermes.scanner import PYTHON_VARIABLE, hermes_python
from lucid.model import LucidError
from lucid.storage.disk import newline_of

_KEY = "mcp_servers"
_ADDED_KEY = f"{_KEY}:  # added by lucid connect"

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

Pair = tuple[yaml.Node, yaml.Node]


def connection(
    home: Path, root: Path, harness: str, recall_only: bool = False, skill: bool = True
) -> Connection:
    """Return the edits that let the Hermes at `home` use the brain at `root`."""
    server = mcp_server(root, harness, recall_only=recall_only)
    # Hermes would add four tools of its own for resources and prompts, of which Lucid has none.
    edit = _edit(home, server | {"tools": {"resources": False, "prompts": False}})
    if not has_mcp():
        raise LucidError(NEEDS_MCP)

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

    return Connection([edit, *skill_edits(home / "skills", skill and not recall_only)], check)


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
        config = json.dumps({"mcp_servers": {"lucid": server}}, default=str, ensure_ascii=False)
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
    if server is not None:
        kept = old if isinstance(old, dict) and "command" in old else {}
        servers[SERVER] = {**kept, **server}
        if isinstance(kept.get("tools"), dict):
            servers[SERVER]["tools"] = {**server.get("tools", {}), **kept["tools"]}
    if servers == _servers(config):
        return text
    # Anchors, merges and the like can defeat an edit of the text, so the result is read back.
    with suppress(LucidError, yaml.YAMLError, TypeError):
        edited = _added(_removed(text), servers[SERVER]) if server else _removed(text)
        result = parse_config(edited, root)
        if _servers(result) == servers and {**result, _KEY: 0} == {**config, _KEY: 0}:
            return edited
    by_hand = f"add {SERVER}: {_inline(server)} under" if server else f"remove {SERVER} from"
    raise LucidError(f"cannot edit {root / CONFIG_FILE} safely: {by_hand} {_KEY} by hand")


def _servers(config: Mapping[str, Any]) -> Mapping[str, Any]:
    if not isinstance(servers := config.get(_KEY) or {}, dict):
        raise LucidError(f"{_KEY} in Hermes's {CONFIG_FILE} is not a table of servers")
    return servers


def _inline(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _compose(text: str) -> yaml.Node | None:
    node: yaml.Node | None = yaml.compose(text, yaml.SafeLoader)
    return node


def _pair(table: yaml.Node | None, key: str) -> Pair | None:
    pairs = table.value if isinstance(table, yaml.MappingNode) else []
    return next((pair for pair in reversed(pairs) if pair[0].value == key), None)


def _is_flow(node: yaml.Node | None) -> bool:
    return isinstance(node, yaml.CollectionNode) and bool(node.flow_style)


def _end(node: yaml.Node) -> int:
    """Return where the node's last word ends. A block's own end lies past later comments."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return int(node.end_mark.index)


def _line_end(text: str, at: int) -> int:
    """Return the place just before the line's break."""
    found = re.compile(r"\r?\n").search(text, at - 1 if text[at - 1 : at] == "\n" else at)
    return found.start() if found else len(text)


def _into_flow(text: str, table: yaml.Node, key: str, value: object) -> str:
    at = text.index("{", table.start_mark.index) + 1
    return f"{text[:at]}{_inline(key)}: {_inline(value)}{', ' if table.value else ''}{text[at:]}"


def _added(text: str, server: Mapping[str, Any]) -> str:
    newline, top = newline_of(text), _compose(text)

    def block(indent: int) -> str:
        fields = (f"  {key}: {_inline(value)}" for key, value in server.items())
        return "".join(newline + " " * indent + line for line in (f"{SERVER}:", *fields))

    if (pair := _pair(top, _KEY)) is None:
        if top and _is_flow(top):
            return _into_flow(text, top, _KEY, {SERVER: server})
        indent = top.start_mark.column if isinstance(top, yaml.MappingNode) else 0
        added = " " * indent + _ADDED_KEY + block(indent + 2)
        return text + (added + newline if text[-1:] in ("", "\n") else newline + added)
    key, table = pair
    if isinstance(table, yaml.MappingNode):
        if table.flow_style:
            return _into_flow(text, table, SERVER, server)
        indent = table.value[0][0].start_mark.column
    else:  # it is empty, perhaps in words such as `null`
        text = text[: table.start_mark.index].rstrip(" ") + text[table.end_mark.index :]
        indent = key.start_mark.column + 2
    at = _line_end(text, key.end_mark.index)
    return text[:at] + block(indent) + text[at:]


def _removed(text: str) -> str:
    outer = _pair(_compose(text), _KEY)
    if outer is None or (entry := _pair(outer[1], SERVER)) is None:
        return text
    start, end = entry[0].start_mark.index, _end(entry[1])
    if _is_flow(outer[1]):
        return text[:start] + re.sub(r"\A\s*, ?", "", text[end:])
    if len(outer[1].value) == 1 and text[outer[0].start_mark.index : start].strip() == _ADDED_KEY:
        start = outer[0].start_mark.index
    head, tail = text[: text.rfind("\n", 0, start) + 1], text[_line_end(text, end) :]
    return head + tail.partition("\n")[2] if tail else head.removesuffix("\n").removesuffix("\r")
