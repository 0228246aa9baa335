"""What a session has said so far, on disk, so that a killed one can still be closed.

A session holds a lock on its file while it lives. The file has a line of JSON for each entry,
encrypted where the harness has to do with a private store.
"""

import fcntl
import json
import os
from base64 import b64decode, b64encode
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import BinaryIO, Literal

from lucid.model import LucidError
from lucid.storage.disk import inherit_owner, make_folder
from lucid.storage.keys import identities
from lucid.storage.local import Local

FOLDER = "sessions"

EntryRole = Literal["task", "user", "assistant", "checkpoint"]


@dataclass(frozen=True)
class TranscriptHeader:
    harness: str
    session: str
    extracts: bool = True


@dataclass(frozen=True)
class TranscriptEntry:
    role: EntryRole
    text: str
    day: str
    private: str = ""  # the store that the session's words had to go to by then


class SessionLog:
    """The entries of one session. With no file, as in a read-only brain, they stay in memory."""

    def __init__(
        self, header: TranscriptHeader, path: Path | None = None, file: BinaryIO | None = None
    ):
        self.header, self.entries = header, list[TranscriptEntry]()
        self._path, self._file = path, file

    @classmethod
    def start(cls, local: Local, header: TranscriptHeader) -> "SessionLog":
        path = local.path(FOLDER) / f"{header.session}.jsonl"
        with suppress(OSError, LucidError):
            make_folder(local.ensure() / FOLDER, 0o700)
            # It gets its name only once it is locked, or it could be taken for a killed one.
            unnamed = path.with_suffix(".new")
            file = unnamed.open("xb", buffering=0)
            inherit_owner(unnamed)
            fcntl.flock(file, fcntl.LOCK_EX)
            file.write(json.dumps(astuple(header)).encode())
            return cls(header, unnamed.rename(path), file)
        return cls(header)

    def append(self, entry: TranscriptEntry, encrypt: bool) -> None:
        """Add an entry. A private one stays in memory if there is no key to encrypt it with."""
        self.entries.append(entry)
        if self._file is None:
            return
        with suppress(OSError, LucidError):
            line = json.dumps(astuple(entry))
            keys = identities() if encrypt else []
            if keys:
                import pyrage

                sealed = pyrage.encrypt(line.encode(), [keys[0].to_public()])
                line = json.dumps(b64encode(sealed).decode())
            # A line starts with its newline, so one that was cut short spoils no other.
            if keys or not entry.private:
                self._file.write(b"\n" + line.encode())
            if entry.role == "checkpoint":
                os.fsync(self._file.fileno())

    def discard(self) -> None:
        """Delete the file, once the session has been closed."""
        if self._path:
            self._path.unlink(missing_ok=True)
        self.release()

    def release(self) -> None:
        """Let go of the file. If it is still there, recovery will find it."""
        if self._file:
            self._file.close()
        self._path = self._file = None


def abandoned(local: Local) -> Iterator[SessionLog]:
    """Yield the transcripts that no living session holds, oldest first, each locked in turn."""
    for path in sorted(local.path(FOLDER).glob("*.jsonl")):
        with suppress(OSError, LucidError), path.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            transcript = _read(path, file) if path.exists() else None
            if transcript:
                yield transcript


def _read(path: Path, file: BinaryIO) -> SessionLog | None:
    try:
        transcript = SessionLog(TranscriptHeader(*json.loads(file.readline())), path, file)
    except (ValueError, TypeError):
        return None
    for line in file:
        with suppress(ValueError, TypeError):  # the kill may have cut the last line short
            fields = json.loads(line)
            entry = _decrypted(fields) if isinstance(fields, str) else TranscriptEntry(*fields)
            transcript.entries.append(entry)
    return transcript


def _decrypted(sealed: str) -> TranscriptEntry:
    import pyrage

    try:
        return TranscriptEntry(*json.loads(pyrage.decrypt(b64decode(sealed), identities())))
    except pyrage.DecryptError:
        raise LucidError("the session is encrypted, and waits for its key") from None
