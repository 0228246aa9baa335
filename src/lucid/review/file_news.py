"""The skills and the persona that agents and editors have made, rewritten or removed."""

from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from lucid.model import FileEdit
from lucid.review.lost_facts import is_outside
from lucid.services.deletions import iso_time
from lucid.storage.folder import SKILL_FILE
from lucid.workspace.inventory import PERSONA_FILE
from lucid.workspace.loader import Workspace
from lucid.workspace.stock_skills import is_as_shipped
from lucid.write.external_edits import real_edits
from lucid.write.policy import INIT_ACTION

_MOST_COMMITS = 30
_CHANGED_FILES = ("diff-tree", "-r", "-z", "--name-status", "--no-commit-id")


class FileItem(NamedTuple):
    """What became of one skill, or of the persona."""

    what: Literal["learned", "changed", "removed"]
    path: str
    skill: str  # its name; empty for the persona
    date: str  # with the time and its offset


class _Write(NamedTuple):
    path: str
    is_new: bool
    date: str


def file_news(workspace: Workspace, start: float) -> list[FileItem]:
    """Return what others have done since a moment, the latest first.

    An agent's update of its stock skills is no news, and nor are a project's files.
    """
    if workspace.project or not (workspace.is_started and workspace.repository):
        return []
    writes: dict[str, list[_Write]] = {}
    for write in (*_uncommitted(workspace, start), *_committed(workspace, start)):
        place = PurePosixPath(write.path)
        is_skill = place.name == SKILL_FILE and "/." not in write.path
        if is_skill or write.path == PERSONA_FILE:
            # By its folder's name, so that a skill that moves to another category stays one.
            writes.setdefault(place.parent.name, []).append(write)
    skills = {PurePosixPath(s.folder).name: s for s in workspace.skills() if not s.archived}
    items = []
    for name, (latest, *earlier) in writes.items():
        skill, is_new = skills.get(name), [latest, *earlier][-1].is_new
        is_there = bool(skill) if name else workspace.folder.locate(PERSONA_FILE).exists()
        if not is_there and not is_new:
            items.append(FileItem("removed", latest.path, name, latest.date))
        elif is_there and not (skill and is_as_shipped(workspace, skill)):
            path, label = (skill.path, skill.name) if skill else (latest.path, "")
            items.append(FileItem("learned" if is_new else "changed", path, label, latest.date))
    return items


def _uncommitted(workspace: Workspace, start: float) -> Iterator[_Write]:
    edits = [edit for edit in real_edits(workspace).edits if isinstance(edit, FileEdit)]
    for edit in sorted(edits, key=lambda edit: edit.before is not None):
        file = workspace.folder.locate(edit.path)
        # A file that is gone has left its time on the nearest folder that is still there.
        written = next(place for place in (file, *file.parents) if place.exists()).stat().st_mtime
        if written >= start:
            yield _Write(edit.path, edit.before is None, iso_time(written))


def _committed(workspace: Workspace, start: float) -> Iterator[_Write]:
    repository = workspace.require_repository()
    options = (f"-n{_MOST_COMMITS}", f"--since={iso_time(max(start, 0))}")
    for commit in repository.log(*options, paths=("skills", PERSONA_FILE)):
        if commit.action != INIT_ACTION and is_outside(commit, workspace.settings):
            revs = filter(None, (commit.parent, commit.rev))
            fields = repository.git.text(*_CHANGED_FILES, *revs).split("\0")
            for status, path in sorted(zip(fields[::2], fields[1::2], strict=False)):
                yield _Write(path, status == "A", commit.date)
