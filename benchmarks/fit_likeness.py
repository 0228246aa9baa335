"""Fit the weights of `lucid.text.likeness` on labelled homes, and print them.

    python benchmarks/fit_likeness.py benchmarks/homes benchmarks/homes/more

It needs the embedding model. Look-alikes are left out, because rules deal with them.
"""

import sys
from pathlib import Path

import numpy as np
from score_dreaming import load, pair_labels, texts

from lucid.dreaming.candidates import candidates
from lucid.recall.embedder import load_embedder
from lucid.text.likeness import WEIGHTS, features
from lucid.text.reading import read

SHRINKAGE = 0.1


def examples(homes, embed):
    for home in homes:
        labels, keys = pair_labels(home), list(texts(home))
        readings = [read(text) for text in texts(home).values()]
        for i, j, pair in candidates(readings, embed, lambda stage, done: None):
            label = labels.get(frozenset((keys[i], keys[j])))
            if label not in ("lookalike", "either") and (pair.closeness or not embed):
                found = features(pair)
                yield [found.get(name, 0) for name in WEIGHTS], label is not None


def fit(rows):
    """Logistic regression with a ridge, by Newton's method. No likeness may count against."""
    x, y = (np.array(column, float) for column in zip(*rows, strict=True))
    ridge = np.diag([1e-6] + [SHRINKAGE] * (len(WEIGHTS) - 1))
    weights = np.zeros(len(WEIGHTS))
    while True:
        for _ in range(30):
            p = 1 / (1 + np.exp(-x @ weights))
            slope = x.T @ (p - y) + ridge @ weights
            weights -= np.linalg.solve((x.T * p * (1 - p)) @ x + ridge, slope)
        worst = 1 + weights[1:].argmin()
        if weights[worst] > -1e-6:
            return weights
        x[:, worst], weights[:] = 0, 0


def main():
    embedder = load_embedder(None)
    if embedder is None:
        sys.exit("this needs the embedding model: run `lucid model fetch`")
    homes = [load(path) for folder in sys.argv[1:] for path in sorted(Path(folder).glob("*.json"))]
    columns = [fit(examples(homes, embed)) for embed in (None, embedder.embed)]
    for name, alone, with_model in zip(WEIGHTS, *columns, strict=True):
        print(f'    "{name}": ({alone:.2f}, {with_model:.2f}),')


if __name__ == "__main__":
    main()
