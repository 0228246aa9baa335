"""Importing from Hindsight and Zep."""

import json

import pytest

from lucid.exchange.server import _is_this_machine
from lucid.model import LucidError
from tests.exchange.memory_server import by_cursor, by_offset, edge, memory, serving
from tests.support import lucid

APIS = {
    "hindsight": ("hindsight", "", memory),
    "zep v4": ("zep", "", edge),
    "zep v2": ("zep", "/api/v2", edge),
}
every_api = pytest.mark.parametrize(("service", "path", "record"), APIS.values(), ids=APIS)
KEY = "a-key-for-this-test"


@pytest.fixture
def brain(make_brain, monkeypatch):
    monkeypatch.delenv("HINDSIGHT_API_KEY", raising=False)
    monkeypatch.delenv("ZEP_API_KEY", raising=False)
    return make_brain()


def shelves(record, count=8):
    return [record(number) for number in range(count)]


def is_later_page(parts, asked):
    return asked.get("cursor") or int(asked.get("offset", 0))


def saved(tmp_path, *values):
    file = tmp_path / "saved.json"
    file.write_text("\n".join(map(json.dumps, values)))
    return file


@every_api
def test_every_page_of_one_person_arrives_once(brain, service, path, record):
    others = {f"other {n}": [record(90, "The ladder is short")] for n in range(4)}
    with serving(**others, **{"a/b c": shelves(record)}) as server:
        url = server.url + path
        with pytest.raises(LucidError, match=r"several .*other 0.*a/b c.*--user"):
            brain.exchange.import_from(url, service=service)
        with pytest.raises(LucidError, match=r"has no .* 'nobody'; it has other 0"):
            brain.exchange.import_from(url, service=service, user="nobody")
        brain.exchange.import_from(url, service=service, user="a/b c")
        assert not brain.exchange.import_from(url, service=service, user="a/b c")[0].change
    assert sorted(f.text for f in brain.facts) == [f"Shelf {n} holds the jars" for n in range(8)]
    assert {(f.created, f.updated, f.source) for f in brain.facts} == {
        ("2026-03-04", "2026-03-04", service)
    }


def test_zep_without_its_cursor_header_is_paged_by_the_last_edge(brain):
    with serving(one=shelves(edge)) as server:
        server.has_cursor_header = False
        brain.exchange.import_from(server.url + "/api/v2/", service="zep")
    assert len(brain.facts) == 8


@every_api
def test_a_failure_half_way_imports_nothing_and_shows_no_key(
    brain, monkeypatch, service, path, record
):
    monkeypatch.setenv(f"{service.upper()}_API_KEY", KEY)
    with serving(one=shelves(record)) as server, serving() as elsewhere:
        failures = {
            "status 500: bad .the key.": (500, f"bad {KEY}".encode(), {}),
            "status 404": (404, {}, {}),
            "whole JSON": (200, b'{"items": [{"id": "a', {}),
            "a list of": (200, {"error": "busy"}, {}),
            "redirects": (307, b"", {"Location": elsewhere.url}),
            "status 429": (429, b"", {"Retry-After": "0"}),
        }
        for cause, answer in failures.items():
            server.instead = lambda *request, answer=answer: is_later_page(*request) and answer
            with pytest.raises(LucidError, match=f"nothing was imported.*{cause}"):
                brain.exchange.import_from(server.url + path, service=service)
    assert not brain.facts
    assert not elsewhere.keys
    assert set(server.keys) == {f"{'Api-Key' if service == 'zep' else 'Bearer'} {KEY}"}


def test_a_rate_limit_is_waited_out(brain):
    refusals = [(429, b"", {"Retry-After": "0"})] * 2
    with serving(one=shelves(edge)) as server:
        server.instead = lambda *request: is_later_page(*request) and refusals and refusals.pop()
        brain.exchange.import_from(server.url, service="zep")
    assert len(brain.facts) == 8


def test_a_list_that_moves_or_never_ends_stops_the_import(brain):
    with serving(one=shelves(memory)) as server:
        server.instead = lambda *request: (
            is_later_page(*request) and server.people["one"].pop(0) and None
        )
        with pytest.raises(LucidError, match="changed while it was read"):
            brain.exchange.import_from(server.url, service="hindsight")
    with serving(one=shelves(edge)) as server:
        server.instead = lambda parts, asked: "edges" in parts and by_cursor(shelves(edge), {})
        with pytest.raises(LucidError, match="same page twice"):
            brain.exchange.import_from(server.url, service="zep")


def test_a_key_goes_only_to_the_service_that_is_named(brain, monkeypatch):
    monkeypatch.setenv("ZEP_API_KEY", KEY)
    with serving(one=shelves(memory)) as server:
        with pytest.raises(LucidError, match="--from"):
            brain.exchange.import_from(server.url)
        for url in (server.url.replace("//", "//me:word@"), server.url + "?key=word"):
            with pytest.raises(LucidError, match="no password and no query"):
                brain.exchange.import_from(url, service="hindsight")
        assert not server.keys
        done = lucid(brain.root, "import", server.url, "--from", "hindsight", "--json")
        assert json.loads(done.stdout)["added"] == 8
        assert set(server.keys) == {None}
        monkeypatch.setattr("lucid.exchange.server._is_this_machine", lambda host: False)
        with pytest.raises(LucidError, match="unencrypted"):
            brain.exchange.import_from(server.url, service="zep")
        assert set(server.keys) == {None}
    assert all(map(_is_this_machine, ("localhost", "127.0.0.1", "::1")))
    assert not _is_this_machine("localhost.invalid")


