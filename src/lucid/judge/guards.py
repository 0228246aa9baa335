"""Rules that hold whatever the trees say, since labelled data has too few cases to teach them."""

from lucid.judge.differences import Features


def may_repeat(features: Features) -> bool:
    """Return false for facts whose likeness is of a kind that misleads."""
    if features["second_match"] >= 0.15:  # more than one clause is alike
        return True
    same_frame = features["same_frame"] if features["clauses_max"] == 1 else 0
    # In a long sentence, one other word is more often a rewording than another value.
    is_value = features["rival_values"] > 0 or features["common_words"] <= 3
    has_other_value = same_frame >= 0.7 and features["own_words_min"] > 0 and is_value
    swaps_roles = features["swapped"] > 0 and features["same_frame"] >= 0.5
    opens_alike = features["first_own_min"] > 0 and features["shared_after_max"] == 0
    shares_only_a_name = features["shared_names"] == 1 and opens_alike
    shares_only_a_condition = features["shared_as_condition"] == 1
    names_rivals = features["rival_things"] > 0
    return not any(
        (has_other_value, swaps_roles, shares_only_a_name, shares_only_a_condition, names_rivals)
    )


def may_contradict(features: Features) -> bool:
    """Return whether facts on one subject have a denial, or two values in one place."""
    if features["own_subject_min"] > 0:  # each heading names something that the other fact lacks
        return False
    if features["rival_values"] > 0 and features["own_before_verb"] == 2:  # "Room 12", "Room 14"
        return False
    has_two_values = features["own_words_min"] > 0 and features["own_runs_max"] <= 2
    signs = "denied_by_one", "rejected_stated", "values_support"
    return has_two_values or any(features[sign] > 0 for sign in signs)


def is_plain_repeat(features: Features) -> bool:
    """Return whether the facts share a long sentence, or differ by no more than one added word."""
    if features["denied_by_one"] > 0 or not may_repeat(features):
        return False
    if features["clauses_max"] > 1:
        is_same = features["clause_cosine"] >= 0.99 and features["clause_ratio"] >= 95
        return is_same and features["clause_shared"] >= 5
    if features["same_frame"] == 1 and features["common_words"] > 0:  # the very same tokens
        return features["own_subject_min"] == 0
    adds_little = features["own_words_min"] == 0 and features["own_words_max"] <= 1
    is_same = features["common_words"] >= 2 and features["same_order"] == 1
    adds_a_case = features["cue_condition"] == 1
    return adds_little and is_same and not adds_a_case and features["own_subject_min"] == 0
