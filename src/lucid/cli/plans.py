"""Commands that let a model propose tidying, and that make room."""

from collections.abc import Sequence
from typing import TextIO

import click

from lucid.changes.display import as_text, at_issue, lines_of, shown
from lucid.cli.common import json_option, open_brain
from lucid.cli.output import print_json, print_styled, report, say, styled
from lucid.cli.review import target_option
from lucid.model import MAX_REQUEST_BYTES, Loss
from lucid.review.loss import describe_loss
from lucid.review.plans import Submission
from lucid.storage.formats.base import size_of
from lucid.storage.lookup import by_prefix
from lucid.text.visible import counted


@click.command()
@target_option
def brief(target: int | None) -> None:
    """Print a request that any LLM can answer with a plan."""
    click.echo(open_brain().review.brief(target))


@click.command()
@click.argument("file", type=click.File(encoding="utf-8-sig", errors="replace"))
@json_option
def propose(file: TextIO, as_json: bool) -> None:
    """Check a plan, and put what passes in Review."""
    print_submissions(open_brain().review.propose(file.read(MAX_REQUEST_BYTES + 1)), as_json)


def print_submissions(submissions: Sequence[Submission], as_json: bool) -> None:
    """Print what became of each proposal of a plan."""
    if as_json:
        print_json([vars(submission) for submission in submissions])
        return
    for number, each in enumerate(submissions, 1):
        told = each.reason or f"{each.id}  {describe_loss(Loss(each.lost))}"
        click.echo(f"{number:>3}. {each.status:<8} {shown(told)}".rstrip())
    waiting = sum(each.status == "waiting" for each in submissions)
    say(f"{waiting} of {counted(len(submissions), 'proposal')} put in Review")


@click.command()
@click.argument("store", default="MEMORY")
@click.option("--target", type=click.IntRange(1, 100), default=65, metavar="PERCENT")
@click.option("--skip", metavar="ID", multiple=True, help="Leave this step out.")
@click.option("--apply", "applies", is_flag=True, help="Take the steps, as one commit.")
@json_option
def room(store: str, target: int, skip: tuple[str, ...], applies: bool, as_json: bool) -> None:
    """Lay out the cheapest way to bring a store down to a share of its limit."""
    review = open_brain().review
    way = review.room(store, target)
    left_out = [by_prefix(prefix, {s.id: s.id for s in way.steps}, "step") for prefix in skip]
    steps = [step for step in way.steps if step.id not in left_out]
    before, after = size_of(way.snapshot.stores[way.store]), way.size(left_out)
    sizes = {"store": way.store, "before": before, "after": after, "goal": way.goal}
    if applies:
        report(review.make_room(way, left_out), as_json, **sizes)
    elif as_json:
        listed = [
            {
                "id": s.id,
                "kind": s.proposal.kind,
                "frees": s.frees,
                "lost": s.loss.terms,
                "diff": as_text(s.change),
            }
            for s in steps
        ]
        print_json(sizes | {"steps": listed})
    elif not steps:
        say(f"{way.store} is within that already" if before <= way.goal else "Nothing safe to cut")
    else:
        for step in steps:
            click.secho(f"{step.id}  {step.proposal.kind}: frees {step.frees:,}", bold=True)
            click.echo(f"  {shown(step.proposal.reason)} {shown(describe_loss(step.loss))}")
            print_styled(styled(at_issue(lines_of(step.change), step.proposal.evidence), "     "))
        short = (
            "" if after <= way.goal else f", and nothing more is safe to cut (goal {way.goal:,})"
        )
        say(f"{way.store} would go from {before:,} to {after:,} characters{short}. --apply does it")
