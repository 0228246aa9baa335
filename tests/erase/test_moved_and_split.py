"""An erasure follows a skill that moved and a fact that was split off, or names what stays."""

import pytest

from tests.other_agents import adopted
from tests.support import lucid, texts, write_skill, write_store
from tests.sync.machines import FACTS, id_of, sync_all, traces

BODY = "Steps for the Harrowgate claim"
COMPOUND = "Keeps two hens; owes Harrowgate 900 pounds"


@pytest.mark.parametrize("named", ["skills/claim", "skills/.archive/claim"])
def test_an_archived_skill_is_erased_by_either_path(make_brain, named):
    brain = make_brain(MEMORY=FACTS)
    write_skill(brain.root, "claim", body=BODY)
    other = write_skill(brain.root, "other", body="Unrelated")
    brain.history.commit()
    assert lucid(brain.root, "skills", "archive", "claim").returncode == 0
    brain.eraser.forget(named)
    assert not traces(brain.root, "Harrowgate") and other.exists()


@pytest.mark.parametrize("committed", [False, True])
@pytest.mark.parametrize("place", ["skills/law/claim", "skills/law/renamed"])
def test_one_file_is_followed_when_its_skill_is_moved_by_hand(make_brain, place, committed):
    brain = make_brain(MEMORY=FACTS)
    folder = write_skill(brain.root, "claim").parent
    (folder / "notes.md").write_text(BODY)
    brain.history.commit()
    (brain.root / "skills/law").mkdir()
    folder.rename(brain.root / place)
    if committed:
        brain.history.commit()
    brain.eraser.forget(f"{place}/notes.md")
    assert not traces(brain.root, "Harrowgate") and (brain.root / place / "SKILL.md").exists()


def test_a_place_that_another_skill_has_taken_is_named_and_stays(make_brain):
    brain = make_brain(MEMORY=FACTS)
    write_skill(brain.root, "claim", body=BODY)
    brain.history.commit()
    assert lucid(brain.root, "skills", "archive", "claim").returncode == 0
    successor = write_skill(brain.root, "claim", body="Another matter")
    brain.history.commit()
    outcome = brain.eraser.forget("skills/.archive/claim")
    assert successor.exists() and "`lucid forget skills/claim`" in " ".join(outcome.notes)


@pytest.mark.parametrize(
    "part", ["Owes Harrowgate 900 pounds", "Has a debt of £900 with Harrowgate"]
)
def test_the_text_that_a_fact_was_split_from_goes_on_every_machine(pair, part):
    laptop, nas = pair(MEMORY=[*FACTS, COMPOUND])
    split = lucid(laptop.root, "split", id_of(laptop, COMPOUND), "Keeps two hens", part)
    assert split.returncode == 0
    sync_all(laptop, nas)
    laptop.eraser.forget(id_of(laptop, part))
    laptop.remote.sync(confirmed=True)
    nas.remote.sync()
    for brain in (laptop, nas):
        assert not traces(brain.root, "Harrowgate", COMPOUND)
        assert texts(brain) == [*FACTS, "Keeps two hens"]


@pytest.mark.parametrize("committed", [False, True])
def test_a_split_by_hand_is_followed_too(make_brain, committed):
    brain = make_brain(MEMORY=[COMPOUND, "Likes tea"])
    write_store(brain.root, "MEMORY", ["Keeps two hens", "Owes Harrowgate 900 pounds"])
    if committed:
        brain.history.commit()
    brain.eraser.forget(id_of(brain, "Owes Harrowgate 900 pounds"))
    assert not traces(brain.root, "Harrowgate") and traces(brain.root, "Likes tea")
    assert texts(brain) == ["Keeps two hens"]


def test_other_capitals_and_file_names_are_named(make_brain):
    brain = make_brain(MEMORY=["Meets Harrowgate on Monday", "The folder is marked HARROWGATE"])
    write_skill(brain.root, "harrowgate")
    brain.history.commit()
    notes = " ".join(brain.eraser.forget_text("Harrowgate").notes)
    assert "--text HARROWGATE`" in notes and "name of skills/harrowgate/SKILL.md" in notes


def test_a_link_to_an_erased_topic_file_is_named(tmp_path):
    header = "---\nname: {0}\ndescription: {0}\ntype: project\n---\n\n"
    files = {
        "MEMORY.md": "- [Claim](harrowgate_claim.md)\n- [Diary](diary.md)\n",
        "harrowgate_claim.md": header.format("Claim") + "The hearing is in May.\n",
        "diary.md": header.format("Diary") + "Keep May free. See [[harrowgate_claim]].\n",
    }
    brain = adopted(tmp_path / "memory", files)
    outcome = brain.eraser.forget(id_of(brain, "The hearing is in May."))
    assert "--text harrowgate_claim`" in " ".join(outcome.notes)
