"""Reading what the user typed from a Claude Code transcript, which is one JSON record a line."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

# Claude Code files these under the user, though it or a subagent wrote them.
_NOT_TYPED = ("isMeta", "isSidechain", "isCompactSummary", "toolUseResult")


def user_turns(transcript: Path) -> Iterator[str]:
    if not transcript.is_file():  # a session with no prompt leaves none
        return
    with transcript.open(encoding="utf-8-sig", errors="replace") as lines:
        for line in lines:
            with suppress(ValueError, RecursionError):  # a killed session's last line is cut
                # Command output and notices come wrapped in a tag.
                yield from (t for t in _texts(json.loads(line)) if not t.lstrip().startswith("<"))


def _texts(record: object) -> Iterator[str]:
    match record:
        case {"type": "user", "message": {"content": content}, **rest} if not any(
            map(rest.get, _NOT_TYPED)
        ):
            for block in content if isinstance(content, list) else [content]:
                match block:
                    case str(text) | {"type": "text", "text": str(text)}:
                        yield text
