from dataclasses import replace

import pytest

from lucid.model import LucidError
from lucid.review.queue import waiting_proposals
from tests.support import CREDENTIAL, SECRET_FACT, all_git_objects, git, texts, write_store

PORT, NEW_PORT = (
    "The staging server listens on port 8080.",
    "The staging server listens on port 9090.",
)
SETTINGS = """
[harnesses.careful]
writes = "review"
[harnesses.reader]
writes = "none"
[harnesses.small]
budget = 200
[harnesses.shop]
reads = ["MEMORY"]
topics = ["shop"]
"""


@pytest.fixture
def brain(make_brain):
    return make_brain(
        MEMORY=[PORT, "Backups go to the NAS."], USER=["Lives in Porto."], settings=SETTINGS
    )


def head(brain):
    return git(brain.root, "rev-parse", "HEAD")


def test_a_write_is_committed_under_the_harness_and_session(brain):
    receipt = brain.agent("default", "s-1").remember("Invoices are due in 30 days.", "project")
    fact = brain.fact(receipt.id)
    assert (receipt.status, fact.kind, fact.source, fact.session) == (
        "saved",
        "project",
        "default",
        "s-1",
    )
    log = git(brain.root, "log", "-1", "--format=%an%n%B")
    assert log.startswith("default\n") and "s-1" in log and "Invoices" not in log


@pytest.mark.parametrize("text", [PORT, f"  {PORT}\r\n", "Lives in Porto."])
def test_a_repeat_is_a_no_op(brain, text):
    before = head(brain)
    assert brain.agent().remember(text).status == "known"
    assert head(brain) == before


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (PORT, NEW_PORT),
        (PORT, PORT.lower().rstrip(".")),
        ("The shelf is 2.400 mm wide", "The shelf is 2.4 mm wide"),
    ],
)
def test_a_near_fact_is_saved_beside_the_old_one_and_named(make_brain, old, new):
    brain = make_brain(MEMORY=[old])
    (known,) = brain.facts
    receipt = brain.agent().remember(new)
    assert receipt.status in ("saved", "conflict") and texts(brain) == [old, new]
    assert brain.facts[0] == known and not brain.fact(receipt.id).supersedes
    assert receipt.other == known.id and known.id in receipt.message and old in receipt.message
    (stored,) = waiting_proposals(brain.workspace)
    assert [fact.text for fact in stored.entries] == [old, new]
    assert stored.choices[-1].label == "Keep both"
    assert (stored.sure, stored.suggested) == (False, None)
    brain.history.revert(receipt.rev)
    assert texts(brain) == [old] and not brain.review.waiting()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The shop opens on 2031-05-01", "The shop opens on 2031-05-02"),
        ("Mira painted for the college", "Mira paints for the college"),
        ("Backups go to the NAS every night.", "Backups go to the NAS."),
        ("Mira taught pottery", "Mira will teach pottery"),
        ("Mira was a nurse", "Mira is a nurse"),
        ("The audit is on 3 May", "The audit is on Friday, 9 June"),
        ("Has two cats", "Has 3 cats"),
        ("Runs Python v3.11", "Runs Python v3.12"),
        ("Let's eat, Mira!", "Let's eat Mira"),
        ("会议在3点开始", "会议在4点开始。"),
    ],
)
def test_no_likeness_drops_a_write_or_an_older_fact(make_brain, old, new):
    brain = make_brain(MEMORY=[old])
    receipt = brain.agent().remember(new)
    assert texts(brain) == [old, new]
    assert receipt.other == brain.facts[0].id and old in receipt.message


def test_a_fact_on_another_subject_is_not_named(brain):
    assert not brain.agent().remember("The kiln fires at 1,200 degrees.").other


@pytest.mark.parametrize(("choice", "left"), [(0, [0]), (1, [1]), (2, [0, 1])])
def test_each_choice_on_a_likely_repeat_settles_it(make_brain, choice, left):
    wordings = [PORT, PORT.lower()]
    brain = make_brain(MEMORY=[PORT])
    brain.agent().remember(wordings[1])
    brain.review.accept(*brain.review.waiting(), choice)
    assert texts(brain) == [wordings[at] for at in left]
    assert not [proposal for proposal in brain.dream() if proposal.kind == "merge"]


def test_a_likely_repeat_for_other_readers_is_named_but_not_offered_for_merging(brain):
    receipt = brain.agent().remember("lives in Porto")
    assert receipt.other == brain.facts[-1].id and not brain.review.waiting()


