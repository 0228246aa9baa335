"""A proposal that cannot be stored or accepted is refused, and the rest of its plan stands."""

import json

from lucid import Brain


def stale(*findings):
    items = [{"kind": "stale", "why": why, "facts": ids} for why, ids in findings]
    return json.dumps({"proposals": items})


def test_a_reason_that_quotes_a_private_fact_refuses_only_its_proposal(tmp_path):
    brain = Brain.init(tmp_path / "brain")
    private = brain.add("The knee operation is booked in Leeds", "PRIVATE")
    first, second = brain.add("Bins go out on Monday"), brain.add("The upload is running")
    plan = stale((private.text, [first.id]), ("It has finished.", [second.id]))
    assert [each.status for each in brain.review.propose(plan)] == ["refused", "waiting"]


def test_a_lead_in_is_proposed_as_stale_only_with_its_facts(tmp_path):
    project = tmp_path / "project"
    project.mkdir()
    (project / "AGENTS.md").write_text("# Git\n\nDo not:\n\n- Push to main\n")
    brain = Brain.init(project)
    lead_in, bullet = brain.facts
    plan = stale(("Old.", [lead_in.id]), ("Old.", [lead_in.id, bullet.id]))
    assert [each.status for each in brain.review.propose(plan)] == ["refused", "waiting"]
