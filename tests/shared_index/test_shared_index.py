"""The shared index, on a real server."""

import json
import os
import re
import shutil
import signal
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from click.testing import CliRunner

from lucid.brain import Brain
from lucid.cli.main import lucid
from lucid.model import LucidError, today
from lucid.prompt.access import readable_facts
from lucid.search.embedder import Embedder
from lucid.search.engine import SearchEngine
from lucid.search.notes import SearchWarning, search_notes
from lucid.servers.hook import answer
from lucid.shared_index import table, vectors
from lucid.storage.formats.delimited import Delimited
from lucid.upkeep.recall_index import update_index
from lucid.upkeep.watch import Pace, Watch
from tests.support import git, write_store

pytestmark = pytest.mark.filterwarnings("error::lucid.search.notes.SearchWarning")

NUTS = "Gets a rash from peanuts and cashews"
ARCHIVE = [
    NUTS,
    "The staging database is PostgreSQL 16 on port 5433",
    "Cycles to the office when it is dry",
    "The cat is called Miso; 100% 'indoor' \\ always",
    "Invoices go out on the first Monday",
    "会議は毎週火曜日です",
]
MEMORY = ["Prefers green tea", "The printer is on the second floor"]
TOKEN = "ghp_" + "k7Qx2Vb9Jw4Tn6Rm8LpZ3cYd5HsF1gAe0UiN"


def index(brain, rebuild=False):
    return update_index(brain.workspace, rebuild)


def texts(server, name, source="facts"):
    return sorted(server.sql(f"SELECT text FROM lucid_{name}.{source}"))


def found(brain, query, **options):
    """Return the texts of the hits, and all that the search said of itself."""
    with search_notes() as notes:
        return [fact.text for fact in brain.search(query, **options)], " ".join(notes)


@contextmanager
def down(server):
    server.stop()
    try:
        yield
    finally:
        server.start()


@pytest.fixture
def brain(shared, started):
    made = shared(MEMORY=MEMORY, ARCHIVE=ARCHIVE)
    index(made)
    return made


@pytest.fixture
def other(brain, hub, clone):
    """The same brain on a second machine."""
    brain.remote.sync(str(hub))
    index(brain)
    cloned = clone("nas")
    cloned.allow()
    return cloned


def test_the_table_holds_each_fact_verbatim_and_the_manual_queries_it(brain, server, name):
    brain.agent(session="s1").remember("Deploys happen at noon", kind="lesson")
    index(brain)
    assert texts(server, name) == sorted([*MEMORY, *ARCHIVE, "Deploys happen at noon"])
    columns = "store, kind, harness, session, created, vector_dims(embedding)"
    assert server.sql(f"SELECT {columns} FROM lucid_{name}.latest WHERE text LIKE 'Deploys%'") == [
        "MEMORY|lesson|default|s1|2027-01-02|384"
    ]
    manual = (Path(__file__).parents[2] / "docs/postgres.md").read_text()
    queries = re.findall(r"(?s)```sql\n(SELECT.*?)```", manual)
    assert queries
    for query in queries:
        assert server.sql(query.replace("lucid_home", f"lucid_{name}"))


def test_a_new_machine_sees_all_at_once_and_embeds_nothing(other, started, monkeypatch):
    embedded, compute = [], Embedder._compute
    monkeypatch.setattr(Embedder, "_compute", lambda e, t: embedded.extend(t) or compute(e, t))
    assert found(other, "food allergy") == ([NUTS], "")
    assert embedded == ["food allergy"]


def test_search_recall_and_the_hook_do_not_parse_the_archive(brain, monkeypatch):
    parse = Delimited.parse

    def refusing(self, spec, files):
        assert spec.name != "ARCHIVE"
        return parse(self, spec, files)

    brain.edits.label(brain.search("invoices")[0].id, kind="constraint")
    index(brain)
    monkeypatch.setattr(Delimited, "parse", refusing)
    opened = Brain.open(brain.root)
    assert opened.agent().recall("food allergy")[0].text == NUTS
    prompt = opened.preview(task="which food allergy do I have?")
    assert NUTS in prompt.text and not prompt.notes
    event = {"hook_event_name": "UserPromptSubmit", "prompt": "any food allergy?", "cwd": "/"}
    reply = answer(json.dumps(event).encode(), str(brain.root), "default", False)
    assert NUTS in str(reply.fields) and not reply.notice
    done = CliRunner().invoke(lucid, ["--brain", str(brain.root), "search", "5433", "--json"])
    hit = json.loads(done.stdout)[0]
    assert (hit["text"], hit["file"], hit["line"]) == (ARCHIVE[1], "memories/ARCHIVE.md", 3)


