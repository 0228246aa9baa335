"""Commands that dream, and decide proposals."""

import sys
from typing import Any

import click

from lucid.changes.display import as_text, at_issue, characters_freed, lines_of, shown
from lucid.cli.common import json_option, open_brain, yes_option
from lucid.cli.output import (
    fact_json,
    name_unread_stores,
    print_json,
    print_lines,
    report,
    say,
    with_consent,
)
from lucid.model import Proposal, Snapshot
from lucid.review.loss import describe_loss
from lucid.storage.lookup import by_prefix
from lucid.text.visible import counted

_target_option = click.option(
    "--target",
    type=click.IntRange(1, 100),
    metavar="PERCENT",
    help="Make room down to this share of each store's limit.",
)


def _proposal_json(proposal: Proposal, snapshot: Snapshot) -> dict[str, Any]:
    return {
        "id": proposal.id,
        "kind": proposal.kind,
        "sure": proposal.sure,
        "probability": proposal.probability and round(proposal.probability, 2),
        "source": proposal.source,
        "title": proposal.title,
        "reason": proposal.reason,
        "entries": [fact_json(fact) for fact in proposal.entries],
        "skills": proposal.skills,
        "suggested": None if proposal.suggested is None else proposal.suggested + 1,
        "choices": [
            {
                "label": label,
                "diff": as_text(change, proposal.entries),
                "frees": characters_freed(change, snapshot),
                "lost": loss.terms,
            }
            for (label, change), loss in zip(proposal.choices, proposal.losses, strict=True)
        ],
    }


def _print_proposal(proposal: Proposal, snapshot: Snapshot) -> None:
    click.secho(
        f"{proposal.id}  {proposal.kind} ({proposal.sureness}): {shown(proposal.title)}", bold=True
    )
    click.echo(f"  {shown(proposal.reason)}")
    for index, (label, change) in enumerate(proposal.choices):
        freed = characters_freed(change, snapshot)
        notes = ["suggested"] * (index == proposal.suggested) + [f"frees {freed:,}"] * (freed > 0)
        click.echo(f"  {index + 1}. {shown(label)}" + (f" ({', '.join(notes)})" if notes else ""))
        if loss := describe_loss(proposal.losses[index]):
            click.echo(f"     {shown(loss)}")
        if index == (proposal.suggested or 0):
            print_lines(at_issue(lines_of(change, proposal.entries), proposal.evidence), "     ")
    click.echo()


def _show_progress(stage: str, done: float) -> None:
    if sys.stderr.isatty():
        click.echo(f"\r\x1b[K{stage} {done:.0%}" if stage else "\r\x1b[K", nl=False, err=True)


@click.command()
@_target_option
@json_option
def dream(target: int | None, as_json: bool) -> None:
    """List every open proposal. Nothing is changed."""
    brain = open_brain()
    proposals, snapshot = brain.review.dream(_show_progress, target), brain.snapshot()
    _show_progress("", 1)
    if as_json:
        print_json([_proposal_json(proposal, snapshot) for proposal in proposals])
    else:
        for proposal in proposals:
            _print_proposal(proposal, snapshot)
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
@click.option("--only", metavar="ID", multiple=True, help="Of a group, take just these facts.")
@_target_option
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
    review = open_brain().review
    proposal = review.find(proposal_id, target)
    entries = {fact.id: fact.id for fact in proposal.entries}
    ids = [by_prefix(prefix, entries, "fact of the proposal") for prefix in only] or None
    index = None if choice is None else choice - 1
    report(with_consent(lambda ok: review.accept(proposal, index, text, ids, ok), yes), as_json)


@click.command()
@click.argument("proposal_id", metavar="ID")
@json_option
def reject(proposal_id: str, as_json: bool) -> None:
    """Turn a proposal down, until its facts change."""
    review = open_brain().review
    report(review.reject(review.find(proposal_id)), as_json)
