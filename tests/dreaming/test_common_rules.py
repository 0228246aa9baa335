import json

import pytest

from lucid.brain import Brain
from lucid.harnesses.claude_code.home_folder import folder_name
from tests.projects import make_project
from tests.support import git

RULE = "## Git\n\nNever:\n- Push straight to main\n"


@pytest.fixture
def projects(tmp_path, own_machine):
    """Three projects with one rule in common. Each agent knows one of the other two."""
    shop, mill, farm = (
        make_project(tmp_path / name, {"CLAUDE.md": f"- Greet the {name} by name\n\n{RULE}"})
        for name in ("shop", "mill", "farm")
    )
    (own_machine / ".claude/projects" / folder_name(mill)).mkdir(parents=True)
    (own_machine / ".codex").mkdir()
    config = f'[projects."{farm}"]\ntrust_level = "trusted"\n'
    (own_machine / ".codex/config.toml").write_text(config)
    return shop, mill, farm


def offers(folder):
    return [proposal for proposal in Brain.open(folder).dream() if proposal.kind == "scope"]


def test_a_rule_of_three_projects_is_copied_to_the_users_file_and_undone(projects, own_machine):
    shop, own = projects[0], own_machine / ".claude/CLAUDE.md"
    [proposal] = offers(shop)
    assert (proposal.suggested, proposal.sure) == (None, False)
    assert "farm and mill" in proposal.reason
    assert proposal.losses[0].new_readers == ("Claude Code in all your projects",)
    brain = Brain.open(shop)
    brain.review.accept(proposal, 0)
    assert (own.read_text(), offers(shop)) == (RULE, [])
    assert [git(project, "status", "--porcelain") for project in projects] == ["", "", ""]
    brain.history.undo()
    assert not own.exists() or not own.read_text().strip()


def test_the_same_words_under_another_lead_in_are_another_rule(projects):
    (projects[1] / "CLAUDE.md").write_text(RULE.replace("Never", "You may"))
    assert offers(projects[0]) == []


def test_clones_and_worktrees_count_once(projects, own_machine, tmp_path):
    shop, mill, farm = projects
    git(mill, "remote", "add", "origin", "git@example.com:us/mill.git")
    git(farm, "remote", "add", "origin", "https://example.com/us/mill")
    git(shop, "worktree", "add", "-q", tmp_path / "branch")
    known = {"projects": {str(tmp_path / "branch"): {}, str(tmp_path / "gone"): {}}}
    (own_machine / ".claude.json").write_text(json.dumps(known))
    assert offers(shop) == []
