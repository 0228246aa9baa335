import fcntl
import os

import pytest

from lucid.git.repository import Repository
from lucid.git.runner import GitError
from lucid.model import MAX_FACT_CHARS, MAX_STORE_BYTES, LucidError
from lucid.storage import locks
from lucid.write import file_ops
from lucid.write.validation import ConflictError, ConsentError, SecretError, StoreFullError
from tests.support import (
    CREDENTIAL,
    SECRET_FACT,
    all_git_objects,
    git,
    store_path,
    texts,
    write_store,
)

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act for another user")


@pytest.fixture
def brain(make_brain):
    return make_brain(MEMORY=["one", "two"], USER=["three"])


def test_looking_changes_nothing(demo):
    def tracked():
        paths = git(demo.root, "ls-files").splitlines()
        return demo.workspace.head(), [(demo.root / path).read_bytes() for path in paths]

    before = tracked()
    demo.facts, demo.status(), demo.dream(), demo.search("lights"), demo.check()
    demo.prompt("trader", "size a position"), demo.history.log()
    assert tracked() == before


def test_outside_edits_are_committed_on_their_own_so_undo_leaves_them(brain):
    write_store(brain.root, "MEMORY", ["one", "two", "the agent's"])
    brain.add("mine")
    assert [commit.action for commit in brain.history.log()] == ["add", "outside", "init"]
    brain.history.undo()
    assert texts(brain) == ["one", "two", "the agent's"]
    assert brain.facts[2].source == "outside"
    assert git(brain.root, "status", "--porcelain") == ""


def test_a_save_over_someone_elses_edit_of_that_fact_is_refused(make_brain):
    brain = make_brain(MEMORY=["Backups run at two"])
    seen = brain.facts[0]
    write_store(brain.root, "MEMORY", ["Backups run at three"])
    with pytest.raises(ConflictError):
        brain.edits.edit(seen, "Backups run at four")
    assert texts(brain) == ["Backups run at three"]


def test_a_writer_that_takes_no_lock_is_not_overwritten(brain, monkeypatch):
    prepare = file_ops.prepare

    def racing(*arguments):
        monkeypatch.setattr(file_ops, "prepare", prepare)
        write_store(brain.root, "MEMORY", ["one", "two", "theirs"])
        return prepare(*arguments)

    monkeypatch.setattr(file_ops, "prepare", racing)
    brain.add("mine")
    assert texts(brain) == ["one", "two", "theirs", "mine"]
    assert not list(brain.root.rglob(".lucid-tmp-*"))


def test_a_file_keeps_its_link_and_mode(brain, tmp_path):
    real = tmp_path / "elsewhere.md"
    store_path(brain.root).rename(real)
    real.chmod(0o640)
    store_path(brain.root).symlink_to(real)
    brain.add("new")
    assert store_path(brain.root).is_symlink()
    assert (real.read_text(), real.stat().st_mode & 0o777) == ("one\n§\ntwo\n§\nnew", 0o640)
    assert git(brain.root, "show", "HEAD:memories/MEMORY.md") == real.read_text()


@as_root
def test_all_that_root_makes_in_another_users_brain_is_that_users(tmp_path, make_brain):
    write_store(tmp_path / "brain", "MEMORY", ["one"])
    for path in (tmp_path / "brain", *(tmp_path / "brain").rglob("*")):
        os.chown(path, 4321, 4321)
    brain = make_brain()
    brain.edits.move([brain.add("new")], "ARCHIVE")
    brain.shelf.create("deploy", "Ship it", category="ops")
    brain.prompt()
    assert [path for path in brain.root.rglob("*") if path.lstat().st_uid != 4321] == []


def test_a_lock_that_is_never_released_is_named_and_never_deleted(brain, monkeypatch):
    monkeypatch.setattr(locks.locked.__wrapped__, "__defaults__", (0.05,))
    with open(brain.root / "memories/MEMORY.md.lock", "w") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        with pytest.raises(LucidError, match=r"MEMORY\.md\.lock is locked"):
            brain.add("new")
        brain.add("another store is free", "USER")
    brain.add("new")
    assert (brain.root / "memories/MEMORY.md.lock").exists()


def test_the_agents_lock_is_let_go_before_the_commit(brain, monkeypatch):
    land = Repository.land

    def landing(*arguments):
        with locks.locked(brain.root / "memories/MEMORY.md.lock", patience=0):
            land(*arguments)

    monkeypatch.setattr(Repository, "land", landing)
    assert brain.edits.add("new")[1].rev == brain.workspace.head()


@pytest.mark.parametrize(
    ("sign", "cause"),
    [
        ("index.lock", "index.lock exists"),
        ("MERGE_HEAD", "merge"),
        ("rebase-merge", "rebase"),
        ("", "detached"),
    ],
)
def test_a_busy_repository_refuses_with_the_cause_and_still_reads(brain, sign, cause):
    if sign:
        (brain.root / ".git" / sign).touch()
    else:
        git(brain.root, "checkout", "--detach")
    with pytest.raises(LucidError, match=cause):
        brain.add("new")
    assert texts(brain) == ["one", "two"]
    assert brain.status().uncommitted == ()


