"""mem0.json is what `Memory.get_all` of mem0ai 2.2.1 returned."""

import json
from pathlib import Path

import pytest

from lucid.model import LucidError
from tests.other_agents import CLAUDE, OPENCLAW, SAVED, adopted, markdown_files, write_files
from tests.support import (
    CREDENTIAL,
    SECRET_FACT,
    all_git_objects,
    lucid,
    texts,
    write_skill,
)

MEM0 = Path(__file__).with_name("mem0.json")
SOURCES = {
    "claude": (CLAUDE, "", 5),
    "claude index": (CLAUDE, "MEMORY.md", 5),
    "topic file": (CLAUDE, "user_role.md", 1),
    "openclaw": (OPENCLAW, "", 7),
    "note": (OPENCLAW, "MEMORY.md", 6),
    "project": ({"AGENTS.md": "- a\n", "CLAUDE.md": "- b\n"}, "", 2),
    "vault": ({"One.md": "a\n\nb\n", "Two.md": "- c\n"}, "", 3),
    "hermes": ({"memories/MEMORY.md": "a\nb\n§\nc\n", "memories/USER.md": "d\n"}, "", 3),
    "hermes file": ({"MEMORY.md": "- a\n- b\n§\nc\n"}, "MEMORY.md", 2),
    "lines": ({"FACTS.TXT": "a\nb\nc\n"}, "FACTS.TXT", 3),
    "mem0": ({"all.json": MEM0.read_text()}, "all.json", 5),
    "json lines": ({"a.jsonl": '{"text": "a"}\n\n{"memory": "b"}\n'}, "a.jsonl", 2),
}


@pytest.fixture
def brain(make_brain):
    return make_brain()


def reasons(plan):
    return dict(plan.left_out)


@pytest.mark.parametrize("name", SOURCES)
def test_a_source_lands_once_as_one_commit_however_it_was_saved(brain, tmp_path, name):
    files, entry, count = SOURCES[name]
    source = write_files(tmp_path / "source", files)
    before = sorted(source.rglob("*"))
    brain.exchange.import_from(source / entry)
    assert (len(brain.facts), len(brain.history.log())) == (count, 2)
    assert sorted(source.rglob("*")) == before
    for saved in SAVED:
        again = write_files(tmp_path / saved, files, saved)
        plan, outcome = brain.exchange.import_from(again / entry)
        assert outcome.rev is None
        assert [why for _, why in plan.left_out].count("the brain has it already") == count


def test_mem0s_dates_kinds_and_topics_carry_over(brain, monkeypatch):
    monkeypatch.setenv("LUCID_TODAY", "2030-01-01")
    brain.exchange.import_from(MEM0)
    facts = brain.facts
    assert {(fact.created, fact.source) for fact in facts} == {("2027-01-02", "mem0")}
    assert (facts[2].kind, facts[3].expires, facts[4].topic) == (
        "constraint",
        "2099-03-01",
        "travel",
    )


def test_stores_headings_and_types_carry_over_and_unknown_dates_stay_unknown(brain, tmp_path):
    brain.exchange.import_from(write_files(tmp_path / "w", OPENCLAW))
    assert texts(brain, "USER") == ["**Timezone:** Europe/Lisbon"]
    assert brain.facts[1].topic == "Servers"
    dated = "---\nname: d\ndescription: d\ntype: project\nmodified: 2026-05-06T10:00Z\n---\nDated"
    brain.exchange.import_from(write_files(tmp_path / "c", CLAUDE | {"z.md": dated}))
    assert {"identity", "preference", "project"} < {fact.kind for fact in brain.facts}
    assert {f.text: f.updated for f in brain.facts if f.updated or f.created} == {
        "Dated": "2026-05-06"
    }


def test_all_that_is_left_out_is_accounted_for(make_brain, tmp_path):
    brain = make_brain(USER=["Has  a cat"])
    note = f"- Has a cat\n- {SECRET_FACT}\n- New\n- New\n- a\n  §\n  b\n\n|a|\n|-|\n\n```\nx\n```\n"
    plan, _ = brain.exchange.import_from(write_files(tmp_path, {"n.md": note}) / "n.md")
    assert texts(brain) == ["New"]
    causes = {1: "already", 2: "looks like", 4: "repeats", 5: "§", 9: "table", 12: "code"}
    assert len(plan.left_out) == len(causes)
    assert all(cause in reasons(plan)[f"n.md, line {line}"] for line, cause in causes.items())
    assert CREDENTIAL not in all_git_objects(brain.root) + str(plan.left_out)


def test_notes_and_dead_links_in_an_index_are_not_passed_over(brain, tmp_path):
    files = CLAUDE | {"MEMORY.md": CLAUDE["MEMORY.md"] + "- [Gone](gone.md)\n- A loose note\n"}
    plan, _ = brain.exchange.import_from(write_files(tmp_path / "c", files))
    assert texts(brain)[-1] == "A loose note" and list(reasons(plan)) == ["gone.md"]


def test_the_same_words_about_two_subjects_are_two_facts(tmp_path):
    brain = adopted(tmp_path / "w", {"MEMORY.md": ""})
    note = "## Cat\n\n- Eats at six\n\n## Dog\n\n- Eats at six\n"
    for _ in range(2):
        brain.exchange.import_from(write_files(tmp_path, {"pets.md": note}) / "pets.md")
        assert (brain.root / "MEMORY.md").read_text() == note


def test_what_does_not_fit_goes_to_the_archive_and_rules_get_room_first(make_brain):
    brain = make_brain(settings="stores.MEMORY.limit = 40")
    plan, _ = brain.exchange.import_from(MEM0)
    assert texts(brain) == ["住在台北，每週三在家工作", "Is allergic to peanuts"]
    assert plan.archived == len(texts(brain, "ARCHIVE")) == 3


