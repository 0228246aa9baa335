import os
import subprocess
import sys
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lucid.model import Fact, LucidError
from lucid.search import vector_index
from lucid.search.embedder import load_embedder
from lucid.search.engine import SearchEngine
from lucid.search.notes import SearchWarning

TODAY = "2027-01-02"
FACTS = (
    Fact("db", "MEMORY", "PostgreSQL runs on 10.0.0.12, port 5433", topic="home lab"),
    Fact("nas", "MEMORY", "The NAS is at 10.0.0.120", topic="home lab", source="cron"),
    Fact("k8s", "ARCHIVE", "Kubernetes upgrades need MAX_SURGE=2", created="2026-06-01"),
    Fact("cat", "USER", "用户的猫叫小白，每天早上喂一次", kind="identity"),
    Fact("tea", "USER", "用户喜欢喝绿茶", kind="preference"),
    Fact("cafe", "USER", "Meets Zoë at the café"),
    Fact("nuts", "PRIVATE", "Is allergic to peanuts"),
    Fact("bins", "MEMORY", "The bins go out every Tuesday"),
    Fact("tue", "EPISODES", "Refactored the billing exporter", "episode", created="2026-12-29"),
    Fact("fri", "EPISODES", "Drafted a wedding speech", "episode", created="2027-01-01"),
)


def ids(finder, query, facts=FACTS, **options):
    return [fact.id for fact in finder.facts(query, facts, TODAY, **options)]


def test_values_identifiers_scripts_and_typos_find_their_fact(finder):
    expected = {
        "5433": "db",
        "what is on 10.0.0.12?": "db",
        "10.0.0.120": "nas",
        "max_surge": "k8s",
        "postgres": "db",
        "kuberentes": "k8s",
        "upgrading": "k8s",
        "猫": "cat",
        "我的猫叫什么名字": "cat",
        "zoe cafe": "cafe",
    }
    assert {query: ids(finder, query)[0] for query in expected} == expected


def test_only_what_fits_is_returned(finder):
    for query in ("", "the", "thanks!", "history of the Roman empire", "明天会下雨吗"):
        assert ids(finder, query) == []
    assert ids(finder, "绿茶") == ["tea"]


def test_filters_work_alone_and_with_words(finder):
    expected = {
        "kind:episode": ["fri", "tue"],
        "kind:identity kind:preference": ["tea", "cat"],
        'topic:"Home Lab" source:cron': ["nas"],
        "store:archive": ["k8s"],
        "store:user postgres": [],
        "since:2026-12-29 until:2026-12-31": ["tue"],
        "on:yesterday": ["fri"],
        "until:2026-06": ["k8s"],
        "kind:episode speech": ["fri"],
    }
    assert {query: ids(finder, query) for query in expected} == expected


def test_a_wrong_date_is_named_and_a_chance_colon_is_text(finder):
    with pytest.raises(LucidError, match="since:2026-13-01 is not a date"):
        ids(finder, "since:2026-13-01")
    assert ids(finder, "kubernetes upgrades on:push")[0] == "k8s"


def test_a_day_finds_its_episodes_with_no_word_in_common(finder):
    assert ids(finder, "what was I working on last Tuesday") == ["tue"]
    assert ids(finder, "what did we accomplish yesterday?") == ["fri"]
    assert ids(finder, "4 days ago") == ["tue"]
    assert ids(finder, "show me yesterday's work") == ["fri"]
    assert ids(finder, "notes from last Tuesday")[0] == "tue"
    assert ids(finder, "what did I do last year kind:fact") == ["k8s"]


@pytest.mark.parametrize(
    "question", ["Remind me what we covered on Tuesday", "What was I doing on Tuesday afternoon?"]
)
def test_any_question_about_a_day_brings_its_episode(finder, question):
    assert finder.facts(question, FACTS, TODAY, asked=False)[0].id == "tue"


@pytest.mark.parametrize(
    "question", ["Where did we leave off?", "what did we talk about last time", "our last session"]
)
def test_the_last_session_is_the_newest_episode(finder, question):
    assert ids(finder, question)[0] == "fri"


