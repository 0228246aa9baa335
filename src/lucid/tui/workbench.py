"""Holds one open brain's header and views, and the actions that belong to no one view."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import Any, cast

from rich.text import Text
from textual.app import ComposeResult

from lucid.brain import Brain
from lucid.text.visible import counted
from lucid.tui.actions import VIEWS
from lucid.tui.header import header, tabs
from lucid.tui.live import LiveBrain, Update
from lucid.tui.paint import button, safe
from lucid.tui.shell import Shell
from lucid.tui.views.view import View
from lucid.tui.widgets.bar import StatusBar
from lucid.tui.widgets.panel import Group
from lucid.upkeep.nightly import take_unseen_report

_WAIT_FOR_FACTS = 0.25


def view_class(title: str) -> type[View[Any]]:
    """Return the class of the view with that title, which is imported only now."""
    module = import_module(f"lucid.tui.views.{title.lower()}")
    return cast("type[View[Any]]", getattr(module, f"{title}View"))


class Workbench(Group):
    def __init__(
        self, shell: Shell, brain: Brain, first: str, use: Callable[[Brain], object]
    ) -> None:
        """`first` is the view to begin with, and `use` shows another brain in place of this."""
        super().__init__()
        self.shell, self.live = shell, LiveBrain(shell, brain, self._changed)
        self.use = use
        self.view = view_class(first)(self.live)
        self._views: dict[str, View[Any]] = {self.view.title: self.view}
        self._behind: set[str] = set()  # the hidden views that the brain has moved on from
        self._read_once = False
        self._problems: list[str] = []
        self._header = StatusBar(lambda width: header(self.live, width))
        self._tabs = StatusBar(lambda width: tabs(self.live, self.view.title, width))

    def compose(self) -> ComposeResult:
        yield self._header
        yield self._tabs
        yield self.view

    async def on_mount(self) -> None:
        self.view.catch_up()
        self.live.reload()
        with suppress(TimeoutError):  # so that the first frame has the facts, unless they are slow
            await asyncio.wait_for(self.shell.jobs.catch_up(), _WAIT_FOR_FACTS)

    def _painted(self) -> None:
        self.live.follow()
        if report := take_unseen_report(self.live.brain.workspace.local):
            found = ", ".join(f"{count} {kind}" for kind, count in report.found.items())
            total = counted(sum(report.found.values()), "proposal")
            self.shell.say(
                f"The dream of {report.when[:10]} found {total}: {found}. 3 reviews them"
            )

    def on_unmount(self) -> None:
        self.live.close()

    def _changed(self, update: Update) -> None:
        self._behind |= {title for title, view in self._views.items() if update in view.follows}
        if update in (Update.STORES, Update.REPO_STATUS):
            self._header.redraw()
            if not self._read_once:
                self._read_once = True
                self.call_after_refresh(self._painted)
        if update is Update.ORIGINS:
            self.view.pane.redraw()
            self.shell.keys_changed()
        if update is Update.STORES:
            self.live.origins.look_again()
            for dialog in self.shell.dialogs:
                dialog.catch_up()
        self._catch_up()

    def _catch_up(self) -> None:
        """Bring the view in sight, the tabs and the message line up to date."""
        if self.view.title in self._behind:
            self._behind.discard(self.view.title)
            self.view.catch_up()
        self._tabs.redraw()
        if self._problems != self.live.problems:  # the last message would hide it, or be untrue
            self._problems = self.live.problems
            self.shell.messages.clear()
        self.shell.messages.stand(self._standing())

    def _standing(self) -> Text:
        """Return what cannot be read; else, until Review has been opened, what waits there."""
        if problems := self.live.problems:
            return Text("\n").join(safe(problem, "bad") for problem in problems)
        proposals = self.live.open_proposals
        if "Review" in self._views or not proposals:
            return Text()
        found = f"Lucid has {counted(len(proposals), 'proposal')} for you: press 3 to review."
        return button(Text(found, "muted"), "3")

    def show(self, title: str) -> View[Any]:
        """Bring a view into sight, and return it. It is imported and built when first shown."""
        if title != self.view.title:
            if self.view.typing:
                self.view.set_typing(False)
            self.view.display = False
            if title == "Overview":  # it tells of much that no update announces
                self._behind.add(title)
            if title not in self._views:
                self._views[title] = view_class(title)(self.live)
                self.shell.add(self, self._views[title])
                self._behind.add(title)
            self.view = self._views[title]
            self.view.display = True
            if title in self._behind:
                self.view.reopen()
            self._catch_up()
            self.view.follow()
        return self.view

    def do_go(self) -> None:
        from lucid.tui.overview_places import go

        go(self)

    def do_view(self, index: int) -> None:
        self.show(VIEWS[index])

    def do_trace(self) -> None:
        from lucid.tui.views.history import HistoryView

        fact, history = self.view.fact, self.show("History")
        assert isinstance(history, HistoryView)
        history.trace(fact)

    def do_why(self) -> None:
        from lucid.tui.dialogs.conversation import show_conversation

        show_conversation(self.shell, self.live.origins)

    def do_conversations(self) -> None:
        from lucid.tui.dialogs.conversation import ConversationSearch

        self.shell.open(ConversationSearch(self.live.origins))

    def do_forget(self) -> None:
        from lucid.tui.dialogs.confirmations import offer_to_forget

        offer_to_forget(self.live, self.view.fact.id)

    def do_undo(self) -> None:
        from lucid.tui.dialogs.confirmations import take_back

        take_back(self.live, "undo", self.live.brain.history.undo)

    def do_redo(self) -> None:
        from lucid.tui.dialogs.confirmations import take_back

        take_back(self.live, "redo", self.live.brain.history.redo)

    def do_dream(self) -> None:
        if self.live.dreamer.progress and self.view.title == "Review":
            self.live.dreamer.cancel()
            self.shell.say("The dream is cancelled", style="muted")
        else:
            self.show("Review")
            if not self.live.dreamer.progress:
                self.live.dreamer.start()

    def do_room(self) -> None:
        from lucid.tui.dialogs.room import TargetPicker

        self.shell.open(TargetPicker(self.live))

    def do_branches(self) -> None:
        from lucid.tui.dialogs.branches import choose_branch

        choose_branch(self.live)

    def do_connect(self) -> None:
        from lucid.tui.dialogs.connect import choose_harness

        choose_harness(self.live)

    def do_sync(self) -> None:
        from lucid.tui.dialogs.branches import sync

        sync(self.live)
