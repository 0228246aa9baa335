"""The command that prints a prompt."""

import sys
from collections.abc import Iterator

import click

from lucid.cli.common import harness_names, json_option, open_brain
from lucid.cli.progress import watched_search
from lucid.model import Fact
from lucid.prompt.parts import Omission, Prompt, Section, estimate_tokens
from lucid.workspace.usual_harness import usual_harness

_WIDEST_COLUMN = 40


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
    brain = open_brain()
    unasked = None if harness else usual_harness(brain.workspace)
    snapshot = brain.snapshot(rev) if rev else None
    with watched_search():
        if unasked:  # a program that names no harness has never been given a credential
            built = brain.context.prompt_without_credentials(unasked, task or "", snapshot)
        else:
            built = brain.context.prompt(harness, task or "", snapshot, asides=True)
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
    notes = [*_account_of(built), *built.notes]
    if unasked:
        others = [name for name in brain.settings.harnesses if name != unasked]
        notes.append(f"This is the prompt of {unasked}. --harness shows: {', '.join(others)}")
    if cut:
        notes.append(f"No room in the budget for: {', '.join(cut)}")
    for note in notes:
        from lucid.cli.output import say

        say(note)


def _account_of(built: Prompt) -> Iterator[str]:
    """Yield a line for each file of the prompt, with its cost, and for each that is not in it."""
    if not (built.unsent or any(section.file for section in built.sections)):
        return
    sections = [*built.sections, *built.asides]
    names = (*(section.title for section in sections), *(file.file for file in built.unsent))
    width = min(max(map(len, names)), _WIDEST_COLUMN)
    yield ""
    for section in sections:
        cost = f"{len(section.text):,} characters, about {estimate_tokens(section.text):,} tokens"
        yield f"{'loaded':9}  {section.title:{width}}  {section.scope or '':7}  {cost}"
    for file in sorted(built.unsent, key=lambda file: file.when == "never"):
        yield f"{file.when:9}  {file.file:{width}}  {file.scope:7}  {file.why}"


def _section_json(section: Section) -> dict[str, object]:
    return {
        "name": section.name,
        "size": len(section.text),
        "tokens": estimate_tokens(section.text),
        "file": section.file or None,
        "scope": section.scope,
    }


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
            "sections": [_section_json(section) for section in built.sections],
            "asides": [{**_section_json(aside), "text": aside.text} for aside in built.asides],
            "unsent": [file._asdict() for file in built.unsent],
            "left_out": [_omission_json(omission) for omission in built.left_out],
            "notes": built.notes,
        }
    )
