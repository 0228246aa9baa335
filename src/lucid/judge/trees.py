"""Gradient-boosted trees: how they are stored, and how they give a probability."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lucid.model import LucidError

Floats = NDArray[np.float64]

DATA = Path(__file__).with_name("data")
_FORMAT = 1
_BATCH = 512  # rows at a time, so that the working arrays stay in the processor's cache


@dataclass(frozen=True)
class Trees:
    """A classifier for one yes-or-no question.

    Each tree is a row of the arrays, and all have the same depth. The children of node n are
    2n + 1, for a feature that is at most the split, and 2n + 2.
    """

    features: tuple[str, ...]  # the names of the columns that it takes, in order
    columns: NDArray[np.intp]
    splits: Floats
    leaves: Floats
    bias: float
    threshold: float = 0.5  # the probability from which the answer is worth raising

    def probabilities(self, rows: Floats) -> Floats:
        """Return the probability of a yes for each row of features. No feature may be NaN."""
        count, width = self.columns.shape
        trees = np.arange(count)
        odds = np.empty(len(rows))
        for start in range(0, len(rows), _BATCH):
            batch = rows[start : start + _BATCH]
            offsets = np.arange(len(batch))[:, None] * len(self.features)
            nodes = np.zeros((len(batch), count), np.intp)
            for _ in range(width.bit_length()):
                at = trees * width + nodes
                is_above = batch.take(offsets + self.columns.take(at)) > self.splits.take(at)
                nodes = 2 * nodes + 1 + is_above
            odds[start : start + _BATCH] = self.leaves[trees, nodes - width].sum(axis=1)
        probabilities: Floats = 1 / (1 + np.exp(-odds - self.bias))
        return probabilities


def load(name: str, features: Sequence[str]) -> dict[str, Trees]:
    """Return the classifiers of a file in `data/`. Raise LucidError if they take other features."""
    stored = json.loads((DATA / name).read_text(encoding="utf-8"))
    if stored["format"] != _FORMAT or stored["features"] != list(features):
        raise LucidError(f"the weights in {name} were fitted for another version of Lucid")
    return {
        question: Trees(
            features=tuple(features),
            columns=np.array(trees["columns"], np.intp),
            splits=np.array(trees["splits"], np.float64),
            leaves=np.array(trees["leaves"], np.float64),
            bias=trees["bias"],
            threshold=trees["threshold"],
        )
        for question, trees in stored["classifiers"].items()
    }


def save(name: str, classifiers: Mapping[str, Trees]) -> None:
    """Write classifiers that take the same features to a file in `data/`."""
    (features,) = {trees.features for trees in classifiers.values()}
    stored: dict[str, Any] = {"format": _FORMAT, "features": features, "classifiers": {}}
    for question, trees in classifiers.items():
        stored["classifiers"][question] = {
            "bias": round(trees.bias, 4),
            "threshold": round(trees.threshold, 4),
            "columns": trees.columns.tolist(),
            "splits": trees.splits.round(5).tolist(),
            "leaves": trees.leaves.round(4).tolist(),
        }
    (DATA / name).write_text(json.dumps(stored, separators=(",", ":")) + "\n", encoding="utf-8")
