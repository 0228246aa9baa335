import json

import pytest

from lucid.brain import Brain
from lucid.erase import forget
from lucid.git import objects
from lucid.model import LucidError
from tests.support import (
    SECRET_FACT,
    git,
    hermes,
    lucid,
    store_path,
    texts,
    write_skill,
    write_store,
)
from tests.sync.machines import FACTS, commit_by_hand, id_of, is_clean, traces

FIRST = "Sees a cardiologist in Zürich on Fridays"
SECOND = 'Sees a "heart doctor" in Zürich\non Thursdays'


@pytest.fixture
def brain(make_brain):
    return make_brain(MEMORY=[FACTS[0], FIRST, *FACTS[1:]])


def test_every_version_goes_from_every_object_and_file(brain):
    fact = id_of(brain, FIRST)
    brain.branches.create("try")
    brain.edits.edit(fact, "Sees a cardiologist in Basel on Fridays")
    brain.branches.switch("main")
    git(brain.root, "tag", "-a", "v1", "-m", f"Before: {FIRST}")
    git(brain.root, "gc")
    brain.edits.edit(fact, SECOND, topic="cardiology")
    brain.edits.move([fact], "ARCHIVE")
    brain.agent("default").recall("heart doctor", 3)
    brain.add("Added afterwards")
    commits = len(brain.history.log())
    refused = lucid(brain.root, "forget", fact[:6])
    assert refused.returncode == 1 and "Basel" in refused.stderr and traces(brain.root, FIRST)
    done = lucid(brain.root, "forget", fact[:6], "--yes")
    assert done.returncode == 0 and "Out of reach: backups" in done.stderr
    assert not traces(brain.root, FIRST, SECOND, "cardiolog", "heart doctor")
    assert texts(brain) == [*FACTS, "Added afterwards"] and is_clean(brain)
    assert len(brain.history.log()) == commits + 1
    assert [fact.text for fact in brain.snapshot("v1").facts] == FACTS
    assert not git(brain.root, "fsck", "--strict", "--unreachable")
    brain.add("A process that was open all along still writes")


def test_a_deleted_fact_is_erased_by_its_old_id(brain):
    brain.edits.remove([fact := id_of(brain, FIRST)])
    brain.eraser.forget(fact)
    assert not traces(brain.root, FIRST)


def test_a_fact_of_a_dropped_branch_is_erased_by_its_old_id(brain):
    brain.branches.create("try")
    fact = brain.add(SECOND).id
    brain.branches.drop("try")
    brain.eraser.forget(fact)
    assert not traces(brain.root, SECOND, "heart doctor") and FIRST in texts(brain)


def test_undo_and_redo_still_work(brain):
    brain.add("One")
    brain.add("Two")
    brain.history.undo()
    brain.eraser.forget(id_of(brain, FIRST))
    brain.history.redo()
    assert texts(brain) == [*FACTS, "One", "Two"]
    brain.history.undo()
    brain.history.undo()
    assert texts(brain) == FACTS


def test_commits_from_before_lucid_are_followed_by_their_text(tmp_path):
    git(tmp_path, "init", "old")
    root, later = tmp_path / "old", "Sees a cardiologist in Zürich on Mondays"
    for facts in ([FACTS[0]], [FIRST, FACTS[0]], [later, FACTS[0]]):
        write_store(root, "MEMORY", facts)
        commit_by_hand(root, f"Remember: {facts[0]}")
    first = git(root, "rev-parse", "HEAD~2")
    brain = Brain.init(root)
    brain.eraser.forget(id_of(brain, later))
    assert not traces(root, FIRST, later)
    assert first in git(root, "rev-list", "HEAD")


def test_facts_skills_and_proposals_that_quote_it_lose_only_that(make_brain):
    joined = f"{FIRST}; allergic to penicillin"
    brain = make_brain(MEMORY=[FIRST, joined], settings='[harnesses.bot]\nwrites = "review"\n')
    skill = write_skill(brain.root, "plan", body=f"1. Mind that: {FIRST}.\n2. Book it.")
    brain.agent("bot").remember(f"Told me twice. {FIRST}, and drives there by car from Bern")
    brain.agent("bot").remember("The cat is called Miso")
    brain.history.commit()
    assert len(brain.review.waiting()) == 2
    assert "skills/plan/SKILL.md" in "\n".join(brain.eraser.plan(id_of(brain, FIRST)).lines)
    brain.eraser.forget(id_of(brain, FIRST))
    assert not traces(brain.root, FIRST, joined)
    assert texts(brain) == ["[erased]; allergic to penicillin"] and is_clean(brain)
    assert skill.read_text().endswith("1. Mind that: [erased].\n2. Book it.\n")
    assert len(brain.review.waiting()) == 1


