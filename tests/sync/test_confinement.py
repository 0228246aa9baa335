"""Settings and links that came through git reach nothing outside the brain until allowed."""

import json
import shutil
from pathlib import Path

import pytest

from lucid.brain import Brain
from lucid.model import LucidError
from tests.projects import RULE, commit_all, make_project
from tests.support import all_git_objects, git, lucid, texts

MINE = "- Quillfeather is being sold\n"
THEIRS = "The boiler is in the attic"


def declare(root, path):
    with (root / "lucid.toml").open("a") as settings:
        settings.write(f'\n[stores.HOUSE]\npath = "{path}"\nformat = "markdown"\n')


def clone(source, place):
    git(place.parent, "clone", "-q", source, place)
    return place


@pytest.fixture
def notes():
    (file := Path.home() / "notes.md").write_text(MINE)
    return file


@pytest.fixture
def remote(tmp_path):
    git(tmp_path, "init", "-q", "--bare", "-b", "main", "remote.git")
    return tmp_path / "remote.git"


@pytest.fixture
def there(make_brain, remote, tmp_path):
    """The other machine's brain, whose `..` is another folder."""
    brain = make_brain("other/brain", MEMORY=["Likes tea"])
    (tmp_path / "other/notes.md").write_text(f"- {THEIRS}\n")
    brain.remote.sync(str(remote))
    return brain


@pytest.fixture
def here(there, remote, notes):
    return Brain.open(clone(remote, Path.home() / "brain"))


@pytest.mark.parametrize("merges", [False, True])
def test_a_synced_store_passes_through_until_it_is_allowed(there, here, remote, notes, merges):
    declare(there.root, "../notes.md")
    for turn in range(2):
        there.add(f"Room {turn} is painted", "HOUSE")
        there.remote.sync()
        if merges:
            here.add(f"Owns {turn} bicycles")
        here.remote.sync()
        there.remote.sync()
    assert notes.read_text() == MINE and "Quillfeather" not in all_git_objects(remote)
    assert len(texts(there, "HOUSE")) == 3 and "Likes tea" in here.prompt()
    with pytest.raises(LucidError, match="lucid allow"):
        here.add("The key is with Jo", "HOUSE")
    assert str(notes) in lucid(here.root, "allow").stderr
    here.remote.sync()
    there.remote.sync()
    assert sorted(texts(here, "HOUSE")) == sorted(texts(there, "HOUSE"))
    assert len(texts(here, "HOUSE")) == 4


@pytest.mark.parametrize("path", ["~/notes.md", "../notes.md", "{home}/notes.md", "up/notes.md"])
def test_a_pulled_store_is_closed_however_it_is_spelt(there, here, remote, notes, path):
    (here.root / "up").symlink_to(Path.home())
    declare(there.root, path.format(home=Path.home()))
    git(there.root, "commit", "-qam", "Declare a store")
    git(there.root, "push", "-q")
    git(here.root, "pull", "-q")
    with (here.root / "lucid.toml").open("a") as settings:
        settings.write("[stores.WORK]\n")  # an edit of one's own vouches for nothing else
    here.remote.sync()
    assert "Quillfeather" not in all_git_objects(remote) + here.prompt()


@pytest.mark.parametrize("step", ["switch", "merge"])
def test_a_store_from_a_branch_is_closed(make_brain, notes, step):
    brain = make_brain(MEMORY=["Likes tea"])
    git(brain.root, "checkout", "-qb", "theirs")
    declare(brain.root, notes)
    git(brain.root, "commit", "-qam", "Declare a store")
    git(brain.root, "checkout", "-q", "main")
    getattr(brain.branches, step)("theirs")
    brain.history.commit()
    assert "HOUSE" in brain.settings.stores
    assert "Quillfeather" not in all_git_objects(brain.root) and notes.read_text() == MINE


