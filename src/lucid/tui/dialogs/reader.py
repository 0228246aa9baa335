"""Dialogs to read: help, a comparison, or a question that one key answers."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from lucid.tui.actions import key_name
from lucid.tui.dialogs.dialog import Dialog
from lucid.tui.paint import Block
from lucid.tui.shell import Typed
from lucid.tui.widgets.page import TextPanel


class Answer(NamedTuple):
    label: str
    take: Callable[[], None]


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


class Question(Reader):
    """Each of its answers has a key of its own. Any other key scrolls, or leaves it."""

    def __init__(
        self, title: str, blocks: Iterable[Block], answers: Mapping[str, Answer], leaving: str
    ) -> None:
        """`leaving` is the key that the footer names for giving no answer."""
        super().__init__(title, blocks)
        self._answers = answers
        labels = ((key, answer.label) for key, answer in answers.items())
        self.keys = (*labels, (leaving, "leave it"))
        self.border_subtitle = " · ".join(f"{key_name(key)} {label}" for key, label in self.keys)

    def on_resize(self) -> None:
        """Make the box as high as its text."""
        lines = self.page.line_count(self.app.size.height)
        self.box.styles.height = lines + self.box.styles.gutter.height

    async def respond(self, key: str, event: Typed) -> None:
        if key in (*self._answers, "n", "q"):
            self.cancel()
        if key in self._answers:
            self._answers[key].take()
        else:
            self.page.move_by_key(key)


class Confirm(Question):
    def __init__(
        self, title: str, blocks: Iterable[Block], verb: str, then: Callable[[], None]
    ) -> None:
        super().__init__(title, blocks, {"y": Answer(verb, then)}, "n")
