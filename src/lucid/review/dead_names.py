"""Review's part in `dead` proposals: looking at the projects, and checking a renaming.

What a look finds is kept for as long as the texts, the project's git state and the folders that it
looked in stay the same, so that dreaming again starts no git process.
"""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lucid.changes.diff import fact_edits, file_edits
from lucid.git.project import Project
from lucid.harnesses.registry import all_adapters
from lucid.model import Blob, Change, Loss, Proposal, Reshape, Snapshot, digest
from lucid.references.dead import AgentAssets, DeadReference, ReferenceCheck, SourceText
from lucid.references.mentions import places_of
from lucid.review.dream_cache import code_version, file_signatures
from lucid.storage.checkouts import git_dir_of
from lucid.storage.folder import signatures
from lucid.text.rewrites import compare
from lucid.text.secrets import mask
from lucid.workspace.loader import Workspace

_GIT_STATE = ("HEAD", "index", "logs/HEAD", "shallow", "info/exclude")
_DIARY = re.compile(r"\d{4}-\d\d-\d\d")  # A day's notes tell what was, not what is.


class _SubjectFolder(NamedTuple):
    """The folder that some texts speak of."""

    folder: Path
    is_home: bool  # whether it is the brain's own folder, and no project
    of_skills: bool


def dead_names(workspace: Workspace, jobs: str) -> dict[str, list[DeadReference]]:
    """Return the dead references in the brain's stores and skills, by the path of their file."""
    snapshot = workspace.load()
    project = workspace.project.top if workspace.project else None
    skills = _SubjectFolder(project or workspace.root, is_home=project is None, of_skills=True)

    def skill_blobs() -> dict[str, Blob]:
        in_use = (s.path for s in workspace.skills() if not (s.archived or s.outside))
        here = (p for p in in_use if workspace.folder.locate(p).is_relative_to(skills.folder))
        return {path: snapshot.files[path] for path in here if path in snapshot.files}

    # A home's library is too large to load for the sake of a key.
    library = (
        repr((workspace.skills(), skill_blobs()))
        if project
        else "".join(file_signatures(workspace.root / "skills"))
    )
    found = _look(workspace, skills, "", library, skill_blobs)
    for subject, blobs in _store_blobs(workspace, snapshot, project).items():
        found |= _look(workspace, subject, jobs, library + repr(blobs), blobs.copy)
    return found


def _store_blobs(
    workspace: Workspace, snapshot: Snapshot, project: Path | None
) -> dict[_SubjectFolder, dict[str, Blob]]:
    blobs: dict[_SubjectFolder, dict[str, Blob]] = defaultdict(dict)
    for store in snapshot.stores.values():
        spec = store.spec
        is_for_any_project = project and spec.scope == "user" and spec.readers
        if spec.private or store.problem or is_for_any_project:
            continue
        place = workspace.folder.locate(spec.path)
        own = Path(spec.project) if spec.project else project or _remembered_project(place)
        subject = _SubjectFolder(own or workspace.root, is_home=own is None, of_skills=False)
        for path, data in store.files.items():
            if not _DIARY.match(os.path.basename(path)):
                blobs[subject][path] = Blob.of(data)
    return blobs


def _remembered_project(folder: Path) -> Path | None:
    projects = (adapter.project_of_memory(folder) for adapter in all_adapters())
    return next(filter(None, projects), None)


