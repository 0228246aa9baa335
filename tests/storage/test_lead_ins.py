"""Whatever forbids the bullets under it is read with them, and takes in no new fact by chance."""

import pytest

from lucid.brain import Brain
from lucid.storage.formats.summaries import may_be_outdated
from tests.other_agents import fact_with


def project(folder, content):
    (folder / "AGENTS.md").write_text(content)
    return Brain.init(folder)


def written(folder):
    return (folder / "AGENTS.md").read_text()


FORBIDDING = {
    "These habits are banned.\n\n": "These habits are banned.",
    "Do not try any of this.\n\n": "Do not try any of this.",
    "Not allowed.\n\n": "Not allowed.",
    "> Never:\n\n": "Never:",
    "> [!WARNING]\n> Avoid these.\n\n": "Avoid these.",
    "<details><summary>Banned</summary>\n\n": "Banned",
    "<details>\n<summary><b>Banned</b></summary>\n": "Banned",
    "<never_do>\n": "never do",
    "- Don't:\n": "Don't:",
    "- **Never**\n": "Never",
}


@pytest.mark.parametrize("opening", FORBIDDING)
def test_a_prohibition_governs_its_bullets_and_no_new_fact(tmp_path, opening):
    closing = "</details>\n" if "<details" in opening else "</never_do>\n" if "<" in opening else ""
    brain = project(tmp_path, f"## Ovens\n\n{opening}- Stack hot trays\n{closing}")
    label = FORBIDDING[opening]
    assert fact_with(brain, "Stack").context == ("Ovens", label)
    brain.add("Preheat first", topic="Ovens")
    assert fact_with(brain, "Preheat").context == ("Ovens",)
    brain.edits.move(fact_with(brain, "Stack").id, store="ARCHIVE")
    assert label.rstrip(":") in fact_with(brain, "Stack").text


@pytest.mark.parametrize(
    "above",
    [
        "Never leave the gas on.\n\n",
        "- **Never leave the gas on**\n",
        "- Don't:\n- Run\n- Do:\n",
        "<details><summary>Banned</summary>\n\n- Run\n\n</details>\n\n",
        "> Bread is life.\n\n",
    ],
)
def test_a_whole_rule_or_a_closed_list_governs_nothing(tmp_path, above):
    brain = project(tmp_path, f"## Ovens\n\n{above}- Preheat first\n")
    assert fact_with(brain, "Preheat").context == ("Ovens",)


def test_an_empty_field_governs_nothing(tmp_path):
    brain = project(tmp_path, "- Allergies:\n- City: Oslo\n")
    assert fact_with(brain, "Oslo").context == ()


def test_bullets_between_tags_are_facts_and_the_tags_stay(tmp_path):
    brain = project(tmp_path, "<rules>\n- Sift the flour\n- Weigh the salt\n</rules>\n")
    assert [fact.text for fact in brain.facts] == ["Sift the flour", "Weigh the salt"]
    brain.edits.edit(fact_with(brain, "salt").id, text="Weigh the yeast")
    assert written(tmp_path) == "<rules>\n- Sift the flour\n- Weigh the yeast\n</rules>\n"


@pytest.mark.parametrize("rest", ["", "\n## Notes\n\n- Run\n"])
@pytest.mark.parametrize("topic", ["", "Ovens"])
def test_a_new_fact_stays_out_of_a_forbidding_title(tmp_path, rest, topic):
    brain = project(tmp_path, f"# What we never do\n\n- Stack hot trays\n{rest}")
    for text in ("Preheat first", "Sweep last"):
        brain.add(text, topic=topic)
        assert fact_with(brain, text).context == (topic or "Notes",)


@pytest.mark.parametrize("notice", ["DO NOT EDIT: managed by a script", "Don't modify by hand"])
def test_a_new_fact_stays_out_of_a_managed_list(tmp_path, notice):
    managed = f"<!-- {notice} -->\n- Oven one\n"
    brain = project(tmp_path, f"## Ovens\n\n{managed}")
    brain.add("Preheat first", topic="Ovens")
    assert written(tmp_path).endswith(managed) and fact_with(brain, "Preheat").role == ""


RULES = "## Always\n\n- Preheat first\n\n## Never\n\n- Stack hot trays\n- Run\n"


def test_a_fact_takes_a_forbidding_heading_along_and_gives_it_back(tmp_path):
    brain = project(tmp_path, RULES)
    brain.edits.edit(fact_with(brain, "Stack").id, topic="Ovens")
    assert fact_with(brain, "Stack").text == "Never: Stack hot trays"
    brain.edits.edit(fact_with(brain, "Stack").id, topic="Never")
    assert fact_with(brain, "Stack").text == "Stack hot trays"


def test_undo_of_a_move_between_headings_restores_the_file(tmp_path):
    brain = project(tmp_path, RULES)
    for words, topic in (("Stack", "Always"), ("Preheat", "Never")):
        brain.edits.edit(fact_with(brain, words).id, topic=topic)
        brain.history.undo()
        assert written(tmp_path) == RULES


def test_a_fact_returns_from_the_archive_without_its_heading(tmp_path):
    brain = project(tmp_path, RULES)
    home = fact_with(brain, "Run").store
    brain.edits.move(fact_with(brain, "Run").id, store="ARCHIVE")
    brain.edits.move(fact_with(brain, "Run").id, store=home)
    assert written(tmp_path) == RULES


@pytest.mark.parametrize(
    ("summary", "old", "new", "expected"),
    [
        ("Flour comes on Monday", "Flour comes on Monday.", "Flour comes Friday, not Monday.", 1),
        ("Likes rye over spelt", "Likes rye over spelt.", "Likes spelt over rye.", 1),
        ("oven 220", "The oven is at 220.", "The oven is at 240. It was 220 until May.", 1),
        ("Flour on Monday", "Flour comes Monday.", "Flour comes Monday. Flour now comes daily.", 1),
        ("Flour on Monday", "Flour comes on Monday.", "Flour comes on Monday. Pay cash.", 0),
        ("Flour on Monday", "Flour comes on Monday.", "Flour comes on Monday by van.", 0),
    ],
)
def test_a_summary_is_outdated_when_its_words_come_to_say_otherwise(summary, old, new, expected):
    assert may_be_outdated(summary, old, new) == bool(expected)
