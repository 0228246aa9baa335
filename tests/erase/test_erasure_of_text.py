"""Erasing what is not a live fact, and leaving alone what only looks like the erased text."""

import pytest

from lucid.brain import Brain
from lucid.changes.diff import fact_edits
from lucid.model import LucidError
from tests.support import git, lucid, texts, write_skill
from tests.sync.machines import FACTS, commit_by_hand, id_of, is_clean, sync_all, traces

REVIEWED = '[harnesses.bot]\nwrites = "review"\n'
CLINIC = "Was treated at the Larkmoor clinic"
NOTES = """# Rules

## Larkmoor visits

- Bring the blue folder
- Park behind Larkmoor, by the gate

```sh
ssh Larkmoor
```

| place | day |
| --- | --- |
| Larkmoor | Monday |

<!-- Larkmoor is closed in August -->
"""


def commit_readme(brain, text):
    (brain.root / "README.md").write_text(text)
    git(brain.root, "add", "--force", "README.md")
    git(brain.root, "commit", "-m", "Describe the brain")


@pytest.mark.parametrize(
    ("gone", "other"),
    [
        ("Left-handed", "Left-handed scissors are in the drawer"),
        ("Uses Docker", "The team: Uses Docker, Podman and Nix"),
        ("Never deploy on Fridays", "Never deploy on Fridays without a second reviewer"),
        ("The admin page is served on port 80", "The admin page is served on port 8080"),
        ("喜欢安静", "喜欢安静的餐厅和靠窗的座位"),
    ],
)
def test_a_fact_that_only_holds_the_same_words_stays(make_brain, gone, other):
    brain = make_brain(MEMORY=[gone, other], settings=REVIEWED)
    skill = write_skill(brain.root, "plan", body=other)
    brain.agent("bot").remember(f"Told on Monday that this holds: {other}")
    brain.history.commit()
    kept, (waiting,), gone_id = brain.facts[1], brain.review.waiting(), id_of(brain, gone)
    brain.eraser.forget(gone_id)
    assert brain.facts == [kept] and other in skill.read_text()
    # The write may have noted that it is near the erased fact. Only that note changes.
    (left,) = brain.review.waiting()
    assert fact_edits(left.choices[0].change) == fact_edits(waiting.choices[0].change)
    assert left.id == waiting.id and gone_id not in repr(left)


@pytest.mark.parametrize("rejected", [False, True])
@pytest.mark.parametrize("by_text", [False, True])
def test_a_write_that_waited_is_erased(make_brain, rejected, by_text):
    brain = make_brain(MEMORY=FACTS, settings=REVIEWED)
    brain.agent("bot").remember(CLINIC)
    (write,) = brain.review.waiting()
    brain.agent("bot").remember("The cat is called Miso")
    if rejected:
        brain.review.reject(write)
    named = ["--text", CLINIC] if by_text else [write.id]
    assert lucid(brain.root, "forget", *named, "--yes").returncode == 0
    assert not traces(brain.root, CLINIC, "Larkmoor")
    assert texts(brain) == FACTS and len(brain.review.waiting()) == 1 and is_clean(brain)


def test_a_text_is_cut_out_of_every_place(make_brain, tmp_path):
    (tmp_path / "brain").mkdir()
    (tmp_path / "brain/NOTES.md").write_text(NOTES)
    settings = '# For Larkmoor\n[stores.NOTES]\nformat = "markdown"\npath = "NOTES.md"\n'
    brain = make_brain(MEMORY=FACTS, settings=settings)
    brain.add("The ward is on the third floor", topic="Larkmoor")
    skill = write_skill(brain.root, "visit", body="1. Drive to Larkmoor.")
    commit_by_hand(brain.root, "Notes from Larkmoor today")
    commit_readme(brain, "Kept for Larkmoor.\n")
    git(brain.root, "tag", "-a", "v1", "-m", "After Larkmoor")
    brain.eraser.forget_text("Larkmoor")
    assert not traces(brain.root, "Larkmoor") and is_clean(brain)
    assert (brain.root / "NOTES.md").read_text() == NOTES.replace("Larkmoor", "[erased]")
    assert skill.read_text().endswith("1. Drive to [erased].\n")
    assert texts(brain) == [*FACTS, "The ward is on the third floor"]


