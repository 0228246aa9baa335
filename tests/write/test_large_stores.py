"""A write to a large store takes shorter ways than one to a small store, to the same result."""

import pytest

from lucid.brain import Brain
from lucid.git import repository
from tests.support import git, texts
from tests.sync.machines import is_clean, traces

SHELVES = [f"Shelf {number} holds jars, " + "and more jars, " * 40 + "§ 2" for number in range(240)]


def test_a_large_store_is_committed_whole_after_a_crash_too_and_can_be_erased(
    make_brain, monkeypatch
):
    brain = make_brain(MEMORY=SHELVES)
    first = brain.add("The ladder of the north room is short")

    def interrupted(*_, **__):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(repository, "write_object", interrupted)
        brain.add("The broom is new")
    brain = Brain.open(brain.root)
    brain.add("The pail is red")
    assert is_clean(brain) and not git(brain.root, "fsck", "--strict").strip()
    assert git(brain.root, "show", "HEAD~1:memories/MEMORY.md").strip().endswith("The broom is new")
    brain.eraser.forget(first.id)
    assert texts(brain) == [*SHELVES, "The broom is new", "The pail is red"]
    assert not traces(brain.root, first.text) and is_clean(brain)
