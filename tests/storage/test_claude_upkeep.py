"""A Claude Code folder's descriptions, index and headers stay true to its facts."""

import pytest

from lucid.brain import Brain
from lucid.storage.formats.base import is_lossless
from lucid.storage.formats.claude import FORMAT
from lucid.write.policy import Intent
from tests.other_agents import adopted, fact_with, topic

INDEX = "- [Van](van.md) — the van\n"
BODY = "The van is washed on Monday. It is blue."


def folder(tmp_path, files):
    return adopted(
        tmp_path / "memory", {"MEMORY.md": INDEX, "van.md": topic("van", "user", BODY)} | files
    )


def read(brain, name="MEMORY.md"):
    return (brain.root / name).read_text()


def repairs(brain):
    return list(FORMAT.repairs(brain.snapshot().stores["MEMORY"]))


@pytest.mark.parametrize("description", ["Washed on Monday", ">\n  Washed\n  on Monday"])
@pytest.mark.parametrize(
    ("text", "mended"),
    [
        ("The van is washed on Sunday. It is blue.", '"Washed on Sunday"'),
        ("The van is never washed on Monday. It is blue.", '"Never washed on Monday"'),
        ("The van is washed on Monday. It is red, and not for hire.", None),
    ],
)
def test_a_description_stays_only_while_it_holds(tmp_path, description, text, mended):
    brain = folder(tmp_path, {"van.md": topic("van", "user", BODY, description)})
    brain.edits.edit(brain.facts[0], text)
    assert read(brain, "van.md") == topic("van", "user", text, mended or description)


@pytest.mark.parametrize(
    "row",
    [
        "- {} · {}\n",
        "- {}; {}\n",
        "| {} | {} |\n",
    ],
)
@pytest.mark.parametrize("bold", ["", "**"])
@pytest.mark.parametrize("gone", [0, 1])
def test_an_entry_on_a_shared_row_goes_with_its_hook(tmp_path, row, bold, gone):
    entries = [f"{bold}[Van](van.md){bold} — Monday wash", f"{bold}[Bike](bike.md){bold} — oil it"]
    brain = folder(tmp_path, {"MEMORY.md": row.format(*entries), "bike.md": "Oil the chain.\n"})
    brain.edits.remove([brain.facts[gone]])
    assert read(brain) == row[:2] + entries[1 - gone] + row.rpartition("}")[2]


def test_an_edit_mends_its_own_hook_on_a_shared_row(tmp_path):
    index = "- [Van](van.md) — Monday wash · [Bike](bike.md) — Monday oil\n"
    brain = folder(tmp_path, {"MEMORY.md": index, "bike.md": "Oil the chain.\n"})
    brain.edits.edit(brain.facts[0], "The van is washed on Sunday.")
    assert read(brain) == index.replace("Monday wash", "Sunday wash")


def test_a_new_line_is_not_filed_under_a_heading_that_retires_it(tmp_path):
    brain = folder(tmp_path, {"MEMORY.md": f"## Deprecated\n{INDEX}"})
    brain.add("Oil the chain")
    brain.add("Pump the tyres")
    assert read(brain).startswith(f"## Deprecated\n{INDEX}\n## Notes\n- [Oil")
    assert read(brain).count("## Notes") == 1


@pytest.mark.parametrize(
    "name", ["van (Sam's conflicted copy).md", "van 2.md", "van-LAPTOP.md", "MEMORY.bak.md"]
)
def test_a_copy_that_a_syncer_left_is_not_offered_to_the_index(tmp_path, name):
    assert not repairs(folder(tmp_path, {name: "The van was green.\n"}))


def test_a_header_that_is_not_yaml_is_named_and_mended_with_no_loss(tmp_path):
    brain = folder(tmp_path, {"van.md": topic("van", "user", BODY, "[draft: the van")})
    ((reason, change),) = repairs(brain)
    assert "van.md" in reason and is_lossless(change)
    brain.writer.write(change, Intent("repair"))
    assert read(brain, "van.md") == topic("van", "user", BODY, '"[draft: the van"')
    assert not repairs(brain)


def test_a_colon_in_a_description_and_a_link_to_a_note_to_come_are_no_faults(tmp_path):
    assert not repairs(folder(tmp_path, {"van.md": topic("van", "user", "See [[tyres]]", "a: b")}))


def test_dropping_a_dead_line_is_not_lossless(tmp_path):
    ((_, change),) = repairs(
        folder(tmp_path, {"MEMORY.md": INDEX + "- [A](a.md) — its last trace\n"})
    )
    assert not is_lossless(change)


def test_a_header_gives_its_fact_a_date_and_a_session_until_it_is_edited(tmp_path):
    stamps = "user\n  modified: 2026-04-05T10:00:00Z\n  originSessionId: abc-123"
    brain = folder(tmp_path, {"van.md": topic("van", stamps, BODY)})
    fact = fact_with(brain, "van")
    assert (fact.updated, fact.session, fact.context) == ("2026-04-05", "abc-123", ("Van",))
    brain.edits.edit(fact, "The van is sold.")
    assert Brain.open(brain.root).fact(fact.id).updated == "2027-01-02"
