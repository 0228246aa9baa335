"""Fit the trees that `lucid.judge.trees` runs. Only this module needs scikit-learn."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import expit, logit
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

from lucid.judge.trees import Floats, Trees


def fit_trees(
    features: Sequence[str],
    rows: Floats,
    answers: Floats,
    weights: Floats | None = None,
    depth: int = 4,
    **options: Any,
) -> Trees:
    """Fit trees to yes-or-no answers. The options are HistGradientBoostingClassifier's."""
    model = HistGradientBoostingClassifier(
        max_depth=depth, early_stopping=False, random_state=0, **options
    )
    model.fit(_coarsened(rows, model.max_bins), answers, sample_weight=weights)
    # scikit-learn has no public view of these trees, so the copy is checked below.
    fitted = [predictor.nodes for (predictor,) in model._predictors]
    width = 2**depth - 1
    columns = np.zeros((len(fitted), width), np.intp)
    splits = np.zeros((len(fitted), width))
    leaves = np.zeros((len(fitted), width + 1))

    def copy(tree: int, source: int, target: int) -> None:
        node = fitted[tree][source]
        if target >= width:
            leaves[tree, target - width] = node["value"]
            return
        children = source, source  # a leaf above the last level is repeated down to it
        if not node["is_leaf"]:
            columns[tree, target] = node["feature_idx"]
            splits[tree, target] = node["num_threshold"]
            children = node["left"], node["right"]
        copy(tree, children[0], 2 * target + 1)
        copy(tree, children[1], 2 * target + 2)

    for tree in range(len(fitted)):
        copy(tree, 0, 0)
    trees = Trees(tuple(features), columns, splits, leaves, model._baseline_prediction.item())
    sample = rows[:500]
    np.testing.assert_allclose(trees.probabilities(sample), model.predict_proba(sample)[:, 1])
    return trees


def _coarsened(rows: Floats, most: int) -> Floats:
    """Round each column to its nearest quantile. scikit-learn's weighted binning is far slower."""
    rounded = rows.copy()
    for column in rounded.T:
        if len(np.unique(column)) > most:
            levels = np.unique(np.quantile(column, np.linspace(0, 1, most), method="nearest"))
            column[:] = levels[np.searchsorted((levels[1:] + levels[:-1]) / 2, column)]
    return rounded


def calibrated(trees: Trees, held_out: Floats, answers: Floats) -> Trees:
    """Rescale the trees (Platt scaling), given the probabilities that cross-validation gave."""
    slope, intercept = _platt(held_out, answers)
    return replace(trees, leaves=trees.leaves * slope, bias=trees.bias * slope + intercept)


def rescaled(probability: float, held_out: Floats, answers: Floats) -> float:
    """Return what `calibrated` turns a probability into."""
    slope, intercept = _platt(held_out, answers)
    return float(expit(logit(probability) * slope + intercept))


def _platt(held_out: Floats, answers: Floats) -> tuple[float, float]:
    line = LogisticRegression(C=100).fit(logit(held_out)[:, None], answers)
    return line.coef_.item(), line.intercept_.item()
