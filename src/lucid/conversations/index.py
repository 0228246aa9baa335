"""The index of one brain's conversations: SQLite in the user's own folder, masked, never in git.

It holds what the user and the agent said, the writes to files that may be memory, and the skills
that were used. It holds no tool's output. It can be deleted at any time, and is then built anew.
"""

import os
import re
import sqlite3
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path
from stat import S_ISREG
from typing import Any, NamedTuple

from lucid.conversations.erasures import Erasures
from lucid.harnesses.file_writes import may_be_memory
from lucid.harnesses.transcripts import Event, Stamp, Transcript
from lucid.model import LucidError, digest
from lucid.storage.folder import signature
from lucid.storage.user import state_folder
from lucid.text.secrets import MASK, find_secrets, mask, replace_secrets
from lucid.text.visible import counted

_VERSION = "1"  # a new one builds every index anew
_ERASURES = "erased.jsonl"
_LONGEST_PROMPT = 300  # a program's prompt is kept only to show how its turn began
_WAIT_SECONDS = 60
_MOST_REMEMBERED = 100_000
_SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS files (path PRIMARY KEY, signature, problem);
CREATE TABLE IF NOT EXISTS parts (
    id INTEGER PRIMARY KEY, path, name, size, version, damaged DEFAULT 0,
    harness, session, platform, started, ended, UNIQUE (path, name));
CREATE TABLE IF NOT EXISTS events (
    id INTEGER PRIMARY KEY, part, position, time, kind, call, file, how, waits, old, new, text);
