"""An agent's local or user file reaches no other agent or model, unless `reads` names it."""

import json

import pytest

from lucid.brain import Brain
from lucid.storage.audience import can_archive
from tests.model_api import ModelApi, Raw
from tests.other_agents import write_files
from tests.projects import make_project
from tests.servers.test_projects import run, told

TEAM, OWN = "Invoices go out on Fridays", "My sandbox is called heron"


def given_to(brain, harness):
    """Return all that the harness's MCP tools show."""
    agent = brain.agent(harness)
    found = [fact.text for fact in agent.recall("sandbox heron invoices")]
    return "\n".join([agent.context().text, agent.brief(), *found])


def sent_to_a_url(folder):
    with ModelApi(Raw(400, '{"error": {"message": "That is all"}}')) as api:
        run(folder, "ask", f"{api.origin}/v1", "--model", "mock", "--yes")
    return json.dumps(api.requests[0])


def test_a_declared_local_file_goes_only_to_its_own_agent(tmp_path):
    files = {"AGENTS.md": f"- {TEAM}\n", "CLAUDE.local.md": f"- {OWN}\n"}
    shop = make_project(tmp_path / "shop", files)
    served = Brain(Brain.init(shop).root)
    assert "CLAUDE-LOCAL" in served.settings.stores
    for shown in (given_to(served, "default"), given_to(served, "codex"), sent_to_a_url(shop)):
        assert TEAM in shown and OWN not in shown
    assert OWN in given_to(served, "claude-code")
    (own,) = (fact for fact in served.facts if fact.text == OWN)
    assert not can_archive(own, served.settings)


def test_another_agent_does_not_write_in_a_local_file_that_is_the_first_store(tmp_path):
    shop = write_files(make_project(tmp_path / "shop", {}), {"CLAUDE.local.md": f"- {OWN}\n"})
    served = Brain(Brain.init(shop).root)
    assert served.agent("default").remember(TEAM).status == "saved"
    assert (shop / "CLAUDE.local.md").read_text() == f"- {OWN}\n"
    assert TEAM in given_to(served, "default") and OWN not in given_to(served, "default")


@pytest.mark.parametrize("path", [".claude/CLAUDE.md", ".claude/rules/a/b.md", ".codex/AGENTS.md"])
def test_a_users_file_goes_to_a_harness_only_by_name(make_brain, own_machine, path):
    write_files(own_machine, {path: f"- {OWN}\n"})
    settings = f'[stores.OWN]\npath = "~/{path}"\n[harnesses.bot]\nreads = ["MEMORY", "OWN"]\n'
    brain = make_brain(MEMORY=[TEAM], settings=settings)
    assert TEAM in given_to(brain, "default") and OWN not in given_to(brain, "default")
    assert OWN in given_to(brain, "bot")


@pytest.mark.parametrize(("path", "is_sent"), [(".claude/CLAUDE.md", 1), (".codex/AGENTS.md", 0)])
def test_the_hook_repeats_only_its_own_agents_rules(make_brain, own_machine, path, is_sent):
    write_files(own_machine, {path: f"- {TEAM}\n"})
    brain = make_brain(settings=f'[stores.OWN]\npath = "~/{path}"\n')
    brain.add(OWN, "OWN", kind="constraint")
    assert told(brain, own_machine, name="UserPromptSubmit", prompt="hello").count(OWN) == is_sent


@pytest.mark.parametrize(
    "files",
    [
        {"shop/CLAUDE.md": f"- {TEAM}\n\n@CLAUDE.local.md\n", "shop/CLAUDE.local.md": f"- {OWN}\n"},
        {"shop/CLAUDE.md": f"- {TEAM}\n", "CLAUDE.md": f"- {OWN}\n"},
    ],
    ids=["imported by the team's file", "above the project"],
)
def test_a_found_file_that_the_team_lacks_goes_to_no_url(tmp_path, files):
    shop = make_project(tmp_path / "work/shop", {})
    write_files(shop.parent, files)
    sent = sent_to_a_url(shop)
    assert TEAM in sent and OWN not in sent
