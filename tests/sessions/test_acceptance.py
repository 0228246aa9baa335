"""Two-layer memory's four tests. Each session is a process of its own.

They check what a model is sent. Whether a model obeys it is not measured here.
"""

import json
import signal
import subprocess
import sys
import textwrap
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from tests.support import texts

PROJECT = Path(__file__).parents[2]
RULE = "Never share a customer's contact details."
PRELUDE = """
import json, os, signal
from lucid import Brain
with Brain.open().session(harness="default") as s:
"""


@pytest.fixture
def brain(make_brain, monkeypatch):
    brain = make_brain(MEMORY=["Likes tea."], ARCHIVE=["The kiln was rewired in March."])
    monkeypatch.setenv("LUCID_BRAIN", str(brain.root))
    return brain


def session(code, status=0):
    """What the code printed, a JSON value a line."""
    program = PRELUDE + textwrap.indent(textwrap.dedent(code), "    ")
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def talk(turns, opening):
    return session(f"""
        for turn in range(1, {turns + 1}):
            s.user({opening!r} if turn == 1 else f"Look up order {{turn}}.")
            s.assistant({{"content": None, "tool_calls": [{{"id": f"call-{{turn}}"}}]}})
            s.tool("a row of a large table\\n" * 10_000)
            print(json.dumps(s.messages()))
            s.assistant("Here is the order. " * 20)
    """)


def test_constraints_are_at_the_top_at_turns_5_10_and_15(brain):
    brain.add(RULE, kind="constraint")
    said = "Never book meetings after 5 p.m."
    calls = talk(15, said)
    for turn in (5, 10, 15):
        top = calls[turn - 1][0]
        assert top["role"] == "system" and top["content"].startswith("# Constraints")
        assert top["content"].index(RULE) < top["content"].index(said) < top["content"].index("tea")
    assert said not in str(calls[14][1:]), "the turn that said it has left the window"


def test_an_exact_value_comes_back_two_sessions_later(brain):
    session("s.user('I prefer 2700K warm white lighting after 8 p.m.')")
    session("s.user('Plan a trip to the coast.')")
    (messages,) = session("s.user('Set up the evening lights.'); print(json.dumps(s.messages()))")
    assert "2700K warm white lighting after 8 p.m." in messages[0]["content"]


def test_size_stays_flat_over_20_turns_with_large_tool_results(brain):
    sizes = [len(json.dumps(messages)) for messages in talk(20, "Hello.")]
    assert sizes[0] < 3000, "one raw result is 230,000 characters"
    assert max(sizes[10:]) < 1.15 * max(sizes[:10]) < 32_000


def test_a_fact_is_recalled_after_a_kill_9(brain):
    killed = """
        s.user("Remember that the spare key is under the blue pot.")
        os.kill(os.getpid(), signal.SIGKILL)
    """
    session(killed, status=-signal.SIGKILL)
    assert texts(brain) == ["Likes tea."]
    (messages,) = session("s.user('Where is the spare key?'); print(json.dumps(s.messages()))")
    assert "the spare key is under the blue pot." in messages[0]["content"]


class Endpoint(BaseHTTPRequestHandler):
    """Asks for one recall, then answers with its result."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers["Authorization"], request))
        last = request["messages"][-1]
        reply = {"role": "assistant", "content": last["content"]}
        if last["role"] == "user":
            function = {"name": "recall", "arguments": '{"query": "kiln"}'}
            reply |= {
                "content": None,
                "tool_calls": [{"id": "c1", "type": "function", "function": function}],
            }
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": reply}]}).encode())


def test_the_documented_loop_runs_against_an_openai_compatible_endpoint(brain, monkeypatch):
    loop = PROJECT / "examples/agent_loop.py"
    assert len(loop.read_text().splitlines()) <= 30
    assert loop.read_text() in (PROJECT / "docs/library.md").read_text()
    brain.add(RULE, kind="constraint")
    with HTTPServer(("127.0.0.1", 0), Endpoint) as server:
        server.requests = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1/")
        monkeypatch.setenv("OPENAI_MODEL", "mock")
        monkeypatch.setenv("OPENAI_API_KEY", "key")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        said = "I live in Graz.\nWhat is new?\n"
        done = subprocess.run([sys.executable, loop], input=said, capture_output=True, text=True)
        server.shutdown()
    assert done.stdout == '["The kiln was rewired in March."]\n' * 2, done.stderr
    assert len(server.requests) == 4
    for path, authorization, request in server.requests:
        assert (path, authorization) == ("/v1/chat/completions", "Bearer key")
        assert RULE in request["messages"][0]["content"]
    assert "I live in Graz." in texts(brain)
