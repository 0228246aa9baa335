"""Edits to Claude Code's settings: Lucid's hooks and MCP server, and which skills are enabled."""

import json
import os
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from lucid.harnesses.base import SkillSwitch
from lucid.harnesses.claude_code.home_folder import claude_home, state_file
from lucid.harnesses.claude_code.settings import ClaudeSettings
from lucid.harnesses.config_edit import SettingsEdit
from lucid.harnesses.connection import (
    SERVER,
    SKILL,
    Connection,
    ConnectRequest,
    check_server,
    has_mcp,
    last_line,
    lucid_command,
    mcp_server,
    run_check,
    skill_edits,
    updated_server,
)
from lucid.harnesses.json_edit import Key, inserted, pruned, table_at, with_table, with_value
from lucid.harnesses.project_settings import exclude_edits, is_shared
from lucid.model import LucidError
from lucid.storage.checkouts import main_checkout

_LOCAL_SETTINGS = ".claude/settings.local.json"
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
    has_skill = server is not None and request.wants_skill
    settings, servers = _edits(hooks, server, request.project)

    def check() -> None:
        if json.loads(settings.text).get("disableAllHooks") is True:
            raise LucidError(f"disableAllHooks is set in {settings.path}, so no hook would run")
        folder = request.project or request.root
        _check_hook(hook["command"], folder)
        if server:
            place = [*_project_keys(request.project), "mcpServers", SERVER]
            check_server(table_at(servers.text, servers.path, place), folder)

    beside = _beside(request.project, has_skill, is_connected=True)
    return Connection([settings, servers, *beside], check, _twice_caution(request.project))


def disconnection(project: Path | None) -> Connection:
    return Connection([*_edits({}, None, project), *_beside(project, False, is_connected=False)])


def _edits(
    hooks: dict[str, dict[str, Any]], server: dict[str, Any] | None, project: Path | None
) -> list[SettingsEdit]:
    """Return the edits to the hooks and to the servers. Neither file is one that a team shares."""
    settings = project / _LOCAL_SETTINGS if project else claude_home() / "settings.json"
    if project and hooks and is_shared(project, settings):
        raise LucidError(
            f"git tracks {_LOCAL_SETTINGS}, so your team would get this machine's paths: "
            "take it out with `git rm --cached`, or connect without --project"
        )
    servers = state_file()
    hooks_edit = SettingsEdit.of(settings, lambda text: with_hooks(text, settings, hooks))
    return [
        hooks_edit.or_removal() if project else hooks_edit,
        SettingsEdit.of(servers, lambda text: with_server(text, servers, server, project)),
    ]


def _beside(project: Path | None, has_skill: bool, is_connected: bool) -> list[SettingsEdit]:
    """Return the edits to the skill, and those that keep a project's new files out of git."""
    if project is None:
        return skill_edits(claude_home() / "skills", has_skill)
    skills = project / ".claude/skills"
    own_files = [project / _LOCAL_SETTINGS, skills / SKILL]
    return [*skill_edits(skills, has_skill), *exclude_edits(project, own_files, is_connected)]


def _twice_caution(project: Path | None) -> str:
    if project and _edits({}, None, None)[0].changes:
        return (
            "Claude Code is connected for all projects too, and will run both hooks here: "
            "`lucid connect claude-code --undo` takes that one out."
        )
    return ""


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


def with_hooks(text: str, path: Path, hooks: Mapping[str, Mapping[str, Any]]) -> str:
    """Return the settings with these, by event, as Lucid's only hooks."""
    present = list(_own_hooks(table_at(text, path, ["hooks"])))
    wanted = sorted((event, hook["command"]) for event, hook in hooks.items())
    if sorted((str(place[1]), command) for place, command in present) == wanted:
        return text
    for place, _ in reversed(present):
        text = _without_hook(text, path, place)
    for event, hook in hooks.items():
        text, group = with_table(text, ["hooks"]), {"hooks": [hook]}
        if (groups := table_at(text, path, ["hooks"]).get(event)) is None:
            text = inserted(text, ["hooks"], event, [group])
        elif isinstance(groups, list):
            text = inserted(text, ["hooks", event], None, group)
        else:
            raise LucidError(f"hooks.{event} in {path} is not a list")
    return text


def with_server(
    text: str, path: Path, server: Mapping[str, Any] | None, project: Path | None = None
) -> str:
    """Return the file with Lucid's server set, or removed for None. Added settings stay."""
    above = _project_keys(project)
    new = updated_server(table_at(text, path, [*above, "mcpServers"]).get(SERVER), server)
    # Claude Code gives each project that it has opened an empty table of servers.
    kept = len(above) + 1 if project and len(table_at(text, path, above)) > 1 else 0
    return with_value(text, path, [*above, "mcpServers", SERVER], new, kept=kept)


def _project_keys(project: Path | None) -> list[str]:
    """Return the keys in `state_file` of a project's own settings. Its worktrees share them."""
    return ["projects", str(main_checkout(project))] if project else []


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


def _without_hook(text: str, path: Path, place: list[Key]) -> str:
    """Return the settings without one hook. A group with no hook has no use for its matcher."""
    _, event, group_at, _, _ = place
    is_alone = len(table_at(text, path, ["hooks"])[str(event)][group_at]["hooks"]) == 1
    return pruned(text, place[:3] if is_alone else place)


def switch_edits(folder: Path, switches: Sequence[SkillSwitch]) -> list[SettingsEdit]:
    """Return the edits that give the skills these states in the project's local settings.

    A file that is made for this is kept out of git, for as long as it is there.
    """
    settings = ClaudeSettings(folder)
    file = settings.root / _LOCAL_SETTINGS
    shared: dict[str, object] = {}
    for other in (settings.home / "settings.json", settings.folder / ".claude/settings.json"):
        shared |= table_at(SettingsEdit.of(other, str).text, other, ["skillOverrides"])

    def switched(text: str) -> str:
        for switch in switches:
            name = switch.file.parent.name  # it knows a skill by its folder
            is_so_anyway = switch.enabled == (shared.get(name) != "off")
            state = None if is_so_anyway else "on" if switch.enabled else "off"
            text = with_value(text, file, ["skillOverrides", name], state)
        return text

    edit = SettingsEdit.of(file, switched).or_removal()
    if (edit.before is None) == (edit.after is None):
        return [edit]
    return [edit, *exclude_edits(settings.root, [file], wanted=edit.after is not None)]
