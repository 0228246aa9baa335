"""Without a server, a search never keeps quiet about what it has not seen."""

import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner
from mcp import Client

import lucid
from lucid.brain import Brain
from lucid.cli.main import lucid as command
from lucid.search import vector_index
from lucid.search.notes import search_notes
from lucid.servers.hook import answer
from lucid.servers.mcp_tools import make_server

NUTS = "Gets a rash from peanuts"
OTHERS = [f"Shelf {number} holds spare cables" for number in range(12)]
UNSEEN = "entries by their words only"


@pytest.fixture
def brain(model, make_brain, monkeypatch):
    monkeypatch.setattr(vector_index, "MAX_EMBEDDED_AT_ONCE", 2)
    monkeypatch.setattr(vector_index, "_STEP", 4)
    return make_brain(ARCHIVE=[NUTS, *OTHERS])


def run(brain, *words):
    return CliRunner().invoke(command, ["--brain", str(brain.root), *words])


def test_the_library_warns_until_another_process_has_embedded_the_rest(brain, recwarn):
    assert brain.search("food allergy") == []
    assert "saw 11 entries" in str(recwarn.pop(lucid.SearchWarning).message)
    assert json.loads(run(brain, "index", "--json").stdout)["added"] == 11
    assert [fact.text for fact in brain.search("food allergy")] == [NUTS]
    assert not recwarn.list


def test_a_brain_with_more_facts_than_a_machine_keeps_vectors_for_is_told_so(brain, monkeypatch):
    monkeypatch.setattr("lucid.upkeep.recall_index.MAX_RECORDS", 12)
    with pytest.raises(lucid.LucidError, match="has 13: name a shared index"):
        brain.index()


def test_the_command_line_the_preview_and_the_hook_say_so(brain):
    done = run(brain, "search", "food allergy", "--json")
    assert json.loads(done.stdout) == [] and UNSEEN in done.stderr
    assert UNSEEN in run(brain, "prompt", "--task", "food allergy").stderr
    assert UNSEEN in Brain.open(brain.root).preview(task="food allergy").notes[0]
    event = {"hook_event_name": "UserPromptSubmit", "prompt": "food allergy", "cwd": "/"}
    assert UNSEEN in answer(json.dumps(event).encode(), str(brain.root), "default", False).notice


async def test_mcp_says_so(brain):
    async with Client(make_server(brain, lambda call: "default")) as client:
        reply = await client.call_tool("recall", {"query": "food allergy"})
    assert UNSEEN in reply.content[0].text


def test_ctrl_c_answers_from_what_is_done(brain):
    def impatient(done, total):
        if done == 4:
            raise KeyboardInterrupt

    with search_notes(impatient) as notes:
        assert brain.search("food allergy")[0].text == NUTS
    assert "saw 9 entries" in notes[0]


def test_on_a_terminal_it_shows_its_progress_and_sees_all(brain):
    script = (
        "from lucid.search import vector_index as v; v.MAX_EMBEDDED_AT_ONCE, v._STEP = 2, 4\n"
        "from lucid.cli.main import main; main()"
    )
    screen, terminal = os.openpty()
    words = [sys.executable, "-c", script, "--brain", brain.root, "search", "food allergy"]
    done = subprocess.run(words, stdout=subprocess.PIPE, stderr=terminal, text=True, check=True)
    shown = os.read(screen, 10_000).decode()
    os.close(screen), os.close(terminal)
    assert NUTS in done.stdout
    assert "Embedding facts: 8 of 13" in shown and UNSEEN not in shown
