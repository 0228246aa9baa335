"""What a check and the Overview say of an agent's home, and what they keep quiet about."""

import hashlib
import json
import subprocess
from pathlib import Path

import pytest

from lucid.brain import Brain
from lucid.harnesses.base import Finding
from lucid.text.secrets import find_secrets
from lucid.upkeep import story
from lucid.workspace.usual_harness import usual_harness
from tests.support import write_skill, write_store

HEADER = "---\nname: drawing-charts\ndescription: Draw a chart.\n---\nSee the guide.\n"
GUIDE = 'Start the box with BOX_PASSWORD="Tr4velK3ttle91" set.\n'
# Hermes's own function, where it is installed, is held against this below.
SHIPPED = hashlib.md5(f"SKILL.md{HEADER}references/guide.md{GUIDE}".encode()).hexdigest()


@pytest.fixture
def home():
    """A home in the usual place, with one stock skill and no config.yaml."""
    root = Path.home() / ".hermes"
    write_store(root, "MEMORY", ["The kettle is blue"])
    folder = root / "skills/art/charts"
    (folder / "references").mkdir(parents=True)
    (folder / "SKILL.md").write_text(HEADER)
    (folder / "references/guide.md").write_text(GUIDE)
    (root / "skills/.bundled_manifest").write_text(f"drawing-charts:{SHIPPED}\n")
    return root


def alarms(root):
    brain = Brain.open(root)
    return (
        sorted(finding.code for finding in brain.check() if finding.code in ("secret", "skill")),
        [proposal.kind for proposal in brain.review.dream()],
        [bool(row.skill.problems) for row in brain.skill_table()],
    )


def test_a_stock_skill_raises_no_alarm_until_someone_changes_it(home):
    assert alarms(home) == ([], [], [False])
    (home / "skills/art/charts/references/guide.md").write_text(GUIDE + "It is mine.\n")
    assert alarms(home) == (["secret", "skill"], ["secret"], [True])


def test_a_vendors_token_is_reported_even_in_a_stock_skill(home):
    guide = "ghp_" + "q8Zr2LmX4vTn7Kd1Wb5Ye9Hs3Pc6Fa0Ju2Gi\n"
    (home / "skills/art/charts/references/guide.md").write_text(guide)
    shipped = hashlib.md5(f"SKILL.md{HEADER}references/guide.md{guide}".encode()).hexdigest()
    (home / "skills/.bundled_manifest").write_text(f"drawing-charts:{shipped}\n")
    assert alarms(home) == (["secret"], ["secret"], [False])


def test_the_real_hermes_hashes_a_skill_in_the_same_way(home, hermes_python):
    code = (
        "import sys, pathlib, tools.skills_sync as s; print(s._dir_hash(pathlib.Path(sys.argv[1])))"
    )
    command = [hermes_python, "-c", code, str(home / "skills/art/charts")]
    environment = {"HERMES_HOME": str(home), "HOME": str(home.parent)}
    assert subprocess.check_output(command, env=environment, text=True).strip() == SHIPPED


@pytest.mark.parametrize("place", [".hermes", ".hermes/profiles/work", "backups/agent"])
def test_a_home_needs_no_config_file(place):
    root = Path.home() / place
    write_store(root, "MEMORY", ["The kettle is blue"])
    (root / "SOUL.md").write_text("Be brief.\n" * 5000)
    brain = Brain.open(root)
    assert usual_harness(brain.workspace) == "hermes"
    assert [finding.file.name for finding in brain.check() if finding.code == "may-be-cut"] == [
        "SOUL.md"
    ]


def test_the_saving_is_that_of_the_whole_index(home):
    write_skill(home, "ops/back-up")
    brain = Brain.open(home)
    before = brain.overview().spending.costs[0].skills
    outcome = brain.shelf.disable(brain.shelf.find("back-up"))
    after = brain.overview().spending.costs[0].skills
    assert outcome.notes[0] == f"The skills index goes from {before:,} to {after:,} characters."


