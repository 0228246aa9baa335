import json
import random
import shutil

import pytest

from lucid.changes.diff import fact_edits
from lucid.harnesses.connection import ConnectRequest
from lucid.harnesses.hermes.adapter import Hermes
from lucid.model import LucidError
from tests.hermes_homes import hermes_home, in_each_home
from tests.support import CREDENTIAL, SECRET_FACT, all_git_objects, hermes, lucid, texts

FACTS = ["Deploys on Friday", "Deploys need a review", "Uses zsh"]
APPROVAL = "memory:\n  write_approval: true\n  memory_char_limit: 120\n"


@pytest.fixture
def brain(tmp_path):
    return hermes_home(tmp_path / "home", APPROVAL, MEMORY=FACTS)


def queue(brain):
    return sorted((brain.root / "pending" / "memory").glob("*"))


def stage(brain, data=None, **payload):
    """A waiting write that the real Hermes need not, or would not, make."""
    path = brain.root / "pending" / "memory" / f"{len(queue(brain))}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data or json.dumps({"payload": payload}).encode())
    return brain.review.waiting()[-1]


def test_writes_that_hermes_staged_are_counted_and_decided(brain, hermes_python):
    calls = [
        {"action": "add", "target": "user", "content": "Is Ada"},
        {"action": "replace", "old_text": "zsh", "content": "Uses fish"},
        {"action": "remove", "old_text": "Friday"},
    ]
    code = f"""
import time
from tools.memory_tool import memory_tool
for call in {calls!r}:
    assert "pending_id" in memory_tool(**call, store=store)
    time.sleep(0.02)
"""
    hermes(hermes_python, brain.root, code)
    assert brain.status().waiting == 3
    add, change, removal = [p for p in brain.dream() if p.kind == "write"]
    assert lucid(brain.root, "accept", add.id[:8]).returncode == 0
    brain.review.accept(change)
    brain.review.reject(removal)
    assert texts(brain) == [*FACTS[:2], "Uses fish"]
    assert [(f.text, f.source) for f in brain.facts if f.store == "USER"] == [("Is Ada", "hermes")]
    assert (brain.status().waiting, fact_edits(brain.status().uncommitted)) == (0, [])
    code = "from tools.write_approval import pending_count\nprint(pending_count('memory'))\n"
    code += "print(store.replace('memory', 'fish', 'Uses nu')['success'])"
    assert hermes(hermes_python, brain.root, code).split() == ["0", "True"]


def test_accepting_leaves_what_hermes_own_approval_would(hermes_python, tmp_path):
    def operation(rng):
        return {
            "action": rng.choice(["add", "replace", "remove"]),
            "old_text": rng.choice(["zsh", "Friday", " review ", "tea", "Deploys"]),
            "content": rng.choice(["Likes tea", " Uses zsh ", "Ships on Friday", "x" * 70]),
        }

    brains = [hermes_home(tmp_path / "0", APPROVAL, MEMORY=FACTS)]
    brains += [
        type(brains[0])(shutil.copytree(tmp_path / "0", tmp_path / n)) for n in "abcdefghijklmno"
    ]
    copies = []
    for seed, brain in enumerate(brains):
        rng = random.Random(seed)
        operations = [operation(rng) for _ in range(rng.randint(1, 3))]
        stage(brain, action="batch", target="memory", operations=operations)
        copies.append(shutil.copytree(brain.root, tmp_path / f"copy{seed}"))
    code = """
from tools.memory_tool import apply_memory_pending
from tools.write_approval import list_pending
done = apply_memory_pending(list_pending("memory")[0]["payload"], load_on_disk_store())
result = [done["success"], load_on_disk_store().memory_entries]
"""
    ours = []
    for brain in brains:
        try:
            ours.append([bool(brain.review.accept(brain.review.waiting()[0])), texts(brain)])
        except LucidError:
            ours.append([False, texts(brain)])
    assert ours == in_each_home(hermes_python, tmp_path, copies, code)
    assert {accepted for accepted, _ in ours} == {True, False}


@pytest.mark.parametrize("decision", ["accept", "reject"])
def test_undo_brings_a_decided_write_back(brain, decision):
    proposal = stage(brain, action="add", content="Likes tea")
    getattr(brain.review, decision)(proposal)
    assert (queue(brain), brain.review.waiting()) == ([], [])
    brain.history.undo()
    assert (texts(brain), brain.review.waiting(), brain.status().waiting) == (FACTS, [proposal], 1)
    brain.review.accept(proposal, text="Likes green tea")
    assert (texts(brain)[-1], brain.review.waiting()) == ("Likes green tea", [])


@pytest.mark.parametrize(
    ("content", "cause"),
    [("x" * 100, "over its limit"), (SECRET_FACT, "looks like"), ("a\n§\nb", "only §")],
)
def test_a_write_that_is_refused_says_so_first_and_stays_queued(brain, content, cause):
    proposal = stage(brain, action="add", content=content)
    assert cause in proposal.reason
    with pytest.raises(LucidError, match=cause):
        brain.review.accept(proposal)
    assert (len(queue(brain)), texts(brain)) == (1, FACTS)


def test_a_rejected_credential_is_kept_nowhere(brain):
    brain.review.reject(stage(brain, action="add", content=SECRET_FACT))
    files = (path.read_bytes() for path in brain.root.rglob("*") if path.is_file())
    assert not any(CREDENTIAL.encode() in data for data in files)
    assert CREDENTIAL not in all_git_objects(brain.root)


