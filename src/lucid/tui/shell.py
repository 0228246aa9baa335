"""Delivers keys in order, and gives every view the message line, dialogs, jobs and the theme."""

import os
from collections.abc import Callable
from time import monotonic
from typing import TYPE_CHECKING

from rich.text import Text
from textual import events
from textual.app import App, SuspendNotSupported
from textual.widget import AwaitMount, Widget

from lucid.model import LucidError
from lucid.tui.jobs import Jobs, Result, explained
from lucid.tui.paint import safe, sentence
from lucid.tui.themes import Palette, text_styles, widget_theme
from lucid.tui.widgets.bar import Messages
from lucid.tui.widgets.panel import Drawn

if TYPE_CHECKING:
    from lucid.tui.dialogs.dialog import Dialog

Typed = events.Key | events.Paste


def key_of(event: Typed) -> str:
    """Return the key as the table of actions spells it, or "" for a paste."""
    if isinstance(event, events.Paste):
        return ""
    plain = event.is_printable and event.key != "space" and "alt+" not in event.key
    return event.character if plain and event.character else event.key


class Shell(App[None], inherit_bindings=False):
    """A Textual app that deals with each key in full before it takes the next.

    That is why Lucid has a table of actions in place of `BINDINGS`. Textual sends a key to the
    focused widget at once, and runs its binding only when it has bubbled back up. So where `e`
    opens an editor, `eabc` in one burst leaves the editor empty.
    """

    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    AUTO_FOCUS = None

    def __init__(self) -> None:
        self.colourless = bool(os.environ.get("NO_COLOR"))
        super().__init__(ansi_color=self.colourless or None)
        self.jobs = Jobs(self, self.show_error)
        self.messages = Messages()
        self.last_key_time = monotonic()
        self.dialogs: list[Dialog] = []
        self._mounting: list[AwaitMount] = []
        self.console.push_theme(text_styles(None))

    def apply_theme(self, palette: Palette) -> None:
        self.palette = palette
        colours = None if self.colourless else palette
        self.console.pop_theme()
        self.console.push_theme(text_styles(colours))
        theme = widget_theme(colours)
        self.register_theme(theme)
        if self.is_running:
            self.theme = theme.name
        else:  # the usual way would parse all the style sheets twice before the first frame
            self.set_reactive(App.theme, theme.name)
            self.stylesheet.set_variables(self.get_css_variables())
        for screen in self.screen_stack:
            for widget in screen.query(Drawn):
                widget.redraw()

    def say(self, message: str, *notes: str, style: str = "good") -> None:
        self.messages.say(Text(" · ").join((safe(message, style), *map(safe, notes))))

    def show_error(self, error: LucidError) -> None:
        self.say(f"✗ {sentence(str(error))}", style="bad")

    def copy(self, text: str, what: str) -> None:
        self.copy_to_clipboard(text)
        self.say(f"Sent {what} to the terminal's clipboard ({len(text):,} characters)")

    def hand_over(self, work: Callable[[], Result]) -> Result:
        """Lend the terminal to the person's editor or shell."""
        try:
            with self.suspend():
                try:
                    return work()
                except (LucidError, OSError) as error:  # Textual would not resume after it
                    failure = explained(error)
        except SuspendNotSupported:
            failure = LucidError("this terminal cannot be lent to another program")
        raise failure

    def add(self, parent: Widget, child: Widget, before: Widget | None = None) -> None:
        """Mount a widget. The next key waits until it is there."""
        self._mounting.append(parent.mount(child, before=before))

    def open(self, dialog: "Dialog") -> None:
        """Show a dialog. The next key waits until it is there, and goes to it."""
        self.dialogs.append(dialog)
        self._mounting.append(self.push_screen(dialog))
        self.keys_changed()

    def close(self, dialog: "Dialog") -> None:
        """Close a dialog. One that lies under another is hidden, until its screen can be popped."""
        if dialog in self.dialogs:
            self.dialogs.remove(dialog)
            dialog.box.display = False
            while self.screen.is_modal and self.screen not in self.dialogs:
                self.pop_screen()
            self.keys_changed()

    def keys_changed(self) -> None:
        """Bring the footer up to date with the keys that work now."""
        raise NotImplementedError

    def stop_typing(self) -> None:
        """Leave the filter, if the person is typing in it."""
        raise NotImplementedError

    async def take(self, event: Typed) -> None:
        """Handle a key or a paste that no dialog is open to take."""
        raise NotImplementedError

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, Typed):
            await self._deliver(event)
        elif isinstance(event, events.MouseEvent) and not event.is_forwarded:
            await self._point(event)
        else:
            await super().on_event(event)

    async def _deliver(self, event: Typed) -> None:
        self.last_key_time = monotonic()
        await self.jobs.catch_up()
        while self._mounting:
            await self._mounting.pop(0)
        self.messages.expire()
        if key_of(event) == "ctrl+v":
            event = events.Paste(self.clipboard)
        try:
            receiver = self.dialogs[-1] if self.dialogs else self
            await receiver.take(event)
        except (LucidError, OSError) as error:
            self.show_error(explained(error))

    async def _point(self, event: events.MouseEvent) -> None:
        """Turn a click on a button into its key, and keep other clicks inside an open dialog."""
        dialog = self.dialogs[-1] if self.dialogs else None
        released = isinstance(event, events.MouseUp) and not self.mouse_captured
        outside = dialog is not None and not dialog.box.region.contains(event.x, event.y)
        screen = self.screen_stack[0] if outside else self.screen  # the footer is on the first
        key = screen.get_style_at(event.x, event.y).meta.get("key") if released else None
        if key:
            if dialog is None or key in dict(dialog.keys):
                character = key if len(key) == 1 else None
                if character:  # it is meant as an action, and not as text
                    self.stop_typing()
                await self._deliver(events.Key(key, character))
        elif self.mouse_captured or not outside:
            await super().on_event(event)
        elif dialog and released:
            dialog.clicked_outside()

    def on_unmount(self) -> None:
        self.jobs.close()
