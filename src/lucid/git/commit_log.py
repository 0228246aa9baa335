"""Reads all of a repository's history in a few git calls, where one for each object is too slow."""

import os
from collections.abc import Iterable, Mapping
from functools import partial
from itertools import chain

from lucid.git.objects import Commits, RawCommit, all_commits, dropped_commits
from lucid.git.revision import FILE_MODES, Revision
from lucid.git.runner import Git, GitError
from lucid.model import Blob

Changed = Mapping[str, Blob | None]  # by path; None stands for a file that is gone
_BATCH_BYTES = 64 * 2**20


class CommitLog:
    """Every commit, and the files that each changed. A commit is read once, however often asked."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self._known: dict[str, RawCommit] = {}
        self._lists: dict[tuple[str, ...], Commits] = {}  # by the commits that they start from
        self._dropped: tuple[object, list[str]] = (None, [])
        self._changed: dict[str, Changed] = {}
        self._batch: tuple[list[str], dict[str, bytes]] = ([], {})

    def commits(self, also: Iterable[str] = ()) -> Commits:
        """Return every commit that a ref, or one of `also`, reaches now. Parents come first."""
        starts = (self._tips(), *also)
        if starts not in self._lists:
            self._lists = {key: old for key, old in self._lists.items() if key[0] == starts[0]}
            self._lists[starts] = all_commits(self._git, starts[1:], self._known)
            self._known |= self._lists[starts]
        return self._lists[starts]

    def dropped(self) -> list[str]:
        """Return the last commits of the lines of history that no ref reaches any more."""
        state = (self._tips(), self._git.text("count-objects", "-v"))
        if state != self._dropped[0]:
            self._dropped = (state, dropped_commits(self._git))
        return self._dropped[1]

    def _tips(self) -> str:
        return self._git.text("rev-list", "--all", "--no-walk")

    def changed(self, rev: str) -> Changed:
        """Return what a commit that was listed changed since its first parent.

        Contents are read in large batches, so go through the commits in their order.
        """
        if rev not in self._changed:
            listed = dict.fromkeys(chain(*self._lists.values(), [rev]))
            self._compare([each for each in listed if each not in self._changed])
        return self._changed[rev]

    def _compare(self, revs: list[str]) -> None:
        pairs = "".join(f"{rev} {self._known[rev].parent}".strip() + "\n" for rev in revs)
        options = ("--stdin", "-r", "-z", "--root", "--always", "--no-renames")
        output = self._git.run("diff-tree", *options, feed=pairs.encode())
        fields = iter(os.fsdecode(output).split("\0")[:-1])
        rows, rev = [], ""
        for field in fields:
            if field[0] != ":":
                rev = field
                continue
            old_mode, mode, _, name, _ = field[1:].split()
            path = next(fields)
            if mode in FILE_MODES or old_mode in FILE_MODES:
                rows.append((rev, path, mode, name))
        names = "".join(f"{name}\n" for _, _, mode, name in rows if mode in FILE_MODES)
        answers = self._git.run("cat-file", "--batch-check", "--buffer", feed=names.encode())
        sizes = (line.rpartition(b" ")[2] for line in answers.splitlines())
        changed: dict[str, dict[str, Blob | None]] = {rev: {} for rev in revs}
        batch: list[str] = []
        room = _BATCH_BYTES
        for rev, path, mode, name in rows:
            changed[rev][path] = None
            if mode in FILE_MODES:
                if room < 0:
                    batch, room = [], _BATCH_BYTES
                size = next(sizes)
                room -= int(size) if size.isdigit() else 0  # else it is missing
                batch.append(name)
                changed[rev][path] = Blob(name, partial(self._read, batch, name), FILE_MODES[mode])
        self._changed |= changed

    def _read(self, batch: list[str], name: str) -> bytes:
        if self._batch[0] is not batch:
            self._batch = (batch, dict(self._git.objects(batch)))
        if name not in self._batch[1]:
            raise GitError(f"git cannot read its object {name}: run git fsck")
        return self._batch[1][name]


class CommitCursor:
    """A source for stores that moves from commit to commit, and reads only what has changed."""

    def __init__(self, revision: Revision) -> None:
        self._revision = revision
        self._files: dict[str, bytes | None] = {}
        self._names: dict[str, list[str]] = {}

    def advance(self, revision: Revision, changed: Changed) -> None:
        """Move on to a child of the present commit."""
        self._revision = revision
        for path, blob in changed.items():
            is_edit = blob is not None and self._files.get(path) is not None
            if not is_edit:
                self._names.clear()
            if path in self._files:
                self._files[path] = blob.read() if blob else None

    def read(self, path: str) -> bytes | None:
        if path not in self._files:
            self._files[path] = self._revision.read(path)
        return self._files[path]

    def names(self, folder: str) -> list[str]:
        if folder not in self._names:
            self._names[folder] = self._revision.names(folder)
        return self._names[folder]
