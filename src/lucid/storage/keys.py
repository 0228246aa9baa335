"""The age key of the private store. It lives with the user's settings, outside every brain."""

import os
from pathlib import Path
from typing import Any

from lucid.model import LucidError
from lucid.storage.disk import decode, read_if_there
from lucid.storage.user import config_folder


def key_path() -> Path:
    return Path(os.environ.get("LUCID_KEY") or config_folder() / "key.txt").expanduser()


def identities() -> list[Any]:
    """The keys in the key file, which is one that `age-keygen` could have written."""
    from pyrage import IdentityError, x25519

    path = key_path()
    lines = map(str.strip, decode(read_if_there(path) or b"", str(path)).splitlines())
    try:
        return [x25519.Identity.from_str(line) for line in lines if line and line[0] != "#"]
    except IdentityError:
        raise LucidError(f"{path} does not hold an age key") from None


def make_key() -> None:
    from pyrage import x25519

    identity, path = x25519.Identity.generate(), key_path()
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
        file.write(f"# public key: {identity.to_public()}\n{identity}\n")
        file.flush()
        os.fsync(file.fileno())
