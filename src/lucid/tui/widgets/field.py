"""A one-line text field that is handed its keys directly, so that fast typing stays in order."""

from textual import events
from textual.widget import Widget
from textual.widgets import Input
from textual.widgets.input import Selection

from lucid.text.visible import visible


async def run_binding(widget: Widget, key: str) -> bool:
    """Run the widget's own editing key, such as backspace, if `key` is one."""
    for binding in widget._bindings.key_to_bindings.get(key, ()):
        await widget.run_action(binding.action)
        return True
    return False


class Field(Input):
    def __init__(self, placeholder: str = "", value: str = "", select: bool = False) -> None:
        super().__init__(value, placeholder, compact=True, select_on_focus=False)
        self.selection = Selection(0 if select else len(value), len(value))
        self.cursor_blink = False

    async def take(self, event: events.Key | events.Paste) -> None:
        if isinstance(event, events.Paste):
            self.replace(visible(" ".join(event.text.splitlines())), *self.selection)
        elif not await run_binding(self, event.key) and event.is_printable:
            self.replace(event.character or "", *self.selection)
