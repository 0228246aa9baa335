"""The versions of files that git holds, for an erasure of something that is not a fact."""

import posixpath
from collections.abc import Collection, Iterator
from contextlib import suppress

from lucid.changes.diff import fact_edits
from lucid.changes.serial import proposal_from
from lucid.history.git import Git
from lucid.history.rewriting import Commits, Forge
from lucid.model import Blob, LucidError, Snapshot
from lucid.storage.folder import WAITING_FOLDER
from lucid.storage.lookup import by_prefix
from lucid.storage.tables import read_toml
from lucid.sync.target import Target


class FileHistory:
    def __init__(self, git: Git, commits: Commits, work: Snapshot) -> None:
        self._git, self._commits = git, commits
        forge = Forge(git)
        # Each version has the commit that brought it, or "" if it is the working folder's.
        self._versions = [("", path, blob) for path, blob in work.files.items()]
        for rev, commit in commits.items():
            earlier = commits[commit.parent].tree if commit.parent in commits else None
            changed = forge.changed_files(commit.tree, earlier)
            self._versions += [(rev, path, blob) for path, blob in changed.items() if blob]

    def named(self, name: str, fact_texts: Collection[str]) -> Target:
        """Return the target for a path below `skills/`, or for a waiting write's id.

        A text that the write shares with one of `fact_texts` is that fact's, and stays.
        Raise LucidError if git holds no such thing.
        """
        paths = {path for _, path, _ in self._versions}
        if name.startswith("skills/"):
            folder = name.rstrip("/") + "/"
            if not (below := {path for path in paths if f"{path}/".startswith(folder)}):
                raise LucidError(f"git holds no file at {name[:80]}")
            return Target(frozenset(), frozenset(), paths=frozenset(below))
        waiting = {
            posixpath.basename(path).removesuffix(".toml"): path
            for path in paths
            if posixpath.dirname(path) == WAITING_FOLDER
        }
        found = by_prefix(name, {own: own for own in waiting}, "fact or waiting write")
        texts = self.waiting_texts(waiting[found]).difference(fact_texts)
        return Target(frozenset(texts), frozenset(), paths=frozenset({waiting[found]}))

    def waiting_texts(self, below: str = WAITING_FOLDER) -> set[str]:
        """Return the texts of the writes that have ever waited, or of the one at a path."""
        blobs = (blob for _, path, blob in self._versions if path.startswith(below))
        return {text for blob in blobs for text in _new_texts(blob)}

    def commits_with(self, target: Target) -> set[str]:
        """Return the commits that hold the target in a file or a message. A tag counts as ""."""
        revs = {
            rev
            for rev, path, blob in self._versions
            if target.file(path, blob.read()) != blob.read()
        }
        messages = {rev: commit.message for rev, commit in self._commits.items()}
        messages[""] = self._git.text("for-each-ref", "--format=%(contents)", "refs/tags")
        return revs | {rev for rev, text in messages.items() if target.message(text) != text}


def _new_texts(waiting: Blob) -> Iterator[str]:
    """Yield the texts that a waiting write would give to facts; none if it cannot be read."""
    with suppress(LucidError, KeyError, TypeError, ValueError, AttributeError):
        for choice in proposal_from(read_toml(waiting.read(), WAITING_FOLDER)).choices:
            yield from (edit.after.text for edit in fact_edits(choice.change) if edit.after)
