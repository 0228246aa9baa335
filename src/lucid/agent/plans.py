"""Lets an agent get the brief, see what is in Review and submit a plan, within its access."""

from dataclasses import dataclass

from msgspec.structs import replace

from lucid.changes.diff import fact_edits
from lucid.model import Author, Fact, Harness
from lucid.review.brief import open_facts, whole_brief
from lucid.review.plan_schema import PlanItem, read_plan
from lucid.review.plans import Submission, submit_items
from lucid.review.service import Review
from lucid.storage.audience import ARCHIVE
from lucid.workspace.loader import Workspace
from lucid.write.writer import Writer

_NO_NEW_TEXT = (
    "a plan is not encrypted, so a harness that gets private facts writes no `text` in one: "
    "remove or move facts, or leave `edits` empty. The person can get rewrites with `lucid ask`"
)


@dataclass(frozen=True)
class OpenProposal:
    """What an agent is told of a proposal that waits in Review.

    It has no reason, title or choices, since those may quote facts that the agent cannot read.
    """

    id: str
    kind: str
    facts: tuple[Fact, ...]
    own: bool  # this harness submitted it


def brief_for(
    workspace: Workspace, harness: Harness, target: int | None, knows_private: bool
) -> str:
    """Return the brief for a harness, whose access may be narrowed to one project."""
    request = whole_brief(workspace, harness, target)
    return f"This rule comes first: {_NO_NEW_TEXT}.\n\n{request}" if knows_private else request


def visible_proposals(writer: Writer, harness: Harness) -> list[OpenProposal]:
    """Return the open proposals that are about facts of the harness's brief, and no other."""
    proposals = Review(writer).dream()
    by_id = {fact.id: fact for fact in open_facts(writer.workspace.load(), harness)}
    visible = []
    for proposal in proposals:
        edits = (edit for choice in proposal.choices for edit in fact_edits(choice.change))
        named = [*proposal.entries, *(edit.before for edit in edits if edit.before)]
        ids = dict.fromkeys(fact.id for fact in named)
        if ids and ids.keys() <= by_id.keys() and proposal.kind != "secret":
            about = tuple(by_id[fact_id] for fact_id in ids)
            own = proposal.source == harness.name
            visible.append(OpenProposal(proposal.id, proposal.kind, about, own))
    return visible


def submit_plan(
    writer: Writer, plan: str, harness: Harness, session: str, knows_private: bool
) -> list[Submission]:
    """Check a harness's plan, and put the proposals that pass in Review, as one commit."""
    items = [_permitted(item, harness, knows_private) for item in read_plan(plan)]
    return submit_items(writer, items, Author(harness.name, session, agent=True), harness)


def _permitted(item: PlanItem | str, harness: Harness, knows_private: bool) -> PlanItem | str:
    """Return as much of the item as this harness may store, or why it may not."""
    if isinstance(item, str):
        return item
    stores = dict.fromkeys((*harness.reads, ARCHIVE))
    known = {name.casefold() for name in stores}
    if any(edit.store and edit.store.casefold() not in known for edit in item.edits):
        return f"`store` must be one of {', '.join(stores)}"
    if not knows_private:
        return item
    # No check can tell a private fact in other words, so none of the model's words are kept.
    if any(edit.text for edit in item.edits):
        return _NO_NEW_TEXT
    return replace(item, why="")
