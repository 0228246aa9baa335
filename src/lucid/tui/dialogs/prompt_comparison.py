"""Two prompts side by side."""

from collections.abc import Callable
from typing import NamedTuple

from lucid.model import Snapshot
from lucid.tui.dialogs.reader import Reader
from lucid.tui.diffs import side_by_side
from lucid.tui.live import LiveBrain
from lucid.tui.paint import Block


class Side(NamedTuple):
    title: str
    harness: str
    snapshot: Callable[[], Snapshot]  # called in a worker


def compare_prompts(live: LiveBrain, left: Side, right: Side, task: str = "") -> None:
    def built(side: Side) -> tuple[str, str]:
        return side.title, live.brain.context.prompt(side.harness, task, side.snapshot()).text

    def show(blocks: list[Block]) -> None:
        whose = " and ".join(dict.fromkeys((left.harness, right.harness)))
        live.shell.open(Reader(f"The prompt of {whose}", blocks))

    fold = left.harness == right.harness
    live.shell.jobs.read("compare", lambda: side_by_side(built(left), built(right), fold), show)


def then_and_now(live: LiveBrain, title: str, rev: str, task: str = "") -> None:
    then = Side(title, live.harness, lambda: live.brain.snapshot(rev))
    compare_prompts(live, then, Side("Today", live.harness, live.brain.snapshot), task)
