"""The steps on disk that a write takes: all prepared first, so that the rest is only renames."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lucid.model import Blob, LucidError
from lucid.storage.disk import TEMPORARY_PREFIX, inherit_owner, make_folder, read_if_there, stage
from lucid.storage.folder import Folder


@dataclass(frozen=True)
class FileStep:
    """Renames `source` over `target`, or with no source deletes it. Paths start at the brain."""

    target: str
    source: str | None
    expected: str | None  # the id of what the target held; None if it was not there
    store: str = ""
    whole_folder: bool = False


@dataclass(frozen=True)
class FileWrite:
    """A file's content before and after a write. None stands for no file."""

    path: str
    before: Blob | None
    after: Blob | None
    store: str = ""

    @property
    def removes_link(self) -> bool:
        """Return whether this removes a link to a folder, which has no content on either side."""
        return self.before is None and self.after is None


def prepare(
    folder: Folder, writes: Iterable[FileWrite], moves: Mapping[str, str]
) -> list[FileStep]:
    """Stage every new file. If one cannot be staged, nothing has changed."""
    root = folder.root
    steps = []
    for old, new in moves.items():
        if os.path.lexists(root / new.rstrip("/")):
            raise LucidError(f"{new} is already there")
        steps.append(FileStep(new.rstrip("/"), old.rstrip("/"), None, whole_folder=True))
    try:
        for write in writes:
            steps.append(_staged(folder, write))
    except BaseException:
        abandon(root, steps)
        raise
    return steps


def _staged(folder: Folder, write: FileWrite) -> FileStep:
    path, before, after = write.path, write.before, write.after
    if write.removes_link:
        return FileStep(path, None, None, whole_folder=True)
    check_writable(folder, write)
    target = folder.locate(path).resolve() if after else folder.locate(path)
    source = None
    if after:
        executable = after.executable if path.startswith("skills/") else None
        source = os.path.relpath(stage(target, after.read(), executable), folder.root)
    expected = before.id if before else None
    return FileStep(os.path.relpath(target, folder.root), source, expected, write.store)


def check_writable(folder: Folder, write: FileWrite) -> None:
    """Raise LucidError if the file that is there may not be replaced."""
    file = folder.locate(write.path)
    name = write.path if file.is_relative_to(folder.root) else file.resolve()
    if not os.path.exists(file):
        return
    if not file.is_file() or not os.access(file, os.R_OK):
        raise LucidError(f"{name} is there, and is not a file that Lucid can read")
    if not os.access(file, os.W_OK):
        raise LucidError(f"{name} is read-only for this user")
    if write.before and file.stat().st_nlink > 1:
        raise LucidError(f"{name} has another hard link, which writing it would break")


def abandon(root: Path, steps: Iterable[FileStep]) -> None:
    """Delete the staged files of steps that will not be taken."""
    for step in steps:
        if step.source and not step.whole_folder:
            (root / step.source).unlink(missing_ok=True)
            _prune(root, root / step.source)


def sweep(folders: Iterable[Path]) -> None:
    """Delete what a write that was killed while it prepared has left behind."""
    for folder in folders:
        for leftover in folder.glob(TEMPORARY_PREFIX + "*"):
            leftover.unlink(missing_ok=True)


def is_done(root: Path, step: FileStep) -> bool:
    """Return whether the step has been taken: what it renames or deletes is gone."""
    return not os.path.lexists(root / (step.source or step.target))


def is_overtaken(root: Path, step: FileStep) -> bool:
    """Return whether another program has written the target since it was read."""
    target = root / step.target
    if not step.whole_folder:
        data = read_if_there(target)
        return (None if data is None else Blob.of(data).id) != step.expected
    if step.source is None:
        return target.exists() and not target.is_symlink()
    # A link that is half moved is in both places.
    return os.path.lexists(target) and target.resolve() != (root / step.source).resolve()


def any_overtaken(root: Path, steps: Iterable[FileStep]) -> bool:
    return any(is_overtaken(root, step) for step in steps)


def take(root: Path, step: FileStep) -> None:
    """Carry out one step: a rename or a deletion."""
    target = root / step.target
    if step.source is None:
        target.unlink(missing_ok=True)
        _prune(root, target)
        return
    source = root / step.source
    make_folder(target.parent)
    if source.is_symlink() and not source.readlink().is_absolute():
        if not target.is_symlink():  # a relative link must be spelt anew for its new place
            target.symlink_to(os.path.relpath(source.resolve(), target.parent.resolve()))
            inherit_owner(target)
        source.unlink()
    else:
        source.replace(target)
    if step.whole_folder:
        _prune(root, source)


def _prune(root: Path, removed: Path) -> None:
    """Take away the folders of a skill, or of a category, that has gone."""
    skills = root / "skills"
    with suppress(OSError):
        for folder in removed.parents:
            if skills not in folder.parents or ".." in folder.parts:
                break
            folder.rmdir()
