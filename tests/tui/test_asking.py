import json

import pytest

from lucid import Brain
from tests.model_api import SILENCE, ModelApi
from tests.support import git, texts, write_store
from tests.tui.person import at_the_workbench

LONG = "Please remember that the label printer in the office listens on port 9100."
SHORT = "The office label printer listens on port 9100."


@pytest.fixture
def model():
    with ModelApi(SILENCE) as api:
        yield api


async def name_the_url(person, model):
    await person.press("3", "A", *"a url", "enter", *f"{model.url} tiny", "enter")


async def test_a_model_is_asked_after_one_yes_and_only_proposes(make_brain, model):
    brain = make_brain(MEMORY=[LONG])
    edit = {"id": brain.snapshot().facts[0].id, "text": SHORT}
    item = {"kind": "rewrite", "why": "Shorter.", "facts": [edit["id"]], "edits": [edit]}
    model.answers = [json.dumps({"proposals": [item]}), "I would rather not."]
    async with at_the_workbench(brain) as person:
        await name_the_url(person, model)
        assert "1 fact of MEMORY" in person.screen
        await person.press("n")
        assert not model.requests
        await name_the_url(person, model)
        await person.press("y")
        await person.sees("Rewrite · from model")
        assert [request["model"] for request in model.requests] == ["tiny"]
        assert texts(brain) == [LONG]

        await person.press("A", *"used before", "enter")
        assert len(model.requests) == 2 and "✗" in person.screen
        await person.press("a", "z")
        assert texts(brain) == [SHORT]


async def test_the_brains_own_agent_is_offered_first(own_machine, tmp_path, monkeypatch):
    home = own_machine / ".hermes"
    write_store(home, "MEMORY", [LONG])
    (home / "config.yaml").write_text("memory:\n  memory_char_limit: 2200\n")
    program = tmp_path / "hermes"
    program.write_text("""#!/bin/sh\necho '{"proposals": []}'\n""")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    async with at_the_workbench(Brain.init(home)) as person:
        await person.press("3", "A", "enter")
        assert "Send memory to Hermes?" in person.screen
        await person.press("y")
        assert "Hermes has nothing to propose" in person.screen


async def test_a_request_shows_its_progress_and_can_be_cancelled(make_brain, model):
    brain = make_brain(MEMORY=[LONG])
    head = git(brain.root, "rev-parse", "HEAD")
    async with at_the_workbench(brain) as person:
        await name_the_url(person, model)
        person.send("y")
        await person.until(lambda: model.requests and "Asking http" in person.lines[1])
        assert "A stop" in person.screen
        await person.press("A")
        assert "is cancelled" in person.screen and "Asking" not in person.lines[1]
        await person.until(model.left.is_set)
    assert git(brain.root, "rev-parse", "HEAD") == head


async def test_quitting_ends_the_request(make_brain, model):
    async with at_the_workbench(make_brain(MEMORY=[LONG])) as person:
        await name_the_url(person, model)
        person.send("y")
        await person.until(lambda: model.requests)
    assert model.left.wait(30)
