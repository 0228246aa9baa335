"""What the commands share: the brain, `--json`, and completion of ids and names."""

import sys
from collections.abc import Callable, Iterable
from contextlib import suppress

import click
from click.shell_completion import CompletionItem

from lucid.brain import Brain
from lucid.model import MAX_REQUEST_BYTES, LucidError
from lucid.storage.disk import decode

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
yes_option = click.option("--yes", is_flag=True, help="Go ahead even if it cannot be undone.")


def brain_option() -> str | None:
    given: str | None = click.get_current_context().find_root().params.get("brain")
    return given


def open_brain() -> Brain:
    return Brain.open(brain_option())


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def text_argument(text: str) -> str:
    """The text itself, or standard input for `-`."""
    if text != "-":
        return text
    data = sys.stdin.buffer.read(MAX_REQUEST_BYTES + 1) if sys.stdin else b""
    if len(data) > MAX_REQUEST_BYTES:
        raise LucidError(f"standard input is over the limit of {MAX_REQUEST_BYTES >> 20} MB")
    return decode(data, "standard input")


Completer = Callable[[click.Context, click.Parameter, str], list[CompletionItem]]


def completing(options: Callable[[Brain], Iterable[tuple[str, str]]]) -> Completer:
    def complete(context: click.Context, _: click.Parameter, typed: str) -> list[CompletionItem]:
        from lucid.text.secrets import mask
        from lucid.text.visible import one_line

        with suppress(LucidError, OSError):
            found = options(Brain.open(context.find_root().params.get("brain")))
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
