"""Measure how plans that a model wrote fare, and how much seeded damage to them is caught.

    python -m benchmarks.plan_checks LABELS.jsonl MIRRORS PLANS [--target PERCENT]

PLANS holds a HOME.json for some of the homes: a model's answer to that home's `lucid brief`.
With --target, each Hermes home gets its usual limits, and room is made in MEMORY.
"""

import argparse
import json
import os
import random
import re
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.score_real import rebuild
from lucid import Brain
from lucid.storage.formats.base import size_of

# The damage is found by patterns of its own, and not by the code that is being measured.
VALUE = re.compile(r"(?<![\w/.:#-])(?:[~.]?/[\w./-]*\w|\d[\d.:]*\d|\d)(?![\w)]|\. )")
NEGATION = re.compile(r"(?i)\b(?:never|not|no|don't|without) |不要|禁止|不")
CONDITION = re.compile(r"(?i)\b(?:only|unless|if|when|except|before|always|must) |必须|只|如果")


def damaged(text, chance):
    """Yield each kind of damage that can be done to a text, with the damaged text."""
    values = list(VALUE.finditer(text))

    def put(found, new, into=text):
        return into[: found.start()] + new + into[found.end() :]

    if values:
        value = chance.choice(values)
        last = value[0][-1]
        yield "value altered", put(value, value[0][:-1] + ("7" if last != "7" else "3"))
        yield "value dropped", put(value, "")
    yield "value invented", f"{text} (port {chance.randrange(2000, 9000)})"
    for kind, pattern in (("negation dropped", NEGATION), ("condition dropped", CONDITION)):
        if found := list(pattern.finditer(text)):
            yield kind, put(chance.choice(found), "")
    if len({value[0] for value in values}) > 1:
        first, second = sorted(chance.sample(values, 2), key=lambda value: value.start())
        if first[0] != second[0]:
            yield "values swapped", put(first, second[0], put(second, first[0]))


def measure(brain, items, target, counts, chance):
    def propose(some):
        return brain.review.propose(json.dumps({"proposals": some}))

    results = propose(items)
    trials = []
    for item, result in zip(items, results, strict=True):
        written = [edit for edit in item["edits"] if edit.get("text")]
        if written:
            counts.update(rewrites=1, refused=result.status == "refused", marked=bool(result.lost))
        for edit in written[:1] if result.status == "waiting" else ():
            for kind, text in damaged(edit["text"], chance):
                edits = [e | {"text": text} if e is edit else e for e in item["edits"]]
                trials.append((kind, result, item | {"edits": edits}))
    if target:
        room = brain.review.room("MEMORY", target)
        before = size_of(room.snapshot.stores["MEMORY"])
        counts.update(stores=1, percent_freed=100 * (before - room.size()) / before)
    outcomes = propose([trial for _, _, trial in trials][:500])
    for (kind, sound, _), outcome in zip(trials, outcomes, strict=False):
        counts[f"{kind}: seeded"] += 1
        is_caught = outcome.status == "refused" or set(outcome.lost) - set(sound.lost)
        counts[f"{kind}: caught"] += bool(is_caught)


def main():
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    for name in ("labels", "mirrors", "plans"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--target", type=int)
    options, counts, chance = parser.parse_args(), Counter(), random.Random(0)
    for home in map(json.loads, options.labels.read_text().splitlines()):
        plan = options.plans / f"{home['home']}.json"
        if not plan.exists():
            continue
        with tempfile.TemporaryDirectory() as scratch:
            os.environ.update(HOME=scratch, LUCID_HERMES_PYTHON="off", LUCID_TODAY="2027-01-02")
            root = Path(scratch, "brain")
            rebuild(home, options.mirrors.resolve(), root)
            if options.target:
                (root / "config.yaml").write_text("memory:\n  memory_char_limit: 2200\n")
            items = json.loads(plan.read_text())["proposals"]
            measure(Brain.init(root), items, options.target, counts, chance)
    if counts["stores"]:
        counts["percent_freed"] = round(counts["percent_freed"] / counts["stores"])
    print(*(f"{name:28}{count}" for name, count in sorted(counts.items())), sep="\n")


if __name__ == "__main__":
    main()
