"""`lucid ask`: what is sent and to whom, consent, second tries, failures and cancelling."""

import json
import os
import re
import select
import shutil
import signal
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lucid import Brain, ConsentError, Fact, LucidError
from lucid.review.ask import neighbourhoods
from tests.model_api import SILENCE, ModelApi, Raw
from tests.other_agents import CLAUDE, adopted
from tests.support import CREDENTIAL, SECRET_FACT, git, lucid, texts, write_store

FACTS = ["The kiln is fired on Fridays, and it is fired at 16:00.", "The clay order is on its way."]
EMPTY = '{"proposals": []}'


def rewrite(fact, text):
    edits = [{"id": fact.id, "text": text}]
    return {"kind": "rewrite", "why": "Shorter.", "facts": [fact.id], "edits": edits}


def stale(fact):
    return {"kind": "stale", "why": "It passes.", "facts": [fact.id], "edits": []}


def plan(*proposals):
    return json.dumps({"proposals": proposals})


def state(brain):
    return git(brain.root, "rev-parse", "HEAD"), git(brain.root, "status", "--porcelain")


@pytest.fixture(autouse=True)
def install(tmp_path, monkeypatch):
    """`install(name, script)` puts a program on a PATH that has no real agent, and no key."""
    for name in ("LUCID_API_KEY", "OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
    folder = tmp_path / "bin"
    folder.mkdir()
    for tool in ("git", "sleep"):
        (folder / tool).symlink_to(shutil.which(tool))
    monkeypatch.setenv("PATH", str(folder))

    def install(name, script=f"echo '{EMPTY}'"):
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)

    return install


@pytest.fixture
def home(own_machine):
    """A Hermes home, as a brain."""
    write_store(own_machine / ".hermes", "MEMORY", FACTS)
    return Brain.init(own_machine / ".hermes")


def test_the_first_time_needs_consent_and_the_plan_waits_in_review(make_brain):
    brain = make_brain(MEMORY=FACTS)
    with ModelApi(plan(rewrite(brain.facts[0], "Kiln: fired Fridays at 16:00."))) as api:
        refused = lucid(brain.root, "ask", api.url)
        assert (refused.returncode, api.requests) == (1, [])
        assert f"2 facts of MEMORY to {api.url}" in refused.stderr
        assert "--yes" in refused.stderr
        asked = lucid(brain.root, "ask", api.url, "--yes", "--model", "small", "--json")
        again = lucid(brain.root, "ask", f"{api.url}/chat/completions", "--target", "50")
    (submission,) = json.loads(asked.stdout)
    assert submission.keys() == {"status", "id", "reason", "lost"}
    assert [proposal.id for proposal in brain.review.waiting()] == [submission["id"]]
    assert texts(brain) == FACTS
    assert again.returncode == 0
    assert [request["model"] for request in api.requests] == ["small", "small"]
    assert "tools" not in api.requests[0]
    assert "needs room" in api.prompts[1]
    assert [each.name for each in brain.destinations()] == [api.url]


def test_consent_is_for_one_brain_and_one_destination(make_brain):
    brain, other = make_brain(MEMORY=FACTS), make_brain("other", MEMORY=FACTS)
    with ModelApi(EMPTY) as api:
        brain.ask(api.url, confirmed=True)
        for asker, url in ((other, api.url), (brain, f"{api.origin}/v2")):
            with pytest.raises(ConsentError):
                asker.ask(url)
    assert len(api.requests) == 1


def test_no_private_fact_credential_archived_fact_or_directive_is_sent(make_brain):
    brain = make_brain(MEMORY=["See @notes.txt for glazes.", SECRET_FACT], ARCHIVE=["Old wheel."])
    brain.add("The safe is behind the kiln.", "PRIVATE")
    directive = {"kind": "stale", "why": "@notes.txt", "facts": ["@notes.txt"], "edits": []}
    with ModelApi(plan(directive)) as api:
        brain.ask(api.url, confirmed=True)
    assert len(api.prompts) == 2
    for prompt in api.prompts:
        assert "for glazes" in prompt
        assert not re.search(f"@|{CREDENTIAL}|Old wheel|behind the kiln", prompt)


def test_a_fact_that_is_removed_after_the_description_is_not_sent(make_brain):
    brain = make_brain(MEMORY=FACTS)
    with ModelApi(EMPTY) as api:
        inquiry = brain.inquiry(api.url)
        write_store(brain.root, "MEMORY", FACTS[:1])
        inquiry.send(confirmed=True)
    assert [fact in api.prompts[0] for fact in FACTS] == [True, False]


