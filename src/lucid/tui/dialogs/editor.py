"""Holds the base of every editor. One closes only when its text is saved or given up."""

import re
from collections.abc import Sequence
from functools import partial

from textual import events
from textual.widgets import TextArea

from lucid.model import LucidError
from lucid.storage.disk import unix_newlines
from lucid.text.secrets import find_secrets
from lucid.text.visible import visible
from lucid.tui.dialogs.dialog import Dialog
from lucid.tui.dialogs.reader import Confirm
from lucid.tui.live import LiveBrain
from lucid.tui.paint import Block, notice
from lucid.tui.shell import Typed
from lucid.tui.widgets.field import run_binding
from lucid.tui.widgets.page import TextPanel
from lucid.write.validation import ConsentError
from lucid.write.writer import Outcome

_PAUSE_IN_TYPING = 0.15


class Masking:
    """Gives stand-ins for what an editor must not show, and turns them back on saving."""

    def __init__(self) -> None:
        self._behind: dict[str, str] = {}

    def masked(self, text: str, credentials: bool = True) -> str:
        """Return the text with a stand-in for each hidden character, and for each credential."""
        for secret in reversed(find_secrets(text) if credentials else []):
            stand_in = self._stand_in("••••", secret.value, text)
            text = text[: secret.start] + stand_in + text[secret.end :]
        spelt = visible(text)
        hidden = (c for c in sorted(set(text) - {"\t"}) if c != visible(c) and visible(c) in spelt)
        for character in hidden:
            text = text.replace(character, self._stand_in(visible(character), character, text))
        return text

    def unmasked(self, text: str) -> str:
        return re.sub("⟦[^⟦⟧]*⟧", lambda found: self._behind.get(found[0], found[0]), text)

    def _stand_in(self, label: str, hidden: str, text: str) -> str:
        stand_in, number = f"⟦{label}⟧", 1
        while stand_in in text or stand_in in self._behind:
            number += 1
            stand_in = f"⟦{label} {number}⟧"
        self._behind[stand_in] = hidden
        return stand_in


class Editor(Dialog):
    """Subclasses say what the text is: how it measures, what to warn of, and how it is saved."""

    enter_saves = True
    has_meter = False  # whether the page keys scroll what is under the text
    consent_title = "This is private"
    takes_consent = True  # whether `store` can write private text in the clear, once confirmed

    def __init__(self, live: LiveBrain, title: str, text: str) -> None:
        self.live, self._masking = live, Masking()
        self._original = text
        self.entry = self._area = TextArea(self._masking.masked(text), highlight_cursor_line=False)
        self._area.cursor_blink = False
        self._page = TextPanel(self._feedback, framed=False)
        super().__init__(title, self._area, self._page)
        self._refusal: Sequence[Block] = ()
        self._warnings: Sequence[Block] = ()
        self._saving = self._leaving = False
        self._agreed_to: str | None = None  # a text that may quote a private fact
        saving = [("enter", "save"), ("ctrl+j", "new line")]
        self.keys = (*(saving if self.enter_saves else [("ctrl+s", "save")]), ("escape", "cancel"))

    @property
    def text(self) -> str:
        return self._masking.unmasked(self._area.text)

    def measure(self, text: str) -> Sequence[Block]:
        """Return what to show under the text after every key."""
        return ()

    def examine(self, text: str) -> Sequence[Block]:
        """Return the warnings to show after a pause in typing. It runs in a worker."""
        return ()

    def store(self, text: str, confirmed: bool) -> Outcome:
        """Write the text, in a worker. `confirmed` says that it may quote a private fact."""
        raise NotImplementedError

    def saved(self, outcome: Outcome) -> None:
        """Follow up a write that succeeded."""

    def refused(self, error: LucidError) -> Sequence[Block]:
        """Return what to show when the write is refused."""
        return [notice(str(error), "bad")]

    def on_mount(self) -> None:
        if self.enter_saves:
            self._area.move_cursor(self._area.document.end)
        self.catch_up()

    def save_from_outside(self, text: str) -> None:
        """Save what $EDITOR gave. The dialog is there to keep the text if that is refused."""
        if text.strip() == self._original.strip():
            self.shell.say("Nothing to change", style="muted")
            return
        self._area.text = self._masking.masked(text.rstrip("\n") if self.enter_saves else text)
        self.shell.open(self)
        self.save()

    def _feedback(self) -> list[Block]:
        return [*self.measure(self.text), *self._refusal, *self._warnings]

    def catch_up(self) -> None:
        self._page.redraw()
        examine = partial(self.examine, self.text)
        self.shell.jobs.read("editor", examine, self._examined, delay=_PAUSE_IN_TYPING)

    def _examined(self, warnings: Sequence[Block]) -> None:
        self._warnings = warnings
        self._page.show(self._feedback)

    async def respond(self, key: str, event: Typed) -> None:
        if self._saving:
            return
        if self._leaving:
            self._leaving, self._refusal = False, ()
        if key == "ctrl+s" or (key == "enter" and self.enter_saves):
            self.save()
            return
        if key in ("pageup", "pagedown") and self.has_meter:
            self._page.move_by_key(key)
            return
        if isinstance(event, events.Paste):
            self._type(self._masking.masked(unix_newlines(event.text), credentials=False))
        elif key in ("enter", "ctrl+j", "shift+enter"):
            self._type("\n")
        elif not await run_binding(self._area, event.key) and event.is_printable:
            self._type(event.character or "")
        self.catch_up()

    def _type(self, text: str) -> None:
        self._area.replace(text, *self._area.selection, maintain_selection_offset=False)

    def save(self) -> None:
        """Write the text, and close. If that is refused, stay open and say why."""
        text = self.text

        def done(outcome: Outcome) -> None:
            self.shell.close(self)
            self.saved(outcome)

        def insist() -> None:
            self._agreed_to = text
            self.save()

        def failed(error: LucidError) -> None:
            self._saving = False
            if self not in self.shell.dialogs:
                self.shell.show_error(error)
                return
            self._tell(self.refused(error))
            if isinstance(error, ConsentError) and self.takes_consent:
                self.shell.open(Confirm(self.consent_title, [notice(f"{error}.")], "save", insist))

        self._saving = True
        self.live.write(partial(self.store, text, text == self._agreed_to), done, failed)

    def _tell(self, blocks: Sequence[Block]) -> None:
        self._refusal = blocks
        self._page.redraw()

    def cancel(self) -> None:
        if self._leaving or self.text == self._original:
            super().cancel()
        else:
            self._leaving = True
            self._tell([notice("Not saved. Press esc again to throw your text away.")])

    def clicked_outside(self) -> None:
        """Stay open, so that a stray click loses no text."""
