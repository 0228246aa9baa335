"""Commands that dream, and decide proposals."""

from collections.abc import Callable, Sequence
from typing import Any

import click

from lucid.brain import Brain
from lucid.cli.common import json_option, open_brain, yes_option
from lucid.cli.output import (
    fact_json,
    name_unread_stores,
    print_json,
    print_styled,
    report,
    say,
    styled,
    with_consent,
)
from lucid.cli.progress import show_progress
from lucid.model import Fact, Proposal, Snapshot, digest
from lucid.review.dream_cache import code_version
from lucid.storage.lookup import by_prefix
from lucid.text.visible import counted
from lucid.workspace.locations import Locator

target_option = click.option(
    "--target",
    type=click.IntRange(1, 100),
    metavar="PERCENT",
    help="Make room down to this share of each store's limit.",
)


def _proposal_json(
    proposal: Proposal, choices: list[dict[str, Any]], locator: Locator
) -> dict[str, Any]:
    return {
        "id": proposal.id,
        "kind": proposal.kind,
        "sure": proposal.sure,
        "probability": proposal.probability and round(proposal.probability, 2),
        "source": proposal.source,
        "title": proposal.title,
        "reason": proposal.reason,
        "entries": [fact_json(fact, locator) for fact in proposal.entries],
        "skills": proposal.skills,
        "suggested": None if proposal.suggested is None else proposal.suggested + 1,
        "choices": choices,
        "parts": [part.id for part in proposal.parts],
    }


def _context(proposal: Proposal) -> Sequence[Fact]:
    """Return the facts to show beside a choice's edits. Those of a loss are not in the brain."""
    return () if proposal.kind == "lost" else proposal.entries


def _choices_json(proposal: Proposal, snapshot: Snapshot) -> list[dict[str, Any]]:
    from lucid.changes.display import as_text
    from lucid.changes.size import characters_freed

    return [
        {
            "label": choice.label,
            "diff": as_text(choice.change, _context(proposal), proposed=True),
            "frees": characters_freed(choice.change, snapshot),
            "lost": loss.terms,
        }
        for choice, loss in zip(proposal.choices, proposal.losses, strict=True)
    ]


def _listing(proposal: Proposal, snapshot: Snapshot) -> str:
    from lucid.changes.display import lines_of, shown, under_labels
    from lucid.changes.emphasis import at_issue, with_losses
    from lucid.changes.size import characters_freed
    from lucid.review.loss import describe_loss

    title = f"{proposal.id}  {proposal.kind} ({proposal.sureness}): {shown(proposal.title)}"
    text = f"{click.style(title, bold=True)}\n  {shown(proposal.reason)}\n"
    text += "".join(f"  {part.id}  {shown(part.title)}\n" for part in proposal.parts)
    for index, choice in enumerate(proposal.choices):
        freed = characters_freed(choice.change, snapshot)
        notes = ["suggested"] if index == proposal.suggested else []
        notes += [f"frees {freed:,}"] if freed > 0 else []
        remark = f" ({', '.join(notes)})" if notes else ""
        text += f"  {index + 1}. {shown(choice.label)}{remark}\n"
        if loss := describe_loss(proposal.losses[index]):
            text += f"     {shown(loss)}\n"
        if index == (proposal.suggested or 0) and not proposal.parts:
            lines = lines_of(choice.change, _context(proposal), proposed=True)
            marked = with_losses(under_labels(lines, snapshot), proposal.losses[index].terms)
            text += styled(at_issue(marked, proposal.evidence), "     ")
    return text + "\n"


def _rendered(
    brain: Brain, proposals: Sequence[Proposal], render: Callable[[Proposal, Snapshot], Any]
) -> list[Any]:
    """Render each proposal, and keep that too: masking long diffs costs more than a kept dream."""
    snapshot = brain.snapshot()

    def render_all() -> list[Any]:
        return [render(proposal, snapshot) for proposal in proposals]

    if any(snapshot.is_private(fact) for proposal in proposals for fact in proposal.entries):
        return render_all()
    key = code_version() + digest(repr(proposals))
    return list(brain.workspace.local.memo(f"dream{render.__name__}", key, render_all))


@click.command()
@target_option
@json_option
def dream(target: int | None, as_json: bool) -> None:
    """List every open proposal. Nothing is changed."""
    brain = open_brain()
    proposals = brain.review.dream(lambda stage, done: show_progress(f"{stage} {done:.0%}"), target)
    show_progress("")
    snapshot = brain.snapshot()
    if as_json:
        locator, choices = brain.locator(), _rendered(brain, proposals, _choices_json)
        print_json(
            [_proposal_json(*pair, locator) for pair in zip(proposals, choices, strict=True)]
        )
    else:
        print_styled("".join(_rendered(brain, proposals, _listing)))
        option = f" --target {target}" if target else ""
        advice = (
            f": decide with `lucid accept ID{option}` or `lucid reject ID`" if proposals else ""
        )
        say(counted(len(proposals), "proposal") + advice)
    name_unread_stores(snapshot)


@click.command()
@click.argument("proposal_id", metavar="ID")
@click.option("--choice", type=int, metavar="N", help="From 1. Needed where none is suggested.")
@click.option("--text", help="Your own wording for the fact that is kept.")
@click.option("--only", metavar="ID", multiple=True, help="Of a group, just these facts or skills.")
@target_option
@yes_option
@json_option
def accept(
    proposal_id: str,
    choice: int | None,
    text: str | None,
    only: tuple[str, ...],
    target: int | None,
    yes: bool,
    as_json: bool,
) -> None:
    """Apply a proposal, as one commit."""
    from lucid.review.choices import members_of

    review = open_brain().review
    proposal = review.find(proposal_id, target)
    members = {member: member for member in members_of(proposal)}
    noun = "fact" if proposal.entries else "skill"
    ids = [by_prefix(prefix, members, f"{noun} of the proposal") for prefix in only] or None
    index = None if choice is None else choice - 1
    report(with_consent(lambda ok: review.accept(proposal, index, text, ids, ok), yes), as_json)


@click.command()
@click.argument("proposal_id", metavar="ID")
@json_option
def reject(proposal_id: str, as_json: bool) -> None:
    """Turn a proposal down, until its facts change."""
    review = open_brain().review
    report(review.reject(review.find(proposal_id)), as_json)
