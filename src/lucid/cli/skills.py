"""Commands that read and change skills."""

import sys
from collections.abc import Callable, Sequence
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
from lucid.services.skill_table import ORDERS, in_order, index_size, unused
from lucid.services.skills import SkillService
from lucid.text.secrets import mask
from lucid.text.visible import counted, one_line, visible
from lucid.write.writer import Outcome

_name_argument = click.argument("name", shell_complete=skill_names)
_names_argument = click.argument(
    "names", metavar="NAME...", nargs=-1, required=True, shell_complete=skill_names
)
_harness_option = click.option(
    "--harness", shell_complete=harness_names, help="Only what this harness may load."
)
_yes_option = click.option("--yes", is_flag=True, help="Save it even if it quotes a private fact.")


@click.group()
def skills() -> None:
    """List, read, match and change skills."""


@skills.command("list")
@click.option("--archived", is_flag=True, help="The archived ones instead.")
@click.option("--unused", "only_unused", is_flag=True, help="Only those with no use on record.")
@click.option("--sort", "order", type=click.Choice(ORDERS), default=ORDERS[0], help="The order.")
@_harness_option
@json_option
def list_skills(
    archived: bool, only_unused: bool, order: str, harness: str | None, as_json: bool
) -> None:
    """List skills with their uses, origin, state and cost in every prompt."""
    brain = open_brain()
    rows = brain.skill_table()
    shown = unused(rows) if only_unused else rows
    if harness:
        reader = brain.context.harness(harness)
        readable = set(readable_skills(tuple(row.skill for row in rows), reader))
        shown = [row for row in shown if row.skill in readable or reader.layout in row.agents]
    listed = [row for row in in_order(shown, order) if row.skill.archived == archived]
    if as_json:
        print_json([row.as_json() for row in listed])
        return
    if listed:
        say(f"{'skill':<40} uses  last use    origin      state      cost  description")
    for row in listed:
        skill, last = row.skill, row.last_used or "-"
        place = f"{skill.category}/{skill.name}".lstrip("/")
        use = f"{row.uses:>4}  {last:<11} {row.origin:<11} {row.state:<10} {row.index_chars:>4}"
        click.echo(one_line(f"{place:<40} {use}  {mask(skill.description)}"))
        for problem in skill.problems:
            click.echo(one_line(f"  ! {problem}"))
    cost = f"{index_size(listed):,} characters in every prompt"
    say(f"{counted(len(listed), 'skill')}, {cost}, besides the list's own headings")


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


def _act_on(
    names: Sequence[str], action: Callable[[SkillService], Callable[..., Outcome]], as_json: bool
) -> None:
    shelf = open_brain().shelf
    report(action(shelf)(*map(shelf.find, names)), as_json)


@skills.command()
@_names_argument
@json_option
def archive(names: tuple[str, ...], as_json: bool) -> None:
    """Move skills to skills/.archive/, where no harness finds them."""
    _act_on(names, lambda shelf: shelf.archive, as_json)


@skills.command()
@_names_argument
@json_option
def restore(names: tuple[str, ...], as_json: bool) -> None:
    """Bring archived skills back."""
    _act_on(names, lambda shelf: shelf.restore, as_json)


@skills.command()
@_names_argument
@json_option
def disable(names: tuple[str, ...], as_json: bool) -> None:
    """Take skills out of every prompt, by the agent's own setting. Their files stay."""
    _act_on(names, lambda shelf: shelf.disable, as_json)


@skills.command()
@_names_argument
@json_option
def enable(names: tuple[str, ...], as_json: bool) -> None:
    """Put disabled skills back in the prompt."""
    _act_on(names, lambda shelf: shelf.enable, as_json)


@skills.command()
@json_option
def docs(as_json: bool) -> None:
    """Print a catalogue of the skills in Markdown: their use, cross-references and dead links."""
    from lucid.upkeep.skill_report import as_markdown

    entries = open_brain().skill_catalogue()
    if as_json:
        print_json([entry.as_json() for entry in entries])
    else:
        sys.stdout.write(as_markdown(entries))
