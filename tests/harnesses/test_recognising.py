import json
import re
from pathlib import Path

import pytest

from lucid.brain import Brain
from lucid.workspace.discovery import memories_on_this_machine
from tests.other_agents import CLAUDE, OPENCLAW, adopted, markdown_files, write_files
from tests.support import git, lucid, texts

AGENTS = "# Project\n\n- Run make test\n- Use tabs\n"


def project(root, files):
    write_files(root, files)
    git(root, "init", "-q")
    git(root, "add", "-A")
    git(root, "commit", "-qm", "Start", "--date=2026-03-04T12:00:00")
    return root


def git_files(root):
    return {file: file.read_bytes() for file in (root / ".git").rglob("*") if file.is_file()}


@pytest.mark.parametrize(
    ("name", "files", "store_format", "harness"),
    [
        ("copy", CLAUDE, "claude", "claude-code"),
        ("projects/-src-app/memory", {"notes.txt": ""}, "claude", "claude-code"),
        ("projects/-src-app/memory", {"MEMORY.md": "- Uses Go\n"}, "markdown", "claude-code"),
        ("copy", OPENCLAW, "markdown", "openclaw"),
        ("copy", {"MEMORY.md": "- a\n"}, "markdown", "openclaw"),
        ("app", {"AGENTS.md": AGENTS}, "markdown", "codex"),
        ("app", {"CLAUDE.md": AGENTS}, "markdown", "claude-code"),
        ("home", {"AGENTS.md": AGENTS, "memories/MEMORY.md": "a\n§\nb"}, "delimited", "hermes"),
    ],
)
def test_init_recognises_each_folder_and_changes_none_of_its_files(
    tmp_path, name, files, store_format, harness
):
    root = write_files(tmp_path / name, files)
    before = markdown_files(root)
    brain = Brain.init(root)
    assert brain.settings.stores["MEMORY"].format == store_format
    assert markdown_files(root) == before
    brain.add("Deploys go out on Tuesdays")
    assert "Deploys go out on Tuesdays" in brain.prompt(harness)


@pytest.mark.parametrize("files", [CLAUDE, OPENCLAW], ids=["claude", "openclaw"])
def test_a_dreamt_merge_is_accepted_and_reverted_byte_for_byte(tmp_path, files):
    root = adopted(tmp_path / "agent", files).root
    before = markdown_files(root)
    proposals = json.loads(lucid(root, "dream", "--json").stdout)
    lucid(root, "accept", next(p["id"] for p in proposals if p["kind"] == "merge"))
    assert markdown_files(root) != before
    lucid(root, "revert", "HEAD")
    assert markdown_files(root) == before


def test_a_projects_repository_sees_nothing_of_lucids(tmp_path, monkeypatch):
    root = project(tmp_path / "app", {"AGENTS.md": AGENTS, "src/skills/a.py": ""})
    (root / "CLAUDE.md").symlink_to("AGENTS.md")
    untouched = git_files(root)
    brain = Brain.init(root)
    assert [(fact.text, fact.created) for fact in brain.facts] == [
        ("Run make test", "2026-03-04"),
        ("Use tabs", "2026-03-04"),
    ]
    monkeypatch.chdir(root / "src")
    brain = Brain.open()
    brain.edits.move([brain.facts[0]], "ARCHIVE")
    brain.add("Takes insulin", "PRIVATE")
    brain.shelf.create("deploy", "Deploys")
    assert git_files(root) == untouched
    assert git(root, "status", "--porcelain") == " M AGENTS.md\n?? CLAUDE.md\n"
    assert Brain.init(root).root == Brain.open(root).root == brain.root


def test_a_repository_made_later_sees_nothing_either(tmp_path):
    adopted(tmp_path / "app", {"AGENTS.md": AGENTS})
    git(tmp_path / "app", "init", "-q")
    assert git(tmp_path / "app", "status", "--porcelain") == "?? AGENTS.md\n"


def test_a_repository_that_holds_only_the_named_note_is_still_the_projects(tmp_path):
    root = project(tmp_path / "app", {"AGENTS.md": AGENTS})
    untouched = git_files(root)
    brain = adopted(root, {"lucid.toml": 'stores.RULES.path = "AGENTS.md"'})
    brain.edits.move([brain.facts[0]], "ARCHIVE")
    assert git_files(root) == untouched
    assert git(root, "status", "--porcelain") == " M AGENTS.md\n?? lucid.toml\n"


@pytest.mark.parametrize(("name", "files"), [("", OPENCLAW), ("a [b]/memory", CLAUDE)])
def test_an_agents_repository_only_learns_to_ignore_lucids_settings(tmp_path, name, files):
    root, top = write_files(tmp_path / "top" / name, files), tmp_path / "top"
    git(top, "init", "-q")
    before = git_files(top)
    Brain.init(root).add("Old news", "ARCHIVE")
    changed = {file for file, data in git_files(top).items() if data != before.get(file)}
    assert changed == {top / ".git/info/exclude"}
    assert "lucid" not in git(top, "status", "--porcelain", "--untracked-files=all")


def test_each_instruction_file_of_a_project_is_a_store(tmp_path):
    files = {"AGENTS.md": "- a\n", "CLAUDE.md": "- b\n", "CLAUDE.local.md": "- c\n"}
    facts = adopted(tmp_path / "app", files).facts
    assert [(f.store, f.text) for f in facts] == [
        ("MEMORY", "a"),
        ("CLAUDE", "b"),
        ("CLAUDE-LOCAL", "c"),
    ]


def test_a_clone_of_a_workspaces_brain_is_a_brain(tmp_path):
    brain = adopted(tmp_path / "workspace", OPENCLAW)
    brain.add("Old news", "ARCHIVE")
    git(tmp_path, "clone", "-q", brain.root, "clone")
    clone = Brain.open(tmp_path / "clone")
    assert clone.facts == brain.facts and len(clone.history.log()) == 2


def test_a_note_outside_the_brain_is_read_as_markdown(make_brain, tmp_path):
    note = write_files(tmp_path / "vault", {"Home.md": "---\ntags: [a]\n---\n- One\n"}) / "Home.md"
    brain = make_brain(settings=f'stores.HOME.path = "{note}"')
    brain.add("Two", "HOME")
    assert texts(brain, "HOME") == ["One", "Two"]
    assert note.read_text() == "---\ntags: [a]\n---\n- One\n- Two\n"


def test_the_memories_on_this_machine_are_listed():
    home = Path.home()
    slug = re.sub(r"[\W_]", "-", str(home / "src" / "shop"))
    write_files(home / ".hermes", {"memories/USER.md": "", "profiles/work/memories/USER.md": ""})
    write_files(home / ".claude/projects" / slug / "memory", CLAUDE)
    (home / ".claude/projects/-empty/memory").mkdir(parents=True)
    write_files(home / ".openclaw/workspace", OPENCLAW)
    assert [memory.label for memory in memories_on_this_machine()] == [
        "Hermes Agent",
        "Hermes profile work",
        "Claude Code: src-shop",
        "OpenClaw workspace",
    ]
