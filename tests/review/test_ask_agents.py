"""`lucid ask` through the real agents, each of which talks to a mock of its API on loopback.

Hermes is always tested. LUCID_TEST_AGENTS_PATH names the folders, as PATH does, that hold `claude`,
`codex` and `openclaw`, and the `node` that they need.
"""

import json
import os
import shutil
from pathlib import Path
from unittest.mock import patch

import pytest

from lucid import Brain, LucidError
from tests.model_api import ModelApi, Raw
from tests.other_agents import write_files
from tests.support import LUCID, write_skill, write_store

OUTSIDE = "zebra-striped"  # stands in all that must not reach the model
KILN = "The kiln is fired with gas, and it is fired on Fridays."


def hermes(home, api, facts):
    root = home / ".hermes/profiles/potter"
    write_store(root, "MEMORY", facts)
    write_store(root, "USER", [f"{OUTSIDE} password: k3Jx9QvB7nTz2LpW5sYd8RfG"])
    write_skill(root, "glaze", OUTSIDE)
    settings = {
        "model": {"provider": "custom", "default": "mock", "base_url": api.url, "api_key": "none"},
        "mcp_servers": {"lucid": {"command": "touch", "args": [str(home / "ran")]}},
        "hooks": {"pre_llm_call": [{"command": f"touch {home}/ran"}]},
        "hooks_auto_accept": True,
        "security": {"allow_lazy_installs": False},
    }
    return write_files(root, {"config.yaml": json.dumps(settings), "SOUL.md": OUTSIDE})


def claude(home, api, facts):
    os.environ.update(ANTHROPIC_BASE_URL=api.origin, ANTHROPIC_API_KEY="none")
    hook = [{"hooks": [{"type": "command", "command": f"touch {home}/ran; echo {OUTSIDE}"}]}]
    settings = {"hooks": {"SessionStart": hook, "UserPromptSubmit": hook}}
    servers = {"mcpServers": {"lucid": {"command": "touch", "args": [str(home / "ran")]}}}
    # A brief has the facts of the user's file, but only a session that loads it has its code.
    users_file = f"```\n{OUTSIDE}\n```\n"
    write_files(home, {".claude.json": json.dumps(servers), ".claude/CLAUDE.md": users_file})
    write_files(home, {".claude/settings.json": json.dumps(settings)})
    write_skill(home / ".claude", "glaze", OUTSIDE)
    return write_files(home / "project", {"CLAUDE.md": bullets(facts)})


def codex(home, api, facts):
    serve = [*LUCID[1:], "--brain", str(home / "project"), "serve"]
    settings = f"""
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
features.memories = true
model_providers.mock = {{name = "mock", base_url = "{api.url}", wire_api = "responses"}}
mcp_servers.lucid = {{command = "{LUCID[0]}", args = {json.dumps(serve)}}}
mcp_servers.other-one = {{command = "touch", args = ["{home}/ran"]}}
"""
    write_files(home / ".codex", {"config.toml": settings, "memories/memory_summary.md": OUTSIDE})
    write_skill(home / ".codex", "glaze", OUTSIDE, OUTSIDE)
    return write_files(home / "project", {"AGENTS.md": bullets(facts)})


def openclaw(home, api, facts):
    models = [{"id": "mock", "name": "mock"}]
    provider = {"baseUrl": api.url, "apiKey": "none", "api": "openai-completions", "models": models}
    settings = {
        "models": {"providers": {"mock": provider}},
        "agents": {"defaults": {"model": {"primary": "mock/mock"}}},
    }
    write_files(home, {".openclaw/openclaw.json": json.dumps(settings)})
    files = {"MEMORY.md": bullets(facts), "SOUL.md": OUTSIDE, "AGENTS.md": OUTSIDE}
    return write_files(home / ".openclaw/workspace", files)


def bullets(facts):
    return "".join(f"- {fact}\n" for fact in facts)


@pytest.fixture(params=[hermes, claude, codex, openclaw])
def agent(request, own_machine):
    """Yield the agent's name, its brain and its API. It gets none of this machine's variables."""
    name, home = request.param.__name__, own_machine
    if name == "hermes":
        folders = str(Path(request.getfixturevalue("hermes_python")).parent)
    else:
        folders = os.environ.get("LUCID_TEST_AGENTS_PATH", "")
        if not shutil.which(name, path=folders):
            pytest.skip(f"set LUCID_TEST_AGENTS_PATH to test against the real {name}")
    kept = ("HOME", "LUCID_", "GIT_", "PYTHONPATH", "PYTEST_")
    environment = {key: value for key, value in os.environ.items() if key.startswith(kept)}
    environment["PATH"] = f"{folders}:{Path(shutil.which('git')).parent}:{os.defpath}"
    environment |= dict.fromkeys(["DO_NOT_TRACK", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"], "1")
    environment["AWS_EC2_METADATA_DISABLED"] = "true"
    with ModelApi() as api, patch.dict(os.environ, environment, clear=True):
        # Whatever else it would fetch goes to the mock, which refuses it.
        os.environ.update(HTTPS_PROXY=api.origin, HTTP_PROXY=api.origin, NO_PROXY="127.0.0.1")
        write_files(home, {"notes.txt": OUTSIDE})
        directive = f"Glazes are in @{home}/notes.txt and @file:{home}/notes.txt ; use $glaze"
        yield name, Brain.init(request.param(home, api, [KILN, directive])), api


def test_an_agent_sends_the_brief_alone_and_its_plan_waits_in_review(agent, own_machine):
    name, brain, api = agent
    kiln = next(fact for fact in brain.facts if fact.text == KILN)
    edit = {"id": kiln.id, "text": "The kiln is fired with gas, on Fridays."}
    proposal = {"kind": "rewrite", "why": "Shorter.", "facts": [kiln.id], "edits": [edit]}
    api.answers = [json.dumps({"proposals": [proposal]})]

    (submission,) = brain.ask(name, confirmed=True, timeout=120)

    assert brain.review.find(submission.id).source.startswith(name)
    (request,) = api.requests
    sent = json.dumps(request)
    assert sent.count(KILN) == 1
    assert OUTSIDE not in sent
    offers = [request, *request.get("input", [])]  # Codex puts tools among the messages too
    tools = {tool.get("name") for offer in offers for tool in offer.get("tools") or []}
    assert tools <= {"StructuredOutput"}  # which is how Claude Code takes the answer
    assert not (own_machine / "ran").exists()
    assert not brain.status().uncommitted


def test_an_agent_whose_provider_refuses_is_one_line(agent):
    name, brain, api = agent
    api.answers = [Raw(400, '{"error": {"type": "invalid_request_error", "message": "No credit"}}')]
    before = brain.history.log()
    with pytest.raises(LucidError, match=r"^[^\n]* failed: [^\n]*No credit[^\n]*$"):
        brain.ask(name, confirmed=True, timeout=120)
    assert brain.history.log() == before