def test_hooks_signing_autocrlf_and_the_users_stage_have_no_say(brain, monkeypatch):
    hooks = brain.root / ".git/hooks"
    hooks.mkdir()
    for name in ("pre-commit", "reference-transaction", "post-index-change"):
        (hooks / name).write_text("#!/bin/sh\nexit 1\n")
        (hooks / name).chmod(0o755)
    for setting in ("commit.gpgSign", "core.autocrlf", "log.showSignature"):
        git(brain.root, "config", setting, "true")
    (brain.root / "unrelated.txt").write_text("staged")
    git(brain.root, "add", "-f", "unrelated.txt")
    git(brain.root, "update-index", "--index-version", "4")
    store_path(brain.root).write_bytes("one\r\n§\r\ntwo".encode())
    brain.add("new")
    assert git(brain.root, "show", "HEAD:memories/MEMORY.md") == "one\r\n§\r\ntwo\r\n§\r\nnew"
    assert "unrelated" not in git(brain.root, "ls-tree", "HEAD")
    assert "A  unrelated.txt" in git(brain.root, "status", "--porcelain")


def test_a_commit_that_git_refuses_leaves_all_as_it_was(brain, monkeypatch):
    def refusing(*_):
        raise GitError("git fast-import failed: no space")

    with monkeypatch.context() as patched:
        patched.setattr(Repository, "land", refusing)
        with pytest.raises(LucidError, match=r"nothing was written.*no space"):
            brain.edits.move([brain.facts[0]], "ARCHIVE")
    assert git(brain.root, "status", "--porcelain") == ""
    brain.add("later")
    assert texts(brain) == ["one", "two", "later"]


def test_a_full_store_refuses_growth_but_never_an_undo_a_split_or_a_shrink(make_brain):
    brain = make_brain(
        settings="[stores.MEMORY]\nlimit = 30", MEMORY=["Likes tea; dislikes coffee", "x" * 20]
    )
    with pytest.raises(StoreFullError, match="over its limit"):
        brain.add("more")
    assert "over its limit" in brain.edits.split(brain.facts[0]).notes[0]
    brain.edits.edit(brain.facts[2], "x" * 19)
    brain.edits.remove([brain.facts[2]])
    assert "over its limit" in brain.history.undo().notes[0]
    assert len(brain.facts) == 3


@pytest.mark.parametrize(
    ("text", "cause"),
    [(" \n", "empty"), ("x" * (MAX_FACT_CHARS + 1), "100,000"), ("bad \udce9", "UTF-8")],
    ids=["empty", "long", "not UTF-8"],
)
def test_a_bad_fact_is_refused_with_the_cause(brain, text, cause):
    with pytest.raises(LucidError, match=cause):
        brain.add(text)
    assert texts(brain) == ["one", "two"]


def test_a_store_over_the_limit_is_refused_unread(brain):
    os.truncate(store_path(brain.root), MAX_STORE_BYTES + 1)
    with pytest.raises(LucidError, match="64 MB"):
        brain.add("new")


def test_a_credential_is_refused_and_pointed_to_the_private_store(brain):
    with pytest.raises(SecretError, match="PRIVATE") as refusal:
        brain.add(SECRET_FACT)
    assert CREDENTIAL not in str(refusal.value)
    assert brain.add(SECRET_FACT, not_a_secret=True).text == SECRET_FACT


def test_a_credential_that_the_agent_wrote_stays_live_and_out_of_git(make_brain):
    brain = make_brain(MEMORY=["The dashboard is at home.lan", SECRET_FACT])
    reworded = f"The dashboard is at home.lan, api key {CREDENTIAL}"
    write_store(brain.root, "MEMORY", [reworded, SECRET_FACT])
    brain.add("new")
    brain.history.undo()
    assert texts(brain) == [reworded, SECRET_FACT]
    assert git(brain.root, "show", "HEAD:memories/MEMORY.md") == "The dashboard is at home.lan"
    assert (brain.status().uncommitted, len(brain.status().withheld_facts)) == ((), 2)
    assert CREDENTIAL not in brain.prompt()
    with pytest.raises(ConsentError):
        brain.edits.remove([brain.facts[1]])
    brain.edits.remove([brain.facts[1]], confirmed=True)
    assert texts(brain) == [reworded]
    assert CREDENTIAL not in all_git_objects(brain.root)


@pytest.mark.parametrize(
    "text", ["--force", "[/bold] \x1b[2J", "../../x", "a\n\nLucid-Action: undo", "data 9\ndone"]
)
def test_text_stays_text(brain, text):
    fact = brain.add(text, topic='--x "<y>')
    assert (brain.snapshot("HEAD").by_id[fact.id].text, brain.history.log()[0].action) == (
        text,
        "add",
    )
