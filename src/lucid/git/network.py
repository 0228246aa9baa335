"""Fetching and pushing, with no one there to answer a question or to wait for ever."""

import os
import re
import signal
import subprocess
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile

from lucid.git import refs
from lucid.git.runner import Git, GitError

SILENCE_SECONDS = 30.0
_POLL_SECONDS = 0.25
_GRACE_SECONDS = 2.0
_NO_QUESTIONS = {"GIT_ASKPASS": "", "SSH_ASKPASS_REQUIRE": "never", "GCM_INTERACTIVE": "never"}
_CAUSES = ("!\t", "ssh:", "Host key", "Permission denied", "fatal:", "error:")
_MOVED = re.compile("fetch first|non-fast-forward|stale info|cannot lock ref|failed to update ref")
_NO_REWRITES = re.compile(r"\[remote rejected\] \(.*(non-fast-forward|declined)")
_LEASE = "--force-with-lease="

Waiting = Callable[[], None]  # called while git runs, and raises to stop it


class RemoteMovedError(GitError):
    """Someone else pushed since the last fetch."""


def _copies(remote: str) -> dict[str, str]:
    """Return the prefixes under which the remote's refs are kept here."""
    return {refs.BRANCHES: f"refs/remotes/{remote}/", "refs/tags/": f"{refs.REMOTE_TAGS}{remote}/"}


def fetched(git: Git, remote: str) -> dict[str, str]:
    """Return the remote's branches and tags as last seen, by their full names there."""
    copies = _copies(remote)
    return {
        there + ref.removeprefix(here): rev
        for ref, rev in refs.tips(git, *copies.values()).items()
        for there, here in copies.items()
        if ref.startswith(here)
    }


def fetch(git: Git, remote: str, waiting: Waiting) -> None:
    """Update the local copies of the remote's branches and tags."""
    wanted = (f"+{there}*:{here}*" for there, here in _copies(remote).items())
    options = ("--prune", "--no-tags", "--no-write-fetch-head", "--no-auto-gc")
    _call(git, remote, waiting, "fetch", *options, "--", remote, *wanted)


def push(
    git: Git, remote: str, revs: Mapping[str, str], replacing: Mapping[str, str], waiting: Waiting
) -> None:
    """Move the remote's refs forward. Those in `replacing` are forced, if still as it says."""
    leases = [f"{_LEASE}{ref}:{rev}" for ref, rev in replacing.items()]
    options = ["--porcelain", "--no-verify", "--no-follow-tags"]
    if len(revs) > 1:
        options.append("--atomic")
    moves = (f"{rev}:{ref}" for ref, rev in revs.items())
    _call(git, remote, waiting, "push", *options, *leases, "--", remote, *moves)


def name_first_branch(address: str, branch: str) -> bool:
    """Point a new bare repository's HEAD at `branch`, or its clones would be empty.

    Return False if the repository is not on this machine, as git's protocol cannot do that.
    """
    folder = Path(address.removeprefix("file://"))
    if folder.is_absolute() and (folder / "HEAD").is_file():
        with suppress(GitError):
            if list(refs.branch_tips(bare := Git(folder, folder))) == [branch]:
                no_reflog = ("-c", "core.logAllRefUpdates=false")  # it would outlast an erasure
                bare.run(*no_reflog, "symbolic-ref", "HEAD", refs.BRANCHES + branch)
                return True
    return False


def _call(git: Git, remote: str, waiting: Waiting, command: str, *arguments: str) -> None:
    place = {"GIT_DIR": str(git.git_dir), "GIT_WORK_TREE": str(git.work_tree)}
    with TemporaryFile() as output:
        process = subprocess.Popen(
            ["git", "-c", "core.hooksPath=/dev/null", command, "--progress", *arguments],
            cwd=git.work_tree,
            env=os.environ | place | _NO_QUESTIONS | {"GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,  # with no terminal, ssh cannot ask for a password
        )
        heard, deadline = 0, time.monotonic() + SILENCE_SECONDS
        try:
            while not _ends(process, _POLL_SECONDS):
                waiting()
                written = os.fstat(output.fileno()).st_size
                if written != heard:
                    heard, deadline = written, time.monotonic() + SILENCE_SECONDS
                elif time.monotonic() > deadline:
                    raise GitError(
                        f"{_address(git, remote)} gave no answer in {SILENCE_SECONDS:g} s"
                    )
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGTERM)  # ssh too; git clears its locks on this one
                _ends(process, _GRACE_SECONDS)
        output.seek(0)
        said = output.read().decode(errors="replace")
    if process.returncode:
        kind = RemoteMovedError if _MOVED.search(said) else GitError
        way, cause = "from" if command == "fetch" else "to", _cause(said)
        if _NO_REWRITES.search(said) and any(a.startswith(_LEASE) for a in arguments):
            kind, cause = GitError, f"{cause}: allow forced pushes there, then sync again"
        raise kind(f"cannot {command} {way} {_address(git, remote)}: {cause}")


def _address(git: Git, remote: str) -> str:
    return without_password(refs.remotes(git).get(remote, remote))


def _ends(process: "subprocess.Popen[bytes]", seconds: float) -> bool:
    with suppress(subprocess.TimeoutExpired):
        process.wait(seconds)
    return process.returncode is not None


def _cause(said: str) -> str:
    lines = said.replace(":\n", ": ").splitlines() or ["git failed"]
    found = next((line for sign in _CAUSES for line in lines if sign in line), lines[-1])
    cause = found.rpartition("\t")[2].removeprefix("fatal: ").removeprefix("error: ").strip()
    if "currently checked out" in cause:
        return "that branch is checked out there: sync both through a bare repository"
    if "terminal prompts disabled" in cause:
        return "it wants a password, which sync never asks for: set up a git credential helper"
    return without_password(cause)


def without_password(address: str) -> str:
    """Return the address without its user name and password."""
    return re.sub(r"(?<=://)[^/@\s]*@", "", address)
