"""Whose memory a folder holds, and the settings that open it where it is."""

import os
import re
from pathlib import Path

from lucid.harnesses.base import AgentFile, Recognised, store_tables
from lucid.harnesses.registry import all_adapters, home_adapter, project_files
from lucid.storage.disk import read_if_there


def text_of(file: Path) -> str:
    """Return a file's text, or "" if it is no file."""
    return (read_if_there(file) or b"").decode("utf-8-sig", "replace") if file.is_file() else ""


def is_delimited(content: str) -> bool:
    """Return whether the text has facts between lines of §."""
    return "§" in content and any(line.rstrip() == "§" for line in content.splitlines())


def is_topic_file(content: str) -> bool:
    """Return whether the text has the header of one note in a memory folder."""
    from lucid.storage.formats.front_matter import field
    from lucid.storage.formats.topic_file import TopicFile

    file = TopicFile.of("", content)
    return bool(file.fields and field(file.header, "name") and field(file.header, "description"))


def has_topic_files(root: Path) -> bool:
    """Return whether the index leads to files beside it, or files there have a memory's header."""
    from lucid.storage.formats.memory_index import INDEX_FILE, rows_of

    others = {file.name for file in root.glob("*.md")} - {INDEX_FILE}
    instructions = (file.path for file in project_files())
    if not others.isdisjoint((*instructions, "USER.md", "SOUL.md")):
        return False
    rows = rows_of(text_of(root / INDEX_FILE))
    if any(row.files and row.files[0] in others and re.match(r"\W*\[", row.source) for row in rows):
        return True
    is_vault = (root / ".obsidian").exists()  # its notes have headers of every shape
    return not is_vault and any(is_topic_file(text_of(root / name)) for name in others)


def recognise(root: Path) -> Recognised | None:
    """Return what the folder holds, or None if it is laid out as Lucid's own brains are."""
    if home_adapter().recognise(root):
        return None
    has_memories = any(root.glob("memories/*.md")) or root.name == "memories"
    has_delimiters = any(is_delimited(text_of(root / name)) for name in ("USER.md", "MEMORY.md"))
    looks_own = has_memories or has_delimiters
    for adapter in all_adapters():
        # An adapter that names its signs is sure of a folder; the others go by its looks.
        if (adapter.signs or not looks_own) and (found := adapter.recognise(root)):
            return found
    return None if looks_own else _project(root)


def instruction_files(root: Path) -> list[AgentFile]:
    """Return the files at the top of a project that agents load, each real file once."""
    by_target: dict[str, AgentFile] = {}  # one instruction file is often a link to another
    for file in (*project_files(), AgentFile("MEMORY.md", "NOTES")):
        path = root / file.path
        if path.is_file() and not (path.is_symlink() and os.path.realpath(path) in by_target):
            by_target[os.path.realpath(path)] = file
    return list(by_target.values())


def _project(root: Path) -> Recognised | None:
    files = instruction_files(root)
    if not files:
        return None
    return Recognised(f"a project's {files[0].path}", store_tables(files, "../"), in_project=True)
