"""The command that prints a prompt."""

import sys

import click

from lucid.cli.common import harness_names, json_option, open_brain
from lucid.model import Fact
from lucid.prompt.parts import Omission, Prompt, estimate_tokens
from lucid.workspace.usual_harness import usual_harness


@click.command()
@click.option(
    "--harness",
    shell_complete=harness_names,
    help="By default the agent that loads this folder, else `default`.",
)
@click.option("--task", help="Add the skills and the recalled facts that fit this.")
@click.option("--at", "rev", metavar="REV", help="As of this commit or branch.")
@json_option
def prompt(harness: str | None, task: str | None, rev: str | None, as_json: bool) -> None:
    """Print exactly what a harness gets. What its budget drops is named on stderr."""
    brain = open_brain(quick=True)
    unasked = None if harness else usual_harness(brain.workspace)
    harness = harness or unasked
    built = brain.context.prompt(harness, task or "", brain.snapshot(rev) if rev else None, True)
    if as_json:
        _print_json(built)
        return
    if sys.stdout.isatty():  # a screen is not a harness: it gets no escape and no credential
        from lucid.text.secrets import mask
        from lucid.text.visible import visible

        click.echo(visible(mask(built.text)))
    else:
        sys.stdout.write(built.text)
    cut = [
        o.subject.id if isinstance(o.subject, Fact) else o.subject.name
        for o in built.left_out
        if o.cut
    ]
    notes = list(built.notes)
    if unasked:
        others = [n for n, h in brain.settings.harnesses.items() if h.in_use and n != unasked]
        notes.insert(0, f"This is the prompt of {unasked}. --harness shows: {', '.join(others)}")
    if cut:
        notes.append(f"No room in the budget for: {', '.join(cut)}")
    for note in notes:
        from lucid.cli.output import say

        say(note)


def _omission_json(omission: Omission) -> dict[str, object]:
    subject = omission.subject
    name = {"id": subject.id} if isinstance(subject, Fact) else {"skill": subject.name}
    return {**name, "why": omission.why, "cut": omission.cut}


def _print_json(built: Prompt) -> None:
    from lucid.cli.output import print_json

    print_json(
        {
            "harness": built.harness.name,
            "text": built.text,
            "size": len(built.text),
            "tokens": estimate_tokens(built.text),
            "budget": built.harness.budget,
            "sections": [{"name": s.name, "size": len(s.text)} for s in built.sections],
            "left_out": [_omission_json(omission) for omission in built.left_out],
            "notes": built.notes,
        }
    )
