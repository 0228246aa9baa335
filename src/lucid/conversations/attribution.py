"""Picks the write that taught a text, or took it away, by replaying a memory's writes in order.

Only whole lines and whole entries are compared. Where the writes leave a doubt, there is no answer.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

from lucid.harnesses.file_writes import Write

_MARKER = re.compile(r"\s*(?:>\s*)*(?:(?:[-*+•]|\d{1,9}[.)])\s+)?")
_COUNTED_CALL = re.compile(r"\D*+\d{0,6}")
_SHORTEST_PIECE = 12  # in characters. A shorter piece may have picked some other entry.


class Record(NamedTuple):
    """A write, with where and when it was made."""

    id: int
    write: Write
    call: str
    session: str
    time: float  # of the session's start, where it has none of its own
    rank: tuple[float, ...]  # of two copies of a write, the original has the lower
    is_own: bool = True  # false for a write to another store, which the fact may have come from


class _Step(NamedTuple):
    """What a write did, as far as the writes before it show."""

    record: Record
    went: frozenset[str]
    came: frozenset[str]
    is_sure: bool = True  # false if `came` may have been there before
    piece: str = ""  # of something that went, and that no earlier write is known to have made


def lines_of(text: str) -> frozenset[str]:
    """Return the lines that have words, without their bullets and with their spacing evened out."""
    bare = (_MARKER.sub("", line, count=1) for line in text.splitlines() if line)
    return frozenset(" ".join(line.split()) for line in bare if any(map(str.isalnum, line)))


def _entry(text: str) -> str:
    """Return a whole fact in a form that no line has."""
    return "\n" + " ".join(text.split())


def call_key(session: str, call: str) -> tuple[str, ...]:
    """Return what a tool call shares only with its copies. Some models number calls from 1."""
    is_counted = _COUNTED_CALL.fullmatch(call)
    return (session, call) if is_counted else (call,)


def _originals(records: Iterable[Record]) -> list[Record]:
    """Return the writes in order, less those that are certain to be copies."""
    best: dict[object, Record] = {}
    for record in sorted(records, key=lambda record: (record.rank, record.time, record.id)):
        best.setdefault((call_key(record.session, record.call), record.write), record)
    return sorted(best.values(), key=lambda record: (record.time, record.rank, record.id))


def _steps(records: Iterable[Record]) -> Iterator[_Step]:
    known_by_file: dict[str, set[str]] = {}
    for record in _originals(records):
        write, known = record.write, known_by_file.setdefault(record.write.file, set())
        if write.how == "entry":
            piece = " ".join(write.old.split())
            went = frozenset(text for text in known if piece in text) if piece else frozenset()
            came = frozenset([_entry(write.new)] if write.new.strip() else [])
            step = _Step(record, went - came, came - went, piece="" if went else piece)
        elif write.how == "addition":
            step = _Step(record, frozenset(), frozenset({_entry(write.new)} - known))
        elif write.how == "file":
            came, whole = lines_of(write.new), " ".join(write.new.split())
            kept = came | {text for text in known if text.startswith("\n") and text[1:] in whole}
            step = _Step(record, frozenset(known - kept), came - known, is_sure=False)
        else:
            old, new = write.old, write.new
            # A piece of a line that an earlier write made stands for that whole line.
            is_piece = write.how == "fragment" and old.strip() and "\n" not in old
            holders = [text.lstrip("\n") for text in known if old in text] if is_piece else []
            if len(holders) == 1:
                old, new = holders[0], holders[0].replace(old, new)
            went, came = lines_of(old), lines_of(new)
            step = _Step(record, went - came, came - went)
        if not write.waits:
            known -= step.went | set(map(_entry, step.went))
            known |= step.came
        yield step


class _FactLines:
    """A fact's text, as the steps that touch it would name it."""

    def __init__(self, text: str, shared: Collection[str] = ()) -> None:
        self.entry = _entry(text)
        self.lines = lines_of(text).difference(shared)

    def among(self, names: frozenset[str]) -> frozenset[str]:
        """Return the lines of the text that the names stand for."""
        return self.lines | {self.entry} if self.entry in names else self.lines & names

    def taken_by(self, step: _Step) -> frozenset[str]:
        """Return the lines of the text that the step may have removed."""
        has_piece = step.piece and step.piece in self.entry and not self.among(step.came)
        return self.among(frozenset([self.entry]) if has_piece else step.went)

    def is_mostly(self, lines: Iterable[str]) -> bool:
        size = sum(map(len, lines))
        return size > 0 and 2 * size >= sum(map(len, self.lines))


