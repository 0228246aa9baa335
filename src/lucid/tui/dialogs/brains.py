"""Lets a person choose a brain: a recent one, an agent's memory, a new one, or the demo."""

import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from lucid.brain import Brain
from lucid.model import LucidError
from lucid.search.model_files import model_missing
from lucid.storage.project_roots import home_of
from lucid.storage.user import recent_brains
from lucid.tui.dialogs.picker import Ask, Option
from lucid.tui.jobs import child_process
from lucid.tui.live import LiveBrain
from lucid.tui.paint import short_path
from lucid.tui.shell import Shell
from lucid.workspace.discovery import is_brain, memories_on_this_machine
from lucid.write.writer import Outcome

Opened = tuple[Brain, Outcome | None]


def _has_files(root: Path) -> bool:
    """Return whether there is something to look at. Any other folder becomes a new brain."""
    return is_brain(root) or (root.is_dir() and any(root.iterdir()))


def _opened(root: Path) -> Opened:
    return (Brain.open(root, quick=True), None) if _has_files(root) else Brain.adopt(root)


def _fetch_model(live: LiveBrain, tell: Callable[[str], None]) -> None:
    """Fetch the model as `lucid init` does, in a process that ends with the app."""

    async def fetch() -> None:
        async with child_process(
            [sys.executable, "-P", "-m", "lucid", "model", "fetch"]
        ) as process:
            await process.communicate()
        if why := model_missing():
            tell(f"Lucid will match on words alone: {why}.")
        else:
            live.dream_afresh()

    if model_missing() and not os.environ.get("LUCID_MODEL"):
        live.shell.jobs.newest("model", fetch)


def brain_options(
    shell: Shell, offered: Path | None, use: Callable[[Brain], LiveBrain]
) -> list[Option]:
    def start(work: Callable[[], Opened]) -> None:
        def done(opened: Opened) -> None:
            brain, outcome = opened
            live = use(brain)
            if outcome:
                tell = partial(shell.say, f"✓ {outcome.summary}", *outcome.notes)
            else:
                tell = partial(shell.say, f"Opened {short_path(brain.workspace.home)}")
            tell()
            if outcome or not brain.workspace.is_started:
                _fetch_model(live, tell)

        shell.say("Opening…", style="muted")
        shell.jobs.write(work, done)

    def option(label: str, root: Path) -> Option:
        verb = "Open" if _has_files(root) else "Create"
        return Option(f"{verb} {label}", partial(start, partial(_opened, root)), short_path(root))

    def named(folder: str) -> None:
        if not folder:
            raise LucidError("name a folder")
        start(partial(_opened, Path(os.path.expanduser(folder)).absolute()))

    def ask_for_folder() -> None:
        how = "A new folder becomes an empty brain. A project or an agent's memory opens as it is."
        shell.open(Ask("Folder", how, named, "~/brain"))

    labels = {offered: offered.name} if offered else {}
    labels |= {memory.root: memory.label for memory in memories_on_this_machine()}
    labels |= {r: r.name for r in map(home_of, recent_brains()) if is_brain(r) and r not in labels}
    demo = partial(start, lambda: (Brain.demo(), None))
    known = [option(label, root) for root, label in labels.items()]
    trial = Option("Try the demo", demo, "a private copy of a sample brain")
    known.insert(1 if offered else 0, trial)
    return [*known, Option("New brain, or another folder…", ask_for_folder)]
