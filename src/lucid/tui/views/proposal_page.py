"""A proposal as Review shows it: the reason, the diff, the choices and what would follow."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from rich.console import Console, ConsoleOptions, Group, RenderResult
from rich.text import Text

from lucid.brain import Brain
from lucid.changes.diff import fact_edits, operation_key
from lucid.changes.display import lines_of, under_labels
from lucid.changes.emphasis import at_issue, with_losses
from lucid.changes.size import characters_freed
from lucid.model import Change, Fact, Loss, LucidError, Operation, Proposal, Snapshot
from lucid.review.choices import chosen_change, members_of
from lucid.review.loss import describe_loss
from lucid.text.credentials import masked_text
from lucid.text.visible import visible
from lucid.tui.actions import ACTIONS
from lucid.tui.dialogs.reader import Answer, Question
from lucid.tui.diffs import NO_LOSS, change_blocks, diff_blocks
from lucid.tui.paint import (
    BLANK,
    Block,
    Hanging,
    button,
    field,
    meter,
    percent,
    rule,
    safe,
    safe_line,
)
from lucid.workspace.inventory import loaded_size
from lucid.write.render import as_if

_REWORDING_KINDS = ("merge", "overlap", "rewrite")
CHOICE_KEYS = next(action.keys for action in ACTIONS if action.name == "choose")


class PickedChoice(NamedTuple):
    """A proposal, with what the person has picked in it so far."""

    proposal: Proposal
    choice: int | None
    snapshot: Snapshot  # it gives the stores their labels
    left_out: Collection[str] = ()

    @property
    def only(self) -> list[str] | None:
        if not self.left_out:
            return None
        return [member for member in members_of(self.proposal) if member not in self.left_out]

    @property
    def change(self) -> Change:
        """The change that is shown. A contradiction shows none until a side is picked."""
        is_open_question = self.choice is None and self.proposal.kind == "contradiction"
        if is_open_question or not self.proposal.choices:
            return ()
        return chosen_change(self.proposal, self.choice or 0, only=self.only)

    @property
    def loss(self) -> Loss:
        """Return what the choice that is shown loses."""
        losses = self.proposal.losses
        is_shown = bool(losses and self.change)
        return losses[self.choice or 0] if is_shown else Loss()


class ChoiceNotes(NamedTuple):
    """What is said of one choice."""

    beside: Text  # on the line of its label
    below: Text = BLANK


class ChoiceList(NamedTuple):
    """The choices under the words that lead to them, or above if a choice would be out of sight."""

    intro: Sequence[Block]
    decision: PickedChoice
    notes: Sequence[ChoiceNotes]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        keys = [choice_key(index) for index in range(len(self.notes))]
        usual = list(self.intro)
        for index, notes in enumerate(self.notes):
            usual.append(self._label(index, notes.beside))
            usual += [Hanging(Text("   "), notes.below)] if notes.below else []
        if len(keys) < 2 or len(console.render_lines(Group(*usual), options)) <= options.max_height:
            yield from usual
            return
        for index, notes in enumerate(self.notes):
            warning = (" ! see below", "warning") if notes.below.style == "warning" else ""
            yield self._label(index, Text.assemble(notes.beside, warning))
        yield from (BLANK, *self.intro)
        for key, notes in zip(keys, self.notes, strict=True):
            if notes.below:
                yield Hanging(Text(f"{key:>2} ", "key"), notes.below)

    def _label(self, index: int, note: Text) -> Block:
        proposal, key = self.decision.proposal, choice_key(index)
        looked_at = index == self.decision.choice
        lead = Text.assemble(("▸" if looked_at else " ", "primary"), (f"{key:1} ", "key"))
        label = safe(proposal.choices[index].label, "bold" if looked_at else "")
        suggested = (" (suggested)", "muted") if index == proposal.suggested else ""
        words = Text.assemble(label, suggested, "  " if note else "", note)
        return Hanging(lead, button(words, key))


class ChoiceDialog(Question):
    """Asks which choice to take, where none is suggested. The accept key takes none of them."""

    def __init__(self, decision: PickedChoice, take: Callable[[int], None]) -> None:
        why = Text("Lucid cannot prove that this is safe, so you decide.", "muted")
        keys = CHOICE_KEYS[: len(decision.proposal.choices)]
        # Not "the first", which in a choice's label means a fact.
        answers = {
            key: Answer(f"take choice {at + 1}" if keys[1:] else "take it", partial(take, at))
            for at, key in enumerate(keys)
        }
        super().__init__("Nothing is suggested", [_choices([why], decision)], answers, "escape")
        self.border_subtitle = f"{' '.join(keys)} take {'one' if keys[1:] else 'it'} · esc leave it"


def choice_key(index: int) -> str:
    """Return the key that takes a choice. The choices past the last key have none."""
    return CHOICE_KEYS[index] if index < len(CHOICE_KEYS) else ""


def is_group(proposal: Proposal) -> bool:
    return proposal.separable and len(members_of(proposal)) > 1


def freed(change: Change, snapshot: Snapshot) -> Text:
    count = characters_freed(change, snapshot)
    if count < 0:
        return Text(f"takes {-count:,}", "muted")
    return Text(f"frees {count:,}" if count else "", "good")


def headline(proposal: Proposal, style: str = "") -> Text:
    """Return the title for a list, and then the first fact, where the title is not its start."""
    words = safe_line(proposal.title, style)
    if proposal.kind == "lost":
        return words
    first = masked_text(proposal.entries[0]) if proposal.entries and not is_group(proposal) else ""
    if first.startswith(proposal.title.rstrip("…")):
        return safe_line(first, style)
    return Text.assemble(words, "  ", safe_line(first, "muted")) if first else words


def origin(proposal: Proposal) -> str:
    """Return how sure a dream is of the proposal, or else who submitted it."""
    return proposal.sureness if proposal.source == "dream" else f"from {proposal.source}"


def head_blocks(decision: PickedChoice) -> Iterator[Block]:
    """Yield the reason and the choices, and name the one whose change follows."""
    proposal = decision.proposal
    intro = [safe(proposal.reason), BLANK]
    if len(proposal.choices) > 1 or proposal.suggested is None:
        yield _choices(intro, decision)
    else:
        label = button(safe(proposal.choices[0].label, "bold"), "a")
        yield from intro
        yield Hanging(Text("a ", "key"), label)
    yield BLANK
    shown_key = choice_key(decision.choice or 0)
    if len(proposal.choices) > 1 and decision.change and shown_key:
        yield rule(f"With {shown_key}")


def proposal_blocks(decision: PickedChoice, entry: Fact | None) -> Iterator[Block]:
    """Yield the page of a proposal. With `entry`, only that fact of a group is shown."""
    proposal = decision.proposal
    yield from head_blocks(decision)
    if is_group(proposal) and proposal.entries:
        yield from _group(decision, [entry] if entry else proposal.entries)
    else:
        yield from proposal_diff(decision, decision.change, proposal.entries)


def _choices(intro: Sequence[Block], decision: PickedChoice) -> ChoiceList:
    notes = [
        ChoiceNotes(freed(choice.change, decision.snapshot), _loss(decision.proposal, index))
        for index, choice in enumerate(decision.proposal.choices)
    ]
    return ChoiceList(intro, decision, notes)


def _loss(proposal: Proposal, index: int) -> Text:
    """Return what a choice loses. Of one that is suggested, the gate has proved it harmless."""
    if index == proposal.suggested:
        return BLANK
    if proposal.losses and (loss := describe_loss(proposal.losses[index])):
        return safe(loss, "warning")
    rewords = proposal.kind in _REWORDING_KINDS and fact_edits(proposal.choices[index].change)
    return Text(NO_LOSS, "good") if rewords else BLANK


def proposal_diff(
    decision: PickedChoice, change: Change, entries: Sequence[Fact]
) -> Iterator[Block]:
    """Return the diff in the entries' order, which the choices call "first" and "second".

    Where there is only one choice, what it changes comes first, so that a small screen shows it.
    """
    proposal = decision.proposal
    if len(proposal.choices) == 1:
        changed = {edit.fact.id for edit in fact_edits(change)}
        entries = sorted(entries, key=lambda fact: fact.id not in changed)
    ranks = {fact.id: rank for rank, fact in enumerate(entries)}
    lines = list(lines_of(change, entries, proposed=True))
    lines.sort(key=lambda line: ranks.get(line.subject, len(ranks)))
    lines = with_losses(under_labels(lines, decision.snapshot), decision.loss.terms)
    captions = {fact.id: _caption(proposal, fact) for fact in entries}
    return diff_blocks(at_issue(lines, proposal.evidence), proposal.evidence, captions)


def _caption(proposal: Proposal, fact: Fact) -> str:
    """Return which of a pair the fact is, where a choice may name it, and when it was said."""
    parts = []
    names_a_side = len(proposal.choices) > 1 or any(
        side in choice.label for choice in proposal.choices for side in ("the first", "the second")
    )
    if len(proposal.entries) == 2 and names_a_side and not is_group(proposal):
        parts.append("the first" if fact.id == proposal.entries[0].id else "the second")
    is_dated = fact.updated or fact.created
    if proposal.kind == "contradiction" or (proposal.kind == "stale" and is_dated):
        parts.append(_provenance(fact))
    return " · ".join(parts)


def _provenance(fact: Fact) -> str:
    day = fact.updated or fact.created or "date unknown"
    return f"{day}, by {fact.source}" if fact.source else day


def _group(decision: PickedChoice, entries: Sequence[Fact]) -> Iterator[Block]:
    edits: dict[str, list[Operation]] = defaultdict(list)
    for operation in decision._replace(left_out=()).change:
        edits[operation_key(operation)].append(operation)
    for at, fact in enumerate(entries):
        yield from [BLANK] * bool(at)
        if fact.id in decision.left_out:
            yield Hanging(Text("left out  ", "muted"), safe(masked_text(fact), "muted"))
        else:
            yield from proposal_diff(decision, tuple(edits[fact.id]), [fact])
    ids = {fact.id for fact in decision.proposal.entries}
    rest = tuple(op for subject, ops in edits.items() if subject not in ids for op in ops)
    if blocks := change_blocks(rest, snapshot=decision.snapshot):
        yield from (BLANK, *blocks)


def effect_blocks(brain: Brain, change: Change, harness: str) -> list[Block]:
    """The stores and the prompt whose size accepting would change. It runs in a worker."""
    try:
        after = as_if(before := brain.snapshot(), change)
    except LucidError:  # such as the private store's key, which accepting would make
        return []
    blocks = [
        field(visible(store.spec.label) + " ", _size_change(was, now, store.spec.limit))
        for name, store in after.stores.items()
        if (was := loaded_size(before.stores[name])) != (now := loaded_size(store))
    ]
    old, new = (brain.context.prompt(harness, "", snapshot).text for snapshot in (before, after))
    if old != new:
        words = Text.assemble(
            (f"{len(old):,} → ", "muted"), f"{len(new):,} for ", safe_line(harness)
        )
        blocks.append(field("prompt", button(words, "=")))
    return [BLANK, rule("After accepting"), *blocks] if blocks else []


def _size_change(was: int, now: int, limit: int | None) -> Text:
    before = percent(was, limit) if limit else f"{was:,}"
    return Text.assemble((f"{before} → ", "muted"), meter(now, limit, 8) if limit else f"{now:,}")
