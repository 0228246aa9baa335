"""A change to another program's settings file: shown first, then applied if nothing has moved."""

from collections.abc import Callable
from difflib import unified_diff
from pathlib import Path
from typing import NamedTuple

from lucid.model import LucidError
from lucid.storage.disk import decode, describe_failure, encoded_like, read_if_there, stage
from lucid.text.secrets import mask
from lucid.text.visible import visible


class SettingsEdit(NamedTuple):
    path: Path
    before: bytes | None
    after: bytes | None

    @classmethod
    def of(cls, path: Path, edited: Callable[[str], str]) -> "SettingsEdit":
        """`edited` gets the file's text, which is empty if there is no file."""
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
        """Fit for a screen. It has no lines of context, as those may hold the user's keys."""
        old, new = (
            (data or b"").decode("utf-8-sig").splitlines() for data in (self.before, self.after)
        )
        lines = unified_diff(old, new, str(self.path), str(self.path), n=0, lineterm="")
        return "\n".join(visible(mask(line)) for line in lines)

    def apply(self) -> None:
        if not self.changes:
            return
        try:
            staged = stage(target := self.path.resolve(), self.after or b"")
            if read_if_there(target) != self.before:
                staged.unlink()
                raise LucidError(f"nothing was written: {self.path} has changed since; try again")
            if self.before is None:
                staged.chmod(0o600)  # its program may put keys there later
            staged.replace(target)
        except OSError as error:
            raise LucidError(describe_failure(error)) from None
