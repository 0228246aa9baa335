"""Reads OpenClaw's conversations and scheduled jobs, from its databases or its older files."""

import json
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from lucid.harnesses import file_writes
from lucid.harnesses.file_writes import Write
from lucid.harnesses.openclaw.workspace_files import state_folders
from lucid.harnesses.transcripts import (
    MAX_RECORD_BYTES,
    BrainPlace,
    Database,
    Event,
    JsonLines,
    Stamp,
    Transcript,
    object_in,
    seconds,
    texts_of,
    zstd,
)
from lucid.storage.checkouts import real_path

# OpenClaw files these under the user.
_PROMPT = re.compile(
    r"Read HEARTBEAT\.md|A new session was started|System: \["
    r"|(?:\[[^\]\n]*\] )?\[(?:OpenClaw heartbeat|cron:|Subagent |Inter-session|System Message)"
)
_NOTICE = "Pre-compaction memory flush"
_ADDED = re.compile(
    r"(?s)<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>.*?(?:<<<END_OPENCLAW_INTERNAL_CONTEXT>>>|\Z)"
    r"|(?:Conversation info|[A-Z][\w ]{0,40} \(untrusted[^)\n]*\))[^\n]*\n```json\n.*?\n```"
    r"|\A(?:System: \[[^\n]*\n)+\n"
)
_COLD = "session_transcript_cold_archives"
_CUT_SHORT = re.compile(r"(?i)\[[^\]\n]*(?:offset=|truncated)")


def transcripts(place: BrainPlace) -> Iterator[Transcript]:
    """Yield the transcripts of every agent that may work in a workspace with one of the stores."""
    workspaces = {store.parent for store in place.stores if store.name in ("MEMORY.md", "USER.md")}
    workspaces = {folder for folder in workspaces if folder.name not in ("memories", "memory")}
    folders = {*map(real_path, state_folders()), *(folder.parent for folder in workspaces)}
    for agent in (a for state in folders for a in state.glob("agents/*")) if workspaces else ():
        yield _Agent(agent / "agent/openclaw-agent.sqlite", workspaces)
        for pattern in ("sessions/*.jsonl", "sessions/*.jsonl.reset.*"):
            paths = (path for path in agent.glob(pattern) if ".trajectory" not in path.name)
            yield from (_SessionFile(path, workspaces) for path in paths)


def scheduled_jobs(state: Path) -> str:
    """Return the text of the jobs under OpenClaw's own folder, or nothing if they are unknown."""
    texts = []
    with suppress(OSError):  # where versions before 2026.6 keep them
        texts.append((state / "cron" / "jobs.json").read_text("utf-8", "replace"))
    with suppress(OSError, sqlite3.Error):
        statement = "SELECT job_id, name, job_json FROM cron_jobs ORDER BY job_id"
        rows = Database(state / "state" / "openclaw.sqlite").query(statement)
        texts.append(repr([tuple(row) for row in rows]))
    return "".join(texts)


