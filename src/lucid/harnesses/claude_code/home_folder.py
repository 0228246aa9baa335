"""Where Claude Code keeps its settings, and its memory of each project."""

import os
import re
import sys
from contextlib import suppress
from pathlib import Path

from lucid.storage.checkouts import checkout_of, main_checkout, real_path

INDEX_FILE = "MEMORY.md"  # the store format has it too, but is slow for a hook to import
_LONGEST_NAME = 200
_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"


def claude_home() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser()


def state_file() -> Path:
    """Return the file in which Claude Code records its projects, MCP servers and skills' uses."""
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~").expanduser() / ".claude.json"


def managed_folder() -> Path:
    """Return the folder where an organisation keeps its settings and instructions."""
    is_mac = sys.platform == "darwin"
    return Path("/Library/Application Support/ClaudeCode" if is_mac else "/etc/claude-code")


def project_root(folder: Path) -> Path:
    """Return the folder by which Claude Code knows a project, which all its worktrees share."""
    folder = real_path(folder)
    top = checkout_of(folder)
    return main_checkout(top) if top else folder


def memory_folder(project: Path) -> Path:
    """Return the folder of Claude Code's memory for a project, unless a setting moves it."""
    return claude_home() / "projects" / folder_name(project_root(project)) / "memory"


def project_of_memory(folder: Path) -> Path | None:
    """Return the project that a memory folder belongs to.

    Its name has a dash for each slash, dot and space, so the disk must tell which is which.
    """
    projects = real_path(claude_home() / "projects")
    if not real_path(folder).parent.is_relative_to(projects):
        return None
    wanted = real_path(folder).relative_to(projects).parts[0]
    waiting = [Path(projects.anchor)]
    while waiting:
        with suppress(OSError):
            for child in waiting.pop().iterdir():
                name = folder_name(child)
                if f"{wanted}-".startswith(f"{name}-") and child.is_dir():
                    if name == wanted:
                        return child
                    waiting.append(child)
    return None


def folder_name(project: Path) -> str:
    """Return Claude Code's name for a project: its path in dashes, with a hash if it is long."""
    units = memoryview(str(project).encode("utf-16", "surrogatepass")).cast("H")[1:]
    name = re.sub(r"[^A-Za-z0-9]", "-", "".join(map(chr, units)))
    if len(name) <= _LONGEST_NAME:
        return name
    code = 0
    for unit in units:  # Java's hash of a string, as a signed number of 32 bits
        code = (31 * code + unit + 2**31) % 2**32 - 2**31
    code, digits = abs(code), ""
    while code or not digits:
        code, digit = divmod(code, len(_DIGITS))
        digits = _DIGITS[digit] + digits
    return f"{name[:_LONGEST_NAME]}-{digits}"
