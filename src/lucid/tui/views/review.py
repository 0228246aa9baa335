"""The Review view lists the open proposals, to be accepted, edited or rejected with one key."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from rich.text import Text

from lucid.model import PROPOSAL_KINDS, Fact, FactEdit, LucidError, Proposal
from lucid.review.choices import editable_fact, members_of
from lucid.review.lost_proposals import then_and_now
from lucid.text.credentials import masked_text
from lucid.tui.dialogs.confirmations import write_with_consent
from lucid.tui.dialogs.prompt_comparison import PromptSide, compare_prompts
from lucid.tui.live import LiveBrain, Update
from lucid.tui.paint import Block, Blocks, advice, matching, safe_line, spread
from lucid.tui.views.lost_page import lost_blocks
from lucid.tui.views.proposal_page import (
    ChoiceDialog,
    PickedChoice,
    effect_blocks,
    freed,
    headline,
    is_group,
    origin,
    proposal_blocks,
)
from lucid.tui.views.skill_page import archiving_blocks, archiving_head, leaving_paths
from lucid.tui.views.view import View
from lucid.write.render import as_if
from lucid.write.writer import Outcome

_KIND_STYLES = {"secret": "bad", "contradiction": "warning", "constraint": "warning", "lost": "bad"}
_SHORT_KINDS = {"contradiction": "conflict", "constraint": "rule"}
_LONG_KINDS = {"dead": "dead reference"}
_SURENESS_SIGNS = {"sure": " ", "likely": "~", "maybe": "?"}
_ROOM_FOR_SURENESS = 36
_LONGEST_SOURCE = 11
_LINGER = 0.25  # before the effect is worked out, so that quick decisions do not wait for it


@dataclass(frozen=True)
class ReviewRow:
    proposal: Proposal
    entry: Fact | None = None  # one fact of an open group
    is_part: bool = False  # the proposal is one of an open group, and can be decided alone
    member: str = ""  # in an open group: the entry's id, or a skill's name


class ReviewView(View[ReviewRow]):
    title, row_noun = "Review", "proposal"
    list_share, widest_list = 0.42, 56
    follows = (Update.STORES, Update.PROPOSALS, Update.DREAMING)
    placeholder = "Filter by kind or words"

    def __init__(self, live: LiveBrain) -> None:
        super().__init__(live)
        self._choices: dict[str, int] = {}
        self._left_out: dict[str, set[str]] = {}
        self._opened: set[str] = set()
        self._skipped: set[str] = set()
        self._awaited = ""  # the id of a proposal to go to, once the dream has brought it

    def reveal(self, proposal_id: str) -> None:
        """Put the cursor on a proposal, now or when the dream that is under way ends."""
        self._awaited = proposal_id
        self.clear_field()

    def catch_up(self) -> None:
        wanted = self._awaited
        holders = [p for p in self.live.open_proposals if wanted in (each.id for each in p.parts)]
        self._opened.update(holder.id for holder in holders)
        self.relist()
        is_there = self.list.find((wanted, None)) is not None
        if wanted and (is_there or not self.live.dreamer.progress):
            self._awaited = ""
            self.list.select((wanted, None))

    def rows(self) -> Sequence[ReviewRow]:
        proposals = self.live.open_proposals
        kind = self.wanted.casefold()
        if kind in (*PROPOSAL_KINDS, *_SHORT_KINDS.values()):
            proposals = [proposal for proposal in proposals if kind in _kind_names(proposal)]
        elif self.wanted:
            proposals = matching(self.wanted, proposals, _words)
        self.list.label(Text("Proposals"), Text(f"{len(proposals):,}", "muted"))
        return [row for proposal in proposals for row in self._rows_of(proposal)]

    def _rows_of(self, proposal: Proposal) -> Iterator[ReviewRow]:
        yield ReviewRow(proposal)
        # A group has another id once a part of it is decided, and stays open all the same.
        if proposal.parts and self._opened & {proposal.id, *(part.id for part in proposal.parts)}:
            self._opened.update(each.id for each in (proposal, *proposal.parts))
            parts = (part for part in proposal.parts if self.live.is_open(part))
            yield from (ReviewRow(part, is_part=True) for part in parts)
        elif proposal.id in self._opened and is_group(proposal):
            entries = {entry.id: entry for entry in proposal.entries}
            yield from (ReviewRow(proposal, entries.get(m), member=m) for m in members_of(proposal))

    def identify(self, row: ReviewRow) -> object:
        return row.proposal.id, row.member or None

    def draw(self, row: ReviewRow, width: int) -> Text:
        proposal, entry = row.proposal, row.entry
        if row.member:
            out = row.member in self._left_out.get(proposal.id, ())
            box = ("  [ ] ", "muted") if out else ("  [x] ", "good")
            name = masked_text(entry) if entry else row.member
            return Text.assemble(box, safe_line(name, "muted" if out else ""))
        skipped = proposal.id in self._skipped
        kind = _kind_names(proposal)[1]
        style = "muted" if skipped else _KIND_STYLES.get(proposal.kind, "accent")
        arrow = ""
        if is_group(proposal):
            arrow = "▾ " if proposal.id in self._opened else "▸ "
        title = headline(proposal, "muted" if skipped else "")
        words = Text.assemble((f"{kind:<9}", style), arrow, title)
        if row.is_part:
            words = Text.assemble(("  - ", "removed"), title)
        if width < _ROOM_FOR_SURENESS:
            return spread(words, _sign(proposal), width)
        return spread(words, Text("later", "muted") if skipped else _standing(proposal), width)

    def _decision(self, proposal: Proposal) -> PickedChoice:
        choice = self._choices.get(proposal.id, proposal.suggested)
        if choice is not None and choice >= len(proposal.choices):
            choice = None
        left_out = frozenset(self._left_out.get(proposal.id, ()))
        return PickedChoice(proposal, choice, self.live.snapshot, left_out)

    def describe(self, row: ReviewRow) -> Blocks:
        decision, kind = self._decision(row.proposal), row.proposal.kind
        title = f"{_LONG_KINDS.get(kind, kind).capitalize()} · {origin(row.proposal)}"
        change = decision.change
        self.pane.label(safe_line(title), freed(change, self.live.snapshot))
        if kind == "skill" and any(leaving_paths(each.change) for each in row.proposal.choices):
            skills = partial(archiving_blocks, self.brain, decision, row.member)
            return self.later(row, skills, partial(archiving_head, decision))
        effect = partial(effect_blocks, self.brain, change, self.live.harness)
        page = partial(proposal_blocks, decision, row.entry)
        if kind == "lost":
            page = partial(lost_blocks, decision)
        return self.later(row, effect, page, _LINGER)

    def edits_of(self, row: ReviewRow) -> list[FactEdit]:
        if row.proposal.kind == "lost":
            return [FactEdit(*then_and_now(each)) for each in row.proposal.parts or [row.proposal]]
        facts = [row.entry] if row.entry else row.proposal.entries
        return [FactEdit(None, fact) for fact in facts]

    def empty(self) -> Iterable[Block]:
        if self.wanted:
            return self.no_match()
        if self.live.dreamer.progress:
            return advice("Dreaming… It changes nothing until you accept.", ("D", "Cancel"))
        if self.live.proposals is None:
            return advice("No dream has run yet.", ("D", "Dream"))
        return advice(
            "Nothing to review. Lucid dreams again when the brain changes.",
            ("A", "Ask your own agent what it would tidy"),
            ("R", "Make room in a store"),
            ("5", "See what the agent is told"),
            ("4", "See what has changed, or take it back"),
        )

    def relabel(self, action: str, label: str) -> str:
        if action == "ask" and self.live.request:
            return "stop"
        if (row := self.list.current) is None:
            return label if action in ("room", "ask", "undo", "help") else ""
        labels = {
            "accept": "choose" if row.proposal.suggested is None else label,
            "edit": "" if is_group(row.proposal) else label,
            "next": "choices" if len(row.proposal.choices) > 1 else "",
            "mark": "leave out" if is_group(row.proposal) else "",
        }
        if not row.proposal.choices:
            labels["accept"] = ""
        if row.proposal.kind == "lost":
            labels |= {"reject": "let go", "ask": "", "mark": ""}
            labels["open"] = "list" if row.proposal.parts else ""
        return labels.get(action, label)

    def _decide(self, proposal: Proposal, work: Callable[[bool], Outcome]) -> None:
        """Write a decision, and show the next proposal at once. A refused one comes back."""

        def failed(error: LucidError) -> None:
            self.shell.show_error(error)
            self.list.select((proposal.id, None))
            self.live.dreamer.start()

        self.list.select((proposal.id, None))
        write_with_consent(self.live, work, failed=failed, deciding=proposal)

    def _accept(self, decision: PickedChoice) -> None:
        proposal = decision.proposal
        if decision.only == []:
            raise LucidError("all of the group is left out")
        accept = self.brain.review.accept
        self._decide(proposal, partial(accept, proposal, decision.choice, None, decision.only))

    def do_accept(self) -> None:
        """Accept the choice that is suggested or being looked at; else ask which one."""
        decision = self._decision(self.row.proposal)
        if not decision.proposal.choices:
            raise LucidError("this proposal only points something out: edit the file, or press r")
        if decision.choice is not None:
            self._accept(decision)
            return
        dialog = ChoiceDialog(decision, lambda at: self._accept(decision._replace(choice=at)))
        dialog.box.styles.width = self.list.styles.width
        self.shell.open(dialog)

    def do_choose(self, index: int) -> None:
        proposal = self.row.proposal
        if index >= len(proposal.choices):
            raise LucidError("this proposal does not have that many choices")
        self._accept(self._decision(proposal)._replace(choice=index))

    def do_reject(self) -> None:
        proposal = self.row.proposal
        self._decide(proposal, lambda _: self.brain.review.reject(proposal))

    def do_edit(self) -> None:
        from lucid.tui.views.fact_editors import ProposalEditor

        proposal = self.row.proposal
        choice = self._decision(proposal).choice
        fact = editable_fact(proposal, choice or 0)
        if fact is None:
            raise LucidError("this choice leaves no one fact to edit")
        self.shell.open(ProposalEditor(self.live, proposal, choice or 0, fact))

    def do_ask(self) -> None:
        from lucid.tui.dialogs.agent import choose_agent

        if self.live.request:
            self.live.request.cancelled.set()
        else:
            choose_agent(self.live)

    def do_skip(self) -> None:
        self._skipped.add(self.row.proposal.id)
        self._opened -= {each.id for each in (self.row.proposal, *self.row.proposal.parts)}
        self.list.select((self.row.proposal.id, None))
        self.relist()
        self.list.go_to((self.list.cursor + 1) % len(self.list.rows))

    def do_next(self, step: int = 1) -> None:
        proposal = self.row.proposal
        choice = self._decision(proposal).choice
        if proposal.choices:
            self._choices[proposal.id] = (
                0 if choice is None else (choice + step) % len(proposal.choices)
            )
            self.follow()

    def do_previous(self) -> None:
        self.do_next(-1)

    def do_open(self) -> None:
        proposal = self.row.proposal
        if not is_group(proposal):
            self.do_zoom()
            return
        self.list.select((proposal.id, None))
        self._opened ^= {proposal.id}
        self._opened -= {part.id for part in proposal.parts}
        self.relist()

    def do_mark(self) -> None:
        proposal, member = self.row.proposal, self.row.member
        if proposal.parts:
            self.do_open()
            return
        if not is_group(proposal):
            raise LucidError("this proposal can only be taken whole")
        self._opened.add(proposal.id)
        if member:
            self._left_out[proposal.id] = self._left_out.get(proposal.id, set()) ^ {member}
        self.relist()
        if member != members_of(proposal)[-1]:
            self.list.step(1)

    def do_compare(self) -> None:
        change, harness = self._decision(self.row.proposal).change, self.live.harness
        after = PromptSide("After accepting", harness, lambda: as_if(self.brain.snapshot(), change))
        compare_prompts(self.live, PromptSide("Now", harness, self.brain.snapshot), after)


def _sign(proposal: Proposal) -> Text:
    """Return how sure a dream is, or "!" for another's proposal that loses something."""
    if proposal.source == "dream":
        return Text(_SURENESS_SIGNS[proposal.sureness], "muted")
    return Text("!" if proposal.losses and proposal.losses[0].terms else " ", "warning")


def _standing(proposal: Proposal) -> Text:
    if proposal.source == "dream":
        return Text(proposal.sureness, "good" if proposal.sure else "muted")
    source = safe_line(proposal.source, "muted")
    source.truncate(_LONGEST_SOURCE, overflow="ellipsis")
    return Text.assemble(_sign(proposal), " ", source)


def _kind_names(proposal: Proposal) -> tuple[str, str]:
    return proposal.kind, _SHORT_KINDS.get(proposal.kind, proposal.kind)


def _words(proposal: Proposal) -> str:
    texts = (fact.text for fact in proposal.entries)
    return " ".join((*_kind_names(proposal), origin(proposal), proposal.title, *texts))
