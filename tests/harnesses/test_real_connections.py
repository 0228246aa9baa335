"""Once connected, a real agent offers its model Lucid's tools. It talks to a mock on loopback."""

import json
import os
import subprocess

import pytest

from scripts.previews.agents import AGENTS
from tests.model_api import ModelApi, Raw, tool_call
from tests.other_agents import write_files
from tests.support import LUCID, git

CASES = [
    ("claude-code", ["--project"], "CLAUDE.md", "mcp__lucid__recall"),
    ("codex", ["--project"], "AGENTS.md", "mcp__lucid"),
    ("codex", [], "AGENTS.md", "mcp__lucid"),
    ("openclaw", [], "MEMORY.md", "lucid__recall"),
]


@pytest.mark.parametrize(("name", "options", "file", "tool"), CASES)
def test_a_connected_agent_lists_the_tools(own_machine, name, options, file, tool):
    agent, home = AGENTS[name], own_machine
    if not agent.is_installed():
        pytest.skip(f"set LUCID_TEST_AGENTS_PATH to test against the real {agent.command[0]}")
    folder = home / (".openclaw/workspace" if name == "openclaw" else "shop")
    git(write_files(folder, {file: "- Use tabs\n", "src/a.txt": ""}), "init")
    # These settings make each agent wait for the server, and name all its tools at once.
    trust = f'model = "mock"\n[projects."{folder}"]\ntrust_level = "trusted"\n'
    searchless = "{ // mine\n tools: {toolSearch: false}}"
    write_files(home, {".codex/config.toml": trust, ".openclaw/openclaw.json": searchless})
    waiting = ["--config=mcp_servers.lucid.required=true"] if name == "codex" else []
    kept = ("HOME", "LUCID_", "GIT_", "XDG_", "PYTHONPATH")
    environment = {key: value for key, value in os.environ.items() if key.startswith(kept)}
    environment |= dict.fromkeys(["DO_NOT_TRACK", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"], "1")
    environment |= {"MCP_CONNECTION_NONBLOCKING": "false", "MCP_CONNECT_TIMEOUT_MS": "60000"}
    environment["XDG_DATA_HOME"] = str(home / "data")  # Codex passes it on only if it is told to
    environment["AWS_EC2_METADATA_DISABLED"] = "true"
    environment["PATH"] = f"{agent.search_path()}:{os.environ['PATH']}"

    def run(*command, cwd=folder):
        return subprocess.run(
            command, cwd=cwd, env=environment, input="", capture_output=True, text=True, timeout=300
        )

    calls = [tool_call("mcp__lucid", "context")] if name == "codex" else []
    with ModelApi(*calls, Raw(400, '{"error": {"message": "That is all"}}')) as api:
        # Whatever else it would fetch goes to the mock, which refuses it.
        environment |= {"HTTPS_PROXY": api.origin, "HTTP_PROXY": api.origin}
        environment |= {"NO_PROXY": "127.0.0.1", **agent.point_at(api, home)}
        done = run(*LUCID, "connect", name, *options, "--yes")
        assert done.returncode == 0, done.stderr
        run(*agent.command, *waiting, cwd=folder / "src")
    assert tool in json.dumps(api.requests[0])
    if calls:
        assert "Use tabs" in json.dumps(api.requests[1]["input"][-1]["output"])
