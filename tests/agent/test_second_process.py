"""What one process showed a harness, another does not write in the clear."""

import json

import pytest

from lucid.brain import Brain
from lucid.model import LucidError
from tests.support import all_git_objects, lucid, texts

SETTINGS = '[harnesses.doctor]\nreads = ["MEMORY", "EPISODES", "PRIVATE"]\n'
RESTATED = "Is on lithium, so watch the salt."


@pytest.fixture(params=["always", "recall"])
def brain(make_brain, request):
    """A brain whose private fact a hook has shown, opened afresh."""
    settings = f'{SETTINGS}[stores.PRIVATE]\nload = "{request.param}"'
    brain = make_brain(MEMORY=["Likes tea."], settings=settings)
    brain.add("Takes lithium every morning.", "PRIVATE")
    name = "SessionStart" if request.param == "always" else "UserPromptSubmit"
    event = json.dumps({"hook_event_name": name, "prompt": "lithium every morning"})
    assert "lithium" in lucid(brain.root, "hook", "--harness", "doctor", stdin=event).stdout
    return Brain.open(brain.root)


def in_the_clear(brain):
    files = (path for path in brain.root.rglob("*") if path.is_file())
    on_disk = any(b"lithium" in path.read_bytes() for path in files)
    return on_disk or "lithium" in all_git_objects(brain.root)


def test_no_write_of_that_harness_is_plain(brain):
    agent = brain.agent("doctor")
    agent.remember(RESTATED)
    agent.remember("We spoke of lithium.", "episode")
    agent.correct(brain.facts[0].id, "Likes tea, with lithium.")
    for refused in (
        lambda: agent.remember("Never skip the lithium.", "constraint"),
        lambda: agent.remember("Buys lithium in town.", review=True),
        lambda: agent.save_skill("refill", "Order a refill", "Ask for lithium."),
    ):
        with pytest.raises(LucidError, match="private"):
            refused()
    with Brain.open(brain.root).session("doctor") as session:
        session.user("Remember that the lithium is in the top drawer. Where else is lithium sold?")
        assert not in_the_clear(brain)
    assert RESTATED in texts(brain, "PRIVATE") and not in_the_clear(brain)


def test_that_holds_after_the_private_fact_is_removed(brain):
    brain.edits.remove([fact for fact in brain.facts if fact.store == "PRIVATE"])
    brain.agent("doctor").remember(RESTATED)
    assert texts(brain, "PRIVATE") == [RESTATED]


def test_that_holds_in_a_process_without_the_key(brain, monkeypatch, tmp_path):
    monkeypatch.setenv("LUCID_KEY", str(tmp_path / "no-key"))
    with pytest.raises(LucidError, match="locked"):
        brain.agent("doctor").remember(RESTATED)
    assert not in_the_clear(brain)


def test_other_harnesses_write_as_usual(brain):
    brain.agent().remember("The van is blue.")
    assert "The van is blue." in texts(brain)


def test_a_private_store_that_was_never_used_changes_nothing(make_brain):
    brain = make_brain(settings=SETTINGS)
    brain.agent("doctor").remember("The van is blue.")
    assert texts(brain) == ["The van is blue."]
