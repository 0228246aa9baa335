"""Handing a text to the person's own editor."""

import os
import shlex
import subprocess
import tempfile
from pathlib import Path

from lucid.model import Fact, LucidError, StoreSpec
from lucid.storage.disk import decode, unix_newlines


def edit_text(text: str, has_terminal: bool = True) -> str:
    """Return the text as the editor saved it. Delete its folder, with any swap file."""
    command = os.environ.get("VISUAL") or os.environ.get("EDITOR")
    if not command and not has_terminal:
        raise LucidError("there is no terminal for an editor: give the new text as an argument")
    with tempfile.TemporaryDirectory(prefix="lucid-") as folder:
        file = Path(folder, "text.md")
        file.write_bytes(text.encode())
        if status := subprocess.call(f"{command or 'vi'} {shlex.quote(str(file))}", shell=True):
            raise LucidError(f"nothing was written: the editor ended with status {status}")
        return unix_newlines(decode(file.read_bytes(), "what the editor saved"))


def edit_fact_text(fact: Fact, spec: StoreSpec, has_terminal: bool = True) -> str:
    if spec.private:
        raise LucidError(
            "a private fact is not opened in an outside editor, which may keep copies of it: "
            "edit it in the workbench, or give the new text"
        )
    return edit_text(fact.text + "\n", has_terminal)
