"""Which project a folder is in, and whether a brain or an instruction file is another project's."""

import os
from pathlib import Path

from lucid.harnesses.claude_code.home_folder import claude_home, is_anothers_memory
from lucid.storage.checkouts import checkout_of, checkouts_around, in_main_checkout, real_path
from lucid.storage.folder import OWN_FOLDER
from lucid.storage.local import Local

# Each with its store's name, unless it is the first that a project has: that one is MEMORY.
INSTRUCTION_FILES = {
    "AGENTS.md": "AGENTS",
    "CLAUDE.md": "CLAUDE",
    ".claude/CLAUDE.md": "DOT-CLAUDE",
    "CLAUDE.local.md": "CLAUDE-LOCAL",
    "GEMINI.md": "GEMINI",
}
_MARK = "belongs-to-project"
_PERSONAL_FOLDERS = (".claude", ".codex", ".gemini", ".config/opencode")


def _is_personal(folder: Path) -> bool:
    """Return whether instructions in this folder are for all of the user's projects.

    They are in the home folder, and in an agent's own folder such as `~/.claude`.
    """
    home = real_path(Path.home())
    agents = (claude_home(), *(home / name for name in _PERSONAL_FOLDERS))
    return home.is_relative_to(folder) or folder in map(real_path, agents)


def _has_instructions(folder: Path) -> bool:
    return any(os.path.isfile(folder / name) for name in INSTRUCTION_FILES)


def is_in_a_project(folder: Path) -> bool:
    """Return whether the folder is in a git checkout, or below a project's instruction file."""
    folder = in_main_checkout(folder)
    return any(
        (os.path.exists(top / ".git") or _has_instructions(top)) and not _is_personal(top)
        for top in (folder, *folder.parents)
    )


def is_part_of(folder: Path, project: Path) -> bool:
    """Return whether the folder is in the project, or in a worktree of it.

    A clone that lies inside the project's checkout is a project of its own; a submodule is not.
    """
    if real_path(folder).is_relative_to(project) and not checkout_of(project):
        return True
    project, folder = in_main_checkout(project), in_main_checkout(folder)
    if not folder.is_relative_to(project):  # the top of a checkout takes in its packages
        return (
            project.is_relative_to(folder)
            and folder == checkout_of(project)
            and not _is_personal(folder)
        )
    between = (top for top in checkouts_around(folder) if project in top.parents)
    return not (os.path.exists(project / ".git") and any((t / ".git").is_dir() for t in between))


def project_of(root: Path) -> Path | None:
    """Return the project that the brain at `root` belongs to, or None for a general brain."""
    if root.name == OWN_FOLDER:
        project = root.parent
    elif Local(root).path(_MARK).exists() or (
        _has_instructions(root) and not _is_agents_home(root)
    ):
        project = root
    else:
        return None
    return None if _is_personal(project) else project


def mark_if_in_project(root: Path) -> None:
    """Note that a new, empty brain is a project's, if it is made at the top of its checkout."""
    sources = (
        entry for entry in root.glob("[!.]*") if entry.is_dir() or entry.suffix not in ("", ".md")
    )
    if os.path.exists(root / ".git") and any(sources):
        Local(root).write(_MARK, b"")


def _is_agents_home(root: Path) -> bool:
    """Return whether the folder is a memory of its own, which may have instructions as well."""
    from lucid.harnesses.openclaw.workspace_files import is_workspace

    return (root / "memories").is_dir() or is_workspace(root)


def is_anothers_brain(root: Path, folder: Path) -> bool:
    """Return whether the brain at `root` is that of a project which `folder` is no part of."""
    if real_path(folder).is_relative_to(root):
        return False
    if project := project_of(root):
        return not is_part_of(folder, project)
    return is_anothers_memory(root, folder)


def is_anothers_file(file: Path, folder: Path) -> bool:
    """Return whether the file holds the instructions of a project that `folder` is no part of."""
    if file.name not in INSTRUCTION_FILES or _is_personal(real_path(file.parent)):
        return False
    home = real_path(file.parent)
    top = checkout_of(home)
    return not is_part_of(folder, top if top and not _is_personal(top) else home)
