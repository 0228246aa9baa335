import re
from importlib import import_module
from pathlib import Path

import pytest
from rich.cells import cell_len

from lucid.storage.user import config_folder, recent_brains
from lucid.tui.actions import ACTIONS, MOVING, VIEWS, actions_in, key_name
from lucid.tui.app import LucidApp
from lucid.tui.workbench import Workbench
from tests.support import git
from tests.tui.person import at_the_workbench


def test_the_key_reference_is_the_table_of_actions():
    page = (Path(__file__).parents[2] / "docs" / "keys.md").read_text()
    listed = [
        (section.partition("\n")[0], keys, meaning)
        for section in page.split("\n## ")
        for keys, meaning in re.findall(r"(?m)^\| (`.*`) \| (.*) \|$", section)
    ]
    spelt = (" ".join(f"`{key_name(key)}`" for key in a.keys).replace("|", "\\|") for a in ACTIONS)
    assert listed == [(a.group, keys, a.help) for a, keys in zip(ACTIONS, spelt, strict=True)]


@pytest.mark.parametrize("title", VIEWS)
def test_each_key_of_a_view_has_one_action_and_a_handler(title):
    view = getattr(import_module(f"lucid.tui.views.{title.lower()}"), f"{title}View")
    keys = [key for action in actions_in(title) for key in action.keys]
    assert len(keys) == len(set(keys))
    for action in (action for action in actions_in(title) if action.group != MOVING):
        assert any(hasattr(owner, f"do_{action.name}") for owner in (view, Workbench, LucidApp))


async def test_no_key_breaks_an_empty_brain(make_brain):
    async with at_the_workbench(make_brain(), (80, 24)) as person:
        for number, title in enumerate(VIEWS):
            for action in (
                action for action in actions_in(title) if action.name not in ("quit", "suspend")
            ):
                person.send(str(number), action.keys[0], "escape")
            await person.rest()
        assert not [said for said in person.app.messages.said if "nexpected" in said.plain]
        assert person.app.is_running


async def test_looking_changes_nothing(demo):
    before = git(demo.root, "status", "--porcelain"), git(demo.root, "rev-parse", "HEAD")
    async with at_the_workbench(demo, (80, 24)) as person:
        await person.dreamt()
        for view in "012345":
            await person.press(view, "j", "j", "G")
            assert all(f"{at} {title}" in person.lines[1] for at, title in enumerate(VIEWS))
    assert (git(demo.root, "status", "--porcelain"), git(demo.root, "rev-parse", "HEAD")) == before


async def test_wide_and_right_to_left_text_keep_the_frames_straight(make_brain):
    facts = [
        "用户喜欢简短的回答" * 9,
        "המשתמש מעדיף תשובות קצרות " * 5,
        "👩‍💻 café ｶﾀｶﾅ 한국어 " * 9,
    ]
    async with at_the_workbench(make_brain(MEMORY=facts), (81, 24)) as person:
        for keys in ("1", "j", "j", "4", "5"):
            await person.press(*keys)
            assert {cell_len(line) for line in person.lines} == {81}
            assert all(line[-1] in "│┃" for line in person.lines if line[0] == "│"), person.screen


async def test_the_mouse_chooses_rows_views_and_actions(demo):
    async with at_the_workbench(demo) as person:
        await person.click("free UK delivery")
        assert "free UK delivery" in person.cursor
        await person.click("delete")
        assert not any("free UK delivery" in fact.text for fact in demo.facts)
        await person.click("Backtests", times=2)
        assert "Edit a fact" in person.screen
        await person.click("cancel")
        await person.click("History")
        assert "Remove 1 fact" in person.screen


async def test_help_and_the_palette_come_from_the_actions(make_brain):
    brain = make_brain(MEMORY=["Coffee is taken black"])
    async with at_the_workbench(brain) as person:
        await person.press("?")
        assert "Split into atomic facts" in person.screen
        await person.press("escape", "ctrl+p", *"unpin", "enter")
        assert brain.facts[0].pinned


async def test_with_no_brain_it_offers_one_and_the_palette_switches(make_brain, tmp_path):
    folder = tmp_path / "new brain"
    async with at_the_workbench(None, offered=folder) as person:
        assert "Create new brain" in person.cursor and "Try the demo" in person.screen
        await person.press("enter")
        assert "No facts yet" in person.screen and recent_brains() == [folder]
        await person.press(":", *"demo", "enter")
        await person.sees("Never place a live order")


async def test_a_theme_is_remembered_and_a_broken_one_is_named(make_brain):
    brain, own = make_brain(), config_folder() / "themes" / "mine.toml"
    own.parent.mkdir(parents=True)
    own.write_bytes(b'\xef\xbb\xbfdark = false\r\nbackground = "#FFEEDD"\r\n')
    async with at_the_workbench(brain) as person:
        await person.type("Tmine", "enter")
    async with at_the_workbench(brain) as person:
        assert person.app.screen.get_style_at(60, 12).bgcolor.name == "#ffeedd"
    own.write_text('backgrund = "#ffeedd"\n')
    async with at_the_workbench(brain) as person:
        assert "mine.toml" in person.screen and "'background'" in person.screen


async def test_with_no_color_nothing_is_coloured_and_the_cursor_shows(demo, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with at_the_workbench(demo) as person:
        assert person.app.screen.get_style_at(10, 4).reverse
        for key in "2451e":
            await person.press(key)
            strips = person.strips
            styles = {segment.style for strip in strips for segment in strip if segment.style}
            assert all(c is None or c.is_default for s in styles for c in (s.color, s.bgcolor))


async def test_a_theme_follows_its_file_and_outlasts_a_broken_edit(make_brain):
    own = config_folder() / "themes" / "night.toml"
    own.parent.mkdir(parents=True)
    async with at_the_workbench(make_brain()) as person:
        own.write_text('background = "#102030"\n')
        await person.until(lambda: person.app.screen.get_style_at(60, 12).bgcolor.name == "#102030")
        own.write_text('background = "#10203')
        await person.sees("night.toml")
        assert person.app.screen.get_style_at(60, 12).bgcolor.name == "#102030"
