import pytest

from lucid.brain import Brain
from lucid.write.validation import ConsentError
from tests.support import git, lucid, texts
from tests.sync.machines import FACTS, id_of, is_clean, sync_all, traces

GONE = "Sees a cardiologist in Zürich on Fridays"
EDITED = "Sees a heart doctor in Basel"


def pruned(hub):
    git(hub, "gc", "--prune=now")
    return hub


@pytest.mark.parametrize("edit_was_pushed", [False, True])
def test_an_erasure_beats_an_edit(pair, hub, edit_was_pushed):
    laptop, nas = pair(MEMORY=[GONE, *FACTS])
    nas.edits.edit(fact := id_of(nas, GONE), EDITED)
    nas.add("From the NAS")
    if edit_was_pushed:
        nas.remote.sync()
    laptop.eraser.forget(fact)
    before = git(hub, "rev-parse", "main")
    refused = lucid(laptop.root, "sync")
    assert refused.returncode == 1 and "--yes" in refused.stderr
    assert git(hub, "rev-parse", "main") == before and not traces(laptop.root, GONE, EDITED)
    assert lucid(laptop.root, "sync", "--yes").returncode == 0
    sync_all(nas, laptop)
    assert texts(laptop) == texts(nas) == [*FACTS, "From the NAS"] and is_clean(nas)
    assert not any(traces(root, GONE, EDITED) for root in (laptop.root, nas.root, pruned(hub)))
    assert len(git(nas.root, "rev-list", "--all", "--max-parents=0").split()) == 1


def test_two_machines_erase_different_facts_at_once(pair, hub):
    laptop, nas = pair(MEMORY=[GONE, EDITED, *FACTS])
    laptop.eraser.forget(id_of(laptop, GONE))
    nas.eraser.forget(id_of(nas, EDITED))
    laptop.remote.sync(confirmed=True)
    with pytest.raises(ConsentError):
        nas.remote.sync()
    nas.remote.sync(confirmed=True)
    sync_all(laptop, nas)
    assert texts(laptop) == texts(nas) == FACTS
    assert not any(traces(root, GONE, EDITED) for root in (laptop.root, nas.root, pruned(hub)))


def test_the_remotes_other_branches_and_tags_are_rewritten_too(pair, hub):
    laptop, nas = pair(MEMORY=[GONE, *FACTS])
    nas.branches.create("try")
    nas.add("On the branch")
    nas.remote.sync()
    git(nas.root, "tag", "-a", "v1", "-m", "First")
    git(nas.root, "push", "--tags")
    laptop.eraser.forget(id_of(laptop, GONE))
    laptop.remote.sync(confirmed=True)
    nas.remote.sync()
    assert texts(nas) == [*FACTS, "On the branch"]
    assert not any(traces(root, GONE) for root in (laptop.root, nas.root, pruned(hub)))


def test_a_clone_with_no_key_follows_and_keeps_the_private_fact(pair, monkeypatch, tmp_path):
    laptop, nas = pair(MEMORY=[GONE, f"{GONE}; allergic to nuts", *FACTS])
    other = laptop.add(EDITED, "PRIVATE").id
    sync_all(laptop, nas)
    nas.add("From the NAS")
    laptop.edits.move([id_of(laptop, GONE)], "PRIVATE")
    laptop.eraser.forget(id_of(laptop, GONE), plain_only=True)
    laptop.eraser.forget(other)
    laptop.remote.sync(confirmed=True)
    with monkeypatch.context() as keyless:
        keyless.setenv("LUCID_KEY", str(tmp_path / "none"))
        Brain.open(nas.root).remote.sync()
    laptop.remote.sync()
    assert texts(laptop) == ["[erased]; allergic to nuts", *FACTS, "From the NAS"]
    assert texts(laptop, "PRIVATE") == [GONE] and not traces(nas.root, GONE, other)


def test_a_text_that_is_added_again_afterwards_stays(pair):
    laptop, nas = pair(MEMORY=[GONE, *FACTS])
    nas.add("From the NAS")
    laptop.eraser.forget(id_of(laptop, GONE))
    laptop.add(GONE)
    laptop.remote.sync(confirmed=True)
    sync_all(nas, laptop)
    assert sorted(texts(nas)) == sorted([GONE, *FACTS, "From the NAS"])


def test_an_amended_commit_is_not_taken_for_an_erasure(pair):
    laptop, nas = pair(MEMORY=[GONE, *FACTS])
    laptop.eraser.forget(id_of(laptop, GONE))
    laptop.add("Pushed, then amended away")
    laptop.remote.sync(confirmed=True)
    nas.remote.sync()
    git(laptop.root, "checkout", "HEAD~1", "--", ".")
    git(laptop.root, "commit", "--amend", "--allow-empty", "--no-edit")
    git(laptop.root, "push", "--force")
    nas.remote.sync()
    assert "Pushed, then amended away" in texts(nas)
