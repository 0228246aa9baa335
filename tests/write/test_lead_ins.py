"""No change from history parts a fact from the lead-in that gives it its meaning."""

import pytest

from lucid.brain import Brain
from lucid.model import LucidError

FORBIDDEN = "## Git\n\nDo not:\n- Push to main\n"
PLAIN = "## Git\n\n- Sign commits\n"
LIST = "\nDo not:\n- Push to main\n"


@pytest.fixture
def file(tmp_path):
    (tmp_path / "project").mkdir()
    return tmp_path / "project/AGENTS.md"


def adopt(file, content):
    file.write_text(content)
    return Brain.init(file.parent)


def fact(brain, text):
    return next(fact for fact in brain.facts if fact.text == text)


def commit(brain, file, content):
    file.write_text(content)
    return brain.history.commit().rev


def test_a_fact_that_returns_without_its_lead_in_says_it_until_that_returns_too(file):
    brain = adopt(file, FORBIDDEN)
    first = commit(brain, file, FORBIDDEN.replace("- Push to main\n", ""))
    second = brain.edits.remove([fact(brain, "Do not:")]).rev
    brain.history.revert(first)
    assert "- Do not: Push to main" in file.read_text()
    brain.history.revert(second)
    assert [f.statement for f in brain.facts if "Push" in f.text] == ["Git / Do not: Push to main"]


def test_forgetting_a_prohibition_is_refused_while_its_facts_stay(file):
    brain = adopt(file, FORBIDDEN)
    with pytest.raises(LucidError, match='something else without "Do not'):
        brain.eraser.forget(fact(brain, "Do not:").id)
    assert file.read_text() == FORBIDDEN


def test_reverting_a_lead_in_keeps_a_later_fact_forbidden(file):
    brain = adopt(file, PLAIN)
    added = commit(brain, file, PLAIN + LIST)
    later = commit(brain, file, PLAIN + LIST + "- Delete tags\n")
    assert later != added
    brain.history.revert(added)
    assert [f.text for f in brain.facts] == ["Sign commits", "Do not: Delete tags"]
    brain.history.undo()
    assert file.read_text() == PLAIN + LIST + "- Delete tags\n"


def test_discarding_a_lead_in_keeps_its_fact_forbidden(file):
    brain = adopt(file, PLAIN)
    file.write_text(PLAIN + LIST)
    brain.history.discard([fact(brain, "Do not:").id])
    assert [f.text for f in brain.facts] == ["Sign commits", "Do not: Push to main"]


def test_a_forbidden_fact_does_not_return_as_an_order(file):
    brain = adopt(file, PLAIN + "\nNever:\n- Push to main\n- Delete tags\n")
    removal = brain.edits.remove([fact(brain, "Delete tags")]).rev
    file.write_text(PLAIN + "\nAlways:\n- Run the tests\n")
    brain.history.revert(removal)
    assert fact(brain, "Never: Delete tags").lead_in == ""


def test_a_prohibition_does_not_return_over_a_later_fact(file):
    brain = adopt(file, FORBIDDEN)
    removal = commit(brain, file, "## Git\n\n- Push to main\n")
    commit(brain, file, "## Git\n\n- Push to main\n- Tag releases\n")
    with pytest.raises(LucidError, match='would come under "Do not'):
        brain.history.revert(removal)


@pytest.mark.parametrize("committed", [False, True])
def test_a_lead_in_that_was_put_above_a_fact_is_taken_back_exactly(file, committed):
    brain = adopt(file, PLAIN)
    file.write_text("## Git\n\nNever:\n- Sign commits\n")
    if committed:
        brain.history.revert(brain.history.commit().rev)
    else:
        brain.history.discard()
    assert file.read_text() == PLAIN


@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [
        (PLAIN + LIST + "- Delete tags\n", PLAIN, "Do not: Delete tags"),
        (PLAIN, PLAIN + LIST + "- Delete tags\n", "Do not: Delete tags"),
        ("- Use make\n\n" + PLAIN + LIST, PLAIN + "- Push to main\n", "Push to main"),
    ],
)
def test_a_merge_keeps_what_each_side_meant(file, ours, theirs, expected):
    brain = adopt(file, PLAIN + LIST)
    brain.branches.create("trial")
    brain.branches.switch("trial")
    commit(brain, file, theirs)
    brain.branches.switch("main")
    commit(brain, file, ours)
    brain.branches.merge("trial")
    assert brain.facts[-1].text == expected
