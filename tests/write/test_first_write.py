"""A write that is refused, or that changes nothing, leaves a folder with no history as it was."""

import os

import pytest

from lucid.brain import Brain
from lucid.model import LucidError
from lucid.storage.keys import key_path
from tests.support import SECRET_FACT, git, texts, write_store


def files_in(*folders):
    return {p: p.read_bytes() for folder in folders for p in folder.rglob("*") if p.is_file()}


@pytest.fixture(params=["memory", "project"])
def memory_file(request, tmp_path):
    """The one file of an agent's memory, or of a project, that Lucid has never written to."""
    top = tmp_path / "top"
    write_store(top, "MEMORY", ["Likes tea"])
    if request.param == "memory":
        return top, top / "memories/MEMORY.md"
    (top / "memories/MEMORY.md").unlink()
    (top / "memories").rmdir()
    git(top, "init")
    (top / "CLAUDE.md").write_text("- Likes tea\n")
    return top, top / "CLAUDE.md"


def test_a_refused_first_add_starts_no_history(memory_file, tmp_path):
    top, file = memory_file
    brain, before = Brain.open(top), files_in(top)
    for text, labels in ((SECRET_FACT, {}), ("Uses vim", {"kind": "gossip"})):
        with pytest.raises(LucidError):
            brain.add(text, **labels)
    assert brain.add("Likes tea").id == brain.facts[0].id
    os.link(file, tmp_path / "other name")
    with pytest.raises(LucidError, match="hard link"):
        brain.add("Uses vim")
    assert files_in(top) == before and not Brain.open(top).workspace.is_started

    (tmp_path / "other name").unlink()
    brain.add("Uses vim")
    assert texts(brain) == ["Likes tea", "Uses vim"] and len(brain.history.log()) == 2


def test_a_refused_add_to_a_copy_of_the_files_makes_no_repository(make_brain, tmp_path):
    root = make_brain(MEMORY=["Likes tea"]).root
    (root / ".git").rename(tmp_path / "elsewhere")
    with pytest.raises(LucidError, match="looks like"):
        Brain.open(root).add(SECRET_FACT)
    assert not (root / ".git").exists()


def test_a_refused_private_fact_makes_no_key(make_brain):
    brain = make_brain()
    with pytest.raises(LucidError, match="kind"):
        brain.add("Allergic to wasps", "PRIVATE", kind="gossip")
    assert not key_path().exists()
    _, outcome = brain.edits.add("Allergic to wasps", "PRIVATE")
    assert "Back it up" in outcome.notes[0]
