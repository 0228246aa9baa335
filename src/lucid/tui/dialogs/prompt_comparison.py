"""Shows two prompts side by side."""

from collections.abc import Callable
from dataclasses import dataclass

from lucid.model import Snapshot
from lucid.tui.dialogs.reader import Reader
from lucid.tui.diffs import side_by_side
from lucid.tui.live import LiveBrain
from lucid.tui.paint import Block


@dataclass(frozen=True)
class PromptSide:
    title: str
    harness: str
    snapshot: Callable[[], Snapshot]  # called in a worker


def compare_prompts(live: LiveBrain, left: PromptSide, right: PromptSide, task: str = "") -> None:
    def built(side: PromptSide) -> tuple[str, str]:
        return side.title, live.brain.context.prompt(side.harness, task, side.snapshot()).text

    def show(blocks: list[Block]) -> None:
        whose = " and ".join(dict.fromkeys((left.harness, right.harness)))
        live.shell.open(Reader(f"The prompt of {whose}", blocks))

    fold = left.harness == right.harness
    live.shell.jobs.read("compare", lambda: side_by_side(built(left), built(right), fold), show)


def then_and_now(live: LiveBrain, title: str, rev: str, task: str = "") -> None:
    then = PromptSide(title, live.harness, lambda: live.brain.snapshot(rev))
    compare_prompts(live, then, PromptSide("Today", live.harness, live.brain.snapshot), task)
