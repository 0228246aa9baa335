"""Whose memory a folder holds, and the settings that open it where it is."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from lucid.harnesses.hermes.home_folder import is_hermes_home
from lucid.harnesses.openclaw import workspace_files
from lucid.storage.disk import read_if_there
from lucid.storage.formats.front_matter import field
from lucid.storage.formats.memory_index import INDEX_FILE, rows_of
from lucid.storage.formats.topic_file import TopicFile
from lucid.storage.projects import INSTRUCTION_FILES


class Recognised(NamedTuple):
    what: str
    settings: str
    in_project: bool = False  # the folder is someone's project, so the brain goes in .lucid/


def _text(file: Path) -> str:
    return (read_if_there(file) or b"").decode("utf-8-sig", "replace") if file.is_file() else ""


def is_delimited(content: str) -> bool:
    return "§" in content and any(line.rstrip() == "§" for line in content.splitlines())


def is_topic_file(content: str) -> bool:
    file = TopicFile.of("", content)
    return bool(file.fields and field(file.header, "name") and field(file.header, "description"))


def has_topic_files(root: Path) -> bool:
    """Whether the index leads to files beside it, or files there have a memory's header."""
    others = {file.name for file in root.glob("*.md")} - {INDEX_FILE}
    if not others.isdisjoint((*INSTRUCTION_FILES, "USER.md", "SOUL.md")):
        return False
    rows = rows_of(_text(root / INDEX_FILE))
    if any(row.files and row.files[0] in others and re.match(r"\W*\[", row.source) for row in rows):
        return True
    is_vault = (root / ".obsidian").exists()  # its notes have headers of every shape
    return not is_vault and any(is_topic_file(_text(root / name)) for name in others)


def _table(store: str, path: str, store_format: str = "markdown") -> str:
    return f'[stores.{store}]\npath = "{path}"\nformat = "{store_format}"\n'


def _layout(harness: str) -> str:
    return f'[harnesses.{harness}]\nlayout = "{harness}"\n'


def recognise(root: Path) -> Recognised | None:
    """None for a Hermes Agent home and for any other folder that Lucid's defaults suit."""
    if is_hermes_home(root) or any(root.glob("memories/*.md")) or root.name == "memories":
        return None
    if any(is_delimited(_text(root / name)) for name in workspace_files.FILE_CAPS):
        return None
    what = "Claude Code's memory folder"
    if has_topic_files(root):
        return Recognised(what, _table("MEMORY", ".", "claude"))
    if root.name == "memory" and root.parent.parent.name == "projects":
        rows = rows_of(_text(root / INDEX_FILE))
        has_notes = any(re.match(r"\s*[^\s#]", row.source) for row in rows)
        if has_notes and not any(row.files for row in rows):  # all is in MEMORY.md itself
            return Recognised(
                what, "\n".join((_table("MEMORY", INDEX_FILE), _layout("claude-code")))
            )
        return Recognised(what, _table("MEMORY", ".", "claude"))
    if workspace_files.is_workspace(root):
        tables = (_table("MEMORY", "MEMORY.md"), _table("USER", "USER.md"), _layout("openclaw"))
        return Recognised("an OpenClaw workspace", "\n".join(tables))
    return _project(root)


def _project(root: Path) -> Recognised | None:
    stores = INSTRUCTION_FILES | {"MEMORY.md": "NOTES"}
    files: dict[str, str] = {}  # by real path: CLAUDE.md is often a link to AGENTS.md
    for name in stores:
        if (root / name).is_file():
            files.setdefault(os.path.realpath(root / name), name)
    if not files:
        return None
    first, *others = files.values()
    tables = [_table("MEMORY", f"../{first}"), *(_table(stores[n], f"../{n}") for n in others)]
    return Recognised(f"a project's {first}", "\n".join(tables), in_project=True)
