import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from lucid import Brain
from scripts import command_reference
from tests.support import git, write_store

TOP = Path(__file__).parents[1]
README = TOP / "README.md"
MANUAL = sorted((TOP / "docs").glob("*.md"))
PAGES = [README, TOP / "CHANGELOG.md", *MANUAL]


def blocks(text, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", text)


def section(title):
    return README.read_text().partition(f"\n## {title}\n")[2].partition("\n## ")[0]


def follow(title):
    """Run the commands under a heading of the README, and return what they print."""
    (commands,) = blocks(section(title), "sh")
    # With no terminal, `connect` needs its answer beforehand.
    commands = re.sub(r"(?m)^lucid connect \S+", r"\g<0> --yes", commands)
    env = {**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    return subprocess.check_output(["sh", "-ec", commands], cwd=Path.home(), env=env, text=True)


def test_the_readme_makes_room_in_a_full_hermes_memory():
    home = Path.home() / ".hermes"
    facts = ["Backups run nightly to the NAS.", "Backups run nightly to the NAS", "Clay is damp."]
    write_store(home, "MEMORY", facts)
    (home / "config.yaml").write_text("memory:\n  memory_char_limit: 85\n")
    before = (home / "memories/MEMORY.md").read_bytes()
    assert "MEMORY is 94% full" in follow("My Hermes memory is full")
    assert "Make room" in git(home, "log", "-1", "--skip=1", "--format=%s")
    assert (home / "memories/MEMORY.md").read_bytes() == before


def test_the_readme_shows_what_claude_code_is_told_and_writes_nothing():
    project = Path.home() / "code/shop"
    project.mkdir(parents=True)
    (project / "CLAUDE.md").write_text("- Use pnpm\n")
    (project / "AGENTS.md").write_text("- Run the tests first\n")
    printed = follow("What is Claude Code told here?")
    assert "Use pnpm" in printed
    assert "Claude Code never loads AGENTS.md" in printed
    assert {path.name for path in project.iterdir()} == {"AGENTS.md", "CLAUDE.md"}


def test_the_readme_connects_two_agents_and_a_program_to_one_brain():
    title = "One brain for several agents"
    follow(title)
    for settings in (".claude/settings.json", ".codex/config.toml"):
        assert str(Path.home() / "brain") in (Path.home() / settings).read_text()
    (program,) = blocks(section(title), "python")
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert "Never deploy on a Friday" in printed


def test_the_examples_of_the_library_run(capsys):
    Brain.init(Path.home() / "brain")
    names = {}
    for example in blocks((TOP / "docs/library.md").read_text(), "python"):
        if "http" not in example and "urlopen" not in example:  # these need a model
            exec(example, names)
    assert "saved Saved in MEMORY." in capsys.readouterr().out


@pytest.mark.parametrize("name", ["lucid_toy.py", "pyproject.toml"])
def test_the_adapter_in_the_manual_is_the_one_that_is_tested(name):
    tested = (TOP / "tests/harnesses/toy_adapter" / name).read_text()
    assert tested in (TOP / "docs/architecture.md").read_text()


def test_the_command_reference_is_the_command_line():
    assert command_reference.PAGE.read_text() == command_reference.page()


def test_the_readme_lists_every_page():
    assert [page.name for page in MANUAL if f"(docs/{page.name})" not in section("Manual")] == []


def prose_of(page):
    return re.sub(r"(?s)```.*?```", "", page.read_text())


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose_of(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", prose_of(page))
    broken = []
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            broken.append(f"{path}#{anchor}")
    assert broken == []
