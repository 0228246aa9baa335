"""The brain's repository: its state, its log, and landing commits without touching a file."""

import getpass
import math
import os
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from lucid.git.commits import ACTION_TRAILER, Commit, file_mode, read_log, split_large_files
from lucid.git.loose import write_blob
from lucid.git.revision import Objects, Revision
from lucid.git.runner import Git, GitError
from lucid.model import LucidError
from lucid.storage.disk import describe_failure, read_if_there, write_atomically

_UNFINISHED = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}
_LOCK_WAIT_SECONDS = 1.5
_LONGEST_COMMIT_SECONDS = 60
_MOST_PATHS_UNPACKED = 10
_CLONE_FILE = "lucid-clone"
_BRANCH_PREFIX = "ref: refs/heads/"


class CommitBatch(NamedTuple):
    """What git must do once the files are written. Doing it twice is harmless."""

    parent: str | None  # the commit that it was prepared on
    branch: str  # the one to end on
    stream: bytes
    paths: tuple[str, ...]


def _wait_until_gone(lock: Path, deadline: float, stale_until: float) -> None:
    while lock.exists() and time.monotonic() < deadline:
        time.sleep(0.01)
    with suppress(FileNotFoundError):
        if lock.stat().st_mtime > stale_until:
            raise LucidError(f"{lock} exists: if no git is running, delete it")
        lock.unlink()


