"""Writes an object into git's store directly, which is several times quicker than through git."""

import os
import stat
import zlib
from contextlib import suppress
from hashlib import sha1
from pathlib import Path


def _with_header(kind: bytes, data: bytes) -> bytes:
    return b"%b %d\0%b" % (kind, len(data), data)


def object_id(kind: bytes, data: bytes) -> str:
    return sha1(_with_header(kind, data), usedforsecurity=False).hexdigest()


def write_object(git_dir: Path, kind: bytes, data: bytes, flush: bool = False) -> str:
    """Write a loose object, and return its id. With `flush`, it outlasts a power cut."""
    name = object_id(kind, data)
    objects = f"{git_dir}/objects"
    folder = f"{objects}/{name[:2]}"
    target = f"{folder}/{name[2:]}"
    if not flush and os.path.exists(target):
        return name  # that copy may be flushed already
    with suppress(FileExistsError):
        os.mkdir(folder)
        os.chmod(folder, stat.S_IMODE(os.stat(objects).st_mode))  # a group may share the brain
    # `git prune` deletes a file of this name, if a crash leaves it.
    temporary = f"{folder}/tmp_obj_{os.urandom(6).hex()}"
    with open(temporary, "xb") as file:
        file.write(zlib.compress(_with_header(kind, data), zlib.Z_BEST_SPEED))
        os.fchmod(file.fileno(), os.stat(folder).st_mode & 0o444)
        if flush:
            file.flush()
            os.fsync(file.fileno())
    os.replace(temporary, target)
    return name
