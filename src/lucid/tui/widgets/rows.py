"""Shows a list with a cursor, at the same speed for any number of rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from rich.segment import Segment
from rich.text import Text
from textual import events
from textual.strip import Strip

from lucid.tui.paint import fitted, spread
from lucid.tui.widgets.panel import Panel

Row = TypeVar("Row")
_LOOK_AHEAD = 2


@dataclass(frozen=True)
class Heading:
    """A row that the cursor passes over."""

    title: Text
    note: Text = field(default_factory=Text)
    draw: Callable[[Text, Text, int], Text] = spread  # it sets both in a line of some width

    def line(self, width: int) -> Text:
        return self.draw(self.title, self.note, width)


class RowList(Panel, Generic[Row]):
    def __init__(
        self,
        draw: Callable[[Row, int], Text],
        identify: Callable[[Row], object],
        moved: Callable[[], None],
        framed: bool = True,
    ) -> None:
        super().__init__(framed)
        self.rows: Sequence[Row | Heading] = ()
        self.cursor = 0
        self._draw, self._identify, self._moved = draw, identify, moved
        self._drawn: dict[tuple[int, bool], Strip] = {}

    @property
    def current(self) -> Row | None:
        row = self.rows[self.cursor] if self.rows else None
        return None if isinstance(row, Heading) else row

    def show(self, rows: Sequence[Row | Heading], from_top: bool = False) -> None:
        """Show new rows. The cursor stays on its row, or else where that row was."""
        was, self.rows = self.current, rows
        at = None if was is None or from_top else self.find(self._identify(was))
        if from_top or was is None:
            self.top = self.cursor = 0
        elif at is not None and self.top:
            self.top += at - self.cursor
        self.redraw()
        self.go_to(self.cursor if at is None else at)

    def find(self, key: object) -> int | None:
        def holds(row: Row | Heading) -> bool:
            return not isinstance(row, Heading) and self._identify(row) == key

        if self.cursor < len(self.rows) and holds(self.rows[self.cursor]):
            return self.cursor
        return next((at for at, row in enumerate(self.rows) if holds(row)), None)

    def select(self, key: object) -> None:
        if (at := self.find(key)) is not None:
            self.go_to(at)

    def step(self, lines: int) -> None:
        self.go_to(self.cursor + lines, backwards=lines < 0)

    def go_to(self, index: int, backwards: bool = False) -> None:
        index = max(0, min(index, len(self.rows) - 1))
        after, before = range(index, len(self.rows)), range(index, -1, -1)
        ways = (before, after) if backwards else (after, before)
        stops = (at for way in ways for at in way if not isinstance(self.rows[at], Heading))
        self.cursor = next(stops, 0) if self.rows else 0
        self._reveal()
        self._moved()

    def _reveal(self) -> None:
        if self.outer_size.height:
            height = self.rows_in_sight
            ahead = min(_LOOK_AHEAD, (height - 1) // 2)
            top = max(min(self.top, self.cursor - ahead), self.cursor + ahead + 1 - height)
            self.slide(top - self.top)

    def on_resize(self) -> None:
        self._reveal()

    def redraw(self) -> None:
        self._drawn.clear()
        super().redraw()

    def line_count(self, wanted: int) -> int:
        return len(self.rows)

    def line_at(self, index: int) -> Strip:
        chosen = index == self.cursor
        key = (index, chosen)
        if key not in self._drawn:
            if len(self._drawn) > 4 * self.rows_in_sight:
                self._drawn.clear()
            row, width = self.rows[index], self.text_width
            if isinstance(row, Heading):
                self._drawn[key] = self.with_margins(row.line(width), chosen=False)
            else:
                self._drawn[key] = self.with_margins(self._draw(row, width), chosen)
        return self._drawn[key]

    def with_margins(self, line: Text, chosen: bool) -> Strip:
        """Return a line that fills the list's width, with the cursor's bar if it is chosen."""
        style, width = self.app.console.get_style, self.text_width
        under = style("base") + style("cursor") if chosen else style("base")
        bar = Segment("▌" if chosen else " ", under + style("primary"))
        if line.cell_len > width:
            line = fitted(line, width)
        rest = Segment(" " * (width - line.cell_len + 1), under)
        return Strip([bar, *self.segments(line, under), rest], width + 2)

    def row_at(self, y: int) -> int | None:
        """Return the position of the row on a line of the panel, counted from its top."""
        is_inside = 0 <= y < self.rows_in_sight and self.top + y < len(self.rows)
        return self.top + y if is_inside else None

    def on_click(self, event: events.Click) -> None:
        is_on_bar = event.x >= self.outer_size.width - 1
        index = None if is_on_bar else self.row_at(event.y - self.frame_width)
        if index is not None and not isinstance(self.rows[index], Heading):
            if event.chain == 1:
                self.cursor = index  # not scrolled, so that a second click finds the same row
                self.repaint()
                self._moved()
            if event.chain == 2 or not self._framed:
                self.app.simulate_key("enter")
