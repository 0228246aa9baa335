"""Fit the weights of `lucid.text.weights` on labelled homes, and print them.

    python benchmarks/fit_likeness.py benchmarks/homes/*.json benchmarks/homes/more/*.json

It needs the embedding model.
"""

import sys
from pathlib import Path

import numpy as np
from score_dreaming import load, pair_labels, texts

from lucid.dreaming.candidates import candidates
from lucid.recall.embedder import load_embedder
from lucid.text.frames import other_subjects
from lucid.text.judge import plainest_clash
from lucid.text.likeness import structure, wording
from lucid.text.reading import read
from lucid.text.slots import in_one_place

SHRINKAGE = 6
RELATED = ("duplicate", "overlap", "contradiction")
# Held to their sign, so that no quirk of these homes makes a likeness count against a pair.
FOR = ("shar", "in one", "phrases", "same", "meaning", "both", "a ", "one den", "one tells")
AGAINST = ("close to", "one pattern", "one thing", "twins", "only", "open alike", "own")
# All that may say whether two related facts are at odds, and in which direction.
AT_ODDS = {
    **dict.fromkeys(("a clash", "a plain clash", "rival values", "one tells of a change"), 1),
    **dict.fromkeys(("one denies it", "one denies a name", "own names", "opening clauses"), 1),
    **dict.fromkeys(("share of the shorter", "same values", "both deny it", "own subjects"), -1),
}


def examples(homes, embed):
    """The features and the label of each pair that the judge would weigh."""
    for home in homes:
        labels, flagged = pair_labels(home), {flag["entry"] for flag in home["flags"]}
        kept = {key: read(text) for key, text in texts(home).items() if key not in flagged}
        keys, memory = list(kept), home["entries"].get("MEMORY", {})
        for i, j, pair in candidates(list(kept.values()), embed, lambda stage, done: None):
            label = labels.get(frozenset((keys[i], keys[j])))
            if label == "either" or (embed and not pair.closeness):
                continue
            if not other_subjects(pair.a, pair.b):
                pair.across_stores = (keys[i] in memory) != (keys[j] in memory)
                clash = plainest_clash(pair, in_one_place(pair))
                yield wording(pair) | structure(pair, clash), label


def fit(rows, signs):
    """Logistic regression with a ridge, by Newton's method. A sign of 0 leaves a weight free."""
    names = [name for name in signs if name != "bias"]
    x = np.array([[features[name] for name in names] for features, _ in rows], float)
    y = np.array([truth for _, truth in rows], float)
    ridge = np.diag([1e-6, *(SHRINKAGE * x.var(axis=0) + 0.05)])
    x = np.column_stack([np.ones(len(y)), x])
    weights = np.zeros(len(names) + 1)
    for _ in range(15):
        p = 1 / (1 + np.exp(-x @ weights))
        slope = x.T @ (p - y) + ridge @ weights
        weights -= np.linalg.solve((x.T * p * (1 - p)) @ x + ridge, slope)
    fitted = dict(zip(("bias", *names), weights, strict=True))
    worst = min(names, key=lambda name: fitted[name] * signs[name])
    if fitted[worst] * signs[worst] < 0:
        return fit(rows, {name: sign for name, sign in signs.items() if name != worst})
    return fitted


def fit_related(rows):
    signs = {name: name.startswith(FOR) - name.startswith(AGAINST) for name in rows[0][0]}
    return fit([(features, label in RELATED) for features, label in rows], signs)


def table(homes, embed):
    on_words, with_meaning = list(examples(homes, None)), list(examples(homes, embed))
    related = [(found, label == "contradiction") for found, label in on_words if label in RELATED]
    models = fit_related(on_words), fit_related(with_meaning), fit(related, AT_ODDS)
    for name in with_meaning[0][0]:
        yield f'    "{name}": ({", ".join(f"{model.get(name, 0):.2f}" for model in models)}),'


def main():
    embedder = load_embedder(None)
    if embedder is None:
        sys.exit("this needs the embedding model: run `lucid model fetch`")
    print(*table([load(Path(path)) for path in sys.argv[1:]], embedder.embed), sep="\n")


if __name__ == "__main__":
    main()
