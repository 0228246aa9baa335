"""LUCID_TEST_KEYS=5000 makes it a long run, and LUCID_TEST_SEED another one."""

import os
import random

from rich.cells import cell_len
from textual import events

from lucid.tui.actions import ACTIONS
from tests.support import texts, write_store
from tests.tui.person import at_the_workbench

# Those left out end the app, or reach beyond the brain: other folders, remotes, settings.
_BEYOND = ("quit", "suspend", "palette", "brains", "sync", "connect", "save")
_BARRED = {key for action in ACTIONS if action.name in _BEYOND for key in action.keys}
KEYS = sorted({key for action in ACTIONS for key in action.keys} - _BARRED)
KEYS += [*"12345yn", "backspace", "ctrl+s", "ctrl+j", *["escape"] * 12, *["enter"] * 6]
TEXTS = ["[/etc] [b]", "\x1b[31m", "東京 🏭", "שלום \u202e", "a\n§\nb", "kind:", "is:pinned", " "]
SIZES = [(80, 24), (140, 40), (80, 24), (140, 40), (41, 13), (12, 4)]


async def test_no_run_of_keys_clicks_and_outside_edits_breaks_it(demo):
    chance = random.Random(os.environ.get("LUCID_TEST_SEED", ""))
    async with at_the_workbench(demo, SIZES[0]) as person:
        app = person.app
        await person.dreamt()
        for step in range(int(os.environ.get("LUCID_TEST_KEYS", 200))):
            roll = chance.random()
            if roll < 0.03:
                app.post_message(events.Paste(chance.choice(TEXTS)))
            elif roll < 0.08:
                await person.rest()
                x, y = chance.randrange(app.size.width), chance.randrange(app.size.height)
                if app.screen.get_style_at(x, y).meta.get("key") not in _BARRED:
                    person.click_at(x, y)
            elif roll < 0.09:
                await person.pilot.resize_terminal(*chance.choice(SIZES))
            elif roll < 0.10:
                write_store(demo.root, "USER", [*texts(demo, "USER")[1:], f"Learned at {step}"])
            else:
                person.send(chance.choice(KEYS))
            if step % 5 == 0:
                await person.rest()
                assert {cell_len(line) for line in person.lines} == {app.size.width}, person.screen
        await person.rest()
        assert app.is_running
        assert not [said.plain for said in app.messages.said if "nexpected" in said.plain]
