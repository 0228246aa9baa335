"""Running git on one repository, whatever the user's environment and settings say."""

import os
import shutil
import subprocess
import threading
from collections.abc import Iterable, Iterator
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lucid.model import LucidError

if TYPE_CHECKING:
    import git

# Lucid's commits run no hook and ask for no signature, and its reads start no daemon.
_SETTINGS = (
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "core.fsync=committed",  # or a power cut can leave a branch on an empty object
    "core.fsyncMethod=batch",
    "core.quotePath=false",
    "commit.gpgSign=false",
    "gc.autoDetach=false",  # one left running could pack an erased object again
    "log.showSignature=false",
    "log.follow=false",
    "log.showRoot=true",
    "grep.patternType=basic",
    "i18n.logOutputEncoding=UTF-8",
    "color.ui=false",
)
_OPTIONS = [part for setting in _SETTINGS for part in ("-c", setting)]


class GitError(LucidError):
    """Git failed, or the repository cannot be used."""


class Git:
    """Runs git on one repository."""

    def __init__(self, work_tree: Path, git_dir: Path) -> None:
        if not shutil.which("git"):
            raise LucidError("Lucid needs git, and cannot find it on the PATH")
        self.work_tree, self.git_dir = work_tree, git_dir
        self._environment = {
            # Inside a git hook these would point at someone else's repository.
            "GIT_DIR": str(git_dir),
            "GIT_WORK_TREE": str(work_tree),
            "GIT_INDEX_FILE": str(git_dir / "index"),
            "GIT_LITERAL_PATHSPECS": "1",
            "GIT_TERMINAL_PROMPT": "0",
            "GIT_DEFAULT_REF_FORMAT": "files",  # An older git on another machine can read this one.
            "LANGUAGE": "C",
            "LC_ALL": "C",
        }
        self._reader: git.Git | None = None
        self._reading = threading.Lock()

    def stay_offline(self) -> None:
        """Keep a partial clone from fetching the objects that it lacks."""
        self.close()
        self._environment |= {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}

    def follow_hook(self) -> None:
        """Inside a hook of this repository, read the index that is about to be committed."""
        index = Path(os.path.realpath(os.environ.get("GIT_INDEX_FILE") or self.git_dir / "index"))
        if index.parent == self.git_dir.resolve():
            self._environment["GIT_INDEX_FILE"] = str(index)

    def run(self, *arguments: str, feed: bytes = b"") -> bytes:
        """Run a git command with `feed` as its input, and return its output. Raise GitError."""
        done = subprocess.run(
            ["git", *_OPTIONS, *arguments],
            input=feed,
            capture_output=True,
            cwd=self.work_tree if os.access(self.work_tree, os.X_OK) else None,
            env=os.environ | self._environment,
        )
        if done.returncode:
            command = next(word for word in arguments if word[0] != "-" and "=" not in word)
            lines = done.stderr.decode(errors="replace").strip().splitlines()
            cause = next((s for s in lines if s.startswith(("fatal", "error"))), "".join(lines[:1]))
            raise GitError(f"git {command} failed: {cause or f'exit {done.returncode}'}")
        return done.stdout

    def text(self, *arguments: str) -> str:
        """Run a git command, and return its output as stripped text."""
        return self.run(*arguments).decode(errors="surrogateescape").strip()

    def object(self, name: str) -> tuple[str, bytes] | None:
        """Return an object's id and content, from one long-lived `git cat-file`."""
        with self._reading:
            if self._reader is None:
                import git  # slow to import, and a look at someone's project seldom needs it

                self._reader = git.Git(self.work_tree)
                self._reader.update_environment(**self._environment)
            try:
                found: Any = self._reader.get_object_data(name)
            except (ValueError, OSError):
                self._reader.clear_cache()  # the process may be gone
                return None
        return found[0].decode(), found[3]

    def objects(self, names: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """Yield the id and content of each object that exists, from one call."""
        feed = "".join(f"{name}\n" for name in names).encode()
        stream = BytesIO(self.run("cat-file", "--batch", "--buffer", feed=feed))
        for header in stream:
            name, *details = header.decode().split()
            if details != ["missing"]:
                yield name, stream.read(int(details[1]))
                stream.read(1)

    def close(self) -> None:
        """End the long-lived process. The next read starts another."""
        with self._reading:
            if self._reader is not None:
                self._reader.clear_cache()
            self._reader = None
