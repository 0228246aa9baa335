"""The adapter for Codex, which loads AGENTS.md files from the top down, up to a cap in bytes."""

from pathlib import Path

from lucid.harnesses.base import Adapter, AgentFile, Command, OneShot
from lucid.prompt import loaded_files
from lucid.prompt.parts import Omission, Prompt, Request, Section

_CAP = 32_768
_FEATURES_OFF = "shell_tool unified_exec view_image goals multi_agent apps plugins hooks memories"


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
        arguments += [f"--disable={feature}" for feature in _FEATURES_OFF.split()]
        arguments += ["-c", 'web_search="disabled"', "-c", "project_doc_max_bytes=0"]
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
