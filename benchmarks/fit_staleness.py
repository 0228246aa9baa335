"""Fit the judge of stale facts, and cross-validate it by owner.

    python -m benchmarks.fit_staleness LABELS.jsonl MIRRORS [--write]

See score_real.py for the two paths. Findings are counted as it counts them. Each fold is judged
with trees, a calibration and a threshold that come from the other folds alone.
"""

import argparse
import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks import score_real
from benchmarks.boosting import calibrated, fit_trees
from benchmarks.labelled import Home, folds_of, invented_homes, real_homes
from lucid.judge import trees
from lucid.judge.stale_features import FEATURES
from lucid.judge.staleness import TEMPLATE, WEIGHTS, find_stale, suspects
from lucid.judge.trees import Floats, Trees

TODAY = "2027-01-02"  # the day for which the labels hold
FOLDS = 5
LEAST_PRECISION = 0.85  # with a margin, since the cues were written with most of the homes in view
INVENTED_WEIGHT = 0.7
USUAL_STALE = 8  # a home with more stale facts than this counts for less than their number


class Examples(NamedTuple):
    rows: Floats
    answers: Floats
    weights: Floats


def examples_of(home: Home) -> Examples:
    """Return the home's suspects that have a definite label."""
    stale = {group for group, label in home.labels if label in score_real.MEASURES["stale"][1]}
    unscored = {group for group, label in home.labels if label == "either"} - stale
    rows, answers = [], []
    for suspect in suspects(home.facts, date.fromisoformat(TODAY), home.kind == "project"):
        group = frozenset([home.keys[suspect.fact.id]])
        if group not in unscored:
            rows.append(suspect.row)
            answers.append(group in stale)
    # One diary or one job's log would otherwise be most of what is learned.
    stale_weight = min(1, (USUAL_STALE / max(sum(answers), 1)) ** 0.5)
    weights = np.where(answers, stale_weight, 1.0)
    weights *= INVENTED_WEIGHT if home.kind == "invented" else 1
    return Examples(np.reshape(rows, (-1, len(FEATURES))), np.array(answers, float), weights)


def joined(parts: Sequence[Examples]) -> Examples:
    return Examples(*map(np.concatenate, zip(*parts, strict=True)))


def fit(examples: Examples) -> Trees:
    return fit_trees(
        tuple(FEATURES),
        *examples,
        depth=2,
        max_iter=150,
        learning_rate=0.08,
        l2_regularization=2,
        min_samples_leaf=5,
        max_features=0.3,
        monotonic_cst=list(FEATURES.values()),
    )


def fit_and_tune(folds: Sequence[Examples]) -> Trees:
    """Return trees for all the folds, with a calibration and a threshold from held-out answers."""
    held_out = np.concatenate(
        [
            fit(joined([other for other in folds if other is not fold])).probabilities(fold.rows)
            for fold in folds
        ]
    )
    examples = joined(folds)
    fitted = fit(examples)
    model = calibrated(fitted, held_out, examples.answers)

    def merit(threshold: float) -> tuple[float, float]:
        """Return the precision, as far as it is needed, and then F1."""
        raised = examples.weights * (held_out >= threshold)
        right, stale = raised @ examples.answers, examples.weights @ examples.answers
        return min(right / raised.sum(), LEAST_PRECISION), 2 * right / (raised.sum() + stale)

    best = max(np.arange(0.2, 0.81, 0.05), key=merit)
    # Calibration keeps the order, so the threshold is carried over to the new scale.
    before, after = fitted.probabilities(examples.rows), model.probabilities(examples.rows)
    return replace(model, threshold=float(np.interp(best, np.sort(before), np.sort(after))))


def score(home: Home, model: Trees | None = None) -> Counter[str]:
    """Return the counts of `score_real.count` for one home. Only templates are suggested."""
    found = [
        score_real.Finding(
            "stale", frozenset([home.keys[stale.fact.id]]), stale.reason == TEMPLATE, False
        )
        for stale in find_stale(home.facts, TODAY, home.kind == "project", model)
    ]
    return score_real.count(home.record, {}, found, argparse.Namespace(misses=False))


def unread_owners(homes: Sequence[Home]) -> set[str]:
    """Return the quarter of owners whose memories are never read when cues are written."""
    owners = {home.owner for home in homes if home.kind != "invented"}
    return set(sorted(owners, key=lambda owner: hashlib.sha1(owner.encode()).hexdigest())[::4])


def print_figures(name: str, counts: Counter[str]) -> None:
    figures = score_real.figures_of(counts)
    print(
        f"{name:16}{counts['stale right']:4} right of {counts['stale said']:3} raised,"
        f" {counts['stale gold']:3} labelled  precision {figures['stale precision']:.2f}"
        f"  recall {figures['stale recall']:.2f}  F1 {figures['stale F1']:.2f}"
        f"  templates {counts['suggested wrongly']} wrong of {counts['suggested']}"
    )


def cross_validate(homes: Sequence[Home]) -> Trees:
    """Print the cross-validated figures, and return the model that is fitted to all homes."""
    numbers = folds_of(homes, FOLDS)
    members = [
        [home for home, number in zip(homes, numbers, strict=True) if number == fold]
        for fold in range(FOLDS)
    ]
    folds = [joined([examples_of(home) for home in fold]) for fold in members]
    unread = unread_owners(homes)
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for fold, tested in zip(folds, members, strict=True):
        model = fit_and_tune([other for other in folds if other is not fold])
        for home in tested:
            counts = score(home, model)
            totals[home.kind].update(counts)
            if home.kind != "invented":
                totals["real"].update(counts)
                totals["real, unread" if home.owner in unread else "real, read"].update(counts)
    for name in sorted(totals):
        print_figures(name, totals[name])
    return fit_and_tune(folds)


def main() -> None:
    parser = argparse.ArgumentParser(description="Fit the judge of stale facts.")
    parser.add_argument("labels", type=Path)
    parser.add_argument("mirrors", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the weights that Lucid uses")
    args = parser.parse_args()
    model = cross_validate([*real_homes(args.labels, args.mirrors), *invented_homes()])
    print(f"threshold {model.threshold:.2f}")
    if args.write:
        trees.save(WEIGHTS, {"stale": model})


if __name__ == "__main__":
    main()
