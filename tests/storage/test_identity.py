"""Which outside edits leave a fact its id and its labels, and which make a new fact."""

import random
from itertools import product

import pytest

from tests.support import write_store

OTHERS = ["Backups run at 02:00", "The wiki is on the second floor's server"]


def replaced(make_brain, old, new, at, **labels):
    """Return the fact before and after another program put `new` in the place of `old`."""
    brain = make_brain(MEMORY=[*OTHERS[:at], old, *OTHERS[at:]])
    brain.edits.label([brain.facts[at]], **labels)
    was = brain.facts[at]
    write_store(brain.root, "MEMORY", [*OTHERS[:at], new, *OTHERS[at:]])
    return was, brain.facts[at]


@pytest.mark.parametrize("at", [1, 2])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("User is in Oslo for a wedding", "User is afraid of wasps"),
        ("The user prefers window seats", "The user prefers tabs over spaces"),
        ("Ingrid Holm is in Oslo for a wedding", "Ingrid Holm cannot eat shellfish"),
        ("The build server is down until Friday", "The build server has 64 GB of memory"),
        ("Parcel is due (2027-01-01)", "Dog needs insulin (2027-01-01)"),
        ("Away at a fair until 9 June", "The lease ends on 9 June"),
        ("Ida's eye test is on Monday at 4pm", "Ida's piano lesson is on Monday at 4pm"),
        ("Lunch with Ingrid Holm", "Lent a ladder to Ingrid Holm"),
        ("Fall back on proxy.shop.org", "Invoices are at billing.shop.org"),
        ("Takes insulin every evening", "Takes the late ferry every evening"),
        ("ユーザーは京都に滞在しています", "ユーザーは犬を育てています"),
        ("Note: on holiday", "Note: takes warfarin"),
        ("用户下周在上海出差", "用户对花生过敏"),
        ("Der Nutzer ist gerade in Wien", "Der Nutzer verträgt keine Nüsse"),
    ],
)
def test_an_unrelated_fact_inherits_nothing(make_brain, old, new, at):
    was, now = replaced(make_brain, old, new, at, kind="project")
    assert now.id != was.id and now.kind == "fact"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Editor is vim", "Editor is helix"),
        ("Timezone: UTC", "Timezone: Europe/Oslo"),
        ("Prefers tea", "Prefers green tea"),
        ("Works on Saturdays", "Saturday is for work"),
        ("Pescetarain", "Pescetarian"),
        ("Never publish on Sundays", "No Sunday publishing"),
        ("Allergic to wasps", "Wasp allergy"),
        ("Reports go to the finance channel on Mondays", "Send the Monday report to finance"),
        ("每周一把销售报告发到财务群", "销售报告改为周二发送给财务群和经理"),
    ],
)
def test_a_rewording_keeps_its_id(make_brain, old, new):
    was, now = replaced(make_brain, old, new, 1, kind="project")
    assert (now.id, now.kind) == (was.id, "project")


def test_rewordings_are_evidence_for_those_between_them_but_not_for_a_stranger(make_brain):
    edits = {
        "Backups run at night on the attic server": "The attic server runs the backups",
        "Rides a Brompton": "Bike: Brompton",
        "Keeps bees": "Is afraid of heights",
        "Prefers terse replies": "Wants short replies",
        "Invoices go to the finance channel": "Send invoices to finance",
    }
    brain = make_brain(MEMORY=list(edits))
    ids = [fact.id for fact in brain.facts]
    write_store(brain.root, "MEMORY", list(edits.values()))
    kept = [fact.id == was for fact, was in zip(brain.facts, ids, strict=True)]
    assert kept == [True, True, False, True, True]


def test_a_shared_frame_passes_on_no_expiry(make_brain):
    _, now = replaced(make_brain, "Ingrid is away", "Ingrid is diabetic", 1, expires="2099-01-01")
    assert now.expires is None


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize(
    "wording", ["Service s{0} listens on port {1} now", "Port {1} is where we reach s{0}"]
)
def test_a_mass_rewording_loses_no_id(make_brain, wording, shuffled):
    numbers = list(range(700))
    brain = make_brain(MEMORY=[f"Service s{n} listens on port {9000 + n}" for n in numbers])
    ids = [fact.id for fact in brain.facts]
    if shuffled:
        random.Random(1).shuffle(numbers)
    write_store(brain.root, "MEMORY", [wording.format(n, 9000 + n) for n in numbers])
    assert [fact.id for fact in brain.facts] == [ids[n] for n in numbers]


@pytest.mark.parametrize("between", [[], OTHERS])
@pytest.mark.parametrize("expiring", [0, -1])
def test_deleting_one_of_two_identical_facts_leaves_the_other_its_labels(
    make_brain, between, expiring
):
    facts = ["Parks on level two", *between, "Parks on level two"]
    brain = make_brain(MEMORY=facts)
    brain.edits.label([brain.facts[expiring]], expires="2099-01-01")
    expected = list(brain.facts)
    del facts[expiring], expected[expiring]
    write_store(brain.root, "MEMORY", facts)
    assert brain.facts == expected


def test_a_mass_rewording_with_no_rare_word_follows_each_fact_past_a_removal(make_brain):
    things = list(product(("red", "blue", "grey", "pink"), ("box", "bag", "tin", "jar"), range(4)))
    brain = make_brain(MEMORY=["The {} {} is on shelf {}".format(*thing) for thing in things])
    ids = [fact.id for fact in brain.facts]
    write_store(brain.root, "MEMORY", ["Shelf {2} has the {0} {1}".format(*t) for t in things[9:]])
    assert [fact.id for fact in brain.facts] == ids[9:]
