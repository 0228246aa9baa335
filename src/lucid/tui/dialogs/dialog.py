"""A box over the view, which takes every key until it closes. The view stays live behind it."""

import sys
from collections.abc import Sequence
from typing import cast

from textual.content import Content
from textual.widget import Widget

from lucid.tui.actions import MOVING, action_for
from lucid.tui.paint import safe_line
from lucid.tui.shell import Shell, Typed, key_of
from lucid.tui.widgets.panel import Panel

LEAVING = ("escape", "ctrl+c")
MOVING_WHILE_TYPING = ("up", "down", "pageup", "pagedown")


def move_in(panel: Panel, action: str) -> bool:
    """Carry out one of the actions that move a cursor or scroll, if `action` is one."""
    page = max(panel.rows_in_sight - 1, 1)
    steps = {"down": 1, "up": -1, "page_down": page, "page_up": -page}
    steps |= {"first": -sys.maxsize // 2, "last": sys.maxsize // 2}
    if action in steps:
        panel.step(steps[action])
    return action in steps


def move_by_key(panel: Panel, key: str) -> bool:
    return (action := action_for(MOVING, key)) is not None and move_in(panel, action.name)


class Dialog(Widget):
    entry: Widget | None = None  # where the person types
    keys: Sequence[tuple[str, str]] = ()  # for the footer

    def __init__(self, title: str) -> None:
        super().__init__()
        self.retitle(title)

    @property
    def shell(self) -> Shell:
        return cast(Shell, self.app)

    def retitle(self, title: str) -> None:
        self.border_title = Content(safe_line(title).plain)

    def on_mount(self) -> None:
        self.screen.set_focus(self.entry, scroll_visible=False)

    async def take(self, event: Typed) -> None:
        if key_of(event) in LEAVING:
            self.cancel()
        else:
            await self.respond(key_of(event), event)

    async def respond(self, key: str, event: Typed) -> None:
        raise NotImplementedError

    def catch_up(self) -> None:
        """The stores have changed behind it."""

    def cancel(self) -> None:
        self.shell.close(self)

    def clicked_outside(self) -> None:
        self.cancel()