def _look(
    workspace: Workspace,
    subject: _SubjectFolder,
    jobs: str,
    version: str,
    read: Callable[[], Mapping[str, Blob]],
) -> dict[str, list[DeadReference]]:
    """Return what is dead in the texts that `read` gives. `version` changes when they do."""
    project, locate = Project(subject.folder), workspace.folder.locate
    name, key = f"dead-{digest(repr(subject))}", digest(code_version() + jobs + version)
    # A library's version covers all its files, and each write to its brain changes git's state.
    is_library = subject.is_home and subject.of_skills

    def state(watched: Iterable[str]) -> str:
        return "" if is_library else _state(project, watched)

    match workspace.local.cached(name):
        case [known, list(watched), seen, dict(rows)] if known == key and seen == state(watched):
            with suppress(TypeError):  # A damaged cache is no cache.
                return {p: [DeadReference(locate(p), *row) for row in rows[p]] for p in rows}
    check = ReferenceCheck(project, _agent(workspace, jobs, subject.is_home))
    blobs, found = read(), defaultdict(list)
    paths = {locate(path): path for path in blobs}
    documents = (SourceText(file, blobs[p].text(), subject.of_skills) for file, p in paths.items())
    for dead in check.run(documents):
        if mask(dead.name) == dead.name:
            found[paths[dead.file]].append(dead)
    watched = [] if is_library else sorted(check.paths.watched)
    rows = {path: [dead[1:] for dead in found[path]] for path in found}
    workspace.local.cache(name, [key, watched, state(watched), rows])
    return dict(found)


def _agent(workspace: Workspace, jobs: str, is_home: bool) -> AgentAssets:
    names: dict[bool, set[str]] = {False: set(), True: set()}
    for skill in workspace.skills():
        names[skill.archived] |= {skill.name, skill.folder.rpartition("/")[2]}
    return AgentAssets(names[False], names[True], jobs, is_home)


def _state(project: Project, watched: Iterable[str]) -> str:
    """Return a text that changes with the watched files and folders, and with git's state."""
    files = [f"{project.top}/{path}{end}" for path in watched for end in ("", "/.gitignore")]
    if project.checkout:
        files += (f"{git_dir_of(project.checkout)}/{name}" for name in _GIT_STATE)
    return digest(repr(signatures(files)))


def dead_losses(proposal: Proposal, losses: Sequence[Loss]) -> tuple[Loss, ...]:
    """Return the losses of a proposal's choices, put right for a `dead` one.

    A name is not lost when its successor is written. What goes from a passage is lost, though
    the gate's own reckoning sees only facts.
    """
    if proposal.kind != "dead":
        return tuple(losses)
    corrected = []
    for choice, loss in zip(proposal.choices, losses, strict=True):
        if only_renames(proposal, choice.change):
            loss = Loss()
        elif not fact_edits(choice.change):
            sides = _sides(choice.change)
            old, new = [mask(was) for was, _ in sides], [mask(now) for _, now in sides]
            loss = Loss(tuple(compare(old, new).lost) or proposal.evidence)
        corrected.append(loss)
    return tuple(corrected)


def only_renames(proposal: Proposal, change: Change) -> bool:
    """Return whether a change does nothing but put other names in the place of the dead ones."""
    if proposal.kind != "dead" or proposal.source != "dream":
        return False
    return all(_is_renaming(old, new, proposal.evidence) for old, new in _sides(change))


def _sides(change: Change) -> list[tuple[str, str]]:
    """Return each text that a change alters, before and after."""
    sides = [
        (edit.before.text if edit.before else "", edit.after.text if edit.after else "")
        for edit in fact_edits(change)
    ]
    sides += [
        (edit.before.text() if edit.before else "", edit.after.text() if edit.after else "")
        for edit in file_edits(change)
    ]
    for reshape in (operation for operation in change if isinstance(operation, Reshape)):
        for path, data in reshape.before.items():
            sides.append((Blob.of(data).text(), Blob.of(reshape.after.get(path, b"")).text()))
    return [(old, new) for old, new in sides if old != new]


def _is_renaming(old: str, new: str, names: Iterable[str]) -> bool:
    if not new or old.count("\n") != new.count("\n"):
        return False
    for was, now in zip(old.split("\n"), new.split("\n"), strict=True):
        if was == now:
            continue
        kept, end = [], 0
        for start, stop in sorted(place for name in names for place in places_of(name, was)):
            kept.append(re.escape(was[end:start]))
            end = stop
        if not re.fullmatch(r"[^\n`]+?".join((*kept, re.escape(was[end:]))), now):
            return False
    return True
