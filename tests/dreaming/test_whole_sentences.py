"""Proposals leave whole sentences that mean what they meant."""

import pytest

from lucid.brain import Brain
from lucid.changes.diff import fact_edits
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
