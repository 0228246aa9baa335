"""Shows a list whose rows wrap. Only the rows near the screen are ever laid out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import chain, repeat

from rich.console import Console
from rich.text import Text
from textual.strip import Strip

from lucid.tui.paint import BLANK, fitted
from lucid.tui.widgets.rows import Heading, Row, RowList

_FEWEST_ROWS_IN_SIGHT = 5


@dataclass
class Wrapped:
    """A row's text, which wraps clear of its lead. It keeps its lines, to be shown again."""

    lead: Text
    body: Text
    most_lines: int | None = None
    _lines: dict[tuple[int, int], list[Text]] = field(default_factory=dict)

    def lines(self, console: Console, width: int, most: int) -> list[Text]:
        """Return at most that many lines of that width."""
        if (width, most) not in self._lines:
            lines = self._wrap(console, max(width - self.lead.cell_len, 2), most)
            leads = chain([self.lead], repeat(Text(" " * self.lead.cell_len)))
            self._lines[width, most] = list(map(Text.assemble, leads, lines))
        return self._lines[width, most]

    def _wrap(self, console: Console, room: int, most: int) -> list[Text]:
        body = self.body
        if most == 1 or (body.cell_len <= room and "\n" not in body.plain):
            return [Text(body.plain.replace("\n", " "), body.style, spans=body.spans)]
        lines = list(body[: room * (most + 1)].wrap(console, room))
        if len(lines) > most:
            lines[most - 1].rstrip()
            lines[most - 1 :] = [fitted(lines[most - 1] + Text(" …", "muted"), room)]
        return lines


class WrappedList(RowList[Row]):
    """`top` counts rows here, so the lines in sight are numbered from it."""

    def __init__(
        self,
        draw: Callable[[Row, int], Wrapped],
        identify: Callable[[Row], object],
        moved: Callable[[], None],
    ) -> None:
        super().__init__(lambda row, width: draw(row, width).body, identify, moved)
        self.wraps = True
        self.sought: Sequence[str] = ()  # the words to underline
        self._draw_wrapped = draw
        self._laid_out: dict[int, list[Text]] = {}
        self._strips: dict[tuple[int, int, bool], Strip] = {}
        self._laid_out_for = (0, 0)
        self._window: list[tuple[int, int]] = []  # the row of each line in sight, and its line

    def redraw(self) -> None:
        self._laid_out.clear()
        self._strips.clear()
        super().redraw()

    def _lines_of(self, index: int) -> list[Text]:
        size = (self.text_width, self.rows_in_sight)
        if size != self._laid_out_for or len(self._laid_out) > 8 * self.rows_in_sight:
            self._laid_out_for, self._laid_out, self._strips = size, {}, {}
        if index not in self._laid_out:
            self._laid_out[index] = self._wrap(self.rows[index], self.text_width)
        return self._laid_out[index]

    def _wrap(self, row: Row | Heading, width: int) -> list[Text]:
        if isinstance(row, Heading):
            return [row.line(width)]
        wrapped = self._draw_wrapped(row, width)
        # A list that is short enough to be seen whole can give each row more.
        share = max(self.rows_in_sight // min(len(self.rows), _FEWEST_ROWS_IN_SIGHT), 1)
        most = min(wrapped.most_lines or share, share) if self.wraps else 1
        return wrapped.lines(self.app.console, width, most)

    def _top_ending_at(self, last: int) -> int:
        """Return the first row of the fullest screen that shows all of the row `last`."""
        room, top = self.rows_in_sight - len(self._lines_of(last)), last
        while top > 0 and (room := room - len(self._lines_of(top - 1))) >= 0:
            top -= 1
        return top

    def _last_top(self, near: int) -> int:
        """Return how far the list can scroll. It is only an estimate while that is far off."""
        if len(self.rows) - near > 2 * self.rows_in_sight:
            return len(self.rows) - self.rows_in_sight
        return self._top_ending_at(len(self.rows) - 1) if self.rows else 0

    def slide(self, lines: int) -> None:
        top = max(0, min(self.top + lines, len(self.rows) - 1))
        self.top = min(top, self._last_top(top)) if top else 0
        self.repaint()

    def _reveal(self) -> None:
        if self.outer_size.height and self.rows:
            above = self.cursor
            while above > 0 and isinstance(self.rows[above - 1], Heading):
                above -= 1
            lowest = self._top_ending_at(min(self.cursor + 1, len(self.rows) - 1))
            top = max(min(self.top, above, self.cursor - 1), min(lowest, self.cursor))
            self.slide(top - self.top)

    def move(self, action: str) -> bool:
        """Move as any list does, but take a page to be the rows in sight, and not the lines."""
        if action == "page_down" and self._window:
            self.go_to(self.cursor + max(self._window[-1][0] - self._window[0][0], 1))
        elif action == "page_up" and self.rows:
            self.go_to(min(self._top_ending_at(self.cursor), self.cursor - 1), backwards=True)
        else:
            return super().move(action)
        return True

    def line_count(self, wanted: int) -> int:
        window: list[tuple[int, int]] = []
        for index in range(self.top, len(self.rows)):
            window += ((index, line) for line in range(len(self._lines_of(index))))
            if len(window) >= self.rows_in_sight:
                break
        self._window = window[: self.rows_in_sight]
        return max(self._last_top(self.top), self.top) + self.rows_in_sight

    def row_at(self, y: int) -> int | None:
        return self._window[y][0] if 0 <= y < len(self._window) else None

    def line_at(self, index: int) -> Strip:
        if index - self.top >= len(self._window):
            return self.with_margins(BLANK, chosen=False)
        row, line = self._window[index - self.top]
        text = self._lines_of(row)[line]
        is_heading = isinstance(self.rows[row], Heading)
        chosen = row == self.cursor and not is_heading
        key = (row, line, chosen)
        if key not in self._strips:
            if self.sought and not is_heading:
                text = text.copy()
                text.highlight_words(self.sought, "underline", case_sensitive=False)
            self._strips[key] = self.with_margins(text, chosen)
        return self._strips[key]
