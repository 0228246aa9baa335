"""A write that is cut short is finished or taken back, and never stands in the next one's way."""

import errno
import os
from pathlib import Path

import pytest

from lucid.git import repository
from lucid.git.repository import Repository
from lucid.git.runner import GitError
from lucid.model import LucidError
from lucid.storage.local import JOURNAL
from lucid.write import file_ops
from tests.support import git, texts, write_skill


@pytest.fixture
def brain(make_brain, tmp_path):
    write_skill(tmp_path / "brain", "deploy")
    return make_brain(MEMORY=["one", "two"], USER=["three"])


def failing(error):
    def fail(*_):
        raise error

    return fail


def refuse_renames(monkeypatch, name, code):
    """As a file system does for a file that is mounted by itself, or across two disks."""
    rename = Path.replace

    def replace(source, target):
        if target.name == name:
            raise OSError(code, "the file system refuses", str(target))
        return rename(source, target)

    monkeypatch.setattr(Path, "replace", replace)


def test_a_store_that_cannot_be_replaced_leaves_the_others_as_they_were(brain, monkeypatch):
    refuse_renames(monkeypatch, "MEMORY.md", errno.EBUSY)
    with pytest.raises(LucidError, match=r"nothing was written.*MEMORY\.md"):
        brain.edits.move([brain.facts[0]], "USER")
    brain.add("later", "USER")
    assert (texts(brain), texts(brain, "USER")) == (["one", "two"], ["three", "later"])
    assert git(brain.root, "status", "--porcelain") == ""
    assert not list(brain.root.rglob(".lucid-tmp-*"))


def test_a_skill_that_cannot_be_moved_does_not_block_later_writes(brain, monkeypatch):
    refuse_renames(monkeypatch, "deploy", errno.EXDEV)
    with pytest.raises(LucidError, match="nothing was written"):
        brain.shelf.archive(brain.skills[0])
    brain.add("later")
    assert [skill.archived for skill in brain.skills] == [False]


@pytest.mark.parametrize(
    ("owner", "step", "place"),
    [(Repository, "land", "deploy"), (file_ops, "take", ".archive/deploy")],
    ids=["after the move", "before the move"],
)
def test_a_skill_written_since_a_crashed_move_is_kept(brain, monkeypatch, owner, step, place):
    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(owner, step, failing(KeyboardInterrupt))
        brain.shelf.archive(brain.skills[0])
    write_skill(brain.root, place, "Written since")
    brain.add("later")
    assert sorted(skill.description for skill in brain.skills) == ["Does a thing", "Written since"]


def test_a_refused_commit_does_not_claim_to_have_kept_a_link_that_is_gone(
    brain, tmp_path, monkeypatch
):
    (brain.root / "skills/linked").symlink_to(write_skill(tmp_path, "linked").parent)
    with monkeypatch.context() as patched, pytest.raises(LucidError, match="the change is saved"):
        patched.setattr(Repository, "land", failing(GitError("no space")))
        brain.history.discard()
    brain.history.undo()
    assert [skill.name for skill in brain.skills] == ["deploy", "linked"]


def test_a_commit_made_with_git_during_a_write_does_not_cost_the_write_its_own(brain, monkeypatch):
    prepare = file_ops.prepare

    def racing(*arguments):
        monkeypatch.setattr(file_ops, "prepare", prepare)
        git(brain.root, "commit", "--allow-empty", "-m", "nightly backup")
        return prepare(*arguments)

    brain.add("earlier")
    monkeypatch.setattr(file_ops, "prepare", racing)
    brain.add("mine")
    brain.history.undo()
    assert texts(brain) == ["one", "two", "earlier"]


def test_recovery_leaves_the_lock_of_a_git_that_started_long_after_the_crash(brain, monkeypatch):
    monkeypatch.setattr(repository, "_LOCK_WAIT_SECONDS", 0)
    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(Repository, "land", failing(KeyboardInterrupt))
        brain.add("crashed")
    os.utime(brain.workspace.local.path(JOURNAL), (0, 0))
    (lock := brain.root / ".git/index.lock").touch()
    with pytest.raises(LucidError, match=r"index\.lock exists"):
        brain.add("later")
    lock.unlink()
    brain.add("later")
    assert texts(brain) == ["one", "two", "crashed", "later"]
