"""Which files held no credential when they were last scanned, so that they are not read again."""

import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import lucid.text
from lucid.model import Blob
from lucid.storage.local import Local

_NAME = "files-without-credentials"


@cache
def rules_version() -> str:
    """Return a text that changes whenever the detector's code or word lists do."""
    with os.scandir(Path(lucid.text.__file__).parent) as entries:
        statuses = [entry.stat() for entry in entries if entry.is_file()]
    return f"{max(s.st_mtime_ns for s in statuses)}-{sum(s.st_size for s in statuses)}"


def suspect_files(files: Mapping[str, Blob], local: Local) -> dict[str, Blob]:
    """Return the files that hold what looks like a credential, vouched for or not."""
    from lucid.text.credentials import secrets_in

    known: set[str] = set()
    match local.cached(_NAME):
        case [version, list(ids)] if version == rules_version():
            known = set(ids)
    blobs = dict(files.items())
    suspects = {
        path: blob for path, blob in blobs.items() if blob.id not in known and secrets_in(blob, {})
    }
    clean = {blob.id for path, blob in blobs.items() if path not in suspects}
    if clean != known:
        local.cache(_NAME, [rules_version(), sorted(clean)])
    return suspects
