"""How well a text must match to count as a fit.

Someone who asks can pass over a poor hit. What a prompt loads unasked takes room and misleads.
"""

import math
from typing import NamedTuple

# The more skills there are, the closer the best of them comes to any turn by chance.
_FEW_SKILLS, _MANY_SKILLS = 10, 200
_BAR_AMONG_FEW, _BAR_AMONG_MANY = 0.25, 0.31


class Threshold(NamedTuple):
    score: float  # with the model
    words_alone: float  # the evidence from words that is enough without it
    words_anyway: float = math.inf  # and that which is enough whatever the model sees
    telling: float = 0  # that which a quotation, or most of the query's words, must also give
    chance: float = (
        0  # added to `score` where only everyday words, which sway the model, are shared
    )
    runner_up: float = math.inf  # the score that is enough once another text fits


def for_facts(asked: bool) -> Threshold:
    """Return the threshold for facts. It is low, as a stray fact costs only a line."""
    bar = Threshold(0.18, 0.6, 0.6)
    return bar if asked else bar._replace(telling=0.5, chance=0.05)


def for_skills(asked: bool, count: int) -> Threshold:
    if asked:
        return Threshold(0.22, 0.6, runner_up=0.18)
    share = math.log(max(count / _FEW_SKILLS, 1), _MANY_SKILLS / _FEW_SKILLS)
    score = _BAR_AMONG_FEW + min(share, 1) * (_BAR_AMONG_MANY - _BAR_AMONG_FEW)
    return Threshold(score, 0.85, telling=0.5, chance=0.05)
