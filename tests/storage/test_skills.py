import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lucid.model import MAX_SKILL_BYTES, LucidError
from lucid.storage.skills import mend_header, parse_skill, skill_file
from lucid.write.policy import Intent
from tests.support import CREDENTIAL, all_git_objects, git, write_skill

PATH = "skills/ops/deploy/SKILL.md"
CLEAN = "---\nname: deploy\ndescription: Ship it  # why\ntags: [a, b]\n---\n\n# Deploy\nSteps.\n"


@given(st.text(max_size=40).filter(lambda text: text.strip() and text.isprintable()))
def test_any_description_reads_back(description):
    skill = parse_skill(PATH, skill_file("deploy", description, "body"))
    assert (skill.description, skill.problems) == (" ".join(description.split()), ())


@pytest.mark.parametrize(
    "saved",
    ["\ufeff" + CLEAN, CLEAN.replace("\n", "\r\n"), "\n" + CLEAN, CLEAN.replace("---", "--- ")],
)
def test_a_header_as_editors_save_it_reads_the_same(saved):
    clean = parse_skill(PATH, CLEAN.encode())
    assert parse_skill(PATH, saved.encode())._replace(size=0) == clean._replace(size=0)


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("---\nname: deploy\ndescription: Use when: asked\n---\nBody", "not valid YAML on line 3"),
        ("# Deploy\nShip it.", "no header"),
        ("---\ndescription: Ship it\n---\nBody", "no name"),
    ],
)
def test_a_broken_skill_stays_listed_with_the_cause_and_can_be_mended(make_brain, content, problem):
    brain = make_brain()
    write_skill(brain.root, "ops/deploy").write_text(content)
    (skill,) = brain.skills
    assert skill.name == "deploy"
    assert problem in skill.problems[0]
    brain.writer.write(mend_header(brain.snapshot(), skill), Intent("mend"))
    assert (brain.skills[0].problems, brain.skills[0].description) == ((), skill.description)


def test_saving_keeps_the_headers_bytes(make_brain):
    brain = make_brain()
    path = write_skill(brain.root, "ops/deploy")
    original = ("\ufeff" + CLEAN.replace("\n", "\r\n")).encode()
    path.write_bytes(original)
    seen = brain.shelf.read(skill := brain.shelf.find("deploy"))
    brain.shelf.save(skill, seen, seen.text().replace("Steps", "More steps"))
    assert path.read_bytes() == original.replace(b"Steps", b"More steps")
    with pytest.raises(LucidError, match="changed since"):
        brain.shelf.save(skill, seen, "stale")


def test_archiving_takes_every_file_along_and_undo_brings_them_back(make_brain):
    brain = make_brain()
    folder = write_skill(brain.root, "ops/deploy").parent
    for name, content in ((".env", "A=1"), ("token.json", "{}"), ("run.sh", "echo")):
        (folder / name).write_text(content)
    (folder / "run.sh").chmod(0o755)
    brain.shelf.archive(brain.shelf.find("deploy"))
    archived = brain.root / "skills/.archive/ops/deploy"
    assert sorted(os.listdir(archived)) == [".env", "SKILL.md", "run.sh", "token.json"]
    assert git(brain.root, "ls-files", "skills").count("\n") == 2
    assert "deploy" not in brain.prompt()
    brain.history.undo()
    assert len(os.listdir(folder)) == 4
    assert os.access(folder / "run.sh", os.X_OK)
    assert git(brain.root, "status", "--porcelain") == ""


def test_a_linked_skill_is_versioned_and_archived_as_a_link_but_never_served(make_brain, tmp_path):
    brain = make_brain()
    target = write_skill(tmp_path / "elsewhere", "deploy", body="linked body").parent
    (target / "key.md").symlink_to(tmp_path / "private.txt")
    (tmp_path / "private.txt").write_text("not for git")
    (brain.root / "skills/deploy").symlink_to(os.path.relpath(target, brain.root / "skills"))
    (brain.root / "skills/loop").symlink_to(".")
    brain.history.commit()
    assert "linked body" in all_git_objects(brain.root)
    assert "not for git" not in all_git_objects(brain.root)
    assert "deploy" not in brain.prompt(task="deploy")
    brain.shelf.archive(brain.shelf.find("deploy"))
    assert (brain.root / "skills/.archive/deploy").resolve() == target
    assert (target / "SKILL.md").exists()


def test_a_support_file_with_a_credential_stays_as_git_last_had_it(make_brain):
    brain = make_brain()
    script = write_skill(brain.root, "deploy").with_name("run.sh")
    script.write_text("echo harmless")
    brain.history.commit()
    script.write_text(f"API_KEY={CREDENTIAL}")
    assert brain.history.commit().rev is None
    assert brain.status().withheld_files == ["skills/deploy/run.sh"]
    brain.shelf.archive(brain.shelf.find("deploy"))
    assert CREDENTIAL not in all_git_objects(brain.root)
    brain.history.undo()
    assert CREDENTIAL in script.read_text()


@pytest.mark.parametrize(
    ("name", "category"), [("../x", ""), ("x", "../.."), ("x", ".archive"), ("X y", "")]
)
def test_a_name_cannot_leave_the_skills_folder(make_brain, name, category):
    with pytest.raises(LucidError, match=r"name|category"):
        make_brain().shelf.create(name, "d", category=category)


def test_a_skill_over_the_limit_is_named_and_is_not_taken_for_deleted(make_brain):
    brain = make_brain()
    path = write_skill(brain.root, "deploy")
    brain.history.commit()
    path.write_bytes(b"x" * (MAX_SKILL_BYTES + 1))
    assert "2 MB" in brain.skills[0].problems[0]
    assert brain.status().uncommitted == ()
    with pytest.raises(LucidError, match="2 MB"):
        brain.shelf.create("large", "d", "word " * MAX_SKILL_BYTES)


def test_discarding_a_linked_skill_removes_the_link_alone(make_brain, tmp_path):
    brain = make_brain()
    real = write_skill(tmp_path / "elsewhere", "deploy")
    (brain.root / "skills/deploy").symlink_to(real.parent)
    brain.history.discard(["skills/deploy"])
    assert (brain.skills, real.exists()) == ((), True)
