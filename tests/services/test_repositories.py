"""Git as people have it: with reftables, converted line ends, or objects missing."""

import os
import shutil
import subprocess

import pytest

from lucid.brain import Brain
from lucid.model import LucidError
from tests.support import git, store_path, texts, write_skill, write_store
from tests.sync.machines import FACTS, commit_by_hand, id_of, is_clean, traces


@pytest.fixture
def reftable(tmp_path, monkeypatch):
    """Make reftables the user's default, with the git in LUCID_TEST_GIT_BIN if that is set."""
    if folder := os.environ.get("LUCID_TEST_GIT_BIN"):
        monkeypatch.setenv("PATH", folder + os.pathsep + os.environ["PATH"])
    probe = ["git", "init", "--ref-format=reftable", tmp_path / "probe"]
    if subprocess.run(probe, capture_output=True).returncode:
        pytest.skip("set LUCID_TEST_GIT_BIN to a folder with git 2.47 or later")
    git(tmp_path, "config", "--global", "init.defaultRefFormat", "reftable")


def cloned(make_brain, tmp_path):
    """Return a brain with a skill, and a plain clone of the remote that it syncs with."""
    first = make_brain("first", MEMORY=FACTS)
    write_skill(first.root, "deploy")
    git(tmp_path, "init", "--bare", "hub.git")
    first.remote.sync(str(tmp_path / "hub.git"))
    git(tmp_path, "clone", "hub.git", "second")
    return first, Brain.open(tmp_path / "second")


def test_a_reftable_clone_is_written_branched_synced_and_erased(reftable, make_brain, tmp_path):
    first, second = cloned(make_brain, tmp_path)
    assert (second.root / ".git/reftable").is_dir() and second.status().branch == "main"
    second.branches.create("try")
    second.add("Only on the branch")
    second.branches.switch("main")
    second.add("Taken back")
    second.history.undo()
    git(second.root, "commit", "--allow-empty", "-m", FACTS[0])
    git(second.root, "reset", "HEAD")
    second.eraser.forget(id_of(second, FACTS[0]))
    second.remote.sync(confirmed=True)
    first.remote.sync()
    assert texts(first) == texts(second) == FACTS[1:] and is_clean(second)
    assert not traces(second.root, FACTS[0]) and FACTS[0] not in git(second.root, "reflog", "--all")
    assert not git(second.root, "fsck", "--strict", "--unreachable")


def test_a_reftable_repository_is_adopted_and_an_unfinished_revert_is_seen(reftable, tmp_path):
    git(tmp_path, "init", "home")
    write_store(tmp_path / "home", "MEMORY", FACTS)
    commit_by_hand(tmp_path / "home")
    brain = Brain.init(tmp_path / "home")
    brain.add("One more")
    git(brain.root, "revert", "--no-commit", "HEAD")
    with pytest.raises(LucidError, match="revert is in progress"):
        Brain.open(brain.root).add("Another")


def test_a_clone_under_autocrlf_starts_clean_and_sends_no_crlf(make_brain, tmp_path):
    git(tmp_path, "config", "--global", "core.autocrlf", "true")
    first, second = cloned(make_brain, tmp_path)
    assert is_clean(second) and b"\r\n" in store_path(second.root).read_bytes()
    second.add("From the second")
    assert is_clean(second) and second.history.log()[1].rev == first.history.log()[0].rev
    second.remote.sync()
    first.remote.sync()
    assert b"\r" not in store_path(first.root).read_bytes()


@pytest.mark.parametrize("lost", ["HEAD~1", "HEAD"])
@pytest.mark.parametrize("other_files", [False, True])
def test_a_repository_that_lacks_a_blob_is_adopted_without_it(tmp_path, lost, other_files):
    root = tmp_path / "home"
    git(tmp_path, "init", "home")
    if other_files:
        (root / "notes.txt").write_text("No part of a brain\n")
    for count in (2, 3, 4):
        write_store(root, "MEMORY", FACTS[:count])
        write_skill(root, "deploy", body=f"Version {count}")
        commit_by_hand(root)
    for path in ("memories/MEMORY.md", "skills/deploy/SKILL.md"):
        blob = git(root, "rev-parse", f"{lost}:{path}").strip()
        (root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    brain = Brain.init(root)
    assert brain.status().branch == "main" and not brain.status().uncommitted
    assert [fact.text for fact in brain.snapshot(brain.history.log()[-1].rev).facts] == FACTS[:2]
    brain.add("One more")
    brain.history.undo()
    assert texts(brain) == FACTS


def test_a_partial_clone_is_not_made_to_fetch(tmp_path):
    git(tmp_path, "init", "origin")
    git(tmp_path / "origin", "config", "uploadpack.allowFilter", "true")
    for count in (2, 4):
        write_store(tmp_path / "origin", "MEMORY", FACTS[:count])
        commit_by_hand(tmp_path / "origin")
    git(tmp_path, "clone", "--filter=blob:none", (tmp_path / "origin").as_uri(), "home")
    packs = sorted((tmp_path / "home/.git/objects/pack").iterdir())
    assert texts(Brain.init(tmp_path / "home")) == FACTS
    assert sorted((tmp_path / "home/.git/objects/pack").iterdir()) == packs


@pytest.mark.parametrize("merged_there", [False, True])
def test_undo_after_a_sync_takes_back_this_machines_change(make_brain, tmp_path, merged_there):
    first, second = cloned(make_brain, tmp_path)
    first.add("From the first")
    first.remote.sync()
    if not merged_there:
        second.remote.sync()
    second.add("From the second")
    second.remote.sync()
    first.remote.sync()
    first.history.undo()
    second.history.undo()
    assert texts(first) == [*FACTS, "From the second"]
    assert texts(second) == [*FACTS, "From the first"]


def test_a_stores_old_file_leaves_git_with_its_path_and_a_revert_brings_it_back(make_brain):
    brain = make_brain(MEMORY=FACTS)
    ids = [fact.id for fact in brain.facts]
    shutil.move(store_path(brain.root), brain.root / "memories/NOTES.md")
    (brain.root / "lucid.toml").write_text('[stores.MEMORY]\npath = "memories/NOTES.md"\n')
    moved = brain.history.commit()
    assert git(brain.root, "ls-files", "memories").split() == ["memories/NOTES.md"]
    assert [fact.id for fact in brain.facts] == ids
    brain.history.revert(moved.rev)
    assert texts(brain) == FACTS and store_path(brain.root).exists()
