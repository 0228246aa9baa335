"""The one rendering of a change, for the editor, Review, History and the command line.

Credentials are masked and hidden characters are spelt out, so a face only adds colour.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import unified_diff
from itertools import groupby
from typing import Literal, NamedTuple

from rapidfuzz.distance import Indel

from lucid.changes.apply import Conflict
from lucid.changes.diff import fact_edits, file_edits, stores_of
from lucid.changes.summaries import (
    changed_summaries,
    doubted_summaries,
    file_of,
    foreseen,
)
from lucid.model import Blob, Change, Fact, FactEdit, FileEdit, Reshape, Snapshot
from lucid.storage.folder import SKILL_FILE, WAITING_FOLDER, is_skill_file, is_within
from lucid.storage.formats.base import holds_notes
from lucid.storage.passages import is_passage
from lucid.text.credentials import masked_text
from lucid.text.secrets import mask
from lucid.text.visible import visible

_TOKEN = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+|\s+|.")
_MOVED = re.compile(r"moved to ([^,]+)")
_LINKED = re.compile(r"^\.lucid/linked/[^/]+/")  # the brain's own name for a folder elsewhere
LOST_OPEN, LOST_CLOSE = "⟪", "⟫"  # around what is lost, so that it shows without colour
_LABELS = {"kind": "kind", "topic": "topic", "expires": "expiry", "confirmed": "confirmed"}


class Fragment(NamedTuple):
    """A run of a line's text that has one colour."""

    text: str
    marked: bool = False  # a word that goes or comes
    lost: bool = False  # it is part of the change's loss


class Line(NamedTuple):
    """One line of a change as it is shown."""

    subject: str  # a fact's id, a path or a store's name
    place: str  # a store's name; empty on the lines of a file
    sign: Literal["+", "-", "~", " ", "@"]  # ~ is a change of metadata or place; @ names a file
    spans: Sequence[Fragment]
    file: str = ""  # what stands for the store, where each of its facts has a file
    is_summary: bool = False  # it gives a note's index line or description, and not its text

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)


def shown(text: str) -> str:
    """Return the text with its credentials masked and its hidden characters spelt out."""
    return visible(mask(text))


def shown_fact(fact: Fact) -> str:
    """Return a fact's text with its credentials masked, those that its heading labels too."""
    return visible(masked_text(fact))


def lines_of(
    change: Change, context: Iterable[Fact] = (), proposed: bool = False
) -> Iterator[Line]:
    """Yield the lines of a change, after those of the facts in `context` that it leaves alone.

    A change that is `proposed` also shows what writing it would do to the summaries of notes.
    """
    if whole := {op.store for op in change if isinstance(op, Reshape) and op.is_whole}:
        context = ()
        change = tuple(
            op for op in change if not (isinstance(op, FactEdit) and op.fact.store in whole)
        )
    edits = fact_edits(change)
    touched = {edit.fact.id for edit in edits if any(_fact_lines(edit, None))} if context else ()
    # A passage changes with its file, whose own lines show that.
    reshaped = {op.store for op in change if isinstance(op, Reshape)}
    kept = [
        fact
        for fact in context
        if fact.id not in touched and not (is_passage(fact) and fact.store in reshaped)
    ]
    for fact in kept:
        yield Line(fact.id, fact.store, " ", [Fragment(shown_fact(fact))], file_of(fact))
    remaining = None
    if any(edit.after is None for edit in edits):
        texts = [fact.text for fact in (*kept, *(edit.after for edit in edits if edit.after))]
        remaining = set(_TOKEN.findall(shown(" ".join(texts)).casefold())) or None
    explained = stores_of(tuple(edits))
    moved = _moved_files(change)
    headers = (path for path in moved if is_skill_file(path))
    moved_skills = {path.removesuffix(SKILL_FILE) for path in headers}
    for operation in change:
        match operation:
            case FactEdit():
                file = file_of(operation.before or operation.fact)
                yield from (line._replace(file=file) for line in _fact_lines(operation, remaining))
                yield from _summary_lines(operation, proposed)
            case FileEdit(path=path, after=after) if path.startswith(WAITING_FOLDER):
                if after or not edits:
                    what = "a proposal waits in Review" if after else "a proposal leaves Review"
                    yield Line(path, "", "~", [Fragment(what)])
            case FileEdit(path=path, after=after) if path in moved:
                # A skill's SKILL.md stands for all its files.
                if is_skill_file(path) or not is_within(path, moved_skills):
                    what = f"moved {'to' if after else 'from'} {path}"
                    yield Line(path, "", "@", [Fragment(visible(what))])
            case FileEdit(path=path, before=before, after=after):
                yield from _file_lines(path, path, _content(before), _content(after))
            case Reshape(store=store, before=old, after=new) if store not in explained:
                for path in sorted({*old, *new}):
                    sides = (_spaces_shown(side.get(path, b"")) for side in (old, new))
                    yield from _file_lines(store, _LINKED.sub("", path), *sides)


def _moved_files(change: Change) -> set[str]:
    """Return the old and the new path of each file that the change moves unchanged."""
    edits = [edit for edit in file_edits(change) if not (edit.before and edit.after)]
    blobs = {edit.after for edit in edits} & {edit.before for edit in edits}
    return {edit.path for edit in edits if (edit.before or edit.after) in blobs}


