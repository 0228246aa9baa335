"""Someone at the workbench: they press keys, wait for it, and read the screen."""

import asyncio
import threading
from contextlib import asynccontextmanager
from itertools import chain
from unittest.mock import patch

from textual import events
from textual.strip import Strip

from lucid.tui.app import LucidApp
from lucid.tui.dreamer import Dreamer

_PATIENCE = 30


def _back_to_front(parent):
    for child in parent.displayed_children:
        yield child
        yield from _back_to_front(child)


class HeldDreams:
    """Dreams stay under way, as slow ones would, until the test waits for one or goes to Review.

    That spares the other tests a process each.
    """

    def __init__(self):
        self._held = []
        self._request = Dreamer._request

    def request(self, dreamer, number):
        if self._held is None:
            self._request(dreamer, number)
        else:
            self._held.append((dreamer, number))

    def release(self):
        held, self._held = self._held, None
        for dreamer, number in held or ():
            self._request(dreamer, number)


class Person:
    def __init__(self, app, pilot, dreams):
        self.app, self.pilot, self._dreams = app, pilot, dreams

    @property
    def live(self):
        return self.app.workbench.live

    @property
    def strips(self):
        """The screen's lines with their styles, put together from what each widget draws."""
        whole = self.app.size.region
        rows = [Strip.blank(whole.width)] * whole.height
        for widget in chain.from_iterable(map(_back_to_front, self.app.screen_stack)):
            if seen := widget.region.intersection(widget.parent.region).intersection(whole):
                lines = widget.render_lines(seen.translate(-widget.region.offset))
                for y, line in enumerate(lines, seen.y):
                    rows[y] = Strip.join([rows[y].crop(0, seen.x), line, rows[y].crop(seen.right)])
        return rows

    @property
    def lines(self):
        return [strip.text for strip in self.strips]

    @property
    def screen(self):
        return "\n".join(self.lines)

    @property
    def cursor(self):
        """The row that the cursor is on."""
        return next(line.partition("▌")[2].partition("│")[0] for line in self.lines if "▌" in line)

    def send(self, *keys):
        """All at once, as a fast typist's keys arrive."""
        if {"3", "D"} & set(keys):
            self._dreams.release()
        for key in keys:
            key = "space" if key == " " else key
            character = " " if key == "space" else key if len(key) == 1 else None
            self.app.post_message(events.Key(key, character))

    async def press(self, *keys):
        self.send(*keys)
        await self.rest()

    async def type(self, text, *then):
        await self.press(*text, *then)

    async def rest(self):
        """Until every key is dealt with and every job is done."""

        def busy():
            return any(not worker.is_finished for worker in self.app.workers)

        async with asyncio.timeout(_PATIENCE):
            while True:
                await self.pilot.pause(0)
                if not busy():
                    await self.pilot.pause(0)
                    if not busy():
                        return
                await asyncio.sleep(0.005)

    async def until(self, condition):
        try:
            async with asyncio.timeout(_PATIENCE):
                while not condition():
                    await self.pilot.pause(0.01)
        except TimeoutError:
            raise AssertionError(f"it never happened:\n{self.screen}") from None

    async def sees(self, text):
        await self.until(lambda: text in self.screen)

    async def dreamt(self):
        self._dreams.release()
        await self.until(lambda: self.live.proposals is not None and not self.live.dreamer.progress)
        await self.rest()

    async def click(self, text, times=1):
        """The first place on the screen that shows `text`."""
        y = next(y for y, line in enumerate(self.lines) if text in line)
        for _ in range(times):
            self.click_at(self.lines[y].index(text), y)
        await self.rest()

    def click_at(self, x, y):
        for kind in (events.MouseDown, events.MouseUp):
            self.app.post_message(kind(None, x, y, 0, 0, 1, False, False, False))


def _wait_for_threads(earlier):
    """Left running, the app's threads would fill caches and read files under the next test."""
    for thread in set(threading.enumerate()) - earlier:
        if thread.daemon or thread.name.startswith(("read_", "write_")):
            thread.join(_PATIENCE)
            assert not thread.is_alive(), f"{thread.name} has outlived the app"


@asynccontextmanager
async def at_the_workbench(brain, size=(120, 36), offered=None, view="Facts"):
    """Most tests are of one view and its keys, so they skip the Overview's reading."""
    earlier = set(threading.enumerate())
    app = LucidApp(brain, offered, view)
    dreams = HeldDreams()
    with patch.object(Dreamer, "_request", lambda dreamer, number: dreams.request(dreamer, number)):
        async with app.run_test(size=size) as pilot:
            person = Person(app, pilot, dreams)
            await person.until(lambda: not brain or person.live.repo_status)
            await person.rest()
            yield person
    _wait_for_threads(earlier)
