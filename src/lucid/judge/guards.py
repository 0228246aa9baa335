"""Rules that hold whatever the trees say, since labelled data has too few cases to teach them."""

from lucid.judge.differences import Features


def may_repeat(features: Features) -> bool:
    """Return false for facts whose likeness is of a kind that misleads."""
    if features["second_match"] >= 0.15:  # more than one clause is alike
        return True
    same_frame = features["same_frame"] if features["clauses_max"] == 1 else 0
    has_other_value = same_frame >= 0.7 and features["own_words_min"] > 0
    only_reorders = features["own_words_max"] == 0 and features["same_order"] < 1
    swaps_names = same_frame >= 0.5 and only_reorders and features["shared_names"] > 0
    shares_only_a_name = features["shared_names"] == 1 and features["own_words_min"] > 0
    shares_only_a_condition = features["shared_as_condition"] == 1
    names_rivals = features["rival_things"] > 0
    return not any(
        (has_other_value, swaps_names, shares_only_a_name, shares_only_a_condition, names_rivals)
    )


def may_contradict(features: Features) -> bool:
    """Return whether facts on one subject have a denial, or two values in one place."""
    if features["own_subject_min"] > 0:  # each heading names something that the other fact lacks
        return False
    if features["rival_values"] > 0 and features["own_before_verb"] == 2:  # "Room 12", "Room 14"
        return False
    has_two_values = features["own_words_min"] > 0 and features["own_runs_max"] <= 2
    return has_two_values or features["denied_by_one"] > 0


def is_plain_repeat(features: Features) -> bool:
    """Return whether the facts share a long sentence, or differ by no more than one added word."""
    if features["denied_by_one"] > 0 or not may_repeat(features):
        return False
    if features["clauses_max"] > 1:
        is_same = features["clause_cosine"] >= 0.99 and features["clause_ratio"] >= 95
        return is_same and features["clause_shared"] >= 5
    adds_little = features["own_words_min"] == 0 and features["own_words_max"] <= 1
    is_same = features["common_words"] >= 2 and features["same_order"] == 1
    return adds_little and is_same and features["own_subject_min"] == 0
