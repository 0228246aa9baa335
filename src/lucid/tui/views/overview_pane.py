"""Draws the pane of the Overview: all that there is to say about the line under the cursor."""

from collections.abc import Iterator
from itertools import groupby

from rich.text import Text

from lucid.harnesses.base import Finding
from lucid.model import FactEdit
from lucid.text.credentials import masked_text
from lucid.text.visible import counted
from lucid.tui.live import LiveBrain
from lucid.tui.paint import BLANK, Block, field, hint, notice, safe, safe_line, sentence, short_path
from lucid.upkeep.memories import Glance
from lucid.upkeep.prompt_cost import Cost, Spending
from lucid.upkeep.story import Goal, StoryLine

_WHERE_TO: dict[Goal, str] = {
    "fact": "go to the fact",
    "proposal": "decide in Review",
    "history": "go to History",
    "file": "go to the place",
    "skills": "go to those skills",
    "room": "make room",
    "prompt": "read the prompt",
    "memory": "open this memory",
}


def pane_title(line: StoryLine) -> Text:
    return safe_line(line.label if isinstance(line.subject, Cost) else sentence(line.label))


def line_blocks(line: StoryLine, live: LiveBrain) -> Iterator[Block]:
    """Yield the whole of what the line shortens, and where enter leads."""
    subject = line.subject
    if subject is None or (line.label == "next" and not isinstance(subject, Finding)):
        yield from (safe(line.text, "bold"), *[BLANK] * (subject is not None))
    if line.edit:
        yield from _edit_blocks(line, line.edit, live)
    elif isinstance(subject, Finding):
        yield from _finding_blocks(subject)
    elif isinstance(subject, Cost):
        yield from _cost_blocks(subject)
    elif isinstance(subject, Glance):
        yield from _memory_blocks(subject)
    elif isinstance(subject, Spending):
        yield from _unused_blocks(subject) if line.place.goal == "skills" else _trend(subject)
    yield from (BLANK, hint("enter", _WHERE_TO[line.place.goal]))
    if isinstance(subject, Glance):
        yield hint("=", "compare it with this one")


def _edit_blocks(line: StoryLine, edit: FactEdit, live: LiveBrain) -> Iterator[Block]:
    from lucid.changes.display import lines_of, under_labels
    from lucid.changes.emphasis import with_losses
    from lucid.review.news import Item
    from lucid.tui.diffs import diff_blocks

    item = line.subject
    assert isinstance(item, Item)
    if edit.before:
        lines = under_labels(lines_of((edit,)), live.snapshot)
        yield from diff_blocks(with_losses(lines, item.lost))
    else:
        yield safe(masked_text(edit.fact))
    yield BLANK
    if spec := live.settings.stores.get(edit.fact.store):
        yield field("in", " › ".join((spec.label, *edit.fact.context)))
    yield field("by", "an agent or an editor" if item.author == "outside" else item.author)
    yield field("when", item.date[:16].replace("T", " "))
    yield from live.origins.blocks()


def _finding_blocks(finding: Finding) -> Iterator[Block]:
    yield from (safe(finding.message), BLANK)
    if finding.file:
        yield field("at", f"{short_path(finding.file)}:{finding.line or 1}")
    if finding.fix:
        yield field("fix", finding.fix)


def _cost_blocks(cost: Cost) -> Iterator[Block]:
    yield from (safe(f"What {cost.harness} gets at the start of every session."), BLANK)
    for name, size in (("memory", cost.memory), ("skills", cost.skills)):
        yield field(name, f"{size:>7,} characters, {size * 100 // max(cost.total, 1)}%")
    yield field("in all", f"{cost.total:>7,}, about {cost.tokens:,} tokens")
    yield BLANK
    yield Text(
        "Memory is the facts, instruction files and persona. Skills is their whole list: the "
        "lines that the Skills view adds up, and the agent's headings and words around them.",
        "muted",
    )


def _unused_blocks(spending: Spending) -> Iterator[Block]:
    yield Text(
        f"No use is on record for {counted(spending.unused_skills, 'skill')}. Listing them takes "
        f"{spending.unused_chars:,} characters of every prompt."
    )
    yield from (
        BLANK,
        Text("In Skills, * marks them all and d disables them. u undoes it.", "muted"),
    )


def _trend(spending: Spending) -> Iterator[Block]:
    if not spending.trend:
        yield Text("The trend is read from git, and no commit of this memory is a day old yet.")
        return
    yield from (Text("Characters in the memory files that every prompt loads."), BLANK)
    # Of a run of days with one size, only the last is listed.
    runs = groupby(reversed(spending.trend), key=lambda point: point.size)
    for size, points in runs:
        yield field(next(points).day, f"{size:>7,}", 12)


def _memory_blocks(glance: Glance) -> Iterator[Block]:
    yield from (safe(short_path(glance.memory.folder)), BLANK)
    if glance.problem:
        yield notice(glance.problem, "bad")
    elif glance.facts is not None:
        full = "" if glance.fill is None else f", and its fullest store is at {glance.fill}%"
        yield field("holds", counted(glance.facts, "fact") + full)
        yield field("news", glance.news or "none")
        yield field("check", counted(glance.findings, "finding"))
