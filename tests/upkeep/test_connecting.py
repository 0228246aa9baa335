import json
import os
import pty
import subprocess
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from skills_ref import validate

from lucid.harnesses.claude_code import config_edits as claude_edits
from lucid.harnesses.connection import ConnectRequest
from lucid.harnesses.hermes import config_edits as hermes_edits
from lucid.harnesses.registry import adapter_named
from lucid.model import LucidError
from tests.hermes_homes import hermes_home
from tests.support import CREDENTIAL, LUCID, hermes, lucid

SERVER = {"command": "/my tools/lucid", "args": ["--brain", "/脑 #1: 🙂", "serve"]}
HOOK = {"type": "command", "command": "'/my tools/lucid' --brain /b hook"}
SETTINGS = """{
    "permissions": {"allow": ["Bash(ls)"]},
    "hooks": {
        "SessionStart": [{"hooks": [{"type": "command", "command": "echo lucid hook"}]}]
    },
    "env": {"NAME": "Zo\\u00eb", "N": 1.50}
}
"""


def connection_of(agent, brain, extract=False):
    request = ConnectRequest(brain.root, agent in brain.settings.agents, extract=extract)
    return adapter_named(agent).connect(request)


@pytest.fixture
def settings():
    path = Path.home() / ".claude" / "settings.json"
    path.parent.mkdir()
    path.write_text(SETTINGS)
    return path


def test_without_a_terminal_the_change_is_shown_and_needs_yes(make_brain, settings):
    done = lucid(make_brain().root, "connect", "claude-code")
    assert (done.returncode, settings.read_text()) == (1, SETTINGS)
    assert "UserPromptSubmit" in done.stdout
    assert "--yes" in done.stderr


@pytest.mark.parametrize("reply", ["y", "n"])
def test_on_a_terminal_it_asks(make_brain, settings, reply):
    ours, theirs = pty.openpty()
    os.write(ours, f"{reply}\n".encode())
    command = [*LUCID, "--brain", make_brain().root, "connect", "claude-code"]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs):
        os.close(theirs)
        shown = b""
        while b"[y/N]" not in shown:
            shown += os.read(ours, 4096)
    os.close(ours)
    assert (settings.read_text() != SETTINGS) == (reply == "y")


def test_the_installed_hook_runs_and_undo_restores_every_byte(make_brain, settings):
    brain = make_brain("my brain's", MEMORY=["Uses zsh"])
    assert lucid(brain.root, "connect", "claude-code", "--extract", "--yes").returncode == 0
    hooks = json.loads(settings.read_text())["hooks"]
    assert list(hooks) == ["SessionStart", "UserPromptSubmit", "SessionEnd"]
    done = subprocess.run(
        hooks["SessionStart"][1]["hooks"][0]["command"],
        shell=True,
        input=b'{"hook_event_name": "SessionStart"}',
        capture_output=True,
    )
    assert b"Uses zsh" in done.stdout
    assert "lucid" in json.loads((Path.home() / ".claude.json").read_text())["mcpServers"]
    assert "already" in lucid(brain.root, "connect", "claude-code", "--extract").stderr
    assert lucid(brain.root / "gone", "connect", "claude-code", "--undo", "--yes").returncode == 0
    assert settings.read_text() == SETTINGS
    assert json.loads((Path.home() / ".claude.json").read_text()) == {}


def test_connecting_again_replaces_lucids_hooks_and_keeps_a_link(make_brain, settings, tmp_path):
    settings.rename(tmp_path / "dotfile")
    settings.symlink_to(tmp_path / "dotfile")
    for brain, extract in ((make_brain("first"), True), (make_brain("second"), False)):
        for edit in connection_of("claude-code", brain, extract=extract).edits:
            edit.apply()
    text = settings.read_text()
    assert (text.count("/second"), "/first" in text, "SessionEnd" in text) == (2, False, False)
    assert settings.is_symlink()


@pytest.mark.parametrize("text", ["{", "[]", '{"hooks": 1}', '{"hooks": {"SessionStart": 1}}'])
def test_settings_that_make_no_sense_are_named_and_left(make_brain, settings, text):
    settings.write_text(text)
    with pytest.raises(LucidError, match=r"settings\.json is not"):
        connection_of("claude-code", make_brain())


values = st.recursive(
    st.none() | st.integers() | st.text(max_size=6),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3)
    ),
    max_leaves=6,
)


