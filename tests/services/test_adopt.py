import shutil

import pytest

from lucid.brain import Brain
from lucid.model import MAX_SKILL_BYTES
from tests.support import (
    CREDENTIAL,
    SECRET_FACT,
    all_git_objects,
    git,
    store_path,
    texts,
    write_skill,
    write_store,
)

VERSIONS = {
    "2026-03-01": ["Backups run nightly at two", "Prefers tea"],
    "2026-06-01": ["Backups run nightly at three", "Prefers tea"],
    "2026-09-01": ["Backups run nightly at three", "Prefers tea", "Cycles to work"],
}


def with_history(top, home, extra=()):
    git(top.parent, "init", "-q", top)
    for day, facts in VERSIONS.items():
        write_store(home, "MEMORY", [*facts, *extra])
        git(top, "add", "-A")
        git(top, "commit", "-m", f"backup {facts[0]}", f"--date={day}T12:00")


def dates(brain):
    return [(fact.created, fact.updated) for fact in brain.facts[:3]]


DATES = [("2026-03-01", "2026-06-01"), ("2026-03-01",) * 2, ("2026-09-01",) * 2]


def test_git_holds_the_brain_and_nothing_else(tmp_path):
    home = tmp_path / "año nuevo"
    write_store(home, "MEMORY", ["one"])
    skill = write_skill(home, "ops/deploy").parent
    private = (
        ".env",
        "auth.json",
        "config.yaml",
        "sessions/a.json",
        "memories/MEMORY.md.bak.1",
        "skills/.usage.json",
    )
    for path in (*(home / name for name in private), skill / ".env", skill / "google_token.json"):
        path.parent.mkdir(exist_ok=True)
        path.write_text("{}")
    git(skill, "init", "-q")
    brain = Brain.init(home)
    assert brain.settings.stores["MEMORY"].limit == 2200
    assert brain.facts[0].created is None
    git(home, "add", "-A")
    assert git(home, "status", "--porcelain") == ""
    assert git(home, "ls-files").split() == [
        ".lucid/facts/MEMORY.jsonl",
        ".lucid/format",
        "lucid.toml",
        "memories/MEMORY.md",
        "skills/ops/deploy/SKILL.md",
    ]


def test_a_repository_of_just_the_brain_is_used_and_gives_the_dates(tmp_path):
    with_history(tmp_path / "home", tmp_path / "home")
    brain = Brain.init(tmp_path / "home")
    assert not (brain.root / ".lucid/git").exists()
    assert dates(brain) == DATES
    reworded, _ = brain.history.of_fact(brain.facts[0].id)
    brain.history.revert(reworded.rev)
    assert texts(brain) == ["Backups run nightly at two", "Prefers tea", "Cycles to work"]


@pytest.mark.parametrize("below", ["", "agent/home"])
def test_any_other_repository_is_left_alone_and_seeds_lucids_own(tmp_path, below):
    top = tmp_path / "top"
    (top / below).mkdir(parents=True)
    (top / below / ".env").write_text("OUTER=1")
    with_history(top, top / below, extra=[SECRET_FACT])
    before = {path: path.read_bytes() for path in (top / ".git").rglob("*") if path.is_file()}
    brain = Brain.init(top / below)
    brain.add("new")
    assert {
        path: path.read_bytes() for path in (top / ".git").rglob("*") if path.is_file()
    } == before
    assert dates(brain) == DATES
    own = all_git_objects(brain.root, "--git-dir=.lucid/git")
    assert "nightly at two" in own
    assert not any(leak in own for leak in (CREDENTIAL, "OUTER", "backup Backups"))
    seen = git(top, "status", "--porcelain", "--untracked-files=all")
    assert ".lucid/git" not in seen
    assert ".lucid/local" not in seen


def test_init_twice_changes_nothing(make_brain):
    brain = make_brain(MEMORY=["one"])
    (brain.root / "lucid.toml").write_text("# mine\n")
    assert Brain.adopt(brain.root)[1].rev is None
    assert (brain.root / "lucid.toml").read_text() == "# mine\n"


def test_a_copy_of_the_folder_is_a_full_backup(make_brain, tmp_path):
    brain = make_brain(MEMORY=["one"])
    brain.add("secretive", "PRIVATE")
    brain.edits.edit(brain.facts[0], "two", kind="lesson")
    facts = brain.facts
    shutil.copytree(brain.root, tmp_path / "restored")
    shutil.rmtree(brain.root)
    restored = Brain.open(tmp_path / "restored")
    assert restored.facts == facts
    restored.history.undo()
    assert store_path(restored.root).read_text() == "one"


@pytest.mark.parametrize("copy", ["clone", "files alone"])
def test_a_clone_or_the_bare_files_can_be_written(make_brain, tmp_path, copy):
    brain = make_brain(MEMORY=["one"])
    brain.edits.label(brain.facts, kind="lesson")
    git(tmp_path, "clone", "-q", brain.root, "copy")
    if copy == "files alone":
        shutil.rmtree(tmp_path / "copy/.git")
    other = Brain.open(tmp_path / "copy")
    other.add("two")
    other.history.undo()
    assert other.facts == brain.facts
    assert other.status().uncommitted == ()


def test_an_outer_repository_gives_no_file_that_a_brain_leaves_out(tmp_path):
    home = tmp_path / "home"
    skill = write_skill(home, "ops/deploy").parent
    (home / ".env").write_text("OUTER=1")
    (home / "skills/ops/scratch.txt").write_text("in no skill")
    (skill / "huge.txt").write_text("too large " * (MAX_SKILL_BYTES // 9))
    (skill / "notes.md").write_text("first notes")
    with_history(home, home)
    (skill / "notes.md").write_text("later notes")
    own = all_git_objects(Brain.init(home).root, "--git-dir=.lucid/git")
    assert [text for text in ("in no skill", "too large", "first notes") if text in own] == [
        "first notes"
    ]


def test_a_home_in_a_sha256_repository_is_adopted(tmp_path):
    git(tmp_path, "init", "-q", "--object-format=sha256", "home")
    with_history(tmp_path / "home", tmp_path / "home")
    brain = Brain.init(tmp_path / "home")
    assert texts(brain) == VERSIONS["2026-09-01"]
    assert (brain.root / ".lucid/git").is_dir()


def test_the_users_git_settings_do_not_change_what_is_adopted(tmp_path):
    home = tmp_path / "home"
    git(tmp_path, "config", "--global", "log.showRoot", "false")
    git(tmp_path, "config", "--global", "grep.patternType", "fixed")
    home.mkdir()
    (home / ".env").write_text("OUTER=1")
    with_history(home, home)
    assert dates(Brain.init(home)) == DATES
    assert "already" in Brain.adopt(home)[1].summary


def test_earlier_versions_say_what_changed_and_outlast_their_fact(tmp_path):
    with_history(tmp_path, tmp_path / "home")
    brain = Brain.init(tmp_path / "home")
    fact = brain.facts[2]
    (learned,) = brain.history.of_fact(fact.id)
    assert learned.summary.startswith("Add 1 fact in MEMORY (outer commit ")
    (edit,) = brain.history.edit_of(learned, fact)
    reverted = brain.history.revert(learned.rev, only=[edit.fact.id])
    assert reverted.summary == f"Revert: commit {learned.rev[:8]}"
    assert [commit.rev for commit in brain.history.of_fact(fact.id)] == [reverted.rev, learned.rev]
