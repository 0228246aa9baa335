"""Git checkouts and their worktrees, read from the files alone so that a hook need not run git."""

import os
from collections.abc import Iterator
from pathlib import Path


def real_path(path: str | Path) -> Path:
    return Path(os.path.realpath(path))


def checkouts_around(folder: Path) -> Iterator[Path]:
    """Yield the top folder of each git checkout that holds `folder`, the nearest first."""
    return (top for top in (folder, *folder.parents) if os.path.exists(top / ".git"))


def checkout_of(folder: Path) -> Path | None:
    """Return the top folder of the nearest git checkout that holds `folder`."""
    return next(checkouts_around(folder), None)


def git_dir_of(top: Path) -> Path:
    """Return a checkout's git folder. In a worktree or a submodule, `.git` only points to it."""
    try:
        pointer = os.fsdecode((top / ".git").read_bytes())
    except OSError:
        return top / ".git"
    return top / pointer.removeprefix("gitdir:").strip()


def main_checkout(top: Path) -> Path:
    """Return the checkout of which `top` is a worktree, or `top` itself if it is no worktree.

    The worktrees of a bare repository have no main checkout, so the repository stands for it.
    """
    try:
        git_dir = git_dir_of(top)
        shared = real_path(git_dir / os.fsdecode((git_dir / "commondir").read_bytes()).strip())
    except (OSError, ValueError):
        return top
    return shared.parent if shared.name == ".git" else shared


def in_main_checkout(path: Path) -> Path:
    """Return the place in the main checkout that corresponds to a path in a worktree."""
    path = real_path(path)
    top = checkout_of(path)
    return main_checkout(top) / path.relative_to(top) if top else path


def in_same_worktree(path: Path, folder: Path) -> Path:
    """Return the copy of `path` in the worktree that holds `folder`.

    If the two are not in the same repository, return `path`.
    """
    top, other_top = checkout_of(path.parent), checkout_of(real_path(folder))
    if top and other_top and main_checkout(top) == main_checkout(other_top):
        return other_top / path.relative_to(top)
    return path
