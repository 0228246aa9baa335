"""An agent tidies by proposing, over MCP, and sees and stores only what it may."""

import json

import pytest
from mcp import Client

from lucid.agent.policy import Refusal
from lucid.servers.mcp_tools import make_server
from tests.servers.test_mcp import call
from tests.support import CREDENTIAL, SECRET_FACT, all_git_objects, git, lucid, texts

SETTINGS = """
[harnesses.shop]
reads = ["MEMORY", "ARCHIVE"]
[harnesses.nurse]
reads = ["MEMORY", "PRIVATE"]
[harnesses.kiosk]
reads = ["MEMORY"]
writes = "none"
"""
WORDY = "Please do note that the kiln is always fired at 1240 C on Fridays."
SHORT = "The kiln is always fired at 1240 C on Fridays."
OTHER, HIDDEN = "Clay comes from Redhill.", "Lives in Porto, above the bakery."


@pytest.fixture
def brain(make_brain):
    return make_brain(MEMORY=[WORDY, OTHER], USER=[HIDDEN], settings=SETTINGS)


def id_of(brain, text):
    return next(fact.id for fact in brain.facts if fact.text == text)


def plan(*proposals):
    return json.dumps({"proposals": proposals})


def rewrite(fact_id, text, why="Shorter."):
    edits = [{"id": fact_id, "text": text}]
    return {"kind": "rewrite", "why": why, "facts": [fact_id], "edits": edits}


def finding(kind, *ids, why="", edits=()):
    return {"kind": kind, "why": why, "facts": ids, "edits": edits}


@pytest.mark.parametrize("form", [str, json.loads])
async def test_a_plan_waits_in_review_and_changes_no_fact(brain, form):
    wordy = id_of(brain, WORDY)
    sent = plan(rewrite(wordy, SHORT), rewrite(wordy, "The kiln is fired at 1300 C."))
    async with Client(make_server(brain, lambda _: "shop")) as client:
        brief = await call(client, "brief", target=50)
        assert wordy in brief and "needs room" in brief
        told = await call(client, "propose", plan=form(sent))
        listed = await call(client, "list_proposals")
        assert "cannot be read" in await call(client, "propose", True, plan="Done!")
    (proposal,) = brain.review.waiting()
    assert told.startswith("1 of 2 proposals") and f"1. waiting [{proposal.id}]" in told
    assert "2. refused" in told and "1300" in told
    assert f"rewrite [{proposal.id}], yours" in listed and wordy in listed
    assert (proposal.source, proposal.sure, texts(brain)) == ("shop", False, [WORDY, OTHER])
    assert git(brain.root, "log", "-1", "--format=%an") == "shop\n"
    brain.review.accept(proposal, 0)
    assert texts(brain) == [SHORT, OTHER]


def test_a_harness_that_only_reads_cannot_submit(brain):
    with pytest.raises(Refusal, match="only read"):
        brain.agent("kiosk").propose(plan(rewrite(id_of(brain, WORDY), SHORT)))
    assert not brain.review.waiting()


async def test_nothing_closed_to_the_harness_is_shown_or_can_be_named(make_brain):
    brain = make_brain(MEMORY=[WORDY, OTHER], USER=[HIDDEN], settings=SETTINGS)
    with (brain.root / brain.settings.stores["MEMORY"].path).open("a") as store:
        store.write(f"\n§\n{SECRET_FACT}")
    wordy, other, hidden = (id_of(brain, text) for text in (WORDY, OTHER, HIDDEN))
    theirs = [finding("contradiction", wordy, hidden), finding("stale", other, why=HIDDEN)]
    assert all(each.status == "waiting" for each in brain.review.propose(plan(*theirs)))
    moved = finding("stale", other, edits=[{"id": other, "store": "USER"}])
    async with Client(make_server(brain, lambda _: "shop")) as client:
        shown = await call(client, "brief") + await call(client, "list_proposals")
        closed = await call(client, "propose", plan=plan(finding("stale", hidden)))
        absent = await call(client, "propose", plan=plan(finding("stale", "0" * 12)))
        assert "must be one of MEMORY, ARCHIVE" in await call(client, "propose", plan=plan(moved))
    assert "stale [" in shown and "contradiction [" not in shown
    assert not any(word in shown for word in ("Porto", hidden, CREDENTIAL))
    assert closed.replace(hidden, "0" * 12) == absent


def test_a_harness_that_gets_private_facts_stores_none_of_its_own_words(brain):
    assert lucid(brain.root, "add", "Takes lithium daily.", "--store", "PRIVATE").returncode == 0
    wordy, other = id_of(brain, WORDY), id_of(brain, OTHER)
    agent = brain.agent("nurse")
    assert "lithium" in agent.context().text and "lithium" not in agent.brief()
    assert "writes no `text`" in agent.brief()
    told = brain.agent("nurse").propose(
        plan(
            rewrite(wordy, f"{SHORT} Takes lithium."),
            finding("stale", other, edits=[{"text": "takes lithium"}]),
            finding("stale", other, why="They take lithium."),
        )
    )
    assert [each.status for each in told] == ["refused", "refused", "waiting"]
    assert "lithium" not in all_git_objects(brain.root)
    assert brain.agent("shop").propose(plan(rewrite(wordy, SHORT)))[0].status == "waiting"


async def test_a_server_offers_only_the_tools_that_are_named(brain):
    async with Client(make_server(brain, lambda _: "shop", ["recall"])) as client:
        assert [tool.name for tool in (await client.list_tools()).tools] == ["recall", "more"]
        await call(client, "remember", True, text="Glaze dries in 2 hours.")
    assert "unknown tool" in lucid(brain.root, "serve", "--tools", "recall,recal").stderr
