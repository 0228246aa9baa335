import json

import pytest

from lucid.changes.display import lines_of
from lucid.changes.emphasis import with_losses
from lucid.model import Fact, FactEdit
from tests.support import git, store_path, texts, write_skill
from tests.tui.person import at_the_workbench

BACKUP = "The nightly backup job is started at 02:30 and it must never overwrite the weekly copy."
PRINTER = "Please remember that the label printer in the office listens on port 9100."
TEA = "Tea is taken with milk."
SMALL = "[stores.MEMORY]\nlimit = 200\n"


def propose(brain, rewrites, source="claude-code"):
    ids = {fact.text: fact.id for fact in brain.snapshot().facts}
    items = [
        {
            "kind": "rewrite",
            "why": "Shorter.",
            "facts": [],
            "edits": [{"id": ids[old], "text": new}],
        }
        for old, new in rewrites.items()
    ]
    submitted = brain.review.propose(json.dumps({"proposals": items}), source)
    assert [each.status for each in submitted] == ["waiting"] * len(items)


def commits(brain):
    return len(git(brain.root, "rev-list", "HEAD").split())


@pytest.mark.parametrize(
    ("old", "new", "term", "marked"),
    [
        ("Port 80 or 8080, 80 first", "Port 80 or 8080", "80", [("-", "80")]),
        (
            "A is up. Keep the old logs. B too",
            "A is up. B too",
            "Keep the…",
            [("-", "Keep the old logs.")],
        ),
        ("In 5, out 7", "In 7, out 5", "5 ↔ 7", [("-", "5"), ("-", "7"), ("+", "7"), ("+", "5")]),
        ("Push to main", "Never push to main", "adds: Never push", [("+", "Never push")]),
        ("端口是9100号", "端口", "9100", [("-", "9100")]),
        ("Use a[0].* here", "Use it", "a[0].*", [("-", "a[0].*")]),
    ],
)
def test_each_form_of_a_loss_is_found_in_the_diff(old, new, term, marked):
    edit = FactEdit(Fact("1", "MEMORY", old), Fact("1", "MEMORY", new))
    lines = with_losses(lines_of((edit,)), [term])
    assert [(line.sign, s.text) for line in lines for s in line.spans if s.lost] == marked
    assert [line.text for line in lines] == [old, new]


