import shlex
import sys
from contextlib import nullcontext

from textual import events

from lucid.storage.locks import locked
from tests.support import CREDENTIAL, SECRET_FACT, all_git_objects, store_path, texts, write_store
from tests.tui.person import at_the_workbench

FACTS = ["The printer is in the attic", "Deploys go out on Fridays", "Coffee is taken black"]


async def test_keys_typed_ahead_filter_edit_and_save_in_order(make_brain):
    brain = make_brain(MEMORY=FACTS)
    async with at_the_workbench(brain) as person:
        await person.press("/", *"depolys", "enter", "e", "backspace", *"!?", "backspace", "enter")
        assert texts(brain)[1] == "Deploys go out on Friday!"
        assert "1 of 3" in person.screen and "Coffee" not in person.screen
        await person.press("escape", "u")
        assert texts(brain) == FACTS and "Deploys" in person.cursor


async def test_adding_shows_the_size_and_warns_of_a_repeat(make_brain):
    brain = make_brain(MEMORY=FACTS, settings="[stores.MEMORY]\nlimit = 100\n")
    async with at_the_workbench(brain) as person:
        await person.type("nCoffee is taken black.")
        assert "Repeats a fact in MEMORY" in person.screen and "4 over" in person.screen
        await person.press("enter")
        assert "over its limit" in person.screen and texts(brain) == FACTS
        await person.press("tab", "enter")
        assert texts(brain, "USER") == ["Coffee is taken black."]
        assert "black." in person.cursor


async def test_an_outside_edit_keeps_the_cursor_and_the_typed_text(make_brain):
    brain = make_brain(MEMORY=FACTS)
    async with at_the_workbench(brain, (180, 30)) as person:
        await person.type("je at noon")
        theirs = ["Brand new", FACTS[0], "Deploys go out on Fridays only", FACTS[2]]
        write_store(brain.root, "MEMORY", theirs)
        await person.sees("2 uncommitted")
        assert "Deploys" in person.cursor
        await person.press("enter")
        assert "Someone changed this fact" in person.screen and "at noon" in person.screen
        assert texts(brain) == theirs
        await person.press("enter")
        assert texts(brain)[:3] == ["Brand new", FACTS[0], "Deploys go out on Fridays at noon"]


async def test_one_escape_does_not_throw_typed_text_away(make_brain):
    async with at_the_workbench(make_brain(MEMORY=FACTS)) as person:
        await person.type("nhalf a thought", "escape")
        assert "half a thought" in person.screen
        await person.press("escape")
        assert "half a thought" not in person.screen


async def test_marked_facts_are_labelled_moved_and_deleted_together(make_brain):
    brain = make_brain(MEMORY=FACTS)
    async with at_the_workbench(brain) as person:
        await person.press("space", "space", "t", *"office", "enter")
        await person.press("g", "p", "i", *"less", "enter", "@", *"soon", "enter")
        assert "must be a date" in person.screen
        await person.press("ctrl+u", *"10", "enter")
        first = brain.facts[0]
        assert [fact.topic for fact in brain.facts] == ["office", "office", ""]
        assert (first.pinned, first.kind, first.expires) == (True, "lesson", "2027-01-12")
        await person.press("o")
        assert [line[4:12] for line in person.lines].count("no topic") == 1
        await person.press(
            "o", "o", "/", *"topic:off", "enter", "*", "m", *"user", "enter", "escape"
        )
        assert texts(brain, "USER") == FACTS[:2]
        await person.press("*", "d")
        assert brain.facts == [] and "Add the first fact" in person.screen


async def test_repeated_keys_reorder_a_fact_step_by_step(make_brain):
    brain = make_brain(MEMORY=FACTS)
    async with at_the_workbench(brain) as person:
        await person.press("J", "J")
        assert texts(brain) == [*FACTS[1:], FACTS[0]]
        await person.press("K")
        assert texts(brain) == [FACTS[1], FACTS[0], FACTS[2]]
        await person.press("^")
        assert texts(brain) == FACTS


async def test_a_compound_fact_is_split_as_the_editor_shows(make_brain):
    brain = make_brain(MEMORY=["Shop: ships on Mondays; returns take thirty days."])
    async with at_the_workbench(brain) as person:
        await person.press("|")
        assert "2 facts" in person.screen
        await person.press("ctrl+s")
        assert len(texts(brain)) == 2 and texts(brain)[1].startswith("Shop: returns")


async def test_a_credential_is_masked_in_every_view_and_survives_an_edit(make_brain):
    brain = make_brain(MEMORY=FACTS)
    write_store(brain.root, "MEMORY", [SECRET_FACT, *FACTS])
    async with at_the_workbench(brain) as person:
        await person.dreamt()
        for keys in ("1", "3", "4", "5l", "1e"):
            await person.press(*keys)
            assert CREDENTIAL[:8] not in person.screen and "••••" in person.screen
        await person.type(" (router)", "enter")
        assert "This looks like a credential" in person.screen
        await person.type("save it", "enter")
        assert texts(brain, "PRIVATE") == [f"{SECRET_FACT} (router)"]
        assert CREDENTIAL not in all_git_objects(brain.root)


async def test_deleting_what_git_never_held_asks_first(make_brain):
    brain = make_brain(MEMORY=[SECRET_FACT])
    async with at_the_workbench(brain) as person:
        await person.press("d", "n")
        assert texts(brain) == [SECRET_FACT]
        await person.press("d", "y")
        assert texts(brain) == []


