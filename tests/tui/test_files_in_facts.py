"""Facts shows every file under its own name, whole facts, and the text between them."""

import pytest

from lucid import Brain
from tests.cli.test_listing import NOTE, RULES, run
from tests.other_agents import OPENCLAW, write_files
from tests.support import git
from tests.tui.person import at_the_workbench

LONG = "Fact {} goes on for long enough to need a second line in a narrow list, up to end{}"


@pytest.fixture
def project(tmp_path, own_machine):
    (tmp_path / ".claude/rules").mkdir(parents=True)
    (tmp_path / "CLAUDE.md").write_bytes(RULES.encode())
    for number in range(6):
        (tmp_path / f".claude/rules/r{number}.md").write_text(f"- Rule number {number}\n")
    (own_machine / ".claude").mkdir()
    (own_machine / ".claude/CLAUDE.md").write_text("- Answer briefly\n")
    git(tmp_path, "init")
    return tmp_path


async def test_many_files_start_as_a_table_and_a_code_block_is_edited_in_one(project):
    async with at_the_workbench(Brain.open(project), (140, 30)) as person:
        assert "8 files" in person.lines[0] and "claude-code" in person.lines[0]
        assert person.cursor.split()[:5] == ["▸", "~/.claude/CLAUDE.md", "1", "claude-code", "user"]
        await person.press("j", "right", "j")
        assert "make parcel" in person.cursor and "CLAUDE.md:5" in person.screen
        await person.press("p")
        assert "a passage and no fact" in person.screen
        await person.press("e", "down", "end", "s", "ctrl+s")
        assert (project / "CLAUDE.md").read_bytes().decode() == RULES.replace("parcel", "parcels")
        assert "make parcels" in person.cursor
        await person.press("left")
        assert person.cursor.split()[:2] == ["▸", "CLAUDE.md"]
        await person.type("/scope:user", "enter")
        assert "Answer briefly" in person.cursor and "Rule number" not in person.screen
        await person.press("escape", "/", *"file:r3 rule", "enter")
        assert "Rule number 3" in person.cursor and "1 of 10" in person.screen


async def test_a_topic_file_has_its_title_and_a_filter_finds_its_paragraph(tmp_path):
    (tmp_path / "kiln.md").write_text(NOTE)
    (tmp_path / "MEMORY.md").write_text("- [Hot work](kiln.md) — stoneware\n")
    async with at_the_workbench(Brain.open(tmp_path)) as person:
        assert "Hot work" in person.cursor and "on demand by" in person.screen
        await person.press("/", *"damper", "enter", "j")
        assert person.cursor.split()[:3] == ["11", "Open", "the"]
        await person.press("e", "backspace", "!", "enter")
        assert (tmp_path / "kiln.md").read_text() == NOTE.replace("noon.", "noon!")


async def test_long_facts_wrap_and_the_cursor_stays_in_sight(make_brain):
    brain = make_brain(MEMORY=[LONG.format(n, n) for n in range(40)])
    async with at_the_workbench(brain, (80, 24)) as person:
        assert "end3" in person.screen and "topic" not in person.screen.partition("╰")[0]
        seen = set()
        for key in ["pagedown"] * 9 + ["pageup"] * 9:
            await person.press(key)
            assert "Fact" in person.cursor
            seen |= {n for n in range(40) if f"Fact {n} goes" in person.screen}
        assert len(seen) == 40 and "Fact 0 " in person.cursor
        await person.click("end2")
        assert "Fact 2 " in person.cursor
        await person.press("z")
        assert "Fact 15 " in person.screen


async def test_a_daily_note_is_found_and_followed_live(tmp_path):
    (tmp_path / "memory").mkdir()
    (tmp_path / "MEMORY.md").write_text("- Clay comes on Mondays\n")
    (tmp_path / "SOUL.md").write_text("Never flatter.\n")
    (tmp_path / "memory/2026-12-30.md").write_text("- The glaze crawled\n")
    async with at_the_workbench(Brain.open(tmp_path)) as person:
        await person.sees("Never flatter")
        await person.type("/glaze", "enter")
        assert "crawled" in person.cursor and "memory/2026-12-30.md" in person.screen
        (tmp_path / "memory/2026-12-31.md").write_text("- A new glaze held\n")
        await person.sees("glaze held")


async def test_a_rule_moves_to_the_users_scope_after_a_word_and_one_undo_brings_it_back(
    project, own_machine
):
    mine = own_machine / ".claude/CLAUDE.md"
    async with at_the_workbench(Brain.open(project), (140, 30)) as person:
        await person.press("j", "right", ">")
        assert "your other projects would get" in person.screen and "team" in person.screen
        await person.press("y")
        assert mine.read_text() == "- Answer briefly\n"
        await person.press("z")
        assert "Pack with paper" in mine.read_text() and "Pack with paper" in person.cursor
        assert "Pack with paper" not in (project / "CLAUDE.md").read_text()
        await person.press("u")
        assert mine.read_text() == "- Answer briefly\n"
        assert (project / "CLAUDE.md").read_bytes().decode() == RULES


async def test_a_move_to_the_teams_file_asks_once(project, own_machine):
    async with at_the_workbench(Brain.open(project), (140, 30)) as person:
        await person.type("/scope:user", "enter")
        await person.press("m", *"r3", "enter")
        assert "the project's team would get" in person.screen
        assert (own_machine / ".claude/CLAUDE.md").read_text() == "- Answer briefly\n"
        await person.press("y")
        assert "Answer briefly" in (project / ".claude/rules/r3.md").read_text()


async def test_a_project_shows_no_branch_that_could_pass_for_its_own(project):
    brain = Brain.init(project)
    async with at_the_workbench(brain) as person:
        assert "main" not in person.lines[0]
        await person.type("btrial", "enter")
        await person.sees("memory on trial")
        await person.type("R")
        assert "Get CLAUDE.md to 65%" in person.screen


async def test_a_lead_in_is_repeated_only_where_its_own_row_is_left_out(tmp_path):
    (tmp_path / "CLAUDE.md").write_text("Before a firing:\n- Wedge the clay\n- Wax the feet\n")
    async with at_the_workbench(Brain.open(tmp_path)) as person:
        await person.press("j")
        assert person.cursor.rstrip() == "  · Wedge the clay"
        await person.type("/wedge", "enter")
        assert "Before a firing: Wedge the clay" in person.cursor


async def test_the_end_of_a_long_filter_stays_in_sight(make_brain):
    async with at_the_workbench(make_brain(MEMORY=["The kettle is blue"]), (40, 12)) as person:
        await person.type("/" + "kettle " * 7 + "lid")
        await person.sees("kettle lid")


async def test_a_fact_past_the_cap_never_arrives_and_its_file_has_one_size(tmp_path):
    text = "# USER.md\n\n" + "".join(f"- Habit {n} is {'very ' * 18}old\n" for n in range(60))
    write_files(tmp_path, OPENCLAW | {"USER.md": text})
    size = f"{len(text.rstrip()):,}"
    assert f"of the {size} characters" in run(tmp_path, "check", status=1)
    assert f"60 facts, {size} characters" in run(tmp_path, "status")
    async with at_the_workbench(Brain.open(tmp_path), (140, 30)) as person:
        assert size in person.lines[0]
        await person.type("/Habit 45", "enter")
        assert "never by openclaw" in person.screen and "always by openclaw" not in person.screen
        await person.press("escape")
        await person.type("/Habit 0 ", "enter")
        assert "always by openclaw" in person.screen
