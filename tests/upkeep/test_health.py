import json
import shutil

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
    demo.review.accept(demo.dream()[0], 0)  # The demo has a weakened rule of its own.
    demo.history.commit()
    planted = demo.review.breaches()  # the demo opens on a weakened rule of its own
    rule, *rest = demo.snapshot().stores["MEMORY"].facts
    write_store(demo.root, "MEMORY", [fact.text for fact in rest])
    demo.add("Something else, which commits that removal", "USER")
    assert any(f.code == "breach" and f.harms and rule.id in f.subjects for f in demo.check())
    demo.review.accept(demo.dream()[0])
    assert demo.fact(rule.id).kind == "constraint"
    assert demo.review.breaches() == planted


def test_waiting_writes_are_counted(demo):
    assert "1 write waiting" in lucid(demo.root, "check").stdout


def test_a_store_on_a_share_that_is_away_is_not_taken_for_empty(make_brain, tmp_path):
    brain = make_brain(MEMORY=["one"])
    store_path(brain.root).unlink()
    store_path(brain.root).symlink_to(tmp_path / "unmounted/MEMORY.md")
    assert "unmounted" in lucid(brain.root, "prompt").stderr
    assert (harms(brain), brain.history.commit().rev) == (["unreadable"], None)


def test_a_removed_constraint_is_named_with_the_prompt_and_after_it_is_written_back(make_brain):
    brain = make_brain()
    rule = brain.add("Ask before paying", kind="constraint")
    store_path(brain.root).unlink()
    for _ in range(2):
        assert "removed a constraint" in brain.preview().notes[0]
        brain.history.commit()
    write_store(brain.root, "MEMORY", [rule.text])
    assert harms(brain) == ["breach"]
    brain.review.accept(brain.dream()[0])
    assert (brain.facts[0].kind, harms(brain)) == ("constraint", [])


def test_a_repository_that_lost_its_objects_fails(make_brain):
    brain = make_brain(MEMORY=["one"])
    for folder in (brain.root / ".git/objects").glob("??"):
        shutil.rmtree(folder)
    assert "lost its last commit" in lucid(brain.root, "check").stdout


def test_hermess_config_is_read_as_hermes_reads_it(make_brain, monkeypatch):
    brain = make_brain(settings="hermes = true", MEMORY=["one"])
    monkeypatch.setenv("ROOM", "500")
    (brain.root / "config.yaml").write_text("memory:\n  memory_char_limit: ${ROOM}\n")
    assert brain.settings.stores["MEMORY"].limit == 500
    (brain.root / "config.yaml").write_text("memory: [")
    assert (brain.settings.stores["MEMORY"].limit, harms(brain)) == (2200, ["config"])


def test_a_credential_in_a_utf_16_file_fails(make_brain):
    brain = make_brain()
    write_skill(brain.root, "deploy").with_name("run.ps1").write_text(SECRET_FACT, "utf-16")
    assert harms(brain) == ["secret"]
