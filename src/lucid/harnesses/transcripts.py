"""The events that every agent's transcripts are read into, and the two kinds of file they are in.

A transcript is only ever read. Nothing is left beside it, and no lock stalls its agent.
"""

import json
import os
import sqlite3
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from datetime import datetime
from functools import cached_property, partial
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import IO, Any, Literal, NamedTuple

from lucid.harnesses.file_writes import Write

MAX_RECORD_BYTES = 32 * 2**20
_HEADER_RECORDS = 100
_ROWS_AT_ONCE = 500
_LOCK_SECONDS = 0.1
# What reading a record raises when it lacks the shape that its agent gives it.
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


class BrainPlace(NamedTuple):
    """The brain whose conversations are wanted. Its paths are real ones."""

    stores: tuple[Path, ...]  # each store's file or folder
    project: Path | None
    includes: Callable[[Path], bool]  # whether a session that started in a folder is the project's


class Event(NamedTuple):
    """Something that was said or done in a conversation.

    A "prompt" is a turn that a program began, such as a scheduled job. A "skill" has its name as
    its text. A "write" is given only once the agent has been told that it succeeded.
    """

    kind: Literal["user", "prompt", "agent", "write", "skill"]
    text: str = ""
    call: str = ""  # the tool call's id, by which a copy of the event is known
    write: Write | None = None


class Stamp(NamedTuple):
    """What changes when a conversation does."""

    size: int
    version: int


class Transcript:
    """A file of one or more conversations. An adapter subclasses `JsonLines` or `Database`.

    While a conversation is read, the attributes describe it as far as the record at hand.
    """

    is_whole = False  # its agent writes it anew each time, so it cannot be read from the middle
    unread = ""  # what `parts` had to leave out, for a note

    def __init__(self, path: Path) -> None:
        self.path = path
        self._reset()

    def _reset(self) -> None:
        self.session = self.platform = self.folder = ""
        self.started = self.time = 0.0  # in seconds since 1970, or 0 if it is not recorded
        self.is_typed = True  # false if a program takes the user's turns
        self.calls: dict[str, tuple[str, Any]] = {}  # by id: the tool and its arguments
        self.damaged = 0  # the records that could not be read

    def files(self) -> list[Path]:
        """Return the files that hold it."""
        return [self.path]

    def parts(self) -> dict[str, Stamp]:
        """Return its conversations, by a name that `begin` and `records` take."""
        status = self.path.stat()
        return {"": Stamp(status.st_size, status.st_mtime_ns)}

    def begin(self, part: str) -> bool:
        """Set the conversation's attributes, and return whether it belongs to the brain."""
        raise NotImplementedError

    def records(self, part: str, start: int) -> Iterator[tuple[int, Any]]:
        """Yield each record from the position `start` on, after its own position."""
        raise NotImplementedError

    def events_in(self, record: Any) -> Iterable[Event]:
        """Return what a record tells, and set `time`. A malformed record may raise any error."""
        raise NotImplementedError

    def events(self, part: str, start: int = 0) -> Iterator[tuple[int, Event]]:
        """Yield a conversation's events, each after its record's position."""
        self._reset()
        if not self.begin(part):
            return
        for position, record in self.records(part, start):
            try:
                events = list(self.events_in(record))
            except _MALFORMED:
                self.damaged += 1
            else:
                yield from ((position, event) for event in events)

    def turn(self, text: str) -> list[Event]:
        """Return the event of a turn in the user's place, if it has any words."""
        return [Event("user" if self.is_typed else "prompt", text)] if text.strip() else []

    def writes(self, call: str, writes: Iterable[Write]) -> list[Event]:
        """Return the events of a call's writes, whose paths may be relative to `folder`."""
        events = []
        for write in writes:
            file = write.file and os.path.join(self.folder, os.path.expanduser(write.file))
            if not file or os.path.isabs(file):
                events.append(Event("write", call=call, write=write._replace(file=file)))
        return events


