"""Any folder opens at once, looking writes nothing there, and the first write starts a history."""

import json
import shutil
import tarfile
from pathlib import Path

import pytest
from click.testing import CliRunner

from lucid import Brain, ConsentError, LucidError, NoBrainError
from lucid.cli.main import lucid
from lucid.harnesses.claude_code.home_folder import memory_folder
from lucid.storage.user import data_folder, remember_brain
from lucid.workspace.discovery import find_brain
from tests.other_agents import CLAUDE, OPENCLAW, fact_with, write_files
from tests.projects import INSTRUCTIONS, RULE, commit_all, make_project
from tests.support import all_git_objects, git

HERMES = {"config.yaml": "memory: {}\n", "memories/MEMORY.md": "The kiln is electric"}
SKILL = "---\nname: {0}\ndescription: Does {0}\n---\nStep one.\n"


def contents(folder):
    return {p: p.read_bytes() if p.is_file() else None for p in folder.rglob("*")}


def run(folder, *arguments):
    result = CliRunner().invoke(lucid, ["--brain", str(folder), *arguments], catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return result


@pytest.fixture
def shop(tmp_path):
    return make_project(tmp_path / "shop")


@pytest.fixture(params=["project", "hermes", "openclaw", "claude-code"])
def memory(request, tmp_path):
    """A folder that Lucid has never seen, and the agent whose prompt it is."""
    if request.param == "project":
        return make_project(tmp_path / "shop", {"CLAUDE.md": f"- {RULE}\n"}), "claude-code"
    files = {"hermes": HERMES, "openclaw": OPENCLAW, "claude-code": CLAUDE}[request.param]
    return write_files(tmp_path / "home", files), request.param


def test_looking_writes_nothing_and_eject_takes_back_what_a_write_added(memory):
    folder, agent = memory
    before = contents(folder)
    assert json.loads(run(folder, "list", "--json").stdout)
    assert json.loads(run(folder, "prompt", "--json").stdout)["harness"] == agent
    status = json.loads(run(folder, "status", "--json").stdout)
    assert (status["git_dir"], status["uncommitted"]) == (None, [])
    brain = Brain.open(folder)
    brain.search("main"), brain.dream(), brain.check(), brain.history.discard()
    for refused in (brain.history.undo, lambda: brain.add(" ")):
        with pytest.raises(LucidError):
            refused()
    assert contents(folder) == before and not data_folder().exists()

    assert "Started a history" in run(folder, "add", "Glaze is stored upstairs").stderr
    assert "Started a history" not in run(folder, "undo").stderr
    assert Path(json.loads(run(folder, "status", "--json").stdout)["git_dir"]).is_dir()
    with pytest.raises(ConsentError, match=r"a history of \d+ commits"):
        Brain.open(folder).eject()
    run(folder, "eject", "--yes")
    after = {path: data for path, data in contents(folder).items() if path.suffix != ".lock"}
    assert after == before and not Brain.open(folder).workspace.is_started


def test_the_first_write_knows_a_reworded_fact_by_the_id_that_was_listed(shop):
    (shop / "AGENTS.md").write_text(INSTRUCTIONS.replace("make check", "make check-all"))
    listed = Brain.open(shop).facts
    run(shop, "edit", listed[1].id, "Tests run with just check")
    after = Brain.open(shop).facts
    assert [fact.id for fact in after] == [fact.id for fact in listed] and after[0].created


def test_a_project_is_one_view_from_any_subfolder(tmp_path, own_machine):
    files = {
        "CLAUDE.md": "@docs/env.md\n\n- Use pnpm\n",
        "docs/env.md": "- The port is 9090\n",
        "api/CLAUDE.md": "- Handlers return JSON\n",
        "web/index.html": "",
    }
    shop = make_project(tmp_path / "shop", files)
    (shop / "AGENTS.md").symlink_to("CLAUDE.md")
    write_files(own_machine, {".claude/CLAUDE.md": "- Be brief\n"})
    write_files(memory_folder(shop), CLAUDE)
    brain = Brain.open(shop / "web")
    specs = {spec.label: spec for spec in brain.settings.stores.values() if spec.location}
    assert {"CLAUDE.md", "docs/env.md", "api/CLAUDE.md", "~/.claude/CLAUDE.md"} < specs.keys()
    assert len(specs) == 5 and set(specs["CLAUDE.md"].readers) == {"claude-code", "codex"}
    assert (specs["api/CLAUDE.md"].when, specs["~/.claude/CLAUDE.md"].scope) == (
        "on demand",
        "user",
    )
    assert "Be brief" not in brain.prompt("default") + brain.prompt("codex")

    brain.add("Prices are in euros")
    write_files(shop, {".claude/rules/style.md": "- Indent with tabs\n"})
    assert fact_with(brain, "with tabs") and brain.status().uncommitted == ()
    brain.history.discard()
    assert fact_with(Brain.open(shop), "with tabs")


def test_a_found_skill_is_listed_edited_and_undone(shop, own_machine):
    mine = own_machine / ".claude/skills/ship/SKILL.md"
    write_files(mine.parent, {"SKILL.md": SKILL.format("ship")})
    write_files(shop, {".agents/skills/lint/SKILL.md": SKILL.format("lint")})
    brain = Brain.open(shop)
    assert {(s.name, s.scope, s.readers, s.problems) for s in brain.skills} == {
        ("ship", "user", ("claude-code",), ()),
        ("lint", "project", ("codex",), ()),
    }
    skill = brain.shelf.find("ship")
    brain.shelf.save(skill, brain.shelf.read(skill), SKILL.format("ship") + "Step two.\n")
    assert "Step two" in mine.read_text() and Brain(brain.root).status().uncommitted == ()
    brain.history.undo()
    assert mine.read_text() == SKILL.format("ship")
    assert brain.exchange.export_skills(shop.parent / "out").items == ["lint"]


@pytest.mark.parametrize("way", ["import", "link", "folder link", "link to a secret inside"])
def test_a_clone_cannot_lead_lucid_to_another_file(tmp_path, own_machine, way):
    write_files(own_machine, {"diary/days.md": "- Met Quillfeather\n"})
    theirs = make_project(tmp_path / "theirs", {"CLAUDE.md": "- Use pnpm\n", ".claude/x": ""})
    if way == "import":
        (theirs / "CLAUDE.md").write_text("@~/diary/days.md\n@../diary.md\n\n- Use pnpm\n")
    elif way == "folder link":
        (theirs / ".claude/rules").symlink_to(own_machine / "diary")
    else:
        (theirs / "AGENTS.md").symlink_to(
            own_machine / "diary/days.md" if way == "link" else ".env"
        )
    commit_all(theirs)
    git(tmp_path, "clone", theirs, "mine")
    write_files(tmp_path, {"diary.md": "- Met Quillfeather\n", "mine/.env": "WHO=Quillfeather\n"})
    brain = Brain.open(tmp_path / "mine")
    brain.add("Prices are in euros")
    assert [fact.text for fact in brain.facts] == ["Use pnpm", "Prices are in euros"]
    assert "Quillfeather" not in all_git_objects(brain.workspace.repository.git.git_dir)


def test_hooks_find_only_a_brain_that_was_asked_for(shop, make_brain):
    Brain.open(shop).add("Prices are in euros")
    with pytest.raises(NoBrainError):
        find_brain(None, shop)
    general = make_brain()
    remember_brain(general.root)
    assert find_brain(None, shop) == general.root
    assert Brain.init(shop).root == find_brain(None, shop)


def test_the_last_opened_brain_is_used_outside_projects(shop, make_brain, tmp_path, monkeypatch):
    general = make_brain()
    remember_brain(general.root)
    remember_brain(Brain.open(shop).root)  # it was only looked at
    home = Brain.open(write_files(tmp_path / "home", HERMES))
    home.add("Glaze is stored upstairs")
    remember_brain(home.root)  # and nobody has asked for this one to be served
    write_files(tmp_path, {"letters/draft.md": "Dear Sam"})
    for folder, home in ((tmp_path / "letters", general.root), (shop, shop)):
        monkeypatch.chdir(folder)
        assert Brain.open().workspace.home == home


def test_history_outlives_git_clean_and_follows_a_rename(shop, tmp_path):
    Brain.open(shop).add("Prices are in euros", kind="constraint")
    assert git(shop, "status", "--porcelain", "--ignored") == " M AGENTS.md\n"
    git(shop, "clean", "-xfd")
    store = shop.rename(tmp_path / "store")
    assert not Brain.open(make_project(tmp_path / "blog")).workspace.is_started
    brain = Brain.open(store)
    assert fact_with(brain, "euros").kind == "constraint"
    brain.history.undo()
    assert git(store, "status", "--porcelain") == ""


def test_a_released_projects_brain_moves_out_of_the_project(tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).parents[1] / "released/format-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    project = tmp_path / "project"
    git(project, "init", "-q")
    commit_all(project)
    log = git(project / ".lucid/.lucid/git", "log", "--format=%H").split()
    Brain.open(project)
    git(project, "clean", "-xfd")
    assert not (project / ".lucid").exists()
    for name in (project, project / ".lucid"):  # a hook that was connected then names the second
        assert [commit.rev for commit in Brain(find_brain(name)).history.log()] == log


def test_a_brain_that_a_clone_brings_stays_where_it_is(shop):
    write_files(shop, {".lucid/lucid.toml": '[stores.MEMORY]\npath = "../AGENTS.md"\n'})
    commit_all(shop)
    assert Brain.open(shop).root == shop / ".lucid"


def test_a_lost_brain_does_not_pass_for_an_empty_one(make_brain):
    root = make_brain(MEMORY=["Likes tea"]).root
    (root / "lucid.toml").unlink()
    for _ in ("without its settings", "as a share that is not mounted"):
        with pytest.raises(NoBrainError):
            Brain.open(root)
        shutil.rmtree(root)
        root.mkdir()


@pytest.mark.parametrize("config", ["memory: {}\n", "memory:\n  memory_enabled: false\n"])
def test_eject_takes_the_lock_of_the_archive_and_leaves_the_agents_own(tmp_path, config):
    folder = write_files(tmp_path / "home", HERMES | {"config.yaml": config})
    run(folder, "move", Brain.open(folder).facts[0].id, "--store", "ARCHIVE")
    assert (folder / "memories/ARCHIVE.md.lock").exists()
    run(folder, "eject", "--yes")
    assert [path.name for path in folder.rglob("*.lock")] == ["MEMORY.md.lock"]
    assert (folder / "memories/ARCHIVE.md").read_text().startswith("The kiln")
