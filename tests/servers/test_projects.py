"""A project's brain serves that project and its worktrees, and no other."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from lucid.brain import Brain
from lucid.harnesses.claude_code.home_folder import folder_name, memory_folder
from lucid.servers.hook import answer
from tests.projects import INSTRUCTIONS, RULE, make_project
from tests.support import LUCID, git, texts, write_skill


def run(folder, *arguments):
    command = [*LUCID, *map(str, arguments)]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def told(brain, folder, name="SessionStart", harness=None, prompt="hello"):
    event = {"hook_event_name": name, "cwd": str(folder), "prompt": prompt}
    reply = answer(json.dumps(event).encode(), brain and str(brain.root), harness, False).fields
    return json.dumps(reply) if reply else ""


def worktree(project, place):
    git(project, "worktree", "add", "-q", place)
    return place


@pytest.fixture
def shop(tmp_path):
    return make_project(tmp_path / "shop")


def shadow_agents_md(project):
    """Give the project a CLAUDE.md, so that its AGENTS.md reaches Claude Code only by the hook."""
    (project / "CLAUDE.md").write_text("# Notes for Claude\n")


@pytest.fixture
def blog(tmp_path):
    return make_project(tmp_path / "blog", {})


def test_a_command_in_another_project_stays_there(shop, blog, tmp_path):
    run(shop, "init")
    (notes := tmp_path / "notes").mkdir()
    (notes / "CLAUDE.md").write_text("- Write in Danish\n")
    for folder in (blog, notes, make_project(shop / "vendor" / "lib", {})):
        done = run(folder, "add", "Posts go out on Mondays")
        assert done.returncode == 0 and f"Started a history of {folder}," in done.stderr
    assert "Mondays" not in run(shop, "list").stdout
    assert (shop / "AGENTS.md").read_text() == INSTRUCTIONS
    assert told(None, blog) == ""


def test_a_write_names_a_brain_that_is_not_at_hand(shop, blog):
    run(blog, "init", "my-brain")
    assert str(blog / "my-brain") in run(blog, "add", "Likes tea").stderr
    assert run(blog, "list").stderr == ""
    run(shop, "init")
    assert str(shop) not in run(shop, "add", "Prices are in euros").stderr


@pytest.mark.parametrize("place", ["beside", "shop/.claude/worktrees/w"])
def test_a_command_in_a_worktree_uses_its_projects_brain(shop, blog, tmp_path, place):
    run(shop, "init")
    run(blog, "init", "my-brain")
    tree = worktree(shop, tmp_path / place)
    assert "a brain already" in run(tree, "init").stderr
    run(blog, "init", "my-brain")
    run(tree, "add", "Prices are in euros")
    assert "Prices are in euros" in (tree / "AGENTS.md").read_text()
    main = Brain.open(shop)
    assert main.history.log()[0].action == "add" and main.status().uncommitted == ()
    assert "Prices are in euros" not in texts(main)


def test_a_project_finds_its_own_memory_folder_before_anothers_brain(shop, blog):
    run(blog, "init", memory_folder(blog))
    run(shop, "init")
    assert run(blog, "add", "Posts go out on Mondays").returncode == 0
    assert texts(Brain.open(memory_folder(blog))) == ["Posts go out on Mondays"]


@pytest.mark.parametrize("harness", [None, "default"])
@pytest.mark.parametrize("in_memory_folder", [False, True])
def test_the_hook_keeps_to_the_project(shop, blog, tmp_path, harness, in_memory_folder):
    brain = Brain.init(memory_folder(shop) if in_memory_folder else shop)
    brain.add("Never refund by hand", kind="constraint")
    brain.add("The hello page was redone in May", "ARCHIVE")
    trees = [worktree(shop, place) for place in (tmp_path / "w", shop / ".claude/worktrees/x")]
    shadow_agents_md(shop)
    for name in ("SessionStart", "UserPromptSubmit"):
        assert told(brain, blog, name, harness) == ""
        for folder in (shop, shop / "src", *trees):
            assert "Never refund" in told(brain, folder, name, harness)


def test_a_worktree_gets_what_its_own_claude_md_lacks(tmp_path):
    project = make_project(tmp_path / "shop", {"CLAUDE.md": INSTRUCTIONS})
    brain, tree = Brain.init(project), worktree(project, tmp_path / "w")
    brain.add("Never refund by hand", kind="constraint")
    assert "Never refund" in told(brain, tree) and RULE not in told(brain, tree)
    assert "Never refund" in told(brain, tree, "UserPromptSubmit")


def test_a_worktree_picks_its_projects_harness(make_brain, shop, tmp_path):
    settings = f'[stores.SHOP]\n[harnesses.shop]\nreads = ["SHOP"]\nfolders = ["{shop}"]'
    brain = make_brain(settings=settings, SHOP=["Prices are in euros"])
    assert "euros" in told(brain, worktree(shop, tmp_path / "w"))


def test_a_general_brain_serves_everywhere_but_keeps_a_projects_file_to_it(make_brain, shop, blog):
    brain = make_brain(settings=f'stores.SHOP.path = "{shop}/AGENTS.md"', USER=["Likes tea"])
    shadow_agents_md(shop)
    assert RULE in told(brain, shop)
    assert "Likes tea" in told(brain, blog) and RULE not in told(brain, blog)


def test_the_users_own_instructions_are_no_project(blog):
    (folder := Path.home() / ".claude").mkdir()
    (folder / "CLAUDE.md").write_text("- Likes tea\n")
    brain = Brain.init(folder)
    brain.add(RULE, kind="constraint")
    assert RULE in told(brain, blog, "UserPromptSubmit")


@pytest.mark.parametrize(
    "options",
    [["--by-folder"], ["--by-folder", "--harness", "default"], ["--harness", "default"], []],
)
async def test_the_server_neither_tells_nor_takes_in_another_project(shop, blog, tmp_path, options):
    brain = Brain.init(shop)
    command, *arguments = [*LUCID, "--brain", str(brain.root), "serve", *options]

    def client(folder):
        env = dict(os.environ)
        return Client(StdioServerParameters(command=command, args=arguments, env=env, cwd=folder))

    head = brain.workspace.head()
    async with client(blog) as elsewhere:
        for tool, values in (("context", {}), ("remember", {"text": "Posts go out on Mondays"})):
            result = await elsewhere.call_tool(tool, values)
            assert result.is_error and "another project's" in result.content[0].text
    assert brain.workspace.head() == head
    async with client(worktree(shop, tmp_path / "w")) as at_home:
        assert RULE in (await at_home.call_tool("context", {})).content[0].text


def test_a_new_brain_at_the_top_of_a_checkout_is_that_projects(shop, blog):
    run(blog, "init")
    (brain := Brain.open(blog)).add(RULE, kind="constraint")
    run(shop, "add", "Prices are in euros")
    assert texts(brain) == [RULE]
    assert RULE in told(brain, blog) and told(brain, shop) == ""


def test_a_packages_brain_serves_the_top_of_its_checkout_and_no_other_package(tmp_path):
    top = make_project(tmp_path / "all", {"shop/AGENTS.md": INSTRUCTIONS, "blog/post.txt": ""})
    brain = Brain.init(top / "shop")
    assert RULE in told(brain, top) and told(brain, top / "blog") == ""


def test_the_hook_never_sends_a_skill_that_only_a_person_may_start(make_brain, blog):
    brain = make_brain(MEMORY=["Likes tea"])
    file = write_skill(brain.root, "deploy-prod", "Deploy the shop to production", "Run ship.")
    task = "deploy the shop to production"
    assert "Run ship." in told(brain, blog, "UserPromptSubmit", prompt=task)
    file.write_text(file.read_text().replace("name:", "disable-model-invocation: true\nname:"))
    for name in ("SessionStart", "UserPromptSubmit"):
        assert "deploy-prod" not in told(brain, blog, name, prompt=task)


def test_folders_are_named_as_claude_code_names_them():
    assert folder_name(Path("/srv/a🚀b/é")) == "-srv-a--b--"
    name = folder_name(Path("/srv/" + "/".join(["a🚀" + "b" * 70] * 3)))
    assert (len(name.rpartition("-")[0]), name.rpartition("-")[2]) == (200, "ahfgu1")


def test_a_project_with_only_gemini_md_is_adopted(tmp_path):
    project = make_project(tmp_path / "shop", {"GEMINI.md": INSTRUCTIONS})
    assert RULE in texts(Brain.init(project))
    assert git(project, "status", "--porcelain") == ""
