"""The other memories on the machine: listing, comparing and fixing them."""

import json

import pytest

from lucid import Brain, LucidError
from tests.projects import make_project
from tests.support import lucid, store_path, texts, write_store

SHARED, PORT = "Invoices go out on the first of the month.", "The kiln log is served on port 8080."
PRIVATE = "The side door's bolt has been broken since spring."


def profile(home, name, *facts):
    folder = home / ".hermes/profiles" / name
    write_store(folder, "MEMORY", list(facts))
    (folder / "config.yaml").write_text("{}")
    return folder


def contents(*folders):
    files = (file for folder in folders for file in folder.rglob("*"))
    return {file: file.is_file() and file.read_bytes() for file in files}


@pytest.fixture
def studio(own_machine):
    profile(own_machine, "shop", SHARED, PORT.replace("8080", "9090"), "Prices include tax.")
    return Brain.open(profile(own_machine, "studio", SHARED, PORT))


def test_looking_writes_nothing_in_them_and_a_broken_one_gives_its_cause(studio, own_machine):
    shop = Brain.init(studio.root.with_name("shop"))
    write_store(shop.root, "MEMORY", [SHARED, "Gift wrapping is free."])
    (profile(own_machine, "broken", SHARED) / "lucid.toml").write_text("[stores")
    project = Brain.open(make_project(own_machine / "site", {"AGENTS.md": f"- {PORT}\n"}))
    project.start()
    before = contents(own_machine / ".hermes", own_machine / "site", project.root)

    glances = {each.memory.folder.name: each for each in studio.memories.glances()}
    assert list(studio.memories.compare().unread) == [glances["broken"].memory]

    assert contents(own_machine / ".hermes", own_machine / "site", project.root) == before
    assert "lucid.toml" in glances["broken"].problem
    assert glances["shop"].lost and "1 learned" in glances["shop"].news
    assert (glances["shop"].fill, glances["site"].facts) == (3, 1)


def test_a_comparison_has_the_shared_the_differing_and_the_rest(studio):
    comparison = studio.memories.compare()
    assert [[each.fact.text for each in group] for group in comparison.shared] == [[SHARED] * 2]
    ((one, other),) = comparison.differing
    assert (one[0].fact.text, other[0].fact.text) == (PORT, PORT.replace("8080", "9090"))
    assert [(h.memory.folder.name, h.fact.text) for h in comparison.only] == [
        ("shop", "Prices include tax.")
    ]


def test_a_fix_is_shown_first_and_is_one_commit_in_each_that_can_be_undone(studio):
    command = ("memories", "edit", studio.facts[0].id, "Invoices go out on Fridays.")
    refused = lucid(studio.root, *command)
    assert refused.returncode == 1 and "in Hermes profile shop, MEMORY" in refused.stderr
    assert texts(studio)[0] == SHARED

    results = json.loads(lucid(studio.root, *command, "--yes", "--json").stdout)
    shop = Brain.open(studio.root.with_name("shop"))
    assert [each["rev"] for each in results] == [b.history.log(1)[0].rev for b in (studio, shop)]
    assert texts(shop)[0] == "Invoices go out on Fridays."
    shop.history.undo()
    assert (texts(studio)[0], texts(shop)[0]) == ("Invoices go out on Fridays.", SHARED)


def test_a_copy_that_changed_since_it_was_shown_is_left_and_the_rest_go_on(studio):
    copies, shop = studio.memories.holders(studio.facts[0]), studio.root.with_name("shop")
    write_store(shop, "MEMORY", [f"{SHARED} Not in August."])
    here, there = studio.memories.fix(copies, None)
    assert here.outcome.rev and texts(studio) == [PORT]
    assert "has changed" in there.problem and "August" in store_path(shop).read_text()


def test_the_same_words_under_another_heading_are_another_fact(own_machine):
    for name, heading in (("one", "Do"), ("two", "Never")):
        rules = f"# Rules\n\n## {heading}\n\n- Squash commits\n"
        brain = Brain.open(make_project(own_machine / name, {"AGENTS.md": rules}))
        brain.start()
    assert [each.memory.folder.name for each in brain.memories.holders(brain.facts[0])] == ["two"]


def test_private_facts_never_cross(own_machine, make_brain):
    brain = make_brain(MEMORY=[SHARED])
    private = brain.add(PRIVATE, "PRIVATE")
    shop = profile(own_machine, "shop", SHARED, PORT)
    assert PRIVATE not in repr(brain.memories.compare(["shop"]))
    with pytest.raises(LucidError, match="private"):
        brain.memories.holders(private)
    only_there = brain.memories.holders(Brain.open(shop).facts[1])
    with pytest.raises(LucidError, match="private fact"):
        brain.memories.fix(only_there, f"Note: {PRIVATE}")
    assert PRIVATE not in store_path(shop).read_text()
