"""A model's plan: what reaches Review, what is refused, and making room with it."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lucid import LucidError
from lucid.review.plan_schema import read_plan
from lucid.upkeep.nightly import dream_tonight
from tests.support import CREDENTIAL, SECRET_FACT, git, lucid, store_path, texts

FACTS = [
    "The weekly report is sent out every Friday at 16:00, and never on a holiday.",
    "Reports go out on Fridays, as a PDF.",
    "The import of the old invoices is still running.",
]


def plan(*proposals):
    return json.dumps({"proposals": list(proposals)})


def item(kind, facts, *edits):
    return {"kind": kind, "why": "Because.", "facts": [f.id for f in facts], "edits": list(edits)}


def merged(brain, text):
    first, second = brain.facts[:2]
    edits = {"id": first.id, "text": text}, {"id": second.id, "remove": True}
    return item("merge", [first, second], *edits)


def test_a_plan_from_standard_input_waits_in_review_and_is_one_commit_to_take_back(make_brain):
    brain = make_brain(MEMORY=FACTS)
    before, text = (
        store_path(brain.root).read_bytes(),
        "Report: Fridays 16:00, PDF; never on a holiday",
    )
    answer = f"Here it is:\n```json\n{plan(merged(brain, text), {'kind': 'poem'})}\n```"
    good, bad = json.loads(lucid(brain.root, "propose", "-", "--json", stdin=answer).stdout)
    assert (good["status"], good["lost"], bad["status"]) == ("waiting", [], "refused")
    assert store_path(brain.root).read_bytes() == before
    proposal = brain.review.find(good["id"])
    assert (proposal.source, proposal.sure, proposal.suggested) == ("plan", False, None)
    brain.review.accept(proposal, 0)
    assert texts(brain) == [text, FACTS[2]]
    brain.history.undo()
    assert store_path(brain.root).read_bytes() == before


def test_what_a_plan_would_lose_is_named(make_brain):
    brain = make_brain(MEMORY=FACTS)
    (result,) = brain.review.propose(
        plan(merged(brain, "Weekly report: Fridays, as a PDF, on a holiday"))
    )
    assert result.status == "waiting"
    assert {"16:00", "never on a holiday"} <= set(result.lost)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Report: Fridays 17:00", "'17:00'"),
        (f"Report password: {CREDENTIAL}", "looks like"),
        ("Report\n§\nFridays", "§"),
        ("  ", "empty"),
    ],
)
def test_a_text_that_may_not_be_written_is_refused_with_its_reason(make_brain, text, reason):
    brain = make_brain(MEMORY=FACTS)
    (result,) = brain.review.propose(plan(merged(brain, text)))
    assert (result.status, brain.review.waiting()) == ("refused", [])
    assert reason in result.reason and CREDENTIAL not in result.reason


def test_a_fact_that_changed_since_the_brief_is_refused(make_brain):
    brain = make_brain(MEMORY=FACTS)
    brain.review.brief()
    answer = plan(merged(brain, "Report: Fridays 16:00"))
    brain.edits.edit(brain.facts[1], "Reports go out on Fridays, on paper.")
    assert "changed since" in brain.review.propose(answer)[0].reason


def test_a_brief_holds_nothing_private_closed_or_able_to_attach_a_file(make_brain):
    settings = '[harnesses.bot]\nreads = ["MEMORY", "PRIVATE"]'
    brain = make_brain(
        MEMORY=["See @notes.md", SECRET_FACT], USER=["Has a twin"], settings=settings
    )
    private = brain.add("The safe is behind the clock", "PRIVATE")
    brief = brain.review.brief(harness="bot")
    assert "notes.md" in brief and "twin" in brain.review.brief()
    assert not [word for word in ("@", CREDENTIAL, "twin", "clock") if word in brief]
    closed = [item("stale", [fact]) for fact in (private, *brain.facts[1:3])]
    results = brain.review.propose(plan(*closed), harness="bot")
    assert all("no fact has the id" in result.reason for result in results)


def test_a_plan_cannot_change_who_gets_a_text(make_brain):
    mine = "Sees the physiotherapist about the left knee on Mondays"
    settings = '[harnesses.bot]\nreads = ["MEMORY"]'
    brain = make_brain(MEMORY=["Is away on Mondays"], USER=[mine], settings=settings)
    shared, own = brain.facts
    results = brain.review.propose(
        plan(
            item("merge", [shared, own], {"id": shared.id, "remove": True}),
            item("rewrite", [own], {"id": own.id, "store": "MEMORY"}),
            item("rewrite", [own], {"text": "Has a bad knee", "store": "MEMORY"}),
            item("rewrite", [shared], {"id": shared.id, "text": mine}),
        )
    )
    assert [result.status for result in results] == ["refused"] * 4


def test_a_rejected_proposal_is_not_taken_again_and_watch_accepts_none(make_brain):
    settings = '[dreaming]\nauto = ["duplicates"]'
    brain = make_brain(MEMORY=["Owns a van", "Owns a van"], settings=settings)
    answer = plan(item("merge", brain.facts, {"id": brain.facts[1].id, "remove": True}))
    brain.review.propose(answer, source="model")
    list(dream_tonight(brain.writer, lambda *_: None))
    assert len(brain.facts) == 2
    brain.review.reject(brain.review.waiting()[0])
    assert "turned this down" in brain.review.propose(answer)[0].reason


@pytest.mark.parametrize("text", ["", "I cannot help.", '{"plan": 1}', '{"proposals": [{"kind"'])
def test_an_answer_with_no_plan_is_one_line_and_changes_nothing(make_brain, text):
    brain = make_brain(MEMORY=FACTS)
    head = git(brain.root, "rev-parse", "HEAD")
    done = lucid(brain.root, "propose", "-", stdin=text)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1) and "cannot be read" in done.stderr
    assert git(brain.root, "rev-parse", "HEAD") == head


ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(["merge", "id", "", "\ud800"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["kind", "why", "facts", "edits", "id", "text"]), inner)
    ),
)


@given(ANY_JSON)
def test_any_json_is_read_or_refused(value):
    try:
        assert len(read_plan(json.dumps({"proposals": value}))) == len(value)
    except LucidError:
        assert not isinstance(value, list)


def test_room_is_made_from_all_sources_in_one_commit_with_a_pointer(make_brain):
    notes = [
        "Never lend the ladder",
        "Old van: " + "the heater rattles on cold mornings, " * 4 + "loudly",
    ]
    brain = make_brain(MEMORY=[*FACTS[:2], *notes], settings="[stores.MEMORY]\nlimit = 320")
    before = store_path(brain.root).read_bytes()
    brain.review.propose(plan(merged(brain, "Report: Fridays 16:00, PDF; never on a holiday")))
    assert [step.proposal.source for step in brain.review.room(target=85).steps] == ["plan"]
    room = brain.review.room(target=5)
    assert room.size() > room.goal and room.size([room.steps[0].id]) > room.size()
    assert "search: Old van" in lucid(brain.root, "room", "--target", "5").stdout
    brain.review.make_room(room)
    assert texts(brain)[1:] == [notes[0], "Archived, to recall by search: Old van"]
    assert "Nothing safe to cut" in lucid(brain.root, "room", "--target", "5").stderr
    brain.history.undo()
    assert store_path(brain.root).read_bytes() == before


def test_a_proposal_follows_a_change_to_a_fact_that_it_only_names(make_brain):
    brain = make_brain(MEMORY=FACTS)
    first, second, _ = brain.facts
    cut = item("overlap", [first, second], {"id": second.id, "text": "Reports are PDFs."})
    brain.review.propose(plan(cut, merged(brain, "Report: Fridays 16:00, PDF; never on a holiday")))
    brain.edits.edit(first, "The report is never sent on a holiday.")
    overlap, lapsed = brain.review.waiting()
    assert ("Fridays" in overlap.losses[0].terms, lapsed.title) == (True, "1 lapsed proposal")


def test_a_merge_by_hand_keeps_the_labels_and_says_what_it_loses(make_brain):
    brain = make_brain(MEMORY=FACTS[:2])
    brain.edits.label(brain.facts[1], pinned=True)
    ids = [fact.id for fact in brain.facts]
    done = lucid(brain.root, "merge", *ids, "--text", "PDF report: Fridays, never on a holiday")
    assert "16:00" in done.stderr
    assert [(fact.id, fact.pinned) for fact in brain.facts] == [(ids[0], True)]


def test_room_does_not_archive_the_fact_that_keeps_what_it_has_just_cut(make_brain):
    keeper = "Old van: the heater rattles on cold mornings; " + "the seats are worn, " * 5 + "badly"
    other = "Errands go by bike. The heater rattles on cold mornings."
    brain = make_brain(MEMORY=[keeper, other], settings="[stores.MEMORY]\nlimit = 240")
    cut = item("overlap", brain.facts, {"id": brain.facts[1].id, "text": "Errands go by bike."})
    brain.review.propose(plan(cut))
    brain.review.make_room(brain.review.room(target=5))
    assert any("heater rattles" in text for text in texts(brain))


def test_room_archives_nothing_of_the_person_by_itself(make_brain):
    about = ["34 years old, " + "and fond of long walks, " * 6 + "mostly", "Based in a port town"]
    brain = make_brain(USER=about)
    assert not brain.review.room("USER", target=1).steps
