"""The same words about two subjects are two facts."""

import pytest

from lucid.brain import Brain
from tests.support import texts

NOTES = "# Notes\n\n## Never do\n\n- Push to main\n\n## Staging\n\n- Database port is 5433\n"


@pytest.fixture
def project(tmp_path):
    (tmp_path / "AGENTS.md").write_text(NOTES)
    return Brain.init(tmp_path)


def test_a_heading_goes_into_the_prompt_with_its_fact(project):
    assert "- Never do: Push to main" in project.prompt()


def test_a_heading_stays_with_an_imported_fact(project, make_brain, tmp_path):
    brain = make_brain()
    brain.exchange.import_from(tmp_path / "AGENTS.md")
    assert "- Never do: Push to main" in brain.prompt()


def test_a_repeat_under_another_heading_is_a_new_fact(project):
    project.add("Database port is 5433", topic="Preview")
    project.agent().remember("Database port is 5433", topic="Demo")
    assert [fact.topic for fact in project.facts[1:]] == ["Staging", "Preview", "Demo"]


@pytest.mark.parametrize("topic", ["Production", ""])
def test_another_value_never_supersedes_one_under_another_heading(project, topic):
    project.agent().remember("Database port is 5432", topic=topic)
    assert "Database port is 5433" in texts(project)


def test_another_value_never_supersedes_one_on_another_topic(make_brain):
    brain = make_brain()
    brain.agent().remember("Database port is 5433", topic="staging")
    brain.agent().remember("Database port is 5432", topic="production")
    assert len(brain.facts) == 2


def test_skills_of_one_name_are_listed_by_their_folders(make_brain):
    brain = make_brain(settings='[harnesses.shop]\nskills = ["shop"]')
    brain.shelf.create("trade", "Trade shares", category="markets")
    brain.agent("shop").save_skill("trade", "Trade in a print", "---\nFirst: look\n---\nThen: pay")
    assert "- markets/trade:" in brain.prompt()
    assert "- trade:" in brain.prompt("shop")
    assert "First: look" in brain.agent().load_skill("shop/trade").text
