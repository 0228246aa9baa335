"""The list of a brain's skills. Headers are parsed once, and kept until their file changes."""

import os
import time
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from lucid.model import MAX_SKILL_BYTES, Blob, Skill, digest
from lucid.storage.disk import MAX_FOLDER_DEPTH
from lucid.storage.folder import FOUND_SKILLS, SKILL_FILE, Folder, is_skill_file, signature
from lucid.storage.local import Local
from lucid.storage.scan_cache import rules_version

_SETTLED_SECONDS = 2  # file times are coarse: a change just after another may not show in them


class Catalog:
    def __init__(self, folder: Folder, local: Local) -> None:
        self._folder, self._local = folder, local
        self._known: dict[str, list[Any]] | None = None  # path -> [state, the skill's fields]
        self._skills: tuple[Skill, ...] | None = None
        self._places: list[str] = []
        self._stamps: list[tuple[float, int]] | None = None  # of `_places`, once they had settled

    def skills(self) -> tuple[Skill, ...]:
        """Return all skills, archived ones too. The tuple is the same until one changes."""
        if self._skills is not None and self._stamps and self._stamps == _stamps(self._places):
            return self._skills
        is_warm, settled = self._skills is not None, time.time() - _SETTLED_SECONDS
        self._stamps, places = None, list[str]()
        known = self._known or self._local.cached("skills") or {}
        found = {}
        # A description is cached with its credentials masked, and the fields go by position.
        version = f"{rules_version()}:{digest(str(Skill._fields))}"
        own = self._folder.skill_files(headers_only=True, looked_at=places)
        others = ((f"{folder}/{SKILL_FILE}", False) for folder in self._folder.found_skills)
        for path, linked in (*own, *others):
            state = f"{version}:{self._state(path, linked)}"
            row = known.get(path)
            if not row or row[0] != state:
                row = [state, self._read(path, linked)]
            found[path] = row
        if found != known:
            self._local.cache("skills", found)
        if self._skills is None or found != known:
            self._skills = _with_repeats_noted(_from_json(fields) for _, fields in found.values())
        self._known = found
        if is_warm:  # a command that lists them once has no use for this
            self._places = [*places, *map(self._folder.place, found)]
            stamps = _stamps(self._places)
            self._stamps = stamps if max(stamps)[0] < settled else None
        return self._skills

    def _state(self, path: str, linked: bool) -> str:
        full = self._folder.place(path)
        try:
            return signature(os.stat(full)) + (os.path.realpath(full) if linked else "")
        except OSError:
            return ""

    def _read(self, path: str, linked: bool) -> Skill:
        from lucid.storage.skills import parse_skill, skill_at

        file = self._folder.locate(path)
        home = os.path.realpath(self._folder.locate("skills")) + "/"
        outside = linked and not os.path.realpath(file).startswith(home)
        try:
            if path.count("/") - 1 > MAX_FOLDER_DEPTH:
                problem = f"it is over the limit of {MAX_FOLDER_DEPTH} nested folders"
            elif not file.is_file():
                problem = "it is a broken link, or no file"
            elif file.stat().st_size > MAX_SKILL_BYTES:
                problem = f"it is over the limit of {MAX_SKILL_BYTES >> 20} MB"
            else:
                return parse_skill(path, file.read_bytes())._replace(outside=outside)
        except OSError as error:
            problem = f"it cannot be read: {error.strerror}"
        return skill_at(path, problems=(problem,), outside=outside)


def _from_json(fields: Iterable[Any]) -> Skill:
    return Skill._make(tuple(value) if type(value) is list else value for value in fields)


def _stamps(places: Iterable[str]) -> list[tuple[float, int]]:
    stamps = []
    for place in places:
        try:
            status = os.stat(place)
            stamps.append((status.st_ctime, status.st_ino))
        except OSError:
            stamps.append((0, 0))
    return stamps


def skills_among(files: Mapping[str, Blob]) -> tuple[Skill, ...]:
    """Return the skills of any snapshot, with no cache."""
    from lucid.storage.skills import parse_skill

    paths = sorted((p for p in files if is_skill_file(p)), key=lambda p: p.split("/"))
    return _with_repeats_noted(parse_skill(path, files[path].read()) for path in paths)


def _is_shelved(skill: Skill) -> bool:
    """Return whether the skill is in use, and in the brain. Each agent has its own found ones."""
    return not (skill.archived or skill.path.startswith(FOUND_SKILLS))


def _with_repeats_noted(skills: Iterable[Skill]) -> tuple[Skill, ...]:
    listed = list(skills)
    uses = Counter(skill.name for skill in listed if _is_shelved(skill))
    return tuple(
        skill._replace(problems=(*skill.problems, "another skill has the same name"))
        if uses[skill.name] > 1 and _is_shelved(skill)
        else skill
        for skill in listed
    )
