"""Rewording the fact that a proposal keeps, and then accepting it."""

from collections.abc import Sequence

from lucid.changes.display import lines_of
from lucid.model import Fact, Proposal
from lucid.review.service import chosen_change
from lucid.tui.dialogs.editor import Editor
from lucid.tui.diffs import diff_blocks
from lucid.tui.live import LiveBrain
from lucid.tui.paint import Block
from lucid.tui.views.proposal_page import freed
from lucid.write.writer import Outcome


class ProposalEditor(Editor):
    def __init__(self, live: LiveBrain, proposal: Proposal, choice: int, fact: Fact) -> None:
        title = "Write the truth" if proposal.kind == "contradiction" else "Edit, then accept"
        super().__init__(live, title, fact.text)
        self._proposal, self._choice = proposal, choice

    def examine(self, text: str) -> Sequence[Block]:
        if not text.strip():
            return ()
        change = chosen_change(self._proposal, self._choice, text)
        lines = lines_of(change, self._proposal.entries)
        return [freed(change, self.live.snapshot), *diff_blocks(lines)]

    def store(self, text: str, confirmed: bool) -> Outcome:
        return self.live.brain.review.accept(self._proposal, self._choice, text, None, confirmed)

    def saved(self, outcome: Outcome) -> None:
        self.live.settle(self._proposal)
