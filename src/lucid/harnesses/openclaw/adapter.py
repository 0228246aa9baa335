"""The entry point for OpenClaw, and its prompt: past a cap, only a file's start and its end."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from lucid.harnesses.base import Adapter, AgentFile, Command, Memory, OneShot, Recognised
from lucid.harnesses.openclaw import workspace_files
from lucid.harnesses.openclaw.workspace_files import FILE_CAPS
from lucid.model import Harness, LucidError, StoreSpec
from lucid.prompt import loaded_files
from lucid.prompt.parts import Omission, Prompt, Request, Section, utf16_size

if TYPE_CHECKING:
    from lucid.harnesses.transcripts import Place, Transcript

_LEAST_ROOM = 64  # with less left of its total, OpenClaw skips a file


class OpenClaw(Adapter):
    title = "OpenClaw"
    program = "openclaw"
    rank = 90  # any folder with a MEMORY.md passes for its workspace
    files = (
        AgentFile("MEMORY.md", "MEMORY", "agent", own_audience=False),
        AgentFile("USER.md", "USER", "user", own_audience=False),
    )

    def discover(self) -> list[Memory]:
        return [Memory(f"OpenClaw {root.name}", root) for root in workspace_files.workspaces()]

    def recognise(self, folder: Path) -> Recognised | None:
        if not self.is_home(folder):
            return None
        return Recognised("an OpenClaw workspace", self.settings_for(self.files))

    def is_home(self, root: Path) -> bool:
        return workspace_files.is_workspace(root)

    def configure(self, harness: Harness, root: Path, stores: Mapping[str, StoreSpec]) -> Harness:
        memory = stores["MEMORY"]
        workspace = Path(memory.location or root / memory.path).parent
        return harness._replace(limits=workspace_files.limits(workspace))

    def lay_out(self, request: Request) -> Prompt:
        return _lay_out(request)

    def transcripts(self, place: "Place") -> "Iterator[Transcript]":
        from lucid.harnesses.openclaw.transcripts import transcripts

        return transcripts(place)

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


def _lay_out(request: Request) -> Prompt:
    markdown = [s for s in loaded_files.readable_stores(request) if s.spec.format == "markdown"]
    by_name = {store.spec.file_name: store for store in reversed(markdown)}
    loaded = [by_name[name] for name in FILE_CAPS if name in by_name]
    sections, notes, room = [], [], request.harness.limits[""]
    left_out: list[Omission] = []
    for store in loaded:
        name, text = store.spec.file_name, loaded_files.content_of(store).rstrip()
        size, cap = utf16_size(text), min(request.harness.limits.get(name, FILE_CAPS[name]), room)
        if size > cap or room < _LEAST_ROOM:
            head, marker, tail = _shortened(text, name, cap)
            why = f"OpenClaw has room for {cap:,} of the {size:,} characters of {name}"
            left_out += loaded_files.cut_from(store, len(head), len(text) - len(tail), why)
            notes += [f"{why}, and drops the middle."] if text else []
            text = head + marker + tail
        room -= utf16_size(text)
        if text:
            ids = loaded_files.shown_ids(store, left_out)
            sections.append(Section(store.spec.name, f"## {name}\n\n{text}", cap, size, ids))
    if instructions := by_name.get("AGENTS.md"):
        loaded.append(instructions)
        notes.append("OpenClaw also loads AGENTS.md, which is not shown here.")
    left_out += loaded_files.not_loaded(request, loaded, "OpenClaw")
    notes += loaded_files.expired_notes(request, loaded, "OpenClaw")
    return Prompt(request.harness, sections, left_out, notes)


def _shortened(text: str, name: str, cap: int) -> tuple[str, str, str]:
    """Return the start, the marker and the end. The marker's size changes those that it quotes."""
    units = text.encode("utf-16-le")
    for room in range(cap, 0, -1):
        head, tail = room * 3 // 4, room // 4
        marker = (
            f"\n\n[...truncated, read {name} for full content...]\n"
            f"…(truncated {name}: kept {head}+{tail} chars of {len(units) // 2})…\n\n"
        )
        if room + len(marker) <= cap:
            ends = (units[: 2 * head], units[len(units) - 2 * tail :])
            start, end = (part.decode("utf-16-le", "ignore") for part in ends)
            return start, marker, end
    return "", "", ""
