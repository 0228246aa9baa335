"""A personal fact gets into a store that leaves the project only after the person has agreed."""

import json

import pytest

from lucid import Brain, ConsentError
from lucid.storage.audience import can_archive
from tests.other_agents import fact_with, write_files
from tests.projects import INSTRUCTIONS, RULE, make_project
from tests.support import git, lucid, write_skill
from tests.tui.person import at_the_workbench

MINE, LOCAL = "Call me Quillfeather", "My port is 9911"


@pytest.fixture
def shop(tmp_path, own_machine):
    write_files(own_machine, {".claude/CLAUDE.md": f"- {MINE}\n"})
    project = make_project(tmp_path / "shop", {"CLAUDE.md": INSTRUCTIONS})
    write_files(project, {"CLAUDE.local.md": f"- {LOCAL}\n"})
    return project


def test_a_move_to_any_of_lucids_stores_says_where_the_fact_may_then_go(shop):
    brain = Brain.open(shop)
    brain.edits.move(fact_with(brain, RULE), "ARCHIVE")  # the team's own rule needs no yes
    for text in (MINE, LOCAL):
        fact = fact_with(brain, text)
        for store in ("ARCHIVE", "EPISODES", "USER"):
            with pytest.raises(ConsentError, match=r"you connect.*export, brief or sync"):
                brain.edits.move(fact, store)
        with pytest.raises(ConsentError, match="export, brief or sync"):
            brain.edits.place(fact, fact_with(brain, RULE))
        assert text not in "".join(brain.exchange.export_facts().items) + brain.review.brief()
    notes = " ".join(brain.edits.move(fact, "ARCHIVE", confirmed=True).notes)
    assert "export, brief or sync" in notes and "default" not in notes and "hermes" not in notes


def test_no_proposal_archives_a_personal_fact_even_for_the_same_harnesses(shop):
    brain = Brain.open(shop)
    fact, settings = fact_with(brain, LOCAL), brain.settings
    alike = {n: h._replace(reads=tuple(settings.stores)) for n, h in settings.harnesses.items()}
    settings = settings._replace(harnesses=alike)
    assert can_archive(fact_with(brain, RULE), settings) and not can_archive(fact, settings)
    edit = {"id": fact.id, "store": "ARCHIVE"}
    plan = {"proposals": [{"kind": "stale", "why": "Old.", "facts": [fact.id], "edits": [edit]}]}
    assert [each.status for each in brain.review.propose(json.dumps(plan))] == ["refused"]


async def test_the_archive_key_asks_first(shop):
    brain = Brain.open(shop)
    async with at_the_workbench(brain) as person:
        await person.click(LOCAL)
        await person.press("A")
        await person.sees("It would have more readers")
        assert "export" in person.screen and LOCAL in (shop / "CLAUDE.local.md").read_text()


def test_the_settings_file_that_disables_a_skill_stays_out_of_git(tmp_path):
    shop = make_project(tmp_path / "shop", {"CLAUDE.md": INSTRUCTIONS})
    write_skill(shop / ".claude", "ship")
    exclude = shop / ".git/info/exclude"
    status, excluded = git(shop, "status", "--porcelain", "-uall"), exclude.read_text()
    lucid(shop, "skills", "disable", "ship")
    assert (shop / ".claude/settings.local.json").exists()
    assert git(shop, "status", "--porcelain", "-uall") == status
    Brain.open(shop).history.undo()
    assert exclude.read_text() == excluded
