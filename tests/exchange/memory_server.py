"""A loopback stand-in for Hindsight and Zep. `scripts/check_imports.py` holds it to Zep's SDKs."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

PAGE = 3  # fewer than are asked for, as a server may give


def memory(number, text=None, **fields):
    return {
        "id": f"memory-{number}",
        "text": text or f"Shelf {number} holds the jars",
        "fact_type": "world",
        "mentioned_at": "2026-03-04T10:00:00+00:00",
        "updated_at": "2026-09-09T10:00:00+00:00",
        "state": "valid",
        "tags": [],
        "metadata": {},
    } | fields


def edge(number, fact=None, **fields):
    return {
        "uuid": f"edge-{number}",
        "fact": fact or f"Shelf {number} holds the jars",
        "name": "HOLDS",
        "source_node_uuid": "node-1",
        "target_node_uuid": "node-2",
        "created_at": "2026-03-04T10:00:00.123456789Z",
    } | fields


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, url = self.server, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length") or 0))
        asked = dict(parse_qsl(url.query)) | json.loads(body or "{}")
        server.keys.append(self.headers.get("Authorization"))
        parts = [unquote(part) for part in url.path.split("/")[1:]]
        status, answer, headers = server.instead(parts, asked) or self.answer(parts, asked)
        data = answer if type(answer) is bytes else json.dumps(answer).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def do_POST(self):
        self.do_GET()

    def answer(self, parts, asked):
        people = self.server.people
        match [self.command, *parts]:
            case ["GET", "v1", "default", "banks"]:
                return by_offset("banks", [{"bank_id": name} for name in people], asked)
            case ["GET", "v1", "default", "banks", bank, "memories", "list"]:
                state = asked.get("state", "valid")
                listed = [each for each in people[bank] if each.get("state") == state]
                return by_offset("items", listed, asked)
            case ["GET", "v1", "default", "banks", bank, "directives"]:
                return by_offset("items", [d for d in people[bank] if "content" in d], asked)
            case ["POST", "api", "v4", "users", "list"]:
                users = [{"uuid": f"u-{n}", "user_id": n, "graph_uuid": f"g-{n}"} for n in people]
                return by_cursor(users, asked)
            case ["POST", "api", "v4", "graphs", graph, "edges", "list"]:
                return by_cursor(people[graph.removeprefix("g-")], asked)
            case ["GET", "api", "v2", "users-ordered"]:
                start = (int(asked.get("pageNumber", 1)) - 1) * PAGE
                users = [{"user_id": name} for name in people][start : start + PAGE]
                return 200, {"users": users, "total_count": len(people)}, {}
            case ["POST", "api", "v2", "graph", "edge", "user", user]:
                if "uuid_cursor" in asked:
                    ids = [each["uuid"] for each in people[user]]
                    asked["cursor"] = ids.index(asked["uuid_cursor"]) + 1
                page = by_cursor(people[user], asked)[1]
                cursor = self.server.has_cursor_header and page.get("next_cursor")
                return 200, page["items"], {"Zep-Next-Cursor": cursor} if cursor else {}
        return 404, {"detail": "Not Found"}, {}

    def log_message(self, *_):
        pass


def by_offset(key, records, asked):
    start = int(asked["offset"])
    return 200, {key: records[start : start + PAGE], "total": len(records), "offset": start}, {}


def by_cursor(records, asked):
    start = int(asked.get("cursor") or 0)
    more = {"next_cursor": str(start + PAGE)} if start + PAGE < len(records) else {}
    return 200, {"items": records[start : start + PAGE]} | more, {}


@contextmanager
def serving(**people):
    """Serve each person's records. `instead(parts, asked)` may give another answer to a request."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.people, server.keys, server.has_cursor_header = people, [], True
        server.instead = lambda parts, asked: None
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
