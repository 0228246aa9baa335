"""Commands that read and change skills."""

import sys
from functools import partial

import click

from lucid.cli.common import (
    harness_names,
    has_terminal,
    json_option,
    open_brain,
    skill_names,
    text_argument,
)
from lucid.cli.output import print_json, report, say, with_consent
from lucid.model import LucidError
from lucid.prompt.access import readable_skills
from lucid.text.secrets import mask
from lucid.text.visible import one_line, visible

_name_argument = click.argument("name", shell_complete=skill_names)
_harness_option = click.option(
    "--harness", shell_complete=harness_names, help="Only what this harness may load."
)
_yes_option = click.option("--yes", is_flag=True, help="Save it even if it quotes a private fact.")


@click.group()
def skills() -> None:
    """List, read, match and change skills."""


@skills.command("list")
@click.option("--archived", is_flag=True, help="The archived ones instead.")
@_harness_option
@json_option
def list_skills(archived: bool, harness: str | None, as_json: bool) -> None:
    """List skills, each with what is wrong with its header."""
    brain = open_brain()
    found = (
        readable_skills(brain.skills, brain.context.harness(harness)) if harness else brain.skills
    )
    listed = [skill for skill in found if skill.archived == archived]
    if as_json:
        print_json([skill._asdict() for skill in listed])
        return
    for skill in listed:
        place = f"{skill.category}/{skill.name}".lstrip("/")
        click.echo(one_line(f"{place:<32} {skill.size:>7,}  {mask(skill.description)}"))
        for problem in skill.problems:
            click.echo(one_line(f"  ! {problem}"))


@skills.command()
@_name_argument
@json_option
def show(name: str, as_json: bool) -> None:
    """Print a skill's SKILL.md."""
    shelf = open_brain().shelf
    skill = shelf.find(name)
    text = shelf.read(skill).text()
    if as_json:
        print_json(skill._asdict() | {"text": text})
    else:
        sys.stdout.write(visible(mask(text)) if sys.stdout.isatty() else text)


@skills.command()
@click.argument("text", nargs=-1, required=True)
@click.option("--limit", default=3, type=click.IntRange(1), help="At most this many.")
@_harness_option
@json_option
def match(text: tuple[str, ...], limit: int, harness: str | None, as_json: bool) -> None:
    """List the skills that fit a task, best first."""
    hits = open_brain().match_skills(" ".join(text), limit, harness)
    if as_json:
        print_json(
            [
                hit.skill._asdict() | {"score": hit.score, "words": hit.words, "fits": hit.fits}
                for hit in hits
            ]
        )
        return
    for hit in hits:
        click.echo(one_line(f"{hit.score:5.2f}  {hit.name:<28} {mask(hit.skill.description)}"))
    loose = [hit.name for hit in hits if not hit.fits]
    if loose:
        say(f"Not close enough for a prompt to load unasked: {', '.join(loose)}")


@skills.command()
@click.argument("name")
@click.argument("description")
@click.option("--body", default="", help="Its steps, in Markdown; - reads standard input.")
@click.option("--category", default="", help="The folder to put it in.")
@_yes_option
@json_option
def create(name: str, description: str, body: str, category: str, yes: bool, as_json: bool) -> None:
    """Make a skill. DESCRIPTION says when an agent should load it."""
    creating = partial(open_brain().shelf.create, name, description, text_argument(body), category)
    report(with_consent(creating, yes), as_json)


@skills.command()
@_name_argument
@click.argument("text", required=False)
@_yes_option
@json_option
def edit(name: str, text: str | None, yes: bool, as_json: bool) -> None:
    """Replace a SKILL.md with TEXT (- reads standard input), or open it in $EDITOR."""
    from lucid.storage.editor import edit_text

    shelf = open_brain().shelf
    skill = shelf.find(name)
    seen = shelf.read(skill)
    typed = edit_text(seen.text(), has_terminal()) if text is None else text_argument(text)
    try:
        report(with_consent(partial(shelf.save, skill, seen, typed), yes), as_json)
    except (LucidError, click.Abort):
        if text is None:
            click.echo(typed)  # so that a refusal does not lose it
        raise


@skills.command()
@_name_argument
@json_option
def archive(name: str, as_json: bool) -> None:
    """Move a skill to skills/.archive/, where no harness finds it."""
    shelf = open_brain().shelf
    report(shelf.archive(shelf.find(name)), as_json)


@skills.command()
@_name_argument
@json_option
def restore(name: str, as_json: bool) -> None:
    """Bring an archived skill back."""
    shelf = open_brain().shelf
    report(shelf.restore(shelf.find(name)), as_json)
