"""A project's own branches and pulls are not edits to its memory."""

import pytest

from lucid.brain import Brain
from lucid.changes.display import as_text
from tests.projects import INSTRUCTIONS, RULE, commit_all, make_project
from tests.support import git, texts


@pytest.fixture
def project(tmp_path):
    return make_project(tmp_path / "shop")


@pytest.fixture
def brain(project):
    return Brain.init(project)


def rewrite(project, old, new):
    file = project / "AGENTS.md"
    file.write_text(file.read_text().replace(old, new))


def assert_at_peace(brain, project):
    content = (project / "AGENTS.md").read_text()
    for _ in ("before Lucid commits", "after"):
        assert brain.status().uncommitted == ()
        assert brain.review.breaches() == []
        assert not [p for p in brain.dream() if "Back again" in p.title]
        brain.history.discard()
        assert (project / "AGENTS.md").read_text() == content
        brain.history.commit()
    assert brain.snapshot("HEAD").facts == brain.snapshot().facts


@pytest.fixture
def back_on_main(brain, project):
    git(project, "checkout", "-qb", "trial")
    brain.edits.edit(brain.facts[1].id, "Tests run with just check")
    brain.add("Never refund by hand", kind="constraint")
    commit_all(project)
    git(project, "checkout", "-q", "main")


def test_a_checkout_is_no_edit_and_labels_come_back_with_the_branch(brain, project, back_on_main):
    assert_at_peace(brain, project)
    git(project, "checkout", "-q", "trial")
    assert_at_peace(brain, project)
    assert [f.text for f in brain.facts if f.kind == "constraint"] == ["Never refund by hand"]


def test_a_constraint_of_another_branch_is_not_reported_lost(brain, back_on_main):
    assert brain.preview().notes == []


def test_a_write_after_a_checkout_is_undone_alone(brain, project, back_on_main):
    brain.add("Prices are in euros")
    brain.history.undo()
    assert (project / "AGENTS.md").read_text() == INSTRUCTIONS


def test_an_edit_after_a_checkout_is_discarded_to_that_branch(brain, project, back_on_main):
    rewrite(project, "make check", "make verify")
    shown = as_text(brain.status().uncommitted)
    assert "verify" in shown and "refund" not in shown and "just" not in shown
    brain.history.discard()
    assert (project / "AGENTS.md").read_text() == INSTRUCTIONS


@pytest.mark.parametrize("with_own_fact", [False, True])
def test_a_pull_is_no_edit(project, tmp_path, with_own_fact):
    git(tmp_path, "clone", "-q", project, clone := tmp_path / "clone")
    brain = Brain.init(clone)
    brain.edits.label(brain.facts[0].id, kind="constraint")
    if with_own_fact:
        brain.add("Prices are in euros")
    rewrite(project, f"# Rules\n\n- {RULE}\n", "# Rules\n\n```sh\nmake\n```\n\n- Squash first\n")
    commit_all(project)
    git(clone, "pull", "-q", "--rebase", "--autostash")
    assert ("Prices are in euros" in texts(brain)) == with_own_fact
    assert_at_peace(brain, clone)


@pytest.mark.parametrize("committed", [False, True])
def test_removing_a_constraint_by_hand_is_still_a_breach(brain, project, committed):
    rule = brain.add("Never refund by hand", kind="constraint")
    if committed:
        commit_all(project)
    (project / "AGENTS.md").write_text(INSTRUCTIONS)
    assert [fact.id for fact in brain.review.breaches()] == [rule.id]
    assert brain.preview().notes
