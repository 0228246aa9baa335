"""The entry point for Hermes Agent. Its heavier parts are imported when they are used."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lucid.harnesses.base import (
    Adapter,
    AgentFile,
    Command,
    ContextFile,
    Erasure,
    Finding,
    Memory,
    OneShot,
    Recognised,
    SkillSwitch,
)
from lucid.harnesses.hermes import home_folder
from lucid.harnesses.hermes.home_folder import CONFIG_FILE, DEFAULT_LIMITS, read_config
from lucid.model import Change, Harness, LucidError, Snapshot, StoreSpec
from lucid.prompt.parts import Prompt, Request
from lucid.storage.disk import read_if_there
from lucid.storage.json5 import read_json_settings

if TYPE_CHECKING:
    from lucid.git.project import Project
    from lucid.harnesses.config_edit import SettingsEdit
    from lucid.harnesses.connection import Connection, ConnectRequest
    from lucid.harnesses.transcripts import BrainPlace, Transcript
    from lucid.harnesses.write_queue import Step

_SETTINGS = """\
# A Hermes Agent home: MEMORY and USER take their limits from its config.yaml.
hermes = true
"""


class Hermes(Adapter):
    title = "Hermes"
    program = "hermes"
    rank = 10
    files = (
        AgentFile("memories/MEMORY.md", "MEMORY", "agent", format="delimited", own_audience=False),
        AgentFile("memories/USER.md", "USER", "user", format="delimited", own_audience=False),
    )
    settings_files = (CONFIG_FILE,)
    cuts_prompt = False
    wants_constraints_first = True
    flat_skill_archive = True
    write_queue = "pending/memory"
    stray_files = ("pending/**/*.json*",)
    out_of_reach = "Hermes's state.db, sessions/ and logs/, which hold its conversations"
    routine_note = "This applies from Hermes's next conversation."
    connect_note = (
        "Hermes does not read ARCHIVE: `lucid connect hermes --recall-only` lets it search there."
    )
    connect_summary = "recall, tidying"
    connect_gain = "Hermes does not read ARCHIVE. This change to its settings lets it search there."

    def discover(self) -> Iterator[Memory]:
        home = home_folder.default_home()
        if (home / "memories").is_dir():
            yield Memory("Hermes Agent", home)
        for memories in sorted(home.glob("profiles/*/memories")):
            yield Memory(f"Hermes profile {memories.parent.name}", memories.parent)

    def recognise(self, folder: Path) -> Recognised | None:
        is_home = home_folder.is_hermes_home(folder)
        return Recognised("a Hermes Agent home", _SETTINGS) if is_home else None

    def is_home(self, root: Path) -> bool:
        if not (root / "memories").is_dir():
            return False
        return (root / CONFIG_FILE).exists() or home_folder.is_usual_place(root)

    def file_of(self, spec: StoreSpec, in_use: bool) -> AgentFile | None:
        return next((file for file in self.files if in_use and file.path == spec.path), None)

    def store_limits(self, root: Path) -> Mapping[str, int]:
        return read_config(root).limits

    def switched_off(self, root: Path) -> set[str]:
        return DEFAULT_LIMITS.keys() - read_config(root).enabled

    def configure(self, harness: Harness, root: Path, stores: Mapping[str, StoreSpec]) -> Harness:
        if harness.in_use:
            return harness._replace(limits=self.store_limits(root), preloaded=(*DEFAULT_LIMITS,))
        limits = {name: stores[name].limit or usual for name, usual in DEFAULT_LIMITS.items()}
        return harness._replace(limits=limits)

    def lay_out(self, request: Request) -> Prompt:
        from lucid.harnesses.hermes.layout import lay_out

        return lay_out(request, blocked={})

    def preview(self, request: Request, root: Path, asides: bool) -> Prompt:
        if not (request.harness.in_use or request.folder):
            from lucid.harnesses.hermes.layout import mere_preview

            return mere_preview(request, root, asides)
        from lucid.harnesses.hermes.session import whole_prompt

        home = home_folder.default_home() if request.folder else root
        return whole_prompt(request, home, asides)

    def context_files(self, project: "Project") -> Iterator[ContextFile]:
        if home := home_folder.home_for(project.folder):
            from lucid.harnesses.hermes.session import listed_files

            yield from listed_files(home, project.folder)

    def check_project(self, project: "Project") -> Iterator[Finding]:
        if home := home_folder.home_for(project.folder):
            from lucid.harnesses.hermes.session import findings

            yield from findings(home, project.folder)

    def skill_usage(self, root: Path) -> Mapping[str, Any]:
        return read_json_settings(root / home_folder.USAGE_FILE)

    def scheduled_jobs(self, root: Path) -> str:
        return (read_if_there(root / "cron" / "jobs.json") or b"").decode(errors="replace")

    def record_archiving(self, root: Path, archived: Mapping[str, bool]) -> None:
        from lucid.harnesses.hermes.curator import record_archiving

        record_archiving(root, archived)

    def transcripts(self, place: "BrainPlace") -> "Iterator[Transcript]":
        from lucid.harnesses.hermes.transcripts import transcripts

        return transcripts(place)

    def skill_origins(self, root: Path, files: Mapping[str, Path]) -> Mapping[str, str]:
        from lucid.harnesses.hermes.curator import skill_origins

        return skill_origins(root, self.skill_usage(root))

    def is_as_shipped(self, root: Path, name: str, folder: Path) -> bool:
        from lucid.harnesses.hermes.curator import is_as_shipped

        return is_as_shipped(root, name, folder)

    def switch_skills(
        self, project: "Project", switches: Sequence[SkillSwitch]
    ) -> "list[SettingsEdit]":
        from lucid.harnesses.hermes.config_edits import switch_edit

        return [switch_edit(project.folder, switches)]

    def one_shot(self, request: OneShot) -> Command:
        # It has no option for no tools, but this toolset is empty.
        arguments = ["chat", "-Q", "-t", "context_engine", "--ignore-rules", "--source", "tool"]
        if request.model:
            arguments.append(f"--model={request.model}")
        # The variable keeps out hooks, plugins and MCP servers. The option of that name would also
        # drop the settings that name the user's provider.
        environment = {"HERMES_SAFE_MODE": "1"}
        if self.is_home(request.root):
            environment["HERMES_HOME"] = str(request.root)
        return Command([*arguments, "-q", request.prompt], environment=environment)

    def parse_write(self, data: bytes) -> "tuple[str, list[Step]]":
        from lucid.harnesses.hermes.pending_writes import parse_write

        return parse_write(data)

    def erased(self, data: bytes, erasure: Erasure, marker: str) -> bytes | None:
        from lucid.harnesses.hermes.pending_writes import erased_write

        return erased_write(data, erasure, marker)

    def notes_on(
        self, root: Path, change: Change, before: Snapshot, after: Snapshot
    ) -> Iterator[str]:
        from lucid.harnesses.hermes.layout import blocked_notes

        yield from blocked_notes(root, change, after)
        if any(before.stores[name].files != after.stores[name].files for name in DEFAULT_LIMITS):
            yield self.routine_note
        if after.stores["ARCHIVE"].facts and not before.stores["ARCHIVE"].facts:
            from lucid.harnesses.hermes.config_edits import is_connected

            with suppress(LucidError, OSError):  # an offer is no reason to refuse the write
                if not is_connected(root):
                    yield self.connect_note

    def check(self, root: Path, snapshot: Snapshot) -> Iterator[Finding]:
        from lucid.harnesses.hermes.layout import blocked_findings

        if problem := read_config(root).problem:
            yield Finding("config", f"{problem}; Hermes's default limits apply", True)
        yield from blocked_findings(root, snapshot)

    def connect(self, request: "ConnectRequest") -> "Connection":
        from lucid.harnesses.hermes.config_edits import connection

        home = request.root if request.in_use else home_folder.default_home()
        return connection(home, request, request.harness or self.name)

    def disconnect(self, root: Path | None) -> "Connection":
        from lucid.harnesses.hermes.config_edits import disconnection

        return disconnection(root or home_folder.default_home())