def test_a_write_whose_fact_is_gone_can_still_be_added(brain):
    proposal = stage(brain, action="replace", old_text="bash", content="Uses fish")
    assert "no fact now holds “bash”" in proposal.reason
    with pytest.raises(LucidError, match="needs one of its choices"):
        brain.review.accept(proposal)
    brain.review.accept(proposal, 0)
    assert texts(brain) == [*FACTS, "Uses fish"]


def test_a_write_that_fits_two_facts_asks_which(brain):
    proposal = stage(brain, action="remove", old_text="Deploys")
    assert (proposal.suggested, [fact.text for fact in proposal.entries]) == (None, FACTS[:2])
    brain.review.accept(proposal, 1)
    assert texts(brain) == [FACTS[0], FACTS[2]]


def test_a_write_to_a_constraint_is_not_sure(brain):
    brain.edits.label([brain.facts[1]], kind="constraint")
    proposal = stage(brain, action="remove", old_text="review")
    assert not proposal.sure
    assert "is a constraint" in proposal.reason


def test_a_write_is_not_applied_once_it_is_decided_or_done_elsewhere(brain):
    proposal = stage(brain, action="add", content="Likes tea")
    brain.add("Likes tea")
    with pytest.raises(LucidError, match="changed since"):
        brain.review.accept(proposal)
    assert "already" in brain.review.waiting()[0].reason
    queue(brain)[0].unlink()
    with pytest.raises(LucidError, match="decided since"):
        brain.review.accept(proposal)
    assert texts(brain) == [*FACTS, "Likes tea"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"{", "not valid JSON"),
        (b"\xff", "not valid UTF-8"),
        (b"[]", "no payload"),
        (b'{"payload": {"action": "add", "target": "soul", "content": "x"}}', "'soul'"),
        (b'{"payload": {"action": "wipe"}}', "'wipe'"),
        (b'{"payload": {"action": "add", "content": 5}}', "not text"),
        (b'{"payload": {"action": "add", "content": "\\ud800"}}', "not valid UTF-8"),
        (b'{"payload": {"action": "remove", "old_text": " "}}', "what to remove"),
        (b'{"payload": {"action": "batch", "operations": []}}', "no operations"),
    ],
)
def test_an_odd_file_gets_a_reason_and_can_be_rejected(brain, data, cause):
    proposal = stage(brain, data)
    assert cause in proposal.reason
    brain.review.reject(proposal)
    assert (queue(brain), texts(brain)) == ([], FACTS)


def test_only_a_write_that_hermes_will_see_says_when_it_applies(brain, make_brain):
    fact, outcome = brain.edits.add("Likes tea")
    assert outcome.notes == (Hermes.routine_note,)
    assert brain.edits.label([fact], topic="food").notes == ()
    assert make_brain().edits.add("Likes tea")[1].notes == ()


def test_the_first_archive_offers_to_connect_unless_that_is_done(brain):
    assert Hermes.connect_note in brain.edits.move(brain.facts[:1], "ARCHIVE").notes
    assert Hermes.connect_note not in brain.edits.move(brain.facts[:1], "ARCHIVE").notes
    brain.edits.move(brain.facts, "MEMORY")
    Hermes("hermes").connect(ConnectRequest(brain.root, in_use=True)).apply()
    assert Hermes.connect_note not in brain.edits.move(brain.facts[:1], "ARCHIVE").notes


@pytest.mark.parametrize(
    ("payload", "last"),
    [
        ({"action": "replace", "old_text": "zsh", "new_text": "Uses fish"}, "Uses fish"),
        ({"action": "patch", "old_text": "zsh", "new_text": "fish"}, "Uses fish"),
        ({"action": "patch", "old_text": "zsh", "content": r"\1 sh"}, r"Uses \1 sh"),
        ({"action": "patch", "old_text": "Uses", "new_text": ""}, "zsh"),
        ({"action": "replace", "old_text": "s", "matched_entry": "Uses zsh", "content": "X"}, "X"),
    ],
)
def test_the_writes_of_newer_versions_are_read(brain, payload, last):
    brain.review.accept(stage(brain, **payload), 0)
    assert texts(brain) == [*FACTS[:2], last]


@pytest.mark.parametrize(
    "payload",
    [
        {"action": "remove", "old_text": "zsh", "matched_entry": "Is trying zsh this week"},
        {"action": "patch", "old_text": "zsh", "new_text": "sh", "matched_entry": "Tried zsh"},
        {"action": "patch", "old_text": "s", "new_text": "z", "matched_entry": "Uses zsh"},
    ],
)
def test_a_write_whose_entry_is_gone_or_unclear_touches_no_other(brain, payload):
    proposal = stage(brain, **payload)
    assert not proposal.sure and [choice.change for choice in proposal.choices] == [()]


@pytest.mark.parametrize(("old_text", "gone"), [("Likes tea", 0), ("it's  9-5", 2)])
def test_a_whole_entry_wins_and_quotes_dashes_and_spaces_are_alike(tmp_path, old_text, gone):
    facts = ["Likes tea", "Likes tea with milk", "At work it’s 9–5"]
    brain = hermes_home(tmp_path / "home", APPROVAL, MEMORY=facts)
    brain.review.accept(stage(brain, action="remove", old_text=old_text), 0)
    assert texts(brain) == facts[:gone] + facts[gone + 1 :]
