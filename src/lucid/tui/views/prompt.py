"""The Prompt view shows exactly what a harness is told, what fills it, and what is left out."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

from rich.style import Style
from rich.text import Text
from textual import events
from textual.app import ComposeResult

from lucid.model import LucidError
from lucid.prompt.parts import Prompt
from lucid.storage.disk import encode
from lucid.tui.dialogs.picker import Ask, Option, Picker
from lucid.tui.dialogs.prompt_comparison import PromptSide, compare_prompts, then_and_now
from lucid.tui.dialogs.reader import Confirm
from lucid.tui.live import LiveBrain, Update
from lucid.tui.paint import (
    BLANK,
    Block,
    Blocks,
    advice,
    meter,
    notice,
    safe,
    safe_line,
    short_path,
    spread,
)
from lucid.tui.views import prompt_page as page
from lucid.tui.views.view import View
from lucid.tui.widgets.bar import StatusBar
from lucid.tui.widgets.rows import Heading

_PAUSE_IN_TYPING = 0.12
_COMMITS_OFFERED = 200
_FOR_THE_TASK = "Skills for the task"


@dataclass(frozen=True)
class PromptRow:
    name: str
    lead: Text
    size: Text
    blocks: Blocks
    cost: str = ""  # with its scope, if it is a section


class PromptView(View[PromptRow]):
    title, row_noun = "Prompt", "part of the prompt"
    list_share, widest_list = 0.36, 40
    follows = (Update.STORES, Update.REPO_STATUS)
    placeholder = "Press enter and type a task, to see the skills and facts it brings in"

    def __init__(self, live: LiveBrain) -> None:
        super().__init__(live)
        self._built: page.BuiltPrompt | None = None
        self._problem = ""
        self._harnesses = StatusBar(self._draw_harnesses)
        self._fill = StatusBar(self._draw_fill)

    def compose(self) -> ComposeResult:
        yield self._harnesses
        yield self._fill
        yield from super().compose()

    def _draw_harnesses(self, width: int) -> Text:
        names, chosen = list(self.live.settings.harnesses), self.live.harness
        chips = [safe_line(f" {name} ", "chosen" if name == chosen else "muted") for name in names]
        for name, chip in zip(names, chips, strict=True):
            chip.stylize(Style(meta={"harness": name}))
        end = names.index(chosen) + 1 if names else 0
        start = 0
        while start < end - 1 and sum(chip.cell_len for chip in chips[start:end]) >= width - 10:
            start += 1
        return Text.assemble(("Harness ", "muted"), "…" if start else "", *chips[start:])

    def _draw_fill(self, width: int) -> Text:
        built = self._built
        if built is None:
            return Text()
        size = meter(built.size, page.room_of(built.prompt), 0)
        asides = "".join(f" + {len(section.text):,}" for section in built.prompt.asides)
        numbers = Text.assemble(size, (f"{asides} chars, about {built.tokens:,} tokens", "muted"))
        bar = page.fill_bar(built, width - numbers.cell_len - 1, self.shell.colourless)
        return spread(bar, numbers, width)

    def on_click(self, event: events.Click) -> None:
        if name := event.style.meta.get("harness"):
            self._choose(name)

    def catch_up(self, delay: float = 0) -> None:
        def take(built: page.BuiltPrompt | None, problem: str = "") -> None:
            had_task = self._built and self._built.task
            self._built, self._problem = built, problem
            self._fill.redraw()
            self.relist()
            if built and built.skills and not had_task:  # in the whole prompt they are out of sight
                self.list.select(_FOR_THE_TASK)

        self._harnesses.redraw()
        build = partial(page.build, self.brain, self.live.harness, self.wanted)
        self.shell.jobs.read("prompt", build, take, lambda error: take(None, str(error)), delay)
        if self._built is None:
            self.relist()

    def typed(self) -> None:
        self.catch_up(_PAUSE_IN_TYPING)

    def rows(self) -> Sequence[PromptRow | Heading]:
        self.list.label(Text("What fills it"))
        built = self._built
        if built is None:
            return []
        prompt = built.prompt
        whole = PromptRow(
            "Whole prompt", Text(), _count(built.size), partial(page.whole_blocks, built)
        )
        rows: list[PromptRow | Heading] = [whole, *_unsent_rows(prompt)]
        sections = [*prompt.sections, *prompt.asides]
        for at, swatch in enumerate(page.swatches(sections, self.shell.colourless)):
            section, aside = sections[at], at >= len(prompt.sections)
            size = page.size_of(section)
            text = partial(page.section_blocks, section, aside)
            scope_before = sections[at - 1].scope if at else None
            if section.scope != scope_before:
                rows.append(Heading(Text(section.scope or "", "muted")))
            size = Text("+" if aside else "", "muted") + size
            rows.append(PromptRow(section.title, swatch + " ", size, text, page.cost_of(section)))
        return [*rows, Heading(Text()), *self._absences(built)]

    def _absences(self, built: page.BuiltPrompt) -> Iterable[PromptRow]:
        prompt = built.prompt
        if omissions := prompt.left_out:
            cut = sum(omission.cut for omission in omissions)
            size = Text.assemble(
                (f"{cut:,} cut · " if cut else "", "warning"), _count(len(omissions))
            )
            yield PromptRow("Left out", Text(), size, partial(page.left_out_blocks, omissions))
        if built.task:
            loaded = sum(loaded for _, loaded, _ in built.skills)
            size = Text() if prompt.harness.native else _count(loaded)
            yield PromptRow(_FOR_THE_TASK, Text(), size, partial(page.skills_blocks, built))
        if prompt.notes:
            size = Text(f"{len(prompt.notes)}", "warning")
            yield PromptRow("Notes", Text(), size, partial(page.notes_blocks, built))

    def identify(self, row: PromptRow) -> object:
        return row.name

    def draw(self, row: PromptRow, width: int) -> Text:
        name, room = row.name, width - row.lead.cell_len - row.size.cell_len - 1
        if "/" in name and len(name) > room > 1:  # a path's end tells it from the others
            name = "…" + name[1 - room :]
        return spread(Text.assemble(row.lead, safe_line(name)), row.size, width)

    def describe(self, row: PromptRow) -> Blocks:
        built = self._built
        assert built  # or there would be no row
        self.pane.label(
            safe_line(row.name), safe_line(row.cost or built.prompt.harness.name, "muted")
        )
        warnings = [block for note in built.unseen for block in (notice(note), BLANK)]
        return lambda: chain(warnings, row.blocks())

    def empty(self) -> Iterable[Block]:
        return [notice(self._problem, "bad")] if self._problem else advice("Building the prompt…")

    def relabel(self, action: str, label: str) -> str:
        return {"filter": "", "undo": "", "connect": "connect"}.get(action, label)

    def _choose(self, name: str) -> None:
        self.live.chosen_harness = name
        self.catch_up()

    def do_next(self, step: int = 1) -> None:
        if names := list(self.live.settings.harnesses):
            self._choose(names[(names.index(self.live.harness) + step) % len(names)])

    def do_previous(self) -> None:
        self.do_next(-1)

    def do_task(self) -> None:
        self.do_filter()

    def _exact(self) -> "partial[str]":
        """Return a function that builds the prompt afresh, as the screen may be a key behind."""
        return partial(self.brain.prompt, self.live.harness, self.wanted)

    def do_copy(self) -> None:
        self.shell.jobs.read("copy", self._exact(), partial(self.shell.copy, what="the prompt"))

    def do_save(self) -> None:
        def save(path: Path) -> None:
            done = partial(self.shell.say, f"✓ Saved the prompt as {short_path(path)}")
            self.shell.jobs.write(lambda: _write_privately(path, exact()), lambda _: done())

        def named(name: str) -> None:
            path = Path(os.path.expanduser(name)).absolute()
            if not name or path.is_dir() or not path.parent.is_dir():
                raise LucidError("name a file, in a folder that exists")
            if path.exists():
                question = [safe(f"{short_path(path)} is there already.")]
                self.shell.open(
                    Confirm("Replace the file?", question, "replace", partial(save, path))
                )
            else:
                save(path)

        exact, where = self._exact(), f"In {short_path(Path.cwd())}, unless you give a folder."
        self.shell.open(Ask("Save the prompt as", where, named, f"prompt-{self.live.harness}.md"))

    def do_compare(self) -> None:
        live, task, mine = self.live, self.wanted, self.live.harness

        def beside(other: str) -> None:
            sides = (PromptSide(name, name, self.brain.snapshot) for name in (mine, other))
            compare_prompts(live, next(sides), next(sides), task)

        def options() -> list[Option]:
            others = (name for name in live.settings.harnesses if name != mine)
            found = [Option(name, partial(beside, name), "harness") for name in others]
            for branch in self.brain.branches.list() if self.brain.workspace.repository else ():
                if not branch.current:
                    compare = partial(then_and_now, live, branch.name, branch.rev, task)
                    found.append(Option(branch.name, compare, "branch"))
            for commit in self.brain.history.log(_COMMITS_OFFERED):
                compare = partial(then_and_now, live, commit.date[:10], commit.rev, task)
                found.append(
                    Option(f"{commit.date[:10]} {commit.summary}", compare, commit.rev[:8])
                )
            return found

        def offer(found: list[Option]) -> None:
            self.shell.open(Picker(f"Compare {mine}'s prompt with", found))

        self.shell.jobs.read("compare", options, offer, holds_keys=True)


def _unsent_rows(prompt: Prompt) -> Iterable[PromptRow]:
    for when, title in (("on demand", "On demand"), ("never", "Never arrives")):
        if files := [file for file in prompt.unsent if file.when == when]:
            size = Text(f"{len(files):,}", "warning" if when == "never" else "muted")
            yield PromptRow(title, Text(), size, partial(page.unsent_blocks, files))


def _count(number: int) -> Text:
    return Text(f"{number:,}", "muted")


def _write_privately(path: Path, text: str) -> None:
    """Write a file that only its owner can read, as a prompt may hold private facts."""
    with open(path, "wb", opener=partial(os.open, mode=0o600)) as file:
        file.write(encode(text))
