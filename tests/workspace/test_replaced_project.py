import shutil

from lucid.brain import Brain
from tests.references.projects import commit
from tests.support import git


def remembered(top):
    return [fact.text for fact in Brain.open(top).facts if fact.store == "ARCHIVE"]


def test_a_history_goes_with_its_repository_and_not_with_the_folders_name(tmp_path):
    top, other = tmp_path / "work", tmp_path / "garden"
    commit(top, {"AGENTS.md": "- Use tabs\n"})
    commit(other, {"AGENTS.md": "- Water at dawn\n"})
    Brain.open(top).add("The till opens at nine", "ARCHIVE")

    top.rename(tmp_path / "shop")
    git(tmp_path, "clone", "-q", "shop", "work")
    assert remembered(top) == ["The till opens at nine"]

    top.rename(tmp_path / "kept")
    git(tmp_path, "clone", "-q", "garden", "work")
    assert remembered(top) == []
    assert remembered(tmp_path / "kept") == ["The till opens at nine"]


def test_a_project_whose_git_was_started_anew_keeps_its_history(tmp_path):
    top = tmp_path / "shop"
    commit(top, {"AGENTS.md": "- Use tabs\n"})
    Brain.open(top).add("The till opens at nine", "ARCHIVE")
    shutil.rmtree(top / ".git")
    commit(top, {"README.md": "A shop\n"})
    assert remembered(top) == ["The till opens at nine"]
