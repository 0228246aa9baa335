"""Knows whether the shared index may be used and is due an update, and starts one.

A write imports this module alone, and waits for nothing but the start of a process.
"""

import fcntl
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from lucid.model import IndexSettings, LucidError, digest
from lucid.storage.disk import inherit_owner
from lucid.storage.folder import signature
from lucid.storage.permissions import Permissions
from lucid.workspace.loader import GIT_DIRS, Workspace

Result = TypeVar("Result")

UPDATE_LOCK = "index.lock"
_DONE, _FAILED = "index-done", "index-failed"
_REST_SECONDS = 60  # after a failure, before a search starts another update
_REFS = ("HEAD", "logs/HEAD", "refs/heads", "reftable/tables.list")


def allowed_index(workspace: Workspace) -> IndexSettings:
    """Return the index's settings. Raise LucidError unless this machine's user has allowed them."""
    index = workspace.settings.shared_index
    if index is None:
        raise LucidError("lucid.toml names none")
    if not (Permissions(workspace.root).read() or {}).get(index.place):
        raise LucidError(
            f"this machine may not send facts to {index.postgres} yet: `lucid allow` lets it"
        )
    return index


def copy_name(workspace: Workspace) -> str:
    """Return the name of this copy of the brain on the server, which reveals no path."""
    root = workspace.root
    return digest(f"{os.uname().nodename} {root.resolve()} {root.stat().st_ino}")


def commit_stamp(workspace: Workspace) -> str:
    """Return a text that changes with each commit and each change of database, without git."""
    parts = [str(workspace.settings.shared_index)]
    for path in (f"{workspace.root}/{folder}/{name}" for folder in GIT_DIRS for name in _REFS):
        with suppress(OSError):
            parts.append(signature(os.stat(path)))
    return digest(" ".join(parts))


def is_due(workspace: Workspace) -> bool:
    """Return whether there has been a commit since the last update."""
    return bool(workspace.local.cached(_DONE) != commit_stamp(workspace))


def note_update(workspace: Workspace, stamp: str | None, failure: str = "") -> None:
    """Record an update's result: the stamp of what it sent, or else why it failed."""
    workspace.local.cache(_DONE, stamp)
    workspace.local.cache(_FAILED, [time.time(), failure] if failure else None)


def recent_failure(workspace: Workspace) -> str:
    """Return why the server refused the last update, if that was a moment ago."""
    match workspace.local.cached(_FAILED):
        case [float(when), str(failure)] if abs(time.time() - when) < _REST_SECONDS:
            return failure
    return ""


def update_if_due(workspace: Workspace) -> None:
    """Start an update if there has been a commit since the last one. Never raise."""
    with suppress(LucidError, OSError):
        if is_due(workspace):
            start_update(workspace)


def start_update(workspace: Workspace) -> None:
    """Start an update in a process of its own, unless one runs. That one looks again at its end."""
    with suppress(LucidError, OSError):
        allowed_index(workspace)
        path = workspace.local.ensure() / UPDATE_LOCK
        with path.open("ab") as lock:
            inherit_owner(path)
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            child = subprocess.Popen(
                [sys.executable, "-P", "-m", __package__, str(workspace.root.resolve())],
                stdin=lock,  # so the lock is the child's from its first moment
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        threading.Thread(target=child.wait, daemon=True).start()


def within(seconds: float, call: Callable[[], Result]) -> Result:
    """Return what `call` does. Raise TimeoutError, and leave it running, if it takes too long.

    A server that hangs keeps to none of its own time limits.
    """
    results: list[Result] = []
    errors: list[Exception] = []

    def run() -> None:
        try:
            results.append(call())
        except Exception as error:  # it is raised again in the caller's thread
            errors.append(error)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    thread.join(seconds)
    if errors:
        raise errors[0]
    if not results:
        raise TimeoutError(f"it did not answer in {seconds:g} s")
    return results[0]
