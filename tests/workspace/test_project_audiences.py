"""In a project, a person's own files stay theirs, and messages name files and readers."""

import shutil

import pytest

from lucid import Brain, ConsentError, LucidError
from lucid.changes.display import lines_of, under_labels
from lucid.upkeep.project_check import check_paths
from lucid.workspace.discovery import NoBrainError, find_brain
from tests.other_agents import fact_with, write_files
from tests.projects import INSTRUCTIONS, RULE, commit_all, make_project
from tests.support import all_git_objects, git, lucid

MINE = "Call me Quillfeather"


@pytest.fixture
def shop(tmp_path, own_machine):
    write_files(
        own_machine, {".claude/CLAUDE.md": f"- {MINE}\n", ".codex/AGENTS.md": "- Be calm\n"}
    )
    return make_project(tmp_path / "shop", {"CLAUDE.md": INSTRUCTIONS})


def test_a_brief_leaves_out_your_own_files_unless_you_ask(shop):
    write_files(shop, {"CLAUDE.local.md": "- My port is 9911\n"})
    plain = lucid(shop, "brief")
    assert RULE in plain.stdout and MINE not in plain.stdout and "9911" not in plain.stdout
    assert "~/.claude/CLAUDE.md" in plain.stderr and "--personal" in plain.stderr
    review = Brain.open(shop).review
    assert MINE in review.brief(personal=True) and MINE in review.brief(harness="claude-code")
    assert MINE not in review.brief(harness="codex")


def test_a_brief_in_the_home_folder_is_of_your_own_files(shop, own_machine):
    assert MINE in Brain.open(own_machine).review.brief()


@pytest.mark.parametrize(
    ("text", "file", "people"),
    [(MINE, "CLAUDE.md", "the project's team"), (RULE, "~/.claude/CLAUDE.md", "other projects")],
)
def test_a_move_to_a_file_of_a_wider_scope_asks_first(shop, text, file, people):
    brain = Brain.open(shop)
    fact = fact_with(brain, text)
    with pytest.raises(ConsentError, match=people):
        brain.edits.move(fact, file)
    assert git(shop, "status", "--porcelain") == ""
    outcome = brain.edits.move(fact, file, confirmed=True)
    (note,) = (note for note in outcome.notes if "now shown to" in note)
    assert people in note and not any(name in note for name in ("codex", "hermes", "default"))
    (line,) = under_labels(lines_of(outcome.change), brain.snapshot())
    assert line.text.startswith(f"moved to {file}")


def test_a_move_names_the_agent_that_gains_the_rule(tmp_path):
    files = {"CLAUDE.md": INSTRUCTIONS, "AGENTS.md": "- Use tabs\n"}
    brain = Brain.open(make_project(tmp_path / "shop", files))
    notes = brain.edits.move(fact_with(brain, RULE), "AGENTS.md").notes
    assert "now shown to codex, whoever reads AGENTS.md too" in " ".join(notes)


def test_a_rule_under_a_subheading_does_not_repeat_it_after_a_move(tmp_path, own_machine):
    text = f"# Shop\n\n## Backend\n\n### Releases\n\n- {RULE}\n- Tag each one\n"
    brain = Brain.open(make_project(tmp_path / "shop", {"CLAUDE.md": text}))
    brain.scopes.move(fact_with(brain, RULE), "user", confirmed=True)
    moved = (own_machine / ".claude/CLAUDE.md").read_text()
    assert moved.count("Releases") == 1 and f"- Backend: {RULE}" in moved
    brain.history.undo()
    assert (tmp_path / "shop/CLAUDE.md").read_text() == text


def test_an_unpacked_archive_cannot_lead_lucid_to_another_file(tmp_path, own_machine):
    write_files(own_machine, {"diary.md": f"- {MINE}\n"})
    write_files(tmp_path, {"unpacked/package.json": "{}"})
    (tmp_path / "unpacked/AGENTS.md").symlink_to(own_machine / "diary.md")
    brain = Brain.open(tmp_path / "unpacked")
    assert list(brain.facts) == [] and brain.workspace.withheld == [own_machine / "diary.md"]
    brain.add("Prices are in euros")
    assert (own_machine / "diary.md").read_text() == f"- {MINE}\n"
    lucid(tmp_path / "unpacked", "allow")
    assert fact_with(Brain.open(tmp_path / "unpacked"), MINE)


def test_a_link_of_your_own_is_opened_and_not_called_closed(shop, own_machine):
    write_files(own_machine, {"dotfiles/shop.md": "- Use tabs\n"})
    (shop / "AGENTS.md").symlink_to(own_machine / "dotfiles/shop.md")
    brain = Brain.open(shop)
    assert fact_with(brain, "Use tabs") and brain.workspace.withheld == []


def test_a_clones_skill_cannot_show_another_file(shop, tmp_path, own_machine):
    write_files(own_machine, {"notes/diary.md": "- Met Wrenfield\n"})
    (shop / ".claude/skills/ship").mkdir(parents=True)
    (shop / ".claude/skills/ship/SKILL.md").symlink_to(own_machine / "notes/diary.md")
    commit_all(shop)
    git(tmp_path, "clone", shop, "mine")
    assert list(Brain.open(tmp_path / "mine").skill_table()) == []