class JsonLines(Transcript):
    """A conversation with a JSON record on each line. A position is an offset in bytes."""

    def header(self) -> Iterator[dict[str, Any]]:
        """Yield the first records, which say whose conversation it is."""
        with self._open() as file:
            for line in islice(_lines(file), _HEADER_RECORDS):
                with suppress(*_MALFORMED):
                    yield dict(json.loads(line))

    def records(self, part: str, start: int) -> Iterator[tuple[int, Any]]:
        with self._open() as file:
            position = file.seek(start)
            for line in _lines(file):
                try:
                    yield position, json.loads(line)
                except _MALFORMED:
                    # The last line may be one that the agent is still writing.
                    self.damaged += line.endswith(b"\n") and not line.isspace()
                position += len(line)

    def _open(self) -> IO[bytes]:
        opened: IO[bytes]
        opened = zstd().open(self.path) if self.path.suffix == ".zst" else self.path.open("rb")
        return opened


def _lines(file: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(file.readline, MAX_RECORD_BYTES), b"")


class Database(Transcript):
    """Conversations in SQLite, which their agent may be writing to. A position is a row's key."""

    def files(self) -> list[Path]:
        return [self.path, Path(f"{self.path.resolve()}-wal")]

    def query(self, statement: str, *values: object) -> list[Any]:
        """Return the rows. The database is open only meanwhile, so its agent never waits long."""
        with closing(sqlite3.connect(self._address(), _LOCK_SECONDS, uri=True)) as connection:
            connection.row_factory = sqlite3.Row
            connection.text_factory = partial(str, encoding="utf-8", errors="replace")
            return connection.execute(statement, values).fetchall()

    def rows(self, table: str, key: str, part: str, start: int) -> Iterator[tuple[int, Any]]:
        """Yield a session's rows in the order of the column `key`, a few at a time."""
        # Only the keys are sorted, so that a long session is not read anew for each batch.
        keys = f"SELECT rowid FROM {table} WHERE session_id = ? AND {key} >= ? ORDER BY {key}"
        statement = f"SELECT * FROM {table} WHERE rowid IN ({keys} LIMIT ?) ORDER BY {key}"
        while True:
            rows = self.query(statement, part, start, _ROWS_AT_ONCE)
            yield from ((row[key], dict(row)) for row in rows)
            if len(rows) < _ROWS_AT_ONCE:
                return
            start = rows[-1][key] + 1

    def _address(self) -> str:
        """Return the one way to open the database that, in its present state, leaves no file."""
        path = self.path.resolve()
        with path.open("rb") as file:
            has_log_mode = file.read(19).endswith(b"\2")
        log = Path(f"{path}-wal")
        if has_log_mode and not (log.exists() and log.stat().st_size):
            return f"{path.as_uri()}?immutable=1"  # any other way would create the log
        if has_log_mode and not Path(f"{path}-shm").exists():
            return f"{self._copy.as_uri()}?mode=ro"
        return f"{path.as_uri()}?mode=ro&readonly_shm=1"

    @cached_property
    def _copy(self) -> Path:
        """Return a private copy of a backup, whose log SQLite reads only by adding a file."""
        import shutil
        import weakref
        from tempfile import mkdtemp

        folder = Path(mkdtemp())
        weakref.finalize(self, shutil.rmtree, folder)
        for file, name in zip(self.files(), ("copy", "copy-wal"), strict=True):
            shutil.copyfile(file, folder / name)
        return folder / "copy"


def zstd() -> Any:
    """Return the module for Zstandard, which joined the standard library in Python 3.14."""
    return import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")


def seconds(time: object) -> float:
    """Return an ISO time, or one in seconds or milliseconds, as seconds. An unknown one is 0."""
    if isinstance(time, int | float):
        time = time / 1000 if time > 1e11 else time
        return time if 0 < time < 1e10 else 0
    with suppress(ValueError, OverflowError, OSError):
        return seconds(datetime.fromisoformat(str(time)).timestamp())
    return 0


def texts_of(content: object) -> list[str]:
    """Return the texts of a message's content, which is a string or a list of blocks."""
    blocks = content if isinstance(content, list) else [content]
    texts = (block.get("text") if isinstance(block, dict) else block for block in blocks)
    return [text for text in texts if isinstance(text, str) and text.strip()]


def object_in(text: Any) -> dict[str, Any]:
    """Return the JSON object that a tool's arguments or result start with, or an empty one."""
    with suppress(*_MALFORMED):
        return dict(json.JSONDecoder().raw_decode(text)[0] if isinstance(text, str) else text)
    return {}
