"""Asks which scope facts should move to, and says for each who would gain or lose them."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from rich.text import Text

from lucid.model import Fact, LucidError
from lucid.services.scopes import SCOPES, ScopeMove
from lucid.tui.dialogs.reader import Confirm
from lucid.tui.live import LiveBrain
from lucid.tui.paint import BLANK, Block, Hanging, button, safe
from lucid.tui.shell import Typed
from lucid.write.writer import Outcome

_KEYS = "zxc"  # a scope always has the same one


class ScopeDialog(Confirm):
    """It takes the keys that take a choice in Review."""

    def __init__(
        self, title: str, plans: Mapping[str, ScopeMove], move: Callable[[str], None]
    ) -> None:
        blocks: list[Block] = []
        scopes = {key: scope for key, scope in zip(_KEYS, SCOPES, strict=True) if scope in plans}
        for key, scope in scopes.items():
            lead = button(Text.assemble((key, "key"), f"  {scope:<9}"), key)
            blocks += (Hanging(lead, safe(f"{plans[scope].warning}.")), BLANK)
        super().__init__(title, blocks[:-1], "", self.cancel)
        self._scopes, self._move = scopes, move
        self.keys = (*self._scopes.items(), ("escape", "leave it"))
        self.border_subtitle = "esc leave it"

    async def respond(self, key: str, event: Typed) -> None:
        if key in self._scopes:
            self.cancel()
            self._move(self._scopes[key])
        elif key != "y":
            await super().respond(key, event)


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
        live.shell.open(ScopeDialog(title, plans, move))

    live.shell.jobs.read("scopes", plan_all, ask, holds_keys=True)
