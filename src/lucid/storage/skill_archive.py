"""The changes that move skills into `skills/.archive/` and out of it."""

import re
from collections import defaultdict
from functools import cached_property
from itertools import count
from posixpath import basename, dirname

from lucid.model import Change, FileEdit, MarkEdit, Skill, Snapshot, today
from lucid.storage.folder import ARCHIVE_FOLDER, SKILL_FILE, is_brain_file


def live_name(folder: str) -> str:
    """Return a skill folder's name, less the timestamp that tells archived namesakes apart."""
    is_archived = folder.startswith(ARCHIVE_FOLDER + "/")
    return re.sub(r"(?<=.)-\d{14}\Z", "", basename(folder)) if is_archived else basename(folder)


def origin_mark(folder: str) -> str:
    """Mark a folder of a flat archive. The mark's value is the folder that it came from."""
    return "archived-from:" + folder


class SkillArchive:
    """Plans moves on one snapshot. No two skills that it archives get the same folder.

    An archive mirrors the categories, unless it is `flat`, which is how a curator may expect it.
    """

    def __init__(self, snapshot: Snapshot, flat: bool) -> None:
        self._snapshot, self._flat = snapshot, flat
        self._planned: set[str] = set()
        self._serials = count()

    def archive(self, skill: Skill) -> Change:
        """Return the change that archives the skill, with all its files."""
        below = basename(skill.folder) if self._flat else skill.folder.removeprefix("skills/")
        folder = usual = f"{ARCHIVE_FOLDER}/{below}"
        while folder in self._contents or folder in self._planned:
            folder = f"{usual}-{today().replace('-', '')}{next(self._serials):06}"
        self._planned.add(folder)
        moves = self._moves(skill.folder, folder)
        if folder.removeprefix(ARCHIVE_FOLDER) == skill.folder.removeprefix("skills"):
            return (*moves, *self._unmarking(folder))
        return (*moves, MarkEdit(origin_mark(folder), skill.folder))

    def restore(self, skill: Skill) -> Change:
        """Return the change that puts an archived skill back where it was."""
        name = live_name(skill.folder)
        folder = self._snapshot.marks.get(origin_mark(skill.folder), "")
        # Marks arrive by sync too, so one is followed only to a place that a skill may have.
        if not (is_brain_file(f"{folder}/{SKILL_FILE}") and live_name(folder) == name):
            folder = f"skills{dirname(skill.folder).removeprefix(ARCHIVE_FOLDER)}/{name}"
        return (*self._moves(skill.folder, folder), *self._unmarking(skill.folder))

    def _unmarking(self, folder: str) -> Change:
        mark = origin_mark(folder)
        return (MarkEdit(mark, None),) if mark in self._snapshot.marks else ()

    def _moves(self, old: str, new: str) -> Change:
        edits = []
        for path in self._contents.get(old, ()):
            blob = self._snapshot.files[path]
            edits += [FileEdit(path, blob, None), FileEdit(new + path[len(old) :], None, blob)]
        return tuple(edits)

    @cached_property
    def _contents(self) -> dict[str, list[str]]:
        """Return each folder with the paths of the files in it, at any depth."""
        contents = defaultdict(list)
        for path in self._snapshot.files:
            folder = dirname(path)
            while folder:
                contents[folder].append(path)
                folder = dirname(folder)
        return dict(contents)
