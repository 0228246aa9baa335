"""Reading what the user typed from a Claude Code transcript, which is one JSON record a line."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

# Claude Code files these under the user, though it or a subagent wrote them.
_NOT_TYPED = ("isMeta", "isSidechain", "isCompactSummary", "toolUseResult")


def user_turns(transcript: Path) -> Iterator[str]:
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
