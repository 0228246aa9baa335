"""Branches, remotes and ancestry: what git knows without the network."""

import os
import re
from contextlib import suppress
from pathlib import Path

from lucid.git.runner import Git, GitError
from lucid.model import LucidError

BRANCHES = "refs/heads/"
MAIN_BRANCHES = ("main", "master")
REMOTE_TAGS = "refs/remote-tags/"  # a remote's tags stay apart from this machine's


def tips(git: Git, *prefixes: str) -> dict[str, str]:
    """Return the object that each ref names. A ref that only names another is left out."""
    listing = git.text("for-each-ref", "--format=%(objectname) %(refname) %(symref)", *prefixes)
    rows = (line.rstrip(" ").split(" ") for line in listing.split("\n"))
    return {row[1]: row[0] for row in rows if len(row) == 2}


def branch_tips(git: Git) -> dict[str, str]:
    """Return each branch's last commit."""
    return {ref.removeprefix(BRANCHES): rev for ref, rev in tips(git, BRANCHES).items()}


def check_branch_name(name: str) -> None:
    """Raise LucidError if git would not take the name."""
    refusal = LucidError(f"{name[:80]!r} cannot be a branch's name: try letters, digits, - and /")
    if name in ("HEAD", "@") or name.startswith("-") or not name.isprintable():
        raise refusal
    try:
        Git(Path(), Path(os.devnull)).run("check-ref-format", BRANCHES + name)
    except GitError:
        raise refusal from None


def create_branch(git: Git, name: str, rev: str) -> None:
    git.run("update-ref", BRANCHES + name, rev, "")


def delete_branch(git: Git, name: str) -> None:
    git.run("branch", "--quiet", "-D", "--", name)


def merge_base(git: Git, one: str, other: str) -> str:
    """Return the last commit that two histories share, or "" if they share none."""
    with suppress(GitError):
        return git.text("merge-base", one, other)
    return ""


def ahead_and_behind(git: Git, one: str, other: str) -> tuple[int, int]:
    """Return how many commits only `one` has, and how many only `other` has."""
    ahead, behind = git.text("rev-list", "--count", "--left-right", f"{one}...{other}").split()
    return int(ahead), int(behind)


def changed_paths(git: Git, old: str, new: str) -> list[str]:
    """Return the paths that differ between two commits; with no `old`, all those of `new`."""
    command, revs = ("diff-tree", (old, new)) if old else ("ls-tree", (new,))
    return os.fsdecode(git.run(command, "-r", "-z", "--name-only", *revs)).split("\0")[:-1]


def new_blobs(git: Git, rev: str, known: list[str]) -> list[tuple[str, str]]:
    """Return the id and a path of each blob that `rev` reaches and `known` do not."""
    options = ("--objects", "--filter=object:type=blob", "--filter-provided-objects")
    listing = git.text("rev-list", *options, rev, "--not", *known)
    return [(line[:40], line[41:]) for line in listing.split("\n") if line[41:]]


def messages(git: Git, rev: str, known: list[str]) -> list[tuple[str, str]]:
    """Return each commit that `rev` reaches and `known` do not, and its text less trailers."""
    log = git.text("log", "-z", "--format=%H%B", rev, "--not", *known, "--")
    return [(row[:40], re.sub("(?m)^Lucid-.*", "", row[40:])) for row in log.split("\0") if row]


def _settings(git: Git) -> dict[str, str]:
    rows = (row.partition("\n") for row in git.text("config", "--list", "-z").split("\0"))
    return {key: value for key, _, value in rows}


def remotes(git: Git) -> dict[str, str]:
    """Return each remote's address."""
    urls = ((re.fullmatch(r"remote\.(.+)\.url", key), url) for key, url in _settings(git).items())
    return {found[1]: url for found, url in urls if found}


def add_remote(git: Git, name: str, address: str) -> None:
    git.run("remote", "add", "--", name, address)


def remove_remote(git: Git, name: str) -> None:
    """Remove a remote. A branch that synced with it is left with no upstream."""
    git.run("remote", "remove", name)
    for ref in tips(git, f"{REMOTE_TAGS}{name}/"):
        git.run("update-ref", "-d", ref)


def upstream_of(git: Git, branch: str) -> tuple[str, str] | None:
    """Return the remote that a branch syncs with, and the branch's name there."""
    settings = _settings(git)
    remote, ref = (settings.get(f"branch.{branch}.{key}", "") for key in ("remote", "merge"))
    return (remote, ref.removeprefix(BRANCHES)) if ref and remote not in ("", ".") else None


def set_upstream(git: Git, branch: str, remote: str, name: str) -> None:
    git.run("config", f"branch.{branch}.remote", remote)
    git.run("config", f"branch.{branch}.merge", BRANCHES + name)
