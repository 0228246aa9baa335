import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from lucid import Brain
from lucid.cli.main import lucid
from lucid.harnesses.claude_code.home_folder import memory_folder
from lucid.workspace.waivers import waivers_in
from tests.projects import commit_all, make_project
from tests.support import SECRET_FACT, git, store_path, write_skill

TOKEN = "ghp_" + "k3Jx9QvB7nTz2LpW5sYd8RfGa1Bc4De6Fh0M"
LEAK = f"# Rules\n\n- Be brief\n- Publish with {TOKEN}\n"
DEAD = "- The router is in `src/router.ts`"


def check(*arguments):
    return CliRunner().invoke(lucid, ["check", *map(str, arguments)], catch_exceptions=False)


def found(*arguments):
    findings = json.loads(check("--json", *arguments).stdout)
    return [(f["file"], f["line"], f["code"], f["harms"]) for f in findings]


@pytest.fixture
def shop(tmp_path):
    """A project from which src/router.ts was deleted."""
    project = make_project(tmp_path / "shop", {"src/router.ts": "route()\n", "src/app.ts": ""})
    (project / "src/router.ts").unlink()
    commit_all(project)
    return project


def test_a_project_is_checked_with_no_state_and_nothing_is_written(shop, own_machine):
    (shop / "AGENTS.md").write_text(f"{LEAK}{DEAD}\n")
    before = {path: path.stat().st_mtime_ns for path in shop.rglob("*")}
    done = check(shop)
    assert done.exit_code == 1
    assert f"FAIL  {shop}/AGENTS.md:4: " in done.stdout
    assert TOKEN not in done.output
    assert found(shop) == [("AGENTS.md", 4, "secret", True), ("AGENTS.md", 5, "dead", True)]
    assert {path: path.stat().st_mtime_ns for path in shop.rglob("*")} == before
    assert list(own_machine.iterdir()) == []


def test_a_credential_that_is_only_likely_does_not_fail(shop):
    (shop / "AGENTS.md").write_text(f"- {SECRET_FACT}\n")
    assert (found(shop), check(shop).exit_code) == ([("AGENTS.md", 1, "secret", False)], 0)


def test_files_that_teammates_lack_never_fail(shop, own_machine):
    (shop / ".gitignore").write_text("CLAUDE.local.md\n")
    (shop / "CLAUDE.local.md").write_text(LEAK)
    assert found(shop) == [("CLAUDE.local.md", 4, "secret", False)]


def test_the_users_file_fails_only_where_it_is_what_is_checked(shop, own_machine):
    (own_machine / ".claude").mkdir()
    (own_machine / ".claude/CLAUDE.md").write_text(LEAK)
    assert found(shop) == [(str(own_machine / ".claude/CLAUDE.md"), 4, "secret", False)]
    assert found(own_machine / ".claude") == [("CLAUDE.md", 4, "secret", True)]


def test_files_narrow_the_report_to_themselves(shop, monkeypatch):
    (shop / "AGENTS.md").write_text(LEAK)
    monkeypatch.chdir(shop)
    assert found("AGENTS.md", "main.py") == [("AGENTS.md", 4, "secret", True)]
    assert found("main.py") == []
    assert found("src") == [(str(shop / "AGENTS.md"), 4, "secret", True)]


def test_a_folder_with_nothing_passes_and_a_missing_one_is_named(tmp_path):
    assert (found(tmp_path), check(tmp_path).exit_code) == ([], 0)
    assert "does not exist" in check(tmp_path / "nowhere").stderr


def test_a_worktree_gets_its_checkouts_verdict(shop, tmp_path):
    (shop / "AGENTS.md").write_text(f"{DEAD}\n")
    commit_all(shop)
    git(shop, "worktree", "add", "-q", tmp_path / "other")
    assert found(tmp_path / "other") == found(shop) == [("AGENTS.md", 1, "dead", True)]


@pytest.mark.parametrize(
    ("text", "ignored", "is_waived"),
    [
        (f"<!-- lucid: ignore dead -->\n{DEAD}", "", True),
        (f"- One\r\n<!-- lucid: ignore drift, dead (built later) -->\r\n{DEAD}", "", True),
        (f"{DEAD} <!-- lucid: ignore -->", "", True),
        (f"<!-- lucid: ignore dead -->\n## Old\n\n### Older\n\n{DEAD}", "", True),
        (f"{DEAD}\n\n<!-- lucid: ignore-file dead -->", "", True),
        (DEAD, "# built later\n**/AGENTS.md dead  # why\n", True),
        (DEAD, '"AGENTS.md"\n', True),
        (f"<!-- lucid: ignore dead -->\n- One\n{DEAD}", "", False),
        (f"<!-- lucid: ignore dead -->\n## Old\n\n## New\n\n{DEAD}", "", False),
        (f"<!-- lucid: ignore drift -->\n{DEAD}", "", False),
        (f"```\n<!-- lucid: ignore-file -->\n```\n\n{DEAD}", "", False),
        (f"{DEAD}, see `<!-- lucid: ignore -->`", "", False),
        (DEAD, "AGENTS.md drift\ndocs\n", False),
    ],
)
def test_a_waiver_covers_what_it_names_and_no_more(shop, text, ignored, is_waived):
    (shop / "AGENTS.md").write_text(text, newline="")
    (shop / ".lucidignore").write_text(ignored)
    assert check(shop).exit_code == (0 if is_waived else 1)


