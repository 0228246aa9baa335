"""Commands that let a model propose tidying, and that make room."""

import shutil
import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TextIO

import click

from lucid.changes.display import as_text, lines_of, shown
from lucid.changes.emphasis import at_issue, with_losses
from lucid.cli.common import json_option, open_brain
from lucid.cli.output import confirm, print_json, print_styled, report, say, styled
from lucid.cli.progress import show_progress
from lucid.cli.review import target_option
from lucid.model import MAX_REQUEST_BYTES, Loss
from lucid.review.loss import describe_loss
from lucid.review.plans import Submission
from lucid.storage.formats.base import size_of
from lucid.storage.lookup import by_prefix
from lucid.text.visible import counted, one_line


@click.command()
@target_option
@click.option("--personal", is_flag=True, help="In a project, put in your own files too.")
def brief(target: int | None, personal: bool) -> None:
    """Print a request that any LLM can answer with a plan."""
    brain = open_brain()
    click.echo(brain.review.brief(target, personal=personal))
    stores = brain.snapshot().stores
    yours = [spec.label for n, spec in brain.workspace.personal_stores().items() if stores[n].facts]
    if yours and not personal:
        say(f"Left out, as they are yours: {', '.join(yours)}. --personal puts them in.")


@click.command()
@click.argument("file", type=click.File(encoding="utf-8-sig", errors="replace"))
@json_option
def propose(file: TextIO, as_json: bool) -> None:
    """Check a plan, and put what passes in Review."""
    print_submissions(open_brain().review.propose(file.read(MAX_REQUEST_BYTES + 1)), as_json)


@click.command()
@click.argument("to", metavar="[HARNESS|URL]", required=False)
@target_option
@click.option("--model", metavar="NAME", help="Ask this model, and not the usual one.")
@click.option(
    "--timeout",
    type=click.IntRange(1),
    default=600,
    metavar="SECONDS",
    help="Wait this long for each answer.",
)
@click.option("--yes", is_flag=True, help="Send without asking, even the first time.")
@json_option
def ask(
    to: str | None, target: int | None, model: str | None, timeout: int, yes: bool, as_json: bool
) -> None:
    """Ask your own agent or model for a plan, and put what passes in Review."""
    inquiry = open_brain().inquiry(to, target=target, model=model)
    say(inquiry.description)
    if inquiry.needs_consent and not yes:
        confirm("Send them?", "nothing was sent, as this is the first time: pass --yes to go ahead")
    with _progress_line() as progress:
        submissions = inquiry.send(progress, confirmed=True, timeout=timeout)
    print_submissions(submissions, as_json)


@contextmanager
def _progress_line() -> Iterator[Callable[[str, float], None]]:
    """Yield a function that prints each stage, with a clock if there is a terminal.

    It raises KeyboardInterrupt once a signal has asked Lucid to end. A handler that raised could
    do so while the agent's program is being started, and leave it running.
    """
    received: list[int] = []
    started, last_stage, is_live = time.monotonic(), "", sys.stderr.isatty()

    def progress(stage: str, share: float) -> None:
        nonlocal last_stage
        if received:
            raise KeyboardInterrupt
        if is_live:
            line = f"{time.monotonic() - started:3.0f} s (Ctrl-C cancels)  {one_line(stage)}"
            show_progress(line[: shutil.get_terminal_size().columns - 1])
        elif stage != last_stage:
            say(stage)
        last_stage = stage

    # The agent's program has no terminal, so only Lucid can end it when the window is closed.
    handlers = {
        ending: signal.signal(ending, lambda number, _: received.append(number))
        for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    }
    try:
        yield progress
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        show_progress("")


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
    label = way.snapshot.stores[way.store].spec.label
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
                "diff": as_text(s.change, proposed=True),
            }
            for s in steps
        ]
        print_json(sizes | {"steps": listed})
    elif not steps and before <= way.goal:
        say(f"{label} is within that already")
    elif not steps:
        say("Nothing safe to cut")
    else:
        for step in steps:
            click.secho(f"{step.id}  {step.proposal.kind}: frees {step.frees:,}", bold=True)
            click.echo(f"  {shown(step.proposal.reason)} {shown(describe_loss(step.loss))}")
            lines = with_losses(lines_of(step.change, proposed=True), step.loss.terms)
            print_styled(styled(at_issue(lines, step.proposal.evidence), "     "))
        if pointer := way.pointer(left_out):
            click.secho("A pointer to the archive", bold=True)
            print_styled(styled(lines_of(pointer), "     "))
        short = (
            "" if after <= way.goal else f", and nothing more is safe to cut (goal {way.goal:,})"
        )
        say(f"{label} would go from {before:,} to {after:,} characters{short}. --apply does it")
    if after > way.goal and not (applies or as_json):
        say("`lucid dream` lists what needs your own decision, such as repairs and unsure repeats.")
        say(f"`lucid ask --target {target}` has your agent propose shorter wordings.")
