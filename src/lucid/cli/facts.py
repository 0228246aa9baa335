"""Commands that change facts."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from lucid.cli.common import (
    fact_ids,
    has_terminal,
    json_option,
    open_brain,
    store_names,
    text_argument,
    yes_option,
)
from lucid.cli.output import fact_json, report, say, with_consent
from lucid.model import KINDS, LucidError

if TYPE_CHECKING:
    from lucid.write.writer import Outcome

_LABEL_OPTIONS = (
    click.option("--kind", type=click.Choice(KINDS), help="What sort of fact it is."),
    click.option("--topic", help="What it is about; '' for nothing."),
    click.option("--pin/--unpin", "pinned", default=None, help="Guard it from agents and ageing."),
    click.option("--expires", metavar="DATE", help="The last day on which it holds; '' for none."),
    click.option("--not-a-secret", is_flag=True, help="What looks like a credential here is none."),
)


def _label_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_LABEL_OPTIONS):
        command = option(command)
    return command


@contextmanager
def _offering_not_a_secret() -> Iterator[None]:
    """Add to the refusal of a credential the option that overrules it."""
    from lucid.write.validation import SecretError

    try:
        yield
    except SecretError as error:
        raise SecretError(f"{error}; if it is no credential, pass --not-a-secret") from None


@click.command()
@click.argument("text")
@click.option("--store", default="MEMORY", shell_complete=store_names, help="MEMORY by default.")
@_label_options
@yes_option
@json_option
def add(text: str, store: str, yes: bool, as_json: bool, **labels: Any) -> None:
    """Append a fact, and print its id. With TEXT as -, read it from standard input."""
    brain = open_brain()
    adding = partial(brain.edits.add, text_argument(text), store, **labels)

    def add_and_report(confirmed: bool) -> "Outcome":
        fact, outcome = adding(confirmed=confirmed)
        if as_json:
            report(outcome, as_json, **fact_json(fact, brain.locator()))
        else:
            click.echo(fact.id)
            report(outcome)
        return outcome

    with _offering_not_a_secret():
        with_consent(add_and_report, yes)


@click.command()
@click.argument("fact_id", metavar="ID", shell_complete=fact_ids)
@click.argument("text", required=False)
@_label_options
@yes_option
@json_option
def edit(fact_id: str, text: str | None, yes: bool, as_json: bool, **labels: Any) -> None:
    """Change a fact's text or labels, or a passage's text. With neither given, open $EDITOR."""
    from lucid.services.passages import edit_passage, has_history
    from lucid.storage.editor import edit_fact_text, open_in_editor
    from lucid.storage.passages import is_passage
    from lucid.workspace.contents import Contents

    brain = open_brain()
    contents = Contents(brain.workspace, brain.snapshot())
    fact = contents.find(fact_id)
    has_labels = any(v is not None for k, v in labels.items() if k != "not_a_secret")
    if is_passage(fact) and (has_labels or labels["not_a_secret"]):
        raise LucidError(f"{fact.id} is a passage and no fact, so it has no labels")

    def write(new_text: str | None, confirmed: bool) -> "Outcome":
        if is_passage(fact):
            return edit_passage(brain.writer, contents, fact, new_text or "", confirmed)
        return brain.edits.edit(fact, new_text, confirmed=confirmed, **labels)

    def save(new_text: str | None) -> None:
        with nullcontext() if is_passage(fact) else _offering_not_a_secret():
            report(with_consent(partial(write, new_text), yes), as_json)

    if text is not None or has_labels:
        save(text and text_argument(text))
        return
    if not has_history(contents, fact):
        location = contents.locate(fact)
        open_in_editor(location.path, location.line, has_terminal())
        return
    typed = edit_fact_text(fact, brain.settings.stores.get(fact.store), has_terminal())
    try:
        save(typed)
    except (LucidError, click.Abort):
        click.echo(typed)  # so that a refusal does not lose it
        raise


@click.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True, shell_complete=fact_ids)
@click.option("--store", shell_complete=store_names, help="To the end of this store.")
@click.option("--before", metavar="ID", shell_complete=fact_ids, help="To just ahead of this fact.")
@click.option("--skill", metavar="NAME", help="Out of memory, to the end of this skill.")
@click.option(
    "--scope",
    type=click.Choice(["user", "project", "local"]),
    help="To your file for all projects, the team's, or yours for this project.",
)
@yes_option
@json_option
def move(
    ids: tuple[str, ...],
    store: str | None,
    before: str | None,
    skill: str | None,
    scope: str | None,
    yes: bool,
    as_json: bool,
) -> None:
    """Move facts to another store or scope or into a skill, or change their priority."""
    if [store, before, skill, scope].count(None) != 3:
        raise click.UsageError("Give one of --store, --before, --skill and --scope.")
    brain = open_brain()
    edits = brain.edits
    if scope is not None:
        moving = partial(brain.scopes.move, ids, scope)
    elif store is not None:
        moving = partial(edits.move, ids, store)
    elif skill is not None:
        moving = partial(edits.move_to_skill, ids, skill)
    else:
        moving = partial(edits.place, ids, before)
    report(with_consent(moving, yes), as_json)


@click.command()
@click.argument("ids", metavar="ID ID...", nargs=-1, required=True, shell_complete=fact_ids)
@click.option("--text", required=True, help="The one fact that replaces them.")
@yes_option
@json_option
def merge(ids: tuple[str, ...], text: str, yes: bool, as_json: bool) -> None:
    """Replace several facts with one, and say what that loses."""
    from lucid.review.loss import describe_loss

    brain = open_brain()
    loss = brain.review.loss(brain.edits.merge_change(ids, text))
    outcome = with_consent(partial(brain.edits.merge, ids, text), yes)
    report(outcome, as_json, lost=loss.terms)
    if loss.terms and not as_json:
        say(f"{describe_loss(loss)} `lucid undo` takes it back.")


@click.command()
@click.argument("fact_id", metavar="ID", shell_complete=fact_ids)
@click.argument("parts", metavar="[PART]...", nargs=-1)
@json_option
def split(fact_id: str, parts: tuple[str, ...], as_json: bool) -> None:
    """Split a compound fact into its clauses, or into the parts given."""
    report(open_brain().edits.split(fact_id, parts or None), as_json)


@click.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True, shell_complete=fact_ids)
@yes_option
@json_option
def rm(ids: tuple[str, ...], yes: bool, as_json: bool) -> None:
    """Remove facts, or one passage. They stay in history."""
    from lucid.services.passages import edit_passage
    from lucid.storage.passages import is_passage
    from lucid.workspace.contents import Contents

    brain = open_brain()
    contents = Contents(brain.workspace, brain.snapshot())
    passages = list(filter(is_passage, map(contents.find, ids)))
    if passages and len(ids) > 1:
        raise LucidError(f"{passages[0].id} is a passage and no fact: remove it by itself")
    if passages:
        removing = partial(edit_passage, brain.writer, contents, passages[0], "")
    else:
        removing = partial(brain.edits.remove, ids)
    report(with_consent(removing, yes), as_json)
