"""Rewriting history: new objects beside the old, one swap of the refs, and then the purge.

No working file is touched, and a commit that needs no change keeps its name.
"""

import os
import re
import shutil
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from lucid.git import refs
from lucid.git.loose import object_id, write_object
from lucid.git.repository import Repository
from lucid.git.revision import FOLDER_MODE, Objects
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
    return re.findall(f"(?m)^Lucid-{name}: (.*)$", message)


def _text(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def stamped(message: str, erasures: Iterable[str]) -> str:
    """Return the message with these erasures added to its `Lucid-Erased` trailer."""
    names = sorted({*erasures, *" ".join(trailers(message, "Erased")).split()})
    rest = re.sub(f"(?m)^{_ERASED_TRAILER}.*\n?", "", message).rstrip()
    gap = "\n" if rest.rpartition("\n")[2].startswith("Lucid-") else "\n\n"
    return f"{rest}{gap}{_ERASED_TRAILER}{' '.join(names)}\n" if names else message


def has_erasures(git: Git) -> bool:
    """Return whether an erasure has rewritten any commit."""
    return bool(git.text("rev-list", "--all", "-1", f"--grep=^{_ERASED_TRAILER}"))


def dropped_commits(git: Git) -> list[str]:
    """Return the last commits of the lines of history that no ref reaches any more."""
    listing = git.text("fsck", "--connectivity-only", "--no-reflogs", "--dangling", "--no-progress")
    return re.findall(r"(?m) commit ([0-9a-f]{40})$", listing)


def all_commits(
    git: Git, also: Iterable[str] = (), known: Commits | None = None
) -> dict[str, RawCommit]:
    """Return every commit that a ref, or one of `also`, reaches. Parents come first.

    Those that are `known` are not read again.
    """
    revs = git.text("rev-list", "--all", "--topo-order", "--reverse", *also).split()
    commits = dict(known or {})
    for rev, data in git.objects([rev for rev in revs if rev not in commits]):
        head, _, message = _text(data).partition("\n\n")
        lines = head.split("\n")
        parents = tuple(line[7:] for line in lines if line.startswith("parent "))
        headers = tuple(line for line in lines if line.startswith(_KEPT_HEADERS))
        lineage = (commits[parent].identity for parent in parents if parent in commits)
        known_by = [*trailers(message, "Nonce"), *headers, *lineage]
        commits[rev] = RawCommit(lines[0][5:], parents, headers, message, digest(repr(known_by)))
    return {rev: commits[rev] for rev in revs}


class ObjectWriter:
    """Writes objects. Nothing names them until `swap`."""

    def __init__(self, git: Git) -> None:
        self._git, self._objects = git, Objects(git)
        self._written: set[str] = set()  # `pack` takes the loose copies away

    def _store(self, kind: bytes, data: bytes) -> str:
        name = object_id(kind, data)
        if name not in self._written:
            write_object(self._git.git_dir, kind, data)
            self._written.add(name)
        return name

    def blob(self, data: bytes | None) -> str | None:
        return None if data is None else self._store(b"blob", data)

    def changed_files(
        self, tree: str, earlier: str | None, folder: str = ""
    ) -> dict[str, Blob | None]:
        """Return the files of `tree` that differ from `earlier`, with None for one that is gone."""
        old = self._objects.tree(earlier) if earlier else {}
        new = self._objects.tree(tree) if tree else {}
        files: dict[str, Blob | None] = {}
        for name in old.keys() | new.keys():
            was, now = old.get(name, ("", "")), new.get(name, ("", ""))
            if was == now:
                continue
            below = [entry if mode == FOLDER_MODE else "" for mode, entry in (now, was)]
            if any(below):
                files |= self.changed_files(below[0], below[1], f"{folder}{name}/")
            if self._objects.blob(*was) or self._objects.blob(*now):
                files[folder + name] = self._objects.blob(*now)
        return files

    def tree(self, tree: str | None, files: Mapping[str, str | None]) -> str:
        """Write `tree` with those blobs at those paths, and return its id. None removes a path."""
        return self._tree(tree, files) or self._store(b"tree", b"")

    def _tree(self, tree: str | None, files: Mapping[str, str | None]) -> str | None:
        if not files:
            return tree
        entries = dict(self._objects.tree(tree)) if tree else {}
        folders: dict[str, dict[str, str | None]] = {}
        for path, blob in files.items():
            name, _, below = path.partition("/")
            if below:
                folders.setdefault(name, {})[below] = blob
            elif blob is None:
                entries.pop(name, None)
            else:
                entries[name] = (entries.get(name, ("100644",))[0], blob)
        for name, inside in folders.items():
            if made := self._tree(entries.pop(name, (None, None))[1], inside):
                entries[name] = (FOLDER_MODE, made)
        rows = {}
        for name, (mode, entry) in entries.items():
            # Git sorts a folder as if its name ended in a slash.
            order = os.fsencode(f"{name}/" if mode == FOLDER_MODE else name)
            rows[order] = os.fsencode(f"{mode} {name}\0") + bytes.fromhex(entry)
        content = b"".join(rows[order] for order in sorted(rows))
        return self._store(b"tree", content) if content else None

    def commit(self, commit: RawCommit) -> str:
        parents = (f"parent {parent}" for parent in dict.fromkeys(commit.parents))
        content = "\n".join((f"tree {commit.tree}", *parents, *commit.headers, "", commit.message))
        return self._store(b"commit", content.encode(errors="surrogateescape"))

    def tag(self, name: str, renamed: Mapping[str, str], clean: Callable[[str], str]) -> str:
        """Return what a ref to the object `name` should point at after the rewrite."""
        if name in renamed or not (old := _text(self._objects.content(name))).startswith("object "):
            return renamed.get(name, name)
        head, _, message = old.partition("\n\n")
        target = self.tag(head[7:47], renamed, clean)
        if target == head[7:47] and clean(message) == message:
            return name
        unsigned = clean(message).partition("-----BEGIN ")[0]
        content = f"object {target}{head[47:]}\n\n{unsigned}"
        return self._store(b"tag", content.encode(errors="surrogateescape"))


def pack(git: Git, moves: Mapping[str, tuple[str, str]]) -> None:
    """Pack the objects that the refs are to reach, and delete their loose copies.

    Git flushes a pack to disk, so that no ref can outlast its objects in a power cut.
    """
    fresh = "".join(f"{new}\n^{old}\n" for old, new in moves.values()).encode()
    prefix = str(git.git_dir / "objects/pack/pack")
    git.run("pack-objects", "--revs", "--non-empty", "--quiet", prefix, feed=fresh)
    git.run("prune-packed", "--quiet")


def swap(
    repository: Repository, moves: Mapping[str, tuple[str, str]], paths: Iterable[str]
) -> None:
    """Move each ref from its old object to its new one, all or none. The index's entries for
    `paths` are renewed by the purge."""
    git = repository.git
    pack(git, moves)
    write_atomically(git.git_dir / _UNFINISHED, os.fsencode("\0".join(paths)))
    updates = "".join(f"update {ref} {new} {old}\n" for ref, (old, new) in moves.items())
    git.run("update-ref", "--no-deref", "--stdin", feed=os.fsencode(updates))


def awaits_purge(git: Git) -> bool:
    """Return whether an erasure has swapped the refs and not yet destroyed the old objects."""
    return (git.git_dir / _UNFINISHED).exists()


def purge(repository: Repository) -> bool:
    """Destroy all that the refs no longer reach. Return False if no swap was waiting for that."""
    git = repository.git
    if (paths := read_if_there(git.git_dir / _UNFINISHED)) is None:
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
