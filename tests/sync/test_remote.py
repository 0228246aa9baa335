import shlex

import pytest

from lucid.brain import Brain
from lucid.git import network
from lucid.model import LucidError
from tests.support import (
    CREDENTIAL,
    LUCID,
    SECRET_FACT,
    all_git_objects,
    git,
    lucid,
    texts,
    write_skill,
    write_store,
)
from tests.sync.machines import FACTS, commit_by_hand, is_clean, sync_all


def test_the_first_sync_sets_the_upstream(make_brain, hub):
    brain = make_brain(MEMORY=FACTS)
    assert "lucid sync URL" in lucid(brain.root, "sync").stderr
    assert lucid(brain.root, "sync", hub).returncode == 0
    assert brain.remote.upstream() == "origin/main"
    assert git(hub, "rev-parse", "HEAD") == git(brain.root, "rev-parse", "HEAD")
    assert brain.remote.sync().rev is None


def test_two_brains_that_were_started_apart_become_one(make_brain, hub):
    laptop = make_brain("laptop", MEMORY=FACTS[:3], settings="[dreaming]\nhour = 5\n")
    nas = make_brain("nas", MEMORY=FACTS[2:], USER=["Lives in Porto"])
    git(nas.root, "branch", "-m", "master")
    laptop.remote.sync(str(hub))
    nas.remote.sync(str(hub))
    laptop.remote.sync()
    assert sorted(texts(laptop)) == sorted(FACTS) and laptop.facts == nas.facts
    assert nas.settings.dreaming.hour == 5 and not nas.review.waiting()


@pytest.mark.parametrize("start", ["clone", "init"])
def test_main_and_master_meet(make_brain, tmp_path, hub, start):
    laptop = make_brain("laptop", MEMORY=FACTS)
    laptop.branches.create("trial", switch=False)
    git(laptop.root, "push", hub, "main", "trial")  # the hub still expects master
    if start == "clone":
        git(tmp_path, "clone", hub, "nas")
    nas = make_brain("nas", MEMORY=["From the NAS"])
    git(nas.root, "branch", "-M", "master")
    nas.remote.sync(str(hub))
    assert set(FACTS) < set(texts(nas)) and nas.remote.upstream() == "origin/main"


def test_a_second_remote_becomes_the_usual_one_only_when_told(pair, tmp_path):
    laptop, _ = pair(MEMORY=FACTS)
    git(tmp_path, "init", "--bare", "second.git")
    assert "still goes to origin/main" in laptop.remote.sync(str(tmp_path / "second.git")).notes[0]
    assert "`lucid sync origin2 --yes`" in " ".join(laptop.eraser.plan(laptop.facts[0].id)[2])
    assert lucid(laptop.root, "sync", "origin2", "--set-upstream").returncode == 0
    assert laptop.remote.upstream() == "origin2/main"


@pytest.mark.parametrize(("name", "cause"), [("laptop", "is this brain"), ("nas", "checked out")])
def test_a_first_remote_that_cannot_be_pushed_to_is_not_kept(make_brain, tmp_path, name, cause):
    laptop = make_brain("laptop", MEMORY=FACTS)
    make_brain("nas")
    with pytest.raises(LucidError, match=cause):
        laptop.remote.sync(str(tmp_path / name))
    assert laptop.remote.upstream() is None and not git(laptop.root, "remote")


def test_a_remote_that_forbids_rewrites_is_explained(pair, hub):
    laptop, _ = pair(MEMORY=FACTS)
    git(hub, "config", "receive.denyNonFastForwards", "true")
    laptop.eraser.forget(laptop.facts[0].id)
    with pytest.raises(LucidError, match="allow forced pushes"):
        laptop.remote.sync(confirmed=True)


def test_a_cause_that_git_gives_in_two_lines_is_whole(pair):
    laptop, _ = pair()
    failing = "printf 'fatal: unable to connect:\\nrefused\\n' >&2; false"
    git(laptop.root, "config", "remote.origin.uploadpack", failing)
    with pytest.raises(LucidError, match=r"hub\.git: unable to connect: refused"):
        laptop.remote.sync()


