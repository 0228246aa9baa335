"""The entry point for OpenClaw, whose memory is a workspace of Markdown files."""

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
    Memory,
    OneShot,
    Recognised,
    SkillSwitch,
)
from lucid.harnesses.openclaw import workspace_files
from lucid.model import Harness, LucidError, StoreSpec
from lucid.prompt.loaded_files import check_readable
from lucid.prompt.parts import Prompt, Request

if TYPE_CHECKING:
    from lucid.git.project import Project
    from lucid.harnesses.config_edit import SettingsEdit
    from lucid.harnesses.connection import Connection, ConnectRequest
    from lucid.harnesses.transcripts import BrainPlace, Transcript


class OpenClaw(Adapter):
    title = "OpenClaw"
    program = "openclaw"
    rank = 90  # any folder with a MEMORY.md passes for its workspace
    files = (
        AgentFile("MEMORY.md", "MEMORY", "agent", own_audience=False),
        AgentFile("USER.md", "USER", "user", own_audience=False),
    )
    connect_summary = "recall, tidying"
    connect_gain = "This change to its settings lets OpenClaw search the archive."

    def discover(self) -> list[Memory]:
        return [Memory(f"OpenClaw {root.name}", root) for root in workspace_files.workspaces()]

    def recognise(self, folder: Path) -> Recognised | None:
        if not self.is_home(folder):
            return None
        return Recognised("an OpenClaw workspace", self.settings_for(self.files))

    def scheduled_jobs(self, root: Path) -> str:
        if not self.is_home(root):
            return ""
        from lucid.harnesses.openclaw.transcripts import scheduled_jobs

        return scheduled_jobs(workspace_files.agent_of(root).state)

    def is_home(self, root: Path) -> bool:
        return workspace_files.is_workspace(root)

    def configure(self, harness: Harness, root: Path, stores: Mapping[str, StoreSpec]) -> Harness:
        from lucid.harnesses.openclaw import layout

        return harness._replace(limits=layout.limits(_workspace_of(root, stores["MEMORY"])))

    def lay_out(self, request: Request) -> Prompt:
        from lucid.harnesses.openclaw import layout

        return layout.lay_out(request)

    def preview(self, request: Request, root: Path, asides: bool) -> Prompt:
        from lucid.harnesses.openclaw import layout

        check_readable(request)
        workspace = _workspace_of(root, request.snapshot.stores["MEMORY"].spec)
        if request.folder:  # it is the same in any project
            if not (known := workspace_files.workspaces()):
                raise LucidError("OpenClaw has no workspace on this machine")
            workspace = known[0]
        return layout.preview(request._replace(folder=workspace), workspace)

    def context_files(self, project: "Project") -> Iterator[ContextFile]:
        if workspace_files.is_surely_workspace(project.folder):
            from lucid.harnesses.openclaw import layout

            yield from (delivery.listed for delivery in layout.deliveries(project.folder))

    def check_project(self, project: "Project") -> Iterator[Finding]:
        if workspace_files.is_surely_workspace(project.folder):
            from lucid.harnesses.openclaw import layout

            yield from layout.settings_findings(project.folder)
            for delivery in layout.deliveries(project.folder):
                yield from delivery.findings

    def connect(self, request: "ConnectRequest") -> "Connection":
        from lucid.harnesses.openclaw.config_edits import connection

        return connection(request, request.harness or (self.name if request.in_use else "default"))

    def disconnect(self, root: Path | None) -> "Connection":
        from lucid.harnesses.openclaw.config_edits import disconnection

        return disconnection(root)

    def transcripts(self, place: "BrainPlace") -> "Iterator[Transcript]":
        from lucid.harnesses.openclaw.transcripts import transcripts

        return transcripts(place)

    def skill_origins(self, root: Path, files: Mapping[str, Path]) -> Mapping[str, str]:
        receipts = {name: file.parent / ".clawhub/origin.json" for name, file in files.items()}
        return {name: "installed" for name, receipt in receipts.items() if receipt.is_file()}

    def switch_skills(
        self, project: "Project", switches: Sequence[SkillSwitch]
    ) -> "list[SettingsEdit]":
        from lucid.harnesses.openclaw.config_edits import switch_edit

        return [switch_edit(project.folder, switches)]

    def one_shot(self, request: OneShot) -> Command:
        arguments = ["infer", "model", "run", "--json", "--prompt", request.prompt]
        if request.model:
            arguments.append(f"--model={request.model}")
        return Command(arguments)

    def one_shot_answer(self, printed: str) -> str:
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            result = json.loads(printed)
            if "error" in result:
                raise LucidError(str(result["error"]["message"]))
            return "".join(output["text"] for output in result["outputs"])
        return printed


def _workspace_of(root: Path, memory: StoreSpec) -> Path:
    return Path(memory.location or root / memory.path).parent
