"""Runs one turn of each real agent, whose model is a mock on loopback that makes given calls."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.model_api import ModelApi, Raw
from tests.other_agents import write_files
from tests.servers.scripted_model import scripted_model

QUIET = {
    "DO_NOT_TRACK": "1",
    "DISABLE_TELEMETRY": "1",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "AWS_EC2_METADATA_DISABLED": "true",
}


def run(name, arguments, folder, origin, folders=None, **variables):
    folders = folders or os.environ.get("LUCID_TEST_AGENTS_PATH", "")
    program = shutil.which(name, path=folders)
    if not program:
        pytest.skip(f"set LUCID_TEST_AGENTS_PATH to test against the real {name}")
    # Whatever else the agent would fetch goes to the mock, which refuses it.
    proxies = {"HTTP_PROXY": origin, "HTTPS_PROXY": origin, "NO_PROXY": "127.0.0.1"}
    own = {"HOME": os.environ["HOME"], "PATH": f"{folders}:{os.defpath}"}
    done = subprocess.run(
        [program, *arguments],
        cwd=folder,
        env=own | proxies | QUIET | variables,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=180,
    )
    assert done.returncode == 0, done.stdout + done.stderr


def hermes(python, root, words, calls):
    with scripted_model(call for call in calls) as model:
        url = f"{model.url}/v1"
        settings = {
            "model": {
                "provider": "custom",
                "default": "mock",
                "base_url": url,
                "api_key": "none",
                "context_length": 200_000,
            },
            "security": {"allow_lazy_installs": False, "tirith_enabled": False},
        }
        write_files(root, {"config.yaml": json.dumps(settings)})
        folders = str(Path(python).parent)
        arguments = ["chat", "-Q", "-q", words]
        run("hermes", arguments, Path.home(), model.url, folders, HERMES_HOME=str(root))


def claude(project, words, calls):
    with scripted_model(call for call in calls) as model:
        arguments = ["-p", words, "--allowedTools", "Read,Write,Edit,Skill"]
        keys = {"ANTHROPIC_BASE_URL": model.url, "ANTHROPIC_API_KEY": "none"}
        run("claude", arguments, project, model.url, **keys)


def openclaw(words, calls):
    with scripted_model(call for call in calls) as model:
        provider = {"baseUrl": f"{model.url}/v1", "apiKey": "none", "api": "openai-completions"}
        settings = {
            "models": {"providers": {"mock": provider | {"models": [{"id": "m", "name": "m"}]}}},
            "agents": {"defaults": {"model": {"primary": "mock/m"}}},
            "update": {"checkOnStart": False},
        }
        write_files(Path.home(), {".openclaw/openclaw.json": json.dumps(settings)})
        arguments = ["agent", "--local", "--session-id", "one", "--message", words]
        run("openclaw", arguments, Path.home(), model.url)


def codex(project, words, calls):
    """Each call is an item of the Responses API."""

    def answer(number, item):
        events = [
            {"type": "response.created", "response": {"id": f"r{number}"}},
            {"type": "response.output_item.done", "item": item | {"call_id": f"call_{number}"}},
            {"type": "response.completed", "response": {"id": f"r{number}"}},
        ]
        return Raw(200, "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events))

    with ModelApi(*(answer(*call) for call in enumerate(calls)), "Done.") as api:
        settings = f"""
model = "gpt-5.5"  # one of its catalogue, so that it offers apply_patch
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
model_providers.mock = {{name = "mock", base_url = "{api.url}", wire_api = "responses"}}
"""
        write_files(Path.home(), {".codex/config.toml": settings})
        arguments = ["exec", "--skip-git-repo-check", "--sandbox", "workspace-write", words]
        run("codex", arguments, project, api.origin)
