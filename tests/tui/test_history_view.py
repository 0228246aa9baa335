from tests.support import git, texts, write_store
from tests.tui.person import at_the_workbench

FACTS = ["The printer is in the attic", "Deploys go out on Fridays"]


async def test_outside_edits_are_committed_or_discarded_one_by_one(make_brain):
    brain = make_brain(MEMORY=FACTS)
    write_store(brain.root, "MEMORY", [*FACTS, "Keep this one", "Wrong guess"])
    async with at_the_workbench(brain) as person:
        await person.press("4")
        await person.press("a")
        assert "1 uncommitted" in person.screen and "Wrong guess" in person.cursor
        await person.press("r")
        assert texts(brain) == [*FACTS, "Keep this one"]
        await person.press("u")
        assert texts(brain)[-1] == "Wrong guess"
        await person.press("U")
        assert texts(brain)[-1] == "Keep this one"


async def test_an_outside_edit_does_not_take_the_cursor_from_a_commit(make_brain):
    brain = make_brain(MEMORY=FACTS)
    async with at_the_workbench(brain) as person:
        await person.press("4")
        write_store(brain.root, "MEMORY", [*FACTS, "Just learned"])
        await person.sees("+ Just learned")
        await person.rest()
        assert "Start the brain" in person.cursor


async def test_keys_typed_ahead_act_on_the_history_as_it_is_by_then(make_brain):
    brain = make_brain(MEMORY=FACTS)
    brain.add("Stays")
    async with at_the_workbench(brain) as person:
        await person.press("4", "G")
        await person.press("1", "d", "4", "g", "r")
        assert texts(brain) == [*FACTS, "Stays"]


async def test_one_fact_of_a_commit_is_reverted(make_brain):
    brain = make_brain(MEMORY=FACTS)
    brain.edits.remove(brain.facts)
    async with at_the_workbench(brain) as person:
        await person.press("4")
        assert f"- {FACTS[0]}" in person.screen
        await person.press("enter", "j", "j", "r")
        assert texts(brain) == FACTS[1:]


async def test_a_facts_history_says_who_and_asks_before_overriding_a_later_edit(make_brain):
    brain = make_brain(MEMORY=FACTS)
    fact = brain.facts[0]
    brain.agent("default").correct(fact.id, "The printer is in the cellar")
    brain.edits.edit(brain.facts[0].id, "The printer is in the garage")
    brain.add("Unrelated")
    async with at_the_workbench(brain) as person:
        await person.press("H")
        assert "One fact's history" in person.screen and "Add 1 fact" not in person.screen
        await person.press("j")
        assert "default" in person.cursor and "cellar" in person.screen
        await person.press("r")
        assert "changed since" in person.screen and "garage" in texts(brain)[0]
        await person.press("y")
        assert texts(brain) == [*FACTS, "Unrelated"]
        await person.press("escape")
        assert "Add 1 fact" in person.screen


async def test_a_branch_is_made_compared_and_merged(make_brain):
    brain = make_brain(MEMORY=FACTS)
    async with at_the_workbench(brain) as person:
        await person.press("b", *"trial", "enter", "d")
        assert "trial" in person.lines[0], person.screen
        await person.type("bmain", "enter", *"switch", "enter")
        assert texts(brain) == FACTS
        await person.type("btrial", "enter", "enter")
        assert f"- {FACTS[0]}" in person.screen
        await person.press("escape", *"btrial", "enter", *"merge", "enter")
        assert texts(brain) == FACTS[1:]


async def test_sync_asks_for_the_remote_once(make_brain, tmp_path):
    brain, remote = make_brain(MEMORY=FACTS), tmp_path / "remote.git"
    git(tmp_path, "init", "--bare", "--initial-branch=main", remote)
    async with at_the_workbench(brain) as person:
        await person.type(f"S{remote}", "enter")
        await person.press("d", "S")
        assert git(remote, "show", "main:memories/MEMORY.md") == FACTS[1]