def test_a_repeat_that_lasts_longer_is_not_lost_with_its_twin(brain, monkeypatch):
    text = "The lift is out of order."
    brain.agent().remember(text, expires="2027-01-05")
    assert brain.agent().remember(text, expires="2027-01-03").rev is None
    assert brain.agent().remember(text).status == "known"
    monkeypatch.setenv("LUCID_TODAY", "2027-02-01")
    assert brain.prompt().count(text) == 1


def test_an_episode_does_not_stand_in_for_a_fact(brain):
    brain.agent().remember(text := "The lift is out of order.", "episode")
    assert brain.agent().remember(text).status == "saved" and text in texts(brain)


def test_a_conflict_in_a_compound_fact_keeps_both_and_goes_to_review(make_brain):
    old = f"{PORT} Its logs are rotated weekly by the night job."
    brain = make_brain(MEMORY=[old])
    receipt = brain.agent().remember(NEW_PORT)
    assert receipt.status == "conflict" and old in receipt.message
    assert texts(brain) == [old, NEW_PORT]
    (proposal,) = brain.review.waiting()
    brain.review.accept(proposal, 1)
    assert texts(brain) == [f"{NEW_PORT} Its logs are rotated weekly by the night job."]


def test_a_conflict_leaves_review_when_the_agent_mends_it(make_brain):
    brain = make_brain(MEMORY=[f"{PORT} Its logs are rotated weekly."])
    receipt = brain.agent().remember(NEW_PORT)
    assert brain.review.waiting()
    brain.agent().correct(receipt.other, "The staging logs are rotated weekly.")
    assert not brain.review.waiting()


@pytest.mark.parametrize("label", [{"pinned": True}, {"kind": "constraint"}])
def test_a_protected_fact_changes_only_through_review(brain, label):
    fact, agent = brain.facts[0], brain.agent()
    brain.edits.label([fact], **label)
    assert agent.correct(fact.id, NEW_PORT).status == "waiting"
    assert agent.remove(fact.id[:6]).status == "waiting"
    assert agent.remember(PORT.replace("8080", "7070")).status == "conflict"
    assert brain.fact(fact.id).text == PORT
    brain.review.accept(next(p for p in brain.review.waiting() if "corrects" in p.title))
    assert brain.fact(fact.id).text == NEW_PORT and brain.fact(fact.id).protected


def test_a_correction_keeps_the_id_and_place_and_a_removal_removes(brain):
    first, second = brain.facts[:2]
    assert brain.agent().correct(first.id, "Staging is gone.").status == "replaced"
    assert brain.agent().remove(second.id).status == "removed"
    assert [(f.id, f.text) for f in brain.facts[:-1]] == [(first.id, "Staging is gone.")]


def test_a_store_that_it_only_reads_changes_only_through_review(brain):
    assert brain.agent().remove(brain.facts[-1].id).status == "waiting"
    assert texts(brain, "USER") == ["Lives in Porto."]


@pytest.mark.parametrize(
    ("harness", "options"),
    [("careful", {}), ("default", {"kind": "constraint"}), ("default", {"review": True})],
)
def test_a_write_waits_once_and_keeps_its_source_when_accepted(brain, harness, options):
    text = "Refunds need a receipt."
    assert brain.agent(harness, "s-1").remember(text, **options).status == "waiting"
    assert brain.agent(harness, "s-2").remember(text, **options).rev is None
    (proposal,) = brain.review.waiting()
    assert proposal.kind == "write" and text not in texts(brain)
    brain.review.accept(proposal)
    assert [(f.source, f.session) for f in brain.facts if f.text == text] == [(harness, "s-1")]


def test_calling_a_known_fact_a_constraint_waits(brain):
    assert brain.agent().remember(PORT, "constraint").status == "waiting"
    brain.review.accept(*brain.review.waiting())
    assert [f.kind for f in brain.facts if f.text == PORT] == ["constraint"]


def test_a_rejected_write_is_not_proposed_again(brain):
    brain.agent("careful").remember("Refunds need a receipt.")
    brain.review.reject(*brain.review.waiting())
    with pytest.raises(LucidError, match="turned this down"):
        brain.agent("careful").remember("Refunds need a receipt.")


def test_words_that_the_person_removed_come_back_only_through_review(brain):
    brain.edits.remove([brain.facts[0]])
    assert brain.agent().remember(PORT).status == "waiting"