CREATE INDEX IF NOT EXISTS by_part ON events (part, position, kind);
CREATE INDEX IF NOT EXISTS by_file ON events (file) WHERE kind = 'write';
CREATE INDEX IF NOT EXISTS by_skill ON events (text) WHERE kind = 'skill';
"""


class TranscriptFile(NamedTuple):
    """A transcript that is on disk."""

    harness: str
    transcript: Transcript
    signature: str


def source_of(harness: str, transcript: Transcript) -> TranscriptFile | None:
    """Return the transcript as it is now, or None if it is no file."""
    state = ""
    for file in transcript.files():
        try:
            status = os.stat(file)
        except OSError:
            continue
        if S_ISREG(status.st_mode):
            state += f"{signature(status)} "
    return TranscriptFile(harness, transcript, state) if state else None


def comparable(text: str) -> str:
    """Return the text masked, with a short checksum that tells one credential from another."""
    for secret in reversed(find_secrets(text)):
        checksum = zlib.crc32(secret.value.encode(errors="replace")) % 997
        text = replace_secrets(text, [secret], f"{MASK}\ue000{checksum}\ue000")
    return text


def readable(text: str) -> str:
    """Return a `comparable` text without its checksums."""
    return re.sub("\ue000[0-9]+\ue000", "", text)


def _folder() -> Path:
    return state_folder() / "conversations"


def erase(texts: list[str]) -> None:
    """Keep the texts out of every index from now on. Two brains can share a transcript."""
    _folder().mkdir(0o700, parents=True, exist_ok=True)
    Erasures(_folder() / _ERASURES).add(texts)
    _delete("*")


def _delete(pattern: str, but: str = "/") -> None:
    for file in _folder().glob(f"{pattern}.sqlite*"):
        if not file.name.startswith(but):
            file.unlink(missing_ok=True)


class ConversationIndex:
    """The index of the brain at `root`, as of the erasures made before it was opened."""

    def __init__(self, root: Path) -> None:
        self._root, self._erasures = root, Erasures(_folder() / _ERASURES)
        self._harmless: set[int] = set()  # the hashes of texts that hold no credential
        self._brain = digest(str(root))
        self.file = _folder() / f"{self._brain}-{digest(_VERSION + self._erasures.state)}.sqlite"

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.file, _WAIT_SECONDS)) as connection:
                connection.row_factory = sqlite3.Row
                yield connection
        except sqlite3.OperationalError as error:
            raise LucidError(
                f"cannot use the index of conversations, {self.file}: {error}"
            ) from None
        except sqlite3.DatabaseError:
            _delete(f"{self._brain}-*")
            raise _DamagedError("the index of conversations was damaged: try again") from None

    def query(self, statement: str, *values: object) -> Iterator[Any]:
        """Yield the rows, of which there are none before the first `update`."""
        if self.file.exists():
            with self._connection() as connection:
                if connection.execute(
                    "SELECT 1 FROM sqlite_master WHERE name = 'events'"
                ).fetchall():
                    yield from connection.execute(statement, values)

    def behind(self, sources: Mapping[str, TranscriptFile]) -> list[str]:
        """Return the paths of the transcripts that have changed, come or gone since `update`."""
        try:
            known = {row["path"]: row["signature"] for row in self.query("SELECT * FROM files")}
        except _DamagedError:
            known = {}
        now = {path: source.signature for path, source in sources.items()}
        return sorted({path for path, _ in known.items() ^ now.items()})

    def problems(self) -> list[str]:
        """Return a note for each transcript that could not be read in full."""
        skipped = self.query("SELECT path, problem FROM files WHERE problem != '' ORDER BY 1")
        notes = [f"Skipped {path}: {problem}." for path, problem in skipped]
        damaged = "SELECT path, sum(damaged) FROM parts WHERE damaged > 0 GROUP BY 1 ORDER BY 1"
        for path, count in self.query(damaged):
            notes.append(f"Skipped {counted(count, 'record')} of {path}: damaged, huge or unknown.")
        return notes

    def update(
        self, sources: Mapping[str, TranscriptFile], progress: Callable[[int, int], object]
    ) -> None:
        """Read what is new. `progress` is told how many files are done, and of how many."""
        paths = self.behind(sources)
        if not paths:
            return
        self.file.parent.mkdir(0o700, parents=True, exist_ok=True)
        if not self.file.exists():
            self.file.touch(0o600)
            _delete(f"{self._brain}-*", but=self.file.name)
        try:
            with self._connection() as connection:
                connection.executescript(f"{_SCHEMA}PRAGMA synchronous = NORMAL;")
                for done, path in enumerate(paths):
                    progress(done, len(paths))
                    self._update_file(connection, path, sources.get(path))
        finally:
            if ConversationIndex(self._root).file != self.file:  # something was forgotten meanwhile
                _delete(self.file.stem)

    def _update_file(
        self, db: sqlite3.Connection, path: str, source: TranscriptFile | None
    ) -> None:
        signature, problem = source.signature if source else "", ""
        try:
            with _reading():
                stamps = source.transcript.parts() if source else {}
        except _UnreadableError as error:
            signature, problem = "" if error.may_pass else signature, str(error)
        else:
            problem = source.transcript.unread if source else ""
            rows = db.execute("SELECT * FROM parts WHERE path = ?", [path])
            known = {row["name"]: Stamp(row["size"], row["version"]) for row in rows}
            for name in known.keys() - stamps.keys():
                with db:
                    part = "SELECT id FROM parts WHERE path = ? AND name = ?"
                    db.execute(f"DELETE FROM events WHERE part = ({part})", [path, name])
                    db.execute(f"DELETE FROM parts WHERE id = ({part})", [path, name])
            for name, stamp in stamps.items():
                try:
                    if source and stamp != known.get(name):
                        with db:
                            self._update_part(db, source, name, stamp)
                except _UnreadableError as error:
                    signature, problem = "" if error.may_pass else signature, str(error)
                    if error.may_pass:
                        break
        with db:
            db.execute("DELETE FROM files WHERE path = ?", [path])
            if source:
                db.execute("INSERT INTO files VALUES (?, ?, ?)", [path, signature, problem])

    def _update_part(
        self, db: sqlite3.Connection, source: TranscriptFile, name: str, stamp: Stamp
    ) -> None:
        transcript = source.transcript
        key = [str(transcript.path), name]
        db.execute("INSERT OR IGNORE INTO parts (path, name, size) VALUES (?, ?, 0)", key)
        part = db.execute("SELECT * FROM parts WHERE path = ? AND name = ?", key).fetchone()
        if (part["size"], part["version"]) == stamp:  # another process has just read it
            return
        # A conversation that has grown is read on from its last turn, if that is still in place.
        last_turn = db.execute(
            "SELECT position, time, text FROM events WHERE part = ? AND kind IN ('user', 'prompt')"
            " ORDER BY position DESC LIMIT 1",
            [part["id"]],
        ).fetchone()
        start, rows = 0, self._rows(transcript, name, 0)
        if last_turn and stamp.size > part["size"] and not (transcript.is_whole or part["damaged"]):
            rest = self._rows(transcript, name, last_turn["position"])
            first = next(rest, None)
            if first and (first["position"], first["time"], first["text"]) == tuple(last_turn):
                start, rows = last_turn["position"], chain([first], rest)
        db.execute("DELETE FROM events WHERE part = ? AND position >= ?", [part["id"], start])
        db.executemany(
            f"INSERT INTO events VALUES (NULL, {part['id']}, :position, :time, :kind, :call, :file,"
            " :how, :waits, :old, :new, :text)",
            rows,
        )
        started = transcript.started or (part["started"] if start else 0)
        if not started:
            earliest = "SELECT time FROM events WHERE part = ? ORDER BY position LIMIT 1"
            started = (db.execute(earliest, [part["id"]]).fetchone() or [0])[0]
        about = map(_storable, (source.harness, transcript.session, transcript.platform))
        db.execute(
            "UPDATE parts SET size = ?, version = ?, damaged = ?, harness = ?, session = ?,"
            " platform = ?, started = ?, ended = ? WHERE id = ?",
            [*stamp, transcript.damaged, *about, started, transcript.time, part["id"]],
        )

    def _rows(self, transcript: Transcript, name: str, start: int) -> Iterator[dict[str, Any]]:
        with _reading():
            for position, event in transcript.events(name, start):
                if not (event.write and event.write.file) or may_be_memory(event.write.file):
                    yield {"position": position, "time": transcript.time, **self._columns(event)}

    def _columns(self, event: Event) -> dict[str, Any]:
        text = self._erasures.cut(_storable(event.text))
        # Masking is most of the work, and compaction repeats many messages.
        if hash(text) not in self._harmless:
            unmasked, text = text, mask(text)
            if text == unmasked and len(self._harmless) < _MOST_REMEMBERED:
                self._harmless.add(hash(text))
        columns = dict.fromkeys(("file", "how", "waits", "old", "new"))
        if write := event.write:
            old, new = (
                comparable(self._erasures.cut(_storable(t))) for t in (write.old, write.new)
            )
            file = write.file and _storable(os.path.realpath(_storable(write.file)))
            columns = {"file": file, "how": write.how, "waits": write.waits, "old": old, "new": new}
        text = text[:_LONGEST_PROMPT] if event.kind == "prompt" else text
        return {"kind": event.kind, "call": _storable(event.call), "text": text, **columns}


def _storable(text: object) -> str:
    """Return the text without the nulls and half characters that JSON can spell."""
    return str(text).encode(errors="replace").decode().replace("\0", " ")


class _DamagedError(LucidError):
    """The index was damaged, and has been deleted."""


class _UnreadableError(Exception):
    def __init__(self, why: str, may_pass: bool = False) -> None:
        super().__init__(why)
        self.may_pass = may_pass  # it is worth another try even if the file stays the same


@contextmanager
def _reading() -> Iterator[None]:
    """Turn any failure to read a transcript into the reason for skipping it."""
    try:
        yield
    except OSError as error:
        raise _UnreadableError(
            error.strerror or str(error), not isinstance(error, PermissionError)
        ) from None
    except LucidError as error:
        raise _UnreadableError(str(error)) from None
    except sqlite3.Error as error:
        is_locked = "locked" in str(error)
        why = (
            "another program has locked it" if is_locked else f"it is damaged or unknown ({error})"
        )
        raise _UnreadableError(why, may_pass=is_locked) from None
    except Exception:  # its content is another program's, and the reader may be another package's
        raise _UnreadableError("it is damaged, or of an unknown format") from None
