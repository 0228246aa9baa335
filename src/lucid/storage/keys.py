"""The age key of the private store. It lives with the user's settings, outside every brain."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from lucid.model import LucidError
from lucid.storage.disk import decode, read_if_there
from lucid.storage.user import config_folder


def key_path() -> Path:
    return Path(os.environ.get("LUCID_KEY") or config_folder() / "key.txt").expanduser()


def identities() -> list[Any]:
    """Return the X25519 keys in the key file. Raise LucidError if it holds only other things.

    The file may hold post-quantum and plugin identities too. Lucid never encrypts to those.
    """
    from pyrage import IdentityError, x25519

    path = key_path()
    lines = map(str.strip, decode(read_if_there(path) or b"", str(path)).splitlines())
    entries = [line for line in lines if line and not line.startswith("#")]
    keys = []
    for entry in entries:
        with suppress(IdentityError):
            keys.append(x25519.Identity.from_str(entry))
    if entries and not keys:
        raise LucidError(
            f"{path} does not hold an age key that Lucid can use: add one from plain `age-keygen`"
        )
    return keys


def make_key() -> None:
    from pyrage import x25519

    identity, path = x25519.Identity.generate(), key_path()
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
        file.write(f"# public key: {identity.to_public()}\n{identity}\n")
        file.flush()
        os.fsync(file.fileno())