def test_an_agent_gets_only_the_stores_that_it_reads(make_brain, install):
    install("claude")
    settings = '[harnesses.claude-code]\nreads = ["USER"]'
    brain = make_brain(MEMORY=FACTS, USER=["Lives in Porto."], settings=settings)
    assert [fact.text for fact in brain.inquiry("claude").parts[0]] == ["Lives in Porto."]


def test_one_agents_memory_does_not_go_to_another(home, tmp_path, install):
    for program in ("claude", "codex", "hermes", "openclaw"):
        install(program)
    for brain, owner in ((home, "hermes"), (adopted(tmp_path / "memory", CLAUDE), "claude-code")):
        assert [each.name for each in brain.destinations()] == [owner]
        assert brain.inquiry().destination.name == owner
        with pytest.raises(LucidError, match="Codex reads no fact"):
            brain.ask("codex", confirmed=True)


def test_refusals_go_back_once_and_all_is_one_commit(make_brain):
    brain = make_brain(MEMORY=FACTS)
    kiln, clay = brain.facts
    commits = len(brain.history.log())
    first = plan(rewrite(kiln, "Kiln: fired Fridays at 17:45."), stale(clay))
    second = plan(rewrite(kiln, "Kiln: fired Fridays at 16:00."), stale(clay), {"kind": "poem"})
    with ModelApi(first, second) as api:
        submissions = brain.ask(api.url, confirmed=True)
    assert [each.status for each in submissions] == ["waiting", "waiting", "refused"]
    assert len(api.prompts) == 2
    assert "values that its facts lack ('17:45')" in api.prompts[1]
    assert len(brain.history.log()) == commits + 1


@pytest.mark.parametrize("second", [Raw(500), "Sorry.", EMPTY])
def test_a_useless_second_try_keeps_the_first_answer(make_brain, second):
    brain = make_brain(MEMORY=FACTS)
    kiln, clay = brain.facts
    with ModelApi(plan(rewrite(kiln, "Kiln: at 17:45."), stale(clay)), second) as api:
        assert [each.status for each in brain.ask(api.url, confirmed=True)] == [
            "waiting",
            "refused",
        ]


def test_a_fact_that_changes_while_the_model_thinks_is_left_alone(make_brain):
    brain = make_brain(MEMORY=FACTS)
    clay = brain.facts[1]

    def answer(_):
        write_store(brain.root, "MEMORY", [FACTS[0], "The clay order is on its way by ship."])
        return plan(stale(clay))

    with ModelApi(answer) as api:
        (submission,) = brain.ask(api.url, confirmed=True)
    assert "has changed" in submission.reason


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ("A poem about kilns.", "holds no JSON"),
        ('{"proposals": [{"kind"', "cannot be read"),
        (None, "holds no JSON"),
        (Raw(200, "<html>\n</html>"), "OpenAI-compatible"),
        (Raw(200, '{"choices": [7]}'), "OpenAI-compatible"),
        (Raw(200, '{"choices": [{"finish_reason": "length"}]}'), "ran out of tokens"),
        (Raw(400, '{"error": {"message": "model is\\nrequired"}}'), "400: model is required"),
        (Raw(401), "LUCID_API_KEY"),
        (SILENCE, "no answer in 1 s"),
    ],
)
def test_a_failure_is_one_line_and_changes_nothing(make_brain, answer, cause):
    brain = make_brain(MEMORY=FACTS)
    before = state(brain)
    with ModelApi(answer) as api, pytest.raises(LucidError, match=cause) as raised:
        brain.ask(api.url, confirmed=True, timeout=1 if answer is SILENCE else 60)
    assert "\n" not in str(raised.value)
    assert state(brain) == before


@pytest.mark.parametrize(
    ("to", "cause"),
    [
        (None, "no `hermes` on PATH"),
        ("gemini", "cannot ask 'gemini'"),
        ("127.0.0.1:8080", "or a URL such as"),
        ("ftp://127.0.0.1", "not valid"),
        ("http://127.0.0.1:port", "not valid"),
        ("http://[::1", "not valid"),
        (f"http://me:{CREDENTIAL}@127.0.0.1/v1", "no password"),
        (f"http://127.0.0.1/v1?key={CREDENTIAL}", "no query"),
    ],
)
def test_a_destination_that_cannot_be_asked_is_named(home, to, cause):
    with pytest.raises(LucidError, match=cause) as raised:
        home.inquiry(to)
    assert CREDENTIAL not in str(raised.value)


