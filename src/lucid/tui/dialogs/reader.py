"""Dialogs to read: help, a comparison, or a question that takes a yes."""

from collections.abc import Callable, Iterable, Sequence

from lucid.tui.dialogs.dialog import Dialog
from lucid.tui.paint import Block
from lucid.tui.shell import Typed
from lucid.tui.widgets.page import TextPanel


class Reader(Dialog):
    keys: Sequence[tuple[str, str]] = (("down", "scroll"), ("escape", "close"))

    def __init__(self, title: str, blocks: Iterable[Block]) -> None:
        listed = list(blocks)
        self.page = TextPanel(lambda: listed, framed=False)
        super().__init__(title, self.page)

    async def respond(self, key: str, event: Typed) -> None:
        if key in ("q", "enter", "?", "="):
            self.cancel()
        else:
            self.page.move_by_key("pagedown" if key == "space" else key)


class Confirm(Reader):
    def __init__(
        self, title: str, blocks: Iterable[Block], verb: str, then: Callable[[], None]
    ) -> None:
        super().__init__(title, blocks)
        self.keys: Sequence[tuple[str, str]] = (("y", verb), ("n", "leave it"))
        self.border_subtitle = f"y {verb} · n leave it"
        self._then = then

    def on_resize(self) -> None:
        """Make the box as high as its text."""
        lines = self.page.line_count(self.app.size.height)
        self.box.styles.height = lines + self.box.styles.gutter.height

    async def respond(self, key: str, event: Typed) -> None:
        if key in ("y", "n", "q"):
            self.cancel()
        if key == "y":
            self._then()
        else:
            self.page.move_by_key(key)