@pytest.mark.parametrize(("files", "harness"), [(CLAUDE, "claude-code"), (OPENCLAW, "openclaw")])
def test_an_import_stops_short_of_the_agents_own_cut(tmp_path, files, harness):
    brain = adopted(tmp_path / "agent", files)
    lines = "".join(f"Fact number {n} about the long list of things\n" for n in range(600))
    plan, _ = brain.exchange.import_from(write_files(tmp_path, {"a.txt": lines}) / "a.txt")
    assert len(plan.facts) == 600 and 0 < plan.archived < 450
    assert not brain.preview(harness).left_out
    brain.edits.move([next(f for f in brain.facts if f.store == "ARCHIVE")], "MEMORY")
    assert brain.preview(harness).left_out


def test_topic_files_keep_their_names_in_another_memory_folder(tmp_path):
    brain = adopted(tmp_path / "projects/-app/memory", {"MEMORY.md": ""})
    brain.exchange.import_from(write_files(tmp_path / "c", CLAUDE))
    assert markdown_files(brain.root).keys() == CLAUDE.keys()


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.jsonl", b'{"text": "a"}\n{"text": "b"\n{"text": "c"}', "line 2: not valid JSON"),
        ("a.jsonl", b'{"text": "a"}\n{"text": "b", "kind": "rule"}', "line 2: unknown kind"),
        ("a.jsonl", b'{"text": "a"}\n\n{"text": 4}', 'line 3: "text" must be text'),
        ("a.jsonl", b'{"text": "a", "created": "01/02/2024"}', 'line 1: "created" must be a date'),
        ("a.json", b'{"results": [\n{"memory": "a"},\n{"id": 1}]}', "line 3: expected an object"),
        ("a.json", b'{"results": [\n{"memory": "a"},\noops]}', "line 3: not valid JSON"),
        ("a.json", b"[" * 100_000, "line 1: the JSON is too deep"),
        ("a.md", b"- a\n- caf\xe9\n", "line 2, is not valid UTF-8"),
        ("a.md", "- a\n".encode("utf-16-le"), "line 1, has a zero byte"),
    ],
    ids=range(9),
)
def test_a_malformed_file_gets_its_name_line_and_cause(brain, tmp_path, name, data, message):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(LucidError, match=f"{name}, {message}"):
        brain.exchange.import_from(tmp_path / name)
    assert not brain.facts


def test_a_folder_of_skills_comes_with_its_files_and_without_credentials(brain, tmp_path):
    script = write_skill(tmp_path / "from", "ops/deploy", body="Ship.").with_name("run.sh")
    script.write_text("make\n")
    script.chmod(0o755)
    script.with_name(".env").write_text("A=1")
    write_skill(tmp_path / "from", "leaky", body=SECRET_FACT)
    write_skill(tmp_path / "from", "backup", body="Theirs.")
    write_skill(brain.root, "home/backup", body="Mine.")
    plan, _ = brain.exchange.import_from(tmp_path / "from/skills")
    assert plan.skills == ["deploy"]
    assert (brain.root / "skills/ops/deploy/run.sh").stat().st_mode & 0o100
    assert set(reasons(plan)) == {"skills/ops/deploy/.env", "skills/leaky", "skills/backup"}
    assert brain.exchange.import_from(script.parent)[1].rev is None


def test_what_is_written_while_the_diff_is_shown_is_not_added_twice(brain):
    brain.exchange.import_from(MEM0, approve=lambda plan: brain.add("Is allergic to peanuts"))
    assert len(brain.facts) == 5


def test_the_command_shows_the_diff_and_a_dry_run_writes_nothing(brain):
    shown = lucid(brain.root, "import", MEM0, "--dry-run")
    assert "+ Is allergic to peanuts" in shown.stdout and not brain.facts
    assert lucid(brain.root, "import", MEM0).stdout == shown.stdout and len(brain.facts) == 5
    again = json.loads(lucid(brain.root, "import", MEM0, "--json").stdout)
    assert (again["rev"], again["added"], len(again["left_out"])) == (None, 0, 5)
    brain.history.undo()
    assert not brain.facts


@pytest.mark.parametrize("field", ["topic", "source", "session"])
def test_a_credential_in_a_label_is_held_back(brain, tmp_path, field):
    source = write_files(tmp_path, {"a.jsonl": json.dumps({"text": "a", field: SECRET_FACT})})
    plan, _ = brain.exchange.import_from(source / "a.jsonl")
    assert list(reasons(plan)) == ["a.jsonl, line 1"]
    assert CREDENTIAL not in all_git_objects(brain.root)


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.txt", "one\ntwo\n---\n    three\n> four\n", ["one", "two", "three", "> four"]),
        ("a.txt", "# List\n- one\n  more\n", ["one\nmore"]),
        ("a.jsonl", '{"text": "one", "facts": ["b"]}', ["one"]),
    ],
)
def test_no_line_is_mistaken_for_structure(brain, tmp_path, name, content, expected):
    brain.exchange.import_from(write_files(tmp_path, {name: content}) / name)
    assert texts(brain) == expected


def test_bare_headings_quotations_and_subfolders_are_accounted_for(brain, tmp_path):
    note = write_files(tmp_path, {"a.md": "# T\n## Never on Fridays\n## A\n### B\n> c\n"})
    plan, _ = brain.exchange.import_from(note / "a.md")
    assert list(reasons(plan)) == ["a.md, line 2", "a.md, line 5"]
    plan, _ = brain.exchange.import_from(write_files(tmp_path / "m", CLAUDE | {"old/a.md": "a"}))
    assert list(reasons(plan)) == ["old/a.md"]
