"""A framed, scrolling panel that draws only the lines in sight."""

from rich.segment import Segment
from rich.text import Text
from textual import events
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from lucid.tui.paint import fitted

_WHEEL_LINES = 3


class Drawn(Widget):
    """A widget that draws its own lines, in the theme's named styles."""

    def strip(self, text: Text) -> Strip:
        console = self.app.console
        segments = Text.assemble(text).render(console)
        return Strip(Segment.apply_style(segments, console.get_style("base")))

    def redraw(self) -> None:
        """Forget what was drawn: the content, the width or the theme is new."""
        self.refresh()


class Panel(Drawn):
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
        self._title, self._note = Text(), Text()
        self._drawn_width = 0

    @property
    def rows_in_sight(self) -> int:
        return max(self.size.height - 2 * self._framed, 1)

    @property
    def text_width(self) -> int:
        return max(self.size.width - 2 - 2 * self._framed, 2)

    def line_count(self, wanted: int) -> int:
        """How many lines there are; it need only be exact if that is under `wanted`."""
        raise NotImplementedError

    def line_at(self, index: int) -> Strip:
        """The line, and a cell of margin on each side."""
        raise NotImplementedError

    def step(self, lines: int) -> None:
        """What the arrow keys do."""
        self.slide(lines)

    def slide(self, lines: int) -> None:
        height, top = self.rows_in_sight, self.top + lines
        self.top = max(0, min(top, self.line_count(top + height) - height))
        self.refresh()

    def label(self, title: Text, note: Text | None = None) -> None:
        self._title, self._note = title, note or Text()
        self.refresh()

    def render_line(self, y: int) -> Strip:
        if self._drawn_width != self.size.width:
            self._drawn_width = self.size.width
            self.redraw()
        style = "frame.active" if self.active else "frame"
        if self._framed and y in (0, self.size.height - 1):
            return self.strip(self._edge(style, top=y == 0))
        y -= self._framed
        count = self.line_count(self.top + self.rows_in_sight + 1)
        console, width = self.app.console, self.text_width + 2
        base = console.get_style("base")
        line = self.line_at(self.top + y) if self.top + y < count else Strip.blank(width, base)
        frame, thumb = base + console.get_style(style), y in self._thumb(count)
        if self._framed:
            return Strip([Segment("│", frame), *line, Segment("┃" if thumb else "│", frame)])
        return Strip([*line.crop(0, width - 1), Segment("┃", frame)]) if thumb else line

    def _thumb(self, count: int) -> range:
        height = self.rows_in_sight
        if count <= height:
            return range(0)
        size = max(1, height * height // count)
        start = round(self.top / (count - height) * (height - size))
        return range(start, start + size)

    def _edge(self, style: str, top: bool) -> Text:
        width = self.size.width - 2
        if not top:
            return Text(f"╰{'─' * width}╯", style)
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
        if event.x == self.size.width - 1:
            self.capture_mouse()
            self.on_mouse_move(event)

    def on_mouse_move(self, event: events.MouseEvent) -> None:
        if self.app.mouse_captured is self:
            height = self.rows_in_sight
            share = (event.y - self._framed) / max(height - 1, 1)
            hidden = self.line_count(self.top + 2 * height) - height
            self.slide(round(share * hidden) - self.top)

    def on_mouse_up(self) -> None:
        self.release_mouse()
