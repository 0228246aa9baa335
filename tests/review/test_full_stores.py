"""A dream offers no choice that a store's limit would refuse."""

from tests.hermes_homes import hermes_home
from tests.support import texts, write_store

AT_HOST = "Deploys go to the staging server at 10.0.0.4 through make ship"
ON_PORT = "Deploys go to the staging server through make ship on port 8022"
FILLER = "x" * 2300


def overlap_in(brain):
    (proposal,) = (each for each in brain.review.dream() if each.kind == "overlap")
    return proposal


def test_a_join_goes_to_the_store_that_has_room_or_is_not_offered(tmp_path):
    brain = hermes_home(tmp_path, MEMORY=[AT_HOST, FILLER], USER=[ON_PORT])
    brain.review.accept(overlap_in(brain), 0)
    assert texts(brain) == [FILLER] and texts(brain, "USER") == [f"{AT_HOST}. {ON_PORT}."]
    brain.history.undo()
    write_store(tmp_path, "USER", [ON_PORT, FILLER.upper()])
    assert [choice.label for choice in overlap_in(brain).choices] == ["Keep them as they are"]


def test_a_join_that_shrinks_an_overfull_store_passes(tmp_path):
    brain = hermes_home(tmp_path, MEMORY=[f"{AT_HOST}.", f"{ON_PORT}.", FILLER])
    brain.review.accept(overlap_in(brain), 0)
    assert texts(brain) == [f"{AT_HOST}. {ON_PORT}.", FILLER]
