"""Answers from a brain's conversations: why a fact is there, what was said, which skills ran."""

import json
import os
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from lucid.conversations import attribution, index
from lucid.conversations.attribution import Record, lines_of
from lucid.conversations.index import ConversationIndex, TranscriptFile, comparable
from lucid.conversations.turns import Message, message_of
from lucid.harnesses.file_writes import Write
from lucid.harnesses.registry import all_adapters
from lucid.harnesses.transcripts import BrainPlace, seconds
from lucid.model import Fact, Snapshot
from lucid.storage.checkouts import in_main_checkout, real_path
from lucid.text.secrets import mask
from lucid.text.visible import counted
from lucid.text.words import words
from lucid.workspace.loader import Workspace
from lucid.workspace.projects import is_part_of, project_of

_EVENTS = """SELECT events.*, path, harness, session, platform, started, ended
    FROM events JOIN parts ON parts.id = part"""
# Another brain's conversation has no events here.
_OWN_PARTS = "parts WHERE EXISTS (SELECT 1 FROM events WHERE part = parts.id)"
_CHUNK_BYTES = 2**22


class Origin(NamedTuple):
    """Where a fact or a change came from. A field is None where it is not known."""

    harness: str | None = None
    platform: str | None = None
    session: str | None = None
    date: str | None = None
    time: str | None = None
    said: str | None = None  # what the user had just said
    transcript: str | None = None
    write: Message | None = None


class Found(NamedTuple):
    """The result of a search."""

    messages: list[Message]  # the newest first
    has_more: bool  # the limit left some out
    skipped: list[str]  # a note for each transcript that was not searched in full


class SkillUse(NamedTuple):
    count: int  # type: ignore[assignment]
    last: str | None  # the day


def _record(row: Any, file: str, is_own: bool) -> Record:
    write = Write(file, row["how"], row["old"], row["new"], bool(row["waits"]))
    # A file without times is a second choice to one of the same session that has them.
    rank = (row["started"], not row["time"], row["ended"])
    time = row["time"] or row["started"]
    return Record(row["id"], write, row["call"], row["session"], time, rank, is_own)


