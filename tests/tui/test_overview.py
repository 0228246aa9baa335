"""The Overview: its first screen, and where its lines lead."""

import json

from lucid import Brain
from tests.hermes_homes import hermes_home
from tests.projects import make_project
from tests.review.test_lost import GLAZE, OTHER, RULE, TOKEN
from tests.support import texts, write_skill, write_store
from tests.tui.person import at_the_workbench
from tests.upkeep.test_memories import PORT, SHARED, profile


def at_the_overview(brain):
    return at_the_workbench(brain, (80, 24), view="Overview")


async def follow(person, words):
    await person.press("0")
    await person.sees(words)
    await person.click(words)
    await person.press("enter")


async def test_every_part_is_on_a_small_screen_and_leads_to_its_place(tmp_path):
    brain = hermes_home(tmp_path / "home", "memory:\n  memory_char_limit: 640\n", MEMORY=[RULE])
    write_skill(brain.root, "glaze")
    write_skill(brain.root, "wedge")
    (brain.root / "skills/.usage.json").write_text(json.dumps({"glaze": {"use_count": 3}}))
    shelves = [f"Shelf {name} holds the [b]{name}[/etc] test tiles." for name in "abcdefghijklm"]
    write_store(brain.root, "MEMORY", [RULE, *shelves])
    async with at_the_overview(brain) as person:
        await person.sees("1 of 2 skills never used")
        assert "15 learned" in person.screen and "+ skills" in person.screen  # 13 facts, 2 skills
        await follow(person, " more")
        await follow(person, shelves[-1])
        assert person.app.workbench.view.fact.text == shelves[-1]
        await person.press("0", "G")
        await follow(person, "never used")
        await person.sees("wedge")
        assert "glaze" not in person.screen
        await follow(person, "% full")
        assert "Get MEMORY to 65%" in person.screen


async def test_a_finding_leads_to_its_line(tmp_path):
    rules = f"- {OTHER}\n- {GLAZE}\n\n```sh\nexport GITHUB_TOKEN={TOKEN}\n```\n"
    brain = Brain.open(make_project(tmp_path / "site", {"CLAUDE.md": rules}))
    async with at_the_overview(brain) as person:
        await follow(person, "secret   ")
        assert "export" in person.app.workbench.view.row.text and TOKEN not in person.screen


async def test_profiles_are_listed_compared_fixed_and_opened(own_machine):
    shop = profile(own_machine, "shop", SHARED, PORT)
    (profile(own_machine, "broken", SHARED) / "lucid.toml").write_text("[stores")
    studio = Brain.open(profile(own_machine, "studio", SHARED, OTHER))
    async with at_the_overview(studio) as person:
        await person.sees("3% full")
        assert any("broken" in line and "lucid.toml" in line for line in person.lines)
        assert "next" in person.cursor
        await person.press("=", "e")
        assert "in Hermes profile shop, MEMORY" in person.screen
        await person.type(" By post.", "enter")
        await person.sees("Edited in Hermes profile studio, shop")
        assert texts(studio)[0] == texts(Brain.open(shop))[0] == f"{SHARED} By post."
        await person.press("d")
        assert "Delete it in each of these?" in person.screen
        await person.press("y")
        await person.sees("Deleted in Hermes profile studio, shop")
        assert (texts(studio), texts(Brain.open(shop))) == ([OTHER], [PORT])
        await person.press("escape", "G", "enter")
        await person.until(lambda: person.live.brain.root == shop)