def test_a_brain_beside_another_repository_syncs(make_brain, tmp_path, hub, clone):
    git(tmp_path, "init", "dotfiles")
    inner = make_brain("dotfiles/brain", MEMORY=FACTS)
    inner.remote.sync(str(hub))
    nas = clone("nas")
    nas.add("From the NAS")
    inner.add("From inside")
    sync_all(nas, inner)
    assert sorted(texts(inner)[4:]) == ["From inside", "From the NAS"]
    assert not git(tmp_path / "dotfiles", "remote")


def test_a_linked_skill_arrives_as_files_and_stays_a_link(pair, tmp_path):
    laptop, nas = pair(MEMORY=FACTS)
    real = write_skill(tmp_path / "shared", "deploy")
    (laptop.root / "skills/deploy").symlink_to(real.parent)
    sync_all(laptop, nas)
    write_skill(nas.root, "deploy", body="1. Use rsync.")
    sync_all(nas, laptop)
    assert (laptop.root / "skills/deploy").is_symlink() and "rsync" in real.read_text()


@pytest.mark.parametrize("fate", ["rewound", "emptied", "replaced"])
def test_a_force_pushed_remote_takes_no_work_away(pair, make_brain, hub, fate):
    laptop, nas = pair(MEMORY=FACTS)
    laptop.add("Pushed once")
    laptop.remote.sync()
    if fate == "emptied":
        git(hub, "update-ref", "-d", "refs/heads/main")
    else:
        pusher = nas if fate == "rewound" else make_brain("other", MEMORY=["Something else"])
        git(pusher.root, "push", "--force", hub, "main")
    laptop.remote.sync()
    assert {*FACTS, "Pushed once"} <= set(texts(laptop))
    assert git(hub, "rev-parse", "main") == git(laptop.root, "rev-parse", "HEAD")


def test_a_push_that_loses_a_race_merges_and_tries_again(pair, monkeypatch):
    laptop, nas = pair(MEMORY=FACTS)
    laptop.add("From the laptop")
    nas.add("From the NAS")
    push = network.push

    def overtaken(*arguments):
        monkeypatch.setattr(network, "push", push)
        nas.remote.sync()
        push(*arguments)

    monkeypatch.setattr(network, "push", overtaken)
    sync_all(laptop, nas)
    assert sorted(texts(nas)[4:]) == ["From the NAS", "From the laptop"]


def test_others_can_write_while_the_remote_is_answering(pair):
    laptop, _ = pair(MEMORY=FACTS)
    write = shlex.join([*LUCID, "--brain", str(laptop.root), "add", "Written meanwhile"])
    git(
        laptop.root,
        "config",
        "remote.origin.uploadpack",
        f"{write} >&2 </dev/null; git upload-pack",
    )
    laptop.remote.sync()
    assert texts(laptop)[-1] == "Written meanwhile"


def test_a_silent_remote_is_given_up_on(pair, monkeypatch):
    laptop, _ = pair(MEMORY=FACTS)
    git(laptop.root, "config", "remote.origin.uploadpack", "sleep 600; :")
    monkeypatch.setattr(network, "SILENCE_SECONDS", 0.2)
    with pytest.raises(LucidError, match="gave no answer"):
        laptop.remote.sync()


def test_a_wrong_address_is_named_and_not_kept(make_brain, tmp_path):
    brain = make_brain(MEMORY=FACTS)
    with pytest.raises(LucidError, match="nowhere"):
        brain.remote.sync(str(tmp_path / "nowhere"))
    assert not git(brain.root, "remote")


def test_a_clone_that_is_in_use_is_not_pushed_into(pair):
    laptop, nas = pair(MEMORY=FACTS)
    laptop.add("From the laptop")
    with pytest.raises(LucidError, match="bare repository"):
        laptop.remote.sync(str(nas.root))
    assert texts(nas) == FACTS and laptop.remote.upstream() == "origin/main"


def test_a_brain_is_not_pushed_into_another_project(make_brain, tmp_path, hub):
    git(tmp_path, "init", "--initial-branch=trunk", "code")
    (tmp_path / "code/main.c").write_text("int main;\n")
    commit_by_hand(tmp_path / "code")
    git(tmp_path / "code", "push", hub, "trunk", "trunk:next")
    with pytest.raises(LucidError, match="not a brain"):
        make_brain(MEMORY=FACTS).remote.sync(str(hub))
    assert FACTS[0] not in all_git_objects(hub)