def _is_for(step: _Step, text: _FactLines) -> bool:
    """Return whether a write of a whole file did nothing but add the text, or reword it."""
    own, gone = set(text.entry.split()), set(" ".join(step.went).split())
    adds_no_other = all(line.startswith("#") for line in step.came - text.lines)
    return adds_no_other and 2 * len(gone & own) >= len(gone)


def _supersedes(step: _Step, teacher: Record, is_copy: bool, moves: bool) -> bool:
    """Return whether a write taught a line anew, although no write is known to have removed it."""
    record = step.record
    if is_copy:
        return record.rank < teacher.rank
    if record.write.file != teacher.write.file and (teacher.is_own or moves):
        return teacher.write.waits
    return step.is_sure and not record.write.waits


def _teachers(
    steps: list[_Step], text: _FactLines, is_plausible: Callable[[Record], bool]
) -> dict[str, Record]:
    """Return, for each line of the text, the write that last brought it where it was not."""
    teachers: dict[str, Record] = {}
    removers: dict[str, Record] = {}
    movers = {step.record.session for step in steps if text.taken_by(step)}
    seen = set()
    for step in steps:
        record = step.record
        is_copy = (record.call, record.write) in seen
        seen.add((record.call, record.write))
        if not is_copy and not record.write.waits:
            removers |= dict.fromkeys(text.taken_by(step), record)
        for line in text.among(step.came):
            teacher, remover = teachers.get(line), removers.pop(line, None)
            if remover and remover.session == record.session:
                continue  # it was only moved, or put back
            if teacher and teacher.is_own and not record.is_own:
                continue
            moves = record.session in movers
            if teacher and not remover and not _supersedes(step, teacher, is_copy, moves):
                continue
            if step.is_sure or _is_for(step, text) or is_plausible(record):
                teachers[line] = record
    return teachers


def _latest(teachers: dict[str, Record]) -> Record:
    return max(teachers.values(), key=lambda record: (record.time, record.id))


def teacher_of(
    text: str,
    records: Iterable[Record],
    shared: Collection[str],
    is_plausible: Callable[[Record], bool],
) -> Record | None:
    """Return the write that gave a fact its present wording.

    `shared` are the lines that other facts of its file have too, and which so prove nothing.
    `is_plausible` decides on a write of a whole file, which may have only carried the text along.
    """
    wanted = _FactLines(text, shared)
    teachers = _teachers(list(_steps(records)), wanted, is_plausible)
    return _latest(teachers) if wanted.is_mostly(teachers) else None


def remover_of(before: str, after: str, records: Iterable[Record], since: float) -> Record | None:
    """Return the write that reworded `before` as `after`, or removed it if `after` is empty.

    `since` is a time at which the old text is known to have been there.
    """
    old, new = _FactLines(before, lines_of(after)), _FactLines(after, lines_of(before))
    candidates: list[tuple[bool, Record]] = []
    seen = set()
    for step in _steps(records):
        record, write = step.record, step.record.write
        is_copy = (record.call, write) in seen
        seen.add((record.call, write))
        if old.is_mostly(old.among(step.came)) and not is_copy and not write.waits:
            candidates = []  # whatever went before this, the text was there afterwards
            continue
        is_fragment = write.how == "fragment" and write.old and write.old in before
        brings = bool(after and new.among(step.came))
        brings |= bool(is_fragment) and before.replace(write.old, write.new) == after
        has_piece = bool(step.piece) and step.piece in old.entry
        went = old.among(step.went)
        takes = old.is_mostly(went) or (bool(went) and (brings or not new.lines))
        takes |= has_piece and len(step.piece) >= _SHORTEST_PIECE and record.time >= since
        # An entry that is replaced names its predecessor. Lines may be only added to one.
        is_own = (
            takes
            or has_piece
            or bool(is_fragment)
            or not (old.lines or write.how in ("entry", "addition"))
        )
        if not is_copy and ((brings and is_own) or (takes and not write.waits)):
            candidates.append((brings, record))
    exact = [record for brings, record in candidates if brings]
    if exact:
        return exact[0]
    sessions = {record.session for _, record in candidates}
    return candidates[0][1] if len(sessions) == 1 else None
