"""A mock of the model APIs on loopback: chat completions, Responses and Messages."""

import json
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread


@dataclass
class Raw:
    """An HTTP answer that is sent as it is."""

    status: int
    body: str = ""
    location: str = ""


SILENCE = object()  # no answer comes, and `left` is set when the client hangs up


class ModelApi:
    """`with ModelApi(answer, ...) as api`: each request gets the next answer, or the last again.

    An answer is the model's text, a `Raw`, `SILENCE`, or a function of the request's JSON.
    """

    def __init__(self, *answers):
        self.answers, self.requests, self.headers = list(answers), [], []
        self.asked, self.left = Event(), Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.api = self
        self.origin = f"http://127.0.0.1:{self._server.server_port}"
        self.url = f"{self.origin}/v1"

    def __enter__(self):
        Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    @property
    def prompts(self):
        return [request["messages"][-1]["content"] for request in self.requests]


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        api, route = self.server.api, self.path.partition("?")[0].rpartition("/")[2]
        body = self.rfile.read(int(self.headers["Content-Length"]))
        # Gemini's API is only listened to: the answer to it must be a `Raw`.
        if route not in _FORMS and not route.endswith(":streamGenerateContent"):
            self.send_error(404)
            return
        request = json.loads(body)
        api.requests.append(request)
        api.headers.append(self.headers)
        api.asked.set()
        answer = api.answers[min(len(api.requests), len(api.answers)) - 1]
        answer = answer(request) if callable(answer) else answer
        if answer is SILENCE:
            self.rfile.read(1)
            api.left.set()
            return
        is_stream = request.get("stream") and not isinstance(answer, Raw)
        if is_stream:
            answer = Raw(200, "".join(map(_event, _FORMS[route](answer))))
        elif not isinstance(answer, Raw):
            choice = {"message": {"role": "assistant", "content": answer}, "finish_reason": "stop"}
            answer = Raw(200, json.dumps({"choices": [choice]}))
        self.send_response(answer.status)
        self.send_header("Content-Type", "text/event-stream" if is_stream else "application/json")
        if answer.location:
            self.send_header("Location", answer.location)
        self.end_headers()
        self.wfile.write(answer.body.encode())


def _event(data):
    name = f"event: {data['type']}\n" if "type" in data else ""
    return f"{name}data: {json.dumps(data)}\n\n"


def _chat(text):
    for delta, reason in (({"role": "assistant", "content": text}, None), ({}, "stop")):
        choice = {"index": 0, "delta": delta, "finish_reason": reason}
        yield {"id": "1", "object": "chat.completion.chunk", "model": "mock", "choices": [choice]}


def _responses(text):
    content = [{"type": "output_text", "text": text}]
    message = {"type": "message", "id": "msg_1", "role": "assistant", "content": content}
    yield {"type": "response.created", "response": {"id": "1"}}
    yield {"type": "response.output_item.done", "item": message}
    yield {"type": "response.completed", "response": {"id": "1"}}


def tool_call(namespace, name):
    """Return an answer of the Responses API that calls a tool with no arguments."""
    call = {"type": "function_call", "call_id": "1", "namespace": namespace, "name": name}
    first, item, last = _responses("")
    events = (first, item | {"item": call | {"arguments": "{}"}}, last)
    return Raw(200, "".join(map(_event, events)))


def _messages(text):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": "1", "role": "assistant", "model": "mock", "content": [], "usage": usage}
    call = {"type": "tool_use", "id": "toolu_1", "name": "StructuredOutput", "input": {}}
    delta = {"type": "input_json_delta", "partial_json": text}
    yield {"type": "message_start", "message": {"type": "message", **message}}
    yield {"type": "content_block_start", "index": 0, "content_block": call}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": usage}
    yield {"type": "message_stop"}


_FORMS = {"completions": _chat, "responses": _responses, "messages": _messages}
