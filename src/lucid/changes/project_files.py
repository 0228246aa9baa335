"""Which of a brain's files belong to a project, whose whole team reads and reviews them."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from lucid.changes.diff import file_edits, stores_of
from lucid.history.git import Git, GitError
from lucid.history.home import outer_repository
from lucid.history.workspace import Workspace
from lucid.model import Change
from lucid.storage.openclaw import FILE_CAPS
from lucid.storage.settings import file_name, is_guest


def tracked_file(workspace: Workspace, change: Change) -> str:
    """Return the name of a file that the change writes and a project's git tracks, or else ""."""
    for path in _shared_paths(workspace, change):
        if _is_tracked(workspace, workspace.folder.locate(path).resolve()):
            return path.rpartition("/")[2]
    return ""


def _shared_paths(workspace: Workspace, change: Change) -> Iterator[str]:
    """Yield the paths that people may have written. An agent's own memory is not among them, even
    where a repository keeps a backup of it."""
    settings = workspace.settings
    is_agents_home = any(harness.layout == "openclaw" for harness in settings.harnesses.values())
    for name in sorted(stores_of(change)):
        spec = settings.stores[name]
        if spec.format == "markdown" and not (is_agents_home and file_name(spec) in FILE_CAPS):
            yield spec.path
    if not is_agents_home and is_guest(workspace.root, settings.stores.values()):
        yield from (edit.path for edit in file_edits(change))


def _is_tracked(workspace: Workspace, file: Path) -> bool:
    outer, own = outer_repository(file.parent), workspace.repository
    if outer is None or (own and own.git.git_dir.resolve() == outer.git.git_dir.resolve()):
        return False
    name = file.relative_to(outer.git.work_tree).as_posix()
    with suppress(GitError):
        # A worktree's `.git` is a file, which names the folder that holds its index.
        git_dir = Path(outer.git.text("rev-parse", "--absolute-git-dir"))
        return bool(Git(outer.git.work_tree, git_dir).text("ls-files", "--", name))
    return True  # the repository cannot be asked, and waiting loses nothing
