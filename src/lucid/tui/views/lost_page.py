"""A `lost` proposal as Review shows it: the words that are gone first, then the choices."""

from collections.abc import Iterator

from rich.text import Text

from lucid.changes.diff import fact_edits
from lucid.changes.display import lines_of, under_labels
from lucid.changes.emphasis import at_issue, with_losses
from lucid.model import FactEdit, Proposal, Snapshot, labelled
from lucid.review.loss import describe_loss
from lucid.review.lost_proposals import then_and_now
from lucid.storage.formats.base import format_of
from lucid.text.clauses import label_of
from lucid.tui.diffs import diff_blocks
from lucid.tui.paint import BLANK, Block, Hanging, rule, safe, safe_line
from lucid.tui.views.proposal_page import (
    CHOICE_KEYS,
    ChoiceList,
    ChoiceNotes,
    PickedChoice,
    proposal_diff,
)
from lucid.write.render import applied

_FIRST_CHARS = 240  # of the lost words, which fit above the choices on a small screen


def lost_blocks(decision: PickedChoice) -> Iterator[Block]:
    """Yield the page of one loss, or of a visit's."""
    proposal, snapshot = decision.proposal, decision.snapshot
    intro: list[Block] = [safe(proposal.reason), BLANK]
    intro += [] if proposal.parts else [*_lost_words(proposal), BLANK]
    overage = safe_line(_overage(proposal, snapshot), "warning")
    restoring = ChoiceNotes(overage, safe(describe_loss(proposal.losses[0]), "warning"))
    others = [ChoiceNotes(BLANK) for _ in proposal.choices[1:]]
    yield ChoiceList(intro, decision, [restoring, *others])
    if proposal.parts:
        yield Text("enter lists them, to decide each alone.", "muted")
        for part in proposal.parts:
            yield BLANK
            yield Hanging(Text("- ", "removed"), safe("; ".join(part.evidence), "removed"))
        return
    yield BLANK
    if decision.choice is not None and fact_edits(decision.change):
        yield rule(f"With {CHOICE_KEYS[decision.choice]}")
        yield from proposal_diff(decision, decision.change, ())
        yield BLANK
    yield rule("What happened")
    lines = with_losses(lines_of((FactEdit(*then_and_now(proposal)),)), proposal.evidence)
    yield from diff_blocks(at_issue(under_labels(lines, snapshot), ()))


def _lost_words(proposal: Proposal) -> Iterator[Block]:
    old, room = proposal.entries[0], _FIRST_CHARS
    if subject := labelled(old.context, label_of(old.text)).strip("*_# "):
        yield safe_line(subject.replace("**", ""), "muted")
    for at, term in enumerate(proposal.evidence):
        if room <= 0:
            yield Text(f"  and {len(proposal.evidence) - at} more, below", "muted")
            return
        words = safe_line(term, "removed.word")
        words.truncate(max(room, 40), overflow="ellipsis")
        room -= max(words.cell_len, 40)
        yield Hanging(Text("- ", "removed"), words)


def _overage(proposal: Proposal, snapshot: Snapshot) -> str:
    """Return how far restoring would put a store over its limit, or nothing."""
    change = proposal.choices[0].change
    restored = applied(snapshot, change)
    for name in dict.fromkeys(edit.fact.store for edit in fact_edits(change)):
        spec, facts = restored.stores[name].spec, restored.stores[name].facts
        size = format_of(spec).size([fact.text for fact in facts])
        if spec.limit is not None and size > spec.limit:
            return f"{size - spec.limit:,} over the limit"
    return ""
