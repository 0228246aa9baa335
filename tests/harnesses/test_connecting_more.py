"""`lucid connect` for one project, for Codex and for OpenClaw."""

import json
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lucid.harnesses import json_edit
from lucid.harnesses.codex import config_edits as codex
from lucid.harnesses.connection import ConnectRequest
from lucid.harnesses.registry import adapter_named
from lucid.model import LucidError
from lucid.storage.json5 import load_json5
from tests.other_agents import write_files
from tests.support import git

SERVER = {"command": "/bin/lucid", "args": ["--brain", '/a "b"/é', "serve"]}
KEYS = ["mcp", "servers", "lucid"]
gaps = st.sampled_from(["", " ", "\n  ", " // a, } 'b\n  ", " /* c: { */ ", "\r\n\t"])


@st.composite
def json5_objects(draw, keys=("mcp", "servers", "other")):
    """Return an object that is not empty, in which each of `keys` may hold the next."""
    members = draw(st.sampled_from([["a: 'x // }'"], ['"b": [1, {c: 2,},]', "d:+.5"]]))
    if keys and draw(st.booleans()):
        members = draw(st.permutations([*members, f"{keys[0]}: {draw(json5_objects(keys[1:]))}"]))
    inside = ",".join(draw(gaps) + member for member in members)
    return "{" + inside + draw(st.sampled_from(["", ","])) + draw(gaps) + "}"


@given(json5_objects())
def test_json5_gains_the_server_and_gets_every_byte_back(text):
    connected = json_edit.with_value(text, Path(), KEYS, SERVER, is_json5=True)
    expected = load_json5(text)
    expected.setdefault("mcp", {}).setdefault("servers", {})["lucid"] = SERVER
    assert load_json5(connected) == expected
    assert json_edit.with_value(connected, Path(), KEYS, None, is_json5=True) == text


def test_comments_around_the_server_outlive_it():
    text = "{mcp: {servers: {\n // mine\n lucid: {command: 'x'}, // why\n b: {}}}}"
    left = json_edit.with_value(text, Path(), KEYS, None, is_json5=True)
    assert load_json5(left) == {"mcp": {"servers": {"b": {}}}}
    assert "// mine" in left and "// why" in left


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("text", ["", 'a = "x" # b', "# c\n\n[mcp_servers.d]\nargs = [\n'e']\n\n"])
def test_toml_gains_the_server_and_gets_every_byte_back(text, newline):
    text = text.replace("\n", newline)
    connected = codex.with_server(text, Path(), SERVER)
    assert connected.startswith(text)
    assert tomllib.loads(connected)["mcp_servers"]["lucid"] == SERVER
    assert codex.with_server(connected, Path(), None) == text


def test_toml_keeps_what_was_added_to_the_server_and_after_it():
    added = '[mcp_servers.lucid.env]\nA = "b"\n\n# trust\n[projects."/a"]\nb = 1\n'
    text = codex.with_server("", Path(), SERVER) + added
    changed = codex.with_server(text, Path(), SERVER | {"args": []})
    assert tomllib.loads(changed)["mcp_servers"]["lucid"]["env"] == {"A": "b"}
    assert codex.with_server(changed, Path(), None) == '\n# trust\n[projects."/a"]\nb = 1\n'


def test_toml_that_cannot_take_a_table_is_refused():
    with pytest.raises(LucidError, match="write each server as a table"):
        codex.with_server("mcp_servers = {a = {command = 'b'}}", Path(), SERVER)


@pytest.fixture
def shop(own_machine):
    shop = write_files(own_machine / "shop", {"AGENTS.md": "- Use tabs\n"})
    git(shop, "init")
    git(shop, "add", ".")
    return shop


def write(connection):
    for edit in connection.edits:
        edit.apply()


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("agent", ["claude-code", "codex"])
def test_one_project_is_connected_with_nothing_for_git_to_add(own_machine, shop, agent):
    projects = {"projects": {str(shop): {"allowedTools": [], "mcpServers": {}}}}
    write_files(own_machine, {".claude.json": json.dumps(projects, indent=2)})
    before, status = files_in(own_machine), git(shop, "status", "--porcelain")
    adapter = adapter_named(agent)

    write(adapter.connect(ConnectRequest(own_machine / "brain", project=shop)))
    changed = {path for path, data in files_in(own_machine).items() if before.get(path) != data}
    assert {path.name for path in changed if not path.is_relative_to(shop)} <= {".claude.json"}
    assert len(changed) >= 3 and git(shop, "status", "--porcelain") == status

    write(adapter.disconnect_project(shop))
    assert files_in(own_machine) == before


@pytest.mark.parametrize(
    ("agent", "file", "text"),
    [("claude-code", ".claude/settings.local.json", "{}"), ("codex", ".codex/config.toml", "")],
)
def test_a_tracked_file_gets_no_path_of_this_machine(own_machine, shop, agent, file, text):
    git(write_files(shop, {file: text}), "add", "-f", file)
    with pytest.raises(LucidError, match="your team"):
        adapter_named(agent).connect(ConnectRequest(own_machine / "brain", project=shop))


def test_codexs_shared_file_can_name_the_projects_own_brain(own_machine, shop):
    git(write_files(shop, {".codex/config.toml": "a = 1\n"}), "add", ".")
    request = ConnectRequest(own_machine / "brain", project=shop, is_projects_brain=True)
    write(adapter_named("codex").connect(request))
    server = tomllib.loads((shop / ".codex/config.toml").read_text())["mcp_servers"]["lucid"]
    assert (server["command"], server["args"]) == ("lucid", ["--brain", ".", "serve"])


def test_openclaw_is_connected_in_the_settings_of_its_workspaces_profile(own_machine):
    settings = {".openclaw-work/openclaw.json": "\ufeff{\r\n  agents: {}, // mine\r\n}\r\n"}
    workspace = write_files(own_machine, settings) / ".openclaw-work/workspace"
    before, adapter = files_in(own_machine), adapter_named("openclaw")
    connection = adapter.connect(ConnectRequest(workspace, in_use=True))
    write(connection)
    assert "group chat" in connection.caution
    assert load_json5(connection.edits[0].text)["mcp"]["servers"]["lucid"]["args"][-1] == "openclaw"
    write(adapter.disconnect(workspace))
    assert files_in(own_machine) == before
