"""No MCP reply is over the limit, and its pages add up to the whole."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mcp import Client

from lucid.servers.mcp_tools import make_server
from lucid.servers.pages import MAX_REPLY_CHARS, paginate
from tests.servers.test_mcp import call
from tests.support import write_skill

SETTINGS = '[stores.NOTES]\npath = "notes.md"\nload = "always"\n[harnesses.shop]\nreads = ["NOTES"]'
RULE = "Never touch a glaze in the heat."
FACTS = [
    f"Glaze {n} begins.\n\n- It needs {'slow and even heat, ' * 30}\n- Glaze {n} ends."
    for n in range(48)
]
LAST_LINE = re.compile(r'\n\[Page \d+ of \d+(?:: the end|\. .* cursor "(.*)")\.\]\Z')


@pytest.fixture
def brain(make_brain):
    brain = make_brain(settings=SETTINGS)
    (brain.root / "notes.md").write_text("\n§\n".join(FACTS))
    brain.add(RULE, "NOTES", kind="constraint")
    return brain


def cursor_of(reply):
    return LAST_LINE.search(reply)[1]


async def pages_after(client, reply):
    replies = [reply]
    while cursor := cursor_of(replies[-1]):
        replies.append(await call(client, "more", cursor=cursor))
    assert len(replies) > 1 and max(map(len, replies)) <= MAX_REPLY_CHARS
    return [LAST_LINE.sub("", reply) for reply in replies]


@given(st.lists(st.text("ab\n", max_size=30)), st.integers(1, 20))
def test_pages_are_bounded_and_cut_no_block_that_fits(blocks, size):
    pages = paginate(blocks, size)
    assert "".join(pages) == "".join(blocks) and max(map(len, pages)) <= size
    assert all(any(block in page for page in pages) for block in blocks if len(block) <= size)


@pytest.mark.parametrize("tool", ["context", "recall", "brief"])
async def test_pages_end_between_facts_and_rules_come_first(brain, tool):
    arguments = {"query": "glaze heat", "limit": 50} if tool == "recall" else {}
    async with Client(make_server(brain, lambda _: "shop")) as client:
        pages = await pages_after(client, await call(client, tool, **arguments))
    for page in pages:
        assert re.findall(r"Glaze (\d+) begins", page) == re.findall(r"Glaze (\d+) ends", page)
    assert RULE in pages[-1 if tool == "brief" else 0]


async def test_a_cursor_holds_while_memory_is_written(brain):
    whole = brain.prompt("shop")
    async with Client(make_server(brain, lambda _: "shop")) as client:
        first = await call(client, "context")
        await call(client, "remove", id=next(f.id for f in brain.facts if f.text == FACTS[0]))
        assert brain.prompt("shop") != whole
        assert "".join(await pages_after(client, first)) == whole
        assert "".join(await pages_after(client, first)) == whole


async def test_a_cursor_shows_nothing_removed_since_and_nothing_to_another_harness(brain):
    caller = ["shop"]
    async with Client(make_server(brain, lambda _: caller[-1])) as client:
        cursor = cursor_of(await call(client, "context"))
        number = int(re.search(r"Glaze (\d+)", await call(client, "more", cursor=cursor))[1])
        for wrong in ("", "nonsense", cursor + "0", cursor[:-1] + "0"):
            assert "unknown" in await call(client, "more", True, cursor=wrong)
        await call(client, "remove", id=next(f.id for f in brain.facts if f.text == FACTS[number]))
        assert "out of date" in await call(client, "more", True, cursor=cursor)
        caller.append("default")
        assert "unknown" in await call(client, "more", True, cursor=cursor)


async def test_a_long_skill_is_paged_and_an_error_is_cut(make_brain):
    brain = make_brain()
    write_skill(brain.root, "fire-kiln", body="釉" * 40_000)
    async with Client(make_server(brain, lambda _: "default")) as client:
        pages = await pages_after(client, await call(client, "load_skill", name="fire-kiln"))
        assert "".join(pages) == brain.agent().load_skill("fire-kiln").text
        assert len(await call(client, "load_skill", True, name="x " * 50_000)) < MAX_REPLY_CHARS
