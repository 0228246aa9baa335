import shutil

import pytest

from lucid.brain import Brain
from lucid.model import LucidError
from tests.support import git, write_store

FACTS = [
    "Deploys go through the staging cluster first, then production on Thursdays",
    "Prefers tea",
    "The wiki lives at docs.internal",
]


@pytest.fixture
def brain(make_brain):
    brain = make_brain(MEMORY=FACTS)
    brain.edits.label([brain.facts[0]], kind="constraint", topic="ops")
    return brain


def test_all_readers_agree_on_a_new_facts_id(make_brain):
    one, other = make_brain("one", MEMORY=["same", "same"]), make_brain("other")
    assert other.add("same").id == one.facts[0].id != one.facts[1].id


def test_a_reworded_fact_keeps_its_id_and_kind(brain):
    was = brain.facts[0]
    write_store(
        brain.root, "MEMORY", ["Release on Thursdays only, after staging is green", *FACTS[1:]]
    )
    for reader in (brain, Brain.open(brain.root)):
        assert (reader.facts[0].id, reader.facts[0].kind) == (was.id, "constraint")
    brain.history.commit()
    assert [commit.action for commit in brain.history.of_fact(was.id)] == [
        "outside",
        "update",
        "init",
    ]


def test_an_unrelated_replacement_is_a_new_fact(brain):
    was = brain.facts[0]
    write_store(brain.root, "MEMORY", ["The cat is fed at seven", *FACTS[1:]])
    assert brain.facts[0].id != was.id
    assert brain.facts[0].kind == "fact"


def test_a_fact_moved_by_hand_keeps_its_metadata(brain):
    was = brain.facts[0]
    write_store(brain.root, "MEMORY", FACTS[1:])
    write_store(brain.root, "USER", FACTS[:1])
    assert (brain.fact(was.id).store, brain.fact(was.id).topic) == ("USER", "ops")


def test_a_rewording_committed_with_plain_git_keeps_its_id(brain):
    was = brain.facts[0]
    write_store(brain.root, "MEMORY", [FACTS[0].replace("Thursdays", "Fridays"), *FACTS[1:]])
    git(brain.root, "commit", "-am", "by hand")
    assert Brain.open(brain.root).fact(was.id).kind == "constraint"
    assert brain.status().uncommitted == ()
    assert brain.history.of_fact(was.id)[0].summary == "by hand"
    brain.history.revert("HEAD")
    assert brain.fact(was.id).text == FACTS[0]


@pytest.mark.parametrize("damage", ["deleted", "cut short", "garbled"])
def test_the_last_commit_stands_in_for_lost_metadata(brain, damage):
    before, path = brain.facts, brain.root / ".lucid/facts/MEMORY.jsonl"
    if damage == "deleted":
        shutil.rmtree(path.parent)
    else:
        path.write_bytes(
            path.read_bytes()[90:]
            if damage == "cut short"
            else b'\xff{]\n[1]\n{"id": "a", "hash": []}\n'
        )
    assert Brain.open(brain.root).facts == before


def test_metadata_holds_no_text(brain):
    brain.edits.edit(brain.facts[1], "Prefers coffee")
    tracked = git(brain.root, "ls-files", ".lucid").split()
    held = "".join((brain.root / path).read_text() for path in tracked) + git(brain.root, "log")
    assert "ops" in held
    assert "Prefers" not in held


def test_a_newer_format_is_refused_by_name(brain):
    (brain.root / ".lucid/format").write_text("7\n")
    for attempt in (
        lambda: Brain.open(brain.root),
        lambda: brain.add("x"),
        lambda: Brain.init(brain.root),
    ):
        with pytest.raises(LucidError, match="format version 7"):
            attempt()


def test_a_fact_that_is_said_anew_does_not_inherit_a_past_expiry(make_brain):
    brain = make_brain(MEMORY=["User is in Lisbon this week", "b", "c"])
    brain.edits.label(brain.facts, expires="2027-01-01")
    write_store(brain.root, "MEMORY", ["User moved to Lisbon for good", "b", "c"])
    brain.edits.edit(brain.facts[1], "b, again")
    brain.add("c")
    assert [fact.expires for fact in brain.facts] == [None] * 3


def test_damaged_records_cost_no_fact(make_brain):
    brain = make_brain(MEMORY=["one", "two", "three"])
    records = brain.root / ".lucid/facts/MEMORY.jsonl"
    records.write_text(records.read_text().replace(brain.facts[1].id, "", 1))
    (brain.root / ".lucid/marks.jsonl").write_text('[["a"], "b"]\n[1, "b"]\n["a", "b"]\n')
    brain.add("four")
    assert [fact.text for fact in brain.facts] == ["one", "two", "three", "four"]


def test_a_pin_given_as_a_number_keeps_the_facts_other_labels(make_brain):
    root = make_brain().root
    Brain.open(root).add("Never push to main", kind="constraint", pinned=1)
    assert [(f.kind, f.pinned) for f in Brain.open(root).facts] == [("constraint", True)]
