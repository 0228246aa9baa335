import asyncio
import json
import os
import subprocess
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import MCPError
from starlette.testclient import TestClient

from lucid.servers.mcp_http import http_app
from lucid.servers.mcp_tools import make_server
from tests.other_agents import adopted
from tests.support import LUCID, all_git_objects, git, lucid, texts, write_skill

SETTINGS = '[harnesses.shop]\nreads = ["MEMORY", "ARCHIVE"]\nskills = ["shop"]\nfolders = ["~"]'
OLD, HIDDEN = "The kiln was rewired in March.", "Lives in Porto."
HERMES_CLIENT = """
import asyncio, json, os, sys, httpx
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

async def main(first, *rest):
    if first.startswith("http://"):
        http = httpx.AsyncClient(headers={"Authorization": "Bearer " + rest[0]}, trust_env=False)
        transport = streamable_http_client(first, http_client=http)
    else:
        server = StdioServerParameters(command=first, args=list(rest), env=dict(os.environ))
        transport = stdio_client(server)
    async with transport as streams, ClientSession(*streams[:2]) as session:
        await session.initialize()
        tools = (await session.list_tools()).tools
        await session.call_tool("remember", {"text": "Glaze dries in 2 hours."})
        found = await session.call_tool("recall", {"query": "kiln"})
        refused = await session.call_tool("remove", {"id": "nothing"})
        print(json.dumps([len(tools), found.content[0].text, refused.isError]))

asyncio.run(main(*sys.argv[1:]))
"""


@pytest.fixture
def brain(make_brain):
    brain = make_brain(MEMORY=["Likes tea."], USER=[HIDDEN], ARCHIVE=[OLD], settings=SETTINGS)
    write_skill(brain.root, "trading/hedge-position", "Hedge an open position")
    return brain


def serve(brain, *options):
    return [*LUCID, "--brain", str(brain.root), "serve", *options]


