import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lucid.model import Fact
from lucid.search.list_filter import FactFilter

FACTS = (
    Fact("3fa9c1", "MEMORY", "PostgreSQL listens on port 5433", topic="databases", pinned=True),
    Fact("77b0e2", "USER", "Mail goes to zoë@example.org", kind="identity", source="hermes"),
    Fact("c41d08", "MEMORY", "The post arrives at 9", expires="2027-02-01"),
    Fact("9e5512", "USER", "喜欢绿茶 [not coffee]", kind="preference"),
)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("", [0, 1, 2, 3]),
        ("POST", [0, 2]),
        ("port post", [0]),
        ("postgers", [0]),
        ("lsit", [0]),
        ("5434", []),
        ("port coffee", []),
        ("datab", [0]),
        ("77b0", [1]),
        ("zoe", [1]),
        ("茶 [not", [3]),
        ("kind:", [0, 1, 2, 3]),
        ("kind:pref", [3]),
        ("store:user source:hermes", [1]),
        ("topic:databases mail", []),
        ("is:pinned", [0]),
        ("is:personal", [1]),
        ("is:expiring", [2]),
        ("is:pinned is:expiring", []),
    ],
)
def test_every_word_and_filter_must_match(query, expected):
    assert FactFilter(FACTS).matching(query) == expected


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(st.lists(st.lists(st.sampled_from(["post", "prot", "is:p", "kind:f", "e"]), max_size=3)))
def test_earlier_keys_never_change_the_result(queries):
    used = FactFilter(FACTS)
    used.warm()
    for query in map(" ".join, queries):
        assert used.matching(query) == FactFilter(FACTS).matching(query)