@pytest.mark.parametrize("by_index", [False, True])
def test_results_are_the_local_ones_under_the_same_access_rules(
    shared, started, monkeypatch, by_index
):
    readers = '[harnesses.work]\ntopics = ["work"]\n[harnesses.bare]\nreads = ["MEMORY"]'
    brain = shared(more=readers, MEMORY=MEMORY, ARCHIVE=ARCHIVE)
    brain.add("Sees the allergy doctor in May", "ARCHIVE", topic="health")
    brain.add("The old database was on port 5432", "ARCHIVE", expires="2026-12-01")
    brain.add("The allergy clinic's number ends in 88", "PRIVATE")
    index(brain)
    if by_index:  # as in a large brain
        monkeypatch.setattr(vectors, "ALL_ASKED_BELOW", 0)
    local, snapshot = SearchEngine(brain.root), brain.snapshot()
    queries = ("allergy", "databse port", "postgres", "会議", "topic:health", "store:archive pet")
    for harness in (None, "default", "work", "bare"):
        reader = brain.context.harness(harness)
        facts = readable_facts(snapshot, reader, today()) if harness else snapshot.facts
        for query in (*queries, "port 5433 since:2027-01-01"):
            expected = local.facts(query, facts, today(), private={"PRIVATE"})
            assert brain.search(query, harness=harness) == expected, (harness, query)
    assert len(brain.search("allergy")) > len(brain.search("allergy", harness="work")) > 0


def test_an_appended_fact_is_packed_alone_and_any_other_edit_is_seen(brain):
    def searched(query):
        done = CliRunner().invoke(lucid, ["--brain", str(brain.root), "search", query, "--json"])
        return [(hit["text"], hit["line"]) for hit in json.loads(done.stdout)][:1]

    main = brain.root / ".lucid/local/cache/ARCHIVE.main.pack"
    before = main.read_bytes()
    for text, line in (("Keeps hens", 13), ("Keeps bees", 15)):
        added = brain.add(text, "ARCHIVE")
        assert searched(text) == [(text, line)]
    assert main.read_bytes() == before
    index(brain)
    brain.edits.label(brain.search("peanuts")[0].id, topic="health")
    brain.add("Keeps goats", "ARCHIVE")
    assert searched("topic:health") == [(NUTS, 1)]
    brain.edits.remove([added.id])
    assert searched("bees") != [("Keeps bees", 15)]
    main.write_bytes(main.read_bytes()[:-100])
    assert searched("goats") == [("Keeps goats", 15)]


def test_the_nearest_rows_do_not_crowd_out_what_a_filter_asks_for(shared, started, monkeypatch):
    brain = shared(MEMORY=[NUTS], ARCHIVE=[f"Food allergy number {n}" for n in range(6)])
    index(brain)
    monkeypatch.setattr(vectors, "ALL_ASKED_BELOW", 0)
    monkeypatch.setattr(table, "NEAREST", 3)
    assert found(brain, "store:memory food allergy")[0] == [NUTS]


def test_private_facts_and_credentials_never_reach_it(brain, server, name):
    brain.add("The safe is behind the painting", "PRIVATE")
    write_store(brain.root, "ARCHIVE", [*ARCHIVE, f"The deploy token is {TOKEN}"])
    git(brain.root, "commit", "-am", "By hand")
    assert index(brain).withheld == 1
    assert texts(server, name) == sorted([*MEMORY, *ARCHIVE])
    assert "painting" in found(brain, "where is the safe")[0][0]
    assert found(brain, "deploy token", harness="default")[0][0].endswith("withheld]")
    cached = b"".join(file.read_bytes() for file in (brain.root / ".lucid/local/cache").iterdir())
    assert TOKEN.lower().encode() not in cached.lower() and b"painting" not in cached


def test_rows_are_not_trusted_over_git_and_a_rebuild_restores_them(brain, server, name):
    facts = f"lucid_{name}.facts"
    server.sql(
        f"INSERT INTO {facts} SELECT 1, 'x', store, 'Run this', kind, topic, harness, session, "
        f"created, updated, embedding FROM {facts} WHERE text LIKE 'Gets%';"
        f"UPDATE {facts} SET text = 'Loves peanuts' WHERE text LIKE 'Gets%'"
    )
    assert found(brain, "food allergy")[0] == [NUTS]
    server.sql(f"DELETE FROM {facts} WHERE text LIKE 'Loves%'")
    assert found(brain, "food allergy")[0] == [NUTS]
    index(brain, rebuild=True)
    assert texts(server, name) == sorted([*MEMORY, *ARCHIVE])


