"""An edit leaves a note's title, description and index line as their author wrote them."""

from dataclasses import replace

import pytest

from lucid.changes.display import as_text, lines_of, plain, under_labels
from lucid.changes.emphasis import at_issue
from lucid.changes.size import characters_freed
from lucid.model import FactEdit
from lucid.review.gate import Gate
from lucid.storage.formats.summaries import may_be_outdated, revised
from tests.other_agents import adopted, topic

LESSONS = (
    "## Skipped tasting\n\nOnly the baker signs off a batch. One went out before its tasting, "
    "and the whole tray came back from the market.\n\n"
    "## Bulk orders\n\nBulk orders close at 14:00. Later ones wait for the next day's bake.\n\n"
    "## Mill\n\nThe mill was not reachable in May. Check that every supplier is reachable."
)
HOOK = "skipped tasting / bulk orders close at 14:00 / mill not reachable"
INDEX = f"- [Only the baker signs off](lessons.md) — {HOOK}\n"
SHARED = INDEX.replace("\n", " · [Van](van.md) — the van\n")


def bakery(tmp_path, index=INDEX):
    files = {"MEMORY.md": index, "lessons.md": topic("lessons", "user", LESSONS, HOOK)}
    return adopted(tmp_path / "memory", files | {"van.md": "The van is blue.\n"})


def read(brain, name="MEMORY.md"):
    return (brain.root / name).read_text()


def proposing(brain, old, new):
    fact = brain.facts[0]
    return (FactEdit(fact, replace(fact, text=fact.text.replace(old, new))),)


@pytest.mark.parametrize(
    ("summary", "old", "new", "expected"),
    [
        ("on port 8080", "It is on port 8080.", "It is on port 9090.", "on port 9090"),
        ("oven 220", "The oven is at 220.", "The oven is at 240.", "oven 240"),
        ("in ~/a/b", "Logs go to ~/a/b daily.", "Logs go to ~/a/c daily.", "in ~/a/c"),
        ("Prefers tabs", "She prefers tabs here.", "She prefers spaces here.", "Prefers spaces"),
        (
            "rye over oat",
            "I like rye over oat a lot.",
            "I like oat over rye a lot.",
            "oat over rye",
        ),
        ("rest before baking", "Rest before baking.", "Rest after baking.", "rest after baking"),
        ("Bake on Friday", "Bake on Friday.", "Do not bake on Friday.", "Do not bake on Friday"),
        ("Never bake rye", "Never bake rye.", "Bake rye.", "Bake rye"),
        ("never bake rye", "Never bake rye.", "Always bake rye.", "always bake rye"),
        ("烤箱温度 220", "烤箱温度是 220 度。", "烤箱温度是 240 度。", "烤箱温度 240"),
        ("rye; never oat", "Bake rye. Never use oat.", "Bake rye.", "rye"),
        ("oat / rye / spelt", "Oat. Rye. Spelt.", "Rye. Spelt.", "rye / spelt"),
    ],
)
def test_a_summary_takes_the_correction_and_nothing_else(summary, old, new, expected):
    assert revised(summary, old, new) == expected


@pytest.mark.parametrize(
    ("summary", "old", "new", "is_doubted"),
    [
        ("3 lessons", "Knead 3 times.", "Knead 5 times.", True),
        ("shop at 80", "Shop at 80. Van at 80 too.", "Shop at 80. Van at 90 too.", None),
        ("Bake on Friday", "Bake on Friday.", "Never forget to bake on Friday.", True),
        ("Bake on Friday", "We bake on Friday.", "We never bake except on Friday.", True),
        ("no Friday bakes", "Never bake on Friday.", "Bake on Friday.", True),
        ("Flour on Monday", "Flour comes Monday.", "Flour comes Friday, not Monday.", True),
        ("oven 220", "The oven is hot. Set it to 220.", "The oven is hot.", True),
        ("The lead commits", "The lead commits.", "The lead may commit.", None),
        ("Hygiene / Rye", "## Hygiene\nWash hands.\nBake rye.", "Wash hands.\nBake rye.", True),
        ("Rye on Monday", "Rye on Monday. Pay in cash.", "Rye on Monday. Pay by card.", False),
    ],
)
def test_a_summary_stays_where_the_edit_does_not_show_a_correction(summary, old, new, is_doubted):
    assert revised(summary, old, new) == summary
    assert is_doubted in (None, may_be_outdated(summary, old, new))


