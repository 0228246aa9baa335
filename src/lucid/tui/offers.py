"""What Lucid offers to do, and does only on a yes: what follows a write, and erasing."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from lucid.changes.notes import OFFER_RECALL, made_private
from lucid.changes.writer import Outcome
from lucid.model import LucidError
from lucid.tui.dialogs.reader import Confirm
from lucid.tui.live import LiveBrain
from lucid.tui.paint import BLANK, Block, notice, safe

if TYPE_CHECKING:
    from lucid.sync.erasure import Plan


def follow_up(live: LiveBrain, outcome: Outcome) -> None:
    """After any write."""
    if OFFER_RECALL in outcome.notes:
        from lucid.tui.connecting import offer_recall

        offer_recall(live, lambda _: None)  # if it cannot be offered, the note says how to connect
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
