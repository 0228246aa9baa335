"""Writes a large file into git's store directly, several times quicker than git does it."""

import os
import stat
import zlib
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from lucid.model import Blob

_PIECE_BYTES = 2**16
_ZLIB_START, _LAST_BLOCK = b"\x78\x01", b"\x03\x00"  # see RFC 1950 and RFC 1951


def _compressed(data: bytes) -> bytes:
    """Return a blob as a zlib stream.

    It is compressed in pieces, which are kept: the next version of a large store starts with the
    same bytes, and compressing it all again would be a quarter of a write's time.
    """
    header = b"blob %d\0" % len(data)
    pieces = [data[at : at + _PIECE_BYTES] for at in range(0, len(data), _PIECE_BYTES)]
    checksum = zlib.adler32(data, zlib.adler32(header)).to_bytes(4)
    return b"".join([_ZLIB_START, *map(_deflated, [header, *pieces]), _LAST_BLOCK, checksum])


@lru_cache(maxsize=128)
def _deflated(piece: bytes) -> bytes:
    """Return deflate blocks that depend on no earlier ones, and that others may follow."""
    compressor = zlib.compressobj(zlib.Z_BEST_SPEED, wbits=-zlib.MAX_WBITS)
    return compressor.compress(piece) + compressor.flush(zlib.Z_FULL_FLUSH)


def write_blob(git_dir: Path, data: bytes) -> str:
    """Write a loose object so that it outlasts a power cut, and return its id."""
    name = Blob.of(data).id
    objects = f"{git_dir}/objects"
    folder = f"{objects}/{name[:2]}"
    with suppress(FileExistsError):
        os.mkdir(folder)
        os.chmod(folder, stat.S_IMODE(os.stat(objects).st_mode))  # a group may share the brain
    # `git prune` deletes a file of this name, if a crash leaves it.
    temporary = f"{folder}/tmp_obj_{os.urandom(6).hex()}"
    with open(temporary, "xb") as file:
        file.write(_compressed(data))
        os.fchmod(file.fileno(), os.stat(folder).st_mode & 0o444)
        file.flush()
        os.fsync(file.fileno())
    os.replace(temporary, f"{folder}/{name[2:]}")
    return name
