"""A project's catalogue of skills is for its team."""

from lucid.brain import Brain
from tests.support import git, lucid, write_skill


def test_a_projects_catalogue_has_none_of_the_persons_own_skills(own_machine, tmp_path):
    project = tmp_path / "shop"
    write_skill(project / ".claude", "ship-order", body="Then use job-hunt and side-gig.")
    write_skill(project / ".claude", "side-gig")
    (project / ".gitignore").write_text("side-gig/\n")
    (project / "CLAUDE.md").write_text("- Use tabs\n")
    git(project, "init")
    own = write_skill(own_machine / ".claude", "job-hunt", body="Before ship-order.")
    (project / ".claude/skills/linked-hunt").symlink_to(own.parent)

    listed = {row.skill.name for row in Brain.open(project).skill_table()}
    assert listed == {"ship-order", "side-gig", "job-hunt"}
    for options in ((), ("--json",)):
        page = lucid(project, "skills", "docs", *options).stdout
        assert "ship-order" in page and "hunt" not in page and "side-gig" not in page
    at_home = Brain.open(own_machine / ".claude").skill_catalogue()
    assert [entry.row.skill.name for entry in at_home] == ["job-hunt"]