@pytest.mark.parametrize(
    ("harness", "text", "options", "cause"),
    [
        ("reader", "Anything at all.", {}, "may only read"),
        ("careful", SECRET_FACT, {}, "PRIVATE"),
        ("careful", "one\n§\ntwo", {}, "§"),
        ("default", " ", {}, "empty"),
        ("default", "x" * 100_001, {}, "100,000"),
        ("default", "x" * (4 * 2**20 + 1), {}, "4 MB"),
        ("default", "A fact.", {"kind": "rule"}, "kind"),
        ("default", "A fact.", {"expires": "2020-01-01"}, "past"),
        ("default", "Never " + "wander " * 40, {"kind": "constraint"}, "budget"),
        ("shop", "A fact.", {"topic": "health"}, "only these topics"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_bad_write_is_refused_with_its_cause_and_leaves_nothing(
    brain, harness, text, options, cause
):
    before = head(brain)
    with pytest.raises(LucidError, match=cause):
        brain.agent(harness).remember(text, **options)
    assert head(brain) == before and not brain.review.waiting()


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_a_full_store_sends_writes_to_review_with_room_for_each(make_brain, order):
    old = [f"{name} keeps the keys of the shed." for name in ("Ana", "Bo", "Cy", "Di", "Ed", "Flo")]
    brain = make_brain(MEMORY=old, settings="[stores.MEMORY]\nlimit = 210")
    brain.edits.label([brain.facts[-1]], pinned=True)
    new = ["Invoices are due in 30 days.", "The boiler was serviced in May."]
    assert {brain.agent().remember(text).status for text in new} == {"waiting"}
    proposals = brain.review.waiting()
    for at in order:
        brain.review.accept(proposals[at], 0)
    assert {*new, old[-1]} <= set(texts(brain))
    assert sorted(texts(brain) + texts(brain, "ARCHIVE")) == sorted(old + new)


def test_a_fact_too_large_for_its_store_can_go_to_the_archive(make_brain):
    brain = make_brain(MEMORY=[PORT], settings="[stores.MEMORY]\nlimit = 50")
    brain.agent().remember(text := "The boiler in the cellar was serviced in May, and passed.")
    brain.review.accept(*brain.review.waiting())
    assert (texts(brain), texts(brain, "ARCHIVE")) == ([PORT], [text])


def test_answers_are_the_same_whether_or_not_hidden_facts_exist(make_brain):
    def answers(name, hidden):
        brain = make_brain(name, settings=SETTINGS)
        ids = [fact.id for fact in make_brain(name + "-ids", MEMORY=[PORT]).facts]
        if hidden:
            brain.add(PORT, topic="servers")
            brain.add("Lives in Porto.", "USER")
        agent = brain.agent("shop")
        with pytest.raises(LucidError) as error:
            agent.remove(ids[0])
        said = [replace(agent.remember(t), rev=None) for t in ("Lives in Porto.", PORT, NEW_PORT)]
        return said, str(error.value)

    assert answers("with", True) == answers("without", False)


def test_a_stray_credential_is_neither_quoted_nor_copied_into_review(brain):
    write_store(brain.root, "MEMORY", [f"{PORT} {SECRET_FACT}"])
    agent = brain.agent()
    assert CREDENTIAL not in agent.remember(NEW_PORT).message
    with pytest.raises(LucidError, match="only the person"):
        agent.remove(brain.facts[0].id)
    assert CREDENTIAL not in all_git_objects(brain.root) + agent.recall("dashboard")[0].text


def test_an_expired_fact_is_not_recalled_and_saying_it_again_renews_it(brain, monkeypatch):
    agent, text = brain.agent(), "The sale code is WINTER."
    agent.remember(text, expires="2027-01-02")
    assert [fact.text for fact in agent.recall("sale code")] == [text]
    monkeypatch.setenv("LUCID_TODAY", "2027-01-03")
    assert not agent.recall("sale code") and text not in agent.context("sale code").text
    assert agent.remember(text).status == "saved"
    assert [fact.expires for fact in brain.facts if fact.text == text] == [None]


def test_a_pair_that_differs_in_tense_goes_to_review_and_a_series_only_once(make_brain):
    brain = make_brain(MEMORY=["Robin taught pottery"])
    brain.agent().remember("Robin teaches pottery")
    for number in range(4):
        brain.agent().remember(f"Order 70{number} is packed")
    assert [proposal.suggested for proposal in brain.review.waiting()] == [None, None]
