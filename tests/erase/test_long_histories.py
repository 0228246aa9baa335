"""The short cuts that make a long history quick to erase from leave nothing behind."""

import random

from lucid.erase import target
from lucid.erase.rewrite import Cleaner
from lucid.erase.target import MARKER, Cutter
from tests.support import git, write_store
from tests.sync.machines import FACTS, commit_by_hand, id_of, traces

ERASED = "Sees a cardiologist in Zürich on Fridays"


def test_commits_that_take_their_parents_edits_get_the_trees_that_parsing_gives(
    make_brain, monkeypatch
):
    brain = make_brain(MEMORY=[FACTS[0], ERASED])
    fact = id_of(brain, ERASED)
    brain.add(FACTS[1], "USER")
    brain.add(FACTS[2])
    for note in (f"Note: {ERASED}\n", "Nothing\n"):
        (brain.root / "README.md").write_text(note)
        git(brain.root, "add", "-f", "README.md")
        commit_by_hand(brain.root)
        brain.add(f"Has read {len(note)} books", "USER")
    write_store(brain.root, "MEMORY", [FACTS[0]])
    commit_by_hand(brain.root)
    brain.add("The ladder is short", "USER")
    cleaned, compared = Cleaner.cleaned, []

    def cleaned_both_ways(cleaner, commits):
        by_parsing = cleaned(Cleaner(brain.workspace, cleaner.log, cleaner.target), commits)
        assert cleaned(cleaner, commits) == by_parsing
        compared.extend(commits)
        return by_parsing

    monkeypatch.setattr(Cleaner, "cleaned", cleaned_both_ways)
    brain.eraser.forget(fact)
    assert compared and not traces(brain.root, ERASED, fact)
    git(brain.root, "fsck", "--strict")


def test_many_wordings_are_cut_as_a_few_are(monkeypatch):
    chance = random.Random(1)
    words = ["tea", "teapot", "at", "8", "8.1", "noon,", "(hall)", MARKER]

    def some_words(most):
        return chance.choice([" ", "\n  "]).join(chance.choices(words, k=chance.randint(1, most)))

    cut = Cutter([f"{some_words(3)} {some_words(2)}" for _ in range(20)])
    texts = [some_words(12) for _ in range(500)]
    by_index = list(map(cut, texts))
    monkeypatch.setattr(target, "_FEW_WORDINGS", 20)
    assert by_index == list(map(cut, texts)) != texts
