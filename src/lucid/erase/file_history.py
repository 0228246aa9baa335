"""Follows skills and waiting writes through all of history, for an erasure."""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import count

from lucid.changes.codec import proposal_from
from lucid.changes.diff import fact_edits
from lucid.erase.target import Target
from lucid.git.commit_log import CommitLog
from lucid.git.objects import Commits
from lucid.git.runner import Git
from lucid.model import Blob, LucidError, Snapshot
from lucid.storage.folder import FOUND_SKILLS, SKILL_FILE, WAITING_FOLDER
from lucid.storage.formats.front_matter import split_front_matter
from lucid.storage.lookup import by_prefix
from lucid.storage.toml import read_toml
from lucid.workspace.loader import Workspace


class _SkillFolders:
    """Which skills each folder has held. A skill keeps its number when it is moved or renamed."""

    def __init__(self) -> None:
        self.held: defaultdict[str, set[int]] = defaultdict(set)
        self._numbers = count()
        self._latest: dict[str, tuple[int, Blob]] = {}  # by folder: the skill and its SKILL.md
        self._known: dict[tuple[str, str], int] = {}  # by folder and blob id
        self._vacant: set[str] = set()

    def add(self, changed: Mapping[str, Blob | None]) -> None:
        """Take in the files that one commit changed. None stands for a removed one."""
        headers = {
            posixpath.dirname(path): blob
            for path, blob in sorted(changed.items())
            if path.endswith(SKILL_FILE) and posixpath.basename(path) == SKILL_FILE
        }
        left = [folder for folder in headers if headers[folder] is None and folder in self._latest]
        for folder, blob in headers.items():
            if blob is not None:
                number = self._number(folder, blob, left)
                self._latest[folder] = (number, blob)
                self._known[folder, blob.id] = number
                self.held[folder].add(number)
                self._vacant.discard(folder)
        self._vacant.update(left)

    def _number(self, folder: str, blob: Blob, left: list[str]) -> int:
        if folder in self._latest and folder not in self._vacant:
            return self._latest[folder][0]
        for old_folder in left:
            number, old_blob = self._latest[old_folder]
            if posixpath.basename(old_folder) == posixpath.basename(folder):
                return number
        for old_folder in left:
            number, old_blob = self._latest[old_folder]
            if _body(blob) and _body(blob) == _body(old_blob):
                return number
        return self._known.get((folder, blob.id), next(self._numbers))


def _body(header: Blob) -> str:
    return split_front_matter(header.text())[1].strip()


class FileHistory:
    """Every version of every file, in `commits` and in the working folder."""

    def __init__(
        self, git: Git, log: CommitLog, commits: Commits, work: Snapshot, head: Mapping[str, Blob]
    ) -> None:
        self._git, self._commits = git, commits
        self._skills = _SkillFolders()
        # Each version has the commit that brought it, or "" if it is the working folder's.
        self._versions = [("", path, blob) for path, blob in work.files.items()]
        for rev in commits:
            changed = log.changed(rev)
            self._versions += [(rev, path, blob) for path, blob in changed.items() if blob]
            self._skills.add(changed)
        self._skills.add({path: work.files.get(path) for path in {*head} ^ {*work.files}})
        self.paths = {path for _, path, _ in self._versions}

    def skill_target(self, name: str) -> tuple[Target, list[str]]:
        """Return the target for a path below `skills/`, in every place where its skill has been.

        A place that has held another skill too is left alone, and is returned beside the target.
        Raise LucidError if git holds nothing at that path.
        """
        named = name.rstrip("/")
        if not self._below(named):
            raise LucidError(f"git holds no file at {name[:80]}")
        places, shared = {named}, set()
        for folder, numbers in self._skills.held.items():
            if is_at_or_below(folder, named) or is_at_or_below(named, folder):
                inside = named.removeprefix(folder) if is_at_or_below(named, folder) else ""
                for other, other_numbers in self._skills.held.items():
                    if other_numbers <= numbers:
                        places.add(other + inside)
                    elif other_numbers & numbers:
                        shared.add(other + inside)
        paths = frozenset(path for place in places for path in self._below(place))
        staying = sorted(place for place in shared if self._below(place) - paths)
        return Target(frozenset(), frozenset(), paths=paths), staying

    def _below(self, place: str) -> set[str]:
        return {path for path in self.paths if is_at_or_below(path, place)}

    def write_target(self, prefix: str, fact_texts: Collection[str]) -> Target:
        """Return the target for a waiting write's id. Raise LucidError if there was none.

        A text that the write shares with one of `fact_texts` is that fact's, and stays.
        """
        waiting = {
            posixpath.basename(path).removesuffix(".toml"): path
            for path in self.paths
            if posixpath.dirname(path) == WAITING_FOLDER
        }
        path = by_prefix(prefix, waiting, "fact or waiting write")
        texts = self.waiting_texts(path).difference(fact_texts)
        return Target(frozenset(texts), frozenset(), paths=frozenset({path}))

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


def with_held_skills(workspace: Workspace, work: Snapshot) -> Snapshot:
    """Return the working snapshot with the project's skills that history holds listed too.

    Those lie where their agent finds them, and a snapshot gives them only by name.
    """
    committed = workspace.load(workspace.head()).files
    paths = [*work.files, *(path for path in committed if path.startswith(FOUND_SKILLS))]
    return replace(work, files={path: work.files[path] for path in paths if path in work.files})


def is_at_or_below(path: str, place: str) -> bool:
    return f"{path}/".startswith(f"{place}/")


def _new_texts(waiting: Blob) -> Iterator[str]:
    """Yield the texts that a waiting write would give to facts; none if it cannot be read."""
    with suppress(LucidError, ValueError):
        for choice in proposal_from(read_toml(waiting.read(), WAITING_FOLDER)).choices:
            yield from (edit.after.text for edit in fact_edits(choice.change) if edit.after)
