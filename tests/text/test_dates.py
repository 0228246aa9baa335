import random
from datetime import date, timedelta

import pytest

from lucid.text.dates import find_dates, month_number

TODAY = date(2027, 1, 2)


@pytest.mark.parametrize(
    ("written", "key"),
    [
        ("2026-05-03", "2026-05-03"),
        ("2026/5/3", "2026-05-03"),
        ("2026. 5. 3", "2026-05-03"),
        ("2026-05-03T09:30:00+02:00", "2026-05-03"),
        ("3.5.2026", "2026-05-03"),
        ("25/12/2026", "2026-12-25"),
        ("12/25/2026", "2026-12-25"),
        ("03-05-2026", "2026-05-03?"),
        ("3rd of May, 2026", "2026-05-03"),
        ("03-May-2026", "2026-05-03"),
        ("Sept. 3rd 2026", "2026-09-03"),
        ("May 3-5, 2026", "2026-05-03/05"),
        ("3. März 2026", "2026-03-03"),
        ("3 de mayo de 2026", "2026-05-03"),
        ("1er août 2026", "2026-08-01"),
        ("3 мая 2026", "2026-05-03"),
        ("2026年5月3日", "2026-05-03"),
        ("2026년 5월 3일", "2026-05-03"),
        ("5月3号", "--05-03"),
        ("Feb 29", "--02-29"),
        ("May 2026", "2026-05"),
        ("2026-05", "2026-05"),
        ("05/2026", "2026-05"),
        ("2026年5月", "2026-05"),
    ],
)
def test_each_form_is_read_whole(written, key):
    for text in (written, f"Paid 40 for it ({written}).", f"截止：{written}。"):
        assert [(found.span.of(text), found.key) for found in find_dates(text)] == [(written, key)]


@pytest.mark.parametrize(
    "text",
    [
        "2026-02-30",
        "2026-13-01",
        "0 May",
        "10.1.2.2026",
        "version 1.2.3",
        "v2026.2.15",
        "open 24/7",
        "step 3 may fail",
        "order 12026-05-03",
        "the 2019-2020 season",
        "3个月",
        "12 marbles",
    ],
)
def test_other_numbers_are_not_dates(text):
    assert find_dates(text) == []


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("in February", "2026-02-01", "2026-02-28"),
        ("since January", "2027-01-01", "2027-01-31"),
        ("Jan 3", "2026-01-03", "2026-01-03"),
        ("Dec 2026", "2026-12-01", "2026-12-31"),
        ("3-5 May 2030", "2030-05-03", "2030-05-05"),
        ("3/5/2026", "2026-03-05", "2026-05-03"),
    ],
)
def test_bounds_hold_every_day_that_may_be_meant(text, first, last):
    (found,) = find_dates(text)
    assert [day.isoformat() for day in found.bounds(TODAY)] == [first, last]


def test_a_time_of_day_is_noted():
    assert [found.has_time for found in find_dates("2026-05-03 09:30, 2026-05-04")] == [True, False]


def test_a_months_name_is_known_in_any_case():
    assert [month_number(word) for word in ("OKTOBER", "Sep", "soon")] == [10, 9, None]


def test_days_in_any_form_are_read_back_in_order():
    generator = random.Random(2)
    forms = "%Y-%m-%d", "%d.%m.%Y", "%d %B %Y", "%b %d, %Y", "%Y年%m月%d日"
    for _ in range(200):
        days = [date(1990, 1, 1) + timedelta(generator.randrange(20_000)) for _ in range(3)]
        gap = " and " + "then " * generator.randrange(12)
        text = gap.join(day.strftime(generator.choice(forms)) for day in days)
        assert [found.bounds(TODAY) for found in find_dates(text)] == [(day, day) for day in days]
