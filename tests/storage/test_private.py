from dataclasses import replace

import pytest

from lucid.brain import Brain
from lucid.model import FactEdit, LucidError, digest
from lucid.storage.keys import key_path
from lucid.write.render import as_if
from tests.support import CREDENTIAL, SECRET_FACT, all_git_objects, lucid, texts, write_store

SETTINGS = '[harnesses.trusted]\nreads = ["MEMORY", "PRIVATE"]\n'
DIAGNOSIS = "Takes levothyroxine daily"


@pytest.fixture
def brain(make_brain):
    return make_brain(settings=SETTINGS, MEMORY=["public"])


def everything_on_disk(brain):
    files = (path for path in brain.root.rglob("*") if path.is_file())
    return "".join(p.read_text("latin-1") for p in files) + all_git_objects(brain.root)


def test_neither_text_nor_metadata_is_anywhere_in_the_clear(brain):
    fact, outcome = brain.edits.add(DIAGNOSIS, "PRIVATE", topic="thyroid")
    assert "Back it up" in outcome.notes[0]
    assert key_path().stat().st_mode & 0o777 == 0o600
    brain.edits.edit(fact, DIAGNOSIS + " at seven")
    brain.dream(), brain.search("levothyroxine"), brain.prompt("trusted", "levothyroxine")
    brain.edits.remove([fact.id])
    brain.history.undo()
    assert brain.fact(fact.id).topic == "thyroid"
    for trace in ("levothyroxine", "thyroid", digest(DIAGNOSIS), digest(DIAGNOSIS + " at seven")):
        assert trace not in everything_on_disk(brain)


def test_only_a_harness_that_lists_it_reads_it(brain):
    brain.add(DIAGNOSIS, "PRIVATE")
    assert DIAGNOSIS in brain.prompt("trusted")
    assert DIAGNOSIS not in brain.prompt() + brain.prompt("hermes")
    assert brain.search("levothyroxine", harness="default") == []


def test_an_unchanged_fact_is_not_encrypted_again(brain):
    brain.add("one", "PRIVATE")
    line = (brain.root / "memories/PRIVATE.age").read_text()
    brain.edits.edit(brain.add("two", "PRIVATE"), "three")
    assert (brain.root / "memories/PRIVATE.age").read_text().startswith(line)


def test_without_the_key_all_else_works_and_the_store_is_intact(brain):
    brain.add(DIAGNOSIS, "PRIVATE")
    sealed = (brain.root / "memories/PRIVATE.age").read_bytes()
    key_path().unlink()
    keyless = Brain.open(brain.root)
    keyless.add("more")
    keyless.history.undo()
    with pytest.raises(LucidError, match="no key"):
        keyless.add("other", "PRIVATE")
    assert "PRIVATE is locked" in keyless.prompt("trusted")
    assert lucid(brain.root, "list").returncode == 0
    assert not key_path().exists()
    assert (brain.root / "memories/PRIVATE.age").read_bytes() == sealed


def test_a_stray_credential_moves_there_without_ever_reaching_git(brain):
    write_store(brain.root, "MEMORY", ["public", SECRET_FACT])
    stray = brain.facts[1]
    brain.edits.move([stray], "PRIVATE")
    assert (texts(brain), texts(brain, "PRIVATE")) == (["public"], [SECRET_FACT])
    assert brain.facts[1].id != stray.id
    assert CREDENTIAL not in everything_on_disk(brain)
    with pytest.raises(LucidError, match="cannot be taken back"):
        brain.history.undo()


def test_a_private_fact_is_never_handed_to_an_editor(brain):
    done = lucid(brain.root, "edit", brain.add(DIAGNOSIS, "PRIVATE").id, env={"EDITOR": "cat"})
    assert (done.returncode, done.stdout) == (1, "")


def test_an_agent_that_read_it_can_neither_write_a_skill_nor_take_a_shared_fact_away(brain):
    brain.add(DIAGNOSIS, "PRIVATE")
    agent = brain.agent("trusted")
    agent.context()
    with pytest.raises(LucidError, match="not encrypted"):
        agent.save_skill("pills", "Order pills", "They need thyroid medicine")
    agent.correct(brain.facts[0].id, "public, corrected")
    assert (texts(brain), texts(brain, "PRIVATE")[1]) == (["public"], "public, corrected")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [(lambda t: t + DIAGNOSIS, "line 3 .* not encrypted"), (lambda t: t[:-9], "line 2 .* damaged")],
)
def test_a_damaged_or_plain_line_is_named_and_stays_out_of_git(brain, spoil, cause):
    brain.add("one", "PRIVATE"), brain.add("two", "PRIVATE")
    path = brain.root / "memories/PRIVATE.age"
    path.write_text(spoil(path.read_text()))
    assert brain.history.commit().rev is None
    with pytest.raises(LucidError, match=cause):
        brain.prompt("trusted")


def test_a_repeated_line_is_named_and_the_other_stores_still_work(brain):
    fact, file = brain.add(DIAGNOSIS, "PRIVATE"), brain.root / "memories/PRIVATE.age"
    line = file.read_text()
    file.write_text(line * 2)
    brain.add("still works")
    with pytest.raises(LucidError, match=f"repeats the id {fact.id}"):
        brain.add("more", "PRIVATE")
    assert file.read_text() == line * 2


def test_a_move_to_the_private_store_can_be_previewed_with_no_key(brain):
    (fact,) = brain.facts
    after = as_if(brain.snapshot(), (FactEdit(fact, replace(fact, store="PRIVATE")),))
    assert "public" not in brain.preview("hermes", snapshot=after).text
    assert not key_path().exists()
