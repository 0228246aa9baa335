import json

import pytest

from lucid.changes.diff import fact_edits
from lucid.model import LucidError
from tests.support import SECRET_FACT, git, lucid, store_path, texts, write_skill, write_store
from tests.sync.machines import FACTS, id_of, is_clean


@pytest.fixture
def brain(make_brain):
    return make_brain(MEMORY=FACTS)


def test_a_switch_changes_what_harnesses_read(brain):
    before = store_path(brain.root).read_bytes()
    brain.branches.create("try")
    brain.add("Answer in haiku")
    skill = write_skill(brain.root, "writing/haiku")
    brain.branches.switch("main")
    assert store_path(brain.root).read_bytes() == before
    assert not skill.exists() and is_clean(brain)
    assert [edit.fact.text for edit in fact_edits(brain.branches.compare("try"))] == [
        "Answer in haiku"
    ]
    assert "Answer in haiku" in brain.preview(snapshot=brain.branches.snapshot("try")).text
    assert [(b.name, b.current, b.ahead) for b in brain.branches.list()] == [
        ("main", True, 0),
        ("try", False, 2),
    ]
    brain.branches.switch("try")
    assert "Answer in haiku" in brain.prompt() and skill.exists() and is_clean(brain)


def test_a_fact_that_git_may_not_hold_survives_a_switch(brain):
    brain.branches.create("try")
    brain.add("Answer in haiku")
    write_store(brain.root, "MEMORY", [*texts(brain), SECRET_FACT])
    brain.branches.switch("main")
    assert texts(brain) == [*FACTS, SECRET_FACT]


def test_a_switch_names_the_credential_that_is_in_its_way(brain):
    brain.branches.create("trial")
    fact = id_of(brain, FACTS[1])
    brain.edits.edit(fact, f"{FACTS[1]} to the NAS")
    write_store(brain.root, "MEMORY", [FACTS[0], f"{FACTS[1]}. {SECRET_FACT}", *FACTS[2:]])
    with pytest.raises(LucidError, match=f"fact {fact} holds a credential"):
        brain.branches.switch("main")


def test_merging_again_after_an_undo_says_how(brain):
    brain.branches.create("trial")
    brain.add("Tried on a branch")
    brain.branches.switch("main")
    brain.branches.merge("trial")
    undo = brain.history.undo().rev
    assert f"lucid revert {undo[:8]}" in brain.branches.merge("trial").notes[0]
    brain.history.revert(undo)
    assert "Tried on a branch" in texts(brain) and not brain.branches.merge("trial").notes


def test_a_switch_leaves_the_real_files_of_a_linked_skill(brain, tmp_path):
    real = write_skill(tmp_path / "shared", "deploy")
    brain.branches.create("try")
    (brain.root / "skills/deploy").symlink_to(real.parent)
    brain.branches.switch("main")
    assert real.exists() and not brain.skills


def test_a_store_that_one_branch_declares_comes_and_goes_with_it(brain):
    brain.branches.create("try")
    (brain.root / "lucid.toml").write_text("[stores.WORK]\n")
    brain.add("Standup is at 09:30", "WORK")
    brain.branches.switch("main")
    assert not store_path(brain.root, "WORK").exists()
    brain.add("Only on main")
    brain.branches.merge("try")
    assert texts(brain, "WORK") == ["Standup is at 09:30"] and is_clean(brain)


def test_one_undo_takes_a_merge_back(brain):
    brain.branches.create("try")
    brain.add("First idea")
    brain.add("Second idea")
    brain.branches.switch("main")
    brain.branches.merge("try")
    assert texts(brain) == [*FACTS, "First idea", "Second idea"]
    assert brain.branches.merge("try").rev is None
    brain.history.undo()
    assert texts(brain) == FACTS


def test_what_an_agent_learned_on_a_dropped_branch_is_offered_back(brain):
    brain.branches.create("try")
    brain.add("Answer in haiku")
    brain.agent("default").remember("The printer is on the second floor")
    write_store(brain.root, "USER", ["Lives in Porto"])
    write_skill(brain.root, "print")
    outcome = brain.branches.drop("try")
    assert [found.name for found in brain.branches.list()] == ["main"]
    assert [fact.text for fact in brain.facts] == FACTS
    for proposal in brain.review.waiting():
        brain.review.accept(proposal)
    learned = {fact.text for fact in brain.facts} - set(FACTS)
    assert learned == {"The printer is on the second floor", "Lives in Porto"}
    assert [skill.name for skill in brain.skills] == ["print"]
    assert lucid(brain.root, *outcome.notes[0].split("`")[1].split()[1:]).returncode == 0
    assert "Answer in haiku" in texts(brain)


@pytest.mark.parametrize("name", ["main", "", "-D", "a b", "a..b", "HEAD", "main/below", "a\nb"])
def test_a_name_that_cannot_be_a_branch_is_refused(brain, name):
    with pytest.raises(LucidError):
        brain.branches.create(name)
    assert git(brain.root, "for-each-ref", "--format=%(refname)") == "refs/heads/main\n"


def test_the_only_branch_cannot_be_dropped(brain):
    with pytest.raises(LucidError, match="in use"):
        brain.branches.drop("main")


def test_the_command_line_makes_compares_and_merges(brain):
    assert lucid(brain.root, "branch", "create", "try").returncode == 0
    brain.edits.edit(id_of(brain, FACTS[2]), "The shop closes on Tuesdays")
    brain.branches.switch("main")
    listed = json.loads(lucid(brain.root, "branch", "--json").stdout)
    assert [(found["name"], found["ahead"]) for found in listed] == [("main", 0), ("try", 1)]
    assert "+ The shop closes on Tuesdays" in lucid(brain.root, "branch", "diff", "try").stdout
    assert "Tuesdays" in lucid(brain.root, "branch", "diff", "try", "--prompt").stdout
    assert "did you mean 'try'" in lucid(brain.root, "branch", "merge", "tryy").stderr
    assert lucid(brain.root, "branch", "merge", "try").returncode == 0
    assert "The shop closes on Tuesdays" in texts(brain)