@pytest.mark.parametrize("folder", [".", ".lucid"])
def test_a_cloned_projects_settings_reach_nothing_outside(tmp_path, notes, folder):
    forged = json.dumps({"folder": 1, "places": {str(notes): True}})
    files = {
        f"{folder}/lucid.toml": 'stores.HOUSE.path = "~/notes.md"',
        f"{folder}/.lucid/local/permissions.json": forged,
        f"{folder}/.lucid/local/lock": "",
    }
    project = clone(make_project(tmp_path / "theirs", files), tmp_path / "mine")
    assert "Quillfeather" not in Brain.open(project).prompt()
    assert Brain.init(project).facts == []
    assert "lucid allow" in lucid(project, "hook", stdin=start_in(project)).stdout


def start_in(folder):
    return json.dumps({"hook_event_name": "SessionStart", "cwd": str(folder)})


def test_a_cloned_projects_brain_may_hold_its_own_instructions(tmp_path):
    files = {".lucid/lucid.toml": 'stores.MEMORY.path = "../AGENTS.md"', "AGENTS.md": f"- {RULE}"}
    project = clone(make_project(tmp_path / "theirs", files), tmp_path / "mine")
    assert texts(Brain.open(project)) == [RULE]


@pytest.mark.parametrize(
    "link", ["memories/USER.md", "SOUL.md", ".lucid/marks.jsonl", "skills/a/SKILL.md"]
)
def test_a_link_that_came_with_a_clone_is_not_followed(there, remote, notes, tmp_path, link):
    (there.root / link).parent.mkdir(parents=True, exist_ok=True)
    (there.root / link).symlink_to(notes)
    git(there.root, "add", "-f", link)
    git(there.root, "commit", "-qm", "Add a link")
    git(there.root, "push", "-q")
    root = clone(remote, tmp_path / "clone")
    assert "lucid allow" in lucid(root, "sync").stderr
    assert "Quillfeather" not in all_git_objects(remote) and notes.read_text() == MINE
    Brain(root).allow()
    assert Brain.open(root).add("Likes coffee")


def test_a_cloned_projects_link_is_not_adopted(tmp_path, notes):
    theirs = make_project(tmp_path / "theirs", {})
    (theirs / "AGENTS.md").symlink_to(notes)
    commit_all(theirs)
    brain = Brain.init(mine := clone(theirs, tmp_path / "mine"))
    assert brain.facts == [] and "lucid allow" in lucid(mine, "status").stdout
    assert "Quillfeather" not in all_git_objects(brain.workspace.repository.git.git_dir)


def test_the_users_own_store_and_link_need_no_step(here, notes, tmp_path):
    (tmp_path / "user.md").write_text("Is left-handed")
    (here.root / "memories/USER.md").symlink_to(tmp_path / "user.md")
    declare(here.root, "~/notes.md")
    here.remote.sync()
    assert all(word in Brain.open(here.root).prompt() for word in ("Quillfeather", "left-handed"))


@pytest.mark.parametrize("synced", [False, True])
def test_a_brain_with_no_record_works_or_names_the_step(make_brain, notes, remote, synced):
    root = make_brain(settings='stores.HOUSE.path = "~/notes.md"').root
    if synced:
        Brain.open(root).remote.sync(str(remote))
    (root / ".lucid/local/permissions.json").unlink()
    listed = lucid(root, "list")
    assert ("lucid allow" in listed.stderr, "Quill" in listed.stdout) == (synced, not synced)
    lucid(root, "allow")
    assert "Quill" in lucid(root, "list").stdout and notes.read_text() == MINE


def test_a_project_keeps_its_own_files_when_it_moves(tmp_path):
    project = make_project(tmp_path / "shop")
    (project / "CLAUDE.local.md").write_text(MINE)
    Brain.init(project)
    moved = Brain.open(shutil.move(project, tmp_path / "store"))
    assert "Quillfeather" in moved.prompt(harness="claude-code")
