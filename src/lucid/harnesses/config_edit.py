"""A change to another program's settings file: shown first, then applied if nothing has moved."""

from collections.abc import Callable
from contextlib import suppress
from difflib import unified_diff
from pathlib import Path
from typing import NamedTuple

from lucid.model import LucidError
from lucid.storage.disk import (
    decode,
    describe_failure,
    encoded_like,
    read_if_there,
    stage,
)
from lucid.text.secrets import mask
from lucid.text.visible import visible


class SettingsEdit(NamedTuple):
    """A file's bytes before and after an edit. None stands for no file."""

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

    def or_removal(self) -> "SettingsEdit":
        """Return the edit, or the file's removal if the edit leaves no setting in it."""
        is_empty = self.changes and self.text.strip() in ("", "{}")
        return self._replace(after=None) if is_empty and not self.path.is_symlink() else self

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
