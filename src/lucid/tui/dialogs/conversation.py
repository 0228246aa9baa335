"""Dialogs that show a conversation, and search all of them."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from rich.text import Text

from lucid.conversations.service import Found
from lucid.conversations.turns import SPEAKERS, Message, excerpt, heading
from lucid.text.visible import counted, visible
from lucid.tui.actions import MOVING_WHILE_TYPING
from lucid.tui.dialogs.dialog import Dialog
from lucid.tui.dialogs.picker import Option, Picker
from lucid.tui.dialogs.reader import Reader
from lucid.tui.origins import Origins, Traced
from lucid.tui.paint import BLANK, Block, Hanging, hint, notice, safe, safe_line, short_path
from lucid.tui.shell import Shell, Typed
from lucid.tui.widgets.field import Field
from lucid.tui.widgets.page import TextPanel
from lucid.tui.widgets.rows import RowList

_TURNS = ("user", "prompt")
_STYLES = {"user": "accent", "write": "warning"}
_SIGN_STYLES = {"+": "good", "-": "bad"}
_BEFORE_THE_WRITE = 2  # the messages that are shown of a long turn, besides its first
_LONGEST_MESSAGE = 20_000
_MOST_FOUND = 200
_AFTER_TYPING = 0.15


class Conversation(Reader):
    """Opens at the turn that led to one message. Scrolling up brings in what came earlier."""

    keys = (("down", "scroll"), ("up", "earlier"), ("escape", "close"))

    def __init__(self, messages: Sequence[Message], focus: Message, sought: str = "") -> None:
        super().__init__(f"{heading(focus)} · {focus.session}", ())
        self._messages, self._sought = messages or [focus], sought.split()
        self._focus = next((at for at, m in enumerate(messages) if m.id == focus.id), 0)
        turns = (at for at, m in enumerate(messages[: self._focus + 1]) if m.role in _TURNS)
        self._first = self._focus if sought else max(turns, default=self._focus)
        self._folded = range(self._first + 1, self._focus - _BEFORE_THE_WRITE)
        self.page.show(self._blocks)

    def _blocks(self) -> Iterator[Block]:
        if self._first:
            yield from (hint("up", counted(self._first, "earlier message")), BLANK)
        for at in range(self._first, len(self._messages)):
            if at not in self._folded:
                yield from (self._block(self._messages[at], at == self._focus), BLANK)
            elif at == self._folded.start:
                yield from (hint("tab", f"{counted(len(self._folded), 'message')} between"), BLANK)

    def _block(self, message: Message, is_focus: bool) -> Block:
        # The index has masked it already, with the whole of it in view.
        body = Text(visible(message.text[:_LONGEST_MESSAGE].strip()))
        if len(message.text) > _LONGEST_MESSAGE:
            body.append(f"\n… the rest is in {visible(message.transcript)}", "muted")
        if message.role == "write":
            for sign, style in _SIGN_STYLES.items():
                body.highlight_regex(rf"(?m)^\{sign} .*", style)
        if message.file:
            body = Text.assemble((f"{short_path(Path(message.file))}\n", "muted"), body)
        body.highlight_words(self._sought, "reverse", case_sensitive=False)
        speaker = Text(f"{SPEAKERS[message.role]:<8}", _STYLES.get(message.role, "muted"))
        return Hanging(speaker, body, Text("▌" if is_focus else " ", "primary"))

    async def respond(self, key: str, event: Typed) -> None:
        steps = {"up": 1, "k": 1, "pageup": 4, "home": self._first, "g": self._first}
        if key == "w":
            self.cancel()
        elif key == "tab":
            self._folded = range(0)
            self.page.redraw()
        elif key in steps and self._first and (not self.page.top or key in ("home", "g")):
            self._first, self.page.top = max(0, self._first - steps[key]), 0
            self.page.redraw()
        else:
            await super().respond(key, event)


def _read(shell: Shell, origins: Origins, message: Message | None, sought: str = "") -> None:
    assert message

    def show(messages: list[Message]) -> None:
        shell.open(Conversation(messages, message, sought))

    around = partial(origins.conversations.around, message)
    shell.jobs.read("conversation", around, show, holds_keys=True)


def show_conversation(shell: Shell, origins: Origins) -> None:
    """Open the conversation behind the row under the cursor, or say why there is none."""

    def work() -> list[Traced] | str:
        if not origins.is_reading:
            origins.conversations.update()  # only the last few seconds can be new
        return origins.trace() or origins.conversations.why_not()

    def show(traced: list[Traced] | str) -> None:
        if isinstance(traced, str):
            still = "Lucid is still reading the conversations: try again in a moment."
            shell.say(still if origins.is_reading else traced, style="muted")
            return
        options = [
            Option(
                t.edit.fact.text,
                partial(_read, shell, origins, t.origin.write),
                t.origin.date or "",
            )
            for t in traced
        ]
        if len({(t.origin.session, t.origin.said) for t in traced}) == 1:
            options[0].pick()
        else:
            shell.open(Picker("The conversation of which fact?", options))

    shell.jobs.read("why", work, show, holds_keys=True)


class ConversationSearch(Dialog):
    keys = (("enter", "read"), ("down", "move"), ("escape", "close"))
    follows_conversations = True

    def __init__(self, origins: Origins) -> None:
        self._origins = origins
        self.entry = self._field = Field("Words that you or the agent said")
        self.list = RowList(self._draw, lambda message: message.id, lambda: None, framed=False)
        self._status = TextPanel(framed=False)
        super().__init__("Search the conversations", self._field, self.list, self._status)

    def on_mount(self) -> None:
        self._origins.look_again()
        self.catch_up()

    def _draw(self, message: Message, width: int) -> Text:
        speaker = (f"{SPEAKERS[message.role]:<6}", _STYLES.get(message.role, "muted"))
        lead = Text.assemble((f"{message.date or '':<11}", "muted"), speaker)
        words = safe_line(excerpt(message.text, self._field.value.strip(), width - lead.cell_len))
        words.highlight_words(self._field.value.split(), "reverse", case_sensitive=False)
        return lead + words

    def catch_up(self, is_typed: bool = False) -> None:
        text, conversations = self._field.value.strip(), self._origins.conversations

        def search() -> tuple[Found, int]:
            return conversations.search(text, _MOST_FOUND), conversations.count()

        def show(result: tuple[Found, int]) -> None:
            found, count = result
            self.list.show(found.messages, from_top=is_typed)
            total = f"Lucid has read {counted(count, 'conversation')}."
            number = f"{len(found.messages)} found. "
            number = f"These are the newest {_MOST_FOUND}. " if found.has_more else number
            blocks: list[Block] = [safe(number + total if text else total, "muted")]
            if self._origins.is_reading:
                blocks.append(notice("Lucid is still reading them, so more may come."))
            elif problems := [*filter(None, [self._origins.problem]), *found.skipped]:
                more = f"{len(problems)} are not searched in full. " * (len(problems) > 1)
                blocks.append(notice(more + problems[0]))
            self._status.show(lambda: blocks)

        self.shell.jobs.read("conversations", search, show, delay=_AFTER_TYPING * is_typed)

    async def respond(self, key: str, event: Typed) -> None:
        if key == "enter":
            if message := self.list.current:
                _read(self.shell, self._origins, message, self._field.value)
        elif key in MOVING_WHILE_TYPING:
            self.list.move_by_key(key)
        else:
            await self._field.take(event)
            self.catch_up(is_typed=True)