class Repository:
    """A repository with its working folder: a brain's own, or the one that it lies in."""

    def __init__(self, root: Path, git_dir: Path) -> None:
        self.git = Git(root, git_dir)
        self._objects = Objects(self.git)
        self._all_own_to = ""  # Lucid made this commit and all before it.

    def head(self) -> str | None:
        """Return the last commit's id, or None before the first commit."""
        if found := self.git.object("HEAD"):
            return found[0]
        if self.git.text("rev-parse", "--revs-only", "HEAD"):
            raise GitError(f"{self.git.git_dir} has lost its last commit: run git fsck")
        return None

    @property
    def has_reftable(self) -> bool:
        """Return whether git keeps the refs in tables, and not in a file each."""
        return (self.git.git_dir / "reftable").is_dir()

    def branch(self) -> str | None:
        """Return the current branch, or None on a detached HEAD."""
        if self.has_reftable:
            return self.git.text("branch", "--show-current") or None
        head = os.fsdecode((self.git.git_dir / "HEAD").read_bytes()).strip()
        return head.removeprefix(_BRANCH_PREFIX) if head.startswith(_BRANCH_PREFIX) else None

    def resolve(self, name: str) -> str:
        """Return the id of the commit that `name` stands for. Raise LucidError if there is none."""
        found = self.git.object(f"{name}^{{commit}}") if name and name.isprintable() else None
        if found is None:
            raise LucidError(f"no commit is named {name!r}")
        return found[0]

    def at(self, rev: str | None) -> Revision:
        """Return a commit's files."""
        return Revision(self._objects, rev)

    def log(self, *options: str, start: str = "HEAD", paths: Iterable[str] = ()) -> list[Commit]:
        """Return the commits from `start` back, as `git log` selects them with these options."""
        if (self.head() if start == "HEAD" else self.git.object(start)) is None:
            return []
        return read_log(self.git, *options, "--end-of-options", start, "--", *paths)

    def commit(self, name: str) -> Commit:
        """Return the commit that `name` stands for. Raise LucidError if there is none."""
        return self.log("-1", start=self.resolve(name))[0]

    def mainline(self) -> list[str]:
        """Return the ids of HEAD and its first parents, newest first."""
        return self.git.text("rev-list", "--first-parent", "HEAD").split()

    def last_own(self, start: str) -> str | None:
        """Return the newest commit that Lucid made, at or before `start`."""
        first = self.git.object(f"{start}^{{commit}}")
        if first and f"\n{ACTION_TRAILER}".encode() in first[1]:  # This saves starting git.
            return first[0]
        found = self.log("-1", "--first-parent", f"--grep=^{ACTION_TRAILER}", start=start)
        return found[0].rev if found else None

    def has_others_commits(self) -> bool:
        """Return whether any commit was not made by Lucid."""
        head = self.head()
        if head is None:
            return False
        unseen = ("--ignore-missing", f"^{self._all_own_to}") if self._all_own_to else ()
        if self.log("-1", "--invert-grep", f"--grep=^{ACTION_TRAILER}", *unseen, start=head):
            return True
        self._all_own_to = head
        return False

    @cached_property
    def identity(self) -> tuple[str, str]:
        """Return the person's name and email, from git's settings if it has them."""
        settings = {}
        with suppress(GitError):
            lines = self.git.text("config", "--get-regexp", r"^user\.(name|email)$").splitlines()
            settings = {key: value for key, _, value in (line.partition(" ") for line in lines)}
        name = os.environ.get("GIT_AUTHOR_NAME") or settings.get("user.name")
        with suppress(KeyError, OSError):  # a container's user may have no name
            name = name or getpass.getuser()
        return name or "user", settings.get("user.email") or "lucid@localhost"

    @property
    def clone_id(self) -> str:
        """Return the random name that tells this clone's commits from another machine's."""
        return (read_if_there(self.git.git_dir / _CLONE_FILE) or b"").decode(errors="replace")

    def ensure_clone_id(self) -> str:
        """Return `clone_id`, and make one first if this clone has never written."""
        if not self.clone_id:
            write_atomically(self.git.git_dir / _CLONE_FILE, os.urandom(4).hex().encode())
        return self.clone_id

    def writable_branch(self, after_crash: bool = False, begun: float = math.inf) -> str:
        """Return the branch that a commit would go on. Raise LucidError if none could be made now.

        After a crash git's locks are deleted, unless made long after that write had `begun`.
        """
        git_dir = self.git.git_dir
        for sign, operation in _UNFINISHED.items():
            is_ref = self.has_reftable and sign.endswith("_HEAD") and self.git.object(sign)
            if is_ref or (git_dir / sign).exists():
                raise LucidError(f"a git {operation} is in progress: finish or abort it first")
        branch = self.branch()
        if branch is None:
            raise LucidError("git's HEAD is detached: switch to a branch first")
        if self.has_reftable:
            refs, ref_locks = "reftable", ["reftable/tables.list"]
        else:
            refs, ref_locks = "refs/heads", ["HEAD", f"refs/heads/{branch}"]
        for folder in (git_dir, git_dir / "objects", git_dir / refs):
            if not os.access(folder, os.W_OK):
                raise LucidError(f"{folder} is read-only for this user")
        stale_until = begun + _LONGEST_COMMIT_SECONDS if after_crash else -math.inf
        deadline = time.monotonic() + _LOCK_WAIT_SECONDS
        for name in ("index", *ref_locks):
            _wait_until_gone(git_dir / f"{name}.lock", deadline, stale_until)
        return branch

    def land(self, batch: CommitBatch) -> None:
        """Make the commits. They come from the stream, so no filter, hook or stage has a say."""
        if self.head() != batch.parent:
            return
        if batch.stream:
            # Git unpacks a small import at once, and would compress it a second time.
            level = 0 if len(batch.paths) <= _MOST_PATHS_UNPACKED else 1
            command = ("fast-import", "--quiet", "--done", "--depth=0")
            feed = self._without_large_files(batch.stream) + b"done\n"
            self.git.run("-c", f"pack.compression={level}", *command, feed=feed)
        if self.branch() != batch.branch:
            self.git.run("symbolic-ref", "HEAD", f"refs/heads/{batch.branch}")

    def _without_large_files(self, stream: bytes) -> bytes:
        """Store the stream's large files, which git would hash four times. Return the rest."""
        contents, rest = split_large_files(stream)
        try:
            written = {write_blob(self.git.git_dir, content): content for content in contents}
        except OSError as error:
            raise GitError(f"git cannot store a file: {describe_failure(error)}") from error
        self._objects.just_written = written
        return rest

    def settle(self, paths: Iterable[str]) -> None:
        """Bring the index in step for `paths`, so that `git status` is clean, and tidy up."""
        head = self.at(self.head())
        entries = []
        for path in paths:
            blob = head.blob(path)
            entry = file_mode(blob) + b" " + blob.id.encode() if blob else b"0 " + b"0" * 40
            entries.append(entry + b"\t" + os.fsencode(path) + b"\0")
        self.git.run(
            "update-index", "-z", "--add", "--replace", "--index-info", feed=b"".join(entries)
        )
        if head.rev and head.rev.startswith("00"):  # now and then; nothing else would run it
            with suppress(GitError):
                self.git.run("gc", "--auto", "--quiet")
        self.give_to_owner()

    def give_to_owner(self) -> None:
        """Give the files that git made while running as root to the brain's owner."""
        owner = self.git.work_tree.stat()
        if os.geteuid() == 0 and owner.st_uid != 0:
            for folder, _, names in os.walk(self.git.git_dir):
                for path in (folder, *(os.path.join(folder, name) for name in names)):
                    with suppress(OSError):
                        if os.lstat(path).st_uid == 0:
                            os.lchown(path, owner.st_uid, owner.st_gid)
