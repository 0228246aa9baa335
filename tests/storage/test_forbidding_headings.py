"""No fact comes under a heading such as "Never" by chance, and no "Do not:" is left bare."""

import pytest

from lucid import Brain, LucidError
from tests.other_agents import fact_with
from tests.storage.test_lead_ins import project, written
from tests.tui.person import at_the_workbench

RULES = "- Answer briefly.\n- Use tabs\n\n## Never\n\n- Stack hot trays\n- Run\n"
NESTED = "## Style\n\n- Use tabs\n\n## Never\n\n### Git\n\n- Rewrite history\n"


@pytest.mark.parametrize(
    ("content", "anchor"),
    [(RULES, "Run"), (NESTED, "Rewrite"), (RULES.replace("Never", "Only if asked"), "Stack")],
)
def test_a_fact_is_not_placed_under_a_heading_that_changes_it(tmp_path, content, anchor):
    brain = project(tmp_path, content)
    archived, _ = brain.edits.add("Sweep last", "ARCHIVE")
    for fact in (fact_with(brain, "tabs"), archived):
        with pytest.raises(LucidError, match="changes what it says"):
            brain.edits.place(fact, fact_with(brain, anchor))
    assert written(tmp_path) == content


def test_a_prohibition_moves_within_out_of_and_back_under_its_heading(tmp_path):
    brain = project(tmp_path, RULES)
    brain.edits.place(fact_with(brain, "Run"), fact_with(brain, "Stack"))
    brain.edits.place(fact_with(brain, "Run"), fact_with(brain, "tabs"))
    assert fact_with(brain, "Run").text == "Never: Run"
    brain.edits.place(fact_with(brain, "Run"), None)
    assert written(tmp_path) == RULES


async def test_a_step_down_reaches_the_end_of_its_section_and_stops_there(tmp_path):
    async with at_the_workbench(project(tmp_path, RULES)) as person:
        await person.click("Answer briefly.")
        await person.press("J", "J")
        await person.sees('under "Never"')
    swapped = RULES.replace("- Answer briefly.\n- Use tabs", "- Use tabs\n- Answer briefly.")
    assert written(tmp_path) == swapped


def test_a_topic_does_not_bring_a_fact_under_a_heading_above_it(tmp_path):
    brain = project(tmp_path, NESTED)
    brain.add("Sign commits", topic="Git")
    brain.edits.edit(fact_with(brain, "tabs"), topic="Git")
    brain.add("Sweep last", topic="Floors")
    brain.agent().remember("Tag releases", topic="git")
    assert {fact_with(brain, words).context for words in ("Sign", "tabs", "Tag")} == {("Git",)}
    assert written(tmp_path).count("# Git") == 2


def test_a_forbidding_topic_is_meant_by_a_person_and_waits_for_one_from_an_agent(tmp_path):
    brain = project(tmp_path, RULES)
    brain.add("Leave the gas on", topic="Never")
    assert fact_with(brain, "gas").context == ("Never",)
    assert brain.agent().remember("Greet each guest", topic="never").status == "waiting"
    assert brain.agent().remember("Do not prop doors open", topic="Never").status == "saved"


@pytest.mark.parametrize("is_ours", [True, False])
@pytest.mark.parametrize(
    ("base", "changed"),
    [
        ("## Git\n\n- Tag\n", "## Never\n\n- Tag\n"),
        ("## Git\n\n- Tag\n", "## Never\n\n### Git\n\n- Tag\n"),
        ("## Rules\n\n### Git\n\n- Tag\n", "## Never\n\n### Git\n\n- Tag\n"),
        ("- Tag\n", "- Tag\n\n## Never\n\n- Run\n"),
        ("- Tag\n", "## Never\n\n- Tag\n"),
    ],
)
def test_a_sync_puts_no_new_fact_under_the_other_sides_heading(
    tmp_path, hub, clone, base, changed, is_ours
):
    (tmp_path / "laptop").mkdir()
    (tmp_path / "laptop/rules.md").write_text(base)
    settings = '[stores.MEMORY]\npath = "rules.md"\nformat = "markdown"\n'
    (tmp_path / "laptop/lucid.toml").write_text(settings)
    laptop = Brain.init(tmp_path / "laptop")
    laptop.remote.sync(str(hub))
    nas = clone("nas")
    for brain, content in zip((laptop, nas), (changed, f"{base}- Sign commits\n"), strict=True):
        (brain.root / "rules.md").write_text(content)
        brain.history.commit()
    first, last = (nas, laptop) if is_ours else (laptop, nas)
    first.remote.sync()
    last.remote.sync()
    assert "Never" not in fact_with(last, "Sign").statement
    assert fact_with(last, "Run" if "Run" in changed else "Tag").context[0] == "Never"


@pytest.mark.parametrize(
    ("lead_in", "rest"),
    [
        ("Do not:", "\nBread is sold by weight.\n"),
        ("**Never**", ""),
        ("- Don't:", ""),
        ("Avoid the following:", ""),
    ],
)
def test_a_bare_lead_in_goes_with_its_last_fact_and_returns_with_it(tmp_path, lead_in, rest):
    content = f"Preheat first.\n\n{lead_in}\n- Run\n- Shout\n{rest}"
    brain = project(tmp_path, content)
    brain.edits.remove(fact_with(brain, "Run"))
    assert lead_in in written(tmp_path)
    brain.edits.remove(fact_with(brain, "Shout"))
    assert written(tmp_path) == f"Preheat first.\n{rest}"
    brain.history.undo()
    brain.history.undo()
    assert written(tmp_path) == content


def test_the_last_fact_takes_its_lead_in_to_the_archive(tmp_path):
    brain = project(tmp_path, "Preheat first.\n\nDo not:\n- Run\n")
    brain.edits.move(fact_with(brain, "Run"), "ARCHIVE")
    assert [fact.text for fact in brain.facts] == ["Preheat first.", "Do not: Run"]


def test_a_lead_in_that_is_a_rule_itself_stays(tmp_path):
    brain = project(tmp_path, "Never leave the gas on, for these reasons:\n- It leaks\n")
    brain.edits.remove(fact_with(brain, "leaks"))
    assert "Never leave the gas on" in written(tmp_path)
