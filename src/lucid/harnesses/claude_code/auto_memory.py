"""Claude Code's own memory of a project, of which it loads the start of the index."""

import re
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from lucid.harnesses.claude_code.home_folder import INDEX_FILE
from lucid.harnesses.claude_code.markdown import loaded_text
from lucid.harnesses.claude_code.settings import ClaudeSettings
from lucid.harnesses.session_files import SessionFiles
from lucid.model import When
from lucid.prompt.parts import utf16_size
from lucid.storage.disk import unix_newlines

MOST_LINES = 200
MOST_UNITS = 25_000
LONGEST_QUOTE = 80
_QUOTE_MARKS = re.compile(r"\A(?:> )*+")  # a line that is quoted already keeps just one


class MemoryIndex(NamedTuple):
    """The memory's MEMORY.md, and how much of it is within the caps."""

    lines: list[str]  # without the header and the comments
    loaded: int  # how many of them Claude Code loads

    @classmethod
    def of(cls, content: str) -> "MemoryIndex":
        lines = loaded_text(unix_newlines(content)).split("\n")
        ends = accumulate(utf16_size(line) + 1 for line in lines[:MOST_LINES])
        return cls(lines, sum(end <= MOST_UNITS + 1 for end in ends))

    @property
    def size(self) -> int:
        return utf16_size("\n".join(self.lines))

    @property
    def is_cut(self) -> bool:
        return self.loaded < len(self.lines)

    def as_loaded(self) -> str:
        if not self.size:
            return ""
        lines = self.lines[: self.loaded] or [self.lines[0][:MOST_UNITS]]
        if self.is_cut:
            lines += ["", _warning(self)]
        quoted = "\n".join(_QUOTE_MARKS.sub("> ", line, count=1) for line in lines)
        return quoted.replace("</system-reminder", "<\\/system-reminder")


class AutoMemory(NamedTuple):
    path: Path  # of the index
    contents: MemoryIndex
    when: When = "always"
    why: str = "its index is loaded, and a topic file when the model asks for it"

    @property
    def as_sent(self) -> str:
        return (
            f"Contents of {self.path} (user's auto-memory, persists across conversations):\n\n"
            'Each line\'s leading "> " was added here: leave it out of edits to the file.\n\n'
            f"{self.contents.as_loaded()}"
        )


def auto_memory(settings: ClaudeSettings, files: SessionFiles) -> AutoMemory | None:
    """Return the session's memory, or None if it has no files."""
    folder = settings.memory_folder
    if not any(child.suffix == ".md" for child in files.children(folder)):
        return None
    memory = AutoMemory(folder / INDEX_FILE, MemoryIndex.of(files.text(folder / INDEX_FILE)))
    if settings.is_set("CLAUDE_CODE_DISABLE_CLAUDE_MDS") or not settings.has_auto_memory:
        return memory._replace(when="never", why="auto-memory is switched off")
    return memory


def _warning(index: MemoryIndex) -> str:
    count, size = len(index.lines), index.size
    kilobytes = f"{size / 1024:.1f}".removesuffix(".0") + "KB"
    if size <= MOST_UNITS:
        excess = f"{count} lines (limit: {MOST_LINES})"
    elif count <= MOST_LINES:
        excess = f"{kilobytes} (limit: 24.4KB) — index entries are too long"
    else:
        excess = f"{count} lines and {kilobytes}"
    lost = f"everything after the first {MOST_UNITS} characters of line 1 was cut off"
    if index.loaded:
        lost = f"{count - index.loaded} of {count} lines were cut off, "
        lost += f"starting at line {index.loaded + 1}{_quoted(index.lines[index.loaded].strip())}"
    return (
        f"WARNING: {INDEX_FILE} is {excess}. Only part of it was loaded: {lost}. "
        "Keep index entries to one line under ~200 chars; move detail into topic files."
    )


def _quoted(line: str) -> str:
    if utf16_size(line) > LONGEST_QUOTE:
        start = line.encode("utf-16-le")[: 2 * (LONGEST_QUOTE - 1)].decode("utf-16-le", "ignore")
        words = start.rpartition(" ")[0]
        line = (words if len(words) > LONGEST_QUOTE // 2 else start) + "…"
    return line and f' ("{line}")'
