import pytest

from lucid.search.temporal import find_period

SATURDAY = "2027-01-02"


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("today", "2027-01-02", None),
        ("Yesterday?", "2027-01-01", None),
        ("the day before yesterday", "2026-12-31", None),
        ("last Tuesday", "2026-12-29", None),
        ("last Saturday", "2026-12-26", None),
        ("Tuesday last week", "2026-12-22", None),
        ("3 days ago", "2026-12-30", None),
        ("a few days ago", "2026-12-28", "2026-12-31"),
        ("two weeks ago", "2026-12-14", "2026-12-20"),
        ("last week", "2026-12-21", "2026-12-27"),
        ("last weekend", "2026-12-26", "2026-12-27"),
        ("in the last 10 days", "2026-12-23", "2027-01-02"),
        ("last month", "2026-12-01", "2026-12-31"),
        ("in March", "2026-03-01", "2026-03-31"),
        ("on 5 Dec", "2026-12-05", None),
        ("December 5th, 2025", "2025-12-05", None),
        ("2026-11-03", "2026-11-03", None),
        ("since Monday", "2026-12-28", "2027-01-02"),
    ],
)
def test_words_name_their_days(text, first, last):
    assert find_period(text, SATURDAY).period == (first, last or first)


@pytest.mark.parametrize("text", ["it may work", "2026-02-30", "9999 years ago", "port 8080"])
def test_other_words_name_none(text):
    assert find_period(text, SATURDAY) is None
