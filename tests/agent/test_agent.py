import json

import pytest

from lucid.model import LucidError
from lucid.search.usage import Usage
from tests.support import CREDENTIAL, SECRET_FACT, write_skill

SETTINGS = '[harnesses.shop]\nskills = ["shop"]\n[harnesses.careful]\nwrites = "review"'
OLD = "The kiln was rewired in March."


@pytest.fixture
def brain(make_brain):
    brain = make_brain(MEMORY=["Likes tea."], ARCHIVE=[OLD], settings=SETTINGS)
    write_skill(brain.root, "shop/refund-order", "Refund a customer's order", "1. Find the order.")
    write_skill(brain.root, "trading/hedge-position", "Hedge an open position")
    return brain


def test_hits_count_as_references_and_previews_do_not(brain):
    usage, task = Usage(brain.root), "refund an order for the rewired kiln"
    preview = brain.prompt("shop", task)
    brain.search("kiln", harness="shop")
    brain.agent("shop").list_skills(task)
    assert not usage.referenced() and not usage.skills()
    assert brain.agent("shop").context(task).text == preview
    assert [brain.fact(fact_id).text for fact_id in usage.referenced()] == [OLD]
    assert usage.skills()["refund-order"].uses == 1
    (hit,) = brain.agent().recall("tea")
    assert hit.id in usage.referenced()


def test_hermes_gets_rules_and_recall_but_not_what_it_loads_itself(make_brain):
    brain = make_brain(MEMORY=["Likes tea."], ARCHIVE=[OLD], settings="hermes = true")
    brain.add("Never email customers.", kind="constraint")
    text = brain.agent("hermes").context("when was the kiln rewired").text
    assert text.startswith("# Constraints") and OLD in text and "Likes tea." not in text


def test_skills_load_by_task_by_name_and_by_index_within_the_categories(brain):
    agent = brain.agent("shop")
    assert [skill.name for skill in agent.list_skills()] == ["refund-order"]
    assert [skill.name for skill in agent.list_skills("refund this order")] == ["refund-order"]
    assert not agent.list_skills("hedge my open position")
    assert "1. Find the order." in agent.load_skill("refund-order").text
    with pytest.raises(LucidError) as error:
        agent.load_skill("hedge-positio")
    assert "hedge-position" not in str(error.value)


def test_no_name_or_link_reaches_outside_a_skill(brain, tmp_path):
    agent, folder = brain.agent("shop"), brain.root / "skills/shop/refund-order"
    outside = write_skill(tmp_path / "elsewhere", "linked")
    (folder / "notes.md").write_text(f"Ask first. {SECRET_FACT}")
    (folder / "link.md").symlink_to(outside)
    (folder.parent / "linked").symlink_to(outside.parent)
    assert agent.load_skill("refund-order").files == ("notes.md",)
    notes = agent.load_skill("refund-order", "notes.md").text
    assert notes.startswith("Ask first.") and CREDENTIAL not in notes
    for file in ("link.md", "../../trading/hedge-position/SKILL.md", str(outside)):
        with pytest.raises(LucidError, match="has no file"):
            agent.load_skill("refund-order", file)
    for name in ("linked", "../trading/hedge-position"):
        with pytest.raises(LucidError):
            agent.load_skill(name)
    for harness in ("shop", "careful"):
        for name, category in [("../up", ""), ("new", "shop/../.."), ("new", "shop/linked")]:
            with pytest.raises(LucidError):
                brain.agent(harness).save_skill(name, "Does a thing", "1. Do it.", category)
    assert list(outside.parent.iterdir()) == [outside] and not brain.review.waiting()


def test_a_new_skill_lands_in_the_harness_s_own_category(brain):
    agent = brain.agent("shop")
    assert agent.save_skill("pack-gift", "Wrap: a gift", "1. Wrap it.").rev
    assert brain.shelf.find("pack-gift")[1:4] == (
        "shop",
        "skills/shop/pack-gift/SKILL.md",
        "Wrap: a gift",
    )
    with pytest.raises(LucidError, match="own categories"):
        agent.save_skill("short-sell", "Sell short", "1. Borrow.", "trading")
    with pytest.raises(LucidError, match="2 MB"):
        agent.save_skill("huge", "Too much", "step " * 500_000)


def test_saving_and_patching_keep_the_rest_of_the_header(brain):
    path, agent = brain.root / "skills/shop/refund-order/SKILL.md", brain.agent("shop")
    header = (
        "---\nname: refund-order\ndescription: >\n  Refund an\n  order\ntags: [a,  b] # mine\n---\n"
    )
    path.write_bytes(f"{header}\n1. Find it.\n2. Pay it.\n".replace("\n", "\r\n").encode())
    agent.patch_skill("refund-order", "it.\n2. Pay", "it.\n2. Repay")
    assert path.read_text() == f"{header}\n1. Find it.\n2. Repay it.\n"
    agent.save_skill("refund-order", "Give money back", "1. Ask.")
    kept = header.replace(">\n  Refund an\n  order", "Give money back")
    assert path.read_bytes() == f"{kept}\n1. Ask.\n".replace("\n", "\r\n").encode()
    assert agent.save_skill("refund-order", "Give money back", "1. Ask.").status == "known"
    for old, new, cause in [("zz", "", "not there"), ("e", "", "times"), ("[a, ", "[[", "break")]:
        with pytest.raises(LucidError, match=cause):
            agent.patch_skill("refund-order", old, new)


@pytest.mark.parametrize("harness", ["careful", "shop"])
def test_a_skill_waits_where_writes_do_or_it_is_pinned(brain, harness):
    pinned = {"refund-order": {"pinned": harness == "shop"}}
    (brain.root / "skills/.usage.json").write_text(json.dumps(pinned))
    agent = brain.agent(harness)
    assert agent.patch_skill("refund-order", "Find", "Open").status == "waiting"
    assert "Find" in agent.load_skill("refund-order").text
    brain.review.accept(*brain.review.waiting())
    assert "Open" in agent.load_skill("refund-order").text
