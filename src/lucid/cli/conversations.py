"""The commands that read the agents' conversations: `why`, and `search --conversations`."""

from typing import Any

import click

from lucid.brain import Brain
from lucid.cli.common import fact_ids, json_option, open_brain
from lucid.cli.output import print_json, say
from lucid.cli.progress import show_progress
from lucid.conversations.service import Conversations
from lucid.conversations.turns import SPEAKERS, Message, excerpt, heading
from lucid.text.secrets import mask
from lucid.text.visible import one_line, visible

_WORTH_A_COUNT = 20  # files to read


def _updated(brain: Brain) -> Conversations:
    """Return the brain's conversations with all that is new, having named those that are unread."""

    def progress(done: int, total: int) -> None:
        if total >= _WORTH_A_COUNT:
            line = f"Reading conversations: {done:,} of {total:,}"
            show_progress(line if done + 1 < total else "")

    conversations = Conversations(brain.workspace)
    for note in conversations.update(progress):
        say(note)
    return conversations


def _message_json(message: Message) -> dict[str, Any]:
    return {key: value for key, value in message._asdict().items() if key != "id"}


def _print_field(name: str, text: str) -> None:
    click.echo(f"{name:<12}" + visible(text).replace("\n", "\n" + " " * 12))


@click.command()
@click.argument("fact_id", metavar="ID", shell_complete=fact_ids)
@click.option("--conversation", "whole", is_flag=True, help="Print the conversation around it too.")
@json_option
def why(fact_id: str, whole: bool, as_json: bool) -> None:
    """Show which conversation taught a fact, and what the user had just said."""
    brain = open_brain()
    fact = brain.fact(fact_id)
    conversations = _updated(brain)
    origin = conversations.why(fact)
    messages = conversations.around(origin.write) if whole and origin.write else []
    fields = {key: value for key, value in origin._asdict().items() if key != "write"}
    if as_json:
        more = {"conversation": list(map(_message_json, messages))} if whole else {}
        print_json(fields | more)
        return
    click.echo(visible(mask(fact.text)) + "\n")
    for name, value in fields.items():
        if value and not (name == "date" and origin.time):
            _print_field(name, value)
    if not origin.write:
        click.echo(conversations.why_not())
    for message in messages:
        click.echo()
        _print_field(SPEAKERS[message.role] + " <" * (message == origin.write), message.text)


def print_search(brain: Brain, text: str, limit: int, as_json: bool) -> None:
    """Print what was said that holds every word of the text, the newest first."""
    conversations = _updated(brain)
    found = conversations.search(text, limit)
    if as_json:
        print_json(list(map(_message_json, found.messages)))
    for message in () if as_json else found.messages:
        click.echo(one_line(f"{heading(message)} · {message.session}"))
        click.echo(f"  {SPEAKERS[message.role]}: {one_line(excerpt(message.text, text, 200))}")
    if found.has_more:
        say(f"These are the newest {limit}, and there are more: raise --limit, or add a word.")
    elif not found.messages and not conversations.count():
        say(conversations.why_not())
