"""Runs the writes that may need a yes: those that erase, expose, or overrule a later edit."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from rich.text import Text

from lucid.changes.display import conflict_change
from lucid.model import Fact, LucidError, Proposal, Skill
from lucid.tui.dialogs.reader import Confirm
from lucid.tui.diffs import change_blocks
from lucid.tui.jobs import Failed
from lucid.tui.live import LiveBrain
from lucid.tui.paint import BLANK, Block, notice, safe, sentence
from lucid.write.notes import made_private
from lucid.write.validation import ConflictError, ConsentError
from lucid.write.writer import Outcome

if TYPE_CHECKING:
    from lucid.erase.forget import Plan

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
            (failed or live.shell.show_error)(error)

    live.write(partial(work, False), done, refused, deciding)


def offer_move_to_skill(
    live: LiveBrain, facts: Sequence[Fact], done: Callable[[Outcome], None], skill: Skill
) -> None:
    """Show what moving the facts into the skill does, and who would read them. Then ask."""
    edits = live.brain.edits

    def preview() -> list[Block]:
        move = edits.skill_move(facts, skill)
        told = [safe(f"It leaves the prompt. An agent gets it only when it loads {skill.name}.")]
        warnings = [notice(f"{sentence(move.warning)}.")] if move.warning else []
        if any(fact.protected for fact in facts):
            warnings.append(notice("A rule or a pinned fact would no longer hold at all times."))
        return [*told, *warnings, BLANK, *change_blocks(move.change)]

    def ask(blocks: list[Block]) -> None:
        write = partial(live.write, partial(edits.move_to_skill, facts, skill, True), done)
        live.shell.open(Confirm(f"Move into {skill.name}?", blocks, "move", write))

    live.shell.jobs.read("skill", preview, ask, holds_keys=True)


def take_back(live: LiveBrain, verb: str, work: Insistent) -> None:
    """Undo, redo or revert. A later edit to the same fact is shown, and asked about."""

    def ask(blocks: list[Block]) -> None:
        again = partial(live.write, partial(work, True))
        live.shell.open(Confirm("It has been changed since", blocks, f"{verb} anyway", again))

    def refused(error: LucidError) -> None:
        if isinstance(error, ConflictError):
            live.shell.jobs.read("conflict", partial(_conflict_blocks, error, verb), ask)
        else:
            live.shell.show_error(error)

    live.write(partial(work, False), failed=refused)


def _conflict_blocks(error: ConflictError, verb: str) -> list[Block]:
    return [
        *(notice(conflict.reason) for conflict in error.conflicts),
        Text(f"To {verb} anyway would do this to what is there now:"),
        BLANK,
        *change_blocks(conflict_change(error.conflicts)),
    ]


def follow_up(live: LiveBrain, outcome: Outcome) -> None:
    """Offer what a write calls for: to connect a harness, or to erase a plain history."""
    if outcome.notes:
        from lucid.tui.dialogs.connect import offer_connection

        offer_connection(live, outcome.notes)
    if ids := [now.id for _, now in made_private(outcome.change, live.settings)]:
        _offer_to_erase_plain(live, ids)


def _plan_blocks(plans: "Sequence[Plan]") -> list[Block]:
    lines = dict.fromkeys(line for plan in plans for line in plan.lines)
    beyond = dict.fromkeys(line for plan in plans for line in plan.unreachable)
    return [*map(safe, lines), BLANK, *map(notice, beyond), notice("It cannot be undone.", "bad")]


def _erase(live: LiveBrain, fact_id: str, plain_only: bool = False) -> None:
    live.dreamer.cancel()  # its process holds the text, and writes caches
    live.write(partial(live.brain.eraser.forget, fact_id, plain_only))


def offer_to_forget(live: LiveBrain, fact_id: str) -> None:
    def ask(plan: "Plan") -> None:
        erase = partial(_erase, live, fact_id)
        live.shell.open(Confirm("Erase this fact for good?", _plan_blocks([plan]), "erase", erase))

    live.shell.jobs.read("forget", lambda: live.brain.eraser.plan(fact_id), ask, holds_keys=True)


def _offer_to_erase_plain(live: LiveBrain, ids: list[str]) -> None:
    def planned() -> "dict[str, Plan]":
        plans = {}
        for fact_id in ids:
            with suppress(LucidError):  # git never held it
                plans[fact_id] = live.brain.eraser.plan(fact_id, plain_only=True)
        return {fact_id: plan for fact_id, plan in plans.items() if plan.commits}

    def ask(plans: "dict[str, Plan]") -> None:
        def erase() -> None:
            for fact_id in plans:
                _erase(live, fact_id, plain_only=True)

        if plans:
            why = safe("It is encrypted now, but git still holds it in the clear.", "bold")
            blocks = [why, BLANK, *_plan_blocks(list(plans.values()))]
            live.shell.open(Confirm("Erase its plain history?", blocks, "erase", erase))

    live.shell.jobs.read("forget", planned, ask, holds_keys=True)
