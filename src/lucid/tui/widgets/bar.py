"""Draws the single lines around a view: the status bars, and the message line."""

from collections.abc import Callable
from time import monotonic

from rich.text import Text
from textual.strip import Strip

from lucid.tui.paint import fitted
from lucid.tui.widgets.panel import Drawn

_TIME_TO_READ = 3.0
_MOST_LINES = 4


class StatusBar(Drawn):
    """One line that is drawn to the screen's width, such as the header or the footer."""

    def __init__(self, draw: Callable[[int], Text]) -> None:
        super().__init__()
        self._draw = draw

    def lines(self, width: int, height: int) -> list[Strip]:
        return [self.strip(Text.assemble(" ", fitted(self._draw(width - 2), width - 2), " "))]


class Messages(Drawn):
    """The line that says what just happened, or else what is wrong."""

    def __init__(self) -> None:
        super().__init__()
        self.said: list[Text] = []
        self._latest, self._standing = Text(), Text()
        self._since = 0.0
        self._lines: list[Text] = []

    def say(self, text: Text) -> None:
        self.said.append(text)
        self._latest, self._since = text, monotonic()
        self.redraw()

    def stand(self, text: Text) -> None:
        """Set what to show whenever there is no news."""
        if text != self._standing:
            self._standing = text
            self.redraw()

    def expire(self) -> None:
        if self._latest and monotonic() - self._since > _TIME_TO_READ:
            self.clear()

    def clear(self) -> None:
        self._latest = Text()
        self.redraw()

    def redraw(self) -> None:
        width = max(self.app.size.width - 2, 2)
        lines = list((self._latest or self._standing).wrap(self.app.console, width))
        if len(lines) > _MOST_LINES:
            lines[_MOST_LINES - 1 :] = [Text("… M shows it all", "muted")]
        if len(lines) != len(self._lines):
            self.styles.height = len(lines)
        self._lines = lines
        super().redraw()

    def on_resize(self) -> None:
        self.redraw()

    def lines(self, width: int, height: int) -> list[Strip]:
        return [self.strip(Text.assemble(" ", fitted(line, width - 1))) for line in self._lines]
