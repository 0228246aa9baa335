"""Adding and removing one value in a JSON text, while every other byte stays as it is."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from lucid.storage.disk import newline_of

Key = str | int
_DECODER = json.JSONDecoder()
_GAP = re.compile(r"[\s,:]*")


class _Member(NamedTuple):
    key: Key
    start: int
    value_start: int
    end: int


def _skip(text: str, at: int) -> int:
    gap = _GAP.match(text, at)
    return gap.end() if gap else at


def _members(text: str, opening: int) -> tuple[list[_Member], int]:
    """Those of the object or array that opens there, and where it closes."""
    members: list[_Member] = []
    at = _skip(text, opening + 1)
    while text[at] not in "]}":
        key, key_end = _DECODER.raw_decode(text, at) if text[opening] == "{" else (len(members), at)
        value_start = _skip(text, key_end)
        members.append(_Member(key, at, value_start, _DECODER.raw_decode(text, value_start)[1]))
        at = _skip(text, members[-1].end)
    return members, at


def _opening(text: str, path: Sequence[Key]) -> int:
    at = _skip(text, 0)
    for key in path:
        at = {member.key: member for member in _members(text, at)[0]}[key].value_start
    return at


def _margin(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip())]


def inserted(text: str, path: Sequence[Key], key: str | None, value: Any) -> str:
    """`value` at the end of the object (under `key`) or array at `path`, laid out as the rest."""
    opening, newline = _opening(text, path), newline_of(text)
    members, closing = _members(text, opening)
    indented = re.search(r"\n([ \t]+)\S", text)
    step, outer = indented[1] if indented else "  ", _margin(text, opening)
    label = "" if key is None else json.dumps(key) + ": "
    if members and "\n" not in text[opening : members[0].start]:
        new = ", " + label + json.dumps(value, ensure_ascii=False)
    else:
        margin = _margin(text, members[-1].start) if members else outer + step
        lines = (label + json.dumps(value, indent=step, ensure_ascii=False)).split("\n")
        new = "," * bool(members) + "".join(newline + margin + line for line in lines)
    if members:
        return text[: members[-1].end] + new + text[members[-1].end :]
    return text[: opening + 1] + new + newline + outer + text[closing:]


def removed(text: str, path: Sequence[Key]) -> str:
    opening = _opening(text, path[:-1])
    members, closing = _members(text, opening)
    at = max(index for index, member in enumerate(members) if member.key == path[-1])
    if len(members) == 1:
        return text[: opening + 1] + text[closing:]
    if at == 0:
        return text[: members[0].start] + text[members[1].start :]
    return text[: members[at - 1].end] + text[members[at].end :]
