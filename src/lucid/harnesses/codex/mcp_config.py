"""Connects Codex, by a table in its config.toml. Every other byte of that stays as it is."""

import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import tomli_w

from lucid.harnesses.codex.settings import codex_home, users_config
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
)
from lucid.harnesses.project_settings import exclude_edits, is_shared
from lucid.model import LucidError
from lucid.storage.disk import newline_of
from lucid.storage.json5 import table
from lucid.storage.toml import read_toml

_FILE = "config.toml"
_KEY = "mcp_servers"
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
        # Codex passes on few variables, and this one says where a project's history is kept.
        written = {"command": "lucid", "args": ["--brain", ".", *arguments]}
        written["env_vars"] = ["XDG_DATA_HOME"]
        caution = f"Your team shares .codex/{_FILE}, so it names `lucid` by PATH."
    if project and not _is_trusted(project):
        caution += " Codex reads a project's settings only once you have told it to trust them."
    check = partial(check_server, server, project or request.root)
    return Connection(_edits(project, written, request.wants_skill), check, caution.strip())


def disconnection(project: Path | None) -> Connection:
    return Connection(_edits(project, None, has_skill=False))


def _is_trusted(project: Path) -> bool:
    return table(users_config(), "projects", str(project)).get("trust_level") == "trusted"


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
    kept = old if isinstance(old, dict) and "command" in old else {}
    if (new := server and {**kept, **server}) == old:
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