@given(
    st.dictionaries(st.text(max_size=4), values, max_size=3),
    st.dictionaries(st.sampled_from(["Stop", "SessionStart"]), st.lists(values, min_size=1)),
    st.sampled_from([None, 0, 2, "\t"]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_any_json_comes_back_byte_for_byte(document, hooks, indent, newline):
    document = {"hooks": hooks, **document} if hooks else document
    text = json.dumps(document, indent=indent).replace("\n", newline)
    connected = claude_edits.with_hooks(text, Path(), {"SessionStart": HOOK})
    groups = [*hooks.get("SessionStart", []), {"hooks": [HOOK]}]
    assert json.loads(connected) == {**document, "hooks": {**hooks, "SessionStart": groups}}
    assert claude_edits.with_hooks(connected, Path(), {}) == text


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "text",
    [
        "",
        "# only a comment",
        "# 模型 🙂\nmodel: x  # why\n\n# mcp_servers:\n#   old: {}\n",
        "model: x",
        "---\n  model: x\n  soul: |\n    Be kind.\n",
        "mcp_servers:\nmodel: x\n",
        "mcp_servers:  # none yet\n  # time: {}\nmodel: x\n",
        "model: x\nmcp_servers:",
        "mcp_servers: {}  # none yet\n",
        "mcp_servers: {time: {command: t}}\n",
        '{"mcp_servers": {"time": {"command": "t"}}}',
        "mcp_servers:\n    # clock\n    time:\n      args:\n      - a  # why\n\n# next\nb: 1\n",
    ],
)
def test_any_yaml_keeps_its_comments_and_comes_back_byte_for_byte(text, newline):
    text = text.replace("\n", newline)
    connected, before = hermes_edits.with_server(text, Path(), SERVER), yaml.safe_load(text) or {}
    servers = {**(before.get("mcp_servers") or {}), "lucid": SERVER}
    assert yaml.safe_load(connected) == {**before, "mcp_servers": servers}
    assert hermes_edits.with_server(connected, Path(), SERVER) == connected
    assert hermes_edits.with_server(connected, Path(), None) == text


@pytest.mark.parametrize("text", ["mcp_servers: null  # why\n", "mcp_servers: []\n", "{}\n"])
def test_other_ways_to_say_no_servers_are_connected_too(text):
    connected = hermes_edits.with_server(text, Path(), SERVER)
    assert yaml.safe_load(connected) == {"mcp_servers": {"lucid": SERVER}}


def test_an_entry_that_hermes_has_rewritten_is_updated_and_removed():
    servers = {"lucid": {**SERVER, "args": ["old"], "timeout": 5}, "time": {"command": "t"}}
    text = yaml.safe_dump({"mcp_servers": servers}) + "# the end\n"
    updated = hermes_edits.with_server(text, Path(), SERVER)
    assert yaml.safe_load(updated)["mcp_servers"]["lucid"] == {**SERVER, "timeout": 5}
    left = "mcp_servers:\n  time:\n    command: t\n# the end\n"
    assert hermes_edits.with_server(text, Path(), None) == left


def test_yaml_that_an_edit_would_change_elsewhere_is_left_to_the_user():
    with pytest.raises(LucidError, match="by hand"):
        hermes_edits.with_server("a: &s\n  time: {}\nmcp_servers: *s\n", Path(), SERVER)


def test_the_real_hermes_finds_the_server_and_the_diff_shows_no_key(hermes_python, tmp_path):
    config = f"# mine\napi_key: {CREDENTIAL}\n"
    brain = hermes_home(tmp_path / "home", config)
    (brain.root / "config.yaml").chmod(0o600)
    done = lucid(brain.root, "connect", "hermes", "--yes")
    assert "+  lucid:" in done.stdout
    assert CREDENTIAL not in done.stdout
    assert (brain.root / "config.yaml").stat().st_mode & 0o777 == 0o600
    code = "from tools.mcp_tool import _load_mcp_config as c; print(*c()['lucid']['args'][-3:])"
    assert hermes(hermes_python, brain.root, code) == "serve --harness hermes\n"
    lucid(brain.root, "connect", "hermes", "--undo", "--yes")
    assert (brain.root / "config.yaml").read_text() == config


def test_a_file_that_changed_after_it_was_shown_is_not_overwritten(tmp_path):
    edit = connection_of("hermes", hermes_home(tmp_path)).edits[0]
    edit.path.write_text("model: newer\n")
    with pytest.raises(LucidError, match="changed since"):
        edit.apply()
    assert edit.path.read_text() == "model: newer\n"


def test_any_other_client_gets_a_snippet(make_brain):
    root = make_brain().root
    server = json.loads(lucid(root, "connect", "other").stdout)["mcpServers"]["lucid"]
    assert server["args"][-5:] == ["--brain", str(root), "serve", "--harness", "default"]
    assert "unknown harness" in lucid(root, "connect", "other", "--harness", "nobody").stderr


def test_hermes_is_connected_once_its_own_client_gets_the_tools(hermes_python, tmp_path):
    root = hermes_home(tmp_path / "home").root
    env = {"LUCID_HERMES_PYTHON": hermes_python}
    assert "Connected hermes" in lucid(root, "connect", "hermes", "--yes", env=env).stderr
    with (root / "config.yaml").open("a") as config:
        config.write("    enabled: false\n")
    done = lucid(root, "connect", "hermes", env=env)
    assert done.returncode == 1 and "Hermes takes no tools" in done.stderr


def test_a_hermes_with_no_mcp_client_is_not_connected(hermes_python, tmp_path):
    """The real Hermes runs, in an environment that has all of its packages but `mcp`."""
    environment = tmp_path / "plain"
    subprocess.run([hermes_python, "-m", "venv", "--without-pip", environment], check=True)
    (packages,) = environment.glob("lib/*/site-packages")
    for package in Path(hermes_python).parents[1].glob("lib/*/site-packages/*"):
        if package.name.partition("-")[0] != "mcp":
            (packages / package.name).symlink_to(package)
    root = hermes_home(tmp_path / "home").root
    env = {"LUCID_HERMES_PYTHON": str(environment / "bin/python")}
    done = lucid(root, "connect", "hermes", "--yes", env=env)
    assert done.returncode == 1 and "install hermes-agent[mcp]" in done.stderr
    assert (root / "config.yaml").read_text() == "model: none\n"


def test_a_hermes_that_cannot_be_tried_is_not_called_connected(tmp_path):
    root = hermes_home(tmp_path / "home").root
    done = lucid(root, "connect", "hermes", "--yes")
    assert "was not tried" in done.stderr and "Connected" not in done.stderr
    assert hermes_edits.is_connected(root)


def test_a_hook_that_cannot_load_the_brain_is_not_installed(make_brain, settings):
    brain = make_brain()
    connection = connection_of("claude-code", brain)
    (brain.root / "lucid.toml").write_text("[stores")
    with pytest.raises(LucidError, match=r"the hook fails: .*lucid\.toml"):
        connection.apply()
    assert settings.read_text() == SETTINGS


def test_settings_that_switch_hooks_off_are_named(make_brain, settings):
    settings.write_text('{"disableAllHooks": true}')
    with pytest.raises(LucidError, match="disableAllHooks"):
        connection_of("claude-code", make_brain()).apply()


def test_a_server_that_does_not_start_is_named_with_its_cause(make_brain, settings):
    entry = {"command": "old", "env": {"PYTHONHOME": str(Path.home())}}
    (Path.home() / ".claude.json").write_text(json.dumps({"mcpServers": {"lucid": entry}}))
    with pytest.raises(LucidError, match=r"the MCP server does not answer: ."):
        connection_of("claude-code", make_brain()).apply()
    assert settings.read_text() == SETTINGS


@pytest.mark.parametrize("agent", ["claude-code", "hermes"])
def test_the_skill_is_valid_and_undo_removes_it_only_if_unchanged(agent, settings, tmp_path):
    brain = hermes_home(tmp_path / "home")
    folder = (brain.root if agent == "hermes" else settings.parent) / "skills" / "lucid-tidy"
    adapter = adapter_named(agent)

    def apply(connection):
        for edit in connection.edits:
            edit.apply()

    apply(connection_of(agent, brain))
    assert validate(folder) == []
    apply(adapter.disconnect(brain.root))
    assert not folder.exists()
    apply(connection_of(agent, brain))
    mine = (folder / "SKILL.md").read_text() + "6. Be brief.\n"
    (folder / "SKILL.md").write_text(mine)
    apply(connection_of(agent, brain))
    apply(adapter.disconnect(brain.root))
    assert (folder / "SKILL.md").read_text() == mine


@pytest.mark.parametrize("option", ["--recall-only", "--no-skill"])
@pytest.mark.parametrize("agent", ["claude-code", "hermes"])
def test_the_skill_can_be_left_out_and_recall_can_stand_alone(agent, option, tmp_path):
    shown = lucid(hermes_home(tmp_path / "home").root, "connect", agent, option).stdout
    assert '"serve"' in shown and "lucid-tidy" not in shown
    assert ('"--tools"' in shown) == (option == "--recall-only")


def test_the_users_own_filter_of_tools_stays():
    text = yaml.safe_dump({"mcp_servers": {"lucid": {**SERVER, "tools": {"exclude": ["remove"]}}}})
    updated = hermes_edits.with_server(text, Path(), {**SERVER, "tools": {"prompts": False}})
    tools = yaml.safe_load(updated)["mcp_servers"]["lucid"]["tools"]
    assert tools == {"prompts": False, "exclude": ["remove"]}
