"""Making a folder a brain, with the history and the dates that git already has for it."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from lucid.changes.apply import apply
from lucid.changes.diff import diff, fact_edits
from lucid.git import OWN_GIT_DIR, discovery
from lucid.git.discovery import hide_own_folder
from lucid.git.repository import Repository
from lucid.harnesses.detection import recognise
from lucid.harnesses.registry import HOME_AGENT, home_adapter
from lucid.model import (
    Author,
    Fact,
    FactEdit,
    LucidError,
    Snapshot,
)
from lucid.storage.disk import describe_failure, make_folder, write_atomically
from lucid.storage.folder import OWN_FOLDER, SETTINGS_FILE, VERSION_FILE, Folder
from lucid.storage.local import LOCK, Local
from lucid.storage.metadata import FORMAT_VERSION, check_version
from lucid.storage.permissions import Permissions
from lucid.text.visible import counted
from lucid.workspace.discovery import is_brain, root_in
from lucid.workspace.loader import Workspace
from lucid.workspace.projects import mark_if_in_project
from lucid.workspace.settings import is_guest
from lucid.write.external_edits import WorkingState, working_state
from lucid.write.policy import INIT_ACTION, Intent
from lucid.write.writer import Outcome, Writer


def adopt(
    root: Path,
    author: Author | None = None,
    date: str = "",
    progress: Callable[[str], object] = lambda step: None,
) -> Outcome:
    """Make the folder a brain, unless it is one. The notes say what the person should know.

    `progress` is given a short phrase as each step that may be slow begins.
    """
    folder, had_settings = root, is_brain(root)
    check_version(Folder(root, {}))
    try:
        root = write_first_files(folder)
    except OSError as error:
        raise LucidError(f"cannot make a brain: {describe_failure(error)}") from None
    workspace = Workspace(root)
    writer = Writer(workspace)
    progress("Reading the history")
    with writer.exclusive() as repository:
        if repository.last_own("HEAD"):
            return Outcome(summary=f"{folder} is a brain already")
        intent = Intent(INIT_ACTION, author, summary="Start the brain", date=date)
        progress("Looking for credentials")
        seen = working_state(workspace)
        progress(f"Committing {counted(len(seen.paths), 'file')}")
        outcome = writer.commit(seen, _with_dates(workspace, repository, seen), intent)
    notes = [store.problem for store in seen.work.stores.values() if store.problem]
    if withheld := len(seen.withheld_facts) + len(seen.withheld_files):
        notes.append(f"Kept out of git, for a credential in it: {counted(withheld, 'item')}.")
    if root != folder:
        notes.append(f"All of Lucid's files are in {root}, which your repository ignores.")
    elif repository.git.git_dir.name != ".git":
        notes.append(f"Another repository is here, so Lucid keeps its own in {OWN_GIT_DIR}.")
        outer = discovery.outer_repository(root)
        if outer and not had_settings and is_guest(root, workspace.settings.stores.values()):
            discovery.hide_from(outer, root / SETTINGS_FILE)
    facts, skills = len(seen.work.facts), sum(not skill.archived for skill in workspace.skills())
    adopted = f"Adopted {counted(facts, 'fact')} and {counted(skills, 'skill')}"
    summary = adopted if facts or skills else f"Made a brain in {folder}"
    return outcome._replace(summary=summary, notes=tuple(notes))


def _with_dates(workspace: Workspace, repository: Repository, seen: WorkingState) -> Snapshot:
    """Follow each fact through the commits that were there before Lucid."""
    patterns = discovery.store_patterns(workspace.settings.stores.values())
    folders = {pattern.partition("*")[0].rstrip("/") or "." for pattern in patterns}
    dated: dict[str, Fact] = {}
    previous = workspace.load("")
    for commit in repository.log("--first-parent", "--reverse", paths=sorted(folders)):
        current, day = workspace.load(commit.rev, previous), commit.date[:10]
        for edit in fact_edits(diff(previous, current, ())):
            old, new = edit.before, edit.after
            if new and (old is None or old.text != new.text):
                created = dated[old.id].created if old and old.id in dated else day
                dated[new.id] = replace(new, created=created, updated=day, source=commit.author)
        previous = current
    by_text = {fact.text: dated[fact.id] for fact in previous.facts if fact.id in dated}
    edits = []
    for fact in seen.public.facts:
        was = seen.committed.by_id.get(fact.id)
        if fact.created is None and was and (known := by_text.get(was.text)):
            last = fact if fact.updated else known
            with_dates = replace(
                fact, created=known.created, updated=last.updated, source=last.source
            )
            edits.append(FactEdit(fact, with_dates))
    return apply(seen.public, tuple(edits))[0]


_EXAMPLES = f"""\
# The stores MEMORY and USER are always loaded; ARCHIVE and EPISODES are recalled by search;
# PRIVATE is encrypted. The harnesses default and {HOME_AGENT} always exist. To add your own:
#
# [stores.WORK]
# load = "always"
# limit = 4000
#
# [harnesses.telegram]
# reads = ["USER", "MEMORY", "ARCHIVE"]
# store = "MEMORY"
# topics = ["home", "travel"]
# skills = ["home"]
# budget = 6000
# writes = "review"
#
# [dreaming]
# equivalents = [["k8s", "Kubernetes"]]
"""


def write_first_files(folder: Path) -> Path:
    """Write what the folder lacks. Return the brain's root: the folder, or its `.lucid`."""
    make_folder(folder)
    root = root_in(folder) or _start(folder)
    if not Local(root).path(LOCK).exists():  # from now on, what is typed here is the user's own
        Permissions(root).record({})
    if not (root / VERSION_FILE).exists():
        write_atomically(root / VERSION_FILE, b"%d\n" % FORMAT_VERSION)
    return root


def _start(root: Path) -> Path:
    if found := recognise(root):
        settings = f"# This brain is {found.what}, curated where it is.\n\n{found.settings}"
        if found.in_project:
            hide_own_folder(root)
            root /= OWN_FOLDER
    else:
        home = home_adapter().recognise(root)
        settings = f"{home.settings}\n{_EXAMPLES}" if home else _EXAMPLES
        if not (root / "memories").exists():
            if not home:
                mark_if_in_project(root)
            for name in ("MEMORY.md", "USER.md"):
                write_atomically(root / "memories" / name, b"")
        make_folder(root / "skills")
    write_atomically(root / SETTINGS_FILE, settings.encode())
    return root
