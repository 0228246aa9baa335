"""Writes that the core may hand back with a question for the person."""

from collections.abc import Callable
from functools import partial

from rich.text import Text

from lucid.changes.display import conflict_change
from lucid.changes.guards import ConflictError, ConsentError
from lucid.changes.writer import Outcome
from lucid.model import LucidError, Proposal
from lucid.tui.dialogs.reader import Confirm
from lucid.tui.diffs import change_blocks
from lucid.tui.jobs import Failed
from lucid.tui.live import LiveBrain
from lucid.tui.paint import BLANK, Block, notice, safe

Insistent = Callable[[bool], Outcome]  # called with True once the person has said yes


def write_with_consent(
    live: LiveBrain,
    work: Insistent,
    done: Callable[[Outcome], None] | None = None,
    failed: Failed | None = None,
    deciding: Proposal | None = None,
) -> None:
    """Ask first if it cannot be undone, or would let private text out."""

    def refused(error: LucidError) -> None:
        if isinstance(error, ConsentError):
            again = partial(live.write, partial(work, True), done, failed, deciding)
            live.shell.open(
                Confirm("This cannot be undone", [safe(f"{error}.")], "go ahead", again)
            )
        else:
            (failed or live.shell.complain)(error)

    live.write(partial(work, False), done, refused, deciding)


def take_back(live: LiveBrain, verb: str, work: Insistent) -> None:
    """Undo, redo or revert. A later edit to the same fact is shown, and asked about."""

    def ask(blocks: list[Block]) -> None:
        again = partial(live.write, partial(work, True))
        live.shell.open(Confirm("It has been changed since", blocks, f"{verb} anyway", again))

    def refused(error: LucidError) -> None:
        if isinstance(error, ConflictError):
            live.shell.jobs.read("conflict", partial(_conflict_blocks, error, verb), ask)
        else:
            live.shell.complain(error)

    live.write(partial(work, False), failed=refused)


def _conflict_blocks(error: ConflictError, verb: str) -> list[Block]:
    return [
        *(notice(conflict.reason) for conflict in error.conflicts),
        Text(f"To {verb} anyway would do this to what is there now:"),
        BLANK,
        *change_blocks(conflict_change(error.conflicts)),
    ]
