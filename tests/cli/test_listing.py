"""Nothing that an agent is told is hidden from `files`, `list`, `search` and `edit`."""

import json
import shlex
import sys

import pytest
from click.testing import CliRunner

from lucid import Brain
from lucid.cli.main import lucid
from tests.support import CREDENTIAL, SECRET_FACT, git

RULES = (
    "# Shop\r\n\r\n- Pack with paper\r\n\r\n```sh\r\nmake parcel\r\n```\r\n\r\n- Weigh twice\r\n"
)
NOTE = (
    "---\nname: kiln\ndescription: How the kiln is run\ntype: project\n---\n\n"
    "Fire slowly.  \n\n## Cooling\n\nOpen the damper after noon.\n\n* Sweep the shelf\n"
)


def run(root, *arguments, status=0):
    done = CliRunner().invoke(lucid, ["--brain", str(root), *arguments], catch_exceptions=False)
    assert done.exit_code == status, done.output
    return json.loads(done.stdout) if "--json" in arguments and not status else done.output


@pytest.fixture
def project(tmp_path, own_machine):
    root = tmp_path / "shop"
    (root / ".claude/skills/ship").mkdir(parents=True)
    (root / ".claude/skills/ship/SKILL.md").write_text("---\ndescription: Ship it\n---\nGo.\n")
    (root / "CLAUDE.md").write_bytes(RULES.encode())
    (root / "AGENTS.md").write_text("- Tape the corners\n")
    (own_machine / ".claude").mkdir()
    (own_machine / ".claude/CLAUDE.md").write_text("- Answer briefly\n")
    git(root, "init")
    return root


@pytest.fixture
def notes(tmp_path):
    (tmp_path / "kiln.md").write_text(NOTE)
    (tmp_path / "MEMORY.md").write_text("- [Kiln](kiln.md) — stoneware\n\n- The port is 8080\n")
    return tmp_path


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "memory").mkdir()
    (tmp_path / "MEMORY.md").write_text("- Clay comes on Mondays\n")
    (tmp_path / "SOUL.md").write_text("# Soul\n\nNever flatter.\n\nBe brief.\n")
    (tmp_path / "IDENTITY.md").write_text("- Name: Wren\n")
    (tmp_path / "memory/2026-12-30.md").write_text("## Morning\n\n- The glaze crawled\n")
    return tmp_path


def test_files_gives_each_scope_with_its_readers_and_cost(project, own_machine):
    files = {file["file"]: file for file in run(project, "files", "--json")}
    mine, skill = files[f"{own_machine}/.claude/CLAUDE.md"], files[".claude/skills/ship/SKILL.md"]
    assert (mine["scope"], mine["when"], mine["facts"]) == ("user", "always", 1)
    assert (skill["kind"], skill["when"], skill["store"]) == ("skill", "on demand", None)
    ways = {load["agent"]: load["when"] for load in files["AGENTS.md"]["loads"]}
    assert (ways["codex"], ways["claude-code"]) == ("always", "never")
    assert "~/.claude/CLAUDE.md" in run(project, "files")


def test_a_code_block_is_listed_found_edited_and_put_back(project):
    assert "CLAUDE.md:5  code" in run(project, "list")
    assert "code" not in {fact["kind"] for fact in run(project, "list", "--json")}
    listed = run(project, "list", "--all", "--store", "CLAUDE.md", "--json")
    assert [(entry["line"], entry["scope"]) for entry in listed] == [
        (n, "project") for n in (3, 5, 9)
    ]
    (hit,) = run(project, "search", "parcel", "--json")
    assert hit == listed[1]
    run(project, "edit", hit["id"][:6], "```sh\nmake box\n```")
    assert (project / "CLAUDE.md").read_bytes().decode() == RULES.replace("parcel", "box")
    run(project, "undo")
    assert (project / "CLAUDE.md").read_bytes().decode() == RULES


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("```sh\nmake box", "change the facts around it"),
        ("Now a paragraph", "change the facts around it"),
        (f"```\n{SECRET_FACT}\n```", "looks like"),
    ],
)
def test_a_passage_cannot_swallow_or_make_facts_or_take_a_credential(project, text, cause):
    (code,) = run(project, "list", "--kind", "code", "--json")
    assert cause in run(project, "edit", code["id"], text, status=1)
    assert (project / "CLAUDE.md").read_bytes().decode() == RULES


