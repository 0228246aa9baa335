"""Starts the app, hands each key to whoever carries out its action, and offers help and themes."""

import gc
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from time import monotonic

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
from lucid.tui.shell import Shell, Typed, key_of
from lucid.tui.widgets.bar import StatusBar
from lucid.tui.widgets.page import TextPanel
from lucid.tui.workbench import Workbench, view_class

_ONE_FOR_EACH_KEY = ("view", "choose")  # their handlers are told which key it was
_WITHOUT_A_BRAIN = ("brains", "theme", "help", "quit", "suspend", "messages")
_THEME_POLL_SECONDS = 1.0
_KEY_WIDTH = 15
_PAUSE = 1.0  # seconds without a key
_WORTH_COLLECTING, _TOO_MANY_TO_WAIT = 10_000, 500_000  # new objects
_YOUNG_FOR_EACH_FULL = 50
_REVIEW_SIGNS = {
    "sure": "Lucid has proof or evidence",
    "likely": "About nine in ten of these are real",
    "maybe": "Worth a look",
    "~ ?": "Likely and maybe, in a narrow list",
    "!": "An agent's proposal that loses something",
    "⟪words⟫": "What the change would lose",
}
_WELCOME = (
    BLANK,
    Text("lucid", "title", justify="center"),
    Text("See, tidy and undo what your agent remembers.", "muted", justify="center"),
)


def _help_blocks(view: str) -> Iterator[Block]:
    """Yield the help page, with the keys of this view first."""
    from lucid.tui.views.fact_rows import SIGNS

    legends = {
        "Facts": ("Signs beside a fact", SIGNS),
        "Review": ("Signs in Review", _REVIEW_SIGNS),
    }
    for group in dict.fromkeys((view, EVERYWHERE, MOVING, *VIEWS)):
        yield rule(group)
        for action in (action for action in ACTIONS if action.group == group):
            yield _help_entry(" ".join(map(key_name, action.keys)), action.help)
        yield BLANK
        if group in legends:
            title, signs = legends[group]
            yield from (rule(title), *map(_help_entry, signs, signs.values()), BLANK)


def _help_entry(keys: str, meaning: str) -> Block:
    return Hanging(Text(keys.ljust(_KEY_WIDTH), "key"), Text(meaning))


class LucidApp(Shell):
    CSS_PATH = "app.tcss"
    TITLE = "lucid"

    def __init__(
        self, brain: Brain | None, offered: Path | None = None, view: str = VIEWS[0]
    ) -> None:
        """`view` is the one that each brain opens on."""
        super().__init__()
        self.workbench: Workbench | None = None
        self._brain, self._offered, self._first_view = brain, offered, view
        self._footer = StatusBar(self._draw_footer)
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
        self.workbench = self._bench_for(self._brain) if self._brain else None
        yield self.workbench or TextPanel(lambda: _WELCOME, framed=False, id="welcome")
        yield self.messages
        yield self._footer

    def _bench_for(self, brain: Brain) -> Workbench:
        return Workbench(self, brain, self._first_view, self.use)

    def on_mount(self) -> None:
        if self._bad_theme:
            self.show_error(self._bad_theme)
        self.set_interval(_THEME_POLL_SECONDS, self._follow_theme)
        if self.workbench:
            self.call_after_refresh(remember_brain, self.workbench.live.brain.root)
        else:
            self.do_brains()

    def _follow_theme(self) -> None:
        """Apply the theme again if its file has changed. A broken one is reported instead."""
        edition = themes.edition(self._chosen_theme)
        if edition != self._theme_edition:
            self._theme_edition = edition
            try:
                self.apply_theme(themes.load_palette(self._chosen_theme))
                self.say(f"Read the theme {self._chosen_theme} again", style="muted")
            except LucidError as error:
                self.show_error(error)

    def use(self, brain: Brain) -> LiveBrain:
        """Show another brain in place of the one that is open."""
        old = self.workbench or self.query_one("#welcome")
        old.display = False
        old.remove()
        self.workbench = self._bench_for(brain)
        self.add(self.screen_stack[0], self.workbench, before=self.messages)
        remember_brain(brain.root)
        return self.workbench.live

    def keys_changed(self) -> None:
        if self.dialogs:
            keys = list(self.dialogs[-1].keys)
        elif self.workbench is None:
            keys = [("O", "open a brain"), ("q", "quit")]
        elif self.workbench.view.typing:
            keys = [("enter", "done"), ("down", "move"), ("escape", "clear")]
        else:
            view = self.workbench.view
            actions = sorted(actions_in(view.title), key=lambda action: action.name == "help")
            if not view.live.origins.traced:
                actions = [action for action in actions if action.name != "why"]
            labels = {action.keys[0]: view.relabel(action.name, action.label) for action in actions}
            keys = [(key, label) for key, label in labels.items() if label]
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
        """Call the action's method on the view, else the workbench, else the app.

        `which` is the position, among the action's keys, of the one that was pressed.
        """
        bench = self.workbench
        if bench is None and action.name not in _WITHOUT_A_BRAIN:
            self.do_brains()
            return
        if bench and bench.view.move(action.name):
            return
        method = f"do_{action.name}"
        owners = (bench.view, bench, self) if bench else (self,)
        handler = next(getattr(owner, method) for owner in owners if hasattr(owner, method))
        if action.name in _ONE_FOR_EACH_KEY:
            handler(which)
        else:
            handler()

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
    """Stop as ctrl+z does. Textual's own way stops even with no shell to come back from."""
    handlers = {s: signal.signal(s, signal.SIG_DFL) for s in (signal.SIGTSTP, signal.SIGCONT)}
    os.killpg(0, signal.SIGTSTP)
    for number, handler in handlers.items():
        signal.signal(number, handler)


def _import_views() -> None:
    """Import the views ahead of their keys, each of which would wait up to 40 ms for that."""
    for title in VIEWS:
        view_class(title)


class _TunedApp(LucidApp):
    """The app in a process of its own, where it collects garbage only while the person pauses.

    With 100,000 facts and Python's own settings, collections made the slowest key three times as
    slow, and the first frame a third slower. A higher threshold alone cured neither.
    """

    _frozen = False

    def on_mount(self) -> None:
        self.set_interval(_PAUSE, self._collect_if_paused)
        self.jobs.read("imports", _import_views, lambda _: None, delay=_PAUSE)

    def _collect_if_paused(self) -> None:
        new_objects, _, young_collections = gc.get_count()
        if new_objects < _WORTH_COLLECTING or monotonic() - self.last_key_time < _PAUSE:
            return
        if self._frozen:
            gc.collect(2 if young_collections > _YOUNG_FOR_EACH_FULL else 1)
        else:  # what starting up made is here to stay, and the first key is about to come
            gc.freeze()
            self._frozen = True


def run(brain: Brain | None, offered: Path | None = None) -> None:
    """Run the app until the person quits. With no brain it asks for one, `offered` first."""
    gc.set_threshold(_TOO_MANY_TO_WAIT)
    # This halves the slowest keys just after the start, while threads still read the brain.
    sys.setswitchinterval(0.001)
    today()  # a bad LUCID_TODAY is refused here, and not in the middle of a paint
    app = _TunedApp(brain, offered)
    app.run()
    if app.return_code:
        sys.exit(app.return_code)
