"""`flock` on a file beside the data, as Hermes takes it. The file is never deleted."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lucid.model import LucidError
from lucid.storage.disk import inherit_owner, make_folder

PATIENCE_SECONDS = 4.0
_POLL_SECONDS = 0.002
_LONGEST_QUEUE = 15  # in multiples of the patience


@contextmanager
def locked(path: Path, patience: float = PATIENCE_SECONDS) -> Iterator[None]:
    """Hold the lock. Give up once it has been held, with no sign of progress, for `patience`."""
    make_folder(path.parent)
    is_new = not path.exists()
    access = os.O_RDWR if is_new or os.access(path, os.W_OK) else os.O_RDONLY  # NFS needs the first
    descriptor = os.open(path, access | os.O_CREAT, 0o666)
    try:
        if is_new:
            inherit_owner(path)
        _acquire(descriptor, path, patience)
        yield
    finally:
        os.close(descriptor)


def _acquire(descriptor: int, path: Path, patience: float) -> None:
    progress, deadline = None, 0.0
    latest = time.monotonic() + patience * _LONGEST_QUEUE
    while True:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            # Each write renames a file in the lock's folder: a long queue is not a stuck lock.
            if (seen := path.parent.stat().st_mtime_ns) != progress:
                progress, deadline = seen, min(latest, time.monotonic() + patience)
            if time.monotonic() >= deadline:
                raise LucidError(
                    f"{path} is locked by another program, and has been for {patience:g} s"
                ) from None
            time.sleep(_POLL_SECONDS)
        else:
            return
