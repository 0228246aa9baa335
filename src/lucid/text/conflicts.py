"""Finds the markers that git leaves in a file when a merge stops."""

import re

_END = re.compile(rb"^>{7} ", re.MULTILINE)
_START = re.compile(rb"^<{7} ", re.MULTILINE)
_FENCE = re.compile(rb"^[ \t]*(?:```|~~~)", re.MULTILINE)


def conflict_line(markdown: bytes) -> int | None:
    """Return the line on which the first conflict starts. One in a code block is an example."""
    fences = position = 0
    for start in _START.finditer(markdown):
        fences += len(_FENCE.findall(markdown, position, start.start()))
        position = start.start()
        if fences % 2 == 0:
            is_whole = _END.search(markdown, position)
            return markdown.count(b"\n", 0, position) + 1 if is_whole else None
    return None
