"""What the commands share: the brain, `--json`, and completion of ids and names."""

import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from lucid.brain import Brain
from lucid.model import MAX_REQUEST_BYTES, LucidError
from lucid.storage.checkouts import checkout_of
from lucid.storage.disk import decode
from lucid.workspace.discovery import find_brain, named_folder

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
yes_option = click.option(
    "--yes", is_flag=True, help="Go ahead even if it cannot be undone, or lets private text out."
)


def brain_option() -> str | None:
    """Return the value of `--brain`, if it was given."""
    given: str | None = click.get_current_context().find_root().params.get("brain")
    return given


def open_brain(quick: bool = False) -> Brain:
    """Open the command's brain. If it is not obvious which that is, a write will name it."""
    return _reporting(Brain.open(brain_option(), quick=quick))


def open_served_brain() -> Brain:
    """Open the brain as agents get it: one that has been started, with its declared stores."""
    brain = Brain(find_brain(brain_option()))
    _ = brain.settings
    return _reporting(brain)


def _reporting(brain: Brain) -> Brain:
    click.get_current_context().call_on_close(partial(_say_where, brain, brain_option()))
    return brain


def _is_at_hand(home: Path) -> bool:
    """Return whether the working directory is in the brain, or in the same checkout as it."""
    here = Path.cwd()
    is_inside = here.is_relative_to(home)
    return is_inside and checkout_of(here) in (checkout_of(home), checkout_of(home.parent))


def _say_where(brain: Brain, given: str | None) -> None:
    """Name the brain that was written, and the stores that a command went without."""
    from lucid.cli.output import say

    workspace = brain.workspace
    if workspace.was_written:
        with suppress(LucidError):
            _ = brain.settings  # a sync may have brought new ones
        if not (named_folder(given) or _is_at_hand(workspace.home)):
            say(f"In the brain {workspace.home}")
        for note in brain.writer.take_start_note():
            say(note)
    if sys.exc_info()[1] is None:  # a failure has named its own cause
        for reason in workspace.closed.values():
            say(f"lucid: {reason}")


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def text_argument(text: str) -> str:
    """Return the text itself, or standard input for `-`."""
    if text != "-":
        return text
    data = sys.stdin.buffer.read(MAX_REQUEST_BYTES + 1) if sys.stdin else b""
    if len(data) > MAX_REQUEST_BYTES:
        raise LucidError(f"standard input is over the limit of {MAX_REQUEST_BYTES >> 20} MB")
    return decode(data, "standard input")


Completer = Callable[[click.Context, click.Parameter, str], list["CompletionItem"]]


def completing(options: Callable[[Brain], Iterable[tuple[str, str]]]) -> Completer:
    """Return a shell completer that offers the (value, hint) pairs of `options`."""

    def complete(context: click.Context, _: click.Parameter, typed: str) -> list["CompletionItem"]:
        from click.shell_completion import CompletionItem

        from lucid.text.secrets import mask
        from lucid.text.visible import one_line

        with suppress(LucidError, OSError):
            found = options(Brain.open(context.find_root().params.get("brain"), quick=True))
            return [
                CompletionItem(value, help=one_line(mask(hint))[:60] or None)
                for value, hint in found
                if value.startswith(typed)
            ]
        return []

    return complete


fact_ids = completing(lambda brain: ((fact.id, fact.text) for fact in brain.facts))
store_names = completing(lambda brain: ((name, "") for name in brain.settings.stores))
harness_names = completing(lambda brain: ((name, "") for name in brain.settings.harnesses))
skill_names = completing(lambda brain: ((skill.name, skill.description) for skill in brain.skills))
