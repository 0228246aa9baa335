"""Logistic models over the features of `likeness.py`. `benchmarks/fit_likeness.py` fits them."""

import math
from collections.abc import Mapping

ON_WORDS, WITH_MEANING, AT_ODDS = range(3)

# That two facts speak of one thing, on words alone and with the embedding model; and that, if
# they do, they contradict each other.
WEIGHTS = {
    "bias": (-5.98, -6.62, -1.94),
    "shared": (1.99, 0.58, 0.00),
    "in one clause": (1.46, 0.63, 0.00),
    "share of the shorter": (1.73, 0.00, -4.12),
    "share of a phrase": (2.90, 1.80, 0.00),
    "phrases match": (0.84, 0.06, 0.00),
    "same values": (1.21, 1.68, -0.87),
    "same characters": (3.35, 0.00, 0.00),
    "across stores": (1.20, 0.94, 0.00),
    "meaning": (0.00, 3.18, 0.00),
    "meaning of two clauses": (0.00, 4.68, 0.00),
    "meaning of a clause": (0.00, 5.27, 0.00),
    "close to others too": (0.00, -7.73, 0.00),
    "one pattern": (-3.07, -2.67, 0.00),
    "one thing shared": (0.00, -0.11, 0.00),
    "twins": (-1.86, -2.06, 0.00),
    "only seem alike": (0.00, -0.48, 0.00),
    "open alike, then part": (-2.41, -4.18, 0.00),
    "opening clauses": (0.60, 0.11, 0.53),
    "own subjects": (-0.72, -0.23, -0.23),
    "own names": (-0.19, -0.41, 0.83),
    "own details": (-0.87, -0.20, 0.00),
    "rival values": (0.72, -0.03, 1.95),
    "both deny it": (2.23, 2.34, -0.99),
    "one denies it": (0.09, 0.50, 0.42),
    "one denies a name": (1.44, 0.94, 0.96),
    "one tells of a change": (0.89, 0.63, 1.97),
    "a clash": (1.84, 1.23, 2.35),
    "a plain clash": (0.08, 0.36, 0.40),
}


def chance(features: Mapping[str, float], model: int) -> float:
    total = sum([WEIGHTS[name][model] * value for name, value in features.items()])
    return 1 / (1 + math.exp(-total))
