"""Dialogs that ask for one thing: an option from a list, or a line of text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rich.text import Text

from lucid.model import LucidError
from lucid.tui.actions import MOVING_WHILE_TYPING
from lucid.tui.dialogs.dialog import Dialog
from lucid.tui.paint import Block, fitted, matching, notice, safe, safe_line, spread
from lucid.tui.shell import Typed
from lucid.tui.widgets.field import Field
from lucid.tui.widgets.page import TextPanel
from lucid.tui.widgets.rows import Heading, RowList

_MOST_ROWS = 14
_LINES_AROUND_ROWS = 4


@dataclass(frozen=True)
class Option:
    label: str
    pick: Callable[[], object]
    note: str = ""
    preview: Callable[[], object] | None = None  # called when the cursor comes to it


def _draw(option: Option, width: int) -> Text:
    label, note = safe_line(option.label), safe_line(option.note, "muted")
    room = max(width - label.cell_len - 2, width // 3)
    return spread(label, fitted(note, room) if note.cell_len > room else note, width)


class Picker(Dialog):
    """Typing narrows the options. `other` makes one more option out of what was typed."""

    keys = (("enter", "choose"), ("down", "move"), ("escape", "cancel"))
    placeholder = "Type to narrow"

    def __init__(
        self,
        title: str,
        options: Sequence[Option],
        current: str = "",
        other: Callable[[str], Option] | None = None,
        cancelled: Callable[[], object] | None = None,
    ) -> None:
        self._options, self._current = options, current
        self._other, self._cancelled = other, cancelled
        self._field = Field(self.placeholder + (", or a new name" if other else ""))
        self.list = RowList(_draw, lambda option: option.label, self._moved, framed=False)
        super().__init__(title, self._field, self.list)
        self.entry = self._field
        rows = len(options) + 1 if other else len(options)
        self.box.styles.height = min(rows, _MOST_ROWS) + _LINES_AROUND_ROWS

    def on_mount(self) -> None:
        self.list.rows = self._options
        self.list.go_to(self.list.find(self._current) or 0)

    def _moved(self) -> None:
        if (option := self.list.current) and option.preview:
            option.preview()

    async def respond(self, key: str, event: Typed) -> None:
        if key == "enter":
            if option := self.list.current:
                self.shell.close(self)
                option.pick()
        elif key in MOVING_WHILE_TYPING:
            self.list.move_by_key(key)
        else:
            await self._field.take(event)
            found = self._narrowed(self._field.value.strip())
            self.list.show(found or [Heading(Text("Nothing matches.", "muted"))], from_top=True)

    def _narrowed(self, typed: str) -> list[Option]:
        found = matching(typed, self._options, lambda option: f"{option.label} {option.note}")
        found.sort(key=lambda option: not option.label.casefold().startswith(typed.casefold()))
        found.sort(key=lambda option: option.label != typed)
        if self._other and typed and not (found and found[0].label == typed):
            found.append(self._other(typed))
        return found

    def cancel(self) -> None:
        super().cancel()
        if self._cancelled:
            self._cancelled()


class Ask(Dialog):
    """If `then` refuses the answer, the dialog stays and says why."""

    keys = (("enter", "done"), ("escape", "cancel"))

    def __init__(
        self,
        title: str,
        advice: str,
        then: Callable[[str], object],
        value: str = "",
        select: bool = True,
    ) -> None:
        self.entry = self._field = Field(value=value, select=select)
        self._below: Block = safe(advice, "muted")
        self._page = TextPanel(lambda: [self._below], framed=False)
        self._then = then
        super().__init__(title, self._field, self._page)

    async def respond(self, key: str, event: Typed) -> None:
        if key != "enter":
            await self._field.take(event)
            return
        try:
            self._then(self._field.value.strip())
        except LucidError as error:
            self._below = notice(str(error), "bad")
            self._page.redraw()
        else:
            self.shell.close(self)
