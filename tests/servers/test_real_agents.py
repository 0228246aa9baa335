"""The real agents, once connected, use Lucid's skill and tools. Only their model is scripted."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.hermes_homes import hermes_home
from tests.servers.scripted_model import scripted_model
from tests.servers.test_tidying import SHORT, WORDY, plan, rewrite
from tests.support import lucid, texts

FILLER = [f"Shelf {n} holds {'tall jars and flat dishes, ' * 20}row {n}." for n in range(30)]
HERMES_CONFIG = """\
model:
  default: mock
  provider: custom
  base_url: {url}/v1
  api_key: none
  context_length: 200000
security: {{tirith_enabled: false, allow_lazy_installs: false}}
memory: {{memory_char_limit: 30000}}
"""


def tidying(*open_skill):
    """Play the skill: the fact to rewrite is on the brief's last page."""
    yield open_skill
    page = yield "mcp__lucid__brief", {"target": 65}
    while cursor := re.search(r"with cursor \W+(\w+-\d+)", page):
        page = yield "mcp__lucid__more", {"cursor": cursor[1]}
    fact_id = re.findall(r"id\W+([0-9a-f]{12})", page)[-1]
    yield "mcp__lucid__list_proposals", {}
    yield "mcp__lucid__propose", {"plan": plan(rewrite(fact_id, SHORT))}


def run(command, folder, env):
    done = subprocess.run(
        command, cwd=folder, env=env, stdin=subprocess.DEVNULL, capture_output=True, timeout=180
    )
    assert done.returncode == 0, done.stdout + done.stderr


def say_to_hermes(python, home, model, words):
    command = [Path(python).with_name("hermes"), "chat", "-Q", "-q", words]
    run(command, Path.home(), model.environment() | {"HERMES_HOME": str(home)})


def check_tidied(brain, model, source):
    first, last = json.dumps(model.requests[0]), json.dumps(model.requests[-1]["messages"])
    assert "Use when asked to tidy, clean up or make room in memory." in first
    assert "You propose, and the user decides." in last
    assert "[Page 2 of 2: the end.]" in last and "1 of 1 proposal put in Review" in last
    (proposal,) = brain.review.waiting()
    assert (proposal.source, proposal.entries[0].text) == (source, WORDY)
    assert texts(brain) == [*FILLER, WORDY]


def test_hermes_fills_review_when_told_to_tidy(hermes_python, tmp_path):
    with scripted_model(tidying("skill_view", {"name": "lucid-tidy"})) as model:
        config = HERMES_CONFIG.format(url=model.url)
        brain = hermes_home(tmp_path / "home", config, MEMORY=[*FILLER, WORDY])
        assert lucid(brain.root, "connect", "hermes", "--yes").returncode == 0
        say_to_hermes(hermes_python, brain.root, model, "tidy your memory")
    check_tidied(brain, model, "hermes")


def test_hermes_recalls_from_the_archive_with_two_small_tools(hermes_python, tmp_path):
    script = (call for call in [("mcp__lucid__recall", {"query": "kiln"})])
    with scripted_model(script) as model:
        config = HERMES_CONFIG.format(url=model.url)
        brain = hermes_home(tmp_path / "home", config, MEMORY=["Likes tea."], ARCHIVE=[SHORT])
        assert lucid(brain.root, "connect", "hermes", "--recall-only", "--yes").returncode == 0
        say_to_hermes(hermes_python, brain.root, model, "How hot is the kiln?")
    tools = [tool for tool in model.requests[0]["tools"] if "lucid" in tool["function"]["name"]]
    assert len(tools) == 2 and len(json.dumps(tools)) < 1_000
    assert SHORT in model.requests[-1]["messages"][-1]["content"]


def test_claude_code_fills_review_when_told_to_tidy(make_brain):
    program = shutil.which("claude", path=os.environ.get("LUCID_TEST_AGENTS_PATH", ""))
    if not program:
        pytest.skip("set LUCID_TEST_AGENTS_PATH to test against the real Claude Code")
    brain = make_brain(MEMORY=[*FILLER, WORDY])
    assert lucid(brain.root, "connect", "claude-code", "--yes").returncode == 0
    with scripted_model(tidying("Skill", {"skill": "lucid-tidy"})) as model:
        env = model.environment() | {
            "ANTHROPIC_BASE_URL": model.url,
            "ANTHROPIC_API_KEY": "none",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_TELEMETRY": "1",
        }
        command = [program, "-p", "tidy your memory", "--allowedTools", "mcp__lucid,Skill"]
        run(command, Path.home(), env)
    check_tidied(brain, model, "default")