def test_a_server_that_has_stopped_and_a_program_that_fails_are_named(home, install):
    with ModelApi() as api:
        pass
    with pytest.raises(LucidError, match="Connection refused"):
        home.ask(api.url, confirmed=True)
    install("hermes", "echo 'Error: not signed in' >&2; echo Goodbye; exit 3")
    with pytest.raises(LucidError, match="Hermes failed: Error: not signed in"):
        home.ask(confirmed=True)


def test_a_server_that_takes_no_schema_is_asked_without_one(home):
    with ModelApi(lambda request: Raw(400) if "response_format" in request else EMPTY) as api:
        assert home.ask(api.url, confirmed=True) == []


def test_a_key_goes_only_to_its_own_server_and_is_never_shown(home, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "first")
    with ModelApi(EMPTY) as api, ModelApi(EMPTY) as elsewhere:
        home.ask(api.url, confirmed=True)
        monkeypatch.setenv("OPENAI_BASE_URL", api.url)
        home.ask(api.url)
        monkeypatch.setenv("LUCID_API_KEY", "second\n")
        api.answers = [Raw(307, location=f"{elsewhere.url}/chat/completions")]
        with pytest.raises(LucidError, match="redirects"):
            home.ask(api.url)
        api.answers = [Raw(401, "second is wrong")]
        with pytest.raises(LucidError, match=r"401: \[the key\] is wrong"):
            home.ask(api.url)
    sent = [headers["Authorization"] for headers in api.headers]
    assert sent == [None, "Bearer first", "Bearer second", "Bearer second"]
    assert elsewhere.requests == []


def test_cancelling_hangs_up_and_drops_the_earlier_parts(make_brain):
    brain = make_brain(MEMORY=[f"Shelf {n} holds " + "bowls and cups, " * 40 for n in range(25)])
    before, stages = state(brain), []
    with ModelApi(plan(stale(brain.facts[0])), SILENCE) as api:

        def progress(stage, share):
            stages.append((stage, share))
            if len(api.requests) == 2:
                raise InterruptedError

        with pytest.raises(InterruptedError):
            brain.ask(api.url, confirmed=True, progress=progress)
        assert api.left.wait(30)
    assert stages[-1] == (f"Asking {api.url}, part 2 of 2", 0.5)
    assert state(brain) == before


# Lucid, held up until its input ends at the worst moment: the program runs, and Popen has not
# returned yet.
HELD_UP = """
import subprocess, sys
from lucid.cli.main import main

start = subprocess.Popen.__init__

def start_and_wait(process, command, **options):
    start(process, command, **options)
    if options.get("start_new_session"):
        sys.stdin.read()

subprocess.Popen.__init__ = start_and_wait
main()
"""


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGHUP])
def test_ctrl_c_or_a_closed_window_ends_the_program_and_its_children(
    home, install, tmp_path, ending
):
    os.mkfifo(pipe := tmp_path / "pipe")
    install("hermes", f"trap '' TERM; exec > {pipe}; sleep 100 & echo started; wait")
    before = state(home)
    command = [sys.executable, "-c", HELD_UP, "--brain", home.root, "ask", "--yes"]
    asker = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    with asker, open(pipe) as held:
        assert held.readline() == "started\n"
        asker.send_signal(ending)
        assert "Traceback" not in asker.communicate(timeout=60)[1]
        assert select.select([held], [], [], 30)[0], "a process still holds the pipe"
    assert asker.returncode == 1
    assert state(home) == before


def test_near_facts_stay_in_one_part_however_far_apart_they_are_written():
    things = ["kiln", "wheel", "glaze", "invoice", "courier", "studio", "website", "market"]
    forms = ("The {} code is {}.", "Use code {1} for that {0}.")
    written = [form.format(thing, 7100 + n) for form in forms for n, thing in enumerate(things)]
    facts = [Fact(str(n), "MEMORY", text) for n, text in enumerate(written)]
    parts = neighbourhoods(facts, 400, ())
    assert len(parts) > 2
    for part in parts:
        numbers = {int(fact.id) for fact in part}
        assert numbers == {(number + len(things)) % len(facts) for number in numbers}


@settings(max_examples=40)
@given(st.lists(st.text("ab 窯.1", min_size=1, max_size=120), min_size=1, max_size=30))
def test_each_fact_is_in_one_part_and_only_a_single_fact_overfills_one(written):
    facts = [Fact(f"{n:02}", "MEMORY", text) for n, text in enumerate(written)]
    parts = neighbourhoods(facts, 300, ())
    assert sorted(fact.id for part in parts for fact in part) == [fact.id for fact in facts]
    assert all(len(p) == 1 or sum(len(f.text.encode()) for f in p) <= 300 for p in parts)
