"""A skill moves as a folder, with its link and with the files that git does not hold."""

from collections.abc import Mapping
from pathlib import Path

from lucid.changes.diff import file_edits
from lucid.model import Blob, Change, FileEdit
from lucid.storage.folder import SKILL_FILE


def _moving(change: Change) -> dict[str, str]:
    """Old and new folder of each skill whose SKILL.md the change moves as it is."""
    headers = [edit for edit in file_edits(change) if edit.path.endswith("/" + SKILL_FILE)]
    arriving = {(e.path.split("/")[-2], e.after): e.path for e in headers if e.before is None}
    moves: dict[str, str] = {}
    for path, before, after in sorted(headers, key=lambda edit: len(edit.path)):
        new = arriving.get((path.split("/")[-2], before))
        if new and after is None and not path.startswith(tuple(moves)):
            moves[path.removesuffix(SKILL_FILE)] = new.removesuffix(SKILL_FILE)
    return moves


def with_whole_skills(change: Change, files: Mapping[str, Blob]) -> Change:
    """Add the files that a move from history knows nothing of, so that none is left behind."""
    named = {edit.path for edit in file_edits(change)}
    extra = []
    for old, new in _moving(change).items():
        for path in files:
            if path.startswith(old) and path not in named:
                moved = new + path.removeprefix(old)
                extra += [FileEdit(path, files[path], None), FileEdit(moved, None, files[path])]
    replaced = {edit.path for edit in extra}
    kept = (op for op in change if not (isinstance(op, FileEdit) and op.path in replaced))
    return (*kept, *extra)


def folder_moves(
    change: Change, before: Mapping[str, Blob], after: Mapping[str, Blob]
) -> dict[str, str]:
    """The moves that one rename can make."""

    def below(files: Mapping[str, Blob], folder: str) -> dict[str, Blob]:
        return {p.removeprefix(folder): files[p] for p in files if p.startswith(folder)}

    return {
        old: new
        for old, new in _moving(change).items()
        if below(before, old) == below(after, new) and not (below(before, new) or below(after, old))
    }


def emptied_links(root: Path, change: Change, after: Mapping[str, Blob]) -> list[str]:
    """Linked folders that lose all their files. The link goes, and what it leads to stays."""
    removed = (edit.path for edit in file_edits(change) if edit.after is None)
    folders = {parent.as_posix() for path in removed for parent in Path(path).parents[:-2]}
    links: list[str] = []
    for folder in sorted(folder + "/" for folder in folders if (root / folder).is_symlink()):
        if not folder.startswith(tuple(links)) and not any(p.startswith(folder) for p in after):
            links.append(folder)
    return links
