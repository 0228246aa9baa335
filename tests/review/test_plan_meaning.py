"""Plans as models really write them, on facts whose meaning rests on their place or labels."""

import json

import pytest

from lucid import Brain
from lucid.review.plan_schema import read_plan
from lucid.text.archive_pointer import POINTER, hint
from tests.review.test_plans import FACTS, item, merged, plan
from tests.support import CREDENTIAL, git, texts

INSTRUCTIONS = """# Kiln

- Squash commits

## Staging

- Reset the database freely

## Production

Never:

- rebase
- edit the lockfile

<!-- BEGIN GENERATED -->
- The index of the manual is in docs/index
<!-- END GENERATED -->
"""
WORDY = "Old van: " + "the heater rattles on cold mornings, " * 4 + "loudly"
CABINET = "Odile's divorce papers lie in the cabinet " + "behind the long row of boxes, " * 3


@pytest.fixture
def project(tmp_path):
    (tmp_path / "kiln").mkdir()
    (tmp_path / "kiln" / "AGENTS.md").write_text(INSTRUCTIONS)
    return Brain.init(tmp_path / "kiln")


def fact_with(brain, words):
    return next(fact for fact in brain.facts if words in fact.text)


@pytest.mark.parametrize(
    ("host", "guest", "text", "lost"),
    [
        ("Squash", "rebase", "Squash commits; rebase", {"under: Production", "under: Never"}),
        ("rebase", "Squash", "rebase; squash commits", {"adds: Never"}),
        ("Squash", "Reset", "Squash commits; reset the database freely", {"under: Staging"}),
        ("Squash", "Reset", "Squash commits; on staging reset the database freely", set()),
        ("rebase", "lockfile", "rebase or edit the lockfile", set()),
    ],
)
@pytest.mark.parametrize("adds", [False, True])
def test_a_merge_names_the_headings_that_change(project, host, guest, text, lost, adds):
    host, guest = fact_with(project, host), fact_with(project, guest)
    kept = [{"id": host.id, "text": text}]
    if adds:
        kept = [{"text": text}, {"id": host.id, "remove": True}]
    merge = item("merge", [host, guest], *kept, {"id": guest.id, "remove": True})
    (result,) = project.review.propose(plan(merge))
    assert set(result.lost) == lost
    assert set(project.review.find(result.id).losses[0].terms) == lost


@pytest.mark.parametrize("edit", [None, {}, {"text": "edit lockfile"}])
def test_a_fact_that_a_plan_archives_takes_its_lead_in_along(project, edit):
    fact = fact_with(project, "lockfile")
    edits = [] if edit is None else [{"id": fact.id, "store": "ARCHIVE"} | edit]
    (result,) = project.review.propose(plan(item("stale", [fact], *edits)))
    project.review.accept(project.review.find(result.id), 0)
    assert fact_with(project, "lockfile").text.startswith("Never: edit")


@pytest.mark.parametrize(
    ("guest", "lost"), [("rebase", ["under: Never do"]), ("Glaze", ["45", "8:30"])]
)
def test_a_merge_of_notes_names_what_only_a_title_or_description_said(tmp_path, guest, lost):
    notes = {
        "kiln": ("Kiln", "cone 6", "firing", "It is fired on Mondays at cone 6."),
        "bans": ("Never do", "git", "bans", "- rebase\n- amend"),
        "glaze": ("Mixing", "takes 45 sieves", "at 8:30", "Glaze is mixed by hand."),
    }
    (folder := tmp_path / "memory").mkdir()
    rows = []
    for name, (title, description, hook, body) in notes.items():
        header = f"---\nname: {name}\ndescription: {description}\ntype: project\n---\n"
        (folder / f"{name}.md").write_text(f"{header}\n{body}\n")
        rows.append(f"- [{title}]({name}.md) — {hook}\n")
    (folder / "MEMORY.md").write_text("".join(rows))
    brain = Brain.init(folder)
    host, guest = fact_with(brain, "Mondays"), fact_with(brain, guest)
    edits = {"id": host.id, "text": f"{host.text}\n{guest.text}"}, {"id": guest.id, "remove": True}
    (result,) = brain.review.propose(plan(item("merge", [host, guest], *edits)))
    assert list(brain.review.find(result.id).losses[0].terms) == list(result.lost) == lost


@pytest.mark.parametrize("words", ["Squash", "Reset", "rebase", "lockfile"])
def test_a_text_that_replaces_a_removed_fact_takes_its_place(project, words):
    old = fact_with(project, words)
    edits = {"id": old.id, "remove": True}, {"text": f"{old.text} here", "store": old.store}
    (result,) = project.review.propose(plan(item("rewrite", [old], *edits)))
    project.review.accept(project.review.find(result.id), 0)
    new = fact_with(project, words)
    assert (new.text, new.context) == (f"{old.text} here", old.context)


def test_a_plan_cannot_split_a_part_out_from_under_a_lead_in(project):
    old = fact_with(project, "lockfile")
    split = item("rewrite", [old], {"id": old.id, "text": "edit"}, {"text": "the lockfile"})
    assert "under its lead-in" in project.review.propose(plan(split))[0].reason