def token(brain, *arguments):
    done = lucid(brain.root, "token", *arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@contextmanager
def serving(brain, *options):
    command = serve(brain, "--http", "--port", "0", *options)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = server.stderr.readline().split()[-1]
            assert url.startswith("http://127.0.0.1:")
            yield url
        finally:
            server.terminate()


async def call(client, tool, error=False, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error == error, result.content
    return result.content[0].text


def status(url, bearer, **headers):
    connection = HTTPConnection(urlsplit(url).netloc, timeout=20)
    headers |= {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    headers |= {"Authorization": f"Bearer {bearer}"} if bearer else {}
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/list"})
    connection.request("POST", "/mcp", body, headers)
    with connection.getresponse() as response:
        return response.status


async def test_every_tool_works_over_stdio(brain):
    command, *arguments = serve(brain, "--by-folder")
    server = StdioServerParameters(
        command=command, args=arguments, env=dict(os.environ), cwd=os.environ["HOME"]
    )
    async with Client(stdio_client(server)) as client:
        tools = (await client.list_tools()).tools
        assert len(tools) == 13 and all(len(tool.description) > 50 for tool in tools)
        assert await call(client, "context", task="the kiln") == brain.prompt("shop", "the kiln")
        assert OLD in await call(client, "recall", query="kiln")
        assert "saved" in await call(client, "remember", text='["釉", 2]')
        new = brain.facts[1]
        assert (new.text, new.source) == ('["釉", 2]', "shop")
        await call(client, "correct", id=new.id, text="Glaze dries in 2 hours.")
        await call(client, "remove", id=brain.facts[0].id)
        assert texts(brain) == ["Glaze dries in 2 hours."]
        await call(client, "save_skill", name="pack", description="Pack a pot", body="1. Wrap.")
        await call(client, "patch_skill", name="pack", old="Wrap", new="Pad")
        assert await call(client, "list_skills") == "- pack (shop): Pack a pot"
        assert "1. Pad." in await call(client, "load_skill", name="pack")
        assert "4 MB" in await call(client, "recall", True, query="x" * (4 * 2**20 + 1))
    assert git(brain.root, "log", "-1", "--format=%an") == "shop\n"


async def test_no_tool_or_error_reveals_what_is_hidden(brain):
    hidden = next(fact for fact in brain.facts if fact.text == HIDDEN)
    async with Client(make_server(brain, lambda _: "shop")) as client:
        answers = [
            await call(client, "context", task="hedge an open position in Porto"),
            await call(client, "recall", query="store:USER"),
            await call(client, "recall", query="Porto"),
            await call(client, "list_skills", task="hedge"),
            await call(client, "remember", text="Lives in Lisbon."),
            await call(client, "correct", True, id=hidden.id, text="Moved."),
            await call(client, "remove", True, id=hidden.id),
            await call(client, "load_skill", True, name="hedge-positon"),
            await call(client, "patch_skill", True, name="hedge-positon", old="Do", new="Go"),
        ]
    assert not any("Porto" in answer or "hedge-position" in answer for answer in answers)


async def test_over_http_the_token_picks_the_harness_and_no_write_is_lost(brain):
    tokens = {name: token(brain, name) for name in ("shop", "default")}

    async def work(url, name):
        http = httpx2.AsyncClient(
            headers={"Authorization": f"Bearer {tokens[name]}"}, trust_env=False
        )
        async with http, Client(streamable_http_client(url, http_client=http)) as client:
            said = {
                "shop": ("Clay is heavy.", "Ink fades."),
                "default": ("Rain came.", "Owls hoot."),
            }
            await asyncio.gather(*(call(client, "remember", text=text) for text in said[name]))
            return await call(client, "recall", query="Porto")

    with serving(brain) as url:
        shop, default = await asyncio.gather(work(url, "shop"), work(url, "default"))
    assert HIDDEN in default and HIDDEN not in shop
    assert sorted(fact.source for fact in brain.facts[1:5]) == [
        "default",
        "default",
        "shop",
        "shop",
    ]


async def test_over_http_a_refusal_is_a_message_and_names_no_other_harness(brain):
    http = httpx2.AsyncClient(
        headers={"Authorization": f"Bearer {token(brain, 'shop')}"}, trust_env=False
    )
    with serving(brain) as url:
        async with http, Client(streamable_http_client(url, http_client=http)) as client:
            with pytest.raises(MCPError, match="4 MB"):
                await call(client, "remember", text="x" * (4 * 2**20 + 1))
            assert OLD in await call(client, "recall", query="kiln")
            (brain.root / "lucid.toml").write_text("[harnesses.affair]")
            refusal = await call(client, "recall", True, query="kiln")
            (brain.root / "lucid.toml").write_text(SETTINGS)
            token(brain, "shop", "--revoke")
            with pytest.raises(MCPError, match="lucid token"):
                await call(client, "recall", query="kiln")
    assert "no longer exists" in refusal and "affair" not in refusal


def test_every_http_request_needs_a_current_token_of_which_only_a_hash_is_kept(brain):
    refused = lucid(brain.root, "serve", "--http")
    assert refused.returncode == 1 and "lucid token" in refused.stderr
    first, other = token(brain, "shop"), token(brain, "default")
    with serving(brain, "--harness", "shop") as url:
        assert [status(url, t) for t in (first, None, "wrong", other)] == [200, 401, 401, 401]
        assert status(url, first, Origin="http://example.invalid") == 403
        assert status(url, first, **{"Content-Length": str(4 * 2**20 + 1)}) == 413
        second = token(brain, "shop")
        assert [status(url, t) for t in (first, second)] == [401, 200]
        token(brain, "shop", "--revoke")
        assert status(url, second) == 401
        busy = lucid(brain.root, "serve", "--http", "--port", urlsplit(url).port)
        assert busy.returncode == 1 and "cannot listen" in busy.stderr
    assert token(brain) == "default"
    kept = (brain.root / ".lucid/local/tokens.json").read_text()
    assert other not in kept and json.loads(kept)["default"] not in all_git_objects(brain.root)


def post(brain, bind, message, **headers):
    """Send one request to the server of that address, within this process."""
    headers |= {"Authorization": f"Bearer {token(brain, 'shop')}", "Accept": "application/json"}
    headers.setdefault("Host", "localhost")
    app = http_app(brain, bind, allowed=["Brain.example.com"])

    def send():
        with TestClient(app) as client:
            return client.post("/mcp", json={"jsonrpc": "2.0", "id": 1} | message, headers=headers)

    return send


@pytest.mark.parametrize(
    ("bind", "headers", "expected"),
    [
        ("127.0.0.1", {"Host": "localhost"}, 200),
        ("::1", {"Host": "[::1]:8765", "Origin": "http://localhost:3000"}, 200),
        ("127.0.0.1", {"Host": "brain.example.com", "Origin": "https://brain.example.com"}, 200),
        ("0.0.0.0", {"Host": "192.0.2.7:8765"}, 200),
        ("0.0.0.0", {"Host": "nas.local:8765"}, 200),
        ("0.0.0.0", {"Origin": "http://example.invalid"}, 403),
        ("127.0.0.2", {"Origin": "http://localhost.example.invalid"}, 403),
        ("127.0.0.1", {"Origin": "null"}, 403),
        ("0.0.0.0", {"Host": "example.invalid:8765"}, 421),
        ("127.0.0.2", {"Host": "example.invalid"}, 421),
    ],
)
def test_origin_and_host_are_checked_on_any_address(brain, bind, headers, expected):
    assert post(brain, bind, {"method": "tools/list"}, **headers)().status_code == expected


def test_broken_settings_are_not_described_over_http(brain):
    call = {"method": "tools/call", "params": {"name": "context", "arguments": {}}}
    send = post(brain, "127.0.0.1", call)
    (brain.root / "lucid.toml").write_text('[stores.DIARY]\n[harnesses.shop]\nreads = ["DIAR"]')
    answer = send().text
    assert "settings cannot be read" in answer and "DIAR" not in answer


async def test_only_tools_that_can_drop_text_are_marked_destructive(brain):
    async with Client(make_server(brain, lambda _: "shop")) as client:
        tools = (await client.list_tools()).tools
    harmless = {tool.name for tool in tools if tool.annotations.destructive_hint is False}
    dropping = {"correct", "remove", "save_skill", "patch_skill"}
    assert {tool.name for tool in tools} - harmless == dropping


@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_the_client_that_hermes_installs_works(brain, hermes_python, transport):
    def run(*arguments):
        command = [hermes_python, "-c", HERMES_CLIENT, *arguments]
        done = subprocess.run(command, capture_output=True, text=True, timeout=60)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    if transport == "stdio":
        tools, found, refused = run(*serve(brain, "--harness", "hermes"))
    else:
        bearer = token(brain, "hermes")
        with serving(brain) as url:
            tools, found, refused = run(url, bearer)
    assert (tools, OLD in found, refused) == (13, True, True)
    assert (brain.facts[1].text, brain.facts[1].source) == ("Glaze dries in 2 hours.", "hermes")


async def test_recall_gives_a_bullet_with_its_lead_in(tmp_path):
    brain = adopted(tmp_path, {"AGENTS.md": "Do not:\n\n- Squash commits\n"})
    async with Client(make_server(brain, lambda _: "default")) as client:
        assert "Do not: Squash commits" in await call(client, "recall", query="squash commits")
