"""Commands that read and change facts."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from lucid.cli.common import (
    fact_ids,
    harness_names,
    has_terminal,
    json_option,
    open_brain,
    store_names,
    text_argument,
    yes_option,
)
from lucid.cli.output import (
    fact_json,
    name_unread_stores,
    print_facts,
    print_json,
    report,
    say,
    with_consent,
)
from lucid.model import KINDS, LucidError
from lucid.workspace.settings import find_store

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


@click.command("list")
@click.option("--store", shell_complete=store_names, help="Only this store's.")
@click.option("--kind", type=click.Choice(KINDS), help="Only of this kind.")
@click.option("--topic", help="Only on this topic.")
@json_option
def list_facts(store: str | None, kind: str | None, topic: str | None, as_json: bool) -> None:
    """List facts, in file order."""
    brain = open_brain()
    snapshot = brain.snapshot()
    if store:
        name = find_store(store, brain.settings.stores)
        snapshot = replace(snapshot, stores={name: snapshot.stores[name]})
    facts = (f for f in snapshot.facts if kind in (None, f.kind) and topic in (None, f.topic))
    print_facts(facts, brain.locator(snapshot), as_json)
    name_unread_stores(snapshot)


@click.command()
@click.argument("text", nargs=-1, required=True)
@click.option("--limit", default=10, type=click.IntRange(1), help="At most this many.")
@click.option("--harness", shell_complete=harness_names, help="Only what this harness may read.")
@json_option
def search(text: tuple[str, ...], limit: int, harness: str | None, as_json: bool) -> None:
    """Find facts, best first. TEXT may hold topic:, kind:, source:, store:, since:, until:."""
    brain = open_brain()
    print_facts(brain.search(" ".join(text), limit, harness), brain.locator(), as_json)
    name_unread_stores(brain.snapshot())


@click.command()
@click.argument("fact_id", metavar="ID", shell_complete=fact_ids)
@json_option
def show(fact_id: str, as_json: bool) -> None:
    """Show one fact, with its metadata."""
    brain = open_brain()
    fact = brain.fact(fact_id)
    fields = fact_json(fact, brain.locator())
    if as_json:
        print_json([fields])
        return
    from lucid.changes.display import shown, shown_fact

    del fields["text"]
    click.echo(shown_fact(fact) + "\n")
    for name, value in fields.items():
        if value:
            click.echo(
                f"{name:<11}{shown(' '.join(value) if type(value) is tuple else str(value))}"
            )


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
    """Change a fact's text or labels. With neither given, open it in $EDITOR."""
    brain = open_brain()
    fact = brain.fact(fact_id)

    def save(new_text: str | None) -> None:
        editing = partial(brain.edits.edit, fact, new_text, **labels)
        with _offering_not_a_secret():
            report(with_consent(lambda confirmed: editing(confirmed=confirmed), yes), as_json)

    if text is not None or any(v is not None for k, v in labels.items() if k != "not_a_secret"):
        save(text and text_argument(text))
        return
    from lucid.storage.editor import edit_fact_text

    typed = edit_fact_text(fact, brain.settings.stores[fact.store], has_terminal())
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
@yes_option
@json_option
def move(
    ids: tuple[str, ...],
    store: str | None,
    before: str | None,
    skill: str | None,
    yes: bool,
    as_json: bool,
) -> None:
    """Move facts to another store or into a skill, or change their priority."""
    if [store, before, skill].count(None) != 2:
        raise click.UsageError("Give one of --store, --before and --skill.")
    edits = open_brain().edits
    if store is not None:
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
    """Remove facts. They stay in history."""
    edits = open_brain().edits
    report(with_consent(lambda confirmed: edits.remove(ids, confirmed), yes), as_json)
