import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lucid.judge.documents import document
from lucid.judge.neighbours import TermIndex
from lucid.judge.pairs import related_pairs, related_to
from lucid.model import Fact

BACKGROUND = [
    "The garden shed key hangs by the boiler",
    "User prefers aisle seats on long flights",
    "Use the shared calendar for school holidays",
    "Tax returns are filed by an accountant in May. Scans go in the blue binder.",
    "Never water the orchids with tap water",
]
REPEATS = """
Prefers British TTS || Use en-GB voice
Prefers Canadian TTS || Use en-CA voice
Use the en-NZ voice || User likes a New Zealand voice
The blog deploys from main. || Blog deploys from main
Uses Postgres || Uses PostgreSQL
Never push to main || DO NOT push to main
Never empty the Attic folder unasked || Attic rule: never empty the Attic folder unasked
Posters must have a 4 mm margin and 2 crop marks || Posters: 2 crop marks and a 4 mm margin
Likes rhubarb || User likes rhubarb
Timezone: Asia/Seoul || **Timezone:** Asia/Seoul
Do not merge without a review || Never merge a branch without a review, even for a one-line fix
Snapshots are kept for 3 days || Snapshots are kept for 72 hours
提交代码前必须运行测试 || 每次提交代码之前都要运行测试
Отчёты отправлять в формате PDF || Пользователь хочет отчёт в формате PDF
"""
CONTRADICTIONS = """
User prefers email for notifications || User prefers Slack for notifications
Prefers email || Prefers Slack
Prefers Signal for notifications || Prefers Teams for notifications
User prefers Signal || User prefers Teams
Prefers email over Slack || Prefers Slack over email
Use npm for packages || Always use pnpm, never npm
Use maven for builds || Always use gradle, never maven
Uses maven for builds || Uses gradle for builds
Name is Petra Vogel || Name is Petra Voigt
User lives in Bruges || User moved to Namur
User lives in Lodz || User moved from Lodz to Torun
The market scan runs at 08:30 on weekdays. || The market scan runs at 09:15 on weekdays.
The API listens on port 8080 || The API listens on port 9090
The test broker listens on port 5433. It is wiped nightly. || The test broker listens on port 5434.
The lease ends on 2027-05-31 || The lease ends on 2027-08-31
The NAS is at 192.0.2.20 || The NAS is at 192.0.2.25
The project uses Python 3.11 || The project uses Python 3.12
Der Stundensatz ist 72 € || Der Stundensatz ist 84 €
Telemetry is enabled || Telemetry is not enabled
Package manager is pnpm, not yarn || Package manager is yarn
No longer uses Notion for notes || Uses Notion for notes
Reply in English || Reply in Polish
The laptop has a touchscreen || The laptop does not have a touchscreen
Ferry: it leaves from pier two. A bicycle costs $4. || Ferry: a bicycle costs $7.
Maps come from Mapnik (not Tegola). Tiles are cached. || Renders all maps with Tegola at night.
Moved the rota from Doodle to Framadate in June. || The rota is kept in Doodle, by month.
The sauna is enabled || The sauna is disabled
Plays chess online. Lives in Basel. || Plays chess online. Lives in Bern.
"""
UNRELATED = """
nginx listens on port 80 || nginx listens on port 443
The web server uses port 80 || The web server uses port 443
Aim for files under 500 lines; the hard limit is 900 || If a file passes 500 lines, divide it
Ilka trains Bram on the lathe || Bram trains Ilka on the lathe
A licensed seat has tier `pro-licensed` || A non-licensed seat has tier `pro`
Prefers email for invoices || Prefers Slack for alerts
Ada Lindgren Holt chairs the board || Ada Lindgren Holt keeps goats
Shelf 3 was built by the joiner || Shelf 4 was built by the joiner
The key for locker 12 is blue || The key for locker 14 is blue
Invoice 1041 is paid || Invoice 1042 is paid
Supports Python 3.11 || Supports Python 3.12
Staging runs on port 8080 || Production runs on port 9090
Runa marks Olek's essays in spring || Olek marks Runa's essays in autumn
Alice manages Bob || Bob manages Alice
Back up before deploying || Back up after deploying
Send invoices to the accountant || Send invoices from the accountant
Fixtures are in `tests/data/` || Fixture types are in `tests/data/types.py`
User likes figs || User likes plums
Build 71 passed with 402 tests in 9 minutes || Build 72 passed with 415 tests in 11 minutes
User's aunt lives in Bruges || User's uncle lives in Namur
"""


def cases(table):
    return [line.split(" || ") for line in table.strip().splitlines()]


def facts_of(texts):
    return [Fact(str(number), "MEMORY", text) for number, text in enumerate(texts)]


def relations(texts, **options):
    return [verdict.relation for verdict in related_pairs(facts_of(texts), **options)]


@pytest.fixture(params=[[], BACKGROUND], ids=["alone", "among others"])
def others(request):
    return request.param


