"""Edits to Codex's config.toml: Lucid's MCP server, and which skills are enabled."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import tomli_w

from lucid.harnesses.base import SkillSwitch
from lucid.harnesses.codex.settings import CodexSettings, codex_home
from lucid.harnesses.config_edit import SettingsEdit
from lucid.harnesses.connection import (
    SERVER,
    SKILL,
    Connection,
    ConnectRequest,
    check_server,
    mcp_server,
    require_mcp,
    skill_edits,
    updated_server,
)
from lucid.harnesses.project_settings import exclude_edits, is_shared
from lucid.model import LucidError
from lucid.storage.disk import newline_of
from lucid.storage.json5 import table
from lucid.storage.toml import read_toml

_FILE = "config.toml"
_KEY = "mcp_servers"
# Codex gives a server only the variables that are named. These say where Lucid keeps a project's
# history, the user's key and the embedding model.
_VARIABLES = [
    *("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"),
    *("LUCID_KEY", "LUCID_MODEL"),
]
# Lucid's table or one below it, up to its last setting: what follows that is about the next table.
_OWN_TABLE = re.compile(
    rf"""(?m)(?:(?:\r?\n)?^\[ *{_KEY} *\. *["']?{SERVER}["']? *(?:\.[^\]\n]*)?\].*\n?)"""
    r"(?:(?:[ \t]*(?:#.*)?\r?\n)*+(?![ \t]*\[).+\n?)*"
)


def connection(request: ConnectRequest) -> Connection:
    """Return the edits that add the MCP server and its skill, for all projects or for one."""
    require_mcp()
    project, caution = request.project, ""
    server = mcp_server(request.root, request.harness, recall_only=request.recall_only)
    written = server
    if project and is_shared(project, project / ".codex" / _FILE):
        if not request.is_projects_brain:
            raise LucidError(
                f"your team shares .codex/{_FILE}, so it must not get the path of your brain: "
                "connect without --project"
            )
        _, _, *arguments = server["args"][server["args"].index("--brain") :]
        written = {"command": "lucid", "args": ["--brain", ".", *arguments]}
        caution = f"Your team shares .codex/{_FILE}, so it names `lucid` by PATH."
    if project and CodexSettings(project).trust != "trusted":
        caution += " Codex reads a project's settings only once you have told it to trust them."
    written = written | {"env_vars": _VARIABLES}
    check = partial(check_server, server, project or request.root)
    return Connection(_edits(project, written, request.wants_skill), check, caution.strip())


def disconnection(project: Path | None) -> Connection:
    return Connection(_edits(project, None, has_skill=False))


def _edits(
    project: Path | None, server: Mapping[str, Any] | None, has_skill: bool
) -> list[SettingsEdit]:
    folder = project / ".codex" if project else codex_home()
    file = folder / _FILE
    settings = SettingsEdit.of(file, lambda text: with_server(text, file, server))
    is_tracked = project is not None and is_shared(project, file)
    edits = [
        settings if is_tracked else settings.or_removal(),
        *skill_edits(folder / "skills", has_skill),
    ]
    if project is None:
        return edits
    own_files = [folder / "skills" / SKILL, *([] if is_tracked else [file])]
    return [*edits, *exclude_edits(project, own_files, wanted=server is not None)]


def with_server(text: str, file: Path, server: Mapping[str, Any] | None) -> str:
    """Return the settings with Lucid's server set, or removed for None. Added settings stay."""
    others, old = _split(text, file)
    new = updated_server(old, server)
    if new and isinstance(passed := table(old).get("env_vars"), list):  # the user may have added
        new["env_vars"] = [*passed, *(name for name in _VARIABLES if name not in passed)]
    if new == old:
        return text
    edited = _OWN_TABLE.sub("", text)
    if new:
        own_table = tomli_w.dumps({_KEY: {SERVER: new}})
        edited += ("\n" * bool(edited) + own_table).replace("\n", newline_of(text))
    try:
        is_right = _split(edited, file) == (others, new)
    except LucidError:
        is_right = False
    if not is_right:
        raise LucidError(
            f"{file} sets {_KEY} in a form that Lucid cannot edit: "
            f"write each server as a table, such as [{_KEY}.NAME]"
        )
    return edited


def _split(text: str, file: Path) -> tuple[dict[str, Any], Any]:
    """Return all other settings, and Lucid's server if it is there."""
    settings = read_toml(text.encode(), str(file))
    if not isinstance(servers := settings.setdefault(_KEY, {}), dict):
        raise LucidError(f"{_KEY} in {file} is not a table")
    return settings, servers.pop(SERVER, None)


def switch_edit(switches: Sequence[SkillSwitch]) -> SettingsEdit:
    """Return the edit that gives the skills these states. Raise LucidError if none is safe.

    It adds rules at the end of the file, where the last rule wins.
    """
    file = codex_home() / _FILE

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
