"""Draws a framed, scrolling panel, of which only the lines in sight cost anything."""

import sys
from collections.abc import Sequence

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.geometry import Region, Size
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from lucid.tui.actions import MOVING, action_for
from lucid.tui.paint import fitted

_WHEEL_LINES = 3


class Group(Widget):
    """A container that its children cover. Textual would still draw it under them at each paint."""

    def render_lines(self, crop: Region) -> list[Strip]:
        return []


class Drawn(Widget):
    """A widget that draws all of itself, in the theme's named styles and not the style sheet's."""

    _painted: Sequence[Strip] = ()
    _painted_size: Size | None = None

    def lines(self, width: int, height: int) -> list[Strip]:
        raise NotImplementedError

    def render_lines(self, crop: Region) -> list[Strip]:
        if self._painted_size != self.outer_size:
            size = self.outer_size
            lines = self.lines(size.width, size.height)
            self._painted_size = size
            self._painted = lines + [Strip.blank(size.width)] * (size.height - len(lines))
        return [line.crop(crop.x, crop.right) for line in self._painted[crop.y : crop.bottom]]

    def repaint(self) -> None:
        self._painted_size = None
        self.refresh()

    def strip(self, text: Text) -> Strip:
        return Strip(self.segments(text, self.app.console.get_style("base")))

    def segments(self, text: Text, under: Style) -> list[Segment]:
        """Return one line of text in its styles, which are laid over `under`."""
        console = self.app.console
        if not text.spans:  # Rich would leave out the style of the whole
            return [Segment(text.plain, under + console.get_style(text.style))]
        return [Segment(piece.text, under + piece.style) for piece in text.render(console)]

    def redraw(self) -> None:
        """Forget what was drawn: the content, the size or the theme is new."""
        self.repaint()


class Panel(Drawn):
    """A frame, a scroll bar and the lines in sight. Subclasses give `line_count` and `line_at`.

    It is no `ScrollView`, because of what a key would cost. With one, and with borders from the
    style sheet, a cursor key took 16 ms to paint in place of 6, and a filter key 37 in place of 17.
    """

    class Touched(Message):
        """The mouse chose this panel."""

        def __init__(self, panel: "Panel") -> None:
            super().__init__()
            self.panel = panel

    def __init__(self, framed: bool = True, id: str | None = None) -> None:
        super().__init__(id=id)
        self.top = 0
        self.active = False
        self._framed = framed
        self.frame_width = 1 if framed else 0
        self._title, self._note = Text(), Text()
        self._drawn_size = (0, 0)

    @property
    def rows_in_sight(self) -> int:
        return max(self.outer_size.height - 2 * self.frame_width, 1)

    @property
    def text_width(self) -> int:
        return max(self.outer_size.width - 2 - 2 * self.frame_width, 2)

    def line_count(self, wanted: int) -> int:
        """Return how many lines there are. Past `wanted`, it may stop counting."""
        raise NotImplementedError

    def line_at(self, index: int) -> Strip:
        """Return the line, with a cell of margin on each side."""
        raise NotImplementedError

    def move(self, action: str) -> bool:
        """Carry out an action that moves the cursor or scrolls. Return False for any other."""
        page, far = max(self.rows_in_sight - 1, 1), sys.maxsize // 2
        steps = {"down": 1, "page_down": page, "last": far}
        steps |= {"up": -1, "page_up": -page, "first": -far}
        if action in steps:
            self.step(steps[action])
        return action in steps

    def move_by_key(self, key: str) -> None:
        if action := action_for(MOVING, key):
            self.move(action.name)

    def step(self, lines: int) -> None:
        """Move as the arrow keys do."""
        self.slide(lines)

    def slide(self, lines: int) -> None:
        height, top = self.rows_in_sight, self.top + lines
        self.top = max(0, min(top, self.line_count(top + height) - height))
        self.repaint()

    def slide_half(self, direction: int) -> None:
        self.slide(direction * (self.rows_in_sight // 2))

    def label(self, title: Text, note: Text | None = None) -> None:
        self._title, self._note = title, note or Text()
        self.repaint()

    def lines(self, width: int, height: int) -> list[Strip]:
        if self._drawn_size != (width, height):
            self._drawn_size = (width, height)
            self.redraw()
        console, style = self.app.console, "frame.active" if self.active else "frame"
        base, rows = console.get_style("base"), self.rows_in_sight
        count, blank = self.line_count(self.top + rows + 1), Strip.blank(self.text_width + 2, base)
        body = [
            self.line_at(at) if at < count else blank for at in range(self.top, self.top + rows)
        ]
        side, slider = (Segment(bar, base + console.get_style(style)) for bar in "│┃")
        thumb = self._thumb(count)
        if not self._framed:
            return [
                Strip([*line.crop(0, width - 1), slider], width) if y in thumb else line
                for y, line in enumerate(body)
            ]
        framed = (
            Strip([side, *line, slider if y in thumb else side], width)
            for y, line in enumerate(body)
        )
        bottom = Text(f"╰{'─' * (width - 2)}╯", style)
        return [self.strip(self._top_edge(style, width - 2)), *framed, self.strip(bottom)]

    def _thumb(self, count: int) -> range:
        height = self.rows_in_sight
        if count <= height:
            return range(0)
        size = max(1, height * height // count)
        start = round(self.top / (count - height) * (height - size))
        return range(start, start + size)

    def _top_edge(self, style: str, width: int) -> Text:
        note = Text.assemble(" ", self._note, " ") if self._note else Text()
        room = width - 2 - note.cell_len
        title = Text.assemble(" ", fitted(self._title, min(self._title.cell_len, room - 2)), " ")
        title.style = "title" if self.active else "bold"
        rule = "─" * (room - title.cell_len)
        return Text.assemble(("╭─", style), title, (rule, style), note, ("─╮", style))

    def on_mouse_scroll_down(self) -> None:
        self.slide(_WHEEL_LINES)

    def on_mouse_scroll_up(self) -> None:
        self.slide(-_WHEEL_LINES)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self.post_message(self.Touched(self))
        if event.x == self.outer_size.width - 1:
            self.capture_mouse()
            self.on_mouse_move(event)

    def on_mouse_move(self, event: events.MouseEvent) -> None:
        if self.app.mouse_captured is self:
            height = self.rows_in_sight
            share = (event.y - self.frame_width) / max(height - 1, 1)
            hidden = self.line_count(self.top + 2 * height) - height
            self.slide(round(share * hidden) - self.top)

    def on_mouse_up(self) -> None:
        self.release_mouse()
