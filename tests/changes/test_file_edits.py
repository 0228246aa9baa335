"""An edit of a file is merged with later edits to its other lines."""

import pytest

from lucid.model import LucidError
from tests.support import write_skill

LINES = "one\n\ntwo\nthree\nfour\nfive"


def edit(brain, skill, old, new):
    skill.write_text(skill.read_text().replace(old, new))
    return brain.history.commit().rev


def test_reverting_a_skill_edit_keeps_a_later_edit(make_brain):
    brain = make_brain()
    skill = write_skill(brain.root, "count", body=LINES)
    brain.history.commit()
    first = edit(brain, skill, "two", "TWO")
    edit(brain, skill, "five", "FIVE")
    brain.history.revert(first)
    assert "two\nthree\nfour\nFIVE" in skill.read_text() and not brain.status().uncommitted


def test_a_later_edit_of_the_same_line_is_still_a_conflict(make_brain):
    brain = make_brain()
    skill = write_skill(brain.root, "count", body=LINES)
    brain.history.commit()
    first = edit(brain, skill, "two", "TWO")
    edit(brain, skill, "TWO", "2")
    with pytest.raises(LucidError, match="has changed since"):
        brain.history.revert(first)
    assert "2\nthree" in skill.read_text()
