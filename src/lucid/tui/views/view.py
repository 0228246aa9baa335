"""Holds what the views share: a list on the left, and a pane that follows its cursor."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain
from typing import ClassVar, Generic

from rich.text import Text
from textual.app import ComposeResult

from lucid.model import Fact, FactEdit, LucidError
from lucid.tui.actions import LEAVING, MOVING_WHILE_TYPING
from lucid.tui.live import LiveBrain, Update
from lucid.tui.paint import BLANK, Block, Blocks, advice, notice
from lucid.tui.shell import Typed, key_of
from lucid.tui.widgets.field import Field
from lucid.tui.widgets.page import TextPanel
from lucid.tui.widgets.panel import Group, Panel
from lucid.tui.widgets.rows import Heading, Row, RowList


class View(Group, Generic[Row]):
    title: ClassVar[str]
    follows: ClassVar[tuple[Update, ...]]  # the updates that change its rows
    placeholder: ClassVar[str] = "Filter"
    row_noun: ClassVar[str]
    list_share: ClassVar[float]  # of the screen's width
    widest_list: ClassVar[int]

    def __init__(self, live: LiveBrain) -> None:
        super().__init__()
        self.live, self.brain, self.shell = live, live.brain, live.shell
        self.list = self.new_list()
        self.pane = TextPanel()
        self.field = Field(self.placeholder)
        self.typing = False
        self.list.active = True
        self._prepared: dict[object, Sequence[Block]] = {}  # by `later`, for one row

    def new_list(self) -> RowList[Row]:
        return RowList(self.draw, self.identify, self.follow)

    def compose(self) -> ComposeResult:
        yield self.field
        with Group(id="panels"):
            yield self.list
            yield self.pane

    def on_mount(self) -> None:
        View.on_resize(self)  # so that the first layout has the list at its width

    def on_resize(self) -> None:
        self.list.styles.width = min(round(self.app.size.width * self.list_share), self.widest_list)

    def rows(self) -> Sequence[Row | Heading]:
        raise NotImplementedError

    def draw(self, row: Row, width: int) -> Text:
        raise NotImplementedError

    def identify(self, row: Row) -> object:
        """Return a key that stays the same while the row is edited or moved."""
        raise NotImplementedError

    def describe(self, row: Row) -> Blocks:
        """Label the pane, and return its content."""
        raise NotImplementedError

    def edits_of(self, row: Row) -> Sequence[FactEdit]:
        """Return the edits that a conversation may have made for the row. It runs in a worker."""
        return ()

    def empty(self) -> Iterable[Block]:
        """Return what to do next, when there is no row."""
        raise NotImplementedError

    def relabel(self, action: str, label: str) -> str:
        """Return the footer's word for an action just now, or "" to leave it out."""
        return label

    @property
    def wanted(self) -> str:
        """Return the text of the filter."""
        return self.field.value.strip()

    @property
    def row(self) -> Row:
        row = self.list.current
        if row is None:
            raise LucidError(f"there is no {self.row_noun} under the cursor")
        return row

    @property
    def fact(self) -> Fact:
        """Return the fact that the cursor is on."""
        raise LucidError("there is no fact under the cursor")

    def reopen(self) -> None:
        """Prepare to be shown again, after the brain has changed."""

    def catch_up(self) -> None:
        """Show the brain as it is now."""
        self.relist()

    def relist(self, from_top: bool = False) -> None:
        self.list.show(self.rows(), from_top)

    def follow(self) -> None:
        """Show the row under the cursor in the pane."""
        row = self.list.current
        subject = (self.title, row is not None and self.identify(row))
        self.live.origins.follow(subject, tuple if row is None else partial(self.edits_of, row))
        if row is None:
            self.pane.label(Text(self.title))
            self.pane.show(self.empty)
        else:
            self.pane.show(self.describe(row), self.identify(row))
        self.shell.keys_changed()

    def move(self, action: str) -> bool:
        panel = self.list if self.list.active else self.pane
        return panel.move(action)

    async def type(self, event: Typed) -> None:
        key, before = key_of(event), self.wanted
        if key in (*LEAVING, "enter", "tab"):
            self.set_typing(False)
            if key in LEAVING:
                self.clear_field()
        elif key in MOVING_WHILE_TYPING:
            self.list.move_by_key(key)
        else:
            await self.field.take(event)
            if self.wanted != before:
                self.typed()

    def typed(self) -> None:
        self.relist(from_top=True)

    def set_typing(self, typing: bool) -> None:
        self.typing = typing
        self.field.set_class(typing or bool(self.wanted), "in-use")
        self.screen.set_focus(self.field if typing else None, scroll_visible=False)
        self.shell.keys_changed()

    def clear_field(self) -> None:
        self.field.value = ""
        self.field.remove_class("in-use")
        self.catch_up()

    def activate(self, panel: Panel) -> None:
        for each in (self.list, self.pane):
            each.active = each is panel
            each.repaint()
        if panel is self.list:
            self.remove_class("zoomed")
        self.shell.keys_changed()

    def on_panel_touched(self, message: Panel.Touched) -> None:
        self.activate(message.panel)
        if self.typing:
            self.set_typing(False)

    def on_descendant_focus(self) -> None:
        if self.field.has_focus and not self.typing:
            self.do_filter()

    def do_filter(self) -> None:
        self.activate(self.list)
        self.set_typing(True)

    def do_pane(self) -> None:
        self.activate(self.pane if self.list.active else self.list)

    def do_zoom(self) -> None:
        self.toggle_class("zoomed")
        self.activate(self.pane if self.has_class("zoomed") else self.list)

    def do_pane_down(self) -> None:
        self.pane.slide_half(1)

    def do_pane_up(self) -> None:
        self.pane.slide_half(-1)

    def do_back(self) -> None:
        if self.pane.active:
            self.activate(self.list)
        elif self.wanted:
            self.clear_field()

    def no_match(self) -> list[Block]:
        return advice(f"No {self.row_noun} matches.", ("escape", "Clear the filter"))

    def later(
        self,
        row: Row,
        prepare: Callable[[], Sequence[Block]],
        first: Blocks = tuple,
        delay: float = 0,
    ) -> Blocks:
        """Return `first` as the pane's content, and add what `prepare` makes in a worker."""
        subject, origins = self.identify(row), self.live.origins

        def deliver(blocks: Sequence[Block]) -> None:
            now = self.list.current
            if now is not None and self.identify(now) == subject:
                self._prepared = {subject: blocks}
                self.pane.show(partial(_joined, first, origins.blocks, blocks), subject)

        def failed(error: LucidError) -> None:
            deliver([notice(str(error), "bad")])

        self.shell.jobs.read("pane", prepare, deliver, failed, delay)
        # What was there stays until the new is ready, so that a refresh keeps the scroll position.
        return partial(_joined, first, origins.blocks, self._prepared.get(subject, ()))


def _joined(first: Blocks, origins: Blocks, rest: Sequence[Block]) -> Iterable[Block]:
    told = list(origins())
    # The blank line that sets them off goes where `rest` has none of its own.
    if told and rest and rest[0] is not BLANK:
        told = [*told[1:], BLANK]
    return chain(first(), told, rest)
