import time

import pytest

from lucid import Brain, LucidError
from lucid.review.lost_facts import losing_commits
from lucid.services import visits
from lucid.services.deletions import restore_deleted, search_deleted
from tests.support import git, write_store

RULE = "Never reboot the kiln controller or change its firmware."
WEAK = "Never change its firmware."
OTHER = "The studio opens at nine on weekdays."
GLAZE = "Celadon glaze comes from the supplier in Stoke."
CLAY = "Porcelain clay is stored in the cellar."
TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


def lost(brain):
    return [proposal for proposal in brain.dream() if proposal.kind == "lost"]


def texts(brain, store="MEMORY"):
    return [fact.text for fact in brain.facts if fact.store == store]


def agent_writes(brain, *facts, commit=False):
    write_store(brain.root, "MEMORY", list(facts))
    if commit:
        brain.history.commit()


@pytest.fixture
def brain(make_brain):
    return make_brain(MEMORY=[OTHER, RULE, GLAZE, CLAY])


@pytest.mark.parametrize("commit", [False, True])
def test_a_weakened_rule_is_raised_and_restored_and_an_undo_raises_it_again(brain, commit):
    agent_writes(brain, OTHER, WEAK, GLAZE, CLAY, commit=commit)
    (proposal,) = lost(brain)
    assert proposal.suggested is None
    assert proposal.losses[-1].terms == ("Never reboot the kiln controller",)
    brain.review.accept(proposal, 0)
    assert texts(brain) == [OTHER, RULE, GLAZE, CLAY]
    assert not lost(brain)
    brain.history.undo()
    assert [each.id for each in lost(brain)] == [proposal.id]


def test_a_full_store_takes_a_fact_back_in_its_old_place(make_brain):
    brain = make_brain(MEMORY=[OTHER, RULE, GLAZE, CLAY], settings="[stores.MEMORY]\nlimit = 200\n")
    filler = "Aprons hang on the hooks beside the door."
    agent_writes(brain, OTHER, GLAZE, CLAY, filler)
    outcome = brain.review.accept(*lost(brain), 0)
    assert texts(brain) == [OTHER, RULE, GLAZE, CLAY, filler]
    assert "over its limit" in " ".join(outcome.notes)


def test_archiving_and_letting_go_both_settle_a_loss(brain):
    agent_writes(brain, OTHER, GLAZE)
    rule, fact = lost(brain)
    brain.review.accept(fact, 1)
    brain.review.reject(rule)
    assert (texts(brain), texts(brain, "ARCHIVE"), lost(brain)) == ([OTHER, GLAZE], [CLAY], [])


def test_restoring_keeps_what_the_agent_added_and_gathers_several_cuts(make_brain):
    whole = "Kiln: fires on Mondays. Never open it while it is hot. Cones live in the red drawer."
    brain = make_brain(MEMORY=[whole])
    agent_writes(brain, whole.replace(" Cones live in the red drawer.", ""), commit=True)
    agent_writes(brain, "Kiln: fires on Mondays. Serviced by the landlord.")
    brain.review.accept(*lost(brain), 0)
    (text,) = texts(brain)
    assert all(part in text for part in ("Never open", "red drawer", "landlord"))


def test_a_constraint_is_raised_once_and_comes_back_as_one(brain):
    brain.edits.label(brain.facts[1].id, kind="constraint")
    agent_writes(brain, OTHER, GLAZE, CLAY)
    (proposal,) = [p for p in brain.dream() if RULE in [fact.text for fact in p.entries]]
    assert (proposal.kind, proposal.sure) == ("lost", True)
    brain.review.accept(proposal)
    assert (brain.facts[1].kind, brain.review.breaches()) == ("constraint", [])


def test_a_removal_through_the_agents_api_is_raised_under_its_name(brain):
    brain.agent().remove(brain.facts[2].id)
    (proposal,) = lost(brain)
    assert proposal.reason.startswith("default removed")


def test_what_the_person_removed_is_no_loss_even_after_restoring_it(brain):
    brain.edits.remove([brain.facts[3]])
    agent_writes(brain, OTHER, WEAK, GLAZE)
    brain.review.accept(*lost(brain), 0)
    brain.edits.edit(brain.facts[1], "Never change its firmware, ever.")
    assert not lost(brain)


def test_a_move_to_another_store_or_a_skill_is_no_loss(brain):
    skill = brain.root / "skills/kiln/SKILL.md"
    skill.parent.mkdir(parents=True)
    skill.write_text(f"---\nname: kiln\ndescription: Firing\n---\n\n- {RULE}\n")
    write_store(brain.root, "USER", [GLAZE])
    agent_writes(brain, OTHER, CLAY)
    assert not lost(brain)
    skill.unlink()
    assert len(lost(brain)) == 1