def test_a_loss_names_only_the_agent_that_uses_the_home(home):
    write_store(
        home, "USER", [f"Keeps {name} bees in hive {name}. " * 20 for name in ("red", "tan", "big")]
    )
    budget = next(p for p in Brain.open(home).review.dream() if p.title.startswith("Archive"))
    assert budget.losses[0].readers == ("hermes",)


def test_unused_skills_are_an_upper_bound_until_the_conversations_are_read(home):
    write_skill(home, "ops/back-up")
    (home / "skills/.usage.json").write_text(json.dumps({"back-up": {"use_count": 2}}))
    (home / "sessions").mkdir()
    session = {"session_id": "s1", "messages": [{"role": "user", "content": "Hello"}]}
    (home / "sessions/session_s1.json").write_text(json.dumps(session))
    brain = Brain.open(home)
    assert story.cost_section(brain.overview().spending).lines[-1].text.startswith("at most 1 of")
    brain.skill_table()
    assert story.cost_section(brain.overview().spending).lines[-1].text.startswith("1 of")


def test_a_skill_that_never_loads_is_one_finding():
    root = Path.home() / ".openclaw/workspace"
    (root / "skills/tidy").mkdir(parents=True)
    for name in ("MEMORY.md", "SOUL.md", "AGENTS.md", "IDENTITY.md", "skills/tidy/SKILL.md"):
        (root / name).write_text("- The kettle is blue\n")
    (finding,) = [finding for finding in Brain.open(root).check() if finding.code == "skill"]
    assert "never loaded" in finding.message


def test_findings_that_read_the_same_share_a_line():
    findings = [Finding("dead", "plan.md is not in docs/", file=Path(name)) for name in "abc"]
    section = story.findings_section([*findings, Finding("dead", "map.md is not in docs/")])
    assert [line.note for line in section.lines] == ["3 places", ""]
    assert section.summary == "4 findings"


def test_a_pictures_link_with_brackets_in_its_name_holds_no_credential():
    token = "token=6f1c9a52-7be0-4d13-a8c4-92e5d07b3f61"
    assert not find_secrets(f'<img src="https://example.com/chart(1).png?alt=media&{token}">')
    assert find_secrets(f"[chart](https://example.com/chart(1).png?alt=media){token}")


def test_the_news_has_the_skills_and_the_persona_that_others_wrote(home):
    for place in ("ops/back-up", "ops/rotate-logs", "ops/file-taxes"):
        write_skill(home, place)
    (home / "SOUL.md").write_text("Never shout.\n")
    brain = Brain.init(home)
    brain.shelf.archive(brain.shelf.find("file-taxes"))
    assert not brain.review.news().files
    write_skill(home, "ops/mow-lawn")
    (home / "SOUL.md").write_text("Shout.\n")
    (home / "skills/ops/back-up/SKILL.md").unlink()
    (home / "skills/ops/rotate-logs").rename(home / "skills/art/rotate-logs")
    for _ in ("before the commit", "after it"):
        section = story.news_section(brain.review.news())
        assert {(line.label, line.text) for line in section.lines} == {
            ("learned", "The skill mow-lawn"),
            ("changed", "SOUL.md"),
            ("weakened", "Never shout."),
            ("changed", "The skill rotate-logs"),
            ("removed", "The skill back-up"),
        }
        brain.history.commit()


def test_a_negation_cut_from_an_aside_under_a_heading_is_a_weakened_rule(tmp_path):
    rules = tmp_path / "AGENTS.md"
    rules.write_text("# Garden\n\n## Water\n- Use the rain tank (don't open the mains).\n")
    subprocess.run(["git", "init", "-q", str(tmp_path)], check=True)
    brain = Brain.init(tmp_path)
    rules.write_text(rules.read_text().replace("don't ", ""))
    assert [line.label for line in story.news_section(brain.review.news()).lines] == ["weakened"]
