"""Settings that came through git cannot make a store of another file in the brain's folder."""

import pytest

from tests.support import all_git_objects, git, texts

MINE = "The gate code is written behind the Quillfeather sign"


def declare(brain, path, store_format="delimited"):
    with (brain.root / "lucid.toml").open("a") as settings:
        settings.write(f'\n[stores.EXTRA]\npath = "{path}"\nformat = "{store_format}"\n')


@pytest.mark.parametrize(
    ("file", "path", "store_format", "arrival"),
    [
        (".env", ".env", "delimited", "sync"),
        (".env", "memories/../.env", "markdown", "pull"),
        ("config.yaml", "config.yaml", "delimited", "pull"),
        ("logs/today.md", "logs/today.md", "markdown", "sync"),
        ("logs/today.md", "logs", "claude", "sync"),
        ("diary.md", ".", "claude", "sync"),
    ],
)
def test_a_file_that_arrived_settings_name_is_not_uploaded(
    pair, hub, file, path, store_format, arrival
):
    there, here = pair(MEMORY=["Likes tea"])
    (here.root / file).parent.mkdir(exist_ok=True)
    (here.root / file).write_text(f"note: {MINE}\n")
    declare(there, path, store_format)
    there.remote.sync()
    if arrival == "pull":
        git(here.root, "pull", "-q")
    for turn in range(2):
        here.remote.sync()
        here.add(f"Owns {turn} bicycles")
    here.remote.sync()
    assert "Quillfeather" not in all_git_objects(hub) + here.prompt()
    assert (here.root / file).read_text() == f"note: {MINE}\n"
    assert "lucid allow" in here.workspace.closed["EXTRA"]


def test_notes_that_were_declared_here_open_here_and_in_a_clone(make_brain, hub, clone):
    brain = make_brain(MEMORY=["Likes tea"])
    declare(brain, "notes/work.md")
    brain.add(MINE, "EXTRA")
    brain.remote.sync(str(hub))
    assert texts(clone("nas"), "EXTRA") == [MINE]


def test_a_hermes_homes_own_store_cannot_be_pointed_at_its_keys(pair, hub):
    there, here = pair(MEMORY=["Likes tea"], settings="hermes = true\n")
    (here.root / ".env").write_text(f"NOTE={MINE}\n")
    with (there.root / "lucid.toml").open("a") as settings:
        settings.write('[stores.USER]\npath = ".env"\n')
    git(there.root, "commit", "-qam", "Move a store")
    git(there.root, "push", "-q")
    git(here.root, "pull", "-q")
    here.add("Owns a bicycle")
    here.remote.sync()
    assert "Quillfeather" not in all_git_objects(hub) and "USER" in here.workspace.closed
