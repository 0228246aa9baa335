"""The entry point for Claude Code. Its heavier parts are imported when they are used."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lucid.harnesses.base import (
    AgentFile,
    Command,
    ContextFile,
    Finding,
    HookAdapter,
    HookEvent,
    Memory,
    OneShot,
    Recognised,
    SkillSwitch,
    store_tables,
)
from lucid.harnesses.claude_code import hook
from lucid.harnesses.claude_code.home_folder import claude_home, folder_name, project_of_memory
from lucid.harnesses.claude_code.settings import ClaudeSettings
from lucid.model import LucidError, StoreSpec
from lucid.prompt.loaded_files import check_readable, with_stores_only
from lucid.prompt.parts import Prompt, Request
from lucid.storage.checkouts import in_main_checkout, real_path
from lucid.storage.folder import OWN_FOLDER
from lucid.storage.json5 import table

if TYPE_CHECKING:
    from lucid.git.project import Project
    from lucid.harnesses.config_edit import SettingsEdit
    from lucid.harnesses.connection import Connection, ConnectRequest
    from lucid.harnesses.transcripts import BrainPlace, Transcript

_MEMORY_FOLDER = AgentFile(".", "MEMORY", format="claude")


class ClaudeCode(HookAdapter):
    title = "Claude Code"
    program = "claude"
    rank = 30
    files = (
        AgentFile("CLAUDE.md", "CLAUDE", "project", "instructions"),
        AgentFile(".claude/CLAUDE.md", "DOT-CLAUDE", "project", "instructions"),
        AgentFile("CLAUDE.local.md", "CLAUDE-LOCAL", "local", "instructions"),
    )
    project_skills = ".claude/skills"
    hook_limit = 10_000  # past it, Claude Code passes on only a file's path and a preview
    connects_projects = True
    connect_summary = "hooks, MCP"
    connect_gain = "This change to its settings gives it facts and skills from this brain."

    def discover(self) -> Iterator[Memory]:
        # A folder's name is its project's path in dashes, where the home folder says nothing.
        home = folder_name(Path.home())
        for folder in sorted(claude_home().glob("projects/*/memory")):
            if any(folder.glob("*.md")):
                project = f"{folder.parent.name}-".removeprefix(f"{home}-").strip("-")
                yield Memory(f"Claude Code: {project or '~'}", folder)

    def recognise(self, folder: Path) -> Recognised | None:
        from lucid.harnesses.detection import has_topic_files, text_of
        from lucid.storage.formats.memory_index import INDEX_FILE, rows_of

        what = "Claude Code's memory folder"
        if not has_topic_files(folder):
            if folder.name != "memory" or folder.parent.parent.name != "projects":
                return None
            rows = rows_of(text_of(folder / INDEX_FILE))
            has_notes = any(re.match(r"\s*[^\s#]", row.source) for row in rows)
            if has_notes and not any(row.files for row in rows):  # all is in the index itself
                return Recognised(what, self.settings_for([AgentFile(INDEX_FILE, "MEMORY")]))
        return Recognised(what, store_tables([_MEMORY_FOLDER]))

    def personal_folders(self) -> list[Path]:
        return [claude_home(), Path.home() / ".claude"]

    def known_projects(self) -> Iterator[Path]:
        listed = table(ClaudeSettings(Path.home()).state, "projects")
        folders = [Path(folder) for folder in listed]
        yield from folders
        names = set(map(folder_name, folders))
        others = (own for own in claude_home().glob("projects/*") if own.name not in names)
        yield from filter(None, (project_of_memory(own / "memory") for own in others))

    def memory_folder(self, project: Path) -> Path:
        return ClaudeSettings(project).memory_folder

    def project_of_memory(self, folder: Path) -> Path | None:
        return project_of_memory(folder)

    def is_project_memory(self, folder: Path) -> bool:
        # One that lies elsewhere is no particular project's, as a setting can move the folder.
        return real_path(folder).is_relative_to(real_path(claude_home() / "projects"))

    def is_for_project(self, spec: StoreSpec, place: Path, project: Path) -> bool | None:
        if spec.format != "markdown":
            return None
        from lucid.harnesses.claude_code.instructions import looked_for

        # A file that a setting or an approval keeps from loading is this project's all the same.
        if real_path(place) in looked_for(project):
            return True
        if self.name in spec.readers:
            return in_main_checkout(place) in looked_for(in_main_checkout(project))
        return None

    def file_of(self, spec: StoreSpec, in_use: bool) -> AgentFile | None:
        if spec.format == _MEMORY_FOLDER.format:
            return _MEMORY_FOLDER
        return super().file_of(spec, in_use)

    def wants_harness(self, is_guest: bool) -> bool:
        return is_guest  # in a general brain, a harness of this name would pick the hook's

    def context_files(self, project: "Project") -> Iterator[ContextFile]:
        from lucid.harnesses.claude_code.layout import context_files

        return context_files(project)

    def check_project(self, project: "Project") -> Iterator[Finding]:
        from lucid.harnesses.claude_code.findings import findings

        return findings(project)

    def import_line(self, path: str) -> str:
        return "@" + path.replace(" ", "\\ ")

    def lay_out(self, request: Request) -> Prompt:
        from lucid.harnesses.claude_code import layout

        if request.folder:
            return layout.session_prompt(request, ClaudeSettings(request.folder))
        return layout.stores_prompt(request, self)

    def preview(self, request: Request, root: Path, asides: bool) -> Prompt:
        from lucid.harnesses.claude_code.layout import whole_prompt

        if request.folder is None:
            return with_stores_only(super().preview(request, root, asides))
        check_readable(request)
        return whole_prompt(request, ClaudeSettings(request.folder))

    def transcripts(self, place: "BrainPlace") -> "Iterator[Transcript]":
        from lucid.harnesses.claude_code.transcripts import transcripts

        return transcripts(place)

    def skill_usage(self, root: Path) -> Mapping[str, Any]:
        if root.name != OWN_FOLDER:  # Another agent's skill may have the same name.
            return {}
        return {
            name: {"use_count": use.times, "last_used_at": date.fromtimestamp(use.last).isoformat()}
            for name, use in ClaudeSettings(root).skill_uses.items()
        }

    def switch_skills(
        self, project: "Project", switches: Sequence[SkillSwitch]
    ) -> "list[SettingsEdit]":
        from lucid.harnesses.claude_code.config_edits import switch_edits

        return switch_edits(project.folder, switches)

    def one_shot(self, request: OneShot) -> Command:
        # Safe mode keeps out its memory, its instruction files and all hooks, Lucid's own too.
        arguments = ["-p", "--safe-mode", "--tools", "", "--strict-mcp-config"]
        arguments += ["--no-session-persistence", "--system-prompt", "Answer with a plan."]
        arguments += ["--output-format", "json", "--json-schema", request.schema]
        if request.model:
            arguments.append(f"--model={request.model}")
        return Command(arguments, request.prompt, {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"})

    def one_shot_answer(self, printed: str) -> str:
        with suppress(ValueError, LookupError, AttributeError, RecursionError):
            events = json.loads(printed)
            result = events[-1] if isinstance(events, list) else events  # a list if it is verbose
            if result.get("is_error"):
                raise LucidError(str(result.get("result") or result.get("subtype")))
            plan = result.get("structured_output")
            return json.dumps(plan) if plan else str(result["result"])
        return printed

    def started_in(self) -> Path | None:
        folder = os.environ.get("CLAUDE_PROJECT_DIR")
        return Path(folder) if folder else None

    def loads_whole(self, file: Path, project: Path) -> bool:
        from lucid.harnesses.claude_code.instructions import looked_for

        return looked_for(project).get(real_path(file)) == "always"

    def parse_event(self, data: bytes) -> HookEvent:
        return hook.parse_event(data)

    def reply(self, event: HookEvent, context: str, notice: str) -> dict[str, object]:
        return hook.reply(event, context, notice)

    def user_turns(self, transcript: Path) -> Iterator[str]:
        return hook.user_turns(transcript)

    def connect(self, request: "ConnectRequest") -> "Connection":
        from lucid.harnesses.claude_code.config_edits import connection

        return connection(request)

    def disconnect(self, root: Path | None) -> "Connection":
        from lucid.harnesses.claude_code.config_edits import disconnection

        return disconnection(None)

    def disconnect_project(self, project: Path) -> "Connection":
        from lucid.harnesses.claude_code.config_edits import disconnection

        return disconnection(project)
