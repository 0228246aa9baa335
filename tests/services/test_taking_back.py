"""What `discard` spares, and how `undo` gets past a change that cannot be undone."""

import pytest

from lucid.model import LucidError
from tests.support import texts, write_skill, write_store


def test_a_bare_discard_keeps_files_that_lucid_did_not_make(make_brain):
    brain = make_brain(MEMORY=["Likes tea"])
    write_store(brain.root, "MEMORY", ["Likes tea", "Owns a kayak"])
    skill, soul = write_skill(brain.root, "mine"), brain.root / "SOUL.md"
    skill.with_name("notes.md").write_text("Step one")
    soul.write_text("Be brief.")
    outcome = brain.history.discard()
    assert texts(brain) == ["Likes tea"]
    assert skill.exists()
    assert soul.exists()
    assert "3 new files" in outcome.notes[-1]
    brain.history.discard(["skills/mine", "SOUL.md"])
    assert not skill.parent.exists()
    assert not soul.exists()


def test_undo_says_how_to_get_past_an_erasure(make_brain):
    brain = make_brain(MEMORY=["Owns a kayak"])
    brain.add("Likes tea")
    brain.eraser.forget(brain.add("Owes the boatyard 4000 euros").id)
    with pytest.raises(LucidError, match="undo --force"):
        brain.history.undo()
    brain.history.undo(force=True)
    assert texts(brain) == ["Owns a kayak"]