async def test_markup_and_escapes_stay_text_on_screen_and_through_the_editor(make_brain):
    odd = "[/etc] list[str] \x1b[31mred \u202eevil mail ann@example.org"
    brain = make_brain(MEMORY=[odd])
    async with at_the_workbench(brain) as person:
        assert "[/etc] list[str] \\x1b[31mred <U+202E>evil" in person.screen
        assert person.cursor.strip().startswith("@")
        await person.press("e")
        person.app.post_message(events.Paste("\r\n\x1b[0m"))
        await person.rest()
        assert "\x1b" not in person.screen and "\u202e" not in person.screen
        await person.press("enter")
        assert texts(brain) == [odd + "\n\x1b[0m"]


async def test_the_outside_editor_saves_but_never_gets_a_private_fact(make_brain, monkeypatch):
    brain = make_brain(MEMORY=FACTS[:1])
    brain.add("The safe is behind the clock", "PRIVATE")
    script = "import sys; open(sys.argv[1], 'a').write('Under the eaves')"
    monkeypatch.setenv("EDITOR", shlex.join([sys.executable, "-c", script]))
    async with at_the_workbench(brain) as person:
        monkeypatch.setattr(person.app, "suspend", nullcontext)  # there is no terminal to lend
        await person.press("E")
        assert texts(brain) == [f"{FACTS[0]}\nUnder the eaves"]
        await person.press("G", "E")
        assert "not opened in an outside editor" in person.screen
        assert texts(brain, "PRIVATE") == ["The safe is behind the clock"]


async def test_a_held_lock_does_not_hold_the_screen(make_brain):
    brain = make_brain(MEMORY=FACTS)
    async with at_the_workbench(brain) as person:
        with locked(brain.workspace.local.path("lock")):
            person.send("d", "G")
            await person.until(lambda: "Coffee" in person.cursor)
            assert texts(brain) == FACTS
        await person.rest()
        assert texts(brain) == FACTS[1:]


async def test_an_unreadable_store_or_setting_is_named_and_the_rest_works(make_brain):
    brain = make_brain(MEMORY=FACTS, USER=["Lives by the sea"])
    store_path(brain.root, "USER").write_bytes(b"caf\xe9")
    settings = brain.root / "lucid.toml"
    async with at_the_workbench(brain) as person:
        assert "USER.md" in person.screen and "Coffee" in person.screen
        settings.write_text("[stores.MEMORY]\nlimt = 5\n")
        await person.sees("did you mean")
        await person.press(*"23451")
        assert "Coffee" in person.screen
        settings.write_text("[stores.MEMORY]\nlimit = 500\n")
        await person.sees("/500")


async def test_the_first_archive_offers_to_connect_hermes(make_brain):
    brain = make_brain(MEMORY=FACTS, settings="hermes = true\n")
    config = brain.root / "config.yaml"
    async with at_the_workbench(brain) as person:
        await person.press("A")
        assert "+mcp_servers" in person.screen and not config.exists()
        await person.press("y")
        assert "mcp_servers" in config.read_text() and texts(brain, "ARCHIVE") == FACTS[:1]


async def test_moving_to_the_private_store_offers_to_erase_the_plain_history(make_brain):
    brain = make_brain(MEMORY=FACTS)
    async with at_the_workbench(brain) as person:
        await person.press("m", *"priv", "enter")
        assert "Erase its plain history?" in person.screen and "attic" in all_git_objects(
            brain.root
        )
        await person.press("y")
        assert not all_git_objects(brain.root).count("attic"), person.screen
        await person.press("g", "X")
        assert "cannot be undone" in person.screen
        await person.press("y")
        assert "Fridays" not in all_git_objects(brain.root) + person.screen
        assert texts(brain, "PRIVATE") == FACTS[:1]


async def test_the_longest_facts_can_be_listed_first_and_archived(make_brain):
    brain = make_brain(MEMORY=["Short", "The longest of them all", "A middling one"])
    async with at_the_workbench(brain) as person:
        await person.press("o", "o", "space", "space")
        assert "Facts by size" in person.screen and "2 marked, 37 chars" in person.screen
        await person.press("A")
        assert texts(brain) == ["Short"]
        assert texts(brain, "ARCHIVE") == ["The longest of them all", "A middling one"]


async def test_the_editors_meter_follows_what_an_agent_writes(make_brain):
    brain = make_brain(MEMORY=["One"], settings="hermes = true\n")
    async with at_the_workbench(brain) as person:
        await person.type("nTwo")
        write_store(brain.root, "MEMORY", ["x" * 1094])
        await person.sees("50% 1,100/2,200  +6")


async def test_broken_settings_show_at_once_and_go_when_mended(make_brain):
    brain = make_brain(MEMORY=["One"], settings="")
    async with at_the_workbench(brain) as person:
        await person.press("p")
        (brain.root / "lucid.toml").write_text("oops = [")
        await person.sees("lucid.toml is not valid")
        await person.press("p")
        assert "✗ lucid.toml" in person.screen
        (brain.root / "lucid.toml").write_text("")
        await person.until(lambda: "lucid.toml" not in person.screen)


async def test_the_pane_names_a_harness_that_does_not_take_the_facts_topic(make_brain):
    brain = make_brain(settings='[harnesses.cook]\ntopics = ["food"]\n')
    brain.add("The bicycle is green", topic="travel")
    async with at_the_workbench(brain) as person:
        assert "never by cook" in person.screen