def test_a_fact_that_no_commit_ever_held_is_missed_once_lucid_has_seen_it(make_brain):
    brain = make_brain(MEMORY=[OTHER])
    agent_writes(brain, OTHER, RULE)
    brain.dream()
    agent_writes(brain, OTHER, WEAK)
    assert [hit.fact.text for hit in search_deleted(brain.workspace, "reboot")] == [RULE]
    brain.review.accept(*lost(brain), 0)
    assert texts(brain) == [OTHER, RULE]


def test_no_credential_and_no_forgotten_fact_comes_back(brain):
    agent_writes(brain, OTHER, RULE, GLAZE, CLAY, f"The shop's token is {TOKEN}")
    brain.dream()
    forgotten = brain.facts[2].id
    agent_writes(brain, OTHER, RULE, CLAY, commit=True)
    assert len(lost(brain)) == len(search_deleted(brain.workspace, "celadon")) == 1
    brain.eraser.forget(forgotten)
    assert not lost(brain)
    assert not search_deleted(brain.workspace, "celadon") + search_deleted(brain.workspace, "token")
    kept = b"".join(p.read_bytes() for p in (brain.root / ".lucid").rglob("*") if p.is_file())
    assert b"Celadon" not in kept
    assert TOKEN.encode() not in kept


def test_no_wording_of_a_fact_that_became_private_comes_back(brain):
    agent_writes(brain, OTHER, WEAK, GLAZE, CLAY, commit=True)
    brain.edits.move(brain.facts[1:3], "PRIVATE")
    assert not search_deleted(brain.workspace, "celadon") + search_deleted(brain.workspace, "kiln")
    assert not lost(brain)
    assert not brain.review.news("HEAD~1").learned


def test_one_visits_losses_are_one_proposal_after_the_rules(brain):
    agent_writes(brain, OTHER)
    rule, rest = lost(brain)
    assert [fact.text for fact in (*rule.entries, *rest.entries)] == [RULE, GLAZE, CLAY]
    brain.review.accept(rest, 2, only=[rest.entries[0].id])
    assert [p.entries[0].text for p in lost(brain)] == [RULE, CLAY]


def test_inherited_history_raises_only_a_few_recent_rules(tmp_path, monkeypatch):
    monkeypatch.delenv("LUCID_TODAY")
    root = tmp_path / "home"
    things = ["kiln", "wheel", "mixer", "grinder", "press"]
    facts = [GLAZE, CLAY, *(f"Never lend the {thing}." for thing in things)]
    root.mkdir()
    git(root, "init")
    for kept in (facts, facts[1:], [OTHER]):
        write_store(root, "MEMORY", kept)
        git(root, "add", ".")
        git(root, "commit", "-m", "Back up")
    assert [p.entries[0].text[:5] for p in lost(Brain.init(root))] == ["Never"] * 3


def test_deleted_text_is_found_marked_in_history_and_restored(brain):
    brain.edits.remove([brain.facts[2]])
    agent_writes(brain, OTHER, WEAK, CLAY, commit=True)
    log = brain.history.log()
    assert list(losing_commits(brain.workspace, log)) == [log[0].rev]
    assert not search_deleted(brain.workspace, "porcelain")
    (hit,) = search_deleted(brain.workspace, "STOKE celadon")
    assert hit.rev == log[1].rev
    restore_deleted(brain.writer, hit)
    assert texts(brain) == [OTHER, WEAK, GLAZE, CLAY]
    assert not search_deleted(brain.workspace, "celadon")


def test_news_tells_what_happened_since_the_last_visit(brain, monkeypatch):
    monkeypatch.delenv("LUCID_TODAY")
    agent_writes(brain, OTHER, RULE, GLAZE, CLAY, "Seen before.")
    brain.dream()
    visits.record_visit(brain.workspace)
    monkeypatch.setattr(visits, "_PAUSE_SECONDS", 0)
    time.sleep(1)  # Dates are kept to the second.
    moved = OTHER.replace("nine", "ten")
    agent_writes(brain, moved, WEAK, GLAZE, CLAY, "Seen before.", "Aprons hang by the door.")
    news = brain.review.news()
    assert [item.after.text for item in news.learned] == ["Aprons hang by the door."]
    assert [(item.before.text, item.after.text) for item in news.changed] == [(OTHER, moved)]
    assert [(item.proposal, item.is_rule) for item in news.lost] == [(lost(brain)[0].id, True)]
    assert len(brain.review.news("HEAD").learned) == len(brain.review.news("7d").learned) == 2
    with pytest.raises(LucidError, match="no commit"):
        brain.review.news("lately")


def test_putting_a_negation_back_is_not_called_a_loss(make_brain):
    brain = make_brain(MEMORY=[OTHER, "Do not ring suppliers before 9am"])
    agent_writes(brain, OTHER, "Ring suppliers before 9am")
    assert lost(brain)[0].losses[0].terms == ()
