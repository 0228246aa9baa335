import pytest

from lucid import Brain, LucidError
from lucid.review.lost_facts import lost_facts
from tests.projects import commit_all, make_project
from tests.review.test_lost import CLAY, GLAZE, RULE, WEAK, lost
from tests.support import git

SAFETY = "## Safety\n\nNever:\n\n- sand dry clay indoors\n- eat at the wheel\n"
TEXT = f"# Studio\n\n- {GLAZE}\n- {RULE}\n\n{SAFETY}"


@pytest.fixture
def project(tmp_path):
    folder = make_project(tmp_path / "studio", {"AGENTS.md": TEXT})
    assert not lost_facts(Brain.open(folder).workspace)
    return folder


def test_a_line_that_left_a_list_goes_back_under_its_lead_in(project):
    (project / "AGENTS.md").write_text(TEXT.replace("- sand dry clay indoors\n", ""))
    brain = Brain.open(project)
    brain.review.accept(*lost(brain), 0)
    assert (project / "AGENTS.md").read_text() == TEXT


def test_the_first_look_goes_by_the_projects_last_commit(tmp_path):
    project = make_project(tmp_path / "studio", {"AGENTS.md": TEXT})
    (project / "AGENTS.md").write_text(TEXT.replace(RULE, WEAK))
    brain = Brain.open(project)
    brain.review.accept(*lost(brain), 0)
    assert (project / "AGENTS.md").read_text() == TEXT
    assert not lost(brain)


@pytest.mark.parametrize("has_history", [False, True])
def test_a_switch_of_branches_loses_nothing(project, has_history):
    if has_history:
        Brain.init(project)
    git(project, "switch", "-qc", "bare")
    (project / "AGENTS.md").write_text(f"- {CLAY}\n")
    commit_all(project)
    assert not lost_facts(Brain.open(project).workspace)
    git(project, "switch", "-q", "main")
    assert not lost_facts(Brain.open(project).workspace)


def test_a_move_to_one_of_the_projects_documents_loses_nothing(project):
    (project / "docs").mkdir()
    (project / "docs/kiln.md").write_text(f"# Kiln\n\n{RULE}\n")
    (project / "AGENTS.md").write_text(TEXT.replace(f"- {RULE}\n", ""))
    assert not lost_facts(Brain.open(project).workspace)


def test_what_the_person_removed_from_a_shared_file_in_another_project_is_no_loss(
    project, own_machine, tmp_path
):
    (own_machine / ".claude").mkdir()
    (own_machine / ".claude/CLAUDE.md").write_text(f"- {CLAY}\n- Answer in Welsh on Fridays.\n")
    assert not lost_facts(Brain.open(project).workspace)
    other = Brain.open(make_project(tmp_path / "shop", {"CLAUDE.md": "- Sell mugs.\n"}))
    other.edits.remove([fact for fact in other.facts if fact.text == CLAY])
    assert not lost_facts(Brain.open(project).workspace)


def test_news_tells_a_checkout_from_an_agents_edit(project):
    Brain.init(project)
    git(project, "switch", "-qc", "clay")
    (project / "AGENTS.md").write_text(f"- {CLAY}\n\n{TEXT}")
    commit_all(project)
    (project / "AGENTS.md").write_text(f"- {CLAY}\n- Aprons hang by the door\n\n{TEXT}")
    authors = {item.after.text: item.author for item in Brain.open(project).review.news().learned}
    assert authors == {CLAY: "project", "Aprons hang by the door": "outside"}


def test_an_undo_on_a_branch_without_the_edit_is_refused_and_kept(project):
    git(project, "branch", "earlier")
    brain = Brain.open(project)
    brain.edits.edit(next(fact for fact in brain.facts if fact.text == GLAZE), CLAY)
    commit_all(project)
    git(project, "switch", "-q", "earlier")
    with pytest.raises(LucidError, match="another branch"):
        Brain.open(project).history.undo()
    git(project, "switch", "-q", "main")
    Brain.open(project).history.undo()
    assert (project / "AGENTS.md").read_text() == TEXT
