"""A one-line text field that is handed its keys directly, so that fast typing stays in order."""

from typing import TYPE_CHECKING

from textual import events
from textual.binding import Binding
from textual.geometry import Size
from textual.reactive import Reactive
from textual.widgets import Input
from textual.widgets.input import Selection

from lucid.text.visible import visible

if TYPE_CHECKING:
    from textual.widgets import TextArea


async def run_binding(widget: "Input | TextArea", key: str) -> bool:
    """Run the widget's own action for an editing key, such as backspace. Return whether it has one.

    Textual runs a binding only after its key has bubbled up to the app, by which time the letters
    typed behind it are in: `a b backspace c` in one burst leaves "ab".
    """
    for binding in Binding.make_bindings(widget.BINDINGS):
        if binding.key == key:
            await widget.run_action(binding.action)
            return True
    return False


class Field(Input):
    # Its own size never follows its text, so a key need not lay out the whole screen again.
    virtual_size = Reactive(Size(0, 0))

    def __init__(self, placeholder: str = "", value: str = "", select: bool = False) -> None:
        super().__init__(value, placeholder, compact=True, select_on_focus=False)
        self.selection = Selection(0 if select else len(value), len(value))
        self.cursor_blink = False

    async def take(self, event: events.Key | events.Paste) -> None:
        """Apply a key or a paste to the text."""
        if isinstance(event, events.Paste):
            text = visible(" ".join(event.text.splitlines()))
        elif await run_binding(self, event.key) or not event.is_printable:
            return
        else:
            text = event.character or ""
        self.replace(text, self.selection.start, self.selection.end)
