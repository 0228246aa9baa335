import json

import pytest

from tests.support import CREDENTIAL, SECRET_FACT, lucid, store_path, write_skill, write_store


def harms(brain):
    return [finding.code for finding in brain.check() if finding.harms]


def test_a_healthy_brain_passes_and_lesser_faults_are_only_notes(make_brain):
    brain = make_brain(MEMORY=["one"])
    assert brain.check() == []
    write_skill(brain.root, "deploy").write_text("No header here")
    done = lucid(brain.root, "check", "--json")
    assert (done.returncode, [f["code"] for f in json.loads(done.stdout)]) == (
        0,
        ["skill", "uncommitted"],
    )


@pytest.mark.parametrize(
    ("settings", "facts", "code"),
    [
        ("[stores.MEMORY]\nlimit = 2", ["one"], "overfull"),
        ("[harnesses.small]\nbudget = 15", ["one", "the newest correction"], "cut"),
        ("hermes = true", ["one\n", "two"], "oddity"),
        ("", [SECRET_FACT], "secret"),
    ],
)
def test_what_would_hurt_an_agent_fails(make_brain, settings, facts, code):
    brain = make_brain(settings=settings, MEMORY=facts)
    done = lucid(brain.root, "check")
    assert (harms(brain), done.returncode) == ([code], 1)
    assert CREDENTIAL not in done.stdout


def test_an_unreadable_store_fails(make_brain):
    brain = make_brain(MEMORY=["one"])
    store_path(brain.root).write_bytes(b"\xff")
    assert harms(brain) == ["unreadable"]


def test_a_constraint_that_another_program_removed_fails_and_tops_review(demo):
    rule, *rest = demo.snapshot().stores["MEMORY"].facts
    write_store(demo.root, "MEMORY", [fact.text for fact in rest])
    demo.add("Something else, which commits that removal", "USER")
    assert "breach" in harms(demo)
    demo.review.accept(demo.dream()[0])
    assert demo.fact(rule.id).kind == "constraint"
    assert "breach" not in harms(demo)


def test_waiting_writes_are_counted(demo):
    assert "1 write waiting" in lucid(demo.root, "check").stdout