@pytest.mark.parametrize("turn", ["see you on Tuesday!", "go on", "happy new year!", "wait, stop"])
def test_small_talk_pulls_no_fact_into_a_prompt(finder, turn):
    facts = (
        *FACTS,
        Fact("go", "ARCHIVE", "The gap-and-go strategy had no stop, and lost 6%."),
        Fact(
            "e",
            "EPISODES",
            "Session of 2026-12-31 with default, 1 turn. Worked on: Plan the kitchen renovation",
            "episode",
        ),
    )
    assert finder.facts(turn, facts, TODAY, asked=False) == []


def test_a_task_pulls_a_fact_in_other_words(model, tmp_path):
    facts = (*FACTS, Fact("boiler", "ARCHIVE", "The boiler was serviced in October by Wolff."))
    task = "the heating is broken, who should I call?"
    assert facts[-1] in SearchEngine(tmp_path).facts(task, facts, TODAY, asked=False)


def test_a_date_in_passing_hides_nothing_and_adds_nothing(finder):
    assert ids(finder, "postgres crashed yesterday")[0] == "db"
    assert "bins" in ids(finder, "Tuesday")
    assert ids(finder, "translate the menu I got yesterday") == []


def test_a_changed_brain_is_searched_as_it_is_now(finder):
    assert ids(finder, "kubernetes") == ["k8s"]
    changed = (Fact("new", "MEMORY", "Left Kubernetes for Nomad"), *FACTS[3:])
    assert ids(finder, "kubernetes", changed) == ["new"]
    assert ids(finder, "kubernetes") == ["k8s"]


def test_private_facts_are_found_by_meaning_and_never_cached(model, tmp_path):
    (tmp_path / "lucid.toml").touch()
    assert ids(SearchEngine(tmp_path), "food intolerance", private={"PRIVATE"})[0] == "nuts"
    texts = [fact.text for fact in FACTS if fact.text.isascii()]
    cached = load_embedder(tmp_path / ".lucid/local/vectors").cached([*texts, "food intolerance"])
    assert set(cached) == set(texts) - {"Is allergic to peanuts"}
    assert (tmp_path / ".lucid/local/.gitignore").exists()


def test_a_large_brain_is_embedded_in_steps(model, tmp_path, monkeypatch):
    monkeypatch.setattr(vector_index, "MAX_EMBEDDED_AT_ONCE", 2)
    with pytest.warns(SearchWarning, match="saw 5"):
        assert ids(SearchEngine(tmp_path), "postgres") == ["db"]
    with pytest.warns(SearchWarning, match="saw 3"):
        assert ids(SearchEngine(tmp_path), "food intolerance")[0] == "nuts"


def test_any_query_on_any_facts_is_safe(finder):
    pieces = st.sampled_from(["kind:", "on:", '"', " ", "last week", "2026-01-", "İ", "."])
    texts = st.lists(pieces | st.text(max_size=6), max_size=5).map("".join)

    @settings(max_examples=80, deadline=None, derandomize=True, database=None)
    @given(texts, st.lists(texts, max_size=3))
    def check(query, stored):
        facts = [Fact(str(n), "MEMORY", text) for n, text in enumerate(stored)]
        with suppress(LucidError):
            found = ids(finder, query, facts, limit=2)
            assert len(found) == len(set(found)) <= 2

    check()


def test_words_alone_import_no_model(tmp_path):
    script = (
        "import pathlib, sys; from lucid.model import Fact\n"
        "from lucid.search.engine import SearchEngine; assert 'numpy' not in sys.modules\n"
        "facts = [Fact('a', 'M', 'Likes tea')]\n"
        "assert SearchEngine(pathlib.Path()).facts('tea', facts, '2027-01-02')\n"
        "assert not {'onnxruntime', 'huggingface_hub'} & set(sys.modules)"
    )
    env = os.environ | {"LUCID_MODEL": "off"}
    subprocess.run([sys.executable, "-c", script], env=env, cwd=tmp_path, check=True)
