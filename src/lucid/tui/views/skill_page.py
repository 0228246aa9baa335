"""A proposal to archive skills, as Review shows it: each skill and its cost, and not its files."""

from collections.abc import Iterator
from functools import partial

from rich.text import Text

from lucid.brain import Brain
from lucid.changes.diff import file_edits
from lucid.model import Change
from lucid.services.skill_table import SkillRow, index_size
from lucid.text.visible import ago
from lucid.tui.diffs import change_blocks
from lucid.tui.paint import BLANK, Block, Sized, safe, safe_line, spread
from lucid.tui.views.proposal_page import PickedChoice, head_blocks, is_group

_ROOM_FOR_USE = 60


def leaving_paths(change: Change) -> set[str]:
    """Return the paths that a change moves files away from."""
    return {edit.path for edit in file_edits(change) if edit.after is None}


def archiving_head(decision: PickedChoice) -> Iterator[Block]:
    """Yield the reason and the choices. A group's reason loses its names, since they follow."""
    proposal = decision.proposal
    if is_group(proposal):
        proposal = proposal._replace(reason=proposal.reason.partition(": ")[0].rstrip(".") + ".")
    return head_blocks(decision._replace(proposal=proposal))


def archiving_blocks(brain: Brain, decision: PickedChoice, member: str) -> list[Block]:
    """Return what archiving saves, and its skills or only the `member`. It runs in a worker."""
    whole = decision._replace(left_out=()).change
    offered, taken = leaving_paths(whole), leaving_paths(decision.change)
    rows = [row for row in brain.skill_table(update=False) if row.skill.path in offered]
    archived = [row for row in rows if row.skill.path in taken]
    saving = f"It frees {index_size(archived):,} characters of every prompt."
    way_back = "In Skills, A restores an archived skill."
    blocks: list[Block] = [Text(saving, "good"), Text(way_back, "muted"), BLANK]
    for row in sorted(rows, key=lambda row: -row.index_chars):
        if member in ("", row.skill.name):
            blocks.append(Sized(partial(_line, row, row.skill.path in taken)))
            if member or len(rows) == 1:
                blocks += (BLANK, safe(row.skill.description))
    rewritten = tuple(edit for edit in file_edits(decision.change) if edit.before and edit.after)
    return [*blocks, BLANK, *change_blocks(rewritten)] if rewritten else blocks


def _line(row: SkillRow, is_taken: bool, width: int) -> Text:
    cost = Text(f"{row.index_chars:>5,}  ", "good") if is_taken else Text(" kept  ", "muted")
    use = f"last used {ago(row.last_used)}" if row.last_used else "no use on record"
    name = cost + safe_line(row.skill.name)
    return spread(name, Text(use if width >= _ROOM_FOR_USE else "", "muted"), width)
