import sys
from pathlib import Path

import pytest

from lucid.harnesses.hermes import scanner
from lucid.harnesses.hermes.layout import scan
from lucid.harnesses.hermes.scanner import hermes_python as find_python
from tests.hermes_homes import hermes_home


@pytest.fixture
def brain(tmp_path):
    return hermes_home(tmp_path / "home", MEMORY=["Uses zsh"], USER=["Keys are under ~/.ssh"])


def program(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)
    return str(path)


def files_of(root):
    return {p: p.read_bytes() for p in root.rglob("*") if p.is_file() and "local" not in p.parts}


def test_the_real_scanner_names_blocked_facts_and_the_home_is_untouched(
    brain, hermes_python, monkeypatch
):
    monkeypatch.setenv("LUCID_HERMES_PYTHON", hermes_python)
    monkeypatch.setenv("HERMES_HOME", str(brain.root))
    before = files_of(brain.root)
    assert scan(brain.root, brain.snapshot()) == (
        {brain.facts[1].id: "Hermes's scanner blocks it (ssh_access)"},
        "",
        {brain.facts[1].id: "“~/.ssh”"},
    )
    assert files_of(brain.root) == before


def test_hermes_is_started_only_for_entries_that_it_has_not_seen(
    brain, hermes_python, tmp_path, monkeypatch
):
    log = tmp_path / "starts"
    counting = program(tmp_path / "py", f'#!/bin/sh\necho >>{log}\nexec {hermes_python} "$@"\n')
    monkeypatch.setenv("LUCID_HERMES_PYTHON", counting)
    first = scan(brain.root, brain.snapshot())
    assert "[BLOCKED" in brain.prompt("hermes")
    assert log.read_text() == "\n"
    brain.add("Likes tea")
    assert (scan(brain.root, brain.snapshot()), log.read_text()) == (first, "\n\n")


def test_it_says_when_hermes_is_not_installed(brain):
    assert "not installed" in scan(brain.root, brain.snapshot()).problem


@pytest.mark.parametrize(
    ("python", "cause"), [(sys.executable, "No module named"), ("/nowhere/python", "No such file")]
)
def test_it_says_why_hermes_did_not_answer(brain, monkeypatch, python, cause):
    monkeypatch.setenv("LUCID_HERMES_PYTHON", python)
    found = scan(brain.root, brain.snapshot())
    assert not found.blocked
    assert "did not answer" in found.problem
    assert cause in found.problem


def test_a_hermes_that_hangs_is_given_up_and_prompts_do_not_wait_again(
    brain, tmp_path, monkeypatch
):
    monkeypatch.setenv("LUCID_HERMES_PYTHON", program(tmp_path / "py", "#!/bin/sh\nexec sleep 60"))
    monkeypatch.setattr(scanner, "PATIENCE_SECONDS", 0.2)
    assert "took over 0.2 s" in scan(brain.root, brain.snapshot()).problem
    program(tmp_path / "py", "#!/bin/sh\necho started again >&2")
    assert any("took over" in note for note in brain.preview("hermes").notes)
    assert "started again" in scan(brain.root, brain.snapshot()).problem


@pytest.mark.parametrize(
    "launcher",
    [
        "#!{venv}/bin/python\nimport hermes_cli\n",
        '#!/usr/bin/env bash\nunset PYTHONPATH\nexec "{venv}/bin/hermes" "$@"\n',
        "#!/bin/sh\n'''exec' '{venv}/bin/python' \"$0\" \"$@\"\n' '''\n",
    ],
)
def test_its_python_is_found_behind_the_command_on_the_path(tmp_path, monkeypatch, launcher):
    python = program(tmp_path / "venv/bin/python", "")
    (tmp_path / "venv/pyvenv.cfg").touch()
    program(tmp_path / "other/hermes", "\x7fELF, another program of that name")
    program(tmp_path / "bin/hermes", launcher.format(venv=tmp_path / "venv"))
    monkeypatch.delenv("LUCID_HERMES_PYTHON")
    monkeypatch.setenv("PATH", f"{tmp_path}/other:{tmp_path}/bin")
    assert find_python() == python


def test_its_python_is_found_where_its_installer_puts_it(monkeypatch):
    python = program(Path.home() / ".hermes/hermes-agent/venv/bin/python", "")
    monkeypatch.delenv("LUCID_HERMES_PYTHON")
    monkeypatch.setenv("PATH", "")
    assert find_python() == python