def test_hindsights_kinds_and_invalid_memories(brain):
    rule = {"id": "rule", "bank_id": "one", "content": "Never stack jars", "is_active": True}
    records = [
        memory(1, "I moved the jars", fact_type="experience", edited_at="2026-05-06T00:00:00Z"),
        memory(2, "The jars are blue", state="invalidated"),
        rule,
        rule | {"id": "off", "content": "Never wash jars", "is_active": False},
    ]
    with serving(one=records) as server:
        plan, _ = brain.exchange.import_from(server.url, service="hindsight")
        assert {(f.text, f.kind) for f in brain.facts} == {
            ("I moved the jars", "episode"),
            ("Never stack jars", "constraint"),
        }
        assert [f.updated for f in brain.facts if f.kind == "episode"] == ["2026-05-06"]
        assert [left.where for left in plan.left_out] == ["one, id memory-2", "one, id off"]
        records[0]["state"] = "invalidated"
        plan, _ = brain.exchange.import_from(server.url, service="hindsight")
    whys = dict(plan.left_out)
    assert whys["one, id memory-1"] == "Hindsight marks it as invalid, though the brain has it"


def test_a_bank_that_people_share_is_taken_one_person_at_a_time(brain):
    records = [memory(1, tags=["user:a"]), memory(2, metadata={"user_id": "b"}), memory(3)]
    with serving(team=records) as server:
        with pytest.raises(LucidError, match=r"team/b \(1\), team/a \(1\)"):
            brain.exchange.import_from(server.url, service="hindsight", user="team")
        brain.exchange.import_from(server.url, service="hindsight", user="team/b")
    assert [fact.text for fact in brain.facts] == ["Shelf 2 holds the jars"]


def test_only_what_zep_holds_true_today_arrives(brain, tmp_path):
    edges = [
        edge(1, "Has a red van", invalid_at="2020-01-01T00:00:00Z"),
        edge(2, "Has a blue van", expired_at="2020-01-01T00:00:00Z"),
        edge(3, "Has a green van", valid_at="2999-01-01T00:00:00Z"),
        edge(4, "Rents a garage", invalid_at="2999-01-01T00:00:00Z"),
        edge(5, "Has a red van", target_node_labels=["Entity", "Preference"]),
    ]
    plan, outcome = brain.exchange.import_from(saved(tmp_path, edges))
    assert {(f.text, f.kind, f.expires) for f in brain.facts} == {
        ("Rents a garage", "fact", "2998-12-31"),
        ("Has a red van", "preference", None),
    }
    assert len(plan.left_out) == 3
    assert "cannot tell whether a page is missing" in outcome.notes[-1]


def test_saved_pages_of_hindsight_must_be_all_of_one_bank(brain, tmp_path):
    pages = [by_offset("items", shelves(memory), {"offset": at})[1] for at in (0, 3, 6)]
    other = by_offset("items", [memory(20), memory(21), memory(22)], {"offset": 0})[1]
    invalid = by_offset("items", [memory(30, state="invalidated")], {"offset": 0})[1]
    with pytest.raises(LucidError, match="only 5 of 8"):
        brain.exchange.import_from(saved(tmp_path, pages[0], pages[2], invalid))
    with pytest.raises(LucidError, match="several banks"):
        brain.exchange.import_from(saved(tmp_path, pages[0], pages[2], other))
    _, outcome = brain.exchange.import_from(saved(tmp_path, [*pages, invalid]))
    assert len(brain.facts) == 8
    assert not outcome.notes


def test_saved_pages_of_zep_must_reach_the_end(brain, tmp_path):
    mine = [edge(number, user_uuid="me") for number in range(5)]
    pages = [by_cursor(mine, {"cursor": at})[1] for at in (0, 3)]
    theirs = {"items": [edge(9, user_uuid="them")]}
    with pytest.raises(LucidError, match="2 people"):
        brain.exchange.import_from(saved(tmp_path, *pages, theirs))
    with pytest.raises(LucidError, match="a page of a longer list"):
        brain.exchange.import_from(saved(tmp_path, pages[0], theirs), user="me")
    folder = tmp_path / "pages"
    folder.mkdir()
    (folder / "other.json").write_text('{"items": ["no memory"]}')
    (folder / "2.json").write_text(json.dumps(pages[1]))
    for damaged in (json.dumps(pages[0])[:-30], json.dumps(pages[0])[:15], ""):
        (folder / "1.json").write_text(damaged)
        with pytest.raises(LucidError, match=r"1\.json"):
            brain.exchange.import_from(folder)
    (folder / "1.json").write_text(json.dumps(pages[0]))
    brain.exchange.import_from(folder)
    assert len(brain.facts) == 5


@pytest.mark.parametrize("total", [8, 8.0, "8"])
def test_a_missing_page_is_noticed_however_the_total_is_written(brain, tmp_path, total):
    pages = (
        {"items": shelves(memory, 3), "total": total},
        {"results": [{"id": "1", "memory": "Likes tea"}], "count": total},
    )
    for page in pages:
        with pytest.raises(LucidError, match="of 8 memories"):
            brain.exchange.import_from(saved(tmp_path, page))


@pytest.mark.parametrize(
    ("layout", "cause"),
    [("```json\n[%s]\n```", "``` lines"), ("// saved\n[%s]", "comment"), ("[%s,\n]", "comma")],
)
def test_a_slip_of_a_hand_edit_is_named(brain, tmp_path, layout, cause):
    file = tmp_path / "saved.json"
    file.write_text(layout % json.dumps(edge(1)))
    with pytest.raises(LucidError, match=f"not valid JSON: take out the {cause}"):
        brain.exchange.import_from(file)
