"""Fit the judge of stale facts. fit_judge.py runs this, and reports the figures."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from benchmarks import score_real
from benchmarks.boosting import calibrated, fit_trees
from benchmarks.labelled import FOLDS, Home, folds_of
from lucid.judge.stale_features import FEATURES
from lucid.judge.staleness import Stale, find_stale, suspects
from lucid.judge.trees import Floats, Trees

TODAY = "2027-01-02"  # the day for which the labels hold
LEAST_PRECISION = 0.85  # with a margin, since the cues were written with most of the homes in view
INVENTED_WEIGHT = 0.7
USUAL_STALE = 8  # a home with more stale facts than this counts for less than their number


@dataclass(frozen=True)
class Examples:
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
    return Examples(
        rows=np.concatenate([part.rows for part in parts]),
        answers=np.concatenate([part.answers for part in parts]),
        weights=np.concatenate([part.weights for part in parts]),
    )


def fit(examples: Examples) -> Trees:
    return fit_trees(
        tuple(FEATURES),
        examples.rows,
        examples.answers,
        examples.weights,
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


def unread_owners(homes: Sequence[Home]) -> set[str]:
    """Return the quarter of owners whose memories are never read when cues are written."""
    owners = {home.owner for home in homes if home.kind != "invented"}
    return set(sorted(owners, key=lambda owner: hashlib.sha1(owner.encode()).hexdigest())[::4])


def cross_validate(homes: Sequence[Home]) -> tuple[list[list[Stale]], Trees]:
    """Return each home's stale facts by trees that never saw it, and the trees fitted to all."""
    numbers = folds_of(homes)
    parts: list[list[Examples]] = [[] for _ in range(FOLDS)]
    for home, number in zip(homes, numbers, strict=True):
        if not home.is_for_pairs:
            parts[number].append(examples_of(home))
    folds = list(map(joined, parts))
    models = [fit_and_tune([other for other in folds if other is not fold]) for fold in folds]
    found = [
        find_stale(home.facts, TODAY, home.kind == "project", models[number])
        for home, number in zip(homes, numbers, strict=True)
    ]
    return found, fit_and_tune(folds)
