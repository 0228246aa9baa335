"""Brains of any size for the benchmarks, made from a seed."""

import os
import random
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import accumulate
from pathlib import Path

from lucid.brain import Brain
from lucid.git.commits import Commit, commit_stream
from lucid.model import Blob
from lucid.storage.formats.delimited import DELIMITER
from lucid.storage.metadata import metadata_path, render_records
from lucid.storage.skills import skill_file

USER_FACTS = 12
_SYLLABLES = [
    start + end for start in "bcdfghklmnprstvz" for end in ("a", "e", "i", "o", "an", "er")
]
_CLAUSES = (
    "{} {} runs on port {n}",
    "prefers {} over {} for {}",
    "the {} {} is kept in ~/{}/{}",
    "never {} the {} without a {}",
    "{} {} takes {n} minutes with {}",
    "uses {} for {} and {}",
)


class Words:
    """Made-up words, some far commoner than others, as in real text."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self._words = ["".join(self.random.choices(_SYLLABLES, k=3)) for _ in range(20_000)]
        self._weights = list(accumulate(1 / rank for rank in range(10, len(self._words) + 10)))

    def some(self, count):
        return self.random.choices(self._words, cum_weights=self._weights, k=count)

    def fact(self):
        """About 150 characters in two to four clauses, half of them with a label."""
        shapes = self.random.sample(_CLAUSES, self.random.randint(2, 4))
        clauses = [s.format(*self.some(4), n=self.random.randint(2, 9999)) for s in shapes]
        label = f"{self.some(1)[0].title()}: " if self.random.random() < 0.5 else ""
        return label + "; ".join(clauses) + "."

    def skill(self, name):
        steps = "\n".join(f"{number}. {self.fact()}" for number in range(1, 55))
        return skill_file(name, " ".join(self.some(10)), f"# {name}\n\n{steps}")


def make_brain(root, facts, skills=150, commits=0, seed=0):
    """`commits` are edits of the facts in USER; MEMORY holds the rest, and one exact repeat."""
    root, words = Path(root), Words(seed)
    texts = [words.fact() for _ in range(facts - 1)]
    (root / "memories").mkdir(parents=True)
    for store, held in (("USER", texts[:USER_FACTS]), ("MEMORY", [*texts[USER_FACTS:], texts[0]])):
        (root / "memories" / f"{store}.md").write_text(DELIMITER.join(held), encoding="utf-8")
    categories = words.some(12)
    for number in range(skills):
        name = f"{words.some(1)[0]}-{number}"
        folder = root / "skills" / words.random.choice(categories) / name
        folder.mkdir(parents=True)
        (folder / "SKILL.md").write_bytes(words.skill(name))
    brain = Brain.init(root)
    if commits:
        _add_history(brain, words, commits)
    os.sync()  # or the first writes would wait for all this to reach the disk
    return brain


def _add_history(brain, words, count):
    repository, store = brain.workspace.repository, brain.snapshot().stores["USER"]
    facts, history = list(store.facts), []
    start = datetime.now().astimezone() - timedelta(hours=count)
    for number in range(count):
        when, at = start + timedelta(hours=number), words.random.randrange(len(facts))
        facts[at] = replace(facts[at], text=words.fact(), updated=when.date().isoformat())
        files = {
            store.spec.path: Blob.of(DELIMITER.join(fact.text for fact in facts).encode()),
            metadata_path("USER"): Blob.of(render_records(facts)),
        }
        parents = () if number else (repository.head(),)
        commit = Commit("Edit 1 fact in USER", "default", "edit", (facts[at].id,), parents=parents)
        history.append((commit._replace(date=when.isoformat()), files))
    repository.git.run(
        "fast-import", "--quiet", feed=commit_stream("main", "lucid@localhost", history)
    )
    repository.git.run("reset", "--hard", "--quiet")
