"""One project's text reaches no other: by the archive, MCP, a stray brain or an episode."""

import json
import os

import pytest
from mcp import Client, StdioServerParameters

from lucid.brain import Brain
from lucid.harnesses.claude_code.home_folder import memory_folder
from lucid.storage.audience import can_archive
from tests.projects import make_project
from tests.servers.test_projects import run, told
from tests.support import LUCID, lucid, texts

SECRET = "The Larkspur takeover closes in June"
QUESTION = {"name": "UserPromptSubmit", "prompt": "when does the Larkspur takeover close"}


@pytest.fixture
def shop(tmp_path):
    return make_project(tmp_path / "shop", {"AGENTS.md": f"- {SECRET}\n"})


@pytest.fixture
def blog(tmp_path):
    return make_project(tmp_path / "blog", {})


@pytest.fixture
def general(make_brain, shop):
    return make_brain(MEMORY=["Likes tea"], settings=f'[stores.SHOP]\npath = "{shop}/AGENTS.md"\n')


def test_a_projects_fact_is_archived_only_by_a_person_who_was_told(general, blog):
    (fact,) = (fact for fact in general.facts if fact.store == "SHOP")
    assert not can_archive(fact, general.settings)
    refused = lucid(general.root, "move", fact.id, "--store", "ARCHIVE")
    assert refused.returncode and "other projects" in refused.stderr
    assert "Larkspur" not in told(general, blog, **QUESTION)
    assert lucid(general.root, "move", fact.id, "--store", "ARCHIVE", "--yes").returncode == 0
    assert texts(general, "ARCHIVE") == [SECRET]


def test_an_agents_memory_of_one_project_is_not_archived_for_all(make_brain, shop):
    brain = make_brain(settings=f'[stores.SHOP]\npath = "{memory_folder(shop)}"\n')
    brain.add(SECRET, "SHOP")
    assert not can_archive(brain.facts[0], brain.settings)


def test_a_projects_own_brain_still_archives(shop):
    brain = Brain.init(shop)
    assert can_archive(brain.facts[0], brain.settings)


@pytest.mark.parametrize("options", [[], ["--harness", "default"]])
async def test_the_mcp_snippet_keeps_a_projects_file_to_it(general, shop, blog, options):
    command, *arguments = [*LUCID, "--brain", str(general.root), "serve", *options]
    for folder in (shop, blog):
        server = StdioServerParameters(
            command=command, args=arguments, env=dict(os.environ), cwd=folder
        )
        async with Client(server) as client:
            text = (await client.call_tool("context", {})).content[0].text
        assert "Likes tea" in text and (SECRET in text) == (folder == shop)


def test_a_brain_in_a_projects_subfolder_is_no_fallback_in_other_projects(shop, blog, tmp_path):
    run(shop, "init", "my-brain")
    assert run(shop, "add", "The till is counted at six").returncode == 0
    (package := tmp_path / "package").mkdir()
    (package / "package.json").write_text("{}")
    for folder in (blog, package):
        done = run(folder, "list")
        assert done.returncode == 0 and "The till" not in done.stdout
        assert told(None, folder) == ""
    assert "The till" in told(None, shop)
    assert "The till" in told(Brain.open(shop / "my-brain"), blog)  # a person named it


def test_a_project_harness_keeps_its_episodes(make_brain, shop, blog):
    settings = (
        f'[stores.SHOP]\n[harnesses.shop]\nfolders = ["{shop}"]\n'
        'reads = ["SHOP", "EPISODES"]\nstore = "SHOP"\n'
    )
    brain = make_brain(settings=settings)
    with brain.session("shop") as session:
        session.user("Help me work out when the Larkspur takeover can close.")
    (episode,) = (fact for fact in brain.facts if fact.store == "EPISODES")
    assert "Larkspur" in told(brain, shop, **QUESTION)
    assert "Larkspur" not in told(brain, blog, **QUESTION)
    assert not brain.agent().recall("Larkspur takeover")
    assert not can_archive(episode, brain.settings)


def test_status_keeps_a_long_store_name_apart_from_its_count(tmp_path):
    files = {"AGENTS.md": "- Run the linter\n", "CLAUDE.local.md": "- Use port 4000\n"}
    brain = Brain.init(make_project(tmp_path / "shop", files))
    assert "CLAUDE.local.md 1 fact" in lucid(brain.root, "status").stdout


def test_an_agent_tidies_only_its_own_projects_files(general, shop, blog):
    (fact,) = (fact for fact in general.facts if fact.store == "SHOP")
    plan = json.dumps({"proposals": [{"kind": "stale", "facts": [fact.id]}]})
    for folder, is_own in ((shop, True), (blog, False)):
        general.context.project = folder
        agent = general.agent()
        assert (SECRET in agent.brief()) == is_own
        assert (agent.propose(plan)[0].status == "waiting") == is_own
        assert bool(agent.list_proposals()) == is_own
