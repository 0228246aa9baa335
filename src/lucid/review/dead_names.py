"""Looks for the dead names of a brain's stores and skills, each in the folder that it speaks of.

What a look finds is kept for as long as the texts, the project's git state and the folders that it
looked in stay the same, so that dreaming again starts no git process.
"""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lucid.git.project import Project
from lucid.harnesses.registry import all_adapters
from lucid.model import Blob, Snapshot, digest
from lucid.references.records import AgentAssets, DeadReference, SourceText
from lucid.review.dream_cache import code_version, library_version
from lucid.storage.checkouts import git_dir_of
from lucid.storage.folder import signatures
from lucid.text.secrets import mask
from lucid.workspace.loader import Workspace

_GIT_STATE = ("HEAD", "index", "logs/HEAD", "shallow", "info/exclude")
_DIARY = re.compile(r"\d{4}-\d\d-\d\d")  # A day's notes tell what was, not what is.


class _SubjectFolder(NamedTuple):
    """The folder that some texts speak of."""

    folder: Path
    is_home: bool  # whether it is the brain's own folder, and no project
    of_skills: bool


def dead_names(workspace: Workspace, library: str = "") -> dict[str, list[DeadReference]]:
    """Return the dead references in the brain's stores and skills, by the path of their file.

    `library` is the `library_version`, if the caller has just worked it out.
    """
    snapshot, jobs = workspace.load(), scheduled_jobs(workspace)
    project = workspace.project.top if workspace.project else None
    skills = _SubjectFolder(project or workspace.root, is_home=project is None, of_skills=True)

    def skill_blobs() -> dict[str, Blob]:
        in_use = (s.path for s in workspace.skills() if not (s.archived or s.outside))
        here = (p for p in in_use if workspace.folder.locate(p).is_relative_to(skills.folder))
        return {path: snapshot.files[path] for path in here if path in snapshot.files}

    # A home's library is too large to load for the sake of a key.
    if project:
        library = repr((workspace.skills(), skill_blobs()))
    library = library or library_version(workspace)
    found = _look(workspace, skills, "", library, skill_blobs)
    for subject, blobs in _store_blobs(workspace, snapshot, project).items():
        found |= _look(workspace, subject, jobs, library + repr(blobs), blobs.copy)
    return found


def scheduled_jobs(workspace: Workspace) -> str:
    """Return the text of every agent's schedule here, which may name skills and jobs."""
    return "".join(adapter.scheduled_jobs(workspace.root) for adapter in all_adapters())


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
    from lucid.references.dead import ReferenceCheck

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
