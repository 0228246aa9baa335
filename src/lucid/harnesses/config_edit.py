"""A change to another program's settings file: shown first, then applied if nothing has moved."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from difflib import unified_diff
from pathlib import Path
from typing import Any, NamedTuple

from lucid.model import LucidError
from lucid.storage.disk import (
    decode,
    describe_failure,
    encoded_like,
    newline_of,
    read_if_there,
    stage,
)
from lucid.text.secrets import mask
from lucid.text.visible import visible


class SettingsEdit(NamedTuple):
    path: Path
    before: bytes | None
    after: bytes | None  # None removes the file, and its folder if that is left empty
    may_hold_keys: bool = True  # if so, a new file is readable only by its owner

    @classmethod
    def of(cls, path: Path, edited: Callable[[str], str]) -> "SettingsEdit":
        """Return the edit that `edited` makes of the file's text, which may be empty."""
        try:
            before = read_if_there(path)
        except OSError as error:
            raise LucidError(describe_failure(error)) from None
        text = decode(before or b"", str(path))
        if (after := edited(text)) == text:
            return cls(path, before, before)
        return cls(path, before, encoded_like(before or b"", after))

    @property
    def changes(self) -> bool:
        return self.before != self.after

    @property
    def text(self) -> str:
        """Return the file's text as it will be."""
        return decode(self.after or b"", str(self.path))

    def diff(self) -> str:
        """Return a diff for a screen, with no lines of context: those may hold the user's keys."""
        old, new = (
            (data or b"").decode("utf-8-sig").splitlines() for data in (self.before, self.after)
        )
        lines = unified_diff(old, new, str(self.path), str(self.path), n=0, lineterm="")
        return "\n".join(visible(mask(line)) for line in lines)

    def apply(self) -> None:
        if not self.changes:
            return
        try:
            if self.after is None:
                self._remove()
                return
            staged = stage(target := self.path.resolve(), self.after)
            if read_if_there(target) != self.before:
                staged.unlink()
                raise LucidError(f"nothing was written: {self.path} has changed since; try again")
            if self.before is None and self.may_hold_keys:
                staged.chmod(0o600)
            staged.replace(target)
        except OSError as error:
            raise LucidError(describe_failure(error)) from None

    def _remove(self) -> None:
        if read_if_there(self.path) != self.before:
            raise LucidError(f"{self.path} has changed since, so it was not removed")
        self.path.unlink()
        with suppress(OSError):
            self.path.parent.rmdir()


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
    """Return the members of the object or array that opens there, and where it closes."""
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
    """Return the text with `value` added to the object or array at `path`, laid out alike."""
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
