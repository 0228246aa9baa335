"""Random edits and syncs on three machines: they converge, and only what was dropped is gone."""

import os
import random

import pytest

from tests.support import git, texts, write_store
from tests.sync.machines import FACTS, is_clean, sync_all, traces

SEEDS = range(int(os.environ.get("LUCID_TEST_SEEDS", "2")))
STEPS = 36


class Model:
    """A text must last unless a machine that held it removed, reworded or erased it."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.written, self.dropped, self.erased = set(FACTS), set(), set()
        self.removed, self.touched, self.family = set(), set(), {}

    def new_text(self, family=None):
        words = " ".join("".join(self.random.choices("abcdefgh", k=5)) for _ in range(4))
        self.written.add(words)
        self.family[words] = self.family.get(family, family) or words
        return words

    def step(self, brain):
        kind = self.random.choice(
            ["add", "shared", "outside", "edit", "edit", "remove", "move", "reorder", "label"]
            + ["sync"] * 5
            + ["erase"] * (self.random.random() < 0.6)
        )
        facts = brain.facts
        fact = self.random.choice(facts) if facts else None
        if kind == "sync":
            brain.remote.sync(confirmed=True)
        elif kind == "add" or fact is None:
            brain.add(self.new_text(), self.random.choice(["MEMORY", "USER"]))
        elif kind == "shared":
            self.written.add(text := f"Every machine learns {self.random.choice('xyz')} by itself")
            self.touched.add(brain.add(text).text)
        elif kind == "outside":
            write_store(brain.root, "USER", [*texts(brain, "USER"), self.new_text()])
        elif kind == "edit":
            self.dropped.add(fact.text)
            brain.edits.edit(fact, self.new_text(fact.text))
        elif kind == "remove":
            self.dropped.add(fact.text)
            self.removed.add(fact.text)
            brain.edits.remove([fact])
        elif kind == "erase":
            if not self.root(fact.text).startswith("Every machine"):
                self.erased.add(fact.text)
                brain.eraser.forget(fact.id)
        elif kind == "reorder":
            brain.edits.place([fact], None)
        else:
            self.touched.add(self.root(fact.text))
            if kind == "move":
                brain.edits.move([fact], self.random.choice(["MEMORY", "ARCHIVE", "PRIVATE"]))
            else:
                brain.edits.label([fact], topic=self.random.choice(["home", "work"]))

    def root(self, text):
        return self.family.get(text, text)


@pytest.mark.parametrize("seed", SEEDS)
def test_three_clones_converge_with_nothing_lost(pair, clone, hub, seed):
    machines, model = [*pair(MEMORY=FACTS), clone("vps")], Model(seed)
    for _ in range(STEPS):
        model.step(model.random.choice(machines))
    for brain in machines:
        brain.remote.sync(confirmed=True)
    sync_all(*machines)

    assert len({git(brain.root, "rev-parse", "HEAD") for brain in machines}) == 1
    assert machines[0].facts == machines[1].facts == machines[2].facts
    assert all(map(is_clean, machines))
    final = {fact.text for fact in machines[0].facts}
    erased_roots = set(map(model.root, model.erased))
    must_last = {t for t in model.written - model.dropped if model.root(t) not in erased_roots}
    assert must_last <= final <= model.written
    assert not final & {t for t in model.removed if model.root(t) == t and t not in model.touched}
    git(hub, "gc", "--prune=now")
    for root in (hub, *(brain.root for brain in machines)):
        assert not traces(root, *model.erased)
