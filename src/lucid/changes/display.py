"""The one rendering of a change, for the editor, Review, History and the command line.

Credentials are masked and hidden characters are spelt out, so a face only adds colour.
"""

import re
from collections import defaultdict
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
    index_size,
)
from lucid.model import Blob, Change, Fact, FactEdit, FileEdit, Reshape, Snapshot, StoreSpec
from lucid.storage.folder import SKILL_FILE, WAITING_FOLDER, is_skill_file, is_within
from lucid.storage.formats.base import format_of
from lucid.storage.passages import is_passage
from lucid.text.clauses import clause_spans
from lucid.text.credentials import masked_text
from lucid.text.secrets import mask
from lucid.text.visible import visible

_TOKEN = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+|\s+|.")
_MOVED = re.compile(r"moved to ([^,]+)")
_LINKED = re.compile(r"^\.lucid/linked/[^/]+/")  # the brain's own name for a folder elsewhere
_LONG_LINE = 200  # characters of a fact from which Review shows only what is at issue
_AROUND = 24
_DOCUMENT = 800
_GAP = " ⋯ "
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

    notes = {name for name, store in snapshot.stores.items() if _holds_notes(store.spec)}
    for line in lines:
        spans = list(line.spans)
        if line.sign == "~" and spans and (moved := _MOVED.match(spans[0].text)):
            text = f"moved to {label(moved[1])}{spans[0].text[moved.end() :]}"
            spans[0] = spans[0]._replace(text=text)
        is_note = line.file and line.place in notes
        yield line._replace(place=visible(line.file) if is_note else label(line.place), spans=spans)


def _holds_notes(spec: StoreSpec) -> bool:
    return format_of(spec).main_path(spec) != spec.path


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


def loads_index_only(spec: StoreSpec) -> bool:
    """Return whether an agent starts with the store's index, and not with its facts."""
    return bool(spec.readers) and not spec.limit and _holds_notes(spec)


def characters_freed(change: Change, snapshot: Snapshot) -> int:
    """Return the room that the change makes in the loaded stores; negative if it takes some."""
    freed = 0
    for edit in map(foreseen, fact_edits(change)):
        for fact, sign in ((edit.before, 1), (edit.after, -1)):
            store = snapshot.stores.get(fact.store) if fact else None
            if not (fact and store and store.spec.always) or store.spec.private:
                continue
            if loads_index_only(store.spec):
                freed += sign * index_size(fact)
            else:
                size = format_of(store.spec).size
                freed += sign * (size([fact.text, "x"]) - size(["x"]))
    return freed


def with_losses(lines: Iterable[Line], terms: Sequence[str]) -> list[Line]:
    """Return the lines with a `lost` span wherever one of a `Loss`'s terms stands."""
    lines = list(lines)
    lost: dict[int, set[int]] = defaultdict(set)  # by line, the offsets of its lost characters
    for signs, phrase in (wanted for term in terms for wanted in _phrases_of(shown(term))):
        found = [
            (at, place)
            for at, line in enumerate(lines)
            if line.place and line.sign in signs
            for place in _places_of(phrase, line.text)
        ]
        # A short value may also stand in a part of the fact that stays.
        changed = [(at, place) for at, place in found if _has_marked(lines[at], place)]
        for at, place in changed or found:
            lost[at].update(place)
    return [_with_lost(line, lost[at]) if at in lost else line for at, line in enumerate(lines)]


def _phrases_of(term: str) -> list[tuple[str, str]]:
    """Return the phrases that a term stands for, each with the signs of the lines to search."""
    if term.startswith("adds: "):
        return [("+", term.removeprefix("adds: ")), ("-", term)]
    one, arrow, other = term.partition(" ↔ ")
    swapped = [(sign, value) for sign in "-+" for value in (one, other)] if arrow else []
    return [*swapped, ("-", term)]


def _places_of(phrase: str, text: str) -> Iterator[range]:
    """Yield where the phrase stands as whole words. One that ends in "…" takes in its clause."""
    start = phrase.removesuffix("…")
    if not start.strip():
        return
    pattern = r"\s+".join(map(re.escape, start.split()))
    if start == phrase:
        whole = list(re.finditer(rf"(?<![A-Za-z0-9]){pattern}(?![A-Za-z0-9])", text))
        yield from (range(*found.span()) for found in whole or re.finditer(pattern, text))
        return
    for found in re.finditer(pattern, text):
        ends = (clause.end for clause in clause_spans(text) if clause.end >= found.end())
        yield range(found.start(), next(ends, found.end()))


