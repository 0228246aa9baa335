"""Lets a person create, compare, switch, merge and drop branches, and sync."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from rich.text import Text

from lucid.text.visible import ago
from lucid.tui.dialogs.confirmations import write_with_consent
from lucid.tui.dialogs.picker import Ask, Option, Picker
from lucid.tui.dialogs.prompt_comparison import then_and_now
from lucid.tui.dialogs.reader import Reader
from lucid.tui.diffs import change_blocks
from lucid.tui.live import LiveBrain
from lucid.tui.paint import Block
from lucid.write.writer import Outcome

if TYPE_CHECKING:
    from lucid.sync.branches import Branch


def choose_branch(live: LiveBrain) -> None:
    def new(name: str) -> Option:
        create = partial(live.write, lambda: live.brain.branches.create(name))
        return Option(name, create, "create it, and switch to it")

    def offer(branches: "list[Branch]") -> None:
        options = [Option(b.name, partial(_act_on, live, b), _standing(b)) for b in branches]
        live.shell.open(Picker("Branches", options, other=new))

    live.shell.jobs.read("branches", lambda: live.brain.branches.list(), offer, holds_keys=True)


def _standing(branch: "Branch") -> str:
    if branch.current:
        return "agents read this one"
    return f"{branch.ahead:,} ahead, {branch.behind:,} behind, {ago(branch.date)}"


def _act_on(live: LiveBrain, branch: "Branch") -> None:
    branches, name = live.brain.branches, branch.name
    if branch.current:
        live.shell.say(
            f"You are on {name}. Press b and type a new name to branch off.", style="muted"
        )
        return

    def writing(work: Callable[[str], Outcome]) -> Callable[[], None]:
        return partial(live.write, partial(work, name))

    def differences() -> list[Block]:
        blocks = change_blocks(branches.compare(name), "`lucid branch` prints it all.")
        return blocks or [Text("They hold the same.", "good")]

    def show(blocks: list[Block]) -> None:
        live.shell.open(Reader(f"From here to {name}", blocks))

    options = [
        Option("Compare facts", partial(live.shell.jobs.read, "compare", differences, show)),
        Option("Compare prompts", partial(then_and_now, live, name, branch.rev), live.harness),
        Option("Switch to it", writing(branches.switch), "agents then read it"),
        Option("Merge it into this branch", writing(branches.merge)),
        Option("Drop it", writing(branches.drop), "Review offers back what agents learned"),
    ]
    live.shell.open(Picker(f"Branch {name}", options))


def sync(live: LiveBrain) -> None:
    def start(remote: str | None) -> None:
        write_with_consent(live, partial(live.brain.remote.sync, remote or None))

    def ask_if_new(upstream: str | None) -> None:
        if upstream:
            start(None)
        else:
            how = "A git remote's name, URL or path. It is asked for only once."
            live.shell.open(Ask("Sync with", how, start))

    live.shell.jobs.read("sync", lambda: live.brain.remote.upstream(), ask_if_new, holds_keys=True)
