"""The adapter for Codex, which loads AGENTS.md files from the top down, up to a cap in bytes."""

import json
import os
from contextlib import suppress
from pathlib import Path

from lucid.harnesses.base import Adapter, AgentFile, Command, OneShot
from lucid.prompt import loaded_files
from lucid.prompt.parts import Omission, Prompt, Request, Section
from lucid.storage.disk import read_if_there
from lucid.storage.toml import read_toml

_CAP = 32_768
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
    files = (AgentFile("AGENTS.md", "AGENTS", "project", "instructions"),)

    def personal_folders(self) -> list[Path]:
        # OpenCode has no adapter, and its user's file is an AGENTS.md too.
        return [Path.home() / ".codex", Path.home() / ".config/opencode"]

    def one_shot(self, request: OneShot) -> Command:
        schema = request.folder / "schema.json"
        schema.write_text(request.schema, encoding="utf-8")
        arguments = ["exec", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only"]
        arguments += ["--output-schema", str(schema)]
        # Unlike --disable, a setting may name a feature that this version does not have.
        settings = [f"features.{feature}=false" for feature in _FEATURES_OFF.split()]
        settings += [f"mcp_servers.{server}.enabled=false" for server in _mcp_servers()]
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

    def lay_out(self, request: Request) -> Prompt:
        loaded = [store for _, store in self.loaded_stores(request)]
        loaded.sort(key=lambda store: (store.spec.location or store.spec.path).count("/"))
        sections, notes, room = [], [], _CAP
        left_out: list[Omission] = []
        for store in loaded:
            content = loaded_files.content_of(store)
            data = content.encode()
            kept = data[:room].decode(errors="ignore")
            if len(data) > room:
                why = f"Codex stops at {_CAP:,} bytes, and does not say so"
                left_out += loaded_files.cut_from(store, len(kept), len(content), why)
                lost = len(data) - room
                notes.append(f"Codex loses the last {lost:,} bytes of {store.spec.name}.")
            if kept.strip():
                ids = loaded_files.shown_ids(store, left_out)
                sections.append(Section(store.spec.name, kept, room, len(data), ids))
                room = max(0, room - len(data))
        left_out += loaded_files.not_loaded(request, loaded, self.title)
        notes += loaded_files.expired_notes(request, loaded, self.title)
        return Prompt(request.harness, sections, left_out, notes)


def _mcp_servers() -> list[str]:
    """Return the user's MCP servers. Codex can switch them off only one by one."""
    file = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex") / "config.toml"
    servers = read_toml(read_if_there(file) or b"", str(file)).get("mcp_servers")
    return list(servers) if isinstance(servers, dict) else []


def _models_without_tools(program: str) -> list[dict[str, object]]:
    """Return Codex's catalogue of models, less their tools. An early Codex has no catalogue."""
    import subprocess

    with suppress(OSError, subprocess.SubprocessError, ValueError, LookupError, TypeError):
        command = [program, "debug", "models", "--bundled"]
        done = subprocess.run(command, input=b"", capture_output=True, check=True, timeout=30)
        return [model | _NO_TOOLS for model in json.loads(done.stdout)["models"]]
    return []
