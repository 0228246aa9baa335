"""Logistic models over the features of `likeness.py`. `benchmarks/fit_likeness.py` fits them."""

import math
from collections.abc import Mapping

ON_WORDS, WITH_MEANING, AT_ODDS = range(3)

# That two facts speak of one thing, on words alone and with the embedding model; and that, if
# they do, they contradict each other.
WEIGHTS = {
    "bias": (-5.62, -6.34, -2.13),
    "shared": (1.94, 1.00, 0.00),
    "in one clause": (1.49, 0.12, 0.00),
    "share of the shorter": (1.87, 0.00, -4.63),
    "share of a phrase": (2.18, 1.42, 0.00),
    "phrases match": (0.88, 0.34, 0.00),
    "same values": (1.13, 1.59, -0.68),
    "same characters": (2.94, 0.00, 0.00),
    "across stores": (1.30, 1.06, 0.00),
    "meaning": (0.00, 3.54, 0.00),
    "meaning of two clauses": (0.00, 4.59, 0.00),
    "meaning of a clause": (0.00, 4.67, 0.00),
    "close to others too": (0.00, -7.58, 0.00),
    "one pattern": (-2.99, -2.61, 0.00),
    "one thing shared": (0.00, -0.25, 0.00),
    "twins": (-1.88, -2.00, 0.00),
    "only seem alike": (0.00, -0.29, 0.00),
    "open alike, then part": (-2.40, -4.47, 0.00),
    "opening clauses": (0.45, 0.05, 0.74),
    "own subjects": (-0.67, -0.12, -0.26),
    "own names": (-0.14, -0.40, 0.54),
    "own details": (-0.82, -0.35, 0.00),
    "rival values": (0.62, 0.06, 2.00),
    "both deny it": (2.32, 2.19, -0.70),
    "one denies it": (0.07, 0.48, 0.53),
    "one denies a name": (1.01, 0.48, 0.56),
    "one tells of a change": (0.64, 0.51, 1.84),
    "a clash": (1.77, 1.18, 2.48),
    "a plain clash": (0.08, 0.38, 0.43),
}


def chance(features: Mapping[str, float], model: int) -> float:
    total = sum([WEIGHTS[name][model] * value for name, value in features.items()])
    return 1 / (1 + math.exp(-total))