@pytest.mark.parametrize("pair", cases(REPEATS), ids=str)
def test_one_statement_in_two_wordings_is_a_duplicate(pair, others):
    assert relations([*others, *pair]) == ["duplicate"]


@pytest.mark.parametrize("pair", cases(CONTRADICTIONS), ids=str)
def test_exclusive_values_and_denials_contradict(pair, others):
    assert relations([*others, *pair]) == ["contradiction"]


@pytest.mark.parametrize("pair", cases(UNRELATED), ids=str)
def test_look_alikes_are_left_alone(pair, others):
    assert relations([*others, *pair]) == []


def test_a_series_of_values_is_left_alone():
    assert relations([f"The ferry leaves at {hour}:15" for hour in (7, 11, 16)]) == []


def test_two_well_known_ports_are_named_only_for_a_new_fact():
    known, new = facts_of(["nginx listens on port 80", "nginx listens on port 443"])
    assert [verdict.relation for verdict in related_to(new, [known])] == ["contradiction"]


def test_values_under_two_titles_are_left_alone():
    facts = [
        Fact("a", "MEMORY", "Time: 5:15 daily", context=("Jobs", "Log rotation")),
        Fact("b", "MEMORY", "Time: 9:45 daily", context=("Jobs", "Weather digest")),
    ]
    assert related_pairs(facts) == []


def test_an_overlap_names_the_shared_clause_of_each_fact():
    shared = "Release notes are drafted in the handbook and signed off by support"
    facts = facts_of(
        [
            f"The kiosk runs Debian. <!-- from a chat --> Its screen sleeps at night. {shared}.",
            f"Sprints last a fortnight; {shared}; demos are recorded for the Lisbon office",
        ]
    )
    (verdict,) = related_pairs(facts)
    assert verdict.relation == "overlap"
    assert [span.of(verdict.a.text) for span in verdict.spans_a] == [f"{shared}."]
    assert [span.of(verdict.b.text) for span in verdict.spans_b] == [shared]


def test_a_contradiction_names_the_clauses_that_differ():
    texts = ["Restores old radios. Lives in Basel.", "Lives in Bern. Restores old radios."]
    (verdict,) = related_pairs(facts_of(texts))
    assert verdict.spans_a[0].of(texts[0]) == "Lives in Basel."
    assert verdict.spans_b[0].of(texts[1]) == "Lives in Bern."


def test_a_paragraph_in_two_long_notes_is_found():
    rng = random.Random(0)

    def prose():
        words = ("".join(rng.choices("bcdfgklmnprstaeiou", k=6)) for _ in range(1200))
        return " ".join(word + "." * (at % 10 == 9) for at, word in enumerate(words))

    shared = (
        "Rotate the signing certificate before it expires, or the updater rejects every build. "
        "The replacement is requested through the vendor portal and takes about a week."
    )
    texts = [f"{prose()}\n\n{shared}\n\n{prose()}" for _ in range(2)]
    (verdict,) = related_pairs(facts_of([*texts, prose()]))
    assert verdict.relation == "overlap"
    assert " ".join(span.of(texts[1]) for span in sorted(verdict.spans_b)) == shared


def test_a_machine_tail_is_not_compared():
    tails = "[score=0.71 hits=3]", "[score=0.93 hits=8]"
    assert relations([f"The pond pump is on a timer. {tail}" for tail in tails]) == ["duplicate"]
    assert relations([f"{text} {tails[0]}" for text in BACKGROUND]) == []


def test_the_users_equivalents_are_read_as_one_phrase():
    texts = ["Reboot the attic box", "Reboot the NAS"]
    (verdict,) = related_pairs(facts_of(texts), equivalents=(("NAS", "the attic box"),))
    assert verdict.relation == "duplicate"
    assert all(v.probability < verdict.probability for v in related_pairs(facts_of(texts)))


def test_a_new_fact_gets_the_verdict_that_a_dream_would_give():
    *known, new = facts_of([*BACKGROUND, "User lives in Bruges", "User moved to Namur"])
    (verdict,) = related_to(new, known)
    assert (verdict.a, verdict.b) == (known[-1], new)
    assert related_pairs([*known, new]) == [verdict]


def test_copies_are_neighbours_among_many_facts_of_common_words():
    rng = random.Random(0)
    words = ["".join(rng.choices("bcdfgklmnprst", k=5)) for _ in range(30)]
    texts = [" ".join(rng.sample(words, 8)) for _ in range(400)]
    assert (0, 400) in TermIndex([document(text, ()) for text in [*texts, texts[0]]]).pairs()


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.text() | st.sampled_from(BACKGROUND), max_size=5))
def test_any_texts_give_verdicts_with_spans_inside_them(texts):
    for verdict in related_pairs(facts_of(texts)):
        assert 0 < verdict.probability <= 1
        assert len(verdict.spans_a) == len(verdict.spans_b) > 0
        assert all(span.of(verdict.a.text).strip() for span in verdict.spans_a)
        assert all(span.of(verdict.b.text).strip() for span in verdict.spans_b)
