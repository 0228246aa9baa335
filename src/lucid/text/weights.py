"""Logistic models over the features of `likeness.py`. `benchmarks/fit_likeness.py` fits them."""

import math
from collections.abc import Mapping

ON_WORDS, WITH_MEANING, AT_ODDS = range(3)

# That two facts speak of one thing, on words alone and with the embedding model; and that, if
# they do, they contradict each other.
WEIGHTS = {
    "bias": (-5.55, -6.10, -1.99),
    "shared": (1.86, 0.70, 0.00),
    "in one clause": (1.68, 0.00, 0.00),
    "share of the shorter": (0.89, 0.00, -5.29),
    "share of a phrase": (2.52, 1.62, 0.00),
    "phrases match": (0.29, 0.00, 0.00),
    "same values": (1.11, 1.64, -0.91),
    "same characters": (3.30, 0.00, 0.00),
    "across stores": (1.22, 1.06, 0.00),
    "meaning": (0.00, 3.23, 0.00),
    "meaning of two clauses": (0.00, 5.21, 0.00),
    "meaning of a clause": (0.00, 5.09, 0.00),
    "close to others too": (0.00, -8.40, 0.00),
    "one pattern": (-2.19, -1.98, 0.00),
    "one thing shared": (0.00, -0.12, 0.00),
    "twins": (-2.24, -2.73, 0.00),
    "only seem alike": (0.00, -0.33, 0.00),
    "open alike, then part": (-2.42, -4.50, 0.00),
    "opening clauses": (0.47, 0.08, 0.80),
    "own subjects": (-0.55, 0.00, -0.12),
    "own names": (0.00, -0.07, 0.34),
    "own details": (-0.90, -0.52, 0.00),
    "rival values": (0.62, 0.14, 2.01),
    "both deny it": (1.96, 1.89, -0.93),
    "one denies it": (0.21, 0.61, 0.66),
    "one denies a name": (0.96, 0.63, 0.24),
    "one tells of a change": (0.63, 0.58, 1.83),
    "a clash": (1.80, 1.31, 2.45),
    "a plain clash": (0.01, 0.27, 0.43),
}


def chance(features: Mapping[str, float], model: int) -> float:
    total = sum([WEIGHTS[name][model] * value for name, value in features.items()])
    return 1 / (1 + math.exp(-total))
