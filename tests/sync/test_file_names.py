"""In a project, sync and forget name the real files, and a refusal starts no history."""

import pytest

from lucid import Brain, LucidError
from tests.projects import make_project
from tests.support import all_git_objects
from tests.sync.machines import FACTS, id_of

FILE = "web/AGENTS.md"
RULES = "".join(f"- {fact}\n" for fact in FACTS) + "\n```\nssh zanzibar\n```\n"
SKILL = ".claude/skills/ship/SKILL.md"


@pytest.fixture
def shop(tmp_path):
    skill = "---\nname: ship\ndescription: Ship it\n---\nssh zanzibar\n"
    files = {"CLAUDE.md": "- Use tabs\n", FILE: RULES, SKILL: skill}
    return Brain.open(make_project(tmp_path / "shop", files))


def test_an_erasure_names_the_files_that_it_changes_or_leaves(shop):
    shop.add("Likes green tea")
    fact = id_of(shop, FACTS[0])
    assert f"Removes fact {fact} from {FILE}." in shop.eraser.plan(fact).lines
    plan = shop.eraser.plan_text("zanzibar")
    assert f"{FILE} quotes it, and will have [erased] in its place." in plan.lines
    assert f"{SKILL} holds the same words, and is left as it is." in plan.unreachable


def test_a_sync_that_stops_names_the_file(shop, hub, tmp_path):
    shop.remote.sync(str(hub))
    (tmp_path / "shop" / FILE).write_text("- Something else\n")
    with pytest.raises(LucidError, match=f"facts in {FILE} have vanished"):
        shop.remote.sync()


@pytest.mark.parametrize(
    "refused",
    [
        lambda brain: brain.eraser.forget("zzzz"),
        lambda brain: brain.eraser.forget("skills/none"),
        lambda brain: brain.eraser.forget_text("no such words"),
        lambda brain: brain.branches.create("a..b"),
        lambda brain: brain.remote.sync(),
        lambda brain: brain.remote.sync("no/such/folder"),
    ],
)
def test_a_refusal_starts_no_history(shop, refused):
    with pytest.raises(LucidError):
        refused(shop)
    assert not shop.workspace.root.exists()


@pytest.mark.parametrize("whole", [False, True])
def test_a_projects_skill_that_history_holds_is_erased_from_its_file_too(shop, tmp_path, whole):
    skill = shop.shelf.find("ship")
    seen = shop.shelf.read(skill)
    shop.shelf.save(skill, seen, seen.text() + "Then ring the bell\n")
    if whole:
        shop.eraser.forget(skill.folder)
        assert not (tmp_path / "shop" / SKILL).exists()
    else:
        assert f"{SKILL} quotes it" in " ".join(shop.eraser.plan_text("zanzibar").lines)
        shop.eraser.forget_text("zanzibar")
        assert "ssh [erased]\nThen ring" in (tmp_path / "shop" / SKILL).read_text()
    shop.add("Likes green tea")
    shop.history.commit()
    erased = "Then ring" if whole else "zanzibar"
    assert erased not in all_git_objects(shop.workspace.repository.git.git_dir)
