"""Colour for the core's rendering of a change, and two texts side by side."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, groupby, islice, zip_longest
from typing import NamedTuple

from rapidfuzz.distance import Indel, Postfix, Prefix
from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from lucid.changes.display import (
    LOST_CLOSE,
    LOST_OPEN,
    Fragment,
    Line,
    lines_of,
    shown,
    under_labels,
)
from lucid.model import Change, Loss, Snapshot
from lucid.review.loss import describe_loss
from lucid.text.visible import counted
from lucid.tui.paint import BLANK, Beside, Block, Hanging, fitted, notice, safe_line

SIGN_STYLES = {"+": "added", "-": "removed", "~": "warning", "@": "title", " ": "muted"}
NO_LOSS = "No loss found."  # the check looks at values, names and negations, and proves nothing
_MARKED = {"+": "added.word", "-": "removed.word", "~": "warning"}
_MOST_LINES = 400
_CONTEXT_LINES = 2
_CONTEXT_CHARACTERS = 16
_ROOM_FOR_STORE = 60


class _Subject(NamedTuple):
    """The lines about one fact or file. Its store stands beside them, or above in a narrow pane."""

    lines: list[Line]
    evidence: Sequence[str]
    caption: str

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        narrow, place, lines = options.max_width < _ROOM_FOR_STORE, "", self.lines
        beside = not (narrow or self.caption)
        if narrow and [line.sign for line in lines[:2] if line.place] == ["-", "+"]:
            lines = [*_abridged(*lines[:2]), *lines[2:]]
        for line in lines:
            if not beside and line.place not in ("", place):
                caption = ("" if place else self.caption, "accent")
                yield Text.assemble((f"{line.place}  ", "muted"), caption)
                place = line.place
            lead = (f"{line.place:<8} " if beside and line.place else "", "muted")
            sign = (f"{line.sign} " * (line.sign != "@"), SIGN_STYLES[line.sign])
            words = self._words(line)
            if narrow and line.sign == " " and not line.place:  # a file's unchanged line
                words = fitted(words, options.max_width - 2)
            yield Hanging(Text.assemble(lead, sign), words)

    def _words(self, line: Line) -> Text:
        words = Text(style="" if line.sign in " ~" else SIGN_STYLES[line.sign])
        for span in line.spans:
            style = "lost" if span.lost else _MARKED[line.sign] if span.marked else None
            words.append(span.text, style)
        if self.evidence:
            words.highlight_words(self.evidence, "evidence")
        if not any(span.lost for span in line.spans):
            return words
        # The brackets come last, since one may fall inside a phrase of the evidence.
        pieces = words.divide(accumulate(len(span.text) for span in line.spans))
        return Text().join(
            Text.assemble((LOST_OPEN, "warning"), piece, (LOST_CLOSE, "warning"))
            if span.lost
            else piece
            for span, piece in zip(line.spans, pieces, strict=False)
        )


def _abridged(old: Line, new: Line) -> Iterator[Line]:
    """Both wordings of a fact, less most of the start and the end that they share."""
    was, now = old.text, new.text
    same_start = Prefix.similarity(was, now)
    same_end = Postfix.similarity(was[same_start:], now[same_start:])
    for line in (old, new):  # a word that moved is marked, and may lie in what is shared
        same_start = min(same_start, _unmarked_lead(line.spans))
        same_end = min(same_end, _unmarked_lead(line.spans[::-1]))
    head = was.rfind(" ", 0, max(same_start - _CONTEXT_CHARACTERS, 0)) + 1
    tail = len(was[len(was) - max(same_end - _CONTEXT_CHARACTERS, 0) :].partition(" ")[2])
    head, tail = (cut if cut > _CONTEXT_CHARACTERS else 0 for cut in (head, tail))
    for line in (old, new):
        spans = list(line.spans)
        if head:
            spans[0] = Fragment("⋯ " + spans[0].text[head:])
        if tail:
            spans[-1] = Fragment(spans[-1].text[:-tail] + "⋯")
        yield line._replace(spans=spans)


def _unmarked_lead(spans: Sequence[Fragment]) -> int:
    return len(spans[0].text) if spans and not spans[0].marked else 0


def diff_blocks(
    lines: Iterable[Line], evidence: Sequence[str] = (), captions: Mapping[str, str] = {}
) -> Iterator[Block]:
    """`evidence` are phrases to mark, and `captions` go above the facts whose ids they have."""
    phrases = [shown(phrase) for phrase in evidence if phrase.strip()]
    for at, (subject, its_lines) in enumerate(groupby(lines, lambda line: line.subject)):
        yield from [BLANK] * bool(at)
        yield _Subject(list(its_lines), phrases, shown(captions.get(subject, "")))


def change_blocks(change: Change, more: str = "", snapshot: Snapshot | None = None) -> list[Block]:
    """It may read git, so it is for a worker. `more` says where to see what is cut off."""
    lines = list(islice(lines_of(change), _MOST_LINES + 1 if more else None))
    if snapshot:
        lines = list(under_labels(lines, snapshot))
    if more and len(lines) > _MOST_LINES:
        return [*diff_blocks(lines[:-1]), BLANK, Text(f"There is more: {more}", "muted")]
    return list(diff_blocks(lines))


def loss_line(loss: Loss) -> Block:
    """Return a change's loss in words, or that the check found none."""
    if told := describe_loss(loss):
        return notice(told)
    return Hanging(Text("✓ ", "good"), Text(NO_LOSS, "good"))


def side_by_side(left: tuple[str, str], right: tuple[str, str], fold: bool) -> list[Block]:
    """Two titled texts, line against line. With `fold`, long runs of shared lines are counted."""
    blocks: list[Block] = [Beside(_title(*left), _title(*right)), Beside(BLANK, BLANK)]
    if left[1] == right[1]:
        return [*blocks, Text("They are the same.", "good")]
    old, new = (shown(text).split("\n") for _, text in (left, right))
    in_old, in_new, i, j = set(old), set(new), 0, 0
    for run in Indel.opcodes(old, new).as_matching_blocks():
        for gone, come in zip_longest(old[i : run.a], new[j : run.b]):
            blocks.append(Beside(_changed(gone, "<", in_new), _changed(come, ">", in_old)))
        i, j = run.a + run.size, run.b + run.size
        shared = [Hanging(Text("  "), Text(line, "muted")) for line in old[run.a : i]]
        if fold and (hidden := len(shared) - 2 * _CONTEXT_LINES) > 1:
            gap = Text(f"⋯ {counted(hidden, 'line')} the same", "accent")
            shared[_CONTEXT_LINES:-_CONTEXT_LINES] = [Hanging(Text("  "), gap)]
        blocks += (Beside(line, line) for line in shared)
    return blocks


def _title(name: str, text: str) -> Text:
    return Text.assemble(safe_line(name, "title"), (f"  {len(text):,} chars", "muted"))


def _changed(line: str | None, sign: str, other_side: set[str]) -> Block:
    if not line:
        return BLANK
    if line in other_side:
        return Hanging(Text("↕ ", "accent"), Text(line, "muted"))
    style = "removed" if sign == "<" else "added"
    return Hanging(Text(f"{sign} ", style), Text(line, style))
