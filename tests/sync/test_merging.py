import pytest

from lucid.brain import Brain
from lucid.model import LucidError
from tests.support import SECRET_FACT, texts, write_skill, write_store
from tests.sync.machines import FACTS, id_of, is_clean, sync_all, traces


def test_two_machines_that_add_never_conflict(pair):
    laptop, nas = pair(MEMORY=FACTS)
    laptop.add("From the laptop")
    laptop.add("Said on both", topic="home")
    nas.add("Said on both", pinned=True)
    write_store(nas.root, "MEMORY", [*texts(nas), "From the agent on the NAS"])
    sync_all(laptop, nas)
    added = ["From the agent on the NAS", "From the laptop", "Said on both"]
    assert sorted(texts(laptop)[4:]) == added and laptop.facts == nas.facts
    shared = laptop.fact(id_of(laptop, "Said on both"))
    assert (shared.topic, shared.pinned) == ("home", True)
    assert not laptop.review.waiting() and is_clean(laptop) and is_clean(nas)


def test_two_edits_of_one_fact_keep_both_and_ask(pair):
    laptop, nas = pair(MEMORY=FACTS)
    fact = id_of(laptop, FACTS[2])
    laptop.edits.edit(fact, "The shop closes on Tuesdays")
    nas.edits.edit(fact, "The shop closes on Sundays")
    sync_all(laptop, nas)
    assert texts(laptop)[2:4] == ["The shop closes on Sundays", "The shop closes on Tuesdays"]
    assert [proposal.source for proposal in nas.review.waiting()] == ["sync"]
    for choice, brain in enumerate((laptop, nas)):  # each chooses the other wording
        (question,) = brain.review.waiting()
        brain.review.accept(question, choice)
    sync_all(laptop, nas)
    assert texts(laptop) == texts(nas) == [*FACTS[:2], "The shop closes on Tuesdays", FACTS[3]]
    assert not laptop.review.waiting()


def test_an_edit_and_a_label_of_one_fact_both_land(pair):
    laptop, nas = pair(MEMORY=FACTS)
    fact = id_of(laptop, FACTS[2])
    laptop.edits.edit(fact, "The shop closes on Tuesdays", topic="shop")
    nas.edits.label([fact], kind="constraint", topic="hours")
    sync_all(laptop, nas)
    (question,) = laptop.review.waiting()
    laptop.review.accept(question, 1)
    merged = laptop.fact(fact)
    assert (merged.text, merged.kind, merged.topic) == (
        "The shop closes on Tuesdays",
        "constraint",
        "shop",
    )


@pytest.mark.parametrize("first", [0, 1])
def test_an_edit_beats_a_delete(pair, first):
    machines = pair(MEMORY=FACTS)
    fact = id_of(machines[0], FACTS[1])
    machines[0].edits.edit(fact, "Backups run at 04:00")
    machines[1].edits.remove([fact, id_of(machines[1], FACTS[3])])
    sync_all(machines[first], machines[1 - first])
    for brain in machines:
        assert texts(brain) == [FACTS[0], "Backups run at 04:00", FACTS[2]]


def test_removing_different_copies_of_a_text_leaves_one(pair):
    laptop, nas = pair(MEMORY=FACTS, USER=[FACTS[0]])
    laptop.edits.remove([laptop.facts[0]])
    nas.edits.remove([nas.facts[-1]])
    sync_all(laptop, nas)
    assert [fact.text for fact in laptop.facts].count(FACTS[0]) == 1


def test_rejections_and_waiting_writes_travel(pair):
    laptop, nas = pair(MEMORY=FACTS, settings='[harnesses.bot]\nwrites = "review"\n')
    laptop.agent("bot").remember("The cat is called Miso")
    laptop.review.reject(laptop.review.waiting()[0])
    nas.agent("bot").remember("The boiler was serviced in May")
    sync_all(laptop, nas)
    assert len(laptop.review.waiting()) == 1
    assert nas.snapshot().marks == laptop.snapshot().marks != {}