def test_a_short_fact_is_not_cut_out_of_others(make_brain):
    brain = make_brain(MEMORY=["Likes tea", "Likes team sports", "vim", "Edits in vim"])
    skill = write_skill(brain.root, "brew", body="Likes tea")
    notes = brain.eraser.forget(id_of(brain, "Likes tea")).notes
    brain.eraser.forget(id_of(brain, "vim"))
    assert texts(brain) == ["Likes team sports", "Edits in vim"]
    assert "Likes tea" in skill.read_text() and "skills/brew" in " ".join(notes)


def test_a_repeat_that_became_another_fact_stays(brain):
    repeat = brain.add(FIRST, "USER").id
    brain.edits.edit(repeat, "Lives in Porto")
    brain.eraser.forget(id_of(brain, FIRST))
    assert texts(brain, "USER") == ["Lives in Porto"] and not traces(brain.root, FIRST)


def test_a_rejection_that_was_made_from_the_text_goes(make_brain):
    brain = make_brain(MEMORY=[FIRST, FACTS[0]], settings='[harnesses.bot]\nwrites = "review"\n')
    for text in ("The cat is called Miso", "The boiler is in the loft"):
        brain.agent("bot").remember(text)
        brain.review.reject(brain.review.waiting()[0])
    brain.eraser.forget(brain.add("The cat is called Miso").id)
    assert len(brain.snapshot().marks) == 1 and not traces(brain.root, "The cat is called Miso")


def test_the_plain_history_of_a_private_fact_goes_and_the_fact_stays(brain):
    brain.edits.edit(id_of(brain, FIRST), SECOND)
    brain.edits.move([id_of(brain, SECOND)], "PRIVATE")
    private = id_of(brain, SECOND)
    assert lucid(brain.root, "forget", private, "--plain", "--yes").returncode == 0
    assert not traces(brain.root, FIRST, SECOND, "Zürich")
    assert texts(brain, "PRIVATE") == [SECOND]
    with pytest.raises(LucidError, match="no plain history"):
        brain.eraser.plan(private, plain_only=True)
    brain.eraser.forget(private)
    assert not texts(brain, "PRIVATE") and not traces(brain.root, private)


@pytest.mark.parametrize("table", ['format = "markdown"', 'format = "claude"\npath = "notes"'])
def test_other_formats_are_rewritten_in_their_own_way(make_brain, table):
    brain = make_brain(settings=f"[stores.NOTES]\n{table}\n")
    for text in (FACTS[0], FIRST, FACTS[1]):
        brain.add(text, "NOTES")
    brain.eraser.forget(id_of(brain, FIRST))
    assert not traces(brain.root, FIRST, "cardiologist") and is_clean(brain)
    assert (
        texts(brain, "NOTES") == [fact.text for fact in brain.snapshot("HEAD~1").facts] == FACTS[:2]
    )


def test_hermes_backups_temporary_files_and_pending_writes_lose_it(brain):
    stray = [brain.root / "memories" / name for name in ("MEMORY.md.bak.1700000000", ".mem_x1.tmp")]
    for file in stray:
        file.write_bytes(store_path(brain.root).read_bytes())
    (pending := brain.root / "pending/memory").mkdir(parents=True)
    other = {"action": "add", "content": "Lives in Porto"}
    payloads = {
        "one": {"action": "remove", "old_text": "a cardiologist in"},
        "batch": {"action": "batch", "operations": [{"action": "add", "content": FIRST}, other]},
        "other": other,
    }
    for name, payload in payloads.items():
        (pending / f"{name}.json").write_text(
            json.dumps({"summary": str(payload), "payload": payload})
        )
    with brain.session() as session:
        session.user(f"Remember: {FIRST}")
        brain.eraser.forget(id_of(brain, FIRST))
        assert not traces(brain.root, FIRST, "cardiologist")
    assert all(file.read_text() == "\n§\n".join(FACTS) for file in stray)
    assert sorted(file.name for file in pending.iterdir()) == ["batch.json", "other.json"]
    assert json.loads((pending / "batch.json").read_text())["payload"]["operations"] == [other]


def test_undo_does_not_take_back_what_is_left_of_a_move(brain):
    brain.edits.move([id_of(brain, FACTS[0])], "PRIVATE")
    brain.eraser.forget(id_of(brain, FACTS[0]), plain_only=True)
    with pytest.raises(LucidError, match="cannot be taken back"):
        brain.history.undo()
    assert texts(brain, "PRIVATE") == FACTS[:1]


