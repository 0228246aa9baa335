import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from scripts import command_reference

TOP = Path(__file__).parents[1]
PAGES = [TOP / "README.md", *sorted((TOP / "docs").glob("*.md"))]


def blocks(language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", (TOP / "README.md").read_text())


def test_the_readmes_commands_and_program_run(tmp_path):
    (commands,) = (block for block in blocks("sh") if block.startswith("lucid"))
    env = {**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    shell = subprocess.check_output(["sh", "-ec", commands], cwd=tmp_path, env=env, text=True)
    assert " merge " in shell
    program = subprocess.check_output(
        [sys.executable, "-c", *blocks("python")], cwd=tmp_path, text=True
    )
    assert "Never deploy on a Friday" in program
    assert "en-GB" not in program


def test_the_command_reference_is_the_command_line():
    assert command_reference.PAGE.read_text() == command_reference.page()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text())
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [link for link in links if not (page.parent / link).exists()] == []