class _Events(Transcript):
    """The events, which have the same shape in both kinds of file."""

    def __init__(self, path: Path, workspaces: set[Path]) -> None:
        super().__init__(path)
        self._workspaces = workspaces
        self._read: dict[str, str] = {}  # by path: what the agent last saw the file to hold

    def describe(self, first: dict[str, Any]) -> bool:
        """Take a session's first event, and return whether it ran in one of the workspaces."""
        self._read, self.started = {}, seconds(first.get("timestamp"))
        folder = first.get("cwd")
        if not folder or not os.path.isdir(folder):  # the state may have been copied here
            state, agent = self.path.parents[3], self.path.parents[1].name
            folder = state / ("workspace" if agent == "main" else f"workspace-{agent}")
        self.folder = str(real_path(folder))
        return Path(self.folder) in self._workspaces

    def events_in(self, record: Any) -> Iterator[Event]:
        if record["type"] != "message":
            return
        message = record["message"]
        self.time = seconds(record.get("timestamp") or message.get("timestamp"))
        text = "\n".join(texts_of(message.get("content")))
        if message["role"] == "user":
            text = _ADDED.sub("", text).strip()
            sender = (message.get("provenance") or {}).get("kind", "external_user")
            if not text.startswith(_NOTICE):
                is_persons = sender == "external_user" and not _PROMPT.match(text)
                yield from self.turn(text) if is_persons else [Event("prompt", text)]
        elif message["role"] == "assistant":
            if text:
                yield Event("agent", text)
            for block in message["content"] if isinstance(message["content"], list) else ():
                if block["type"] == "toolCall":
                    self.calls[block.get("id")] = (block["name"], block["arguments"])
        elif (call := message.get("toolCallId")) in self.calls:
            tool, given = self.calls.pop(call)
            details = object_in(message.get("details"))
            has_failed = message.get("isError") or details.get("status") == "error"
            if not has_failed and details.get("changed") is not False:
                yield from self._done(call, tool, object_in(given), text, details)

    def _done(self, call: str, tool: str, given: Any, text: str, details: Any) -> list[Event]:
        file = os.path.join(self.folder, given.get("path") or given.get("file_path") or "")
        file = file.replace(f"{self.folder}/~", "~", 1)
        if tool == "read":
            is_whole = not (given.get("offset") or given.get("limit") or _CUT_SHORT.search(text))
            if is_whole and file_writes.may_be_memory(file):
                self._read[file] = text
            skill = file_writes.skill_read(file)
            return [Event("skill", skill, call)] if skill else []
        before, writes = self._read.pop(file, None), file_writes.from_lucid_tool(tool, given)
        if tool in ("write", "edit") and details.get("patch"):
            writes = [file_writes.from_diff(file, details["patch"])]
        elif tool == "write":
            before = "" if details.get("created") or text.startswith("Appended") else before
            writes = [file_writes.from_versions(file, before, given["content"])]
        elif tool == "edit":
            for edit in given.get("edits") or [given]:
                old = edit.get("oldText") or edit.get("old_string", "")
                new = edit.get("newText") or edit.get("new_string", "")
                writes.append(Write(file, "fragment", old, new))
        elif tool == "apply_patch":
            self._read, writes = {}, file_writes.from_patch(given["input"])
        elif tool == "exec" and details.get("exitCode") == 0 and not given.get("workdir"):
            self._read, writes = {}, list(file_writes.from_command(given["command"]))
        return self.writes(call, writes)


class _Agent(_Events, Database):
    def _has(self, table: str) -> bool:
        return bool(self.query("SELECT 1 FROM sqlite_master WHERE name = ?", table))

    def parts(self) -> dict[str, Stamp]:
        if self._has(_COLD) and self.query(f"SELECT 1 FROM {_COLD} LIMIT 1"):
            self.unread = "only the sessions that OpenClaw has put in cold storage"
        statement = "SELECT session_id, count(*), max(rowid) FROM transcript_events GROUP BY 1"
        return {session: Stamp(count, last) for session, count, last in self.query(statement)}

    def begin(self, part: str) -> bool:
        about: dict[str, Any] = {}
        if self._has("session_windows"):
            for row in self.query("SELECT * FROM session_windows WHERE session_id = ?", part):
                about = dict(row)
        unattended = re.search(r":(cron|subagent|hook):", about.get("session_key") or "")
        self.session, self.is_typed = part, not unattended
        self.platform = unattended[1] if unattended else about.get("channel") or ""
        statement = "SELECT * FROM transcript_events WHERE session_id = ? ORDER BY seq LIMIT 1"
        return any(self.describe(object_in(_text(row))) for row in self.query(statement, part))

    def records(self, part: str, start: int) -> Iterator[tuple[int, Any]]:
        return self.rows("transcript_events", "seq", part, start)

    def events_in(self, record: Any) -> Iterator[Event]:
        return super().events_in({"timestamp": record["created_at"]} | json.loads(_text(record)))


def _text(row: Any) -> str:
    """Return an event's JSON, or "" if it is damaged."""
    if row["event_json"] is not None:
        return str(row["event_json"])
    try:
        data = zstd().ZstdDecompressor().decompress(row["event_zstd"], MAX_RECORD_BYTES)
    except zstd().ZstdError:
        return ""
    return str(data, "utf-8", "replace")


class _SessionFile(_Events, JsonLines):
    def begin(self, part: str) -> bool:
        self.session = self.path.name.partition(".jsonl")[0]
        return self.describe(next(self.header(), {}))
