"""The writes of an agent that wait for review though its harness writes directly."""

import pytest

from lucid.brain import Brain
from tests.other_agents import OPENCLAW, fact_with, topic, write_files
from tests.support import git, texts

RULES = "# Rules\n\n- Run the linter before each commit.\n- Releases are cut on Mondays.\n"
SECTIONS = "Exports run at noon.\n\n**Why:** the bank closes.\n\n**How:** see the cron table."


def committed(root, files):
    root.mkdir(exist_ok=True)
    write_files(root, files)
    git(root, "init", "-q")
    git(root, "add", ".")
    git(root, "-c", "user.name=a", "-c", "user.email=a@example.invalid", "commit", "-qm", "Start")
    return root


@pytest.mark.parametrize("name", ["AGENTS.md", "CLAUDE.md"])
def test_every_write_to_a_projects_tracked_file_waits(tmp_path, name):
    brain = Brain.init(committed(tmp_path / "shop", {name: RULES, "app.py": ""}))
    agent, (first, second) = brain.agent(), brain.facts
    receipts = [
        agent.remember("Invoices are due in 30 days."),
        agent.correct(first.id, "Run the tests before each commit."),
        agent.remove(second.id),
    ]
    assert all(r.status == "waiting" and name in r.message for r in receipts)
    assert (tmp_path / "shop" / name).read_text() == RULES
    brain.review.accept(next(p for p in brain.review.waiting() if "adds" in p.title), 0)
    assert "Invoices are due" in (tmp_path / "shop" / name).read_text()


@pytest.mark.parametrize("checkout", ["shop", "worktree"])
def test_a_tracked_file_outside_the_brain_waits_too(tmp_path, make_brain, checkout):
    project = committed(tmp_path / "shop", {"AGENTS.md": RULES})
    git(project, "worktree", "add", "-q", str(tmp_path / "worktree"))
    path = tmp_path / checkout / "AGENTS.md"
    settings = f'[stores.TEAM]\npath = "{path}"\n[harnesses.default]\nstore = "TEAM"'
    assert make_brain(settings=settings).agent().remember("Tea is at four.").status == "waiting"
    assert path.read_text() == RULES


def test_a_file_that_the_project_does_not_track_is_written(tmp_path):
    root = committed(tmp_path / "shop", {"app.py": ""})
    write_files(root, {"CLAUDE.md": RULES})
    assert Brain.init(root).agent().remember("Tea is at four.").status == "saved"


def test_an_agents_own_memory_is_written_though_git_keeps_a_backup(tmp_path):
    brain = Brain.init(committed(tmp_path / "workspace", OPENCLAW))
    assert brain.agent().remember("Tea is at four.").status == "saved"


def test_one_sentence_does_not_replace_a_topic_file_unasked(tmp_path):
    index = "- [Exports](exports.md) — when they run\n"
    root = tmp_path / "memory"
    write_files(root, {"MEMORY.md": index, "exports.md": topic("exports", "project", SECTIONS)})
    brain = Brain.init(root)
    fact = fact_with(brain, "Exports run")
    assert brain.agent().correct(fact.id, "Exports run at one o'clock.").status == "waiting"
    assert texts(brain) == [SECTIONS] and brain.review.waiting()[0].suggested is None
    assert brain.agent().correct(fact.id, SECTIONS.replace("noon", "one")).status == "replaced"


def test_a_much_shorter_fact_or_skill_waits(make_brain):
    long = " ".join(f"Shelf {number} holds the glazes of that year." for number in range(6))
    brain = make_brain(MEMORY=[long])
    agent = brain.agent()
    agent.save_skill("glaze", "Find a glaze", long)
    assert agent.correct(brain.facts[0].id, "Shelf 2 is empty.").status == "waiting"
    assert agent.save_skill("glaze", "Find a glaze", "Ask.").status == "waiting"
    assert texts(brain) == [long] and long in agent.load_skill("glaze").text


@pytest.mark.parametrize("above", ["Do not:", "## Do not"])
def test_the_same_words_under_a_prohibition_are_not_known(tmp_path, above):
    write_files(tmp_path, {"AGENTS.md": f"# Rules\n\n{above}\n\n- Squash commits\n"})
    agent = Brain.init(tmp_path).agent()
    receipt = agent.remember("Squash commits")
    assert receipt.status != "known" and "Do not" in receipt.message
    assert agent.remember("Squash commits").status == "known"
