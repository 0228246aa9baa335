"""A stored proposal is checked as it is read."""

import pytest

from lucid.changes.codec import proposal_from, proposal_record
from lucid.model import Blob, Choice, Fact, FactEdit, FileEdit, MarkEdit, Place, Proposal

TEA = Fact("0123456789ab", "USER", "Likes tea", pinned=True, supersedes=("ba9876543210",))
CHANGE = (
    FactEdit(None, TEA, Place("")),
    FileEdit("skills/a/logo.png", None, Blob.of(b"\xff\0")),
    MarkEdit("gone:1", None),
)
PROPOSAL = Proposal("1", "write", False, "tea", "Why", (TEA,), (Choice("Keep", CHANGE),))


def test_a_proposal_reads_back_as_it_was_stored():
    assert proposal_from(proposal_record(PROPOSAL)) == PROPOSAL


@pytest.mark.parametrize(
    "damage",
    [
        {"sure": "yes"},
        {"suggested": 1},
        {"reason": 4},
        {"entries": [{"id": "a", "store": "USER", "text": 4}]},
        {"choices": [{"label": "Keep"}]},
        {"rejection": [{"path": "SOUL.md", "after": {}}]},
        {"rejection": [{"mark": 1}]},
        {"rejection": [{}]},
    ],
)
def test_a_value_of_the_wrong_shape_is_refused(damage):
    with pytest.raises(ValueError):
        proposal_from(proposal_record(PROPOSAL) | damage)
