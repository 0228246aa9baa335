"""Proposals leave whole sentences that mean what they meant."""

import pytest

from lucid.brain import Brain
from lucid.changes.diff import fact_edits
from lucid.dreaming.evidence import Evidence
from lucid.dreaming.pairs import proposals_for
from lucid.judge.pairs import Verdict
from lucid.model import today
from lucid.text.clauses import can_cut, clause_spans
from tests.references.projects import commit

RULE = "Never ship without first running the checks in\n  `docs/glaze.md` and getting a signature."


def project(tmp_path, rules):
    commit(tmp_path, {"docs/glaze.md": "Checks\n", "docs/clay.md": "Clay\n", "AGENTS.md": rules})
    commit(tmp_path, remove=["docs/glaze.md"])
    return Brain.init(tmp_path)


def texts_left(proposal):
    edits = (edit for choice in proposal.choices for edit in fact_edits(choice.change))
    return [edit.after.text for edit in edits if edit.after]


@pytest.mark.parametrize(
    ("rules", "left"),
    [
        (f"- {RULE}\n", []),
        (f"- Prices are whole cents. {RULE}\n", ["Prices are whole cents."]),
        (f"Prices are whole cents.\n{RULE}\n", ["Prices are whole cents."]),
        ("- Prices are whole cents.\n  Checks are in `docs/glaze.md`.\n  Read it first.\n", []),
    ],
)
def test_a_dead_name_takes_its_whole_sentence_or_nothing(tmp_path, rules, left):
    (proposal,) = project(tmp_path, rules).review.dream()
    assert (proposal.kind, texts_left(proposal)) == ("dead", left)


def test_a_dead_name_takes_no_half_sentence_from_a_quotation(tmp_path):
    quotation = "> " + RULE.replace("\n ", "\n>")
    brain = project(tmp_path, f"- Prices are whole cents.\n\n{quotation}\n")
    (proposal,) = brain.review.dream()
    brain.review.accept(proposal, 0)
    assert (tmp_path / "AGENTS.md").read_text().strip() == "- Prices are whole cents."


@pytest.mark.parametrize(
    ("text", "cut", "can"),
    [
        ("Firing: cone six is usual.\nThe shelves are washed weekly.", 0, False),
        ("Firing: cone six is usual. The shelves are washed weekly.", 0, True),
        ("Tools are oiled.\n- The pug mill mixes clay. Loud after ten minutes.", 1, False),
        ("Tools are oiled.\n- The pug mill mixes clay.\n- Loud after ten minutes.", 1, True),
    ],
)
def test_a_cut_leaves_no_label_alone_and_no_item_without_its_subject(text, cut, can):
    assert can_cut(text, [clause_spans(text)[cut]]) == can


def repeats_of(make_brain, *facts):
    brain = make_brain(MEMORY=list(facts))
    one, other = brain.facts
    spans = [clause_spans(fact.text)[-1:] for fact in (one, other)]
    verdict = Verdict(one, other, "overlap", 0.9, *spans)
    return list(proposals_for(Evidence(brain.snapshot(), brain.settings, today()), verdict))


@pytest.mark.parametrize(("subject", "raised"), [("The gas kiln", 0), ("The raku drum", 1)])
def test_what_is_said_of_this_is_no_repeat_of_another_subject(make_brain, subject, raised):
    one = "Tea bowls go in the raku drum. This is the hottest oven in the yard."
    other = f"Wood is stacked by the wall. {subject} is the hottest oven in the yard."
    assert len(repeats_of(make_brain, one, other)) == raised


@pytest.mark.parametrize(("label", "is_cut"), [("Cc", False), ("Contact", True)])
def test_a_value_under_another_label_is_not_cut_as_a_repeat(make_brain, label, is_cut):
    orders = f"Orders leave on Fridays\n{label}: desk@clay.example"
    (found,) = repeats_of(make_brain, orders, "The shop is in town\nContact: desk@clay.example")
    assert ("Orders leave on Fridays" in texts_left(found)) == is_cut
