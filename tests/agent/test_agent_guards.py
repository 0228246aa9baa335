"""An agent cannot get round review by way of a lead-in or a short text, and `known` is true."""

import pytest

from lucid import Brain
from tests.support import texts


@pytest.fixture
def notes(tmp_path):
    """Return a function that makes a brain whose own store is this Markdown."""

    def make(markdown):
        root = tmp_path / "notes"
        root.mkdir()
        (root / "NOTES.md").write_text(markdown)
        settings = '[stores.MEMORY]\npath = "NOTES.md"\nformat = "markdown"\n'
        (root / "lucid.toml").write_text(settings)
        return Brain.init(root)

    return make


def fact_of(brain, text):
    return next(fact for fact in brain.facts if fact.text == text)


@pytest.mark.parametrize("label", [{"kind": "constraint"}, {"pinned": True}])
@pytest.mark.parametrize(
    ("markdown", "old", "new"),
    [
        ("You must not:\n\n- Wipe the cache\n", "You must not:", "Every morning:"),
        ("You must not:\n\n- Skip tests\n- Wipe the cache\n", "You must not:", "All is well."),
        ("**Forbidden**\n\nOn the server:\n\n- Wipe the cache\n", "**Forbidden**", "**Welcome**"),
        ("The server is old.\n\n- Wipe the cache\n", "The server is old.", "Do not ever:"),
    ],
)
def test_a_change_to_what_introduces_a_protected_fact_waits(notes, label, markdown, old, new):
    brain = notes(markdown)
    brain.edits.label([fact_of(brain, "Wipe the cache")], **label)
    before = brain.prompt()
    assert brain.agent().correct(fact_of(brain, old).id, new).status == "waiting"
    assert brain.prompt() == before


def test_a_fact_under_a_lead_in_that_is_a_constraint_changes_only_through_review(notes):
    brain = notes("You must not:\n\n- Wipe the cache\n- Skip tests\n")
    brain.edits.label([fact_of(brain, "You must not:")], kind="constraint")
    rule = fact_of(brain, "Skip tests")
    assert brain.agent().correct(rule.id, "Run tests").status == "waiting"
    assert brain.agent().remove(rule.id).status == "waiting"


def test_a_lead_in_of_plain_facts_is_corrected_at_once(notes):
    brain = notes("## Tools\n\nOn Mondays:\n\n- Oil the lathe\n\n## Rules\n\n- Wear goggles\n")
    brain.edits.label([fact_of(brain, "Wear goggles")], kind="constraint")
    receipt = brain.agent().correct(fact_of(brain, "On Mondays:").id, "On Fridays:")
    assert receipt.status == "replaced"


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        ("Kiln rules\n  - vent first\n  - no pets\n  - log it", "The kiln is gas", "waiting"),
        (
            "Mira avoids gluten, eggs and soy; has asthma",
            "Mira now eats nearly anything",
            "waiting",
        ),
        ("Has a bike; rides daily", "Walks", "waiting"),
        ("Mira cannot eat gluten or eggs or soy or any kind of fish", "Mira is fine", "waiting"),
        ("米拉对鸡蛋、大豆过敏；有哮喘", "米拉很好", "waiting"),
        ("Mira avoids gluten, eggs and soy", "Mira avoids gluten and eggs", "replaced"),
        ("The kiln holds 1,200 tiles.", "It holds 900.", "replaced"),
    ],
)
def test_a_correction_that_drops_most_of_a_short_fact_waits(make_brain, old, new, status):
    brain = make_brain(MEMORY=[old])
    assert brain.agent().correct(brain.facts[0].id, new).status == status


def test_a_text_that_is_only_in_the_archive_is_saved_again(make_brain):
    brain = make_brain(MEMORY=["The kiln is gas."])
    brain.edits.move(brain.facts, "ARCHIVE")
    assert brain.agent().remember("The kiln is gas.").status == "saved"
    assert "The kiln is gas." in brain.prompt()
    assert brain.agent().remember("The kiln is gas.").status == "known"


@pytest.mark.parametrize("days", [("01", "01", "01"), ("01", "02", "03")])
def test_a_fact_that_is_said_again_names_its_rival_and_goes_first(make_brain, monkeypatch, days):
    early, late = (f"The label printer listens on port {port}." for port in (8100, 8200))
    brain = make_brain()
    receipts = []
    for day, text in zip(days, (early, late, early), strict=True):
        monkeypatch.setenv("LUCID_TODAY", f"2027-03-{day}")
        receipts.append(brain.agent().remember(text))
    assert (receipts[2].status, receipts[2].other) == ("known", receipts[1].id)
    assert brain.prompt().index(early) < brain.prompt().index(late)
    assert brain.agent().remember(early).rev is None
    brain.review.reject(*brain.review.waiting())
    assert not [key for key in brain.snapshot().marks if key.startswith("newer:")]


def test_a_repeat_that_needs_review_reorders_nothing(make_brain):
    brain = make_brain(MEMORY=["The workshop opens at 8:00"])
    brain.agent().remember("The workshop opens at 11:00")
    receipt = brain.agent().remember("The workshop opens at 8:00", review=True)
    assert receipt.other and receipt.rev is None


def test_the_same_words_under_a_heading_are_not_the_fact_without_it(notes):
    brain = notes("## Mira\n\n- Plays the oboe\n")
    assert brain.agent().remember("Plays the oboe", topic="Mira").status == "known"
    assert brain.agent().remember("Plays the oboe").status == "saved"
    assert brain.agent().remember("Plays the oboe").status == "known"
    assert texts(brain).count("Plays the oboe") == 2
