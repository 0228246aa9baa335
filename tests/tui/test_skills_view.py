import json

from lucid.brain import Brain
from tests.support import write_skill, write_store
from tests.tui.person import at_the_workbench


async def test_a_skill_is_created_edited_archived_and_restored(make_brain):
    brain = make_brain()
    async with at_the_workbench(brain) as person:
        await person.press("2")
        assert "Write the first one" in person.screen
        await person.type("nBad Name", "enter")
        assert "lowercase letters" in person.screen
        await person.press("ctrl+u", *"home/water-plants", "enter")
        await person.type("Water the ferns", "enter", *"**Gently**", "ctrl+s")
        assert "water-plants" in person.cursor
        assert "Gently" in person.screen and "**" not in person.screen
        await person.press("e")
        await person.press("pagedown", *"Weekly.", "ctrl+s")
        assert brain.shelf.read(brain.skills[0]).text().endswith("**Gently**\nWeekly.")
        await person.press("A")
        assert brain.skills[0].archived
        await person.press("enter", "G", "A")
        assert not brain.skills[0].archived


async def test_a_broken_skill_stays_listed_with_its_cause_and_edits_show_live(make_brain):
    brain = make_brain()
    write_skill(brain.root, "ops/restore", description="Steps: do this: then that")
    write_skill(brain.root, "ops/rotate")
    async with at_the_workbench(brain) as person:
        await person.press("2", "/", *"yaml", "enter", "G")
        assert "not valid YAML" in person.screen and "rotate" not in person.screen
        write_skill(brain.root, "ops/restore", body="Mended &#x202e; now")
        await person.press("escape")
        await person.sees("Mended <U+202E> now")


async def test_a_claude_code_folder_says_why_it_holds_no_skills_before_one_is_typed(own_machine):
    folder = own_machine / ".claude" / "projects" / "-shop" / "memory"
    folder.mkdir(parents=True)
    (folder / "MEMORY.md").write_text("- [Tea](tea.md) — with milk\n")
    (folder / "tea.md").write_text("---\nname: tea\ndescription: with milk\n---\n\nTea has milk\n")
    async with at_the_workbench(None) as person:
        await person.type("claude", "enter", "2", "n")
        assert "✗ Claude Code takes every Markdown file" in person.screen and not person.app.dialogs


async def test_a_skill_quotes_a_private_fact_only_after_a_yes(make_brain):
    brain, private = make_brain(), "The spare key lies under the third flower pot"
    brain.add(private, "PRIVATE")
    write_skill(brain.root, "lock-up")
    async with at_the_workbench(brain) as person:
        await person.type("2e", "pagedown", *private, "ctrl+s")
        assert "This is private" in person.screen
        await person.press("n")
        assert private not in brain.shelf.read(brain.skills[0]).text()
        await person.press("ctrl+s", "y")
        assert private in brain.shelf.read(brain.skills[0]).text()
        await person.type("nopen-up", "enter", *"Open the shop", "enter", *private, "ctrl+s")
        assert "This is private" in person.screen and len(brain.skills) == 1
        await person.press("y")
        assert len(brain.skills) == 2 and not person.app.dialogs


async def test_the_unused_are_marked_and_disabled_with_the_saving_shown_and_one_undo(tmp_path):
    root = tmp_path / "agent"
    write_store(root, "MEMORY", ["The kettle is blue"])
    (root / "config.yaml").write_text("model: small\n")
    for number in range(50):
        write_skill(root, f"chores/chore-{number}")
    (root / "skills/.usage.json").write_text('{"chore-7": {"use_count": 12}}')
    async with at_the_workbench(Brain.open(root)) as person:
        await person.type("2/unused", "enter", "*")
        assert "49 marked" in person.screen
        await person.press("d")
        await person.sees("The skills index goes from")
        assert (root / "config.yaml").read_text().count("chore-") == 49
        await person.press("escape", "o")
        await person.sees("disabled")
        assert "chore-7" in person.cursor and "12" in person.cursor
        await person.press("u")
        assert (root / "config.yaml").read_text() == "model: small\n"


async def test_a_proposal_about_many_skills_lists_each_with_a_toggle(tmp_path):
    root = tmp_path / "agent"
    write_store(root, "MEMORY", ["The kettle is blue"])
    (root / "config.yaml").write_text("model: small\n")
    names = [f"chore-{letter}" for letter in "abcdefghijkl"]
    for name in names:
        write_skill(root, f"chores/{name}")
    usage = {name: {"use_count": 1, "last_used_at": "2026-01-01"} for name in names}
    (root / "skills/.usage.json").write_text(json.dumps(usage))
    async with at_the_workbench(brain := Brain.open(root)) as person:
        await person.dreamt()
        each = brain.skill_table()[0].index_chars
        await person.type("3/skill", "enter")
        assert f"It frees {12 * each:,} characters" in person.screen
        assert f"{each}  chore-l" in person.screen and "last used" in person.screen
        assert "SKILL.md" not in person.screen
        await person.press("space", "space")
        assert f"It frees {11 * each:,} characters" in person.screen
        assert "[ ] chore-a" in person.screen and "[x] chore-l" in person.screen
        await person.press("z")
        assert [skill.name for skill in brain.skills if not skill.archived] == ["chore-a"]
        assert not any("chore-a" in mark for mark in brain.snapshot().marks)
        await person.press("2")
        await person.sees(f"1, whose lines add {each} chars")
