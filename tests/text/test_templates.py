import random

import pytest

from lucid.model import Fact
from lucid.text.templates import is_placeholder, unfilled_templates


def unfilled(*texts):
    facts = [Fact(str(n), "USER", text) for n, text in enumerate(texts)]
    return [fact.text for fact in unfilled_templates(facts)]


@pytest.mark.parametrize(
    "text",
    [
        "Nickname: (optional)",
        "**Nickname**: _(fill in)_",
        "Profile: **Employer:** [TODO]",
        "Profile > Hobbies: *(none yet)*",
        "## Lessons\n\n- (add here)",
        "Street: ____ Town: ____",
        "City: {{city}} | Team: <your team>",
        "_(Which tools do you like? Who is on the team?)_",
        "*Notes on the household. Fill this in as you go.*",
        "昵称：（可选）",
        "メモ：（ここに記入）",
        "Заметки: (пока пусто)",
    ],
)
def test_labels_with_only_placeholders_are_unfilled(text):
    assert unfilled("Likes tea.", text, "Lives by the sea.") == [text]


@pytest.mark.parametrize(
    "text",
    [
        "Allergies: none",
        "Allergies: (none)",
        "Login: optional",
        "Launch date: TBD",
        "Branch names: <ticket>",
        "Subject line: {{order_id}}",
        "Header delimiter: ---",
        "Port 8080: (optional)",
        "Tests: `pytest` (optional)",
        "Name: Ada\nNickname: (optional)",
        "**Timezone:**\nEurope/Oslo",
        "**Timezone:** _(probably Oslo?)_",
        "_(moved north last spring)_",
        "## Never deploy on Fridays\n(add here)",
        "## Kitchen",
        "Docs: [todo](docs/todo.md)",
        "Mark open points with [TODO]",
        "",
    ],
)
def test_anything_that_may_be_a_value_is_left_alone(text):
    assert not unfilled(text)


def test_a_bare_label_among_fields_is_unfilled():
    form = ("**Name:**", "**Age:**", "**Town:** Bergen", "**Team:**", "**Role:** cook", "**Pets:**")
    assert unfilled(*form[1:]) == ["**Team:**", "**Pets:**"]
    assert "**Name:**" in unfilled(*form)


def test_a_label_whose_value_follows_it_is_not_unfilled():
    assert not unfilled("**Town:** Bergen", "**Hobbies:**", "Rowing", "Chess")
    assert not unfilled("**Town:** Bergen", "**Account:**", "Status: open", "Plan: free")
    assert not unfilled("Likes tea.", "**Account:**", "**Status:** open")


def test_a_label_before_an_imported_section_is_unfilled():
    texts = ("**Town:** Bergen", "**Pets:**", "Work: cooks", "Work: starts early")
    assert unfilled(*texts) == ["**Pets:**"]


def test_a_line_with_a_value_keeps_any_template():
    generator = random.Random(1)
    blanks = ["Name: (optional)", "**Age:**", "## Notes", "- [TODO]", "Town: ____", ""]
    for _ in range(200):
        lines = [*generator.choices(blanks, k=3), "Pets: (fill in)"]
        assert is_placeholder("\n".join(lines))
        lines.insert(generator.randrange(5), generator.choice(["Oslo", "Age: 4", "- 猫", "🐈"]))
        assert not is_placeholder("\n".join(lines))


def test_a_label_that_leads_in_to_other_fields_is_not_unfilled():
    facts = [
        Fact("a", "USER", "**Town:** Bergen"),
        Fact("b", "USER", "**Account:**", role="lead-in"),
        Fact("c", "USER", "**Status:** open", context=("Account:",)),
    ]
    assert unfilled_templates(facts) == []