class Conversations:
    """The conversations of one brain. Call `update` first: the rest answer from the index."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def _index(self) -> ConversationIndex:
        """Open the index anew each time, since an erasure replaces its file."""
        return ConversationIndex(self._workspace.root)

    def _query(self, statement: str, *values: object) -> Iterator[Any]:
        return self._index().query(statement, *values)

    def _places(self) -> dict[str, Path]:
        specs = self._workspace.settings.stores
        return {name: self._workspace.folder.locate(spec.path) for name, spec in specs.items()}

    def _sources(self) -> dict[str, TranscriptFile]:
        project = project_of(self._workspace.root)
        project = project and real_path(project)
        includes = cache(lambda folder: project is not None and is_part_of(folder, project))
        # A store that is a link has its agent's folder around one end of it.
        paths = self._places().values()
        place = BrainPlace(tuple({*paths, *map(real_path, paths)}), project, includes)
        found = (index.source_of(a.name, t) for a in all_adapters() for t in a.transcripts(place))
        return {str(source.transcript.path): source for source in found if source}

    def update(
        self, progress: Callable[[int, int], object] = lambda done, total: None
    ) -> list[str]:
        """Index what is new in the transcripts, and return a note for each that was skipped."""
        self._index().update(self._sources(), progress)
        return self.problems()

    def is_behind(self) -> bool:
        """Return whether `update` has anything to do."""
        return bool(self._index().behind(self._sources()))

    def problems(self) -> list[str]:
        """Return a note for each transcript that the last `update` skipped, whole or in part."""
        return self._index().problems()

    def count(self) -> int:
        """Return how many conversations the index holds."""
        return len(list(self._query(f"SELECT DISTINCT session FROM {_OWN_PARTS}")))

    def why_not(self) -> str:
        """Return the sentence for a fact or a change that no conversation accounts for."""
        if count := self.count():
            return f"Lucid found no such write in this brain's {counted(count, 'conversation')}."
        return "Lucid found no conversations of this brain on this machine."

    def why(self, fact: Fact) -> Origin:
        """Return the conversation that gave the fact its wording, or else what its labels say."""
        if origin := self.trace(None, fact):
            return origin
        if fact.source in self._workspace.settings.harnesses:
            return Origin(fact.source, session=fact.session or None, date=fact.updated)
        return Origin()

    def trace(self, before: Fact | None, after: Fact | None) -> Origin | None:
        """Return the conversation that added, reworded or removed a fact, or None if unsure."""
        fact = before or after
        if fact is None or fact.oversized:
            return None
        text = comparable(fact.text)
        if before is None:
            snapshot = self._workspace.load()
            records = list(self._writes(fact, snapshot))
            if not records:
                return None
            neighbours = (f for f in snapshot.facts if f.store == fact.store and f.id != fact.id)
            others = [f for f in neighbours if f.text != fact.text or fact.id in snapshot.by_id]
            shared = lines_of(comparable("\n".join(_sharing_a_line(fact, others))))
            record = attribution.teacher_of(text, records, shared, partial(self._fits, fact))
        elif after and after.text == before.text:
            return None
        else:
            since = seconds(before.updated or before.created)
            new = comparable(after.text) if after else ""
            record = attribution.remover_of(text, new, self._writes(fact), since)
        return self._origin(record) if record else None

    def _writes(self, fact: Fact, snapshot: Snapshot | None = None) -> Iterator[Record]:
        """Yield the writes to the fact's store and, given a snapshot, to those it may have left."""
        places = self._places()
        names = places.keys() & {fact.store}
        if snapshot:
            names |= places.keys() - {f.store for f in snapshot.facts if f.text == fact.text}
        stores = {real_path(places[name]): name for name in names}
        file_names = {place.name for place in stores}
        for (file,) in list(self._query("SELECT DISTINCT file FROM events WHERE kind = 'write'")):
            path = Path(file)
            store = stores.get(path) or stores.get(path.parent) if file else fact.store
            if not store and path.name in file_names:  # it may be a worktree's copy
                path = in_main_checkout(path)
                store = next((n for p, n in stores.items() if in_main_checkout(p) == path), None)
            if store:
                rows = self._query(f"{_EVENTS} WHERE kind = 'write' AND file = ?", file)
                name, is_own = str(path), store == fact.store
                yield from (_record(row, name, is_own) for row in rows)

    def _fits(self, fact: Fact, record: Record) -> bool:
        """Return whether the user had just said most of the fact's words."""
        own, origin = set(words(fact.text)), self._origin(record)
        said = set(words(origin.said or "")) if origin else set()
        return bool(own) and 2 * len(own & said) >= len(own)

    def _origin(self, record: Record) -> Origin | None:
        for row in self._query(f"{_EVENTS} WHERE events.id = ?", record.id):
            write = message_of(row)
            where = (write.harness, write.platform, write.session, write.date, write.time)
            return Origin(*where, self._said_before(row), write.transcript, write)
        return None

    def _said_before(self, write: Any) -> str | None:
        """Return the user's words that began the write's turn. A subagent's are its parent's."""
        turns = "SELECT kind, text FROM events WHERE kind IN ('user', 'prompt') AND"
        own = f"{turns} part = ? AND position <= ? ORDER BY position DESC LIMIT 1"
        for turn in self._query(own, write["part"], write["position"]):
            if turn["kind"] == "user":
                return str(turn["text"])
        is_attended = "SELECT 1 FROM events WHERE part = ? AND kind = 'user' LIMIT 1"
        if any(self._query(is_attended, write["part"])):
            return None
        parents = (
            f"{turns} kind = 'user' AND part IN (SELECT id FROM parts WHERE session = ?)"
            " AND time BETWEEN 1 AND ? ORDER BY time DESC LIMIT 1"
        )
        rows = self._query(parents, write["session"], write["started"])
        return next((turn["text"] for turn in rows), None)

    def around(self, message: Message, reach: int = 200) -> list[Message]:
        """Return the message's conversation, in order, to at most `reach` messages on each side."""
        part = f"{_EVENTS} WHERE part = (SELECT part FROM events WHERE id = ?1) AND session = ?2"
        values = (message.id, message.session, reach)
        earlier = self._query(
            f"{part} AND events.id < ?1 ORDER BY events.id DESC LIMIT ?3", *values
        )
        later = self._query(f"{part} AND events.id >= ?1 ORDER BY events.id LIMIT ?3 + 1", *values)
        return [*map(message_of, reversed(list(earlier))), *map(message_of, later)]

    def search(self, text: str, limit: int = 10) -> Found:
        """Return what the user or the agent said, or saved, that holds every word of the text."""
        sought = text.lower().split()
        if not sought:
            return Found([], False, self.problems())
        # SQLite folds only ASCII, so any other letter with a capital is checked afterwards.
        loose = ("".join(map(_pattern_for, word[:200])) for word in sought[:50])
        patterns = [f"%{pattern}%" for pattern in loose]
        holds = " AND coalesce(new || ' ' || old, text) LIKE ?" * len(patterns)
        statement = (
            "SELECT events.id FROM events CROSS JOIN parts ON parts.id = part"
            f" WHERE kind IN ('user', 'agent', 'write') {holds}"
            " ORDER BY max(time, started) DESC, events.id DESC"
        )
        found: dict[tuple[str, str], Message] = {}
        for (event,) in self._query(statement, *patterns):
            for message in map(message_of, self._query(f"{_EVENTS} WHERE events.id = ?", event)):
                if all(word in message.text.lower() for word in sought):
                    found.setdefault((message.session, message.text), message)
            if len(found) > limit:
                break
        return Found(list(found.values())[:limit], len(found) > limit, self.problems())

    def skill_uses(self) -> dict[str, SkillUse]:
        """Return, by a skill's name, how often the conversations used it and on which day last."""
        days: dict[str, dict[object, str]] = {}
        for row in self._query(f"{_EVENTS} WHERE kind = 'skill' ORDER BY max(time, started)"):
            use = message_of(row)
            call = attribution.call_key(use.session, row["call"])
            days.setdefault(use.text, {}).setdefault(call, use.date or "")
        return {name: SkillUse(len(on), max(on.values()) or None) for name, on in days.items()}

    def holders(self, texts: Collection[str]) -> Iterator[str]:
        """Yield the transcripts that hold one of the texts, and the sessions in them if known."""
        sessions: dict[str, set[str]] = {}
        for text in filter(str.strip, texts):
            phrase = " ".join(mask(text).lower().split())
            for message in self.search(phrase, limit=10_000).messages:
                if phrase in " ".join(re.sub(r"\n[+-] ", " ", message.text).lower().split()):
                    sessions.setdefault(message.transcript, set()).add(message.session)
        # A prompt or a tool's output is in no index, and may hold the text too.
        spellings = {spelling for text in texts for spelling in _spellings(text)}
        own = {row["path"] for row in self._query(f"SELECT path FROM {_OWN_PARTS}")}
        own |= {row["path"] for row in self._query("SELECT path FROM files WHERE problem != ''")}
        for path, source in sorted(self._sources().items()):
            names = sorted(name for name in sessions.get(path, ()) if name not in path)
            files = source.transcript.files() if path in own else ()
            if path in sessions or any(_file_holds(file, spellings) for file in files):
                yield f"{path} (in {', '.join(names)})" if names else path

    def forget(self, texts: Collection[str]) -> None:
        """Clear the index of the texts, and keep them out of it for good."""
        lines = {line for text in texts for line in lines_of(text) if len(line.split()) > 5}
        if texts:
            index.erase([*texts, *lines])


def _sharing_a_line(fact: Fact, others: list[Fact]) -> Iterator[str]:
    own = lines_of(fact.text)
    return (other.text for other in others if not own.isdisjoint(lines_of(other.text)))


def _pattern_for(letter: str) -> str:
    return letter if letter.isascii() or letter.upper() == letter else "_"


def _spellings(text: str) -> set[bytes]:
    """Return the text as it is, as a JSON string, and as one inside another."""
    forms = {text.strip()}
    for _ in range(2):
        forms |= {json.dumps(f, ensure_ascii=plain)[1:-1] for f in forms for plain in (True, False)}
    return {form.encode(errors="replace") for form in forms if form}


def _file_holds(path: Path, spellings: Collection[bytes]) -> bool:
    overlap = max(map(len, spellings), default=0)
    with suppress(OSError), path.open("rb") as file:
        for offset in range(0, os.fstat(file.fileno()).st_size, _CHUNK_BYTES):
            chunk = os.pread(file.fileno(), _CHUNK_BYTES + overlap, offset)
            if any(spelling in chunk for spelling in spellings):
                return True
    return False