def test_a_deleted_fact_is_erased_by_its_text_with_its_earlier_wordings(make_brain):
    brain = make_brain(MEMORY=[CLINIC, "Asthmatic guests get room 2"])
    brain.edits.edit(brain.facts[0], "Asthmatic")
    brain.edits.remove([brain.facts[0]])
    brain.eraser.forget_text("Asthmatic")
    assert not traces(brain.root, CLINIC) and texts(brain) == ["Asthmatic guests get room 2"]


def test_a_skill_is_erased_by_its_path(make_brain):
    brain = make_brain(MEMORY=FACTS)
    for place, body in (("visit", CLINIC), ("visitors", "Greet them.")):
        write_skill(brain.root, place, body=body)
    brain.history.commit()
    brain.eraser.forget("skills/visit")
    assert not traces(brain.root, CLINIC) and is_clean(brain)
    assert [skill.name for skill in brain.skills] == ["visitors"]


@pytest.mark.parametrize("text", ["Not in there", "Frank", " ", "§"])
def test_a_text_that_git_does_not_hold_is_refused(make_brain, text):
    brain = make_brain(MEMORY=FACTS)
    head = brain.history.log()
    with pytest.raises(LucidError, match=r"no such text|a letter"):
        brain.eraser.forget_text(text)
    assert brain.history.log() == head


def test_a_readme_is_no_obstacle_here_or_in_a_clone(make_brain, hub, clone):
    laptop = make_brain("laptop", MEMORY=[CLINIC, *FACTS])
    commit_readme(laptop, "My agent's memory.\n")
    laptop.remote.sync(str(hub))
    nas = clone("nas")
    nas.eraser.forget(id_of(nas, CLINIC))
    nas.remote.sync(confirmed=True)
    laptop.remote.sync()
    for brain in (laptop, nas):
        assert not traces(brain.root, CLINIC) and is_clean(brain)
        assert (brain.root / "README.md").read_text() == "My agent's memory.\n"


@pytest.mark.parametrize("place", ["fact", "prose", "skill", "message", "rejected", "path"])
def test_another_machine_follows_an_erasure_of_text(make_brain, hub, clone, place):
    settings = REVIEWED + '[stores.NOTES]\nformat = "markdown"\npath = "NOTES.md"\n'
    laptop = make_brain("laptop", MEMORY=FACTS, settings=settings)
    if place == "fact":
        laptop.add(CLINIC)
    elif place == "prose":
        (laptop.root / "NOTES.md").write_text(f"- A note\n\n```\n{CLINIC}\n```\n")
    elif place == "rejected":
        laptop.agent("bot").remember(CLINIC)
        laptop.review.reject(laptop.review.waiting()[0])
    elif place == "message":
        git(laptop.root, "commit", "--allow-empty", "-m", CLINIC)
    else:
        write_skill(laptop.root, "visit", body=CLINIC)
    laptop.remote.sync(str(hub))
    nas = clone("nas")
    nas.add("From the NAS")
    if place == "path":
        laptop.eraser.forget("skills/visit")
    else:
        laptop.eraser.forget_text("Larkmoor")
    laptop.remote.sync(confirmed=True)
    sync_all(nas, laptop)
    assert not traces(nas.root, "Larkmoor") and not traces(laptop.root, "Larkmoor")
    assert texts(Brain.open(nas.root)) == texts(laptop) and "From the NAS" in texts(laptop)


def test_a_text_is_cut_out_of_a_topic_file_and_its_index_line(make_brain):
    brain = make_brain(settings='[stores.NOTES]\nformat = "claude"\npath = "notes"\n')
    for text in (FACTS[0], "Larkmoor is the clinic to call"):
        brain.add(text, "NOTES")
    brain.eraser.forget_text("Larkmoor")
    assert not traces(brain.root, "Larkmoor", "larkmoor") and is_clean(brain)
    assert texts(brain, "NOTES") == [FACTS[0], "[erased] is the clinic to call"]
