"""What a project's history says of the files that it no longer has."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from typing import NamedTuple

from lucid.git.runner import Git, GitError

_MOST_COMMITS = 20_000  # Older removals are not looked for, so that the time has a bound.
_MOST_VERSIONS = 300
_RENAME_LIMIT = "-l200"  # In a larger commit git still pairs equal contents and equal file names.
_FORMAT = "--format=%x01%H %ct %cs"
_PLAIN_DIFF = ("-r", "-z", "--no-ext-diff", "--no-textconv")


class PastCommit(NamedTuple):
    """A commit, or with an empty id the changes that are staged."""

    id: str
    time: int
    day: str

    def __str__(self) -> str:
        return f"in {self.id[:7]} on {self.day}" if self.id else "in a change not yet committed"


UNCOMMITTED = PastCommit("", 2**62, "")


class Version(NamedTuple):
    """One change to a file."""

    revision: PastCommit
    path: str
    before: bytes
    after: bytes


class Removals:
    """Reads deletions and renames. What a shallow or partial clone lacks is left out."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self._deletions: Future[dict[str, PastCommit]] | None = None
        self._renames: dict[PastCommit, dict[str, str]] = {}

    def start_reading(self) -> Future[dict[str, PastCommit]]:
        """Begin to read the deletions in the background, unless that has begun."""
        if self._deletions is None:
            pool = ThreadPoolExecutor(1)
            self._deletions = pool.submit(self._read_deletions)
            pool.shutdown(wait=False)
        return self._deletions

    @cached_property
    def deleted(self) -> dict[str, PastCommit]:
        """Return each path that was ever deleted or renamed, with the last time that it was."""
        return self.start_reading().result()

    def _read_deletions(self) -> dict[str, PastCommit]:
        # One pass over all paths is quicker than giving git a few dozen to look for.
        commits = self._run("rev-list", "--no-merges", f"-n{_MOST_COMMITS}", "HEAD", "--")
        middle = commits.find(b"\n", len(commits) // 2) + 1
        options = (*_PLAIN_DIFF, "--no-renames", "--diff-filter=D", "--name-only")

        def deletions(feed: bytes) -> bytes:
            return self._run("diff-tree", "--stdin", _FORMAT, *options, feed=feed)

        with ThreadPoolExecutor() as pool:
            halves = pool.map(deletions, (commits[:middle], commits[middle:]))
            staged = _fields(self._run("diff-index", "--cached", *options, "HEAD", "--"))
            found = dict.fromkeys(staged, UNCOMMITTED)
            for revision, paths in _by_commit(b"".join(halves)):
                for path in paths:
                    found.setdefault(path, revision)
        return found

    def renames(self, revision: PastCommit) -> dict[str, str]:
        """Return the new path of each file that the revision renamed, by its old path."""
        self.read_renames([revision])
        return self._renames[revision]

    def read_renames(self, revisions: Collection[PastCommit]) -> None:
        """Ask git about several revisions at once, ahead of `renames`."""
        wanted = {revision for revision in revisions if revision not in self._renames}
        if UNCOMMITTED in wanted:
            wanted.remove(UNCOMMITTED)
            staged = self._find_renames("diff-index", "--cached", "HEAD")
            self._renames[UNCOMMITTED] = _pairs(_fields(staged))
        if wanted:
            feed = "".join(f"{revision.id}\n" for revision in wanted).encode()
            output = self._find_renames("diff-tree", "--stdin", _FORMAT, feed=feed)
            self._renames |= {revision: {} for revision in wanted}
            self._renames |= {revision: _pairs(fields) for revision, fields in _by_commit(output)}

    def _find_renames(self, *command: str, feed: bytes = b"") -> bytes:
        options = (*_PLAIN_DIFF, "--name-status", "--diff-filter=R", _RENAME_LIMIT)
        try:
            return self._git.run(*command, *options, "-M", "--", feed=feed)
        except GitError:  # A partial clone lacks old contents, but equal files have equal ids.
            return self._run(*command, *options, "-M100%", "--", feed=feed)

    def versions(self, paths: Sequence[str]) -> list[Version]:
        """Return the latest changes to these files, newest first."""
        options = (*_PLAIN_DIFF, "--raw", "--no-abbrev", "--no-renames", "--diff-filter=DM")
        staged = self._run("diff-index", "--cached", *options, "HEAD", "--", *paths)
        log = self._run("log", f"-n{_MOST_VERSIONS}", _FORMAT, *options, "HEAD", "--", *paths)
        changes = [
            (revision, path, modes.split()[2:4])
            for revision, fields in ((UNCOMMITTED, _fields(staged)), *_by_commit(log))
            for modes, path in zip(fields[::2], fields[1::2], strict=True)
        ]
        contents: dict[str, bytes | None] = defaultdict(bytes)  # A deleted file is empty.
        for blob in {blob for *_, blobs in changes for blob in blobs if blob.strip("0")}:
            found = self._git.object(blob)
            contents[blob] = found[1] if found else None
        self._git.close()
        return [
            Version(revision, path, before, after)
            for revision, path, (old, new) in changes
            if (before := contents[old]) is not None and (after := contents[new]) is not None
        ]

    def ignored(self, paths: Collection[str]) -> set[str]:
        """Return those of the paths that the project's ignore rules match."""
        if not paths:
            return set()
        feed = b"".join(os.fsencode(f"./{path}\0") for path in paths)
        options = ("--no-literal-pathspecs", "-c", "core.excludesFile=")  # not the user's own rules
        command = (*options, "check-ignore", "--no-index", "--stdin", "-z")
        return {path.removeprefix("./") for path in _fields(self._run(*command, feed=feed))}

    def unstaged(self, paths: Collection[str]) -> set[str]:
        """Return the tracked files among these that someone deleted from the working folder."""
        return set(_fields(self._run("ls-files", "-dz", "--", *paths))) if paths else set()

    def _run(self, *arguments: str, feed: bytes = b"") -> bytes:
        try:
            return self._git.run(*arguments, feed=feed)
        except GitError:  # There is no commit yet, or nothing matched, or the clone lacks a tree.
            return b""


def _fields(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def _by_commit(output: bytes) -> Iterator[tuple[PastCommit, list[str]]]:
    for record in (b"\0" + output).split(b"\0\x01")[1:]:
        header, _, rest = os.fsdecode(record).partition("\0")
        commit, time, day = header.split()
        fields = rest.removeprefix("\n").split("\0")
        yield PastCommit(commit, int(time), day), list(filter(None, fields))


def _pairs(fields: Sequence[str]) -> dict[str, str]:
    return dict(zip(fields[1::3], fields[2::3], strict=True))
