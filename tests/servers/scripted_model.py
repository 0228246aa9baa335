"""A model's API on loopback, in OpenAI's and Anthropic's forms, whose turns a test writes."""

import json
import os
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class ScriptedModel(ThreadingHTTPServer):
    """Plays a generator, which yields (tool, arguments) and is sent each tool's result."""

    def __init__(self, script):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script, self.requests = script, []

    def environment(self):
        """Return variables for an agent. As its proxy, this server refuses any other host."""
        kept = {name: os.environ[name] for name in os.environ if name.startswith("LUCID_")}
        proxies = {"HTTP_PROXY": self.url, "HTTPS_PROXY": self.url, "NO_PROXY": "127.0.0.1"}
        return kept | proxies | {"HOME": os.environ["HOME"], "PATH": os.environ["PATH"]}

    def next_call(self, request):
        """Return the tool's full name and its arguments, or None to end the turn."""
        names = [tool.get("function", tool)["name"] for tool in request.get("tools", ())]
        if not names:  # such as a request for the conversation's title
            return None
        self.requests.append(request)
        try:
            ending, arguments = self.script.send(_last_result(request["messages"]))
        except StopIteration:
            return None
        return next((name for name in names if name.endswith(ending)), ending), arguments


def _last_result(messages):
    for message in reversed(messages):
        if message["role"] == "tool":
            return message["content"]
        for block in message["content"] if isinstance(message["content"], list) else ():
            if block["type"] == "tool_result":
                return json.dumps(block["content"])
    return None


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        events = {"/v1/chat/completions": _openai, "/v1/messages": _anthropic}.get(path)
        if events is None or not request.get("stream"):
            self.send_error(404)
            return
        call = self.server.next_call(request)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write("".join(events(call, f"call_{len(self.server.requests)}")).encode())

    def log_message(self, *_):
        pass


def _openai(call, call_id):
    delta = {"role": "assistant", "content": "Done."}
    if call:
        function = {"name": call[0], "arguments": json.dumps(call[1])}
        calls = [{"index": 0, "id": call_id, "type": "function", "function": function}]
        delta = {"role": "assistant", "tool_calls": calls}
    choice = {"index": 0, "delta": delta, "finish_reason": "tool_calls" if call else "stop"}
    yield f"data: {json.dumps({'id': call_id, 'model': 'mock', 'choices': [choice]})}\n\n"
    yield "data: [DONE]\n\n"


def _anthropic(call, call_id):
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
    if call:
        block = {"type": "tool_use", "id": call_id, "name": call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": call_id, "role": "assistant", "model": "mock", "content": [], "usage": usage}
    stop = {"stop_reason": "tool_use" if call else "end_turn"}
    for name, fields in {
        "message_start": {"message": message},
        "content_block_start": {"index": 0, "content_block": block},
        "content_block_delta": {"index": 0, "delta": delta},
        "content_block_stop": {"index": 0},
        "message_delta": {"delta": stop, "usage": usage},
        "message_stop": {},
    }.items():
        yield f"event: {name}\ndata: {json.dumps({'type': name, **fields})}\n\n"


@contextmanager
def scripted_model(script):
    with ScriptedModel(script) as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        try:
            yield model
        finally:
            model.shutdown()
