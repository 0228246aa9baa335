"""The app: it holds one workbench, and hands each key to whoever carries out its action."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from rich.text import Text
from textual.app import ComposeResult

from lucid.brain import Brain
from lucid.model import LucidError, today
from lucid.storage.user import remember, remember_brain, remembered
from lucid.tui import themes
from lucid.tui.actions import (
    ACTIONS,
    EVERYWHERE,
    MOVING,
    VIEWS,
    Action,
    action_for,
    actions_in,
    key_name,
)
from lucid.tui.dialogs.picker import Option, Picker
from lucid.tui.dialogs.reader import Reader
from lucid.tui.header import footer
from lucid.tui.live import LiveBrain
from lucid.tui.paint import BLANK, Block, Hanging, rule
from lucid.tui.pauses import PAUSE, leave_collecting_to_pauses
from lucid.tui.shell import Shell, Typed, key_of
from lucid.tui.views.fact_rows import SIGNS
from lucid.tui.widgets.bar import Bar
from lucid.tui.widgets.page import Page
from lucid.tui.workbench import Workbench

_ONE_FOR_EACH_KEY = ("view", "choose")  # their handlers are told which key it was
_WITHOUT_A_BRAIN = ("brains", "theme", "help", "quit", "suspend", "messages")
_THEME_LOOKS_APART = 1.0
_KEY_WIDTH = 15
_WELCOME = (
    BLANK,
    Text("lucid", "title", justify="center"),
    Text("See, tidy and undo what your agent remembers.", "muted", justify="center"),
)


def _help_blocks(view: str) -> Iterator[Block]:
    """The keys of this view come first."""
    for group in dict.fromkeys((view, EVERYWHERE, MOVING, *VIEWS)):
        yield rule(group)
        for action in (action for action in ACTIONS if action.group == group):
            yield _help_entry(" ".join(map(key_name, action.keys)), action.help)
        yield BLANK
        if group == "Facts":
            yield from (
                rule("Signs beside a fact"),
                *map(_help_entry, SIGNS, SIGNS.values()),
                BLANK,
            )


def _help_entry(keys: str, meaning: str) -> Block:
    return Hanging(Text(keys.ljust(_KEY_WIDTH), "key"), Text(meaning))


class LucidApp(Shell):
    CSS_PATH = "app.tcss"
    TITLE = "lucid"

    def __init__(self, brain: Brain | None, offered: Path | None = None) -> None:
        super().__init__()
        self.workbench: Workbench | None = None
        self._brain, self._offered = brain, offered
        self._footer = Bar(self._draw_footer)
        self._keys: list[tuple[str, str]] = []
        self._bad_theme: LucidError | None = None
        self._chosen_theme = str(remembered().get("theme", themes.DEFAULT))
        self._theme_edition = themes.edition(self._chosen_theme)
        try:
            self.apply_theme(themes.load_palette(self._chosen_theme))
        except LucidError as error:
            self._bad_theme = error
            self.apply_theme(themes.load_palette(themes.DEFAULT, own=False))

    def compose(self) -> ComposeResult:
        self.workbench = Workbench(self, self._brain) if self._brain else None
        yield self.workbench or Page(lambda: _WELCOME, framed=False, id="welcome")
        yield self.messages
        yield self._footer

    def on_mount(self) -> None:
        if self._bad_theme:
            self.show_error(self._bad_theme)
        self.set_interval(_THEME_LOOKS_APART, self._follow_theme)
        self.set_interval(PAUSE, self.collector.collect_if_paused)
        if self.workbench:
            self.call_after_refresh(remember_brain, self.workbench.live.brain.root)
        else:
            self.do_brains()

    def _follow_theme(self) -> None:
        """A theme shows as it is edited. While it is broken, the last good one stays."""
        was, self._theme_edition = self._theme_edition, themes.edition(self._chosen_theme)
        if was != self._theme_edition:
            try:
                self.apply_theme(themes.load_palette(self._chosen_theme))
                self.say(f"Read the theme {self._chosen_theme} again", style="muted")
            except LucidError as error:
                self.show_error(error)

    def use(self, brain: Brain) -> LiveBrain:
        old = self.workbench or self.query_one("#welcome")
        old.display = False
        old.remove()
        self.workbench = Workbench(self, brain)
        self.add(self.screen_stack[0], self.workbench, before=self.messages)
        remember_brain(brain.root)
        return self.workbench.live

    def keys_changed(self) -> None:
        if self.dialogs:
            keys = list(self.dialogs[-1].keys)
        elif self.workbench is None:
            keys = [("O", "open a brain"), ("q", "quit")]
        elif (view := self.workbench.view).typing:
            keys = [("enter", "done"), ("down", "move"), ("escape", "clear")]
        else:
            labels = ((a.keys[0], view.relabel(a.name, a.label)) for a in actions_in(view.title))
            keys = sorted((pair for pair in labels if pair[1]), key=lambda pair: pair[0] == "?")
        if keys != self._keys:
            self._keys = keys
            self._footer.redraw()

    def _draw_footer(self, width: int) -> Text:
        return footer(self._keys, width)

    @property
    def _view_title(self) -> str:
        return self.workbench.view.title if self.workbench else VIEWS[0]

    def stop_typing(self) -> None:
        if self.workbench and self.workbench.view.typing:
            self.workbench.view.set_typing(False)

    async def take(self, event: Typed) -> None:
        key = key_of(event)
        if self.workbench and self.workbench.view.typing:
            await self.workbench.view.type(event)
        elif action := action_for(self._view_title, key):
            self.perform(action, action.keys.index(key))
        elif key.isalpha() and (homes := [a.group for a in ACTIONS if key in a.keys]):
            self.say(
                f"{key_name(key)} is a key in {' and '.join(homes)}. ? lists those here.",
                style="muted",
            )

    def perform(self, action: Action, which: int = 0) -> None:
        bench = self.workbench
        if bench is None and action.name not in _WITHOUT_A_BRAIN:
            self.do_brains()
        elif not (bench and bench.view.move(action.name)):
            owners = (bench.view, bench, self) if bench else (self,)
            handlers = (getattr(owner, f"do_{action.name}", None) for owner in owners)
            next(filter(None, handlers))(*[which] * (action.name in _ONE_FOR_EACH_KEY))

    def do_quit(self) -> None:
        self.exit()

    def do_suspend(self) -> None:
        self.hand_over(_stop_until_continued)

    def do_help(self) -> None:
        self.open(Reader("Keys", _help_blocks(self._view_title)))

    def do_messages(self) -> None:
        self.open(Reader("Messages, newest first", self.messages.said[::-1] or [Text("None yet.")]))

    def do_palette(self) -> None:
        options = [
            Option(action.help, partial(self.perform, action), key_name(action.keys[0]))
            for action in actions_in(self._view_title)
            if action.group != MOVING and action.name not in ("palette", *_ONE_FOR_EACH_KEY)
        ]
        go = next(action for action in ACTIONS if action.name == "view")
        options += (
            Option(f"Go to {view}", partial(self.perform, go, at), go.keys[at])
            for at, view in enumerate(VIEWS)
        )
        self.open(Picker("Commands", [*options, *self._brains()]))

    def _brains(self) -> list[Option]:
        from lucid.tui.dialogs.brains import brain_options

        return brain_options(self, None if self.workbench else self._offered, self.use)

    def do_brains(self) -> None:
        self.open(Picker("Open a brain", self._brains()))

    def do_theme(self) -> None:
        def try_on(name: str) -> None:
            with suppress(LucidError):
                self.apply_theme(themes.load_palette(name))

        def keep(name: str) -> None:
            self.apply_theme(before)
            self.apply_theme(themes.load_palette(name))
            self._chosen_theme, self._theme_edition = name, themes.edition(name)
            remember("theme", name)

        if self.colourless:
            raise LucidError("NO_COLOR is set, so no theme applies")
        before = self.palette
        options = [
            Option(name, partial(keep, name), themes.summary(name), partial(try_on, name))
            for name in themes.theme_names()
        ]
        self.open(
            Picker("Theme", options, before.name, cancelled=partial(self.apply_theme, before))
        )


def _stop_until_continued() -> None:
    """Textual's own handlers stop even with no shell to come back from, as under `ssh -t`."""
    handlers = {s: signal.signal(s, signal.SIG_DFL) for s in (signal.SIGTSTP, signal.SIGCONT)}
    os.killpg(0, signal.SIGTSTP)
    for number, handler in handlers.items():
        signal.signal(number, handler)


def run(brain: Brain | None, offered: Path | None = None) -> None:
    leave_collecting_to_pauses()
    sys.setswitchinterval(0.001)  # a worker hands the interpreter back to a key press at once
    today()  # a bad LUCID_TODAY is refused here, and not in the middle of a paint
    app = LucidApp(brain, offered)
    app.run()
    if app.return_code:
        sys.exit(app.return_code)
