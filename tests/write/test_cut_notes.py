"""A write that a harness will block or cut says so at once."""

import pytest

from lucid.brain import Brain
from tests.hermes_homes import hermes_home
from tests.other_agents import OPENCLAW, adopted, topic
from tests.support import lucid

NEW = "The spare key hangs behind the kiln."


def bullets(count):
    return "".join(f"- Crate {n} holds {'clay, ' * 14}and sand\n" for n in range(count))


def full_index(count):
    files = {f"n{n}.md": topic(f"n{n}", "project", f"Crate {n}.") for n in range(count)}
    return files | {"MEMORY.md": "".join(f"- [{name}]({name}) — a crate\n" for name in files)}


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (full_index(200), "Claude Code stops"),
        ({"AGENTS.md": bullets(320)}, "Codex stops"),
        (OPENCLAW | {"MEMORY.md": bullets(220)}, "OpenClaw has room"),
    ],
    ids=["claude-code", "codex", "openclaw"],
)
def test_a_write_past_a_harnesss_cap_says_so(tmp_path, files, cause):
    brain = adopted(tmp_path / "memory", files)
    assert cause in " ".join(brain.edits.add(NEW * 4)[1].notes)
    assert cause in brain.agent().remember("Tea is served at four, in the yard. " * 4).message


def test_a_write_within_the_caps_says_nothing(tmp_path):
    assert adopted(tmp_path / "memory", full_index(199)).edits.add(NEW)[1].notes == ()


def test_a_write_that_a_budget_cuts_says_so_and_names_no_other_harness(make_brain):
    brain = make_brain(MEMORY=["Tea is at four."], settings="[harnesses.pager]\nbudget = 40")
    own = brain.agent("pager").remember(NEW)
    assert f"pager has a budget of 40 characters, which cuts fact {own.id}" in own.message
    other = brain.agent().remember("The van is due for its service in May.")
    assert "budget of 40" in other.message and "pager" not in other.message
    assert "pager has a budget" in lucid(brain.root, "add", "Clay comes on the first day.").stderr


def test_a_write_that_pushes_another_fact_out_says_so_once(make_brain):
    brain = make_brain(MEMORY=["Tea.", "Clay."], settings="[harnesses.pager]\nbudget = 30")
    first = brain.facts[0]
    assert "cuts 1 other fact" in brain.edits.edit(first.id, "Tea is at four.").notes[0]
    assert brain.edits.edit(first.id, "Tea is at five.").notes == ()


def test_a_write_that_hermes_blocks_says_so(tmp_path, hermes_python, monkeypatch):
    monkeypatch.setenv("LUCID_HERMES_PYTHON", hermes_python)
    brain = Brain.open(hermes_home(tmp_path / "home", MEMORY=["Uses zsh"]).root)
    fact, outcome = brain.edits.add("The deploy key is listed in ~/.ssh/authorized_keys")
    assert f"Hermes will not see fact {fact.id}" in outcome.notes[0]
    assert "scanner blocks" in brain.agent().remember("Backups skip ~/.ssh on purpose").message
    assert "scanner" not in brain.agent().remember(NEW).message