@pytest.mark.parametrize(
    ("path", "content", "cause"),
    [(".lucid/format", "99\n", "upgrade Lucid"), ("lucid.toml", "[stors]\n", "stors")],
)
def test_a_remote_that_this_lucid_cannot_read_changes_nothing(pair, path, content, cause):
    laptop, nas = pair(MEMORY=FACTS)
    (nas.root / path).write_text(content)
    commit_by_hand(nas.root)
    git(nas.root, "push")
    with pytest.raises(LucidError, match=cause):
        laptop.remote.sync()
    assert texts(Brain.open(laptop.root)) == FACTS and is_clean(laptop)


def test_a_file_committed_by_hand_stays_in_history_and_out_of_the_folder(pair, hub):
    laptop, nas = pair(MEMORY=FACTS)
    (nas.root / "README.md").write_text("My brain\n")
    commit_by_hand(nas.root)
    git(nas.root, "push")
    laptop.add("From the laptop")
    laptop.remote.sync()
    assert git(hub, "show", "main:README.md") == "My brain\n"
    assert not (laptop.root / "README.md").exists()


def test_a_commit_with_a_credential_is_not_pushed_until_it_is_erased(pair, hub):
    laptop, _ = pair(MEMORY=FACTS)
    for facts in ([*FACTS, SECRET_FACT], FACTS):
        write_store(laptop.root, "MEMORY", facts)
        commit_by_hand(laptop.root)
    with pytest.raises(LucidError, match="lucid forget") as refusal:
        laptop.remote.sync()
    laptop.eraser.forget(str(refusal.value).split("`")[1].split()[-1])
    laptop.remote.sync()
    assert CREDENTIAL not in all_git_objects(hub)


def test_a_skill_with_a_credential_is_not_pushed(pair, hub):
    laptop, _ = pair(MEMORY=FACTS)
    write_skill(laptop.root, "login", body=SECRET_FACT)
    laptop.remote.sync()  # Lucid itself keeps it out of git
    commit_by_hand(laptop.root)
    with pytest.raises(LucidError, match="skills/login"):
        laptop.remote.sync()
    assert CREDENTIAL not in all_git_objects(hub)


@pytest.mark.parametrize(("choice", "left"), [(0, FACTS), (1, [])])
@pytest.mark.parametrize("pushed_by_hand", [False, True])
def test_sync_stops_for_review_when_most_of_a_store_has_vanished(
    pair, pushed_by_hand, choice, left
):
    laptop, nas = pair(MEMORY=FACTS)
    write_store(nas.root, "MEMORY", [])
    if pushed_by_hand:
        commit_by_hand(nas.root)
        git(nas.root, "push")
    stopped = laptop if pushed_by_hand else nas
    for _ in range(2):
        with pytest.raises(LucidError, match="4 of the 4 facts in MEMORY have vanished"):
            stopped.remote.sync()
    assert texts(laptop) == FACTS
    (question,) = stopped.review.waiting()
    stopped.review.accept(question, choice)
    sync_all(stopped, nas, laptop)
    assert texts(laptop) == texts(nas) == left and not laptop.review.waiting()


def test_facts_that_the_person_removed_have_not_vanished(pair):
    laptop, nas = pair(MEMORY=FACTS)
    laptop.edits.remove(laptop.facts)
    sync_all(laptop, nas)
    assert texts(nas) == []


def test_a_credential_in_a_version_that_is_not_utf8_is_not_pushed(pair, hub):
    laptop, _ = pair(MEMORY=FACTS)
    file = laptop.root / "memories/MEMORY.md"
    sound = file.read_bytes()
    for content in (f"Café\n§\n{SECRET_FACT}".encode("latin-1"), sound):
        file.write_bytes(content)
        commit_by_hand(laptop.root)
    with pytest.raises(LucidError, match=r"nothing was pushed.*MEMORY\.md"):
        laptop.remote.sync()
    assert CREDENTIAL not in all_git_objects(hub)
