"""Edits to JSON and JSON5 text that leave every other byte, and every comment, where it is."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from lucid.model import LucidError
from lucid.storage.disk import newline_of
from lucid.storage.json5 import load_json5

Key = str | int
_DECODER = json.JSONDecoder()
_COMMENT = r"//[^\r\n]*+|/\*.*?\*/"
_GAP = re.compile(rf"(?:[\s,:]++|{_COMMENT})*+", re.DOTALL)
_TOKEN = re.compile(r""""(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'|[\w$.+-]++|.""", re.DOTALL)


class _Member(NamedTuple):
    key: Key
    start: int
    value_start: int
    end: int


def table_at(text: str, file: Path, keys: Sequence[str], is_json5: bool = False) -> dict[str, Any]:
    """Return the object that the keys lead to. Raise LucidError if the file has another shape."""
    try:
        value = (load_json5 if is_json5 else json.loads)(text if text.strip() else "{}")
    except (ValueError, RecursionError) as error:
        raise LucidError(
            f"{file} is not valid {'JSON5' if is_json5 else 'JSON'}: {error}"
        ) from None
    if not isinstance(value, dict):
        raise LucidError(f"{file} is not a JSON object")
    for key in keys:
        if not isinstance(value := value.get(key, {}), dict):
            raise LucidError(f"{key} in {file} is not a JSON object")
    return value


def with_table(text: str, keys: Sequence[str]) -> str:
    """Return the text with an object at `keys`, and at each key on the way there."""
    text = text if text.strip() else "{}\n"
    for depth, key in enumerate(keys):
        members, _ = _members(text, _opening(text, keys[:depth]))
        if all(member.key != key for member in members):
            text = inserted(text, keys[:depth], key, {})
    return text


def with_value(
    text: str, file: Path, keys: Sequence[str], value: Any, is_json5: bool = False, kept: int = 0
) -> str:
    """Return the text with `value` at `keys`. For None, remove it as `pruned` does with `kept`."""
    old = table_at(text, file, keys[:-1], is_json5).get(keys[-1])
    if old == value:
        return text
    if old is not None:
        text = pruned(text, keys, kept)
    if value is None:
        return text
    return inserted(with_table(text, keys[:-1]), keys[:-1], keys[-1], value)


def inserted(text: str, path: Sequence[Key], key: str | None, value: Any) -> str:
    """Return the text with `value` added to the object or array at `path`, laid out alike."""
    opening, newline = _opening(text, path), newline_of(text)
    members, closing = _members(text, opening)
    indented = re.search(r"\n([ \t]+)[^\s*]", text)
    step, outer = indented[1] if indented else "  ", _margin(text, opening)
    label = "" if key is None else json.dumps(key, ensure_ascii=False) + ": "
    is_one_line = bool(members) and "\n" not in text[opening : members[0].start]
    margin = _margin(text, members[-1].start) if members and not is_one_line else outer + step
    lines = (label + json.dumps(value, indent=step, ensure_ascii=False)).split("\n")
    new = "".join(newline + margin + line for line in lines)
    end = members[-1].end if members else opening + 1
    if "/" in text[end:closing]:  # a comment stays beside the member that it is about
        return text[: opening + 1] + new + "," + text[opening + 1 :]
    if is_one_line:
        return text[:end] + ", " + label + json.dumps(value, ensure_ascii=False) + text[end:]
    if members:
        return text[:end] + "," + new + text[end:]
    return text[:end] + new + newline + outer + text[closing:]


def pruned(text: str, place: Sequence[Key], kept: int = 0) -> str:
    """Return the text without the value at `place`, and without whatever held only that.

    The first `kept` keys of `place` stay in any case.
    """
    while len(place) > kept + 1:
        opening = _opening(text, place[:-1])
        members, closing = _members(text, opening)
        around = text[opening : members[0].start] + text[members[0].end : closing]
        if len(members) > 1 or "/" in around:
            break
        place = place[:-1]
    return removed(text, place)


def removed(text: str, path: Sequence[Key]) -> str:
    """Return the text without the member at `path`, and without its comma."""
    opening = _opening(text, path[:-1])
    members, closing = _members(text, opening)
    at = max(index for index, member in enumerate(members) if member.key == path[-1])
    member = members[at]
    previous = members[at - 1].end if at else opening + 1
    following = members[at + 1].start if at + 1 < len(members) else closing
    before, after = text[previous : member.start], text[member.end : following]
    if len(members) == 1 and "/" not in before + after:
        return text[:previous] + text[closing:]
    if at and "/" not in before:
        return text[:previous] + text[member.end :]
    # Here the member takes the comma after it along, and not the one before it.
    rest = re.sub(rf"^((?:\s|{_COMMENT})*+),", r"\1", after, flags=re.DOTALL)
    if "/" not in before and "\n" in before:
        before = ""
    elif not rest.strip(" "):
        rest = ""
    return text[:previous] + before + rest + text[following:]


def _skip(text: str, at: int) -> int:
    gap = _GAP.match(text, at)
    return gap.end() if gap else at


def _end(text: str, at: int) -> int:
    """Return where the value or the key that starts there ends."""
    if text[at] in "[{":
        with suppress(ValueError):  # plain JSON is much faster, and such a file may be huge
            return _DECODER.raw_decode(text, at)[1]
        return _members(text, at)[1] + 1
    token = _TOKEN.match(text, at)
    return token.end() if token else at


def _members(text: str, opening: int) -> tuple[list[_Member], int]:
    """Return the members of the object or array that opens there, and where it closes."""
    members: list[_Member] = []
    at = _skip(text, opening + 1)
    while text[at] not in "]}":
        key: Key = len(members)
        value_start = at
        if text[opening] == "{":
            written = text[at : _end(text, at)]
            key = load_json5(written) if written[0] in "\"'" else written
            value_start = _skip(text, at + len(written))
        members.append(_Member(key, at, value_start, _end(text, value_start)))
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
