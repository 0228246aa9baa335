"""Reads commits as git stores them, swaps the refs to rewritten ones, and purges the old.

No working file is touched, and a commit that needs no change keeps its name.
"""

import os
import re
import shutil
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from lucid.git import refs
from lucid.git.repository import Repository
from lucid.git.revision import Objects
from lucid.git.runner import Git, GitError
from lucid.model import Blob, digest
from lucid.storage.disk import read_if_there, write_atomically

_ERASED_TRAILER = "Lucid-Erased: "
_UNFINISHED = "lucid-erasing"  # in the git folder, from the swap until the purge is done
_KEPT_HEADERS = ("author ", "committer ", "encoding ")  # a signature would no longer be true
_SCRAPS = (
    "*_HEAD",
    "*_MSG",
    "*_EDITMSG",
    "AUTO_MERGE",
    "objects/pack/*.keep",
    "*_crash_*",
    "refs/**/*.lock",
    "packed-refs.lock",
)


class RawCommit(NamedTuple):
    """A commit as git stores it, less any signature."""

    tree: str
    parents: tuple[str, ...]
    headers: tuple[str, ...]
    message: str
    identity: str  # the same before and after a rewrite, and says nothing of the content

    @property
    def parent(self) -> str:
        """Return the first parent, or "" for a root."""
        return "".join(self.parents[:1])

    @property
    def erasures(self) -> frozenset[str]:
        """Return the random names of the erasures that changed this commit."""
        return frozenset(" ".join(trailers(self.message, "Erased")).split())


Commits = Mapping[str, RawCommit]  # parents first


def trailers(message: str, name: str) -> list[str]:
    """Return the values of the message's `Lucid-NAME` trailers."""
    after_each = f"\n{message}".split(f"\nLucid-{name}: ")[1:]
    return [rest.partition("\n")[0] for rest in after_each]


def stamped(message: str, erasures: Iterable[str]) -> str:
    """Return the message with these erasures added to its `Lucid-Erased` trailer."""
    names, rest = set(erasures), message
    if _ERASED_TRAILER in message:
        names.update(" ".join(trailers(message, "Erased")).split())
        rest = re.sub(f"(?m)^{_ERASED_TRAILER}.*\n?", "", message)
    rest = rest.rstrip()
    gap = "\n" if rest.rpartition("\n")[2].startswith("Lucid-") else "\n\n"
    return f"{rest}{gap}{_ERASED_TRAILER}{' '.join(sorted(names))}\n" if names else message


def has_erasures(git: Git) -> bool:
    """Return whether an erasure has rewritten any commit."""
    return bool(git.text("rev-list", "--all", "-1", f"--grep=^{_ERASED_TRAILER}"))


def stored_commits(git: Git) -> list[str]:
    """Return every commit that git holds, whether or not a ref reaches it."""
    options = ("--batch-all-objects", "--unordered", "--batch-check=%(objecttype)%(objectname)")
    return re.findall(r"commit(\w+)", git.text("cat-file", "--buffer", *options))


def all_commits(git: Git, also: Iterable[str], known: Commits) -> dict[str, RawCommit]:
    """Return every commit that a ref, or one of `also`, reaches. Parents come first.

    Those that are `known` are not read again.
    """
    options = ("--all", "--topo-order", "--reverse", "--stdin")
    feed = "".join(f"{rev}\n" for rev in also).encode()
    revs = git.run("rev-list", *options, feed=feed).decode().split()
    commits = dict(known)
    for rev, data in git.objects([rev for rev in revs if rev not in commits]):
        head, _, message = data.decode(errors="surrogateescape").partition("\n\n")
        lines = head.split("\n")
        parents = tuple(
            line.removeprefix("parent ") for line in lines if line.startswith("parent ")
        )
        headers = tuple(line for line in lines if line.startswith(_KEPT_HEADERS))
        lineage = (commits[parent].identity for parent in parents if parent in commits)
        known_by = [*trailers(message, "Nonce"), *headers, *lineage]
        tree = lines[0].removeprefix("tree ")
        commits[rev] = RawCommit(tree, parents, headers, message, digest(repr(known_by)))
    return {rev: commits[rev] for rev in revs}


