"""A skill moves as a folder, with its link and with the files that git does not hold."""

import os
from bisect import bisect_left
from collections.abc import Container, Mapping, Sequence
from pathlib import Path

from lucid.changes.diff import file_edits
from lucid.model import Blob, Change, FileEdit, MarkEdit
from lucid.storage.folder import ARCHIVE_FOLDER, SKILL_FILE, is_skill_file, is_within
from lucid.storage.skill_archive import live_name, origin_mark


def _header_edits(change: Change) -> list[FileEdit]:
    return [edit for edit in file_edits(change) if is_skill_file(edit.path)]


def _below(ordered: Sequence[str], folder: str) -> Sequence[str]:
    end = folder[:-1] + chr(ord("/") + 1)
    return ordered[bisect_left(ordered, folder) : bisect_left(ordered, end)]


def _moving(change: Change) -> dict[str, str]:
    """Return the old and new folder of each skill whose SKILL.md the change moves unchanged."""
    headers = _header_edits(change)
    arriving: dict[tuple[str, Blob | None], list[str]] = {}
    for edit in headers:
        if edit.before is None:
            name = live_name(os.path.dirname(edit.path))
            arriving.setdefault((name, edit.after), []).append(edit.path)
    moves: dict[str, str] = {}
    for edit in sorted(headers, key=lambda edit: len(edit.path)):
        path = edit.path
        places = arriving.get((live_name(os.path.dirname(path)), edit.before))
        if places and edit.after is None and not is_within(path, moves):
            new = _ending_most_like(path, places)  # copies of a skill differ by their category
            places.remove(new)
            moves[path.removesuffix(SKILL_FILE)] = new.removesuffix(SKILL_FILE)
    return moves


def _ending_most_like(path: str, others: Sequence[str]) -> str:
    # Spelt backwards, a common ending is a common path.
    return max(others, key=lambda other: len(os.path.commonpath([path[::-1], other[::-1]])))


def archive_states(change: Change) -> dict[str, bool]:
    """Return, by name, each skill that the change archives (True) or brings back (False)."""
    headers = _header_edits(change)
    if not any(edit.path.startswith(ARCHIVE_FOLDER + "/") for edit in headers):
        return {}
    from lucid.storage.skills import parse_skill

    leaving = [parse_skill(e.path, e.before.read()) for e in headers if e.before and not e.after]
    if not leaving:  # as in a first commit, whose skills would all be parsed for nothing
        return {}
    arriving = [parse_skill(e.path, e.after.read()) for e in headers if e.after and not e.before]
    left = {(skill.name, skill.archived) for skill in leaving}
    return {s.name: s.archived for s in arriving if (s.name, not s.archived) in left}


def without_skills(change: Change, names: Container[str]) -> Change:
    """Return the change less all that it does to the skills of these names."""
    from lucid.storage.skills import parse_skill

    headers = _header_edits(change)
    versions = ((edit.path, edit.before or edit.after) for edit in headers)
    skills = (parse_skill(path, blob.read()) for path, blob in versions if blob)
    folders = {skill.folder + "/" for skill in skills if skill.name in names}
    marks = {origin_mark(folder[:-1]) for folder in folders}
    return tuple(
        operation
        for operation in change
        if not (isinstance(operation, FileEdit) and is_within(operation.path, folders))
        and not (isinstance(operation, MarkEdit) and operation.key in marks)
    )


def with_whole_skills(change: Change, files: Mapping[str, Blob]) -> Change:
    """Add the files that a move from history knows nothing of, so that none is left behind."""
    if not (moves := _moving(change)):
        return change
    unnamed = sorted(files.keys() - {edit.path for edit in file_edits(change)})
    extra = []
    for old, new in moves.items():
        for path in _below(unnamed, old):
            moved = new + path.removeprefix(old)
            extra += [FileEdit(path, files[path], None), FileEdit(moved, None, files[path])]
    replaced = {edit.path for edit in extra}
    kept = (op for op in change if not (isinstance(op, FileEdit) and op.path in replaced))
    return (*kept, *extra)


def folder_moves(
    change: Change, before: Mapping[str, Blob], after: Mapping[str, Blob]
) -> dict[str, str]:
    """Return the moves that one rename can make."""
    if not (moves := _moving(change)):
        return {}
    was, now = sorted(before), sorted(after)

    def is_whole(old: str, new: str) -> bool:
        leaving = {path.removeprefix(old): before[path] for path in _below(was, old)}
        arriving = {path.removeprefix(new): after[path] for path in _below(now, new)}
        return leaving == arriving and not (_below(was, new) or _below(now, old))

    return {old: new for old, new in moves.items() if is_whole(old, new)}


def emptied_links(root: Path, change: Change, after: Mapping[str, Blob]) -> set[str]:
    """Return the linked folders that lose all their files. Only the link will be deleted."""
    removed = (edit.path for edit in file_edits(change) if edit.after is None)
    folders = {parent.as_posix() for path in removed for parent in Path(path).parents[:-2]}
    links = [folder + "/" for folder in folders if (root / folder).is_symlink()]
    staying = sorted(after) if links else []
    emptied = {link for link in links if not _below(staying, link)}
    return {link for link in emptied if not is_within(link[:-1], emptied)}