def test_a_copy_that_it_cannot_rewrite_is_named(brain):
    (brain.root / "memories/.MEMORY.md.swp").write_bytes(b"b0VIM\0\xff" + FACTS[0].encode())
    (brain.root / "memories/MEMORY.md.bak").write_text(FACTS[0])
    notes = " ".join(brain.eraser.forget(id_of(brain, FACTS[0])).notes)
    assert ".MEMORY.md.swp holds the text" in notes and ".bak" not in notes


def test_a_wording_that_arrives_after_the_plan_goes_too(brain):
    eraser, fact = brain.eraser, id_of(brain, FACTS[0])
    planned = eraser.plan(fact).commits
    brain.edits.edit(fact, "The staging server is in Porto")
    assert f"rewrote {planned + 1} commits" in eraser.forget(fact).summary
    assert not traces(brain.root, FACTS[0], "The staging server is in Porto")


def test_hermes_goes_on_writing_afterwards(brain, hermes_python):
    brain.eraser.forget(id_of(brain, FIRST))
    hermes(hermes_python, brain.root, "assert store.remove('memory', 'Frankfurt')['success']")
    assert texts(brain) == FACTS[1:]


def test_uncommitted_and_staged_work_and_the_remotes_stay(brain, hub):
    brain.remote.sync(str(hub))
    write_skill(brain.root, "draft", body="Staged")
    write_store(brain.root, "MEMORY", [*texts(brain), "Not committed"])
    git(brain.root, "add", "-A")
    skill = write_skill(brain.root, "draft", body="Typed since")
    write_store(brain.root, "USER", [SECRET_FACT])
    notes = brain.eraser.forget(id_of(brain, FIRST)).notes
    assert not traces(brain.root, FIRST) and str(hub) in " ".join(notes)
    assert texts(brain) == [*FACTS, "Not committed"] and texts(brain, "USER") == [SECRET_FACT]
    assert "Typed since" in skill.read_text()
    assert "Staged" in git(brain.root, "show", ":skills/draft/SKILL.md")
    assert brain.remote.upstream() == "origin/main" and traces(hub, FIRST)


def test_an_outer_repository_is_named_and_left_alone(make_brain, tmp_path):
    git(tmp_path, "init", "home")
    write_store(tmp_path / "home/brain", "MEMORY", [FIRST, FACTS[0]])
    commit_by_hand(tmp_path / "home")
    brain = make_brain("home/brain")
    notes = brain.eraser.forget(id_of(brain, FIRST)).notes
    assert not traces(brain.root, FIRST) and "outer repository" in " ".join(notes)
    assert FIRST in git(tmp_path / "home", "show", "HEAD:brain/memories/MEMORY.md")


@pytest.mark.parametrize("obstacle", ["stash", "worktree"])
def test_a_repository_that_a_rewrite_would_hurt_is_refused(brain, tmp_path, obstacle):
    if obstacle == "stash":
        write_store(brain.root, "USER", ["Stashed"])
        git(brain.root, "stash", "--include-untracked")
    else:
        git(brain.root, "worktree", "add", tmp_path / "linked")
    with pytest.raises(LucidError, match=obstacle):
        brain.eraser.forget(id_of(brain, FIRST))
    assert FIRST in texts(brain)


@pytest.mark.parametrize(
    ("module", "step"),
    [
        (forget, "clean_leftovers"),
        (forget, "clean_history"),
        (objects, "swap"),
        (objects.shutil, "rmtree"),
        (objects.Repository, "give_to_owner"),
    ],
)
def test_an_interrupted_erasure_leaves_a_working_brain_and_can_be_finished(
    brain, monkeypatch, module, step
):
    def interrupted(*_, **__):
        raise KeyboardInterrupt

    fact = id_of(brain, FIRST)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(module, step, interrupted)
        brain.eraser.forget(fact)
    again = Brain.open(brain.root)
    again.add("Written after the crash")
    assert lucid(brain.root, "forget", fact, "--yes").returncode == 0
    assert not traces(brain.root, FIRST) and is_clean(again)
    assert texts(again) == [*FACTS, "Written after the crash"]


def test_the_locks_of_a_git_that_was_killed_during_the_swap_are_cleared(brain, monkeypatch):
    brain.branches.create("try", switch=False)
    run = objects.Git.run

    def killed(self, *arguments, **options):
        if "update-ref" in arguments:
            for name in ("main", "try"):
                (self.git_dir / f"refs/heads/{name}.lock").touch()
            raise KeyboardInterrupt
        return run(self, *arguments, **options)

    fact = id_of(brain, FIRST)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(objects.Git, "run", killed)
        brain.eraser.forget(fact)
    Brain.open(brain.root).eraser.forget(fact)
    assert not traces(brain.root, FIRST) and is_clean(brain)