def test_a_merge_may_overfill_a_store_and_says_so(pair):
    laptop, nas = pair(MEMORY=FACTS, settings="[stores.MEMORY]\nlimit = 180\n")
    laptop.add("The cat is called Miso")
    nas.add("The boiler is in the loft")
    laptop.remote.sync()
    assert "over its limit" in " ".join(nas.remote.sync().notes)
    assert len(texts(nas)) == 6
    assert "budget" in {proposal.kind for proposal in nas.dream()}


def test_two_edits_of_one_skill_keep_this_machines_and_ask(pair):
    laptop, nas = pair(MEMORY=FACTS)
    write_skill(laptop.root, "deploy")
    sync_all(laptop, nas)
    theirs = write_skill(laptop.root, "deploy", body="1. Use rsync.").read_text()
    live = write_skill(nas.root, "deploy", body="1. Use scp.")
    mine = live.read_text()
    laptop.remote.sync()
    nas.remote.sync()
    assert live.read_text() == mine
    nas.review.accept(nas.review.waiting()[0], 1)
    assert live.read_text() == theirs


@pytest.mark.parametrize("first", [0, 1])
def test_an_edited_skill_outlives_its_removal_whole(pair, first):
    machines = pair(MEMORY=FACTS)
    (write_skill(machines[0].root, "deploy").parent / "run.sh").write_text("rsync\n")
    sync_all(*machines)
    write_skill(machines[0].root, "deploy", body="1. Run run.sh.")
    for file in (machines[1].root / "skills/deploy").iterdir():
        file.unlink()
    sync_all(machines[first], machines[1 - first])
    for brain in machines:
        assert "Run run.sh" in (brain.root / "skills/deploy/SKILL.md").read_text()
        assert (brain.root / "skills/deploy/run.sh").exists()


@pytest.mark.parametrize("diverged", [False, True])
def test_a_store_that_only_the_other_side_declares_arrives(pair, diverged):
    laptop, nas = pair(MEMORY=FACTS)
    with (laptop.root / "lucid.toml").open("a") as settings:
        settings.write("[stores.WORK]\n")
    laptop.add("Standup is at 09:30", "WORK", topic="team")
    if diverged:
        with (nas.root / "lucid.toml").open("a") as settings:
            settings.write("[dreaming]\nhour = 5\n")
    sync_all(laptop, nas)
    assert nas.facts == laptop.facts and texts(nas, "WORK") == ["Standup is at 09:30"]
    assert laptop.settings.dreaming.hour == (5 if diverged else 3)
    assert is_clean(nas) and not nas.review.waiting()


def test_prose_around_the_facts_of_a_markdown_store_merges(pair):
    laptop, nas = pair(MEMORY=FACTS, settings='[stores.NOTES]\nformat = "markdown"\n')
    notes = laptop.root / "memories/NOTES.md"
    notes.write_text("# Notes\n\n## Home\n\n- The cat is called Miso\n")
    sync_all(laptop, nas)
    notes.write_text(notes.read_text().replace("# Notes\n", "# Notes\n\n<!-- keep it short -->\n"))
    nas.add("The boiler is in the loft", "NOTES", topic="Home")
    sync_all(laptop, nas)
    assert "<!-- keep it short -->" in notes.read_text()
    assert {"The cat is called Miso", "The boiler is in the loft"} <= set(texts(laptop, "NOTES"))


@pytest.mark.parametrize("merger_has_key", [True, False])
def test_private_edits_merge_with_or_without_the_key(
    pair, hub, monkeypatch, tmp_path, merger_has_key
):
    laptop, nas = pair(MEMORY=FACTS)
    fact = laptop.add("The door code is 1111", "PRIVATE").id
    sync_all(laptop, nas)
    laptop.edits.edit(fact, "The door code is 2222")
    laptop.add("The safe is behind the map", "PRIVATE")
    nas.edits.edit(fact, "The door code is 3333")
    laptop.remote.sync()
    with monkeypatch.context() as keyless:
        if not merger_has_key:
            keyless.setenv("LUCID_KEY", str(tmp_path / "none"))
        Brain.open(nas.root).remote.sync()
    laptop.remote.sync()
    kept = ["The door code is 2222", "The door code is 3333", "The safe is behind the map"]
    assert sorted(texts(laptop, "PRIVATE")) == kept
    assert fact in laptop.review.waiting()[0].reason
    assert not any(traces(root, *kept) for root in (laptop.root, nas.root, hub))


