"""Asks which scope facts should move to, and says for each who would gain or lose them."""

from collections.abc import Callable, Sequence
from functools import partial

from rich.text import Text

from lucid.model import Fact, LucidError
from lucid.services.scopes import SCOPES, ScopeMove
from lucid.tui.dialogs.reader import Answer, Question
from lucid.tui.live import LiveBrain
from lucid.tui.paint import BLANK, Block, Hanging, button, safe
from lucid.write.writer import Outcome

_KEYS = "zxc"  # as for a choice in Review; a scope always has the same one


def offer_scopes(
    live: LiveBrain, facts: Sequence[Fact], title: str, done: Callable[[Outcome], None]
) -> None:
    """Work out a move to each scope that can take the facts, and let the person choose."""

    def plan_all() -> dict[str, ScopeMove]:
        plans, refusals = {}, []
        for scope in SCOPES:
            try:
                plans[str(scope)] = live.brain.scopes.plan(facts, scope)
            except LucidError as error:
                refusals.append(error)
        if not plans:
            raise refusals[0]
        return plans

    def move(scope: str) -> None:
        live.write(partial(live.brain.scopes.move, facts, scope, confirmed=True), done)

    def ask(plans: dict[str, ScopeMove]) -> None:
        blocks: list[Block] = []
        answers = {}
        for key, scope in zip(_KEYS, SCOPES, strict=True):
            if scope in plans:
                lead = button(Text.assemble((key, "key"), f"  {scope:<9}"), key)
                blocks += (Hanging(lead, safe(f"{plans[scope].warning}.")), BLANK)
                answers[key] = Answer(scope, partial(move, scope))
        live.shell.open(Question(title, blocks[:-1], answers, "escape"))

    live.shell.jobs.read("scopes", plan_all, ask, holds_keys=True)
