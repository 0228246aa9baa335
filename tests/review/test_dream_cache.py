import pytest

from lucid import Brain
from tests.other_agents import CLAUDE, adopted
from tests.support import CREDENTIAL, SECRET_FACT, lucid, write_skill, write_store


def stages_of(brain):
    stages = []
    return Brain.open(brain.root).review.dream(lambda stage, _: stages.append(stage)), stages


def cached_text(brain):
    return "".join(file.read_text() for file in (brain.root / ".lucid/local/cache").glob("*.json"))


@pytest.mark.parametrize("kind", ["demo", "claude"])
def test_a_second_dream_does_no_work_and_gives_the_same(kind, tmp_path):
    files = CLAUDE | {"stray.md": "A note that the index lacks"}
    brain = Brain.demo() if kind == "demo" else adopted(tmp_path, files)
    (first, worked), (second, worked_again) = stages_of(brain), stages_of(brain)
    assert (first, bool(worked), worked_again) == (second, True, [])
    for proposal in second:
        if proposal.kind in ("repair", "skill"):
            assert brain.review.accept(proposal, 0).rev
            break


def test_a_change_to_a_fact_a_skill_or_the_day_is_dreamt_anew(make_brain, monkeypatch):
    brain = make_brain(MEMORY=["Owns a van"])
    brain.add("The lift is out of order", expires="2027-01-05")
    assert brain.dream() == []
    monkeypatch.setenv("LUCID_TODAY", "2027-01-06")
    assert [proposal.kind for proposal in brain.dream()] == ["stale"]
    write_store(brain.root, "MEMORY", ["Owns a van", "Owns a van."])
    assert [proposal.kind for proposal in brain.dream()] == ["merge"]
    write_skill(brain.root, "wash").write_text("No header at all")
    assert [proposal.kind for proposal in brain.dream()] == ["merge", "skill"]


def test_neither_a_credential_nor_a_private_fact_is_kept(make_brain):
    brain = make_brain(MEMORY=[SECRET_FACT])
    write_skill(brain.root, "login", body=f"export TOKEN={CREDENTIAL}")
    assert stages_of(brain)[0] and not stages_of(brain)[1]
    assert lucid(brain.root, "dream").stdout == lucid(brain.root, "dream").stdout != ""
    lucid(brain.root, "dream", "--json")
    assert CREDENTIAL not in cached_text(brain)
    for text in ("The safe is behind the clock", "The safe is behind the clock."):
        brain.add(text, "PRIVATE")
    assert "merge" in {proposal.kind for proposal in brain.dream()}
    assert "clock" in lucid(brain.root, "dream").stdout
    assert "clock" not in cached_text(brain)
