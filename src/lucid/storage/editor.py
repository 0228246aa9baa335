"""Handing a text to the person's own editor."""

import os
import shlex
import subprocess
import tempfile
from pathlib import Path

from lucid.model import Fact, LucidError, StoreSpec
from lucid.storage.disk import decode, unix_newlines

_TAKING_A_LINE = ("vi", "vim", "nvim", "nano", "emacs", "micro", "kak", "hx")


def open_in_editor(file: Path, line: int | None = None, has_terminal: bool = True) -> None:
    """Run the editor on a file, at a line if the editor is known to take one as `+LINE`."""
    named = os.environ.get("VISUAL") or os.environ.get("EDITOR")
    if not named and not has_terminal:
        raise LucidError("there is no terminal for an editor: give the new text as an argument")
    command = named or "vi"
    if line and os.path.basename(command.partition(" ")[0]) in _TAKING_A_LINE:
        command += f" +{line}"
    if status := subprocess.call(f"{command} {shlex.quote(str(file))}", shell=True):
        raise LucidError(f"nothing was written: the editor ended with status {status}")


def edit_text(text: str, has_terminal: bool = True) -> str:
    """Return the text as the editor saved it. Delete its folder, with any swap file."""
    with tempfile.TemporaryDirectory(prefix="lucid-") as folder:
        file = Path(folder, "text.md")
        file.write_bytes(text.encode())
        open_in_editor(file, has_terminal=has_terminal)
        return unix_newlines(decode(file.read_bytes(), "what the editor saved"))


def edit_fact_text(fact: Fact, spec: StoreSpec | None, has_terminal: bool = True) -> str:
    """Return a fact's text as the editor saved it. Raise LucidError for a private fact."""
    if spec and spec.private:
        raise LucidError(
            "a private fact is not opened in an outside editor, which may keep copies of it: "
            "edit it in the workbench, or give the new text"
        )
    return edit_text(fact.text + "\n", has_terminal)
