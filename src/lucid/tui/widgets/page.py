"""Shows wrapped text in a panel. A block is laid out only when it comes into sight."""

from collections.abc import Iterator
from itertools import islice

from rich.segment import Segment
from textual.strip import Strip

from lucid.text.visible import visible
from lucid.tui.paint import Blocks
from lucid.tui.widgets.panel import Panel

_REST = 0.4
_LINES_MEASURED = 200


class TextPanel(Panel):
    def __init__(self, blocks: Blocks = tuple, framed: bool = True, id: str | None = None) -> None:
        super().__init__(framed, id)
        self._blocks = blocks
        self._subject: object = None
        self._lines: list[Strip] = []
        self._rest: Iterator[Strip] | None = None

    def on_mount(self) -> None:
        self._measuring = self.set_interval(_REST, self._measure, pause=True)

    def _measure(self) -> None:
        """While the person reads, lay out enough for the scroll bar to mean something."""
        self._measuring.pause()
        if len(self._lines) < self.line_count(_LINES_MEASURED):
            self.repaint()

    def show(self, blocks: Blocks, subject: object = None) -> None:
        """Show the blocks. While the subject stays the same, so does the scroll position."""
        if subject != self._subject:
            self.top = 0
        self._blocks, self._subject = blocks, subject
        self.redraw()
        if self.top and self.is_mounted:
            self.slide(0)

    def redraw(self) -> None:
        self._lines, self._rest = [], None
        super().redraw()

    def line_count(self, wanted: int) -> int:
        if self._rest is None:
            self._rest = self._laid_out(self.text_width)
            self._measuring.reset()
            self._measuring.resume()
        self._lines += islice(self._rest, max(wanted - len(self._lines), 0))
        return len(self._lines)

    def line_at(self, index: int) -> Strip:
        return self._lines[index]

    def _laid_out(self, width: int) -> Iterator[Strip]:
        console = self.app.console
        options, base = console.options.update_width(width), console.get_style("base")
        options.max_height = self.rows_in_sight  # for a block that must fit the first screen
        margin = Segment(" ", base)
        for block in self._blocks():
            segments = Segment.apply_style(console.render(block, options), base)
            if self.app.no_color:  # highlighted code brings colours of its own
                segments = Segment.remove_color(segments)
            # Markdown turns an entity such as &#x202e; into the character itself.
            plain = (Segment(visible(segment.text), segment.style) for segment in segments)
            for line in Segment.split_and_crop_lines(plain, width, base, include_new_lines=False):
                yield Strip([margin, *line, margin], width + 2)
