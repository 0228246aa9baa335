"""Colour for the core's rendering of a change, and two texts side by side."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, zip_longest

from rapidfuzz.distance import Indel
from rich.text import Text

from lucid.changes.display import Line, lines_of, shown
from lucid.model import Change
from lucid.text.visible import counted
from lucid.tui.paint import BLANK, Beside, Block, Hanging, safe_line

SIGN_STYLES = {"+": "added", "-": "removed", "~": "warning", "@": "title", " ": "muted"}
_MARKED = {"+": "added.word", "-": "removed.word", "~": "warning"}
_MOST_LINES = 400
_CONTEXT = 2


def diff_line(line: Line, evidence: Sequence[str] = ()) -> Block:
    style = SIGN_STYLES[line.sign]
    body = Text(style="" if line.sign in " ~" else style)
    for span in line.spans:
        body.append(span.text, _MARKED[line.sign] if span.marked else None)
    if phrases := [shown(phrase) for phrase in evidence if phrase.strip()]:
        body.highlight_words(phrases, "evidence")
    if line.sign == "@":
        return body
    place = f"{line.place:<8} " if line.place else ""
    return Hanging(Text.assemble((place, "muted"), (f"{line.sign} ", style)), body)


def diff_blocks(lines: Iterable[Line], evidence: Sequence[str] = ()) -> Iterator[Block]:
    last = None
    for line in lines:
        if last not in (None, line.subject):
            yield BLANK
        last = line.subject
        yield diff_line(line, evidence)


def change_blocks(change: Change, more: str = "") -> list[Block]:
    """It may read git, so it is for a worker. `more` says where to see what is cut off."""
    lines = list(islice(lines_of(change), _MOST_LINES + 1 if more else None))
    if more and len(lines) > _MOST_LINES:
        return [*diff_blocks(lines[:-1]), BLANK, Text(f"There is more: {more}", "muted")]
    return list(diff_blocks(lines))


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
        if fold and (hidden := len(shared) - 2 * _CONTEXT) > 1:
            gap = Text(f"⋯ {counted(hidden, 'line')} the same", "accent")
            shared[_CONTEXT:-_CONTEXT] = [Hanging(Text("  "), gap)]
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