def test_a_credential_in_a_passage_is_masked_and_not_removed_unasked(project):
    (project / "AGENTS.md").write_text(f"- Tape\n\n```\n{SECRET_FACT}\n```\n")
    assert CREDENTIAL not in run(project, "list") + run(project, "search", "dashboard")
    (code,) = run(project, "list", "--kind", "code", "--store", "AGENTS.md", "--json")
    assert "cannot be undone" in run(project, "rm", code["id"], status=1)
    run(project, "rm", code["id"], "--yes")
    assert (project / "AGENTS.md").read_text() == "- Tape\n"


def test_a_topic_file_is_searched_and_edited_by_paragraph(notes):
    (hit,) = run(notes, "search", "damper", "--json")
    paragraph = hit["paragraph"]
    assert (hit["file"], hit["line"], paragraph["line"]) == ("kiln.md", 7, 11)
    assert "kiln.md:11  project     Kiln / Cooling: Open the" in run(notes, "search", "damper")
    run(notes, "edit", paragraph["id"], "Open the damper at dusk.")
    assert (notes / "kiln.md").read_text() == NOTE.replace("after noon", "at dusk")
    assert [f["file"] for f in run(notes, "search", "stoneware", "--json")] == ["kiln.md"]


def test_a_note_in_the_index_is_found_and_edited(notes):
    (hit,) = run(notes, "search", "port", "--json")
    assert (hit["kind"], hit["file"], hit["line"]) == ("note", "MEMORY.md", 3)
    run(notes, "edit", hit["id"], "--", "- The port is 9090")
    assert (notes / "MEMORY.md").read_text().endswith("stoneware\n\n- The port is 9090\n")


def test_a_persona_and_daily_notes_are_shown_to_the_person_alone(workspace):
    brain = Brain.init(workspace)
    listed = run(workspace, "list")
    assert all(word in listed for word in ("flatter", "Wren", "memory/2026-12-30.md:3"))
    assert "crawled" in run(workspace, "search", "glaze")
    assert run(workspace, "search", "glaze", "--harness", "default", "--json") == []
    assert brain.agent().recall("glaze flatter Wren") == brain.search("glaze") == []
    assert "crawled" not in brain.prompt(task="glaze") and len(brain.facts) == 1


def test_a_persona_is_edited_with_undo_and_a_daily_note_in_the_editor(workspace, monkeypatch):
    (rule,) = run(workspace, "search", "flatter", "--json")
    run(workspace, "edit", rule["id"], "Never gush.")
    assert (workspace / "SOUL.md").read_text() == "# Soul\n\nNever gush.\n\nBe brief.\n"
    run(workspace, "undo")
    assert "flatter" in (workspace / "SOUL.md").read_text()
    (note,) = run(workspace, "search", "glaze", "--json")
    assert "open it in your editor" in run(workspace, "edit", note["id"], "Fine", status=1)
    script = "import sys; open(sys.argv[1], 'a').write('- Then it ran')"
    monkeypatch.setenv("EDITOR", shlex.join([sys.executable, "-c", script]))
    run(workspace, "edit", note["id"])
    assert "Then it ran" in run(workspace, "list", "--store", "memory/2026-12-30.md")


def test_a_link_among_the_notes_does_not_show_a_key(workspace, own_machine):
    (own_machine / "id_rsa").write_text("lantern harbour\n")
    (workspace / "memory/2026-12-31.md").symlink_to(own_machine / "id_rsa")
    listed = run(workspace, "list")
    assert "crawled" in listed and "lantern" not in listed


def test_one_of_many_daily_notes_is_found_beside_a_fact(workspace):
    days = "".join(f"- Threw {number} bowls\n" for number in range(150))
    (workspace / "memory/2026-12-29.md").write_text(f"{days}- The clay was too wet\n")
    hits = run(workspace, "search", "clay", "--json")
    assert {(hit["kind"], hit["line"]) for hit in hits} == {("fact", 1), ("note", 151)}


def test_a_private_fact_is_not_quoted_in_a_passage_unasked(project):
    secret = "The safe is behind the clock"
    run(project, "add", secret, "--store", "PRIVATE")
    (code,) = run(project, "list", "--kind", "code", "--json")
    assert "in the clear" in run(project, "edit", code["id"], f"```\n{secret}\n```", status=1)
    assert (project / "CLAUDE.md").read_bytes().decode() == RULES


def test_a_long_path_leaves_the_columns_of_files_in_line(project):
    name = f".claude/rules/{'very-' * 10}long.md"
    (project / name).parent.mkdir(parents=True, exist_ok=True)
    (project / name).write_text("- Keep the kiln shut\n")
    head, *rows = run(project, "files").partition("\n\n")[0].splitlines()
    rows.remove(name)
    assert {row[head.index("scope") :].split()[0] for row in rows} <= {"user", "project", "local"}
