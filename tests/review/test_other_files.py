import pytest

from lucid.judge.losses import Texts, lost_passages
from lucid.model import Fact
from lucid.review.other_files import paragraphs_in, unmoved


def still_lost(old, document, *written):
    passages = lost_passages(Fact("", "MEMORY", old), Texts(written), lambda *_: 0, "2027-01-02")
    assert passages
    places = unmoved(old, passages, paragraphs_in(document))
    return " ".join(term for at in places for term in passages[at].terms)


def test_a_fact_that_was_reworded_as_it_moved_is_not_lost():
    old = "Tomato seedlings need hardening outdoors for a week. They wilt easily."
    assert not still_lost(old, "# Tomatoes\n\n- Harden the tomato seedlings for a week first.")


@pytest.mark.parametrize(
    ("old", "document", "written", "word"),
    [
        ("Never water the roses at noon.", "Water the roses at noon.", (), "Never"),
        ("The pump listens on port 8123.", "The pump listens on a port.", (), "8123"),
        (
            "Never prune roses or move the old hives.",
            "Never move the old hives.",
            ("Never move the old hives.",),
            "prune",
        ),
        (
            "Tomato seedlings need hardening. Never feed the geese.",
            "Tomato seedlings need hardening.",
            (),
            "geese",
        ),
    ],
)
def test_a_file_that_lacks_the_rule_or_the_value_is_no_new_home(old, document, written, word):
    assert word in still_lost(old, document, *written)
