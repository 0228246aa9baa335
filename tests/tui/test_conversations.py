"""The app shows where a fact came from, and reads and searches the conversations."""

from lucid import Brain
from tests.conversations.transcripts import hermes, memory, said
from tests.hermes_homes import hermes_home
from tests.support import write_store
from tests.tui.person import at_the_workbench

RULE, WEAKER = "Never fire or open the kiln at night.", "Never open the kiln at night."
TOKEN = "ghp_" + "k3Jx9QvB7nTz2LpW5sYd8RfG4hMc6AeU1iOb"


def taught(tmp_path) -> Brain:
    brain = hermes_home(tmp_path / "home", "{}", MEMORY=[RULE, "Clay is in the shed."])
    chatter = [said(f"Looking, step {step}", "assistant") for step in range(9)]
    opening = said("Good morning") + said("Hello", "assistant")
    turn = said(f"The [b]neighbours[/etc] complained. {TOKEN}")
    hermes(brain.root, "first", 3, opening, turn, *chatter, memory("add", RULE))
    return brain


async def test_a_fact_shows_its_conversation_and_one_key_opens_it(tmp_path):
    async with at_the_workbench(taught(tmp_path), (140, 40)) as person:
        await person.sees("2026-12-03 12:00 · Hermes · telegram")
        assert "The [b]neighbours[/etc] complained. ••••••••" in person.screen
        await person.press("w")
        assert f"+ {RULE}" in person.screen and "7 messages between" in person.screen
        assert "Good morning" not in person.screen and TOKEN not in person.screen
        await person.press("tab", "up", "up")
        assert "Good morning" in person.screen and "step 3" in person.screen

        await person.press("escape", "down", "w")
        assert "neighbours" not in person.screen
        assert "no such write in this brain's 1 conversation" in person.screen


async def test_conversations_are_searched_and_a_skipped_one_is_named(tmp_path):
    brain = taught(tmp_path)
    (brain.root / "sessions").mkdir()
    (brain.root / "sessions/session_cut.json").write_text('{"messages": [')
    async with at_the_workbench(brain) as person:
        await person.type("Wmorning")
        await person.sees("1 found. Lucid has read 1 conversation.")
        await person.sees("! Skipped")
        await person.press("enter")
        assert "agent   Hello" in person.screen


async def test_history_and_review_show_the_conversation_that_weakened_a_rule(tmp_path):
    brain = taught(tmp_path)
    write_store(brain.root, "MEMORY", [WEAKER, "Clay is in the shed."])
    hermes(brain.root, "second", 9, said("Make some room"), memory("replace", WEAKER, "fire or"))
    async with at_the_workbench(brain, (140, 40)) as person:
        await person.dreamt()
        for view in "43":
            await person.press(view)
            await person.sees("Changed in a conversation")
            await person.press("w")
            assert "user    Make some room" in person.screen and f"+ {WEAKER}" in person.screen
            await person.press("escape")
