"""What `lucid connect --project` needs: to keep this machine's paths out of the team's files."""

import re
from collections.abc import Iterable
from pathlib import Path

from lucid.git.project import Project
from lucid.harnesses.config_edit import SettingsEdit
from lucid.model import LucidError
from lucid.storage.checkouts import real_path

_MARK = "# added by lucid connect"


def project_top(folder: Path) -> Path:
    """Return the top folder of the project around `folder`. Raise LucidError in the home folder."""
    top = Project(folder).top
    if top == real_path(Path.home()):
        raise LucidError("your home folder is no project: run this in the project's folder")
    return top


def is_shared(project: Path, file: Path) -> bool:
    """Return whether the project's git tracks the file, or the one that it is a link to."""
    git = Project(project).git
    paths = [str(path) for path in (file, real_path(file)) if path.is_relative_to(project)]
    return bool(git and git.run("ls-files", "-z", "--", *paths))


def exclude_edits(project: Path, files: Iterable[Path], wanted: bool) -> list[SettingsEdit]:
    """Return the edit that hides the files from `git add` in this clone, or stops hiding them."""
    if (git := Project(project).git) is None:
        return []
    exclude = project / git.text("rev-parse", "--git-path", "info/exclude")
    inside = (path for path in map(real_path, files) if path.is_relative_to(project))
    patterns = [f"/{path.relative_to(project).as_posix()}" for path in inside]

    def edited(text: str) -> str:
        for pattern in patterns:
            own_lines = rf"(?m)^{_MARK}\n{re.escape(pattern)}\n"
            if not wanted:
                text = re.sub(own_lines, "", text)
            elif pattern not in text.splitlines():
                text = f"{_MARK}\n{pattern}\n{text}"
        return text

    return [SettingsEdit.of(exclude, edited)._replace(may_hold_keys=False)]
