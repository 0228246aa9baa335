"""Dialogs that compare memories, and fix a fact in each one that holds it."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from rich.text import Text

from lucid.model import Fact, LucidError
from lucid.text.credentials import masked_text
from lucid.tui.dialogs.dialog import Dialog
from lucid.tui.dialogs.editor import Editor
from lucid.tui.dialogs.reader import Confirm
from lucid.tui.live import LiveBrain
from lucid.tui.paint import BLANK, Block, field, notice, rule, safe, safe_line, short_path, spread
from lucid.tui.shell import Typed
from lucid.tui.widgets.page import TextPanel
from lucid.tui.widgets.rows import Heading, RowList
from lucid.upkeep.profiles import Holding, MemoryComparison, holders_of, names_of
from lucid.write.writer import Outcome


class _Row(NamedTuple):
    holdings: Sequence[Holding]
    rival: Sequence[Holding] = ()  # the wording that differs from it
    sign: str = ""

    @property
    def fact(self) -> Fact:
        return self.holdings[0].fact


def compare_memories(live: LiveBrain, names: Sequence[str], fixed: Callable[[], None]) -> None:
    """Compare the open memory with the named ones, or with those of its kind."""

    def show(comparison: MemoryComparison) -> None:
        live.shell.messages.clear()
        live.shell.open(ComparisonDialog(live, names, comparison, fixed))

    live.shell.say("Comparing…", style="muted")
    live.shell.jobs.read(
        "compare", lambda: live.brain.memories.compare(names), show, holds_keys=True
    )


def _rows(comparison: MemoryComparison) -> Iterator[_Row | Heading]:
    def heading(title: str, count: int) -> Heading:
        return Heading(safe_line(title, "title"), Text(f"{count:,}", "muted"))

    for memory, why in comparison.unread.items():
        yield Heading(safe_line(f"{memory.label}: {why}", "bad"))
    yield heading("Worded differently", len(comparison.differing))
    for one, other in comparison.differing:
        yield from (_Row(one, other, "┌ "), _Row(other, one, "└ "))
    yield heading("Shared", len(comparison.shared))
    yield from map(_Row, comparison.shared)
    for memory in comparison.memories:
        own = [_Row([holding]) for holding in comparison.only if holding.memory == memory]
        yield heading(f"Only in {memory.label}", len(own))
        yield from own


class ComparisonDialog(Dialog):
    keys = (("e", "edit in each"), ("d", "delete in each"), ("down", "move"), ("escape", "close"))

    def __init__(
        self,
        live: LiveBrain,
        names: Sequence[str],
        comparison: MemoryComparison,
        fixed: Callable[[], None],
    ) -> None:
        self._live, self._names, self._fixed = live, names, fixed
        self._comparison = comparison
        self.list: RowList[_Row] = RowList(_draw, lambda row: row.holdings[0], self._moved, False)
        self._pane = TextPanel(framed=False)
        super().__init__(f"Compare {names_of(comparison.memories)}", self.list, self._pane)

    def on_mount(self) -> None:
        self._show(self._comparison)

    def _show(self, comparison: MemoryComparison) -> None:
        if self in self.shell.dialogs:
            self.list.show(list(_rows(comparison)))

    def _moved(self) -> None:
        row = self.list.current
        self._pane.show(partial(_row_blocks, row) if row else tuple, row)

    async def respond(self, key: str, event: Typed) -> None:
        row, memories = self.list.current, self._live.brain.memories
        if key == "q":
            self.cancel()
        elif row and key in ("e", "d", "delete"):
            offer = self._offer_edit if key == "e" else self._offer_removal
            self.shell.jobs.read(
                "holders", lambda: memories.holders(row.fact), offer, holds_keys=True
            )
        elif key in ("ctrl+d", "ctrl+u"):
            self._pane.slide_half(1 if key == "ctrl+d" else -1)
        else:
            self.list.move_by_key(key)

    def _offer_edit(self, holdings: list[Holding]) -> None:
        self.shell.open(FixEditor(self._live, _some(holdings), self._compare_again))

    def _offer_removal(self, holdings: list[Holding]) -> None:
        blocks = [safe(masked_text(_some(holdings)[0].fact)), BLANK, *_where(holdings)]
        work = partial(_fix, self._live, holdings, None)
        remove = partial(self._live.write, work, self._compare_again)
        self.shell.open(Confirm("Delete it in each of these?", blocks, "delete", remove))

    def _compare_again(self, _: Outcome) -> None:
        self._fixed()
        compare = partial(self._live.brain.memories.compare, self._names)
        self.shell.jobs.read("compare", compare, self._show, holds_keys=True)


class FixEditor(Editor):
    takes_consent = False

    def __init__(
        self, live: LiveBrain, holdings: list[Holding], saved: Callable[[Outcome], None]
    ) -> None:
        self._holdings, self._then = holdings, saved
        super().__init__(live, "Edit it in each of these", holdings[0].fact.text)

    def measure(self, text: str) -> Sequence[Block]:
        return list(_where(self._holdings))

    def store(self, text: str, confirmed: bool) -> Outcome:
        return _fix(self.live, self._holdings, text)

    def saved(self, outcome: Outcome) -> None:
        self._then(outcome)


def _some(holdings: list[Holding]) -> list[Holding]:
    if not holdings:
        raise LucidError("the fact has changed since it was compared")
    return holdings


def _fix(live: LiveBrain, holdings: list[Holding], text: str | None) -> Outcome:
    """Apply the fix, and sum up its commits as one outcome. Raise LucidError if there is none."""
    results = live.brain.memories.fix(holdings, text)
    refusals = [f"Not in {each.memory.label}: {each.problem}" for each in results if each.problem]
    outcomes = {each.memory: each.outcome for each in results if each.outcome}
    if not outcomes:
        raise LucidError("; ".join(refusals))
    first = next(iter(outcomes.values()))
    summary = f"{'Deleted' if text is None else 'Edited'} in {names_of(list(outcomes))}"
    return first._replace(summary=summary, notes=tuple(refusals), change=()) if first.rev else first


def _where(holdings: Sequence[Holding]) -> Iterator[Block]:
    for memory in holders_of(holdings):
        stores = ", ".join(each.fact.store for each in holdings if each.memory == memory)
        yield field("in", f"{memory.label}, {stores} ({short_path(memory.folder)})", 3)
    yield from (BLANK, Text("Each gets a commit of its own, which u undoes there.", "muted"))


def _draw(row: _Row, width: int) -> Text:
    holders = holders_of(row.holdings)
    note = safe_line(names_of(holders) if row.rival or len(holders) > 1 else "", "muted")
    note.truncate(width // 3, overflow="ellipsis")
    return spread(Text.assemble((row.sign, "muted"), safe_line(masked_text(row.fact))), note, width)


def _row_blocks(row: _Row) -> Iterator[Block]:
    for holdings in filter(None, (row.holdings, row.rival)):
        fact = holdings[0].fact
        yield rule(" › ".join((names_of(holders_of(holdings)), *fact.context)))
        yield safe(masked_text(fact))
    if row.rival:
        yield notice("They are only alike: each may be right for its own memory.", "muted")
