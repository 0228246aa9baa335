"""Reads Codex's conversations, which it calls rollouts."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lucid.harnesses import file_writes
from lucid.harnesses.codex.settings import codex_home
from lucid.harnesses.transcripts import (
    BrainPlace,
    Event,
    JsonLines,
    Transcript,
    object_in,
    seconds,
    texts_of,
)
from lucid.model import LucidError

# Codex files these under the user.
_ADDED = re.compile(
    r"(?s)# AGENTS\.md instructions|<(\w+)[^>]*>.*</\1>\s*\Z|Another language model "
)
_SKILL = re.compile(r"<skill>\s*<name>([^<]+)</name>")
_REQUEST = "## My request for Codex:"  # an editor puts its open files before this
_SUCCEEDED = re.compile(
    r'(?m)^(?:Exit code: |Process exited with code )(\d+)|"exit_code": ?(\d+)|\ASuccess\. '
)


def transcripts(place: BrainPlace) -> Iterator[Transcript]:
    """Yield every rollout, as only its first line says which project it is of."""
    for folder in ("sessions", "archived_sessions") if place.project else ():
        paths = codex_home().glob(f"{folder}/**/rollout-*.jsonl*")
        yield from (_Rollout(path, place) for path in paths)


class _Rollout(JsonLines):
    def __init__(self, path: Path, place: BrainPlace) -> None:
        super().__init__(path)
        self._place = place

    def begin(self, part: str) -> bool:
        about = object_in(next(self.header(), {}).get("payload"))
        self.session, self.folder = str(about.get("id", self.path.stem)), str(about.get("cwd", ""))
        self.started = seconds(about.get("timestamp"))
        source = about.get("source", "")
        self.is_typed = isinstance(source, str)  # a subagent's source names its parent
        self.platform = source if self.is_typed else "subagent"
        if not self.folder and self.path.stat().st_size:
            raise LucidError("its first line does not say which project it is of")
        return bool(self.folder) and self._place.includes(Path(self.folder))

    def events_in(self, record: Any) -> Iterator[Event]:
        self.time, item = seconds(record.get("timestamp")), record.get("payload")
        if record["type"] == "turn_context":
            self.folder = item.get("cwd", self.folder)
        elif record["type"] == "event_msg":
            yield from self._changed(item.get("item", item))
        elif record["type"] != "response_item":
            return
        elif item["type"] == "message":
            yield from self._said(item["role"], texts_of(item["content"]))
        elif item["type"] in ("function_call", "custom_tool_call"):
            tool = item.get("namespace", "") + item["name"]
            self.calls[item["call_id"]] = (tool, item.get("input") or item.get("arguments"))
        elif item["type"].endswith("_call_output") and item.get("call_id") in self.calls:
            tool, given = self.calls.pop(item["call_id"])
            yield from self._done(item["call_id"], tool, given, "".join(texts_of(item["output"])))

    def _said(self, role: str, texts: list[str]) -> Iterator[Event]:
        if role == "assistant":
            yield from (Event("agent", text) for text in texts)
        elif role == "user":
            skills = filter(None, map(_SKILL.match, texts))
            yield from (Event("skill", skill[1], str(self.time)) for skill in skills)
            own = "\n".join(text for text in texts if not _ADDED.match(text))
            yield from self.turn(own.rpartition(_REQUEST)[2].strip())

    def _changed(self, item: dict[str, Any]) -> Iterator[Event]:
        """Yield the writes of Codex's own account of a patch, whichever tool applied it."""
        if item.get("type") not in ("FileChange", "patch_apply_end"):
            return
        call = item.get("call_id") or item["id"]
        if (item.get("success") or item.get("status") == "completed") and item.get("changes"):
            self.calls.pop(call, None)
            for file, change in item["changes"].items():
                whole = change.get("content", "")
                if change["type"] == "update":
                    write = file_writes.from_diff(file, change["unified_diff"])
                elif change["type"] == "add":
                    write = file_writes.from_versions(file, "", whole)
                else:
                    write = file_writes.from_versions(file, whole, "")
                yield from self.writes(call, [write])

    def _done(self, call: str, tool: str, given: str, output: str) -> Iterator[Event]:
        arguments = object_in(given)
        yield from self.writes(call, file_writes.from_lucid_tool(tool, arguments))
        status = _SUCCEEDED.search(output)
        if not status or int(status[1] or status[2] or 0):
            return
        if tool == "apply_patch":
            yield from self.writes(call, file_writes.from_patch(arguments.get("input", given)))
            return
        command = arguments.get("cmd") or arguments.get("command") or ""
        if isinstance(command, list):
            command = "\n".join(command) if command[0] == "apply_patch" else command[-1]
        skill = file_writes.skill_read(command)
        if skill and command.startswith(("cat ", "sed -n ")) and ">" not in command:
            yield Event("skill", skill, call)
        for write in file_writes.from_command(command):
            file = os.path.join(arguments.get("workdir") or "", write.file)
            yield from self.writes(call, [write._replace(file=file)])
