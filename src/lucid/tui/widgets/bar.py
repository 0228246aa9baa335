"""A line of the screen that is drawn to its width, such as the header or the footer."""

from collections.abc import Callable

from rich.text import Text
from textual.strip import Strip

from lucid.tui.paint import fitted
from lucid.tui.widgets.panel import Drawn


class Bar(Drawn):
    def __init__(self, draw: Callable[[int], Text], id: str | None = None) -> None:
        super().__init__(id=id)
        self._draw = draw

    def lines(self, width: int, height: int) -> list[Strip]:
        return [self.strip(Text.assemble(" ", fitted(self._draw(width - 2), width - 2), " "))]