async def test_review_names_the_source_and_marks_the_loss_without_colour(make_brain, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    padding = " The ledger is kept in plain text, and is read aloud at the meeting." * 4
    brain = make_brain(MEMORY=[PRINTER + padding])
    propose(brain, {PRINTER + padding: "The label printer is in the office." + padding})
    async with at_the_workbench(brain, (80, 24)) as person:
        await person.press("3")
        await person.dreamt()
        assert "Rewrite · from claude-code" in person.screen and "⟪9100⟫" in person.screen
        await person.press("a")
        assert "Nothing is suggested" in person.screen and "⟪9100⟫" in person.screen
        await person.press("escape", "e")
        assert "⟪9100⟫" in person.screen
        await person.type(" It listens on port 9100.")
        assert "No loss found" in person.screen


async def test_room_is_made_in_one_commit_that_one_undo_takes_back(make_brain):
    brain = make_brain(MEMORY=[BACKUP, PRINTER, TEA], settings=SMALL)
    shorter = {BACKUP: "Backup job: nightly, 02:30, must never overwrite the weekly copy."}
    shorter[PRINTER] = "The office label printer listens on a port."
    propose(brain, shorter)
    before, count = store_path(brain.root).read_bytes(), commits(brain)
    async with at_the_workbench(brain) as person:
        await person.press("R", *"70")
        assert "Get MEMORY to 70%" in person.screen
        await person.press("enter")
        assert "2 of 2" in person.screen and "Loses 1 detail" in person.screen
        await person.press("j")
        assert "⟪9100⟫" in person.screen
        await person.press("a")
        assert texts(brain) == [*shorter.values(), TEA] and commits(brain) == count + 1
        await person.press("u")
        assert store_path(brain.root).read_bytes() == before

        await person.press("3", "R", *"70", "enter", "space", "j", "space", "a")
        assert "No step is ticked" in person.screen
        await person.press("k", "space")
        assert "1 of 2" in person.screen and "over the target" in person.screen
        assert "Loses 1 detail" not in person.screen
        await person.press("a")
        assert texts(brain) == [shorter[BACKUP], PRINTER, TEA]


async def test_a_step_whose_fact_has_changed_meanwhile_is_refused(make_brain):
    brain = make_brain(MEMORY=[BACKUP, PRINTER, TEA], settings=SMALL)
    propose(brain, {PRINTER: "Office label printer listens on port 9100."})
    async with at_the_workbench(brain) as person:
        await person.press("R", *"85", "enter")
        brain.edits.edit(brain.snapshot().facts[1], "The printer is gone.")
        await person.press("a")
        assert "✗" in person.screen and texts(brain) == [BACKUP, "The printer is gone.", TEA]


async def test_nothing_safe_to_cut_says_what_else_can_be_done(make_brain):
    brain = make_brain(MEMORY=[BACKUP], settings=SMALL)
    brain.edits.label(brain.snapshot().facts, pinned=True)
    async with at_the_workbench(brain) as person:
        await person.press("R", "enter")
        assert "within 65% already" in person.screen
        await person.press("R", *"0", "enter")
        assert "Nothing matches" in person.screen
        await person.press("backspace", *"20%", "enter")
        assert "Nothing safe to cut" in person.screen and "ask an agent" in person.screen


async def test_marked_facts_are_merged_by_hand_with_a_meter(make_brain):
    brain = make_brain(MEMORY=["The printer is in the office", TEA, "The printer has port 9100"])
    async with at_the_workbench(brain) as person:
        await person.press("&")
        assert "Mark two facts" in person.screen
        await person.press("space", "j", "space", "&")
        assert "No loss found" in person.screen
        await person.press("f7", *"The office printer")
        assert "⟪9100⟫" in person.screen and "frees 38" in person.screen
        await person.type(" has port 9100")
        assert "No loss found" in person.screen
        await person.press("enter")
        assert texts(brain) == ["The office printer has port 9100", TEA]
        assert " marked," not in person.screen


async def test_a_merge_across_audiences_asks_first(make_brain):
    settings = '[harnesses.bot]\nreads = ["MEMORY"]\n'
    brain = make_brain(MEMORY=[PRINTER], USER=[TEA], settings=settings)
    async with at_the_workbench(brain) as person:
        await person.press("*", "&", "enter")
        assert "different readers" in person.screen and texts(brain, "USER") == [TEA]
        await person.press("y")
        assert texts(brain) == [f"{PRINTER} {TEA}"]


@pytest.mark.parametrize("key", ["e", "|"])
async def test_an_edit_and_a_split_have_the_meter(make_brain, key):
    async with at_the_workbench(make_brain(MEMORY=[PRINTER])) as person:
        await person.press(key, "end", *["backspace"] * 6)
        assert "⟪9100⟫" in person.screen and "frees 6" in person.screen


async def test_a_fact_moves_into_a_skill_after_its_new_readers_are_named(make_brain):
    brain = make_brain(USER=[PRINTER, TEA], settings='[harnesses.bot]\nreads = ["MEMORY"]\n')
    write_skill(brain.root, "office/labels")
    skill = brain.root / "skills/office/labels/SKILL.md"
    before = skill.read_text()
    async with at_the_workbench(brain) as person:
        await person.press("s", *"labels", "enter")
        assert "bot would get the text too" in person.screen and skill.read_text() == before
        await person.press("y")
        assert texts(brain, "USER") == [TEA] and skill.read_text().endswith(f"- {PRINTER}\n")
        await person.press("u")
        assert texts(brain, "USER") == [PRINTER, TEA] and skill.read_text() == before


async def test_cutting_a_credential_is_a_loss_though_it_is_masked(make_brain):
    token = "ghp_" + "aB3dE5fG7" * 4
    async with at_the_workbench(make_brain(MEMORY=[f"Token {token}"])) as person:
        await person.press("e", "f7", *"Token")
        assert "a credential" in person.screen and "No loss" not in person.screen
        assert token not in person.screen


async def test_the_first_proposal_of_the_demo_takes_one_key_and_one_undo(demo):
    before = texts(demo)
    async with at_the_workbench(demo) as person:
        await person.dreamt()
        await person.press("3", "a")
        assert texts(demo) != before
        await person.press("u")
        assert texts(demo) == before


async def test_an_edit_that_only_adds_shows_no_deleted_line(make_brain):
    async with at_the_workbench(make_brain(MEMORY=[TEA]), (80, 24)) as person:
        await person.press("e")
        await person.type(" with milk")
        assert "No loss found" in person.screen and f"- {TEA}" not in person.screen
