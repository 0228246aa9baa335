"""Scans files for credentials, and keeps where they stand so that no file is scanned twice."""

import os
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import lucid.text
from lucid.model import Blob
from lucid.storage.local import Local

if TYPE_CHECKING:
    from lucid.text.secrets import Secret

_NAME = "scanned-files"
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
    return {path: files[path] for path in secrets_by_file(files, {}, local)}


def secrets_by_file(
    files: Mapping[str, Blob], marks: Mapping[str, str], local: Local
) -> dict[str, list["Secret"]]:
    """Return the credentials of each file that has any, less those that a person said are none."""
    from lucid.text.credentials import scanned_text, without_vouched
    from lucid.text.secrets import Secret

    blobs = dict(files.items())
    places = _places_in(set(blobs.values()), local) if blobs else {}
    by_file = {}
    for path, blob in blobs.items():
        if places[blob.id]:
            text = scanned_text(blob)
            found = [
                Secret(start, end, text[start:end], what) for start, end, what in places[blob.id]
            ]
            by_file[path] = without_vouched(found, marks)
    return {path: found for path, found in by_file.items() if found}


def _places_in(blobs: set[Blob], local: Local) -> dict[str, list[tuple[int, int, str]]]:
    """Return the start, end and kind of each credential, by blob id. No value is kept on disk."""
    from lucid.text.credentials import secrets_in

    places = {}
    match local.cached(_NAME):
        case [version, dict(known)] if version == rules_version():
            places = known
    if unknown := {blob for blob in blobs if blob.id not in places}:
        clean = _found_clean_in_parallel(unknown)
        for blob in unknown:
            found = [] if blob in clean else secrets_in(blob, {})
            places[blob.id] = [(secret.start, secret.end, secret.what) for secret in found]
        local.cache(_NAME, [rules_version(), dict(list(places.items())[-_MOST_FILES:])])
    return places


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