def _fact_lines(edit: FactEdit, remaining: set[str] | None) -> Iterator[Line]:
    old, new, place = edit.before, edit.after, edit.place
    fact_id = edit.fact.id
    if old and new and old.text != new.text:
        gone, come = _word_diff(shown_fact(old), shown_fact(new))
        yield Line(fact_id, old.store, "-", gone)
        yield Line(fact_id, new.store, "+", come)
    elif old and new:
        if what := _relabelling(old, new, moved=place is not None):
            yield Line(
                fact_id, old.store, "~", [Fragment(what, True), Fragment(f": {shown_fact(old)}")]
            )
        return
    elif old:
        tokens = _TOKEN.findall(shown_fact(old))
        marks = [remaining is not None and t.casefold() not in remaining for t in tokens]
        yield Line(fact_id, old.store, "-", _spans(tokens, marks))
    elif new:
        yield Line(fact_id, new.store, "+", [Fragment(shown_fact(new))])
    if old and new and (what := _relabelling(old, new, moved=False)):
        yield Line(fact_id, new.store, "~", [Fragment(what, True)])


def _summary_lines(edit: FactEdit, proposed: bool) -> Iterator[Line]:
    """Yield how a note's index line and description change, or that they may be out of date."""
    line = Line(edit.fact.id, edit.fact.store, "~", (), file_of(edit.fact), is_summary=True)
    edit = foreseen(edit) if proposed else edit
    for summary in changed_summaries(edit):
        name = Fragment(f"{summary.name}: ")
        gone, come = _word_diff(shown(summary.old), shown(summary.new))
        yield line._replace(sign="-", spans=[name, *gone])
        yield line._replace(sign="+", spans=[name, *come])
    for summary in doubted_summaries(edit) if proposed else ():
        doubt = Fragment(f"its {summary.name} stays, and may be out of date", True)
        yield line._replace(spans=[doubt, Fragment(f": {shown(summary.new)}")])


def _relabelling(old: Fact, new: Fact, moved: bool) -> str:
    parts = [f"moved to {new.store}"] if old.store != new.store else ["reordered"] * moved
    for name, label in _LABELS.items():
        if (was := getattr(old, name)) != (now := getattr(new, name)):
            parts.append(f"{label} {was} → {now or 'none'}" if was else f"{label} {now}")
    if old.pinned != new.pinned:
        parts.append("pinned" if new.pinned else "unpinned")
    return shown(", ".join(parts))


def _word_diff(old: str, new: str) -> tuple[list[Fragment], list[Fragment]]:
    was, now = _TOKEN.findall(old), _TOKEN.findall(new)
    gone, come = [False] * len(was), [False] * len(now)
    for step in Indel.editops(was, now):
        if step.tag == "delete":
            gone[step.src_pos] = True
        else:
            come[step.dest_pos] = True
    return _spans(was, gone), _spans(now, come)


def _spans(tokens: list[str], marks: list[bool]) -> list[Fragment]:
    for at in range(1, len(tokens) - 1):
        if tokens[at].isspace():  # so that a run of words reads as one
            marks[at] = marks[at - 1] and marks[at + 1]
    runs = groupby(zip(tokens, marks, strict=True), key=lambda pair: pair[1])
    return [Fragment("".join(token for token, _ in run), marked) for marked, run in runs]


def _content(blob: Blob | None) -> str:
    return "" if blob is None else "(not text)" if b"\0" in blob.read() else blob.text()


def _spaces_shown(data: bytes) -> str:
    lines = data.decode(errors="replace").replace("\r\n", "␍\n").split("\n")
    return "\n".join(line.rstrip(" ").ljust(len(line), "·") for line in lines) if data else ""


def _file_lines(subject: str, path: str, old: str, new: str) -> Iterator[Line]:
    if old == new:
        return
    yield Line(subject, "", "@", [Fragment(visible(path))])
    sides = (shown(text).split("\n") if text else [] for text in (old, new))
    for at, line in enumerate(unified_diff(next(sides), next(sides), n=2, lineterm="")):
        if at > 2:
            sign: Literal["+", "-", " "] = "+" if line[0] == "+" else "-" if line[0] == "-" else " "
            yield Line(subject, "", sign, [Fragment("⋯" if line[0] == "@" else line[1:])])


def under_labels(lines: Iterable[Line], snapshot: Snapshot) -> Iterator[Line]:
    """Yield the lines with each store as people know it, such as "AGENTS.md".

    A note stands under the name of its own file.
    """

    def label(name: str) -> str:
        store = snapshot.stores.get(name)
        return visible(store.spec.label) if store else name

    notes = {name for name, store in snapshot.stores.items() if holds_notes(store.spec)}
    for line in lines:
        spans = list(line.spans)
        if line.sign == "~" and spans and (moved := _MOVED.match(spans[0].text)):
            text = f"moved to {label(moved[1])}{spans[0].text[moved.end() :]}"
            spans[0] = spans[0]._replace(text=text)
        is_note = line.file and line.place in notes
        yield line._replace(place=visible(line.file) if is_note else label(line.place), spans=spans)


def plain(line: Line) -> str:
    """Return a line as text, for where there is no colour."""
    lead = f"{line.place:<8} " if line.place else ""
    return lead + f"{line.sign} " + line.text.replace("\n", "\n" + " " * (len(lead) + 2))


def as_text(change: Change, context: Iterable[Fact] = (), proposed: bool = False) -> str:
    """Return the lines of a change as text."""
    return "\n".join(map(plain, lines_of(change, context, proposed)))


def conflict_change(conflicts: Iterable[Conflict]) -> Change:
    """Return what forcing each conflict would do to what is there now."""
    return tuple(
        conflict.operation._replace(before=conflict.current)  # type: ignore[arg-type]
        for conflict in conflicts
    )