@pytest.fixture
def made_private(pair):
    """The laptop has moved two facts to PRIVATE, and the NAS has reworded one and labelled both."""
    laptop, nas = pair(MEMORY=FACTS)
    ids = [id_of(laptop, text) for text in FACTS[:2]]
    laptop.edits.move(ids, "PRIVATE")
    nas.edits.edit(ids[0], "The staging server is in Porto")
    nas.edits.label(ids, topic="servers")
    return laptop, nas


@pytest.mark.parametrize("first", [0, 1])
def test_an_edit_follows_a_fact_that_was_made_private(made_private, first):
    sync_all(made_private[first], made_private[1 - first])
    for brain in made_private:
        assert texts(brain) == FACTS[2:] and not brain.review.waiting() and is_clean(brain)
        private = [(fact.text, fact.topic) for fact in brain.facts if fact.store == "PRIVATE"]
        assert private == [("The staging server is in Porto", "servers"), (FACTS[1], "servers")]


def test_a_fact_that_was_made_private_and_reworded_twice_keeps_both_privately(made_private, hub):
    laptop, nas = made_private
    laptop.edits.edit(id_of(laptop, FACTS[0]), "The staging server is in Tartu")
    sync_all(laptop, nas)
    both = ["The staging server is in Porto", "The staging server is in Tartu"]
    assert texts(laptop) == FACTS[2:] and sorted(texts(laptop, "PRIVATE")) == [FACTS[1], *both]
    assert all(id_of(laptop, text) in laptop.review.waiting()[0].reason for text in both)
    laptop.eraser.forget(id_of(laptop, both[0]), plain_only=True)
    assert not traces(laptop.root, *both, FACTS[0])


def test_without_the_key_review_asks_about_the_plain_copy(made_private, monkeypatch, tmp_path):
    laptop, nas = made_private
    laptop.remote.sync()
    with monkeypatch.context() as keyless:
        keyless.setenv("LUCID_KEY", str(tmp_path / "none"))
        Brain.open(nas.root).remote.sync()
    assert not (tmp_path / "none").exists()
    laptop.remote.sync()
    reasons = " ".join(question.reason for question in laptop.review.waiting())
    for fact in laptop.facts[:2]:
        assert fact.store == "MEMORY" and f"lucid move {fact.id} --store PRIVATE" in reasons
    assert not traces(laptop.root / ".lucid/waiting", "staging server", "restic")


@pytest.mark.parametrize("diverged", [False, True])
def test_a_credential_here_does_not_cost_the_other_side_its_version(pair, diverged):
    laptop, nas = pair(MEMORY=FACTS)
    write_skill(laptop.root, "deploy", body="From the laptop")
    laptop.remote.sync()
    write_skill(nas.root, "deploy", body=SECRET_FACT)
    if diverged:
        nas.add("From the NAS")
    with pytest.raises(LucidError, match=r"deploy/SKILL\.md holds a credential"):
        nas.remote.sync()
    write_skill(nas.root, "deploy", body="From the NAS")
    nas.remote.sync()
    assert len(nas.review.waiting()[0].choices) == 2


def test_private_facts_under_another_key_do_not_lock_this_machines(pair, monkeypatch, tmp_path):
    laptop, nas = pair(MEMORY=FACTS)
    laptop.add("The door code is 1111", "PRIVATE")
    laptop.remote.sync()
    monkeypatch.setenv("LUCID_KEY", str(tmp_path / "other-key"))
    nas.add("The safe is behind the map", "PRIVATE")
    with pytest.raises(LucidError, match="another key"):
        nas.remote.sync()
    assert texts(nas, "PRIVATE") == ["The safe is behind the map"]
