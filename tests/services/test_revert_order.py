"""Reverts give back the old order and the old wording, on inherited history too."""

import random
from itertools import permutations

import pytest

from lucid.brain import Brain
from lucid.write.validation import ConflictError
from tests.support import git, texts, write_store

STEPS = ["Freeze the branch", "Build the wheel", "Sign it", "Upload it", "Tell the list"]
WORDINGS = [
    "Backups of the photo library run nightly",
    "Backups of the photo library run hourly with restic",
    "Hourly restic backups cover the photo library and mail",
]


def inherited(root, versions, outer):
    """Return a brain made from a repository with a commit for each version, and those commits."""
    git(root.parent, "init", root.name)
    if outer:
        (root / "notes.txt").write_text("No part of a brain\n")
    for facts in versions:
        write_store(root, "MEMORY", facts)
        git(root, "add", "-A")
        git(root, "commit", "-m", "backup")
    brain = Brain.init(root)
    return brain, [commit.rev for commit in brain.history.log() if not commit.action][::-1]


@pytest.mark.parametrize("seed", range(10))
def test_removals_reverted_in_any_order_give_the_old_file(tmp_path, seed):
    chance = random.Random(seed)
    lines = [f"{n}. {step}\n" for n, step in enumerate(STEPS, 1)]
    content = "".join(
        [
            "# Rules\n\n## Release\n\n",
            *lines,
            "\n## Style\n\n- Tabs\n\n```\nmake fmt\n```\n\n- No emoji\n",
        ]
    )
    (tmp_path / "AGENTS.md").write_text(content)
    brain = Brain.init(tmp_path)
    removed = chance.sample(brain.facts, chance.randint(3, 7))
    revs = [brain.edits.remove([fact.id]).rev for fact in removed]
    for rev in chance.sample(revs, len(revs)):
        brain.history.revert(rev)
    assert (tmp_path / "AGENTS.md").read_text() == content


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_inherited_removals_come_back_in_order(tmp_path, order):
    versions = [STEPS, *([STEPS[n] for n in kept] for kept in ((0, 1, 3, 4), (0, 3, 4), (0, 4)))]
    brain, revs = inherited(tmp_path / "home", versions, outer=True)
    for n in order:
        brain.history.revert(revs[1 + n])
    assert texts(brain) == STEPS


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_moves_are_reverted_in_any_order(make_brain, order):
    brain = make_brain(MEMORY=STEPS)
    revs = [brain.edits.place([brain.facts[-1]], before=brain.facts[0]).rev for _ in range(2)]
    for n in order:
        brain.history.revert(revs[n])
    assert texts(brain) == STEPS


def test_a_commit_reverted_fact_by_fact_keeps_its_order(make_brain):
    brain = make_brain(MEMORY=STEPS)
    facts = brain.facts
    rev = brain.edits.remove(facts[:4]).rev
    for n in (2, 0, 3, 1):
        brain.history.revert(rev, only=[facts[n].id])
    assert texts(brain) == STEPS


@pytest.mark.parametrize("outer", [False, True])
def test_an_inherited_fact_is_walked_back_by_todays_id(tmp_path, outer):
    brain, revs = inherited(tmp_path / "home", [[text, *STEPS] for text in WORDINGS], outer)
    fact = brain.facts[0].id
    with pytest.raises(ConflictError, match="edited since"):
        brain.history.revert(revs[1], only=[fact])
    for n in (2, 1):
        brain.history.revert(revs[n], only=[fact])
        assert brain.fact(fact).text == WORDINGS[n - 1]
    brain.history.revert(revs[0], only=[fact])
    assert texts(brain) == STEPS


def test_every_inherited_commit_reverts_whole(tmp_path):
    versions = [[WORDINGS[0]], [WORDINGS[1], *STEPS], [WORDINGS[2], *STEPS[1:]], STEPS[2:]]
    brain, revs = inherited(tmp_path / "home", versions, outer=True)
    for rev, expected in zip(revs[::-1], [[], *versions][-2::-1], strict=True):
        brain.history.revert(rev)
        assert texts(brain) == expected


def test_one_fact_of_the_first_commit_is_reverted(make_brain):
    brain = make_brain(MEMORY=STEPS)
    brain.history.revert("HEAD", only=[brain.facts[1].id])
    assert texts(brain) == [STEPS[0], *STEPS[2:]]
