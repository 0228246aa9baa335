"""Lucid's hooks and MCP server in Claude Code's settings. Every other byte stays as it is."""

import json
import os
import shlex
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from lucid.harnesses.claude_code.home_folder import claude_home
from lucid.harnesses.config_edit import Key, SettingsEdit, inserted, removed
from lucid.harnesses.connection import (
    Connection,
    ConnectRequest,
    check_server,
    has_mcp,
    last_line,
    lucid_command,
    mcp_server,
    run_check,
    skill_edits,
)
from lucid.model import LucidError

_SERVER = "lucid"
_EXTRACTION_SECONDS = 60  # Claude Code's own limit for a hook at a session's end is far shorter
_NOT_LOADED = "were not loaded: "  # the hook always exits with 0, and says this when it fails


def connection(request: ConnectRequest) -> Connection:
    """Return the edits that add the hooks and, where it can run, the MCP server and its skill."""
    options = ["--harness", request.harness] if request.harness else []
    if request.extract:
        options.append("--extract")
    hook = {"type": "command", "command": shlex.join(lucid_command(request.root, "hook", *options))}
    hooks: dict[str, dict[str, Any]] = {"SessionStart": hook, "UserPromptSubmit": hook}
    if request.extract:
        hooks["SessionEnd"] = {**hook, "timeout": _EXTRACTION_SECONDS}
    server = None
    if has_mcp():
        server = mcp_server(
            request.root, request.harness, by_folder=True, recall_only=request.recall_only
        )
    has_skill = server is not None and request.skill and not request.recall_only
    settings, servers = _edits(hooks, server)

    def check() -> str:
        if json.loads(settings.text).get("disableAllHooks") is True:
            raise LucidError(f"disableAllHooks is set in {settings.path}, so no hook would run")
        _check_hook(hook["command"], request.root)
        if server:
            check_server(json.loads(servers.text)["mcpServers"][_SERVER], request.root)
        return ""

    return Connection([settings, servers, *skill_edits(claude_home() / "skills", has_skill)], check)


def disconnection() -> Connection:
    return Connection([*_edits({}, None), *skill_edits(claude_home() / "skills", wanted=False)])


def _edits(hooks: dict[str, dict[str, Any]], server: dict[str, Any] | None) -> list[SettingsEdit]:
    settings, servers = claude_home() / "settings.json", servers_file()
    return [
        SettingsEdit.of(settings, lambda text: with_hooks(text, settings, hooks)),
        SettingsEdit.of(servers, lambda text: with_server(text, servers, server)),
    ]


def _check_hook(command: str, folder: Path) -> None:
    """Send the hook a session's start. Raise LucidError unless it loads the memory."""
    event = json.dumps({"hook_event_name": "SessionStart", "cwd": str(folder)})
    reply = run_check("the hook", ["/bin/sh", "-c", command], folder, feed=event)
    try:
        notice = str(dict(json.loads(reply.strip() or "{}")).get("systemMessage", ""))
    except (ValueError, TypeError):
        raise LucidError(f"the hook does not answer in JSON: {last_line(reply)}") from None
    if _NOT_LOADED in notice:
        raise LucidError(f"the hook fails: {notice.partition(_NOT_LOADED)[2]}")


def servers_file() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~").expanduser() / ".claude.json"


def with_hooks(text: str, path: Path, hooks: Mapping[str, Mapping[str, Any]]) -> str:
    """Return the settings with these, by event, as Lucid's only hooks."""
    present = list(_own_hooks(_table(text, path, "hooks")))
    wanted = sorted((event, hook["command"]) for event, hook in hooks.items())
    if sorted((str(place[1]), command) for place, command in present) == wanted:
        return text
    for place, _ in reversed(present):
        text = _pruned(text, place)
    for event, hook in hooks.items():
        text, group = _with_table(text, "hooks"), {"hooks": [hook]}
        if (groups := _table(text, path, "hooks").get(event)) is None:
            text = inserted(text, ["hooks"], event, [group])
        elif isinstance(groups, list):
            text = inserted(text, ["hooks", event], None, group)
        else:
            raise LucidError(f"hooks.{event} in {path} is not a list")
    return text


def with_server(text: str, path: Path, server: Mapping[str, Any] | None) -> str:
    """Return the file with Lucid's server set, or removed for None. Added settings stay."""
    servers = _table(text, path, "mcpServers")
    old = servers.get(_SERVER)
    kept = old if isinstance(old, dict) and "command" in old else {}
    if (new := server and {**kept, **server}) == old:
        return text
    if _SERVER in servers:
        text = _pruned(text, ["mcpServers", _SERVER])
    return inserted(_with_table(text, "mcpServers"), ["mcpServers"], _SERVER, new) if new else text


def _table(text: str, path: Path, key: str) -> dict[str, Any]:
    try:
        document = json.loads((text.strip() and text) or "{}")
    except ValueError as error:
        raise LucidError(f"{path} is not valid JSON: {error}") from None
    if not isinstance(document, dict):
        raise LucidError(f"{path} is not a JSON object")
    if not isinstance(table := document.get(key, {}), dict):
        raise LucidError(f"{key} in {path} is not a JSON object")
    return table


def _with_table(text: str, key: str) -> str:
    text = text if text.strip() else "{}\n"
    return text if key in json.loads(text) else inserted(text, [], key, {})


def _own_hooks(events: Mapping[str, Any]) -> Iterator[tuple[list[Key], str]]:
    for event, groups in events.items():
        for group_at, group in enumerate(groups if isinstance(groups, list) else ()):
            match group:
                case {"hooks": list(hooks)}:
                    for at, hook in enumerate(hooks):
                        if isinstance(hook, dict) and _runs_lucid(str(hook.get("command"))):
                            yield ["hooks", event, group_at, "hooks", at], hook["command"]


def _runs_lucid(command: str) -> bool:
    """Return whether it is `lucid hook` alone. A command that does more is the user's own."""
    with suppress(ValueError):
        match shlex.split(command):
            case [_, "-P", "-m", "lucid", *rest] | [_, "-m", "lucid", *rest]:
                pass
            case [program, *rest] if os.path.basename(program) == "lucid":
                pass
            case _:
                return False
        return "hook" in rest and not {"&&", "||", "|", ";"} & set(rest)
    return False


def _pruned(text: str, place: list[Key]) -> str:
    """Return the text without the value at `place`, and without whatever held only that."""
    values = [json.loads(text)]
    for key in place[:-1]:
        values.append(values[-1][key])
    depth = len(place)
    # A hook group whose list is empty has no use for its matcher either.
    while depth > 1 and (len(values[depth - 1]) == 1 or place[depth - 1] == "hooks"):
        depth -= 1
    return removed(text, place[:depth])