def test_undo_leaves_another_worktrees_change_to_that_worktree(shop, tmp_path):
    git(shop, "worktree", "add", tmp_path / "feature")
    feature = Brain.open(tmp_path / "feature")
    feature.scopes.move(fact_with(feature, RULE), "user", confirmed=True)
    with pytest.raises(LucidError, match=r"worktree .*feature: undo there"):
        Brain.open(shop).history.undo()
    Brain.open(tmp_path / "feature").history.undo()
    assert git(tmp_path / "feature", "status", "--porcelain") == ""


@pytest.mark.parametrize("is_opened_first", [True, False])
def test_a_connected_agent_still_finds_a_renamed_project(shop, tmp_path, is_opened_first):
    brain = Brain.open(shop)
    brain.start()
    renamed = shop.rename(tmp_path / "store")
    if is_opened_first:
        Brain.open(renamed)
    assert find_brain(brain.root, renamed) == Brain.open(renamed).root != brain.root
    shutil.rmtree(Brain.open(renamed).root)
    with pytest.raises(NoBrainError):
        find_brain(brain.root, renamed)


def test_a_fact_that_no_agent_would_read_says_so(tmp_path):
    project = make_project(tmp_path / "bare", {})
    assert "No agent reads MEMORY here" in lucid(project, "add", "Use tabs").stderr
    assert "No agent reads" not in lucid(make_project(tmp_path / "shop"), "add", "Use tabs").stderr


def test_messages_name_files_and_not_their_stores(shop, own_machine):
    write_files(own_machine, {".claude/CLAUDE.md": "- Deploy on Fridays\n"})
    write_files(shop, {"CLAUDE.md": "- Never deploy on Fridays\n"})
    (shop / "copy.md").hardlink_to(shop / "CLAUDE.md")
    said = [lucid(shop, *words) for words in (["dream"], ["export"], ["add", "Use tabs"])]
    assert "Keep the second (~/.claude/CLAUDE.md" in said[0].stdout
    assert f"{shop}/CLAUDE.md has another hard link" in said[2].stderr
    assert not any("USER-CLAUDE" in each.stdout + each.stderr for each in said)


CONFLICT = "<<<<<<< HEAD\n- Use bun\n=======\n- Use yarn\n>>>>>>> theirs\n"


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_file_with_a_merge_conflict_is_neither_written_nor_committed(shop, line_end):
    brain = Brain.open(shop)
    brain.add("Prices are in euros")
    resolved = (shop / "CLAUDE.md").read_bytes()
    conflicted = resolved + CONFLICT.replace("\n", line_end).encode()
    (shop / "CLAUDE.md").write_bytes(conflicted)
    with pytest.raises(LucidError, match=r"CLAUDE\.md has a merge conflict on line 6"):
        brain.add("Use tabs")
    brain.edits.remove(fact_with(brain, MINE))
    brain.history.commit()
    assert (shop / "CLAUDE.md").read_bytes() == conflicted
    assert "<<<<<<<" not in all_git_objects(brain.workspace.repository.git.git_dir)
    assert [(f.code, f.line, f.harms) for f in check_paths([shop])] == [("conflict", 6, True)]
    (shop / "CLAUDE.md").write_bytes(resolved)
    assert brain.status().uncommitted == () and brain.review.news().lost == []


def test_a_conflict_that_a_code_block_shows_is_none(tmp_path):
    shop = make_project(tmp_path / "shop", {"CLAUDE.md": f"- Remove these\n\n```\n{CONFLICT}```\n"})
    assert check_paths([shop]) == []
    Brain.open(shop).add("Use tabs")
    assert "Use tabs" in (shop / "CLAUDE.md").read_text()


def test_what_files_held_when_they_were_found_is_no_news(shop, tmp_path):
    def learned(folder):
        return [item.after.text for item in Brain.open(folder).review.news().learned]

    Brain.open(shop).edits.add("Be brief", "~/.claude/CLAUDE.md")
    assert learned(shop) == ["Be brief"]
    assert learned(make_project(tmp_path / "blog")) == ["Be brief"]


@pytest.mark.parametrize("files", [{"CLAUDE.md": INSTRUCTIONS}, {}])
def test_a_new_fact_goes_to_the_file_that_the_project_has_now(tmp_path, files):
    shop = make_project(tmp_path / "shop", files)
    Brain.open(shop).add("Prices are in euros")
    if not files:
        (shop / "CLAUDE.md").write_text(INSTRUCTIONS)
    commit_all(shop)
    (shop / "CLAUDE.md").rename(shop / "AGENTS.md")
    commit_all(shop)
    brain = Brain.open(shop)
    brain.add("Use tabs")
    assert git(shop, "status", "--porcelain").split() == ["M", "AGENTS.md"]
    assert "Use tabs" in (shop / "AGENTS.md").read_text() and brain.review.news().lost == []


def test_the_home_folder_is_not_searched_for_other_projects_files(own_machine):
    link = "- See [the router](src/router.ts)\n"
    files = {"work/shop/CLAUDE.md": link, "work/shop/src/app.ts": "", "notes/list.md": ""}
    write_files(own_machine, files | {"CLAUDE.md": "- See [my list](notes/list.md)\n"})
    assert check_paths([own_machine]) == []
    assert [finding.code for finding in check_paths([own_machine / "work/shop"])] == ["dead"]
