import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from lucid.cli.main import lucid as command
from tests.support import CREDENTIAL, SECRET_FACT, lucid, store_path, texts, write_store


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0, **options):
        result = CliRunner().invoke(command, arguments, catch_exceptions=False, **options)
        assert result.exit_code == status, result.output
        if status:
            return result.stderr
        return json.loads(result.stdout) if "--json" in arguments else result.stdout

    return run


def test_a_session_from_init_to_undo(run):
    run("init", "brain")  # and from here on it is the one last opened
    first = run(
        "add", "Likes tea; dislikes coffee", "--kind", "preference", "--topic", "food"
    ).strip()
    second = run("add", "-", "--store", "user", input="Lives by the sea\r\n").strip()
    run("edit", second[:5], "Lives by a lake", "--pin", "--expires", "2030-01-01")
    run("move", second, "--before", first)
    run("split", first)
    listed = run("list", "--json")
    assert [(f["store"], f["kind"], f["topic"]) for f in listed] == [
        ("MEMORY", "fact", ""),
        *[("MEMORY", "preference", "food")] * 2,
    ]
    assert run("show", second, "--json") == run("search", "lake", "--json") == listed[:1]
    run("rm", second)
    assert [c["action"] for c in run("log", second, "--json")] == ["remove", "move", "edit", "add"]
    assert run("log", "--since", "2027-01-03", "--json") == []
    run("undo")
    assert run("list", "--json") == listed
    assert run("status", "--json")["stores"][0]["facts"] == 3


def test_dream_accept_reject_and_revert(run, demo):
    run("demo")
    proposals = run("dream", "--json")
    merge, other = (next(p for p in proposals if p["kind"] == kind) for kind in ("merge", "stale"))
    assert all(entry["text"] in merge["choices"][0]["diff"] for entry in merge["entries"]), merge
    before = [store_path(demo.root, store).read_bytes() for store in ("MEMORY", "USER")]
    rev = run("accept", merge["id"][:6], "--choice", "1", "--json")["rev"]
    run("reject", other["id"])
    assert {merge["id"], other["id"]}.isdisjoint(p["id"] for p in run("dream", "--json"))
    assert "no open proposal" in run("accept", merge["id"], status=1)
    run("revert", rev)
    assert [store_path(demo.root, store).read_bytes() for store in ("MEMORY", "USER")] == before


def test_skills_are_created_matched_archived_and_restored(run):
    run("init")
    run(
        "skills",
        "create",
        "brew-tea",
        "Brew a pot of green tea",
        "--category",
        "home",
        "--body",
        "Boil.",
    )
    assert [hit["name"] for hit in run("skills", "match", "brew some tea", "--json")] == [
        "brew-tea"
    ]
    run("skills", "archive", "brew-tea")
    assert run("skills", "list", "--json") == []
    run("skills", "restore", "brew-tea")
    assert "Boil." in run("skills", "show", "brew-tea")
    assert "did you mean 'brew-tea'" in run("skills", "show", "brewtea", status=1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["show", "zzz"], "no fact has the id"),
        (["rm", ""], "no fact has the id"),
        (["add", " "], "empty"),
        (["add", "a\n§\nb"], "§"),
        (["add", "x", "--store", "MEMROY"], "did you mean 'MEMORY'"),
        (["add", "x", "--expires", "soon"], "must be a date"),
        (["add", SECRET_FACT], "PRIVATE"),
        (["prompt", "--harness", "nobody"], "unknown harness"),
        (["revert", "nope"], "no commit"),
        (["redo"], "nothing to redo"),
        ([], "needs a terminal"),
    ],
)
def test_bad_input_gets_one_line_that_names_the_cause(run, arguments, cause):
    run("init")
    error = run(*arguments, status=1)
    assert cause in error
    assert error.count("\n") == 1


def test_no_brain_and_broken_settings_are_named(run, tmp_path):
    assert run("list") == ""
    assert "no such folder" in run("--brain", "missing", "list", status=1)
    run("init")
    for settings, cause in (
        ("[stores", "not valid TOML"),
        ("[harnesses.a]\nbugdet = 1", "harnesses.a.budget"),
    ):
        (tmp_path / "lucid.toml").write_text(settings)
        assert cause in run("list", status=1)


def test_plain_output_shows_no_escape_and_no_credential(run, tmp_path):
    write_store(tmp_path, "MEMORY", ["a \x1b[2J \u202e b", SECRET_FACT])
    run("init")
    secret = run("list", "--json")[1]["id"]
    shown = run("list") + run("dream") + run("show", secret) + run("log", "-p") + run("status")
    assert "a \\x1b[2J <U+202E> b" in shown
    assert not any(hidden in shown for hidden in ("\x1b", "\u202e", CREDENTIAL))
    assert "--yes" in run("rm", secret, status=1)
    run("rm", secret, "--yes")


def test_the_editor_edits_and_a_refusal_prints_what_was_typed(make_brain):
    brain = make_brain(MEMORY=["one"])
    lucid(brain.root, "edit", brain.facts[0].id, env={"EDITOR": "echo two >"})
    refused = lucid(brain.root, "edit", brain.facts[0].id, env={"EDITOR": "printf 'a\\n§\\nb' >"})
    assert (texts(brain), refused.returncode, refused.stdout) == (["two"], 1, "a\n§\nb\n")


def test_the_shell_completes_commands_and_ids(make_brain):
    brain = make_brain(MEMORY=["one"])

    def completions(line):
        words = {"COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
        return lucid("", env={"_LUCID_COMPLETE": "bash_complete", **words}).stdout.split()

    assert "_LUCID_COMPLETE" in lucid(brain.root, "completion", "bash").stdout
    assert completions("lucid dre") == ["plain,dream"]
    assert completions(f"lucid --brain {brain.root} show ") == [f"plain,{brain.facts[0].id}"]


def test_a_prompt_loads_nothing_heavy(demo):
    command = [sys.executable, "-X", "importtime", "-m", "lucid", "--brain", demo.root, "prompt"]
    for _ in range(2):  # the first run reconciles the demo's uncommitted facts
        log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.split("|")[-1].strip() for line in log.splitlines()}
    assert "lucid.brain" in loaded
    assert not loaded & {"textual", "rich", "git", "yaml", "numpy", "rapidfuzz", "onnxruntime"}