def test_a_credential_is_waived_only_by_name(shop):
    (shop / "AGENTS.md").write_text(f"<!-- lucid: ignore-file -->\n{LEAK}")
    assert check(shop).exit_code == 1
    (shop / "AGENTS.md").write_text(f"<!-- lucid: ignore-file secret -->\n{LEAK}")
    assert check(shop).exit_code == 0


@given(st.lists(st.sampled_from(["- a", "", "# b", "c", "> d", "  e", "| f |"]), max_size=8))
def test_a_comment_above_a_last_bullet_covers_its_line_alone(lines):
    content = "\n".join([*lines, "", "<!-- lucid: ignore -->", "- last"])
    assert [list(waiver.lines) for waiver in waivers_in(content)] == [[len(lines) + 3]]


def test_sarif_names_files_from_the_repositorys_top(shop):
    (shop / "AGENTS.md").write_text(LEAK)
    done = check("--sarif", shop / "src")
    [run] = json.loads(done.stdout)["runs"]
    [result] = run["results"]
    assert (done.exit_code, result["level"]) == (1, "error")
    assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"] == "secret"
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "AGENTS.md", "uriBaseId": "SRCROOT"},
        "region": {"startLine": 4},
    }


def test_each_finding_of_a_brain_has_a_file_and_a_line(make_brain):
    brain = make_brain(settings="hermes = true", MEMORY=["one", "two"])
    store_path(brain.root).write_text(f"one\n§\ntwo\n\n§\n{SECRET_FACT}")
    write_skill(brain.root, "deploy", body=f"1. Log in.\n2. Use {TOKEN}")
    assert set(found(brain.root)) >= {
        ("memories/MEMORY.md", 4, "oddity", True),
        ("memories/MEMORY.md", 6, "secret", True),
        ("skills/deploy/SKILL.md", 7, "secret", True),
    }
    assert all(finding.file.exists() and finding.line for finding in brain.check())


def test_the_hooks_command_fails_a_project_and_loads_nothing_heavy(shop):
    [hook] = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
    (shop / "AGENTS.md").write_text(LEAK)
    (shop / "CLAUDE.md").write_text(f"{LEAK}- Ask first\n")
    command = [sys.executable, "-X", "importtime", "-m", *hook["entry"].split()]
    done = subprocess.run(command, cwd=shop, env=os.environ, capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert (done.returncode, "FAIL  AGENTS.md:4:" in done.stdout) == (1, True)
    assert "lucid.references.dead" in imported
    assert imported.isdisjoint({"numpy", "textual", "lucid.judge"})


def test_a_hook_sees_a_deletion_that_only_the_commit_stages(shop):
    (shop / "AGENTS.md").write_text("- Start at `src/app.ts`\n")
    commit_all(shop)
    hook = shop / ".git/hooks/pre-commit"
    hook.write_text(f"#!/bin/sh\nexec '{sys.executable}' -m lucid check . > ../said\n")
    hook.chmod(0o755)
    (shop / "src/app.ts").unlink()
    git(shop, "commit", "-qam", "Remove it", check=False)
    assert (shop.parent / "said").read_text().startswith("FAIL  AGENTS.md:1: src/app.ts")


@pytest.mark.parametrize(
    "own",
    [
        {".claude/CLAUDE.md": f"@gone.md\n\n{LEAK}", ".codex/AGENTS.md": LEAK},
        {".codex/config.toml": "project_doc_max_bytes = 99999"},
        {".codex/config.toml": "project_doc_max_bytes = 0"},
        {".codex/config.toml": "[[["},
        {".claude/settings.json": '{"claudeMdExcludes": ["**/CLAUDE.md"]}'},
        {".hermes/config.yaml": "memory: {}"},
        {".gemini/settings.json": '{"context": {"fileName": "NOTES.md"}}'},
        {".config/git/ignore": "*.md\n*.ts\n"},
    ],
)
def test_a_persons_home_folder_does_not_change_what_fails(shop, own_machine, own):
    (shop / "AGENTS.md").write_text("- Keep each shelf in order\n" * 1300)
    (shop / "CLAUDE.md").write_text(f"@docs/gone.md\n\n@docs/guide.md\n\n{DEAD}\n")
    (shop / ".hermes.md").write_text(LEAK)
    (shop / "NOTES.md").write_text(LEAK)
    (shop / "docs").mkdir()
    (shop / "docs/guide.md").write_text(LEAK)
    commit_all(shop)
    for_all = [finding for finding in found(shop) if finding[-1]]
    assert [code for _, _, code, _ in for_all] == ["cut", "import", "dead", "secret"]
    for name, text in own.items():
        (own_machine / name).parent.mkdir(parents=True, exist_ok=True)
        (own_machine / name).write_text(text)
    assert [finding for finding in found(shop) if finding[-1]] == for_all


def test_a_note_that_the_agents_index_lacks_is_named_and_gets_its_own_name(tmp_path):
    project = make_project(tmp_path / "shop")
    notes = memory_folder(project)
    notes.mkdir(parents=True)
    (notes / "MEMORY.md").write_text("# Memory\n")
    header = "---\nname: Till roll\ndescription: Which paper fits\ntype: project\n---\n"
    (notes / "paper.md").write_text(f"{header}**Size:** 57 mm.\n")
    done = CliRunner().invoke(lucid, ["--brain", str(project), "check"])
    assert done.exit_code == 0 and "no line for paper.md" in done.stdout
    brain = Brain.open(project)
    brain.review.accept(next(each for each in brain.dream() if each.kind == "repair"), 0)
    assert "- [Till roll](paper.md) — Which paper fits" in (notes / "MEMORY.md").read_text()
