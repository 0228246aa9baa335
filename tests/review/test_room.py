"""Making room takes many steps at once, so it leaves what is unsure to the person."""

from dataclasses import replace

import pytest

from lucid import Choice, Fact, FactEdit, Proposal
from lucid.judge.staleness import is_rule_or_identity
from lucid.review.room import make_room
from lucid.text.archive_pointer import hints_in, pointer_text
from lucid.text.clauses import can_cut, clause_spans
from tests.support import lucid

VAN = "The van is parked behind the shed. Its key hangs by the door."
TRAILER = "The trailer is green. The van is parked behind the shed."


def dropping(fact, left):
    return Choice("Cut it", (FactEdit(fact, replace(fact, text=left) if left else None),))


def steps_from(brain, *proposals):
    empty = replace(brain.review.room(target=1), steps=())
    return make_room(empty, map(empty.gate.submit, proposals)).steps


def overlap(brain, name, *choices, probability=0.9):
    entries = tuple(brain.facts)
    return Proposal(name, "overlap", False, "", "", entries, choices, None, probability=probability)


@pytest.mark.parametrize("apart", [False, True])
def test_a_repeat_is_cut_from_only_one_of_its_two_facts(make_brain, apart):
    brain = make_brain(MEMORY=["Glazes: ash; slip", "Clays: red; slip"])
    glazes, clays = brain.facts
    choices = dropping(glazes, "Glazes: ash"), dropping(clays, "Clays: red")
    groups = [[choice] for choice in choices] if apart else [choices]
    proposals = [overlap(brain, str(at), *group) for at, group in enumerate(groups)]
    assert len(steps_from(brain, *proposals)) == 1


@pytest.mark.parametrize(("probability", "taken"), [(0.9, 1), (0.6, 0)])
def test_words_are_cut_only_for_a_likely_repeat(make_brain, probability, taken):
    brain = make_brain(MEMORY=[VAN, TRAILER])
    cut = dropping(brain.facts[1], "The trailer is green.")
    assert len(steps_from(brain, overlap(brain, "1", cut, probability=probability))) == taken


def test_a_likely_repeat_takes_nothing_from_a_rule(make_brain):
    brain = make_brain(MEMORY=[VAN, "The van must stay behind the shed until 18:00."])
    assert not steps_from(brain, overlap(brain, "1", dropping(brain.facts[1], "")))


def test_a_fact_is_not_archived_if_a_later_step_makes_the_room_alone(make_brain):
    large = "Old van at 10.0.0.7: " + "the heater rattles on cold mornings, " * 6 + "loudly"
    brain = make_brain(MEMORY=[large, "Tea is in the blue tin"])
    [step] = brain.review.room(target=50).steps
    assert step.proposal.entries[0].text == large


def test_a_store_that_stays_too_full_is_told_where_to_go_on(make_brain):
    brain = make_brain(MEMORY=["House rules: dogs on a lead"])
    said = lucid(brain.root, "room", "--target", "5").stderr
    assert "Nothing safe to cut" in said and "lucid dream" in said and "lucid ask" in said


def test_the_hints_name_the_store_that_is_full(make_brain):
    brain = make_brain(USER=["Likes long walks by the sea"], settings="[stores.USER]\nlimit = 20")
    assert "`lucid room USER`" in lucid(brain.root, "check").stdout
    assert "lucid room memories/USER.md" in lucid(brain.root, "status").stdout
    assert brain.review.room("memories/USER.md").store == "USER"


@pytest.mark.parametrize(
    ("text", "context", "is_rule"),
    [
        ("Shop policy: deposit → order", (), True),
        ("Rules of the yard: gates shut at dusk", (), True),
        ("Gates shut at dusk", ("Yard", "Rules"), True),
        ("No dogs in the studio", (), True),
        ("Não misturar os esmaltes", (), True),
        ("窑房规则：夜间关门", (), True),
        ("The slide rule is in the drawer", ("Tools",), False),
    ],
)
def test_a_label_or_an_opening_denial_makes_a_rule(text, context, is_rule):
    assert is_rule_or_identity(Fact("1", "MEMORY", text, context=context)) == is_rule


@pytest.mark.parametrize(
    "table",
    [
        "Glazes: | name | code | litres |\n|---|---|---|\n| ash | 4471 | 12 |",
        "Glazes\nname | code | litres\n--- | --- | ---\nash | 4471 | 12",
        "Glazes: | name | code | litres |",
    ],
)
def test_no_cell_is_cut_out_of_a_table(table):
    [cell] = [span for span in clause_spans(table) if span.of(table) == "code"]
    assert not can_cut(table, [cell])


def test_two_tables_with_a_column_of_one_name_are_no_repeat(make_brain):
    glazes = "釉料: | 名称 | 代码 | 升数 | 价格 |\n|---|---|---|---|\n| 青瓷 | 4471 | 12 | 80 |"
    clays = "停用泥料: | 名称 | 代码 | 袋数 |\n|---|---|---|\n| 粗陶 | 9902 | 30 |"
    assert not make_brain(MEMORY=[glazes, clays]).dream()


def test_the_cut_of_a_seeming_repeat_names_each_word_that_goes(make_brain):
    fuller = "The van is parked behind the shed, under a tarpaulin."
    brain = make_brain(MEMORY=[f"Tyres are changed in spring. {fuller}", TRAILER])
    cut = dropping(brain.facts[0], "Tyres are changed in spring.")
    (loss,) = brain.review.room(target=1).gate.submit(overlap(brain, "1", cut)).losses
    assert loss.terms == ("tarpaulin",)


def test_facts_that_overlap_are_not_joined_to_make_room(make_brain):
    brain = make_brain(MEMORY=[VAN], USER=[TRAILER])
    van, trailer = brain.facts
    joined = FactEdit(trailer, replace(trailer, text=f"{TRAILER} {VAN}"))
    assert not steps_from(brain, overlap(brain, "1", Choice("Join", (joined, FactEdit(van, None)))))


def test_a_pointer_says_that_there_is_more_than_it_names():
    hints = [f"glaze recipe number{n}" for n in range(9)]
    assert hints_in(pointer_text(hints[:2])) == hints[:2]
    full = pointer_text(hints)
    assert full.endswith("; and more") and hints[-1] not in full
    assert pointer_text(["tyres", *hints_in(full)]).count("and more") == 1
