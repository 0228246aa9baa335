"""Scans files for credentials, and notes which held none so that they are not scanned again."""

import os
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

import lucid.text
from lucid.model import Blob
from lucid.storage.local import Local

_NAME = "files-without-credentials"
_MOST_FILES = 50_000
_FEWEST_FILES_IN_PARALLEL = 300
_MOST_PROCESSES = 8


@cache
def rules_version() -> str:
    """Return a text that changes whenever the detector's code or word lists do."""
    with os.scandir(Path(lucid.text.__file__).parent) as entries:
        statuses = [entry.stat() for entry in entries if entry.is_file()]
    return f"{max(s.st_mtime_ns for s in statuses)}-{sum(s.st_size for s in statuses)}"


def suspect_files(files: Mapping[str, Blob], local: Local) -> dict[str, Blob]:
    """Return the files that hold what looks like a credential, vouched for or not."""
    from lucid.text.credentials import secrets_in

    if not files:
        return {}
    known: list[str] = []
    match local.cached(_NAME):
        case [version, list(ids)] if version == rules_version():
            known = ids
    known_ids = set(known)
    unknown = {path: blob for path, blob in files.items() if blob.id not in known_ids}
    clean = _found_clean_in_parallel(set(unknown.values()))
    suspects = {
        path: blob for path, blob in unknown.items() if blob not in clean and secrets_in(blob, {})
    }
    if added := {blob.id for path, blob in unknown.items() if path not in suspects}:
        local.cache(_NAME, [rules_version(), [*known, *sorted(added)][-_MOST_FILES:]])
    return suspects


def _found_clean_in_parallel(blobs: set[Blob]) -> set[Blob]:
    """Return the files in which other processes found no credential. The caller scans the rest.

    This returns nothing for a few files, and where it is not safe to fork.
    """
    processes = min(os.cpu_count() or 1, _MOST_PROCESSES)
    may_fork = sys.platform == "linux" and threading.active_count() == 1
    if len(blobs) < _FEWEST_FILES_IN_PARALLEL or processes == 1 or not may_fork:
        return set()
    import multiprocessing
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

    if multiprocessing.current_process().daemon:
        return set()
    ordered, context = list(blobs), multiprocessing.get_context("fork")
    with (
        suppress(OSError, NotImplementedError, BrokenExecutor),
        ProcessPoolExecutor(processes, context) as pool,
    ):
        verdicts = pool.map(_is_clean, [blob.read() for blob in ordered], chunksize=16)
        return {blob for blob, is_clean in zip(ordered, verdicts, strict=True) if is_clean}
    return set()


def _is_clean(data: bytes) -> bool:
    from lucid.text.credentials import secrets_in

    return not secrets_in(Blob.of(data), {})