def _has_marked(line: Line, place: range) -> bool:
    marked = (where for where, span in _placed(line) if span.marked)
    return any(start < place.stop and place.start < end for start, end in marked)


def _with_lost(line: Line, offsets: set[int]) -> Line:
    text = line.text
    for gap in re.finditer(r"[\s,;.、，；。]+", text):  # so that neighbours read as one loss
        if gap.start() - 1 in offsets and gap.end() in offsets:
            offsets.update(range(*gap.span()))
    marked = [span.marked for span in line.spans for _ in span.text]
    runs = groupby(range(len(text)), lambda at: (marked[at] or at in offsets, at in offsets))
    spans = [Fragment("".join(text[at] for at in run), *flags) for flags, run in runs]
    return line._replace(spans=spans)


def at_issue(lines: Iterable[Line], phrases: Sequence[str]) -> Iterator[Line]:
    """Yield the lines with each long fact cut down to `phrases` and the words that change."""
    phrases = [shown(phrase) for phrase in phrases if phrase]
    for _, group in groupby(lines, key=lambda line: line.subject):
        its_lines = list(group)
        is_reworded = {"-", "+"} <= {line.sign for line in its_lines}
        for line, following in zip(its_lines, (*its_lines[1:], None), strict=True):
            # Of a fact that goes or comes whole, a person should see all but a document.
            longest = _LONG_LINE if is_reworded or line.sign in " ~" else _DOCUMENT
            if not line.place or line.is_summary or len(line.text) <= longest:
                yield line
            elif is_reworded and _only_lost_words(line):
                yield line._replace(spans=[Fragment("(as above, less the words in brackets)")])
            elif line.sign == "-" and following and _only_lost_words(following):
                yield _with_cuts_bracketed(_abridged(line, phrases, keeps_marked=True))
            else:
                yield _abridged(line, phrases, keeps_marked=is_reworded)


def _only_lost_words(line: Line) -> bool:
    """Return whether the line is a long new wording with no word that the old one lacks."""
    is_long = len(line.text) > _LONG_LINE
    return line.sign == "+" and is_long and not any(span.marked for span in line.spans)


def _with_cuts_bracketed(line: Line) -> Line:
    """Return the line with what goes between git's marks for that, which need no colour."""
    spans: list[Fragment] = []
    for is_cut, run in groupby(line.spans, key=lambda span: span.marked):
        cut = list(run)
        is_plain = not is_cut or all(span.lost for span in cut)  # a loss has brackets of its own
        spans += cut if is_plain else (Fragment("[-", True), *cut, Fragment("-]", True))
    return line._replace(spans=spans)


def _abridged(line: Line, phrases: Sequence[str], keeps_marked: bool) -> Line:
    text = line.text
    places = [(at, at + len(phrase)) for phrase in phrases if (at := text.find(phrase)) >= 0]
    places += (
        place for place, span in _placed(line) if span.lost or (keeps_marked and span.marked)
    )
    keep = [False] * len(text)
    for start, end in places or [(0, _LONG_LINE // 2)]:
        start, end = max(start - _AROUND, 0), end + _AROUND
        # Cut between words, in a script that has spaces.
        start += text[start : start + _AROUND // 2].find(" ") + 1 if start else 0
        end += max(text[end : end + _AROUND // 2].find(" "), 0)
        keep[start:end] = [True] * len(keep[start:end])
    spans: list[Fragment] = []
    for (start, end), span in _placed(line):
        for is_kept, run in groupby(range(start, end), key=keep.__getitem__):
            offsets = list(run)
            if is_kept:
                spans.append(span._replace(text=text[offsets[0] : offsets[-1] + 1]))
            elif not spans or spans[-1].text != _GAP:
                spans.append(Fragment(_GAP))
    if line.sign in "+-" and not keeps_marked:
        spans.append(Fragment(f"({len(text):,} characters in all)"))
    return line._replace(spans=spans)


def _placed(line: Line) -> Iterator[tuple[tuple[int, int], Fragment]]:
    start = 0
    for span in line.spans:
        yield (start, start + len(span.text)), span
        start += len(span.text)