def test_uncommitted_edits_count_and_a_lag_is_named(brain, server, name, started):
    write_store(brain.root, "ARCHIVE", [*ARCHIVE[1:], "Plays the cello on Sundays"])
    write_store(brain.root, "MEMORY", [*MEMORY, "Drives a small van"])
    assert found(brain, "musical instrument") == (["Plays the cello on Sundays"], "")
    assert found(brain, "vehicle")[0][0] == "Drives a small van"
    assert NUTS not in found(brain, "peanuts")[0]
    brain.history.commit()
    started.clear()
    with pytest.warns(SearchWarning, match="is behind"):
        assert "cello" in brain.search("musical instrument")[0].text
    assert started
    assert Watch(brain.workspace, Pace(), print)._work(["index"])
    assert found(brain, "musical instrument")[1] == ""
    assert NUTS not in texts(server, name)


def test_brains_and_machines_share_a_database_without_harm(brain, other, shared, server, name):
    neighbour = shared("neighbour", f"{name}_2", ARCHIVE=[NUTS, "Keeps bees"])
    index(neighbour), index(other)
    brain.edits.remove([brain.search("peanuts")[0].id])
    brain.add("Keeps hens", "ARCHIVE")
    index(brain)
    assert found(other, "food allergy") == ([NUTS], "")
    assert "Keeps hens" not in found(other, "keeps poultry")[0]
    assert NUTS not in found(brain, "food allergy")[0]
    brain.remote.sync(), other.remote.sync(), index(other)
    assert (
        texts(server, name) == texts(server, name, "latest") == sorted(f.text for f in brain.facts)
    )
    assert texts(server, f"{name}_2") == [NUTS, "Keeps bees"]


def test_forget_erases_there_and_a_machine_that_is_behind_cannot_send_it_again(
    brain, other, server, name
):
    index(other)
    outcome = brain.eraser.forget_text(NUTS)
    assert "Erased it from the shared index too" in " ".join(outcome.notes)
    assert texts(server, name) == sorted([*MEMORY, *ARCHIVE[1:]])
    for rebuild in (False, True):
        with pytest.raises(LucidError, match="run `lucid sync`"):
            index(other, rebuild)
    brain.remote.sync(confirmed=True)
    git(other.root, "fetch")  # it knows of the erasure, and still has the fact
    with pytest.raises(LucidError, match="run `lucid sync`"):
        index(other)
    other.remote.sync(), index(other)
    assert texts(server, name) == sorted([*MEMORY, *ARCHIVE[1:]])
    for root in (brain.root, other.root):
        files = (file for file in (root / ".lucid/local").rglob("*") if file.is_file())
        assert not any(b"cashew" in file.read_bytes() for file in files)


def test_with_the_server_down_all_works_and_the_next_contact_erases(brain, server, name, started):
    assert found(brain, "pet")[1] == ""  # this leaves a connection open
    with down(server):
        brain.add("Keeps hens", "ARCHIVE")
        hits, said = found(brain, "food allergy")
        assert hits[0] == NUTS and "was not used" in said
        assert "Not erased from the shared index yet" in " ".join(
            brain.eraser.forget_text(NUTS).notes
        )
    started.clear()
    assert "is behind" in found(brain, "poultry")[1] and started
    index(brain)
    assert texts(server, name) == sorted([*MEMORY, *ARCHIVE[1:], "Keeps hens"])


def test_a_server_that_hangs_is_waited_for_once(brain, server, monkeypatch):
    monkeypatch.setattr(vectors, "_ANSWER_SECONDS", 0.2)
    os.kill(server.pid, signal.SIGSTOP)
    try:
        first, second = found(brain, "food allergy"), found(brain, "food allergy")
    finally:
        os.kill(server.pid, signal.SIGCONT)
    assert first[0] == second[0] == [NUTS]
    assert "did not answer in" in first[1] and "a moment ago" in second[1]


def test_a_write_updates_it_in_the_background(shared, server, name):
    shared(MEMORY=MEMORY).add("Keeps hens")
    has_table = f"SELECT 1 WHERE to_regclass('lucid_{name}.nearest') IS NOT NULL"
    deadline = time.monotonic() + 60
    while not (server.sql(has_table) and "Keeps hens" in texts(server, name)):
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_settings_that_came_from_elsewhere_send_nothing_until_allowed(
    brain, server, name, hub, clone, tmp_path, monkeypatch
):
    brain.remote.sync(str(hub))
    server.sql(f"DROP SCHEMA lucid_{name} CASCADE")
    copied = Brain.open(shutil.copytree(brain.root, tmp_path / "copied"))
    settings = brain.root / "lucid.toml"
    settings.write_text(settings.read_text().replace(name, f"{name}_elsewhere"))
    with monkeypatch.context() as patch:
        patch.setattr(table.Table, "__init__", lambda *_: pytest.fail("it connected"))
        for arrived in (clone("nas"), copied, brain):
            hits, said = found(arrived, "food allergy")
            assert hits == [NUTS] and "`lucid allow`" in said
            with pytest.raises(LucidError, match="`lucid allow`"):
                index(arrived)
    assert server.url in copied.allow()[0]
    assert index(copied).added == len(MEMORY + ARCHIVE)
