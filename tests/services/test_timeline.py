import pytest

from lucid.changes.display import as_text
from lucid.model import MAX_FACT_CHARS, LucidError, tombstone_mark
from lucid.write.validation import ConflictError
from tests.support import (
    SECRET_FACT,
    all_git_objects,
    git,
    store_path,
    texts,
    write_skill,
    write_store,
)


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
    brain.history.discard(["skills/deploy"])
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


def test_an_undo_is_refused_while_its_store_cannot_be_read(brain):
    brain.add("delta")
    sound = store_path(brain.root).read_bytes()
    store_path(brain.root).write_bytes(sound + b"\xff")
    with pytest.raises(LucidError, match="not valid UTF-8"):
        brain.history.undo()
    store_path(brain.root).write_bytes(sound)
    brain.history.undo()
    assert "delta" not in texts(brain)


def test_undo_brings_back_a_fact_that_is_too_long_to_add(make_brain):
    long = "word " * MAX_FACT_CHARS + "end"
    brain = make_brain(MEMORY=[long])
    brain.edits.remove(brain.facts)
    brain.history.undo()
    write_store(brain.root, "MEMORY", [])
    brain.history.discard()
    assert texts(brain) == [long]


def test_removing_a_credential_that_git_already_held_can_be_undone(make_brain, tmp_path):
    write_store(tmp_path / "brain", "MEMORY", ["one", SECRET_FACT])
    for command in (["init"], ["add", "-A"], ["commit", "-m", "backup"]):
        git(tmp_path / "brain", *command)
    brain = make_brain()
    brain.edits.remove(brain.facts[1:])
    brain.history.undo()
    assert texts(brain) == ["one", SECRET_FACT]
    brain.history.redo()
    assert texts(brain) == ["one"]


def test_restoring_a_private_credential_does_not_let_its_plain_copy_into_git(brain):
    brain.edits.remove([brain.add(SECRET_FACT, "PRIVATE")])
    write_store(brain.root, "MEMORY", [SECRET_FACT])
    brain.history.undo()
    assert texts(brain, "PRIVATE") == [SECRET_FACT]
    assert SECRET_FACT not in all_git_objects(brain.root)


def test_undoing_a_move_does_not_let_a_withheld_support_file_into_git(brain):
    write_skill(brain.root, "deploy").with_name("notes.md").write_text(SECRET_FACT)
    brain.shelf.archive(brain.skills[0])
    brain.history.undo()
    assert (brain.root / "skills/deploy/notes.md").read_text() == SECRET_FACT
    assert SECRET_FACT not in all_git_objects(brain.root)


def test_undo_does_not_claim_to_move_back_a_skill_that_git_never_held(brain):
    write_skill(brain.root, "deploy", body=SECRET_FACT)
    brain.shelf.archive(brain.skills[0])
    with pytest.raises(LucidError, match="cannot be taken back"):
        brain.history.undo()
    brain.shelf.restore(brain.skills[0])
    assert [skill.archived for skill in brain.skills] == [False]


def test_a_support_file_that_becomes_a_link_is_not_followed_into_git(brain, tmp_path):
    notes = write_skill(brain.root, "deploy").with_name("notes.md")
    notes.write_text("public")
    brain.history.commit()
    (tmp_path / "diary").write_text("dear diary")
    notes.unlink()
    notes.symlink_to(tmp_path / "diary")
    brain.history.commit()
    assert "dear diary" not in all_git_objects(brain.root)


def test_a_skill_on_a_share_that_is_not_mounted_has_not_been_deleted(brain, tmp_path):
    link = brain.root / "skills/deploy"
    link.parent.mkdir(exist_ok=True)
    link.symlink_to(write_skill(tmp_path / "share", "deploy").parent)
    brain.history.commit()
    (tmp_path / "share").rename(tmp_path / "away")
    assert brain.status().uncommitted == ()
    link.unlink()
    assert len(brain.status().uncommitted) == 1


def test_undo_brings_back_a_discarded_store_with_its_facts(brain):
    (brain.root / "lucid.toml").write_text("[stores.WORK]\n")
    write_store(brain.root, "MEMORY", ["alpha fact", "gamma fact"])
    write_store(brain.root, "WORK", ["beta fact", "new at work"])
    written = [(fact.store, fact.text) for fact in brain.facts]
    brain.history.discard()
    for _ in range(2):
        assert [fact.text for fact in brain.facts] == ["alpha fact", "beta fact", "gamma fact"]
        brain.history.undo()
        assert [(fact.store, fact.text) for fact in brain.facts] == written
        assert git(brain.root, "status", "--porcelain") == ""
        brain.history.redo()


def test_copies_of_a_skill_each_move_back_to_their_own_category(brain):
    for category in ("home", "work"):
        write_skill(brain.root, f"{category}/deploy").with_name(".env").write_text(category)
    brain.history.commit()
    (brain.root / "skills/.archive").mkdir()
    for category in ("home", "work"):
        (brain.root / "skills" / category).rename(brain.root / "skills/.archive" / category)
    brain.history.discard()
    for category in ("home", "work"):
        assert (brain.root / f"skills/{category}/deploy/.env").read_text() == category


def test_committing_one_fact_of_a_restored_backup_keeps_the_others_labels(brain):
    brain.add("a rule", kind="constraint")
    files = (store_path(brain.root), brain.root / ".lucid/facts/MEMORY.jsonl")
    brain.add("another")
    backup = {file: file.read_bytes() for file in files}
    brain.edits.remove(brain.facts[3:])
    for file, data in backup.items():
        file.write_bytes(data)
    brain.history.commit([brain.facts[4].id])
    assert brain.facts[3].kind == "constraint"
    assert [edit.fact.text for edit in brain.status().uncommitted] == ["a rule"]
