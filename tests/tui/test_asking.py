import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support import git, texts
from tests.tui.person import at_the_workbench

LONG = "Please remember that the label printer in the office listens on port 9100."
SHORT = "The office label printer listens on port 9100."


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        server.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        if server.answer is None:
            self.rfile.read(1)  # until the client leaves
            server.left.set()
            return
        self.send_response(200)
        self.end_headers()
        reply = {"choices": [{"message": {"content": server.answer}}]}
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def model():
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        server.requests, server.answer, server.left = [], None, threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


async def name_the_url(person, model):
    await person.press("3", "A", *"a url", "enter", *f"{model.url} tiny", "enter")


async def test_a_model_is_asked_after_one_yes_and_only_proposes(make_brain, model):
    brain = make_brain(MEMORY=[LONG])
    edit = {"id": brain.snapshot().facts[0].id, "text": SHORT}
    item = {"kind": "rewrite", "why": "Shorter.", "facts": [edit["id"]], "edits": [edit]}
    model.answer = json.dumps({"proposals": [item]})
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

        model.answer = "I would rather not."
        await person.press("A", *"used before", "enter")
        assert len(model.requests) == 2 and "✗" in person.screen
        await person.press("a", "z")
        assert texts(brain) == [SHORT]


async def test_a_request_shows_its_progress_and_can_be_cancelled(make_brain, model):
    brain = make_brain(MEMORY=[LONG])
    head = git(brain.root, "rev-parse", "HEAD")
    async with at_the_workbench(brain) as person:
        await name_the_url(person, model)
        person.send("y")
        await person.until(lambda: model.requests and "Asking http" in person.lines[1])
        assert "A stop asking" in person.screen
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
