"""The base of every dialog: a modal screen that shows one box. The view stays live behind it."""

from collections.abc import Sequence
from typing import cast

from textual.app import ComposeResult
from textual.containers import Container
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget

from lucid.tui.actions import LEAVING
from lucid.tui.paint import safe_line
from lucid.tui.shell import Shell, Typed, key_of


class Dialog(ModalScreen[None], inherit_bindings=False):
    """Open one with `Shell.open`. It is handed every key, through `take`, until it closes."""

    entry: Widget | None = None  # where the person types
    keys: Sequence[tuple[str, str]] = ()  # each key and its label, for the footer
    follows_conversations = False  # `catch_up` is also called when their index has changed

    def __init__(self, title: str, *parts: Widget) -> None:
        super().__init__()
        self.box = Container(*parts, classes="box")
        self.retitle(title)

    @property
    def shell(self) -> Shell:
        return cast(Shell, self.app)

    def retitle(self, title: str) -> None:
        self.box.border_title = Content(safe_line(title).plain)

    def compose(self) -> ComposeResult:
        self.box.border_subtitle = self.border_subtitle
        yield self.box

    def on_mount(self) -> None:
        self.set_focus(self.entry, scroll_visible=False)

    async def take(self, event: Typed) -> None:
        if key_of(event) in LEAVING:
            self.cancel()
        else:
            await self.respond(key_of(event), event)

    async def respond(self, key: str, event: Typed) -> None:
        """Handle a paste, or any key but those that leave."""
        raise NotImplementedError

    def catch_up(self) -> None:
        """Show that the stores have changed behind the dialog."""

    def cancel(self) -> None:
        self.shell.close(self)

    def clicked_outside(self) -> None:
        self.cancel()
