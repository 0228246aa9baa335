"""A fact that comes back from the archive has the shape and the place that it had."""

import pytest

from tests.other_agents import adopted, fact_with, markdown_files

STEPS = {"AGENTS.md": "## Bread\n\nIn order:\n\n1. Knead\n2. Prove\n3. Bake\n"}
TOPICS = {
    "MEMORY.md": "- [Dough](dough_notes.md) — timing\n- [Ovens](ovens.md) — heat\n",
    "dough_notes.md": "---\nname: dough\ndescription: Timing\ntype: project\nbatch: 7\n---\n\n"
    "Prove it overnight.\n",
    "ovens.md": "---\nname: ovens\ndescription: Heat\ntype: project\n---\n\nBake at 220.\n",
}


def there_and_back(brain, words, meanwhile=lambda: None):
    fact = fact_with(brain, words)
    brain.edits.move(fact.id, "ARCHIVE")
    meanwhile()
    brain.edits.move(fact.id, fact.store)


@pytest.mark.parametrize(
    ("files", "words"), [(STEPS, "Knead"), (STEPS, "Prove"), (STEPS, "Bake"), (TOPICS, "Prove")]
)
def test_the_files_are_as_they_were(tmp_path, files, words):
    there_and_back(adopted(tmp_path, files), words)
    now = markdown_files(tmp_path)
    assert {name: now[name].decode() for name in files} == files


def test_a_fact_keeps_its_prohibition_if_the_list_has_changed(tmp_path):
    brain = adopted(tmp_path, {"AGENTS.md": "## Bread\n\nDo not:\n- Rush\n- Guess\n"})
    lead_in = fact_with(brain, "Do not")
    there_and_back(brain, "Rush", lambda: brain.edits.edit(lead_in.id, "You may:"))
    assert "Do not: Rush" in fact_with(brain, "Rush").text


def test_a_rewording_in_the_archive_stays(tmp_path):
    brain = adopted(tmp_path, STEPS)
    step = fact_with(brain, "Prove")
    there_and_back(brain, "Prove", lambda: brain.edits.edit(step.id, "Prove it twice"))
    assert brain.fact(step.id).text == "Prove it twice"