def test_room_archives_no_instruction_by_itself(tmp_path):
    (tmp_path / "kiln").mkdir()
    (tmp_path / "kiln" / "AGENTS.md").write_text(f"# Kiln\n\n- {WORDY}\n")
    assert Brain.init(tmp_path / "kiln").review.room(target=1).steps == ()


def test_a_plan_may_not_edit_a_generated_block(project):
    fact = fact_with(project, "index")
    (result,) = project.review.propose(plan(item("stale", [fact], {"id": fact.id, "remove": True})))
    assert "a program writes" in result.reason


@pytest.mark.parametrize(
    "answer",
    [
        'Use {braces} so:\n```json\n{"note": "x", "proposals": [ITEM]}\n```',
        '{"proposals": [ITEM]}\nWith nothing to do I would say {"proposals": []}.',
        '{"plan": {"proposals":\n[ITEM]}}',
    ],
)
def test_a_plan_is_found_among_other_words_and_its_kind_in_any_case(answer):
    written = '{"kind": " Stale ", "why": "two\nlines", "facts": ["a"], "edits": null}'
    (found,) = read_plan(answer.replace("ITEM", written))
    assert (found.kind, found.facts, found.edits) == ("stale", ["a"], [])


def test_an_edit_with_an_unknown_key_refuses_its_whole_proposal(make_brain):
    brain = make_brain(MEMORY=FACTS)
    merge = json.dumps(merged(brain, "Reports: Fridays")).replace('"text"', '"new_text"')
    (result,) = brain.review.propose(plan(json.loads(merge)))
    assert (result.status, "new_text" in result.reason) == ("refused", True)


def test_a_proposal_lapses_when_a_fact_that_it_removes_is_pinned(make_brain):
    brain = make_brain(MEMORY=FACTS)
    brain.review.propose(plan(merged(brain, "Report: Fridays 16:00, PDF; never on a holiday")))
    brain.edits.label(brain.facts[1], pinned=True)
    assert [proposal.title for proposal in brain.review.waiting()] == ["1 lapsed proposal"]


@pytest.mark.parametrize("edit", [{"remove": True}, {"store": "ARCHIVE"}, {"text": "Old van"}])
def test_room_takes_nothing_from_a_pinned_fact(make_brain, edit):
    brain = make_brain(MEMORY=[WORDY + ". The spare key is with Odile at number 12."])
    brain.edits.label(brain.facts[0], pinned=True)
    (result,) = brain.review.propose(
        plan(item("stale", brain.facts, {"id": brain.facts[0].id} | edit))
    )
    assert (result.status, brain.review.room(target=1).steps) == ("waiting", ())


def test_room_deletes_neither_of_two_facts_that_only_overlap(make_brain):
    brain = make_brain(MEMORY=FACTS[:2])
    brain.review.propose(plan(item("overlap", brain.facts)))
    brain.review.make_room(brain.review.room(target=1))
    assert set(FACTS[:2]) <= {fact.text for fact in brain.facts}


def test_room_takes_only_one_of_two_cuts_that_rely_on_each_other(make_brain):
    shared = " The heater rattles on cold mornings."
    rests = ["Errands go by bike.", "Parcels go by van."]
    brain = make_brain(MEMORY=[rest + shared for rest in rests])
    pairs = zip(brain.facts, rests, strict=True)
    brain.review.propose(plan(*(item("rewrite", [f], {"id": f.id, "text": t}) for f, t in pairs)))
    brain.review.make_room(brain.review.room(target=1))
    assert sum(shared in fact.text for fact in brain.facts) == 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Packing slips for the shop are printed in Porto", "Packing slips shop"),
        ("2026-02-19: moved the kiln to the yard", "moved kiln yard"),
        ("**Problem:** the boiler leaks", "Problem boiler leaks"),
        ("Old van: the heater rattles", "Old van"),
        (f"password: {CREDENTIAL}", "password"),
    ],
)
def test_a_hint_is_the_first_words_worth_a_search(text, expected):
    assert hint(text) == expected


def test_forgetting_an_archived_fact_leaves_none_of_its_words_in_the_pointer(make_brain):
    brain = make_brain(MEMORY=[WORDY, CABINET.strip(), "Never lend the ladder"])
    brain.review.propose(plan(item("stale", brain.facts[:2])))
    brain.review.make_room(brain.review.room(target=1))
    assert texts(brain)[-1] == POINTER + "Old van; Odile's divorce papers"
    brain.eraser.forget(fact_with(brain, "cabinet").id)
    assert "divorce" not in git(brain.root, "log", "--all", "-p")
    assert {fact.text for fact in brain.facts} == {WORDY, "Never lend the ladder"}


def test_room_archives_neither_side_of_an_open_contradiction(demo):
    (dispute,) = [proposal for proposal in demo.dream() if proposal.kind == "contradiction"]
    edited = {fact_id for step in demo.review.room(target=1).steps for fact_id in step.edited}
    assert edited and edited.isdisjoint(fact.id for fact in dispute.entries)
