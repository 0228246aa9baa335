import json

import pytest

from lucid.model import MarkEdit
from lucid.write.policy import Intent
from tests.hermes_homes import hermes_home
from tests.support import git, hermes, write_skill

ASK = """
import json
from tools import skill_usage as usage
state = usage.get_record("deploy")["state"]
print(json.dumps([usage.list_archived_skill_names(), state, [*usage.read_suppressed_names()]]))
"""


@pytest.fixture
def home(tmp_path):
    root = tmp_path / "home"
    write_skill(root, "ops/deploy").with_name(".env").write_text("A=1")
    (root / "skills/.bundled_manifest").write_text("deploy:0123\n")
    (root / "skills/.usage.json").write_text('{"deploy": {"use_count": 7, "state": "active"}}')
    return hermes_home(root)


def usage(brain):
    return json.loads((brain.root / "skills/.usage.json").read_text())


def folders(brain):
    return sorted(skill.folder.removeprefix("skills/") for skill in brain.skills)


@pytest.mark.parametrize("way_back", ["undo", "restore"])
def test_the_real_curator_agrees_after_archiving_and_after_the_way_back(
    home, hermes_python, way_back
):
    def curator():
        return json.loads(hermes(hermes_python, home.root, ASK).splitlines()[-1])

    home.shelf.archive(home.shelf.find("deploy"))
    assert curator() == [["deploy"], "archived", ["deploy"]]
    if way_back == "undo":
        home.history.undo()
    else:
        home.shelf.restore(home.shelf.find("deploy"))
    assert curator() == [[], "active", []]
    assert not (home.root / "skills/.curator_suppressed").exists()
    assert (home.root / "skills/ops/deploy/.env").exists()
    assert usage(home)["deploy"]["use_count"] == 7
    assert not home.snapshot().marks and git(home.root, "status", "--porcelain", "skills") == ""


def test_the_real_curator_restores_what_lucid_archived(home, hermes_python):
    home.shelf.archive(home.shelf.find("deploy"))
    hermes(hermes_python, home.root, "from tools.skill_usage import *; restore_skill('deploy')")
    assert folders(home) == ["deploy"]


def test_namesakes_are_kept_apart_and_each_goes_back_to_its_category(home):
    write_skill(home.root, "web/deploy", body="Other steps").with_name(".env").write_text("B=2")
    for place in ("ops/deploy", "web/deploy"):
        home.shelf.archive(home.shelf.find(place))
    assert folders(home) == [".archive/deploy", ".archive/deploy-20270102000000"]
    for skill in home.skills:
        home.shelf.restore(skill)
    assert folders(home) == ["ops/deploy", "web/deploy"]
    assert (home.root / "skills/web/deploy/.env").read_text() == "B=2"


def test_a_skill_archived_under_its_category_still_restores(home):
    write_skill(home.root, ".archive/mail/triage")
    home.shelf.restore(home.shelf.find("triage"))
    assert folders(home) == ["mail/triage", "ops/deploy"]


def test_a_mark_cannot_send_a_skill_out_of_the_skills_folder(home):
    home.shelf.archive(home.shelf.find("deploy"))
    (mark,) = home.snapshot().marks
    home.writer.write((MarkEdit(mark, "skills/../../deploy"),), Intent("edit"))
    home.shelf.restore(home.shelf.find("deploy"))
    assert folders(home) == ["deploy"]


def test_damaged_records_are_left_as_they_are(home):
    (home.root / "skills/.usage.json").write_text('{"deploy": ')
    home.shelf.archive(home.shelf.find("deploy"))
    assert (home.root / "skills/.usage.json").read_text() == '{"deploy": '
    assert git(home.root, "ls-files", "skills").split() == ["skills/.archive/deploy/SKILL.md"]
