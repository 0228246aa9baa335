import pytest

from lucid.changes.display import as_text
from lucid.changes.guards import ConflictError
from lucid.model import LucidError, tombstone_mark
from tests.support import store_path, texts, write_skill, write_store


@pytest.fixture
def brain(make_brain):
    return make_brain(MEMORY=["alpha fact", "beta fact", "gamma fact"])


def test_reverting_an_old_commit_keeps_later_edits_to_other_facts(brain):
    alpha, beta, _ = brain.facts
    removal = brain.edits.remove([beta])
    brain.edits.edit(alpha, "alpha, edited")
    brain.add("delta")
    brain.history.revert(removal.rev)
    assert texts(brain) == ["alpha, edited", "beta fact", "gamma fact", "delta"]
    assert brain.fact(beta.id) == beta


def test_a_later_edit_to_the_same_fact_is_asked_about(brain):
    alpha = brain.facts[0]
    first = brain.edits.edit(alpha.id, "second")
    brain.edits.edit(alpha.id, "third")
    with pytest.raises(ConflictError) as refusal:
        brain.history.revert(first.rev)
    assert refusal.value.conflicts[0].current.text == texts(brain)[0] == "third"
    brain.history.revert(first.rev, force=True)
    assert texts(brain)[0] == "alpha fact"


def test_one_fact_of_a_commit_can_be_reverted(brain):
    alpha, beta, _ = brain.facts
    brain.history.revert(brain.edits.remove([alpha, beta]).rev, only=[beta.id[:6]])
    assert texts(brain) == ["beta fact", "gamma fact"]


def test_undo_walks_back_and_redo_walks_forward(brain):
    states = [store_path(brain.root).read_bytes()]
    for step in (
        lambda: brain.add("delta"),
        lambda: brain.edits.place([brain.facts[3]], before=brain.facts[0]),
        lambda: brain.edits.move(brain.facts[1:3], "archive"),
    ):
        step()
        states.append(store_path(brain.root).read_bytes())
    for _ in range(2):
        for walk, expected in (
            (brain.history.undo, states[-2::-1]),
            (brain.history.redo, states[1:]),
        ):
            for state in expected:
                walk()
                assert store_path(brain.root).read_bytes() == state
            with pytest.raises(LucidError, match="nothing to"):
                walk()


def test_a_new_change_ends_what_can_be_redone(brain):
    brain.add("delta")
    brain.history.undo()
    brain.add("epsilon")
    with pytest.raises(LucidError, match="nothing to redo"):
        brain.history.redo()


def test_outside_edits_are_committed_or_discarded_fact_by_fact(brain):
    write_store(brain.root, "MEMORY", ["alpha fact", "gamma fact", "one new", "another new"])
    write_skill(brain.root, "deploy")
    assert len(brain.status().uncommitted) == 4
    brain.history.commit([brain.facts[2].id])
    assert len(brain.status().uncommitted) == 3
    brain.history.discard([brain.facts[3].id])
    assert texts(brain) == ["alpha fact", "gamma fact", "one new"]
    brain.history.undo()
    assert texts(brain)[-1] == "another new"
    brain.history.discard()
    assert brain.skills == ()
    brain.history.undo()
    assert [skill.name for skill in brain.skills] == ["deploy"]


def test_discarding_everything_restores_the_bytes(brain):
    before = store_path(brain.root).read_bytes()
    store_path(brain.root).write_text("\n§\n\ngamma fact\n§\nstray\n")
    brain.history.discard()
    assert store_path(brain.root).read_bytes() == before


def test_a_deleted_fact_leaves_a_tombstone_and_keeps_its_history(brain):
    beta = brain.facts[1]
    brain.edits.remove([beta])
    assert tombstone_mark(beta.text) in brain.snapshot().marks
    removal, _ = brain.history.of_fact(beta.id[:8])
    assert as_text(brain.history.change_of(removal)) == "MEMORY   - beta fact"
    brain.add(beta.text)
    assert tombstone_mark(beta.text) not in brain.snapshot().marks


@pytest.mark.parametrize("rev", ["nope", "--all", "", "HEAD\nHEAD", "HEAD"])
def test_a_bad_revision_or_the_first_commit_is_refused(brain, rev):
    with pytest.raises(LucidError, match=r"no commit|started the brain"):
        brain.history.revert(rev)
