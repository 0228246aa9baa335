"""Claude Code's hook protocol: the events that it sends, and the replies that it takes."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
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


# Claude Code files these under the user, though it or a subagent wrote them.
_NOT_TYPED = ("isMeta", "isSidechain", "isCompactSummary", "toolUseResult")


def user_turns(transcript: Path) -> Iterator[str]:
    """Yield what the person typed in a session."""
    if not transcript.is_file():  # a session with no prompt leaves none
        return
    with transcript.open(encoding="utf-8-sig", errors="replace") as lines:
        for line in lines:
            with suppress(ValueError, RecursionError):  # a killed session's last line is cut
                yield from _texts(json.loads(line))


def _is_typed(record: dict[Any, Any]) -> bool:
    """Return whether a person wrote the turn, and not Claude Code, an agent or a script."""
    if any(map(record.get, _NOT_TYPED)):
        return False
    match record:
        case {"origin": {"kind": kind}} if kind != "human":
            return False
        case {"promptSource": str(source)}:
            return source == "typed"
        case {"entrypoint": str(entrypoint)}:  # of versions that do not record a prompt's source
            return not entrypoint.startswith("sdk")
    return True


def _texts(record: object) -> Iterator[str]:
    match record:
        case {"type": "user", "message": {"content": content}, **rest} if _is_typed(rest):
            for block in content if isinstance(content, list) else [content]:
                match block:
                    case str(text) | {"type": "text", "text": str(text)}:
                        yield text
