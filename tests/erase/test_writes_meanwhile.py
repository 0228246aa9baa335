"""Agents go on writing while an erasure reads and rewrites history."""

import pytest

from lucid.brain import Brain
from lucid.erase import forget
from lucid.git import commit_log
from lucid.model import LucidError
from tests.support import git, texts
from tests.sync.machines import FACTS, id_of, is_clean, traces

ERASED = "Sees a cardiologist in Zürich on Fridays"


@pytest.fixture
def brain(make_brain):
    brain = make_brain(MEMORY=[FACTS[0]])
    brain.add(FACTS[1])
    brain.add(ERASED)
    return brain


def meanwhile(monkeypatch, brain, *writes):
    """After each round of the erasure's slow part, have another Brain make one of the writes."""
    prepare, waiting = forget.prepare_history, list(writes)

    def prepare_and_write(*arguments):
        prepare(*arguments)
        if waiting:
            waiting.pop(0)(Brain.open(brain.root))  # fails if the write lock is held

    monkeypatch.setattr(forget, "prepare_history", prepare_and_write)
    return waiting


def test_a_write_made_meanwhile_survives_with_its_commit(brain, monkeypatch):
    meanwhile(monkeypatch, brain, lambda other: other.add("The ladder is short"))
    brain.eraser.forget(id_of(brain, ERASED))
    assert texts(brain) == [*FACTS[:2], "The ladder is short"]
    assert "The ladder is short" in git(brain.root, "show", "HEAD~1")
    assert not traces(brain.root, ERASED) and is_clean(brain)


def test_what_is_reworded_or_quoted_in_every_round_is_erased_too(brain, monkeypatch):
    fact, reworded = id_of(brain, ERASED), "Sees a heart doctor in Basel on Mondays"
    waiting = meanwhile(
        monkeypatch,
        brain,
        lambda other: other.edits.edit(fact, reworded),
        lambda other: other.add(f"Diary: {ERASED}"),
        lambda other: other.add(f"Reminder: {reworded}"),
    )
    brain.eraser.forget(fact)
    assert not waiting
    assert texts(brain) == [*FACTS[:2], "Diary: [erased]", "Reminder: [erased]"]
    assert not traces(brain.root, ERASED) and not traces(brain.root, reworded) and is_clean(brain)


def test_a_text_is_cut_from_a_branch_that_was_made_meanwhile(brain, monkeypatch):
    def write_on_a_branch(other):
        other.branches.create("try")
        other.add("The cardiologist has moved")
        other.branches.switch("main")

    meanwhile(monkeypatch, brain, write_on_a_branch)
    brain.eraser.forget_text("cardiologist")
    brain.branches.switch("try")
    assert "The [erased] has moved" in texts(brain)
    assert not traces(brain.root, "cardiologist")


def test_a_quotation_older_than_the_fact_goes_from_a_history_read_in_many_batches(
    brain, monkeypatch
):
    monkeypatch.setattr(commit_log, "_BATCH_BYTES", 1)
    later = "Keeps the spare key under the third flowerpot"
    (brain.root / "README.md").write_text(f"Note: {later}\n")
    git(brain.root, "add", "-f", "README.md")
    git(brain.root, "-c", "user.name=a", "-c", "user.email=a@localhost", "commit", "-m", "Note")
    brain.eraser.forget(brain.add(later).id)
    assert not traces(brain.root, later)


def test_a_clean_up_by_git_meanwhile_stops_the_erasure_and_harms_no_history(brain, monkeypatch):
    brain.add("The ladder is short")
    fact = id_of(brain, ERASED)
    meanwhile(monkeypatch, brain, lambda other: git(other.root, "gc", "--quiet", "--prune=now"))
    with pytest.raises(LucidError):
        brain.eraser.forget(fact)
    git(brain.root, "fsck", "--strict")
    Brain.open(brain.root).eraser.forget(fact)
    assert texts(brain) == [*FACTS[:2], "The ladder is short"] and not traces(brain.root, ERASED)
