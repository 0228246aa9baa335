"""Reads Claude Code's conversations: a file for each session, and one for each subagent."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lucid.harnesses import file_writes
from lucid.harnesses.claude_code.home_folder import claude_home, folder_name, memory_folder
from lucid.harnesses.file_writes import Write
from lucid.harnesses.transcripts import BrainPlace, Event, JsonLines, Transcript, seconds, texts_of
from lucid.storage.checkouts import real_path

_SPOKEN = ("user", "assistant", "attachment")  # other types repeat these
_NOT_TYPED = ("isMeta", "isCompactSummary", "toolUseResult")
_ADDED = re.compile(
    r"(?s)<(system-reminder|ide_\w+|local-command-\w+|bash-std\w+|task-notification)>.*?</\1>"
    r"|\A\[Request interrupted.*|\AThis session is being continued from a previous.*"
)
_COMMAND = re.compile(r"(?s)\A(?:<command-message>.*?>\s*)?<command-name>/?([^<]+)</command-name>")
_ARGUMENTS = re.compile(r"(?s)<command-args>(.*?)</command-args>")


def transcripts(place: BrainPlace) -> Iterator[Transcript]:
    """Yield the sessions that may be the project's, or those of a memory folder that is a store."""
    memories = (folder for store in place.stores for folder in (store, store.parent))
    own = {f.parent for f in memories if (f.name, f.parent.parent.name) == ("memory", "projects")}
    projects = real_path(claude_home()) / "projects"
    if place.project:
        own.add(projects / folder_name(place.project))
    # A session in a subfolder or a worktree is filed under that folder's name.
    for folder in {*own, *projects.glob("*")} if own else ():
        # One listing serves for both, as a project may have thousands of sessions.
        _, sessions, names = next(os.walk(folder), ("", [], []))
        paths = [folder / name for name in names if name.endswith(".jsonl")]
        for session in sessions:
            paths += (folder / session / "subagents").rglob("agent-*.jsonl")
        yield from (_Session(path, place, folder, own) for path in paths)


class _Session(JsonLines):
    def __init__(self, path: Path, place: BrainPlace, filed_in: Path, own: set[Path]) -> None:
        super().__init__(path)
        self._place, self._filed_in, self._own = place, filed_in, own
        self._command = ""  # the last one that the user typed, which may turn out to be a skill

    def begin(self, part: str) -> bool:
        self.session = self.path.relative_to(self._filed_in).parts[0].removesuffix(".jsonl")
        first = next((record for record in self.header() if record.get("cwd")), {})
        if first.get("isSidechain"):  # older versions keep a subagent's file beside its parent's
            self.session = first.get("sessionId", self.session)
        # A fork repeats its origin's records with their times, but its first record is its own.
        times = (record["timestamp"] for record in self.header() if "timestamp" in record)
        self.started, start = seconds(next(times, "")), first.get("cwd", "")
        if start and self._place.project:  # two projects' names can come out the same in dashes
            return self._place.includes(Path(start))
        shares_memory = bool(start) and real_path(memory_folder(Path(start)).parent) in self._own
        return self._filed_in in self._own or shares_memory

    def events_in(self, record: Any) -> Iterator[Event]:
        is_copy = record.get("requestSessionId", self.session) != self.session
        if record["type"] not in _SPOKEN or is_copy or record.get("forkedFrom"):
            return
        self.time, self.folder = seconds(record.get("timestamp")), record.get("cwd", self.folder)
        self.platform = record.get("entrypoint", self.platform)
        self.is_typed = not record.get("isSidechain") and "subagents" not in self.path.parts[-3:]
        if record["type"] == "attachment":
            queued = record["attachment"]  # what the user typed while the agent was at work
            is_plain = queued.get("commandMode") == "prompt" and not queued.get("isMeta")
            if queued.get("type") == "queued_command" and is_plain and not self.calls:
                yield from self._said(queued, queued["prompt"])
            return
        content = record["message"]["content"]
        for block in content if isinstance(content, list) else ():
            if block["type"] == "tool_use":
                self.calls[block["id"]] = (block["name"], block["input"])
            elif block["type"] == "tool_result" and (call := block["tool_use_id"]) in self.calls:
                tool, arguments = self.calls.pop(call)
                if not block.get("is_error"):
                    yield from self._done(call, tool, arguments, record.get("toolUseResult"), block)
        if record["type"] == "assistant":
            yield from (Event("agent", text) for text in texts_of(content))
        else:
            yield from self._said(record, content)

    def _said(self, record: dict[str, Any], content: object) -> Iterator[Event]:
        text = _ADDED.sub("", "\n".join(texts_of(content))).strip()
        if self._command and text.startswith("Base directory for this skill"):
            yield Event("skill", self._command, record.get("uuid", str(self.time)))
        self._command = ""
        if any(map(record.get, _NOT_TYPED)):
            return
        is_persons = (record.get("origin") or {}).get("kind", "human") == "human"
        self.is_typed &= is_persons and record.get("promptSource") != "system"
        if command := _COMMAND.match(text):
            self._command = command[1]
            text = " ".join([f"/{command[1]}", *_ARGUMENTS.findall(text)]).strip()
        yield from self.turn(text)

    def _done(self, call: str, tool: str, given: Any, result: Any, block: Any) -> list[Event]:
        if tool == "Skill":
            return [Event("skill", given["skill"], call)]
        if tool == "Bash":
            return self.writes(call, file_writes.from_command(given["command"]))
        if tool not in ("Write", "Edit", "MultiEdit"):
            return self.writes(call, file_writes.from_lucid_tool(tool, given))
        file, result = given["file_path"], result if isinstance(result, dict) else {}
        if not file_writes.may_be_memory(file):
            return []
        # The folder may have been copied here from another home.
        _, is_own, name = file.partition(f"/projects/{self._filed_in.name}/memory/")
        file = str(self._filed_in / "memory" / name) if is_own else file
        if hunks := result.get("structuredPatch"):
            diff = "\n".join(line for hunk in hunks for line in hunk["lines"])
            return self.writes(call, [file_writes.from_diff(file, diff)])
        if tool == "Write":
            told = "".join(texts_of(block.get("content")))
            is_new = result.get("type") == "create" or told.startswith("File created")
            before = "" if is_new else result.get("originalFile")
            return self.writes(call, [file_writes.from_versions(file, before, given["content"])])
        edits = given.get("edits", [given])
        writes = (Write(file, "fragment", e["old_string"], e["new_string"]) for e in edits)
        return self.writes(call, writes)
