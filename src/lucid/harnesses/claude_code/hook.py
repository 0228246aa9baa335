"""Claude Code's hook protocol: the events that it sends, and the replies that it takes."""

import json
from typing import Any, Literal

from lucid.harnesses.base import HookEvent

_MOMENTS: dict[str, Literal["start", "prompt", "end"]] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "SessionEnd": "end",
}


def parse_event(data: bytes) -> HookEvent:
    """Return the event. It has no name if the data is not a JSON object."""
    try:
        event: dict[str, Any] = dict(json.loads(data.decode("utf-8-sig", "replace")))
    except (ValueError, TypeError, RecursionError):
        event = {}

    def field(key: str) -> str:
        # JSON can spell half of a surrogate pair, which no text can hold.
        value = event.get(key)
        return value.encode(errors="replace").decode() if isinstance(value, str) else ""

    name = field("hook_event_name")
    return HookEvent(
        name,
        _MOMENTS.get(name),
        session=field("session_id"),
        folder=field("cwd"),
        prompt=field("prompt"),
        transcript=field("transcript_path"),
    )


def reply(event: HookEvent, context: str, notice: str) -> dict[str, object]:
    """Return the JSON that gives `context` to Claude and shows `notice` to the person."""
    fields: dict[str, object] = {}
    if context and event.moment in ("start", "prompt"):
        fields["hookSpecificOutput"] = {"hookEventName": event.name, "additionalContext": context}
    if notice:
        fields["systemMessage"] = notice
    return fields
