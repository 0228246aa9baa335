import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lucid.brain import Brain
from lucid.model import LucidError
from lucid.storage.formats.splice import with_import
from lucid.upkeep.project_check import check_paths
from lucid.workspace.rules import rules_of
from tests.projects import make_project
from tests.support import git

SHARED = """\
## Build

- Install with pnpm
- The staging port is 8080

## Git

Never:
- Push to main
- Rewrite a published branch
"""
AGENTS = f"# AGENTS.md\n\n{SHARED}"
CLAUDE = f"# CLAUDE.md\n\n{SHARED}"


@pytest.fixture
def project(tmp_path):
    return lambda files: make_project(tmp_path / "shop", files)


def notes(folder):
    found = (finding for finding in check_paths([folder]) if finding.code == "drift")
    return [(finding.file.relative_to(folder).as_posix(), finding.line) for finding in found]


def offer(brain, title):
    [proposal] = [proposal for proposal in brain.dream() if proposal.title.startswith(title)]
    return proposal


def test_each_difference_is_noted_at_its_line_in_nested_files_too(project):
    claude = CLAUDE.replace("8080", "9090") + "- Skip the hooks\n"
    folder = project({"api/AGENTS.md": AGENTS, "api/CLAUDE.md": claude})
    assert notes(folder) == [("api/AGENTS.md", 6), ("api/CLAUDE.md", 13)]
    assert not any(finding.harms for finding in check_paths([folder]))


def test_the_same_words_under_an_opposite_lead_in_have_drifted(project):
    claude = CLAUDE.replace("- Push to main\n", "") + "\nAlways:\n- Push to main\n"
    assert ("AGENTS.md", 11) in notes(project({"AGENTS.md": AGENTS, "CLAUDE.md": claude}))


@pytest.mark.parametrize(
    "files",
    [
        {"CLAUDE.md": CLAUDE.replace("- Install with pnpm", "* Install with\n  **`pnpm`**.")},
        {"CLAUDE.md": f"@AGENTS.md\n\n{SHARED}- Skip the hooks\n"},
        {"CLAUDE.md": f"{CLAUDE}\n## For Claude\n\n- Plan first\n"},
        {"CLAUDE.md": f"{CLAUDE}\n<!-- lucid: ignore drift -->\nPlan first.\n"},
        {"CLAUDE.md": f"{CLAUDE}\nPlan first.\n", ".lucidignore": "AGENTS.md drift"},
        {"CLAUDE.md": "- Plan first\n- Install with pnpm\n- Write tests before code\n"},
        {
            "CLAUDE.md": CLAUDE.replace("- Install with pnpm\n", ""),
            ".claude/rules/build.md": "- Install with pnpm\n",
        },
    ],
    ids=["markup", "import", "its own", "comment", "ignored", "unlike", "a rules file"],
)
def test_files_that_have_not_drifted_get_no_note(project, files):
    assert notes(project({"AGENTS.md": AGENTS, **files})) == []


def test_a_link_gets_no_proposal(project):
    folder = project({"AGENTS.md": AGENTS})
    (folder / "CLAUDE.md").symlink_to("AGENTS.md")
    assert not {"drift", "repair"} & {proposal.kind for proposal in Brain.open(folder).dream()}


def test_either_wording_can_go_into_both_files_and_the_loss_is_named(project):
    folder = project({"AGENTS.md": AGENTS, "CLAUDE.md": CLAUDE.replace("8080", "9090")})
    brain = Brain.open(folder)
    proposal = offer(brain, "Two wordings")
    assert proposal.suggested is None
    assert [(loss.terms, loss.new_readers) for loss in proposal.losses] == [
        (("9090",), ("Claude Code",)),
        (("8080",), ("Codex",)),
    ]
    assert "contradiction" not in {each.kind for each in brain.dream()}
    brain.review.accept(proposal, 0)
    assert ((folder / "CLAUDE.md").read_text(), notes(folder)) == (CLAUDE, [])


def test_what_either_file_lacks_is_copied_to_its_place_and_undone(project):
    release = "\n## Release\n\nRun:\n\n```sh\nmake dist\n```\n"
    agents = AGENTS.replace("- Push", "- Skip the hooks\n- Push")
    folder = project({"AGENTS.md": agents, "CLAUDE.md": (CLAUDE + release).replace("\n", "\r\n")})
    brain = Brain.open(folder)
    brain.review.accept(offer(brain, "One source"), 1)
    assert (folder / "AGENTS.md").read_text() == agents + release
    expected = (agents + release).replace("AGENTS", "CLAUDE").replace("\n", "\r\n")
    assert (folder / "CLAUDE.md").read_bytes() == expected.encode()
    brain.history.undo()
    assert git(folder, "status", "--porcelain") == ""


