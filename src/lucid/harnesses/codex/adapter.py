"""The adapter for Codex, which loads AGENTS.md files from the top down, up to a cap in bytes."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from lucid.harnesses.base import (
    Adapter,
    AgentFile,
    Command,
    ContextFile,
    Finding,
    OneShot,
    SkillSwitch,
)
from lucid.harnesses.codex.settings import CodexSettings, codex_home, users_config
from lucid.prompt.loaded_files import check_readable, with_stores_only
from lucid.prompt.parts import Prompt, Request
from lucid.storage.json5 import table

if TYPE_CHECKING:
    from lucid.git.project import Project
    from lucid.harnesses.config_edit import SettingsEdit
    from lucid.harnesses.connection import Connection, ConnectRequest
    from lucid.harnesses.transcripts import BrainPlace, Transcript

_FEATURES_OFF = (
    "apps browser_use computer_use goals hooks image_generation memories multi_agent plugins "
    "shell_snapshot shell_tool sleep_tool tool_suggest unified_exec view_image"
)
# Each model in Codex's catalogue brings tools of its own, whichever features are off.
_NO_TOOLS: dict[str, object] = {
    "apply_patch_tool_type": None,
    "experimental_supported_tools": [],
    "multi_agent_version": None,
    "supports_search_tool": False,
    "tool_mode": None,
}


class Codex(Adapter):
    title = "Codex"
    program = "codex"
    rank = 20
    connects_projects = True
    connect_summary = "recall, tidying"
    connect_gain = "This change to its settings lets Codex search this memory and add to it."
    files = (AgentFile("AGENTS.md", "AGENTS", "project", "instructions"),)

    def personal_folders(self) -> list[Path]:
        # OpenCode has no adapter, and its user's file is an AGENTS.md too.
        return [codex_home(), Path.home() / ".codex", Path.home() / ".config/opencode"]

    def known_projects(self) -> list[Path]:
        projects: dict[str, object] = CodexSettings(codex_home()).get({}, "projects")
        return [Path(folder) for folder in projects]

    def transcripts(self, place: "BrainPlace") -> "Iterator[Transcript]":
        from lucid.harnesses.codex.transcripts import transcripts

        return transcripts(place)

    def connect(self, request: "ConnectRequest") -> "Connection":
        from lucid.harnesses.codex.config_edits import connection

        return connection(request)

    def disconnect(self, root: Path | None) -> "Connection":
        from lucid.harnesses.codex.config_edits import disconnection

        return disconnection(None)

    def disconnect_project(self, project: Path) -> "Connection":
        from lucid.harnesses.codex.config_edits import disconnection

        return disconnection(project)

    def skill_origins(self, root: Path, files: Mapping[str, Path]) -> Mapping[str, str]:
        return {name: "stock" for name, file in files.items() if ".system" in file.parts}

    def switch_skills(
        self, project: "Project", switches: Sequence[SkillSwitch]
    ) -> "list[SettingsEdit]":
        from lucid.harnesses.codex.config_edits import switch_edit

        return [switch_edit(switches)]

    def one_shot(self, request: OneShot) -> Command:
        schema = request.folder / "schema.json"
        schema.write_text(request.schema, encoding="utf-8")
        arguments = ["exec", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only"]
        arguments += ["--output-schema", str(schema)]
        # Unlike --disable, a setting may name a feature that this version does not have.
        settings = [f"features.{feature}=false" for feature in _FEATURES_OFF.split()]
        servers = table(users_config(), "mcp_servers")  # they go off only one by one
        settings += [f"mcp_servers.{server}.enabled=false" for server in servers]
        settings += ['web_search="disabled"', "project_doc_max_bytes=0", "notify=[]"]
        settings += ["skills.include_instructions=false", "agents.enabled=false"]
        settings.append("tools.experimental_request_user_input.enabled=false")
        if models := _models_without_tools(request.program):
            catalogue = request.folder / "models.json"
            catalogue.write_text(json.dumps({"models": models}), encoding="utf-8")
            settings.append(f"model_catalog_json={catalogue}")
        arguments += [f"--config={setting}" for setting in settings]
        if request.model:
            arguments.append(f"--model={request.model}")
        # "$name" would load that skill. A brief has the sign only in JSON, which can spell it out.
        return Command([*arguments, "-"], request.prompt.replace("$", "\\u0024"))

    def context_files(self, project: "Project") -> Iterator[ContextFile]:
        from lucid.harnesses.codex.layout import context_files

        return context_files(project)

    def check_project(self, project: "Project") -> Iterator[Finding]:
        from lucid.harnesses.codex.findings import findings

        return findings(project)

    def lay_out(self, request: Request) -> Prompt:
        from lucid.harnesses.codex import layout

        if request.folder:
            return layout.session_prompt(request, CodexSettings(request.folder))
        return layout.stores_prompt(request, self)

    def preview(self, request: Request, root: Path, asides: bool) -> Prompt:
        from lucid.harnesses.codex.layout import whole_prompt

        if request.folder is None:
            return with_stores_only(super().preview(request, root, asides))
        check_readable(request)
        return whole_prompt(request, CodexSettings(request.folder))


def _models_without_tools(program: str) -> list[dict[str, object]]:
    """Return Codex's catalogue of models, less their tools. An early Codex has no catalogue."""
    import subprocess

    with suppress(OSError, subprocess.SubprocessError, ValueError, LookupError, TypeError):
        command = [program, "debug", "models", "--bundled"]
        done = subprocess.run(command, input=b"", capture_output=True, check=True, timeout=30)
        return [model | _NO_TOOLS for model in json.loads(done.stdout)["models"]]
    return []
