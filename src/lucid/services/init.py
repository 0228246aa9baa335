"""`lucid init`: makes a folder a brain, with the history and the dates that git has for it."""

from collections.abc import Callable
from pathlib import Path

from lucid.git import OWN_GIT_DIR
from lucid.harnesses.detection import recognise
from lucid.harnesses.registry import home_adapter
from lucid.model import Author, LucidError
from lucid.storage.checkouts import in_main_checkout
from lucid.storage.disk import describe_failure, make_folder, write_atomically
from lucid.storage.folder import OWN_FOLDER, Folder
from lucid.storage.local import UNSERVED
from lucid.storage.metadata import check_version
from lucid.storage.project_roots import home_of, root_for
from lucid.text.visible import counted
from lucid.workspace.discovery import root_in
from lucid.workspace.loader import Workspace
from lucid.workspace.projects import mark_if_in_project
from lucid.workspace.relocation import follow_move, out_of_project
from lucid.write.external_edits import working_state
from lucid.write.first_commit import has_own_commit, write_first_files
from lucid.write.policy import INIT_ACTION, Intent
from lucid.write.writer import Outcome, Writer


def adopt(
    folder: Path,
    author: Author | None = None,
    date: str = "",
    progress: Callable[[str], object] = lambda step: None,
) -> Outcome:
    """Make the folder a brain, unless it is one. The notes say what the person should know.

    `progress` is given a short phrase as each step that may be slow begins.
    """
    check_version(Folder(folder, {}))
    try:
        workspace = _with_first_files(folder)
    except OSError as error:
        raise LucidError(f"cannot make a brain: {describe_failure(error)}") from None
    return start(Writer(workspace), author, date, progress)


def start(
    writer: Writer,
    author: Author | None = None,
    date: str = "",
    progress: Callable[[str], object] = lambda step: None,
) -> Outcome:
    """Start the history of a brain that is open, and let hooks and servers find the brain."""
    workspace = writer.workspace
    write_first_files(workspace)
    workspace.local.path(UNSERVED).unlink(missing_ok=True)
    progress("Reading the history")
    with writer.exclusive() as repository:
        if has_own_commit(repository):
            return Outcome(summary=f"{workspace.home} is a brain already")
        progress("Looking for credentials")
        seen = working_state(workspace)
        progress(f"Committing {counted(len(seen.paths), 'file')}")
        outcome = writer.commit_first(seen, Intent(INIT_ACTION, author, date=date))
    notes = [store.problem for store in seen.work.stores.values() if store.problem]
    if withheld := len(seen.withheld_facts) + len(seen.withheld_files):
        notes.append(
            f"Kept out of Lucid's history, for a credential in it: {counted(withheld, 'item')}."
        )
    if workspace.root != workspace.home:
        notes.append(f"All of Lucid's files are in {workspace.root}.")
    elif repository.git.git_dir.name != ".git":
        notes.append(f"Another repository is here, so Lucid keeps its own in {OWN_GIT_DIR}.")
    facts, skills = len(seen.work.facts), sum(not skill.archived for skill in workspace.skills())
    adopted = f"Adopted {counted(facts, 'fact')} and {counted(skills, 'skill')}"
    summary = adopted if facts or skills else f"Made a brain in {workspace.home}"
    return outcome._replace(summary=summary, notes=tuple(notes))


def _with_first_files(folder: Path) -> Workspace:
    """Write what the folder's brain lacks, and return it."""
    if folder.name == OWN_FOLDER:
        folder = home_of(folder)
    make_folder(folder)
    main = in_main_checkout(folder)  # a worktree shares its project's brain
    root = root_in(folder) or root_in(main) or follow_move(main)
    found = None if root else recognise(folder)
    is_own = not (root or found)
    root = out_of_project(root or (root_for(main) if found and found.in_project else folder))
    workspace = Workspace(root, opened=folder if root.name == OWN_FOLDER else None)
    workspace.list_project()
    write_first_files(workspace)
    if is_own and not (root / "memories").exists():
        if not home_adapter().recognise(root):
            mark_if_in_project(root)
        for name in ("MEMORY.md", "USER.md"):
            write_atomically(root / "memories" / name, b"")
    if is_own:
        make_folder(root / "skills")
    return workspace
