import numpy as np
import pytest

from lucid.judge import trees
from lucid.model import LucidError

STUMP = trees.Trees(("a", "b"), np.array([[1]]), np.array([[0.5]]), np.array([[-2.0, 1.0]]), 1.0)


def test_saved_trees_give_the_same_probabilities(tmp_path, monkeypatch):
    monkeypatch.setattr(trees, "DATA", tmp_path)
    trees.save("test.json", {"question": STUMP})
    loaded = trees.load("test.json", ["a", "b"])["question"]
    found = loaded.probabilities(np.array([[9, 0.5], [0, 0.6]]))
    assert found == pytest.approx(1 / (1 + np.exp([1, -2])))


def test_weights_for_other_features_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(trees, "DATA", tmp_path)
    trees.save("test.json", {"question": STUMP})
    with pytest.raises(LucidError, match="another version"):
        trees.load("test.json", ["b", "a"])
