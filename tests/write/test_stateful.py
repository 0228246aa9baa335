"""Random edits, outside edits, accepts, reverts and undos, against a plain model."""

import itertools
import random

import pytest

from lucid.brain import Brain
from lucid.model import LucidError
from lucid.write.validation import ConflictError
from tests.support import git, texts, write_store

STORES = ("MEMORY", "USER", "ARCHIVE")


class Model:
    """Who should hold what: `{fact: (store, text)}`, and each commit as the values it changed."""

    def __init__(self, brain, seed):
        self.brain, self.random = brain, random.Random(seed)
        self.facts, self.commits, self.undoable, self.redoable = {}, {}, [], []
        self.numbers = itertools.count(100)

    def words(self):
        return " ".join("".join(self.random.choices("bcdfghjklm", k=6)) for _ in range(5))

    def pick(self):
        return self.random.choice(sorted(self.facts))

    def did(self, outcome, values):
        delta = {i: (self.facts.get(i), v) for i, v in values.items() if self.facts.get(i) != v}
        self.set(values)
        if outcome.rev:
            self.commits[outcome.rev] = delta
            self.undoable.append(delta)
            self.redoable.clear()

    def set(self, values):
        self.facts = {i: value for i, value in (self.facts | values).items() if value}

    def add(self):
        fact, outcome = self.brain.edits.add(self.words(), self.random.choice(STORES))
        self.did(outcome, {fact.id: (fact.store, fact.text)})

    def edit(self):
        i, text = self.pick(), self.words()
        self.did(self.brain.edits.edit(i, text), {i: (self.facts[i][0], text)})

    def move(self):
        i, store = self.pick(), self.random.choice(STORES)
        self.did(self.brain.edits.move([i], store), {i: (store, self.facts[i][1])})

    def remove(self):
        i = self.pick()
        self.did(self.brain.edits.remove([i]), {i: None})

    def outside_add(self, text=None, store=None):
        store, text = store or self.random.choice(STORES), text or self.words()
        write_store(self.brain.root, store, [*texts(self.brain, store), text])
        added = self.brain.snapshot().stores[store].facts[-1]
        self.set({added.id: (store, text)})
        self.brain.history.commit()
        return added.id

    def outside_edit(self):
        store, text = self.facts[i := self.pick()]
        if list(self.facts.values()).count((store, text)) > 1:
            return  # the file does not say which of two equal lines was edited
        reworded = f"{text} {next(self.numbers)}"
        held = self.brain.snapshot().stores[store].facts
        write_store(self.brain.root, store, [reworded if f.id == i else f.text for f in held])
        self.set({i: (store, reworded)})

    def accept(self):
        text = self.words()
        pair = {self.outside_add(text, "MEMORY"), self.outside_add(text, "MEMORY")}
        (merge,) = (p for p in self.brain.dream() if p.kind == "merge" and p.entries[0].id in pair)
        outcome = self.brain.review.accept(merge)
        (gone,) = pair - self.brain.snapshot().by_id.keys()
        self.did(outcome, {gone: None})

    def taking_back(self, delta, write):
        """The values that `write` sets, or None if it must refuse."""
        values, clash = {}, False
        for i, (old, new) in delta.items():
            now = self.facts.get(i)
            if now and old and new:
                clash |= now[1] not in (old[1], new[1]) or (
                    old[0] != new[0] and now[0] not in (old[0], new[0])
                )
                values[i] = tuple(o if o != n else c for o, n, c in zip(old, new, now, strict=True))
            elif now and old:
                clash |= now[1] != old[1]
            else:
                clash |= now != new if now else bool(old and new)
                values[i] = old
        if clash:
            with pytest.raises(ConflictError):
                write()
            return None
        return write(), values

    def revert(self):
        rev = self.random.choice(list(self.commits))
        try:
            if done := self.taking_back(self.commits[rev], lambda: self.brain.history.revert(rev)):
                self.did(*done)
        except LucidError as error:
            assert "nothing to revert" in str(error)

    def walk(self, source, target, write):
        if source and (done := self.taking_back(source[-1], write)):
            source.pop()
            target.append(
                {i: (self.facts.get(i), v) for i, v in done[1].items() if self.facts.get(i) != v}
            )
            self.set(done[1])

    def undo(self):
        self.walk(self.undoable, self.redoable, self.brain.history.undo)

    def redo(self):
        self.walk(self.redoable, self.undoable, self.brain.history.redo)


@pytest.mark.parametrize("seed", range(6))
def test_the_brain_follows_the_model(make_brain, seed):
    model = Model(make_brain(), seed)
    actions = ["add", "edit", "move", "remove", "outside_add", "outside_edit", "accept"]
    for _ in range(50):
        action = (
            model.random.choice([*actions, *["revert", "undo"] * 2, "redo"])
            if model.facts
            else "add"
        )
        getattr(model, action)()
        assert {f.id: (f.store, f.text) for f in model.brain.facts} == model.facts, action
    model.brain.history.commit()
    assert Brain.open(model.brain.root).snapshot("HEAD").facts == model.brain.snapshot().facts
    assert git(model.brain.root, "status", "--porcelain") == ""
