import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lucid.text.clauses import Span, split_fact, without


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("NAS: two disks; sleeps at night.", ["NAS: two disks", "NAS: sleeps at night."]),
        ("**Shop:** Ships daily. No refunds.", ["**Shop:** Ships daily.", "**Shop:** No refunds."]),
        ("Habits:\n- tea at nine\n- walks", ["Habits: tea at nine", "Habits: walks"]),
        ("日志：保留三十天。超期清理。", ["日志：保留三十天。", "日志：超期清理。"]),
        ("Lives in Graz. Editor: vim", ["Lives in Graz.", "Editor: vim"]),
        ("Uses vim. It is set up. Likes tea.", ["Uses vim. It is set up.", "Likes tea."]),
    ],
)
def test_a_compound_fact_splits_under_its_label(text, parts):
    assert split_fact(text) == parts


@pytest.mark.parametrize(
    "text",
    [
        "Run `make; make test` first (it is slow; be patient).",
        "Ask Dr. Okoye, e.g. about v1.2.3 at https://example.com/a.b",
        "Release:\n1. Tag it\n2. Push it",
        "",
    ],
)
def test_an_atomic_fact_stays_whole(text):
    assert split_fact(text) == [text]


@pytest.mark.parametrize(
    ("text", "cut", "rest"),
    [
        ("One thing. Two things. Three.", "Two things.", "One thing. Three."),
        ("NAS: two disks; sleeps at night.", "sleeps at night.", "NAS: two disks."),
        ("NAS: two disks; sleeps at night.", "two disks", "NAS: sleeps at night."),
        ("Red pens, blue ink, and paper.", "blue ink", "Red pens, and paper."),
        ("Red pens, blue ink.", "Red pens", "Blue ink."),
        ("List:\n- one\n- two\n- three", "- two", "List:\n- one\n- three"),
        ("NAS: two disks", "two disks", ""),
    ],
)
def test_cutting_a_part_mends_the_joint(text, cut, rest):
    assert without(text, [Span(text.index(cut), text.index(cut) + len(cut))]) == rest


PIECES = ["Cat", "dog", "it", "Tip:", ". ", "; ", ", ", "\n", "(", ")", "`", " ", "。", "猫", "7"]


@given(st.lists(st.sampled_from(PIECES)).map(" ".join))
def test_splitting_keeps_every_word_and_adds_none(text):
    assert set(re.findall(r"\w+", " ".join(split_fact(text)))) == set(re.findall(r"\w+", text))
