"""Merges the skills, settings and stored proposals of two lines of history."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any

from lucid.model import Blob, Choice, FileEdit, LucidError, Proposal, digest
from lucid.storage.folder import SETTINGS_FILE, SKILL_FILE, VERSION_FILE, WAITING_FOLDER
from lucid.storage.formats.line_merge import union_lines
from lucid.storage.toml import read_toml

Files = Mapping[str, Blob]


def merge_files(
    base: Files, ours: Files, theirs: Files, names: tuple[str, str]
) -> Iterator[FileEdit | Proposal]:
    """Yield the edits that put their files on ours, and a proposal for each conflict.

    A skill is merged whole or not at all.
    """
    for unit, paths in group_by_skill({*base, *ours, *theirs}).items():
        changed = [path for path in paths if base.get(path) != theirs.get(path) != ours.get(path)]
        if not changed or (unit in (SETTINGS_FILE, VERSION_FILE) and unit not in theirs):
            continue
        edits = [FileEdit(path, ours.get(path), theirs.get(path)) for path in changed]
        whole = [
            FileEdit(p, ours.get(p), theirs.get(p)) for p in paths if ours.get(p) != theirs.get(p)
        ]
        if all(ours.get(path) == base.get(path) for path in paths):
            yield from edits
        elif unit.startswith(WAITING_FOLDER) or unit == VERSION_FILE:
            yield from (edit for edit in edits if edit.after is None)  # a decision stands
        elif unit in base and unit not in ours:  # an edit beats a delete
            if unit in theirs:
                yield from whole
        elif unit in base and unit not in theirs:
            continue
        elif all(ours.get(path) == base.get(path) for path in changed):
            yield from edits
        elif unit == SETTINGS_FILE and (both := _merge_settings(base, ours, theirs)):
            yield FileEdit(unit, ours[unit], both)
        else:
            yield _file_conflict(unit, edits, names)


def group_by_skill(paths: Collection[str]) -> dict[str, list[str]]:
    """Return each skill's files under the path of its SKILL.md, and other files under their own."""
    groups: dict[str, list[str]] = {}
    for path in sorted(paths):
        headers = (f"{folder}/{SKILL_FILE}" for folder in PurePosixPath(path).parents)
        groups.setdefault(next((h for h in headers if h in paths), path), []).append(path)
    return groups


def _merge_settings(base: Files, ours: Files, theirs: Files) -> Blob | None:
    """Return a text that holds exactly both sides' settings, or None if their lines give none."""
    old, mine, other = (
        side[SETTINGS_FILE].read() if SETTINGS_FILE in side else b""
        for side in (base, ours, theirs)
    )
    texts = [union_lines(old, mine, other), union_lines(old, other, mine)]
    texts = [*texts, other, mine] if old else [other, mine, *texts]
    for text in texts:
        with suppress(LucidError):
            sides = (read_toml(side, SETTINGS_FILE) for side in (old, mine, other))
            if read_toml(text, SETTINGS_FILE) == _merge_values(*sides):
                return Blob.of(text)
    return None


def _merge_values(base: Any, ours: Any, theirs: Any) -> Any:
    if base == ours:
        return theirs
    if theirs in (base, ours):
        return ours
    if not (isinstance(ours, dict) and isinstance(theirs, dict)):
        raise LucidError("one setting has two values")
    old = base if isinstance(base, dict) else {}
    merged = {
        key: _merge_values(old.get(key), ours.get(key), theirs.get(key)) for key in ours | theirs
    }
    return {key: value for key, value in merged.items() if value is not None}


def _file_conflict(unit: str, edits: list[FileEdit], names: tuple[str, str]) -> Proposal:
    skill = unit.split("/")[-2] if unit.endswith("/" + SKILL_FILE) else ""
    what = f"The skill {skill}" if skill else unit
    versions = (side.id if side else "" for edit in edits for side in (edit.before, edit.after))
    return Proposal(
        digest(" ".join(("edited twice", unit, *versions))),
        "skill" if skill else "write",
        False,
        f"{skill or unit} edited twice",
        f"{what} was edited on {names[0]} and on {names[1]}. The one from {names[0]} is live.",
        (),
        (
            Choice(f"Keep the one from {names[0]}", ()),
            Choice(f"Take the one from {names[1]}", tuple(edits)),
        ),
        suggested=None,
        skills=(skill,) if skill else (),
    )