def test_an_import_keeps_a_files_own_rules_under_their_lead_in(project):
    agents = AGENTS.replace("- Install", "- Lint first\n- Install")
    folder = project({"AGENTS.md": agents, "CLAUDE.md": f"{CLAUDE}- Skip the hooks\n"})
    brain = Brain.open(folder)
    proposal = offer(brain, "One source")
    assert (proposal.losses[0].terms, proposal.losses[0].new_readers) == ((), ("Claude Code",))
    brain.review.accept(proposal, 0)
    assert (folder / "CLAUDE.md").read_text() == (
        "# CLAUDE.md\n\n@AGENTS.md\n\n## Git\n\nNever:\n- Skip the hooks\n"
    )
    assert all(rule.text in brain.prompt("claude-code") for rule in rules_of(agents))
    assert "drift" not in {each.kind for each in brain.dream()}
    brain.history.undo()
    assert git(folder, "status", "--porcelain") == ""


def test_an_import_takes_a_code_block_away_with_its_lead_in(project):
    warning = "\nNever run:\n\n```sh\nmake wipe\n```\n"
    folder = project({"AGENTS.md": AGENTS + warning, "CLAUDE.md": CLAUDE + warning})
    brain = Brain.open(folder)
    brain.review.accept(offer(brain, "One source"), 0)
    assert (folder / "CLAUDE.md").read_text() == "# CLAUDE.md\n\n@AGENTS.md\n"


@pytest.mark.parametrize("name", ["AGENTS.md", "CLAUDE.md"])
def test_an_import_is_refused_once_either_file_has_moved_on(project, name):
    folder = project({"AGENTS.md": AGENTS, "CLAUDE.md": CLAUDE})
    brain = Brain.open(folder)
    proposal = offer(brain, "One source")
    (folder / name).write_text(SHARED.replace("- Install with pnpm\n", ""))
    with pytest.raises(LucidError):
        brain.review.accept(proposal, 0)
    assert "@" not in (folder / "CLAUDE.md").read_text()


def test_a_rejected_copy_is_not_offered_again(project):
    brain = Brain.open(project({"AGENTS.md": AGENTS, "CLAUDE.md": f"{CLAUDE}- Skip the hooks\n"}))
    brain.review.reject(offer(brain, "Only in CLAUDE.md"))
    assert not [proposal for proposal in brain.dream() if proposal.title.startswith("Only in")]


def test_a_file_that_only_links_to_another_is_offered_the_import(project):
    folder = project({"AGENTS.md": AGENTS, "CLAUDE.md": "The guide is [here](AGENTS.md).\n"})
    brain = Brain.open(folder)
    [proposal] = [proposal for proposal in brain.dream() if proposal.kind == "repair"]
    assert (proposal.suggested, proposal.losses[0].new_readers) == (None, ("Claude Code",))
    brain.review.accept(proposal, 0)
    assert "Install with pnpm" in brain.prompt("claude-code")
    assert check_paths([folder]) == []


def test_a_line_that_an_adapter_can_mend_is_offered(project):
    folder = project({".claude/CLAUDE.md": "- Follow @docs/tabs.md\r\n", "docs/tabs.md": "- Tabs"})
    brain = Brain.open(folder)
    brain.review.accept(offer(brain, "Mend .claude/CLAUDE.md:1"), 0)
    assert "- Tabs" in brain.prompt("claude-code")
    assert (folder / ".claude/CLAUDE.md").read_bytes() == b"- Follow @../docs/tabs.md\r\n"


def test_a_waived_finding_is_not_proposed(project):
    folder = project({"AGENTS.md": "- The router is in `src/router.ts`\n", "src/router.ts": "go"})
    git(folder, "rm", "-q", "src/router.ts")
    git(folder, "commit", "-qm", "Remove it")
    brain = Brain.open(folder)
    assert "dead" in {proposal.kind for proposal in brain.dream()}
    (folder / ".lucidignore").write_text("AGENTS.md dead\n")
    assert "dead" not in {proposal.kind for proposal in brain.dream()}


BLOCKS = [
    "## A",
    "### B",
    "Never:",
    "**Always**",
    "- one",
    "- two",
    "1. six",
    "Ten.",
    "```\nx\n```",
]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(BLOCKS), max_size=9), st.data())
def test_an_import_leaves_every_rule_that_is_not_shared_as_it_was_meant(blocks, data):
    content = "\n\n".join(blocks)
    rules = rules_of(content)
    shared = {rule.at for rule in rules if data.draw(st.booleans())}
    left = {(r.text, r.labels) for r in rules_of(with_import(content, "@x.md", shared))}
    assert {(rule.text, rule.labels) for rule in rules if rule.at not in shared} <= left
