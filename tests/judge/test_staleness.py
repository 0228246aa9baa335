import random

import pytest

from lucid.judge.cues import languages
from lucid.judge.stale_cues import find_cues
from lucid.judge.stale_features import FEATURES
from lucid.judge.staleness import TEMPLATE, find_stale
from lucid.model import Fact
from lucid.text.clauses import without

TODAY = "2027-01-02"
FAMILIES = [
    pytest.param(family, table["example"], id=f"{code}-{family}")
    for code, language in languages().items()
    for family, table in language.get("stale", {}).items()
]


def judged(*texts, today=TODAY, instructions=False, **fields):
    facts = [Fact(str(n), "MEMORY", text, **fields) for n, text in enumerate(texts)]
    return find_stale(facts, today, instructions)


@pytest.mark.parametrize(("family", "example"), FAMILIES)
def test_each_family_of_cues_is_used_and_finds_its_example(family, example):
    assert family in {*FEATURES, "event", "origin", "work_title", "lasting_title", "rule_sign"}
    assert family in {cue.family for cue in find_cues(example)}


def test_words_in_code_quotations_and_paths_are_no_cues():
    assert find_cues('Say "today" to `pending` in logs/done.txt') == []


@pytest.mark.parametrize(
    ("text", "reason", "phrase"),
    [
        ("Gateway PID is 41822.", "work in progress", "PID is 41822"),
        ("Uploaded 14 of the 40 listings.", "work in progress", "14 of the 40"),
        ("正在迁移知识库，明天继续。", "work in progress", "正在"),
        (
            "Wrote to the bank, no answer yet.",
            "something that was being waited for",
            "no answer yet",
        ),
        ("Interview with Acme on Dec 3, 2026 at 10:00.", "a passed date", "Dec 3, 2026"),
        ("Die Heizung ist heute ausgefallen.", "a diary line", "heute"),
        ("PR merged.", "finished work", "merged"),
        ("Of course, I have stored this. Anything else?", "a scrap of conversation", "Of course"),
        ("Test entry, please ignore", "debris", "Test entry"),
    ],
)
def test_a_stale_fact_comes_with_its_reason_and_evidence(text, reason, phrase):
    (stale,) = judged(text)
    assert stale.reason == reason
    assert phrase in stale.evidence
    assert 0.5 < stale.probability < 1


@pytest.mark.parametrize(
    "text",
    [
        "Project Heron is in private beta.",
        "When a job is still running after an hour, stop it.",
        "Parcels awaiting collection go back after a week.",
        "Never say that a job is done today while it is still pending.",
        "Safari bug (found 2026-05-09): dates need a T.",
        "Moved to Bergen on 2024-03-01.",
        "Birthday: 3 April 1990",
        "Currently works at a bakery.",
        "The PID file is /run/app.pid.",
        "Allergies: none",
        "Still waiting for these today:",
        "喜欢喝绿茶。",
    ],
)
def test_lasting_facts_rules_names_and_lead_ins_are_not_stale(text):
    assert judged(text) == []


@pytest.mark.parametrize("fields", [{"kind": "constraint"}, {"role": "lead-in"}])
def test_a_fact_that_is_known_as_a_rule_or_a_lead_in_is_not_stale(fields):
    assert judged("Still waiting for the parcel today.")
    assert not judged("Still waiting for the parcel today.", **fields)


def test_an_event_is_stale_only_after_its_last_day():
    text = "Trip booked for March 3-5, 2027."
    assert not judged(text, today="2027-03-05")
    assert judged(text, today="2027-03-06")[0].reason == "a passed date"


def test_headings_and_neighbours_decide_a_line_that_says_little():
    lines = "Fixed the login form ✅", "Completed the export", "Added dark mode", "Faster search"
    report = judged(*lines, context=("Notes", "Progress (2026-03-01)"))
    assert {stale.fact.text: stale.evidence for stale in report}["Faster search"] == (
        "Progress (2026-03-01)",
    )
    assert not judged("Faster search", context=("Notes", "Preferences"))


def test_a_codebases_instructions_are_left_alone():
    lines = "Run the tests before a change is merged.", "Finished jobs are moved to `done/`."
    assert not judged(*lines, instructions=True, context=("Project", "Workflow"))


def test_a_recurring_jobs_lines_are_a_log():
    found = judged(*(f"Disk check 2026-12-{day:02}: {day + 40} GB" for day in range(1, 28)))
    assert [stale.reason for stale in found] == ["a line of a log"] * 27


def test_a_log_is_known_by_its_dated_label():
    news = "two new listings", "prices fell", "nothing of note", "one flat withdrawn"
    found = judged(*(f"Flat watch 2026-12-0{n}: {text}" for n, text in enumerate(news, 1)))
    assert [stale.reason for stale in found] == ["a line of a log"] * 4


def test_a_template_is_certain_and_comes_first():
    found = judged("Still waiting for the parcel.", "Nickname: (optional)")
    assert (found[0].reason, found[0].probability) == (TEMPLATE, 1)
    assert len(found) == 2


def test_only_whole_stale_sentences_of_a_good_fact_are_marked():
    text = "The NAS has two disks. The resilver is at 61% right now; it is slow."
    (stale,) = judged(text)
    assert without(text, stale.spans) == "The NAS has two disks."
    assert judged("The resilver is at 61% right now. The fans are loud.")[0].spans == ()


def test_any_text_is_judged_and_its_evidence_is_its_own():
    generator = random.Random(3)
    pieces = ["today", "not yet", "2026-02-29", "3 May 2026", "due", "已完成", ". ", "**"]
    pieces += "İ`\n：(\ud800✅ "
    texts = ["".join(generator.choices(pieces, k=generator.randrange(12))) for _ in range(400)]
    found = judged(*texts)
    assert found
    for stale in found:
        assert all(phrase and phrase in stale.fact.text for phrase in stale.evidence)
    assert find_stale([], TODAY) == []


def test_a_current_thing_and_a_table_of_terms_last_but_a_current_task_does_not():
    texts = ("Version 2.4 of the theme", "Rent: 840 a month, 12 months")
    assert not judged(*texts, context=("Current accounts",))
    assert not judged("| phrase | means |\n| --- | --- |\n| today | the present trading day |")
    assert judged(*texts, context=("Current task",))
