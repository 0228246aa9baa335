"""The changes to a harness's own settings that connect it to a brain, or disconnect it."""

import json
import os
import shlex
import sys
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from lucid.harnesses.claude_code import hook_settings
from lucid.harnesses.claude_code.home_folder import claude_home
from lucid.harnesses.config_edit import SettingsEdit
from lucid.harnesses.hermes import home_folder, mcp_config
from lucid.harnesses.hermes.scanner import PYTHON_VARIABLE, hermes_python
from lucid.model import LucidError, Settings
from lucid.upkeep.connection_checks import check_hermes, check_hook, check_server

NEEDS_MCP = "the MCP server needs the extra `mcp`: install lucid-brain[mcp]"
_EXTRACTION_SECONDS = 60  # Claude Code's own limit for a hook at a session's end is far shorter


class Opened(Protocol):
    """A `Brain`."""

    root: Path

    @property
    def settings(self) -> Settings: ...


class Connection(NamedTuple):
    """The edits that connect or disconnect a harness, and the check that they would work.

    The check raises LucidError if they would not. It returns what it could not try, or "".
    """

    edits: list[SettingsEdit]
    check: Callable[[], str] = lambda: ""

    def apply(self) -> str:
        """Check, and only then write. Return what could not be tried, or ""."""
        try:
            untried = self.check()
        except LucidError as error:
            raise LucidError(f"not connected, and nothing was written: {error}") from None
        for edit in self.edits:
            edit.apply()
        return untried


def has_mcp() -> bool:
    return find_spec("mcp") is not None


def _command(brain: Opened, *arguments: str) -> list[str]:
    """By full path, as a harness's PATH is not the user's. -P keeps the project off sys.path."""
    script = Path(sys.executable).with_name("lucid")
    program = [str(script)] if os.access(script, os.X_OK) else [sys.executable, "-P", "-m", "lucid"]
    return [*program, "--brain", str(brain.root), *arguments]


def mcp_server(brain: Opened, harness: str | None, by_folder: bool = False) -> dict[str, Any]:
    """Return how a client starts Lucid's server. `by_folder` is for one that works in projects."""
    choice = [*(("--harness", harness) if harness else ()), *["--by-folder"] * by_folder]
    program, *arguments = _command(brain, "serve", *choice)
    return {"command": program, "args": arguments}


def hermes_connection(brain: Opened, harness: str | None = None, undo: bool = False) -> Connection:
    """For the brain's own Hermes if it is a Hermes home, and else for the user's usual one."""
    home = brain.root if brain.settings.hermes else home_folder.default_home()
    if not home.is_dir():
        raise LucidError(f"there is no Hermes home at {home}: set HERMES_HOME")
    if not (undo or has_mcp()):
        raise LucidError(NEEDS_MCP)
    server = None if undo else mcp_server(brain, harness or "hermes")
    edit = SettingsEdit.of(
        home / home_folder.CONFIG_FILE, lambda text: mcp_config.with_server(text, home, server)
    )

    def check() -> str:
        configured = home_folder.parse_config(edit.text, home)["mcp_servers"][mcp_config.SERVER]
        if python := hermes_python():
            check_hermes(python, configured, brain.root)
            return ""
        check_server(configured, brain.root)
        return (
            "Lucid's server answers, but Hermes was not found here, so its MCP client was not "
            f"tried. It needs hermes-agent[mcp]. Set {PYTHON_VARIABLE} and connect again to try it."
        )

    return Connection([edit]) if undo else Connection([edit], check)


def claude_code_connection(
    brain: Opened, harness: str | None = None, extract: bool = False
) -> Connection:
    """The hooks and, where it can run, the MCP server."""
    options = [*(("--harness", harness) if harness else ()), *["--extract"] * extract]
    hook = {"type": "command", "command": shlex.join(_command(brain, "hook", *options))}
    hooks: dict[str, dict[str, Any]] = {"SessionStart": hook, "UserPromptSubmit": hook}
    if extract:
        hooks["SessionEnd"] = {**hook, "timeout": _EXTRACTION_SECONDS}
    server = mcp_server(brain, harness, by_folder=True) if has_mcp() else None
    settings, servers = _claude_code_edits(hooks, server)

    def check() -> str:
        if json.loads(settings.text).get("disableAllHooks") is True:
            raise LucidError(f"disableAllHooks is set in {settings.path}, so no hook would run")
        check_hook(hook["command"], brain.root)
        if server:
            check_server(json.loads(servers.text)["mcpServers"]["lucid"], brain.root)
        return ""

    return Connection([settings, servers], check)


def claude_code_disconnection() -> Connection:
    """It needs no brain, which may be gone by now."""
    return Connection(_claude_code_edits({}, None))


def _claude_code_edits(
    hooks: dict[str, dict[str, Any]], server: dict[str, Any] | None
) -> list[SettingsEdit]:
    settings, servers = claude_home() / "settings.json", hook_settings.servers_file()
    return [
        SettingsEdit.of(settings, lambda text: hook_settings.with_hooks(text, settings, hooks)),
        SettingsEdit.of(servers, lambda text: hook_settings.with_server(text, servers, server)),
    ]
