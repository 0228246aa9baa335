"""Reads Hermes's conversations: those in `state.db`, and the older files in `sessions/`."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lucid.harnesses import file_writes
from lucid.harnesses.file_writes import Write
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
)
from lucid.model import LucidError, digest

_UNATTENDED = ("cron", "subagent", "curator", "tool", "webhook")
_STRUCTURED = "\0json:"
# Hermes files all of these under the user. The first kind begins a turn of its own, and the second
# goes on with the user's.
_PROMPT = re.compile(r"\[(?:IMPORTANT|SYSTEM): (?!The user has invoked)")
_NOTICE = re.compile(
    r"\[(?:CONTEXT (?:COMPACTION|SUMMARY)|PRIOR CONTEXT|System:|Your active task list)"
    r"|Review the conversation above|You've reached the maximum number|You just executed tool calls"
)
_BEFORE_WORDS = re.compile(
    r"(?s)\A(?:.*--- END OF CONTEXT SUMMARY[^\n]*|.*\n\[New message\]\n"
    r"|(?:\[(?:System note|Replying to):.*?\](?:\n|\Z)\s*)+)"
)
_INVOKED = re.compile(r'\[(?:IMPORTANT|SYSTEM): The user has invoked the "([^"]+)"')
_BESIDE_SKILL = re.compile(r"(?s)alongside the skill invocation: (.*?)(?:\n\n\[Runtime note:|\Z)")


def transcripts(place: BrainPlace) -> Iterator[Transcript]:
    """Yield the transcripts of each home whose memory is a store."""
    for home in {store.parent.parent for store in place.stores if store.parent.name == "memories"}:
        yield _State(home / "state.db", home)
        yield from (_Log(path, home) for path in home.glob("sessions/*.jsonl"))
        yield from (_Snapshot(path, home) for path in home.glob("sessions/session_*.json"))


class _Messages(Transcript):
    """The messages, which have the same shape in all three kinds of file."""

    def __init__(self, path: Path, home: Path) -> None:
        super().__init__(path)
        self._home = home

    def describe(self, session: object, platform: object, started: object) -> None:
        self.session, self.platform = str(session), str(platform or "")
        self.started = seconds(started)
        self.is_typed = self.platform not in _UNATTENDED

    def events_in(self, record: Any) -> Iterator[Event]:
        self.time, content = seconds(record.get("timestamp")), record.get("content")
        if record["role"] == "tool":
            if (call := record.get("tool_call_id")) in self.calls:
                yield from self._done(call, *self.calls.pop(call), content)
            return
        if isinstance(content, str) and content.startswith(_STRUCTURED):
            content = json.loads(content.removeprefix(_STRUCTURED))
        text = "\n".join(texts_of(content))
        if record["role"] == "user":
            yield from self._said(text)
        elif record["role"] == "assistant":
            if text and not _NOTICE.match(text):
                yield Event("agent", text)
            calls = record.get("tool_calls") or []
            for call in json.loads(calls) if isinstance(calls, str) else calls:
                function = call.get("function", call)
                self.calls[call.get("id")] = (function["name"], function.get("arguments"))

    def _said(self, text: str) -> Iterator[Event]:
        text = _BEFORE_WORDS.sub("", text).strip()
        names = _INVOKED.findall(text)
        if _NOTICE.match(text):
            return
        yield from (Event("skill", name, digest(self.session + text)) for name in names)
        if _PROMPT.match(text):
            yield Event("prompt", text)
        elif _INVOKED.match(text):
            yield from self.turn(" ".join([f"/{names[0]}", *_BESIDE_SKILL.findall(text)[-1:]]))
        else:
            yield from self.turn(text)

    def _done(self, call: str, tool: str, given: object, content: object) -> list[Event]:
        if not tool.endswith(
            ("memory", "skill_view", "write_file", "patch", "terminal", "remember")
        ):
            return []
        arguments, result = object_in(given), object_in(content)
        if not arguments or not result or result.get("error") or result.get("success") is False:
            return []
        if tool == "skill_view":
            name = result.get("name") or arguments["name"]
            return [] if arguments.get("file_path") else [Event("skill", name, call)]
        return self.writes(call, self._written(tool, arguments, result))

    def _written(self, tool: str, given: dict[str, Any], result: dict[str, Any]) -> Iterator[Write]:
        file = result.get("resolved_path") or given.get("path", "")
        if tool == "memory" and "already exists" not in result.get("message", ""):
            store = "USER.md" if given.get("target") == "user" else "MEMORY.md"
            file, waits = str(self._home / "memories" / store), bool(result.get("staged"))
            for step in given.get("operations") or [given]:
                old = step.get("old_text") if step.get("action") != "add" else ""
                new = step.get("content") if step.get("action") != "remove" else ""
                is_quiet = step is not given and not old  # a batch does not report a repeat
                yield Write(file, "addition" if is_quiet else "entry", old or "", new or "", waits)
        elif tool == "write_file" and file:
            yield file_writes.from_versions(file, None, given["content"])
        elif tool == "patch" and given.get("patch"):
            yield from file_writes.from_patch(given["patch"])
        elif tool == "patch" and file:
            yield Write(file, "fragment", given["old_string"], given["new_string"])
        elif tool == "terminal" and result.get("exit_code") == 0 and not given.get("workdir"):
            yield from file_writes.from_command(given["command"])
        yield from file_writes.from_lucid_tool(tool, given)


class _State(_Messages, Database):
    def parts(self) -> dict[str, Stamp]:
        rows = self.query("SELECT session_id, count(*), max(id) FROM messages GROUP BY session_id")
        return {session: Stamp(count, last) for session, count, last in rows}

    def begin(self, part: str) -> bool:
        rows = self.query("SELECT * FROM sessions WHERE id = ?", part)
        session = dict(rows[0]) if rows else {}
        self.describe(part, session.get("source"), session.get("started_at"))
        self.is_typed &= "_delegate_from" not in object_in(session.get("model_config"))
        return True

    def records(self, part: str, start: int) -> Iterator[tuple[int, Any]]:
        return self.rows("messages", "id", part, start)


class _Log(_Messages, JsonLines):
    def begin(self, part: str) -> bool:
        first = next(self.header(), {})
        # Its name starts with the time, as in 20270102_153000_1a2b3c.
        started = self.path.stem[:15].replace("_", "T")
        self.describe(self.path.stem, first.get("platform"), started)
        return True


class _Snapshot(_Messages):
    """A whole conversation as one JSON value. Only the time of its last turn is known."""

    is_whole = True

    def begin(self, part: str) -> bool:
        if self.path.stat().st_size > MAX_RECORD_BYTES:
            raise LucidError(f"it is over the limit of {MAX_RECORD_BYTES >> 20} MB")
        return True

    def records(self, part: str, start: int) -> Iterator[tuple[int, Any]]:
        saved = json.loads(self.path.read_bytes())
        session = saved.get("session_id") or self.path.stem.removeprefix("session_")
        self.describe(session, saved.get("platform"), saved.get("session_start"))
        messages = saved["messages"]
        turns = (at for at, message in enumerate(messages) if message.get("role") == "user")
        last_turn = max(turns, default=0)  # the file was written as this one ended
        for message in messages[last_turn:]:
            message.setdefault("timestamp", saved.get("last_updated"))
        return enumerate(messages)
