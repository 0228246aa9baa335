"""Writing files so that they keep their link, mode and owner."""

import codecs
import os
import re
import stat
from contextlib import suppress
from pathlib import Path

from lucid.model import LucidError

MAX_FOLDER_DEPTH = 50  # below skills/
TEMPORARY_PREFIX = ".lucid-tmp-"


def inherit_owner(path: Path) -> None:
    """Give what root has just made to its folder's owner, who could not use it otherwise."""
    if os.geteuid() == 0:
        folder = path.parent.stat()
        with suppress(PermissionError):  # a share may squash root; then it is not root's anyway
            os.lchown(path, folder.st_uid, folder.st_gid)


def make_folder(folder: Path, mode: int = 0o777) -> None:
    """Make the folder and those above it, each for the owner of its parent."""
    if not folder.is_dir():
        make_folder(folder.parent)
        with suppress(FileExistsError):
            folder.mkdir(mode)
            inherit_owner(folder)


def stage(target: Path, data: bytes, executable: bool | None = None, durable: bool = True) -> Path:
    """Write `data` beside `target`, ready to be renamed over it."""
    make_folder(target.parent)
    staged = target.with_name(TEMPORARY_PREFIX + os.urandom(6).hex())
    try:
        with staged.open("xb") as file:
            _copy_attributes(target, staged, executable)
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
    except BaseException:
        staged.unlink(missing_ok=True)
        raise
    return staged


def _copy_attributes(target: Path, staged: Path, executable: bool | None) -> None:
    made = staged.stat()
    try:
        wanted = target.stat()
    except FileNotFoundError:
        inherit_owner(staged)
        wanted = made
    if (wanted.st_uid, wanted.st_gid) != (made.st_uid, made.st_gid):
        try:
            os.chown(staged, wanted.st_uid, wanted.st_gid)
        except PermissionError:
            raise LucidError(
                f"{target} belongs to user {wanted.st_uid} and group {wanted.st_gid}, "
                "and writing it would change that: run Lucid as its owner"
            ) from None
    mode = stat.S_IMODE(wanted.st_mode)
    if executable is not None and executable != bool(mode & stat.S_IXUSR):
        mode = mode | (mode & 0o444) >> 2 if executable else mode & ~0o111
    staged.chmod(mode)


def write_atomically(path: Path, data: bytes, durable: bool = True) -> None:
    """Replace a file, or the one that it links to. If `durable`, flush it to the disk first."""
    target = path.resolve()
    stage(target, data, durable=durable).replace(target)


def read_if_there(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None


def decode(data: bytes, name: str) -> str:
    """Return a file's text. Raise LucidError, which names the file, if it is not UTF-8."""
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        offset = len(data) - len(error.object) + error.start  # the codec does not count a BOM
        raise LucidError(
            f"{name} is not valid UTF-8 (byte 0x{data[offset]:02x} at offset {offset}): "
            "save it as UTF-8"
        ) from None


def encode(text: str) -> bytes:
    """Return the text as UTF-8. Raise LucidError if it holds a lone surrogate."""
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        raise LucidError(f"the text is not valid UTF-8, at character {error.start}") from None


def encoded_like(old: bytes, text: str) -> bytes:
    """Return a file's new content, with the byte order mark that it had."""
    return (codecs.BOM_UTF8 if old.startswith(codecs.BOM_UTF8) else b"") + encode(text)


def newline_of(text: str) -> str:
    """Return the line end that the text uses, as its first line shows."""
    found = re.search(r"\r\n?|\n", text)
    return found[0] if found else "\n"


def unix_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def line_at(text: str, offset: int) -> int:
    """Return the number, from 1, of the line that holds the character at `offset`."""
    lone_returns = text.count("\r", 0, offset) - text.count("\r\n", 0, offset + 1)
    return text.count("\n", 0, offset) + lone_returns + 1


def describe_failure(error: OSError) -> str:
    """Return the file and the cause of an error, for a message."""
    place = Path(os.fsdecode(error.filename)) if isinstance(error.filename, str | bytes) else None
    if place is not None and place.name.startswith(TEMPORARY_PREFIX):
        place = place.parent
    cause = error.strerror or str(error)
    return f"{place}: {cause}" if place else cause