@pytest.mark.parametrize(
    ("sentence", "is_doubted"),
    [
        (" Check that every supplier is reachable.", False),
        ("Only the baker signs off a batch. ", True),
    ],
)
def test_dropping_a_sentence_leaves_the_line_and_the_header(tmp_path, sentence, is_doubted):
    brain, text = bakery(tmp_path), LESSONS.replace(sentence, "")
    preview = as_text(proposing(brain, sentence, ""), proposed=True)
    notes = " ".join(brain.edits.edit(brain.facts[0], text).notes)
    assert read(brain) == INDEX
    assert read(brain, "lessons.md") == topic("lessons", "user", text, HOOK)
    assert ("may be out of date" in notes) == ("may be out of date" in preview) == is_doubted


@pytest.mark.parametrize("index", [INDEX, SHARED])
def test_a_changed_line_is_foreseen_counted_told_and_undone(tmp_path, index):
    brain = bakery(tmp_path, index)
    change = proposing(brain, "14:00", "9:30")
    line = f"[Only the baker signs off](lessons.md) — {HOOK.replace('14:00', '9:30')}"
    assert f"+ index line: {line}" in as_text(change, proposed=True)
    assert characters_freed(change, brain.snapshot()) == 1
    outcome = brain.edits.edit(brain.facts[0], change[0].after.text)
    assert read(brain) == index.replace("14:00", "9:30")
    assert any(f"index line of lessons.md is now “{line}”" in note for note in outcome.notes)
    assert f"+ index line: {line}" in as_text(outcome.change)
    brain.history.undo()
    assert read(brain) == index


def test_an_outside_edit_is_not_shown_with_a_line_that_it_never_changed(tmp_path):
    brain = bakery(tmp_path)
    (brain.root / "lessons.md").write_text(
        topic("lessons", "user", LESSONS.replace("14:00", "9:30"), HOOK)
    )
    shown = as_text(brain.status().uncommitted)
    assert "9:30" in shown and "index line" not in shown


def test_only_the_index_counts_as_freed(tmp_path):
    brain = bakery(tmp_path)
    assert characters_freed(proposing(brain, " in May", ""), brain.snapshot()) == 0
    assert characters_freed((FactEdit(brain.facts[0], None),), brain.snapshot()) == len(INDEX)


def test_a_line_that_lucid_made_follows_its_fact(tmp_path):
    brain = bakery(tmp_path)
    brain.add("Oil the chain")
    brain.edits.edit(next(f for f in brain.facts if "Oil" in f.text), "Wax the saddle")
    assert "- [Wax the saddle](oil-the-chain.md) — Wax the saddle\n" in read(brain)


def test_a_credential_leaves_the_summary_with_the_text():
    key = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    assert revised(f"till key {key}", f"The till key is {key}.", "Ask for it.") == "till key …"


def test_a_diff_names_the_notes_file_and_marks_what_goes_without_colour(tmp_path):
    brain = bakery(tmp_path)
    change = proposing(brain, " Later ones wait for the next day's bake.", "")
    lines = list(at_issue(under_labels(lines_of(change, proposed=True), brain.snapshot()), ()))
    assert {line.place for line in lines} == {"lessons.md"}
    assert "[-Later ones wait for the next day's bake.-]" in plain(lines[0])


def test_the_loss_check_names_what_only_the_index_line_loses(tmp_path):
    files = {
        "MEMORY.md": "- [Oven](oven.md) — warm it first; never use steam\n",
        "oven.md": "Warm the oven first. Never use steam.\n",
        "rye.md": "Never use steam.\n",
    }
    brain = adopted(tmp_path / "memory", files)
    change = proposing(brain, " Never use steam.", "")
    loss = Gate(brain.snapshot(), brain.settings, "2027-01-02").loss(change, brain.facts)
    assert any("steam" in term for term in loss.terms)
    assert characters_freed(change, brain.snapshot()) == len("; never use steam")
