"""Where Claude Code keeps its settings, and which files it loads without being told."""

import os
import re
from contextlib import suppress
from pathlib import Path

from lucid.storage.claude_imports import imported_by

_INSTRUCTION_FILES = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md")


def claude_home() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser()


def is_loaded_whole(file: Path, project: Path) -> bool:
    """Whether it is, or is imported by, a CLAUDE.md of the user, the project or one above it."""
    found = [folder / name for folder in (project, *project.parents) for name in _INSTRUCTION_FILES]
    loaded = {str(path) for path in (claude_home() / "CLAUDE.md", *found)}
    for path in tuple(filter(os.path.isfile, loaded)):
        with suppress(OSError):
            loaded |= imported_by(path, Path(path).read_text("utf-8", "replace"))
    return os.path.realpath(file) in map(os.path.realpath, loaded)


def is_anothers_memory(folder: Path, project: Path) -> bool:
    """Whether it is Claude Code's memory folder for some other project.

    One that lies elsewhere is taken to be this project's: a setting can move the folder.
    """
    top = next((f for f in (project, *project.parents) if os.path.exists(f / ".git")), project)
    projects = claude_home() / "projects"
    own = projects / re.sub(r"[^A-Za-z0-9]", "-", str(top)) / "memory"
    real, real_own, real_projects = (Path(os.path.realpath(p)) for p in (folder, own, projects))
    return real != real_own and real.is_relative_to(real_projects)
