"""Declaring a store on a file, and taking that back, leaves the file as it was."""

import pytest

from lucid.model import LucidError
from tests.support import git, texts

CONTENT = "- The boiler is in the attic\n- Bins go out on Tuesdays\n"


@pytest.fixture
def brain(make_brain):
    return make_brain(MEMORY=["Likes tea"])


def declare(brain, file):
    with (brain.root / "lucid.toml").open("a") as settings:
        settings.write(f'\n[stores.HOUSE]\npath = "{file}"\nformat = "markdown"\n')


@pytest.fixture(params=["House.md", "brain/House.md"])
def file(request, brain, tmp_path):
    (made := tmp_path / request.param).write_text(CONTENT)
    return made


def test_discard_takes_back_only_the_setting(brain, file):
    declare(brain, file)
    brain.history.discard()
    assert "HOUSE" not in brain.settings.stores and file.read_text() == CONTENT
    file.write_text(later := CONTENT + "- The key is with Jo\n")
    brain.history.undo()
    assert len(texts(brain, "HOUSE")) == 3 and file.read_text() == later


def test_reverting_the_declaration_leaves_the_file(brain, file):
    declare(brain, file)
    brain.history.revert(brain.history.commit().rev)
    assert "HOUSE" not in brain.settings.stores and file.read_text() == CONTENT


def test_committing_the_declaration_takes_its_facts_along(brain, file):
    declare(brain, file)
    brain.history.commit(["lucid.toml"])
    brain.history.discard()
    assert file.read_text() == CONTENT


def test_a_branch_switch_neither_deletes_nor_overwrites_the_file(brain, file):
    brain.branches.create("trial")
    declare(brain, file)
    brain.branches.switch("main")
    assert file.read_text() == CONTENT
    file.write_text(later := CONTENT + "- The key is with Jo\n")
    brain.branches.switch("trial")
    assert file.read_text() == later
    assert "House.md" not in git(brain.root, "ls-tree", "-r", "main")


def test_a_file_that_lucid_made_goes_with_its_branch(brain):
    brain.branches.create("trial")
    declare(brain, file := brain.root / "House.md")
    brain.add("The key is with Jo", "HOUSE")
    brain.branches.switch("main")
    assert not file.exists()


def test_discarding_a_file_that_someone_made_later_leaves_it_there(brain, tmp_path):
    declare(brain, file := tmp_path / "House.md")
    brain.history.commit()
    file.write_text("# House\n\n" + CONTENT)
    brain.history.discard()
    assert file.read_text().strip() == "# House"


def test_the_facts_of_a_new_store_have_no_date(brain, file):
    declare(brain, file)
    brain.history.commit()
    assert {(f.created, f.updated) for f in brain.facts if f.store == "HOUSE"} == {(None, None)}


def test_discarding_a_new_path_brings_back_the_old_store_whole(brain, file, tmp_path):
    declare(brain, file)
    brain.edits.label(brain.facts[-1].id, kind="constraint")
    before = brain.facts
    (other := tmp_path / "Flat.md").write_text("- The lift is slow\n")
    settings = brain.root / "lucid.toml"
    settings.write_text(settings.read_text().replace(str(file), str(other)))
    brain.history.discard()
    assert (file.read_text(), other.read_text()) == (CONTENT, "- The lift is slow\n")
    assert brain.facts == before and brain.status().uncommitted == ()


def test_a_new_path_takes_the_old_file_out_of_git(brain, file):
    declare(brain, file)
    brain.history.commit()
    settings = brain.root / "lucid.toml"
    settings.write_text(settings.read_text().replace("House.md", "Home.md"))
    file.rename(file.with_name("Home.md"))
    brain.history.commit()
    listed = git(brain.root, "ls-tree", "-r", "HEAD")
    assert "Home.md" in listed and "House.md" not in listed


@pytest.mark.parametrize("leaves_a_mount_point", [False, True])
def test_a_save_does_not_remake_a_brain_that_has_gone(brain, tmp_path, leaves_a_mount_point):
    brain.root.rename(tmp_path / "away")
    if leaves_a_mount_point:
        brain.root.mkdir()
    with pytest.raises(LucidError, match="no longer at"):
        brain.add("Likes coffee")
    assert brain.root.exists() == leaves_a_mount_point and not list(brain.root.glob("*"))
