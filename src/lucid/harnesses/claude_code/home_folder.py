"""Where Claude Code keeps its settings, and which files it loads without being told."""

import os
import re
from contextlib import suppress
from pathlib import Path

from lucid.storage.checkouts import checkout_of, main_checkout, real_path

_INSTRUCTION_FILES = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md")
_LONGEST_NAME = 200
_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"


def claude_home() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser()


def is_loaded_whole(file: Path, project: Path) -> bool:
    """Return whether the file is a CLAUDE.md that applies in the project, or one imports it."""
    found = [folder / name for folder in (project, *project.parents) for name in _INSTRUCTION_FILES]
    loaded = {str(path) for path in (claude_home() / "CLAUDE.md", *found)}
    for path in tuple(filter(os.path.isfile, loaded)):
        with suppress(OSError):
            loaded |= imported_by(path, Path(path).read_text("utf-8", "replace"))
    return os.path.realpath(file) in map(os.path.realpath, loaded)


def memory_folder(project: Path) -> Path:
    """Return the folder of Claude Code's memory for a project, which all its worktrees share."""
    project = real_path(project)
    top = checkout_of(project)
    return (
        claude_home() / "projects" / folder_name(main_checkout(top) if top else project) / "memory"
    )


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


_CODE_OR_IMPORT = re.compile(
    r"```.*?(?:```|\Z)|`[^`\n]*+`|<!--.*?(?:-->|\Z)|(?<!\S)@(?P<path>\S++)", re.DOTALL
)


def imported_by(file: str, content: str) -> set[str]:
    """Return the paths that the content imports: absolute, or relative as `file` is."""
    written = filter(None, (found["path"] for found in _CODE_OR_IMPORT.finditer(content)))
    folder = os.path.dirname(file)
    return {os.path.normpath(os.path.join(folder, os.path.expanduser(path))) for path in written}
