"""Commands that make or find a brain, and open the workbench on it."""

import sys
from pathlib import Path

import click

from lucid.brain import Brain
from lucid.cli.common import brain_option, has_terminal, json_option, yes_option
from lucid.cli.output import fail, print_json, say, with_consent
from lucid.model import LucidError
from lucid.workspace.discovery import NoBrainError, find_folder, named_folder
from lucid.workspace.projects import is_in_a_project, is_personal


def open_workbench(given: str | None) -> None:
    try:
        brain, offered = Brain.open(given, quick=True), None
    except NoBrainError as error:
        if not has_terminal():
            raise
        brain, offered = None, error.folder
    if not has_terminal():
        fail("the workbench needs a terminal: `lucid --help` lists the commands")
    from lucid.tui.app import run

    run(None if brain and _is_picker_better(brain, given) else brain, offered)


def _is_picker_better(brain: Brain, given: str | None) -> bool:
    """Return whether this is only the demo that was opened last, or a folder with nothing in it."""
    from lucid.storage.user import state_folder

    chosen = named_folder(given) or Path.cwd().is_relative_to(brain.root)
    workspace = brain.workspace
    if chosen or workspace.is_started:
        return not chosen and brain.root.parent == state_folder().resolve()
    is_personal_folder = is_personal(workspace.home) and bool(brain.facts)
    return workspace.home == Path.home() or not (is_in_a_project(Path.cwd()) or is_personal_folder)


def _show_step(step: str) -> None:
    if sys.stderr.isatty():
        say(f"{step}…")


def _get_model() -> None:
    from lucid.search.model_files import fetch_model, model_missing

    if model_missing():
        try:
            fetch_model()
        except LucidError as error:
            say(f"Lucid will match on words alone: {error}")


@click.command()
@click.option("--reset", is_flag=True, help="Throw the copy away and make a new one.")
@json_option
def demo(reset: bool, as_json: bool) -> None:
    """Open a private copy of the sample brain. Without a terminal, print its folder."""
    from lucid.storage.user import remember_brain

    brain = Brain.demo(reset)
    remember_brain(brain.root)
    _get_model()
    if as_json:
        print_json({"brain": str(brain.root)})
    elif has_terminal():
        open_workbench(str(brain.root))
    else:
        click.echo(brain.root)


@click.command()
@click.argument("folder", required=False, type=click.Path(file_okay=False))
@json_option
def init(folder: str | None, as_json: bool) -> None:
    """Adopt an agent's memory where it is, or make a new brain."""
    from lucid.storage.user import remember_brain

    brain, outcome = Brain.adopt(folder or brain_option(), _show_step)
    remember_brain(brain.root)
    if as_json:
        print_json({"brain": str(brain.root), "rev": outcome.rev, "notes": outcome.notes})
    for line in (outcome.summary, *outcome.notes):
        say(line)
    _get_model()


@click.command()
@yes_option
@json_option
def eject(yes: bool, as_json: bool) -> None:
    """Take Lucid out again: delete its history and files, and leave the agents' as they are."""
    brain = Brain.open(brain_option(), quick=True)
    if not (named_folder(brain_option()) or Path.cwd().is_relative_to(brain.workspace.home)):
        fail(f"this folder has no history: name a brain with --brain, such as {brain.root}")
    deleted = with_consent(brain.eject, yes)
    if as_json:
        print_json({"deleted": list(map(str, deleted))})
    for path in deleted:
        say(f"Deleted {path}")
    say(f"Lucid keeps nothing of {brain.workspace.home} now.")


@click.command()
@click.argument("stores", metavar="[STORE]...", nargs=-1)
def allow(stores: tuple[str, ...]) -> None:
    """Let the brain use outside files that its settings, links or imports name."""
    # Its settings are not read yet, since a link that is not allowed may bar them.
    brain = Brain(*find_folder(brain_option()))
    brain.workspace.list_project()
    opened = brain.allow(*stores)
    for place in opened:
        say(f"Allowed {place}")
    if not opened:
        say("Nothing to allow")


@click.group()
def model() -> None:
    """The embedding model, which lets Lucid match by meaning."""


@model.command()
def fetch() -> None:
    """Download the embedding model (23 MB)."""
    from lucid.search.model_files import fetch_model

    fetch_model()
    say("The model is ready.")


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that completes commands, ids and names in a shell."""
    from click.shell_completion import shell_complete

    shell_complete(context.find_root().command, {}, "lucid", "_LUCID_COMPLETE", f"{shell}_source")
