from lucid.review.queue import enqueue
from lucid.write.policy import Intent
from tests.support import SECRET_FACT


def test_a_move_to_a_private_store_says_how_to_erase_what_git_holds(make_brain):
    brain = make_brain(MEMORY=["Sees a physio on Mondays", SECRET_FACT])
    notes = brain.edits.move(brain.facts, "PRIVATE").notes
    assert [note for note in notes if "forget" in note] == [
        f"`lucid forget {brain.facts[0].id} --plain` erases its plain history."
    ]


def test_a_finding_that_already_waits_is_not_proposed_twice(make_brain):
    brain = make_brain(MEMORY=["Uses zsh"], USER=["Uses zsh"])
    (merge,) = [proposal for proposal in brain.dream() if proposal.kind == "merge"]
    stored = merge._replace(id="a" * 12)
    brain.writer.write(lambda work: (enqueue(stored, work),), Intent("propose"))
    assert [proposal.id for proposal in brain.dream() if proposal.kind == "merge"] == [stored.id]
