"""Rules move between scopes, and a file that projects share has one history."""

import pytest

from lucid import Brain, ConsentError, LucidError
from lucid.harnesses.claude_code.home_folder import memory_folder
from lucid.storage.user import state_folder
from tests.other_agents import CLAUDE, fact_with, write_files
from tests.projects import INSTRUCTIONS, RULE, make_project
from tests.support import all_git_objects, git


@pytest.fixture
def shop(tmp_path):
    return make_project(tmp_path / "shop", {"CLAUDE.md": INSTRUCTIONS})


@pytest.fixture
def blog(tmp_path):
    return make_project(tmp_path / "blog", {"CLAUDE.md": f"- Post on Mondays\n- {RULE}\n"})


@pytest.fixture
def mine(own_machine):
    write_files(own_machine, {".claude/CLAUDE.md": "- Call me Quillfeather\n- Be brief\n"})
    return own_machine / ".claude/CLAUDE.md"


def objects(brain):
    return all_git_objects(brain.workspace.repository.git.git_dir)


@pytest.mark.parametrize("scope", ["user", "local"])
def test_a_move_makes_the_file_and_one_undo_removes_it(shop, own_machine, scope):
    file = own_machine / ".claude/CLAUDE.md" if scope == "user" else shop / "CLAUDE.local.md"
    brain = Brain.open(shop)
    rule = fact_with(brain, RULE)
    with pytest.raises(ConsentError, match=r"a new file.*team would lose it"):
        brain.scopes.move(rule, scope)
    assert not file.exists() and not brain.workspace.is_started
    brain.scopes.move(rule.id, scope, confirmed=True)
    assert RULE in file.read_text() and RULE not in (shop / "CLAUDE.md").read_text()
    brain = Brain.open(shop)
    assert brain.locate(rule.id).scope == scope and brain.status().uncommitted == ()
    brain.history.undo()
    assert not file.exists() and git(shop, "status", "--porcelain") == ""
    Brain.open(shop).history.redo()
    assert RULE in file.read_text()


def test_a_plan_says_who_gains_and_loses(tmp_path, mine):
    brain = Brain.open(make_project(tmp_path / "shop"))
    shared = brain.scopes.plan(fact_with(brain, "Be brief"), "project")
    assert (shared.file, shared.losses) == ("AGENTS.md", ("your other projects",))
    assert shared.gains == ("Codex", "the project's team")
    assert "stops loading AGENTS.md" in brain.scopes.plan(fact_with(brain, RULE), "local").warning
    with pytest.raises(LucidError, match="has that scope"):
        brain.scopes.plan(fact_with(brain, RULE), "project")


def test_a_rule_of_two_agents_goes_to_the_users_file_of_the_same_name(shop, own_machine):
    (shop / "AGENTS.md").symlink_to("CLAUDE.md")
    write_files(own_machine, {".codex/AGENTS.md": "- Be brief\n", ".claude/settings.json": "{}"})
    brain = Brain.open(shop)
    planned = brain.scopes.plan(fact_with(brain, RULE), "user")
    assert planned.file == "~/.claude/CLAUDE.md" and "Codex" in planned.losses


@pytest.mark.parametrize("is_started", [False, True])
def test_a_shared_file_has_one_history(shop, blog, mine, is_started):
    here, there = Brain.open(shop), Brain.open(blog)
    if is_started:
        there.add("Drafts are private")
    fact = fact_with(here, "Be brief")
    here.edits.label(fact.id, kind="constraint")
    edit = here.edits.edit(fact.id, "Use few words")

    assert (there.fact(fact.id).text, there.fact(fact.id).kind) == ("Use few words", "constraint")
    last = there.history.of_fact(fact.id)[0]
    assert (last.summary, last.author) == (edit.summary, here.history.log()[0].author)
    assert there.status().uncommitted == () and there.workspace.is_started == is_started
    there.history.revert(last.rev)
    assert "Be brief" in mine.read_text() and here.status().uncommitted == ()
    for brain in (here, there):
        actions = [commit.action for commit in brain.history.of_fact(fact.id)]
        assert actions[:3] == ["revert", "edit", "update"] and actions.count("edit") == 1


def test_a_rule_keeps_its_id_where_another_project_repeats_it(shop, blog, mine):
    here, there = Brain.open(shop), Brain.open(blog)
    rule = fact_with(there, RULE)
    there.edits.label(rule.id, pinned=True)
    here.scopes.move(rule.id, "user", confirmed=True)
    own, shared = (fact for fact in there.facts if fact.text == RULE)
    assert shared.id == rule.id and own.pinned and there.status().uncommitted == ()
    assert not [p for p in there.dream() if {own, shared} <= set(p.entries) and p.sure]
    there.history.undo()  # its own label, and not the other project's move
    assert RULE in mine.read_text()


def test_a_memory_folders_own_history_is_part_of_its_projects(shop):
    folder = Brain.init(write_files(memory_folder(shop), CLAUDE))
    fact = fact_with(folder, "Grafana")
    folder.edits.label(fact.id, pinned=True)
    project = Brain.open(shop)
    assert project.fact(fact.id).pinned
    project.edits.edit(fact.id, "Latency is on the wall screen.")
    folder.add("Deploys are on Tuesdays")
    assert [commit.action for commit in folder.history.of_fact(fact.id)][:2] == ["edit", "update"]


def test_forget_reaches_every_history_and_cache(shop, blog, mine, tmp_path):
    here, there = Brain.open(shop), Brain.open(blog)
    there.edits.edit(fact_with(there, "Quillfeather").id, "Call me Dr Quillfeather")
    looker = Brain.open(make_project(tmp_path / "wiki"))
    assert looker.history.log() and "Quillfeather" in objects(looker)
    here.eraser.forget(fact_with(here, "Quillfeather").id)
    assert "Quillfeather" not in mine.read_text() + objects(here) + objects(Brain.open(blog))
    assert not list(state_folder().glob("looks/*/*"))
    assert Brain.open(blog).status().uncommitted == ()


def test_personal_files_leave_only_when_asked(shop, mine, hub):
    (shop / "CLAUDE.local.md").write_text("- My port is 4000\n")
    brain = Brain.init(shop)
    exported = "".join(brain.exchange.export_facts().items)
    assert RULE in exported and "Quillfeather" not in exported and "4000" not in exported
    assert "Quillfeather" in "".join(brain.exchange.export_facts(["~/.claude/CLAUDE.md"]).items)
    with pytest.raises(ConsentError, match=r"CLAUDE.local.md, ~/.claude/CLAUDE.md"):
        brain.remote.sync(str(hub))
    assert all_git_objects(hub) == ""
    brain.remote.sync(str(hub), confirmed=True)
    brain.add("Prices are in euros")
    assert brain.remote.sync().rev


def test_a_project_that_syncs_takes_in_no_personal_file_by_itself(shop, hub, own_machine):
    Brain.init(shop).remote.sync(str(hub))
    write_files(own_machine, {".claude/CLAUDE.md": "# Quillfeather\n\n- Be brief\n"})
    brain = Brain.open(shop)
    brain.add("Prices are in euros")
    brain.remote.sync()
    assert "Quillfeather" not in objects(brain)
    brain.edits.edit(fact_with(brain, "Be brief").id, "Be very brief")
    with pytest.raises(ConsentError):
        brain.remote.sync()
    brain.history.undo()
    assert fact_with(brain, "Be brief") and "Quillfeather" not in all_git_objects(hub)
