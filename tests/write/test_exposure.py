"""Private text reaches a plain store only once the person has agreed."""

from dataclasses import replace

import pytest

from lucid import LucidError
from lucid.model import Author, Blob, Choice, Fact, FactEdit, FileEdit, Proposal
from lucid.storage.keys import key_path
from lucid.write.policy import Intent
from lucid.write.validation import ConsentError
from tests.support import all_git_objects, lucid, texts
from tests.tui.person import at_the_workbench

PRIVATE = "Takes warfarin every evening; the clinic is in Dover"
NARROW = '[harnesses.bot]\nreads = ["MEMORY", "ARCHIVE"]\n'


@pytest.fixture
def brain(make_brain):
    brain = make_brain(MEMORY=["Tea is taken black"], USER=["Lives by the sea"], settings=NARROW)
    brain.edits.add(PRIVATE, "PRIVATE")
    return brain


def private_fact(brain):
    return next(fact for fact in brain.facts if fact.store == "PRIVATE")


def accepting(brain, *change, confirmed):
    proposal = Proposal("p", "merge", False, "", "", (), (Choice("Do it", change),))
    return brain.review.accept(proposal, 0, confirmed=confirmed)


WAYS_OUT = {
    "move": lambda b, private, plain, **ok: b.edits.move([private], "ARCHIVE", **ok),
    "place": lambda b, private, plain, **ok: b.edits.place([private], plain, **ok),
    "add": lambda b, private, plain, **ok: b.edits.add(PRIVATE.upper() + ".", **ok),
    "edit": lambda b, private, plain, **ok: b.edits.edit(plain, f"Tea. {PRIVATE}", **ok),
    "merge": lambda b, private, plain, **ok: accepting(
        b, FactEdit(plain, replace(plain, text="Tea, then warfarin")), FactEdit(private, None), **ok
    ),
    "split": lambda b, private, plain, **ok: accepting(
        b,
        FactEdit(private, replace(private, text="The clinic is in Dover")),
        FactEdit(None, Fact("", "USER", "Takes warfarin")),
        **ok,
    ),
    "skill": lambda b, private, plain, **ok: accepting(
        b, FileEdit("skills/pills/SKILL.md", None, Blob.of(f"1. {PRIVATE}\n".encode())), **ok
    ),
}


@pytest.mark.parametrize("way", WAYS_OUT)
def test_each_way_out_needs_consent(brain, way):
    facts = private_fact(brain), brain.facts[0]
    with pytest.raises(ConsentError, match="in the clear"):
        WAYS_OUT[way](brain, *facts, confirmed=False)
    assert "warfarin" not in all_git_objects(brain.root).lower()
    WAYS_OUT[way](brain, *facts, confirmed=True)
    assert "warfarin" in all_git_objects(brain.root).lower()


def test_an_agent_cannot_consent_and_learns_nothing_by_guessing(brain):
    fact, intent = private_fact(brain), Intent("add", Author("bot", agent=True), confirmed=True)
    with pytest.raises(LucidError, match="only the person"):
        brain.writer.write((FactEdit(fact, replace(fact, store="MEMORY")),), intent)
    assert brain.writer.write((FactEdit(None, Fact("", "MEMORY", PRIVATE)),), intent).rev


def test_the_command_line_needs_yes(brain):
    moving = ("move", private_fact(brain).id, "--store", "MEMORY")
    refused = lucid(brain.root, *moving)
    assert refused.returncode == 1 and "--yes" in refused.stderr
    assert "no longer encrypted" in lucid(brain.root, *moving, "--yes").stderr


def test_undoing_a_move_into_private_gives_back_what_git_had(brain):
    brain.edits.move(brain.facts[0], "PRIVATE")
    outcome = brain.history.undo()
    assert texts(brain) == ["Tea is taken black"] and "no longer encrypted" in outcome.notes[0]


def test_a_forced_revert_does_not_let_a_later_private_wording_out(brain):
    moved = brain.edits.move(brain.facts[0], "PRIVATE")
    brain.edits.edit(brain.facts[-1], "Tea is taken with digoxin")
    brain.history.revert(moved.rev, force=True)
    assert texts(brain) == ["Tea is taken black"]
    assert "digoxin" not in all_git_objects(brain.root)


def test_a_move_names_the_harnesses_that_newly_read_it(brain):
    assert "now shown to bot" in " ".join(brain.edits.move(brain.facts[1], "MEMORY").notes)
    assert not brain.edits.move(brain.facts[0], "USER").notes


@pytest.mark.parametrize(("words", "warning"), [("warfarin", "in the clear"), ("sea", "bot")])
async def test_the_archive_key_asks_first(brain, words, warning):
    async with at_the_workbench(brain) as person:
        await person.press("/", *words, "enter", "A")
        assert warning in person.screen and not texts(brain, "ARCHIVE")
        await person.press("y")
        assert words in texts(brain, "ARCHIVE")[0]


async def test_the_editor_asks_before_it_saves_a_copy(brain):
    async with at_the_workbench(brain) as person:
        await person.type("n" + PRIVATE, "enter")
        assert "This is private" in person.screen and PRIVATE not in texts(brain)
        await person.press("y")
        assert PRIVATE in texts(brain)


def test_one_id_or_fact_stands_for_a_list_of_one(brain):
    first, second = brain.facts[:2]
    brain.edits.remove(first.id)
    brain.edits.remove(second)
    assert [fact.text for fact in brain.facts] == [PRIVATE]


def test_an_identity_of_another_kind_does_not_lock_the_store(brain):
    key_path().write_text("# made with -pq\nAGE-SECRET-KEY-PQ-1QQQQ\n" + key_path().read_text())
    assert PRIVATE in lucid(brain.root, "list").stdout
    key_path().write_text("AGE-SECRET-KEY-PQ-1QQQQ\n")
    assert "that Lucid can use" in lucid(brain.root, "list").stderr


def test_a_private_text_given_as_a_topic_needs_consent(make_brain):
    brain, text = make_brain(MEMORY=["Likes tea"]), "Sees a cardiologist in Leeds"
    brain.add(text, "PRIVATE")
    tea = brain.facts[0]
    with pytest.raises(ConsentError):
        brain.edits.edit(tea, topic=text)
    with pytest.raises(ConsentError):
        brain.add("Owns a kayak", topic=text.lower())
    assert "cardiologist" not in all_git_objects(brain.root)
    assert brain.edits.edit(tea, topic=text, confirmed=True).rev
