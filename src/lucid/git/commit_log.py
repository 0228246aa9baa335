"""Reads all of a repository's history in a few git calls, where one for each object is too slow."""

import os
from collections.abc import Iterable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache, partial
from itertools import chain

from lucid.git.objects import Commits, RawCommit, all_commits, stored_commits
from lucid.git.revision import FILE_MODES, Revision
from lucid.git.runner import Git, GitError
from lucid.model import Blob

Changed = Mapping[str, Blob | None]  # by path; None stands for a file that is gone
_BATCH_BYTES = 16 * 2**20
_BATCHES_KEPT = 5


class CommitLog:
    """Every commit, and the files that each changed. A commit is read once, however often asked."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self._known: dict[str, RawCommit] = {}
        self._lists: dict[tuple[str, ...], Commits] = {}  # by the commits that they start from
        self._dropped: list[str] = []
        self._dropped_state: object = None
        self._changed: dict[str, Changed] = {}
        self._batches: list[list[str]] = []  # of blob ids, in the commits' order
        self._background = ThreadPoolExecutor(1)
        self._contents = lru_cache(_BATCHES_KEPT)(self._start_reading)

    def commits(self, also: Iterable[str] = ()) -> Commits:
        """Return every commit that a ref, or one of `also`, reaches now. Parents come first."""
        starts = (self._tips(), *also)
        if starts not in self._lists:
            self._lists = {key: old for key, old in self._lists.items() if key[0] == starts[0]}
            self._lists[starts] = all_commits(self._git, starts[1:], self._known)
            self._known |= self._lists[starts]
        return self._lists[starts]

    def dropped(self) -> list[str]:
        """Return the commits that no ref reaches any more."""
        state = (self._tips(), self._git.text("count-objects", "-v"))
        if state != self._dropped_state:
            stored = self._background.submit(stored_commits, self._git)
            reached = self.commits()
            self._dropped = sorted(rev for rev in stored.result() if rev not in reached)
            self._dropped_state = state
        return self._dropped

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
        room = -1
        for rev, path, mode, name in rows:
            changed[rev][path] = None
            if mode in FILE_MODES:
                if room < 0:
                    self._batches.append([])
                    room = _BATCH_BYTES
                size = next(sizes)
                room -= int(size) if size.isdigit() else 0  # else it is missing
                self._batches[-1].append(name)
                read = partial(self._read, len(self._batches) - 1, name)
                changed[rev][path] = Blob(name, read, FILE_MODES[mode])
        self._changed |= changed

    def _start_reading(self, batch: int) -> Future[dict[str, bytes]]:
        return self._background.submit(lambda: dict(self._git.objects(self._batches[batch])))

    def _read(self, batch: int, name: str) -> bytes:
        reading = self._contents(batch)
        if batch + 1 < len(self._batches):
            self._contents(batch + 1)  # Git reads on while this batch is in use.
        content = reading.result().get(name)
        if content is None:
            raise GitError(f"git cannot read its object {name}: run git fsck")
        return content


class CommitCursor:
    """A source for stores that moves from commit to commit, and reads only what has changed."""

    def __init__(self, revision: Revision) -> None:
        self.revision = revision
        self._files: dict[str, bytes | None] = {}
        self._names: dict[str, list[str]] = {}

    def advance(self, revision: Revision, changed: Changed) -> None:
        """Move on to a child of the present commit."""
        self.revision = revision
        for path, blob in changed.items():
            is_edit = blob is not None and self._files.get(path) is not None
            if not is_edit:
                self._names.clear()
            if path in self._files:
                self._files[path] = blob.read() if blob else None

    def read(self, path: str) -> bytes | None:
        if path not in self._files:
            self._files[path] = self.revision.read(path)
        return self._files[path]

    def names(self, folder: str) -> list[str]:
        if folder not in self._names:
            self._names[folder] = self.revision.names(folder)
        return self._names[folder]