def swap(
    repository: Repository, moves: Mapping[str, tuple[str, str]], paths: Iterable[str]
) -> None:
    """Move each ref from its old object to its new one, all or none.

    The purge then renews the index's entries for `paths`.
    """
    git = repository.git
    # No ref may move to a history that lacks an object. If one is missing, this fails.
    fresh = "".join(f"{new}\n^{old}\n" for old, new in moves.values())
    git.run("rev-list", "--objects", "--quiet", "--stdin", feed=fresh.encode())
    write_atomically(git.git_dir / _UNFINISHED, os.fsencode("\0".join(paths)))
    updates = "".join(f"update {ref} {new} {old}\n" for ref, (old, new) in moves.items())
    git.run("update-ref", "--no-deref", "--stdin", feed=os.fsencode(updates))


def awaits_purge(git: Git) -> bool:
    """Return whether an erasure has swapped the refs and not yet destroyed the old objects."""
    return (git.git_dir / _UNFINISHED).exists()


def purge(repository: Repository) -> bool:
    """Destroy all that the refs no longer reach. Return False if no swap was waiting for that."""
    git = repository.git
    paths = read_if_there(git.git_dir / _UNFINISHED)
    if paths is None:
        return False
    repository.settle(filter(None, os.fsdecode(paths).split("\0")))
    git.run("update-index", "--clear-resolve-undo")
    for scrap in (found for pattern in _SCRAPS for found in git.git_dir.glob(pattern)):
        scrap.unlink()
    for folder in ("logs", "rr-cache", "lost-found", "objects/info/commit-graphs"):
        shutil.rmtree(git.git_dir / folder, ignore_errors=True)
    (git.git_dir / "objects/info/commit-graph").unlink(missing_ok=True)
    if repository.has_reftable:
        _purge_tables(git)
    git.run("repack", "-a", "-d", "--quiet")
    git.run("prune", "--expire=now")
    for half_written in git.git_dir.glob("objects/obj*"):
        half_written.unlink()
    repository.give_to_owner()
    (git.git_dir / _UNFINISHED).unlink()
    return True


def _purge_tables(git: Git) -> None:
    """Drop the reflog and the scrap refs, which a reftable repository keeps in its tables."""
    for name in ("ORIG_HEAD", "AUTO_MERGE", "REBASE_HEAD", "BISECT_HEAD"):
        git.run("update-ref", "--no-deref", "-d", name)
    git.run("reflog", "expire", "--expire=all", "--all")
    git.run("pack-refs", "--all")  # Until the tables are compacted, they hold the old entries.


def staged(git: Git) -> dict[str, Blob]:
    """Return the files of the index."""
    objects = Objects(git)
    rows = (row.partition("\t") for row in os.fsdecode(git.run("ls-files", "-sz")).split("\0")[:-1])
    blobs = ((path, objects.blob(*details.split()[:2])) for details, _, path in rows)
    return {path: blob for path, blob in blobs if blob}


def check_rewritable(git: Git) -> None:
    """Refuse a repository in which a rewrite would break something, or miss something."""
    obstacles = {
        "has a stash: apply or drop it first": refs.tips(git, "refs/stash"),
        "has a linked worktree: remove it first": any(git.git_dir.glob("worktrees/*")),
        "is shallow: run `git fetch --unshallow` first": (git.git_dir / "shallow").exists(),
        "has replaced commits: delete them with `git replace -d`": refs.tips(git, "refs/replace"),
        "borrows objects from another: clone it anew, without --shared or --reference": (
            git.git_dir / "objects/info/alternates"
        ).exists(),
    }
    for obstacle, present in obstacles.items():
        if present:
            raise GitError(f"nothing was erased: the repository {obstacle}")
