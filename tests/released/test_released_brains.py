"""Brains that a released Lucid wrote open whole. `scripts/released_brains.py` made the archives."""

import json
import tarfile
from pathlib import Path

import pytest

from lucid import Brain
from scripts.released_brains import LAYOUTS, contents


@pytest.fixture(params=LAYOUTS)
def released(request, tmp_path, monkeypatch):
    """A brain of format version 1, and what its release read in it."""
    with tarfile.open(Path(__file__).with_name("format-1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.setenv("LUCID_KEY", str(tmp_path / "key.txt"))
    expected = json.loads((tmp_path / "contents.json").read_text())[request.param]
    return Brain.open(tmp_path / request.param), expected


def test_it_holds_all_that_it_held(released):
    brain, expected = released
    assert contents(brain) == expected
    assert brain.status().uncommitted == ()


def test_its_rejection_holds_and_its_waiting_write_can_be_accepted(released):
    brain, _ = released
    assert "merge" not in {proposal.kind for proposal in brain.dream()}
    (waiting,) = brain.review.waiting()
    brain.review.accept(waiting, 0)
    assert "Always wear gloves for glazing" in brain.prompt()


def test_its_last_change_can_be_undone_and_its_branch_merged(released):
    brain, _ = released
    brain.history.undo()
    brain.branches.merge("trial")
    held = {fact.text for fact in brain.facts}
    assert {"The kiln has two shelves", "Clay is ordered in March"} <= held
    assert "The spare key is under the blue pot" in held
