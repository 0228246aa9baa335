"""Prints for the commands: results go to stdout, and all else to stderr."""

import json
import os
import sys
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

import click

from lucid.cli.common import has_terminal
from lucid.model import Change, Fact, Snapshot
from lucid.storage.disk import describe_failure
from lucid.storage.metadata import DEFAULTS
from lucid.text.visible import one_line

if TYPE_CHECKING:
    from lucid.changes.display import Line
    from lucid.workspace.locations import Locator
    from lucid.write.writer import Outcome

Result = TypeVar("Result")
_COLOURS = {"+": "green", "-": "red", "~": "yellow", "@": "cyan"}


def say(message: str) -> None:
    click.echo(one_line(message), err=True)


def fail(error: Exception | str) -> NoReturn:
    say(f"lucid: {describe_failure(error) if isinstance(error, OSError) else error}")
    sys.exit(1)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False, indent=2 if sys.stdout.isatty() else None))


def fact_json(fact: Fact, locator: "Locator") -> dict[str, Any]:
    fields = {name: getattr(fact, name) for name in ("id", "store", "text", *DEFAULTS, "context")}
    location = locator.locate(fact)
    return fields | {"file": location.file, "line": location.line, "scope": location.scope}


def print_change(
    change: Change, snapshot: Snapshot | None = None, indent: str = "", err: bool = False
) -> None:
    """Print a change. With a snapshot, each store stands under the name of its file."""
    from lucid.changes.display import lines_of, under_labels

    lines = lines_of(change)
    if text := styled(under_labels(lines, snapshot) if snapshot else lines, indent):
        print_styled(text, err)


def styled(lines: "Iterable[Line]", indent: str = "") -> str:
    """Return the lines of a change in colour, each with its line end."""
    from lucid.changes.display import LOST_CLOSE, LOST_OPEN, Fragment, plain

    texts = []
    for line in lines:
        colour = _COLOURS.get(line.sign)
        spans = []
        for span in line.spans:
            text = f"{LOST_OPEN}{span.text}{LOST_CLOSE}" if span.lost else span.text
            spans.append(Fragment(click.style(text, fg=colour, reverse=span.marked)))
        texts.append(indent + plain(line._replace(spans=spans)).replace("\n", "\n" + indent))
    return "".join(f"{text}\n" for text in texts)


def print_styled(text: str, err: bool = False) -> None:
    """Print text with its colours on a terminal, and without them elsewhere."""
    click.echo(text, nl=False, err=err, color=False if "NO_COLOR" in os.environ else None)


def report(outcome: "Outcome", as_json: bool = False, **more: object) -> None:
    """Print what a write did. `more` adds keys to its JSON."""
    from lucid.changes.diff import fact_edits

    if as_json:
        ids = [edit.fact.id for edit in fact_edits(outcome.change)]
        print_json({"rev": outcome.rev, "summary": outcome.summary, "facts": ids, **more})
    else:
        say(f"{outcome.summary} [{outcome.rev[:8]}]" if outcome.rev else outcome.summary)
    for note in outcome.notes:
        say(note)


def confirm(question: str, refusal: str) -> None:
    """Abort unless the person says yes. With no terminal to ask on, fail with `refusal`."""
    if not has_terminal():
        fail(refusal)
    click.confirm(one_line(question), abort=True, err=True)


def with_consent(write: Callable[[bool], Result], yes: bool) -> Result:
    """Run a write that may not be undoable. Ask where there is a terminal to ask on."""
    from lucid.write.validation import ConsentError

    try:
        return write(yes)
    except ConsentError as error:
        confirm(f"{error}. Go ahead?", f"{error}: pass --yes to go ahead")
        return write(True)


def name_unread_stores(snapshot: Snapshot) -> None:
    """Name the stores that a result lacks, and exit with 1 unless they are only locked."""
    unread = [store for store in snapshot.stores.values() if store.problem]
    for store in unread:
        say(f"lucid: {store.problem}")
    if not all(store.sealed for store in unread):
        sys.exit(1)
