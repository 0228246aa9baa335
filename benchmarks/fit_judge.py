"""Fit both judges' weights, and report how they do on homes that they were not fitted to.

    python -m benchmarks.fit_judge LABELS.jsonl MIRRORS [--write] [--misses]

See score_real.py for the two paths. The invented homes, less the blind ones, are used too.
Cross-validation is by owner. A fold's calibration and thresholds come from the other folds alone.
"""

from argparse import ArgumentParser, Namespace
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks import fit_staleness, score_real
from benchmarks.boosting import calibrated, fit_trees, rescaled
from benchmarks.labelled import FOLDS, Home, folds_of, invented_homes, real_homes
from lucid.judge import guards, pairs, staleness, trees
from lucid.judge.trees import Floats, Trees
from lucid.model import Fact

LIKELY = 0.85  # the probability from which Review says "likely"
OPTIONS = {"learning_rate": 0.08, "l2_regularization": 3.0, "max_features": 0.3, "max_bins": 63}


@dataclass(frozen=True)
class Question:
    """One classifier: the labels that mean yes, and how it is fitted."""

    yes: tuple[str, ...]
    real_weight: float  # of a published pair, against 1 for an invented one
    precision: float | None  # the threshold is the lowest that reaches it; None means 0.5
    options: dict[str, float]
    # The starts of the names of features that are hidden, or can only raise or lower the odds.
    hidden: str = ""
    raising: str = ""
    lowering: str = ""


QUESTIONS = {
    "redundant": Question(
        ("duplicate", "overlap"),
        1.7,
        0.74,
        {"max_iter": 150, "min_samples_leaf": 8, "max_features": 0.15},
        hidden="whole_own terms_ clauses_ own_values",  # a long note is judged like a short one
        raising="whole_shared whole_co whole_ratio whole_set clause_shared clause_co clause_in"
        " clause_ratio clause_set best_match second_match third_match all_matches"
        " shared_mean bigrams around_ close_matches",
        lowering="rival_values rival_things rival_numbers shared_as_condition denial_stated"
        " denied_by_one own_words_ shared_names"
        " rejected_stated values_support swapped",
    ),
    # Nearly all plain contradictions are invented, so what marks an invented home is hidden.
    "contradictory": Question(
        ("contradiction",),
        4.0,
        0.8,
        {"max_iter": 150, "min_samples_leaf": 6, "depth": 5},
        hidden="same_store same_context contexts own_subject non_ascii bigrams shared_mean"
        " whole_ratio whole_set clause_ratio clause_set",
        raising="denial_stated denied_by_one rival_things cue_single cue_choice cue_ended"
        " cue_change same_frame disputed_cosine rejected_ values_support values_adjacent",
        lowering="own_scopes cue_several cue_condition own_runs_max own_words_max denied_by_both"
        " terms_ clauses_ own_before_verb swapped replacement_known values_own_names",
    ),
    "whole": Question(("duplicate",), 1.0, None, {"max_iter": 60, "depth": 3}),
}


@dataclass(frozen=True)
class Table:
    """Every compared pair of every home."""

    compared: list[list[pairs.Comparison]]  # by home
    features: tuple[str, ...]
    rows: Floats
    labels: np.ndarray
    folds: np.ndarray
    is_real: np.ndarray
    may_repeat: np.ndarray
    may_contradict: np.ndarray

    def asked(self, question: str) -> np.ndarray:
        """Return which rows the question is asked of."""
        if question == "whole":
            return np.isin(self.labels, QUESTIONS["redundant"].yes)
        possible = self.may_repeat if question == "redundant" else self.may_contradict
        return possible & (self.labels != "either")


def table_of(homes: Sequence[Home]) -> Table:
    compared = [list(pairs.comparisons(home.facts)) for home in homes]
    labels = []
    for home, comparisons in zip(homes, compared, strict=True):
        known = dict(home.labels)
        for pair in comparisons:
            group = frozenset(home.keys[side.fact.id] for side in (pair.a, pair.b))
            # Nobody labelled the repeats between files that different agents read.
            is_scored = home.share_audience(pair.a.fact, pair.b.fact) or group in known
            labels.append(known.get(group, "") if len(group) == 2 and is_scored else "either")
    every = [pair for comparisons in compared for pair in comparisons]
    sizes = list(map(len, compared))
    return Table(
        compared=compared,
        features=tuple(every[0].features),
        rows=np.array([list(pair.features.values()) for pair in every], np.float64).round(4),
        labels=np.array(labels),
        folds=np.repeat(folds_of(homes), sizes),
        is_real=np.repeat([home.kind != "invented" for home in homes], sizes),
        may_repeat=np.array([guards.may_repeat(pair.features) for pair in every]),
        may_contradict=np.array([guards.may_contradict(pair.features) for pair in every]),
    )


def fit(table: Table, name: str) -> dict[int | None, Trees]:
    """Return a finished classifier for each held-out fold, and under None one fitted to all."""
    question, asked = QUESTIONS[name], table.asked(name)
    answers = np.isin(table.labels, question.yes)
    weights = np.where(table.is_real, question.real_weight, 1)
    # Published homes have enough repeats to set the scale alone, but not enough contradictions.
    counted = asked & (table.is_real | (name != "redundant"))

    def named(starts: str) -> np.ndarray:
        return np.array([feature.startswith(tuple(starts.split())) for feature in table.features])

    rows = np.where(named(question.hidden), 0, table.rows)
    directions = named(question.raising).astype(int) - named(question.lowering)
    options = OPTIONS | question.options | {"monotonic_cst": directions}

    @cache
    def without(folds: frozenset[int]) -> Trees:
        used = asked & ~np.isin(table.folds, list(folds))
        return fit_trees(table.features, rows[used], answers[used], weights[used], **options)

    def finished(held_out: frozenset[int]) -> Trees:
        unseen = np.zeros(len(answers))
        for fold in set(range(FOLDS)) - held_out:
            inside = table.folds == fold
            unseen[inside] = without(held_out | {fold}).probabilities(rows[inside])
        used = counted & ~np.isin(table.folds, list(held_out))
        model = calibrated(without(held_out), unseen[used], answers[used])
        if question.precision is None:
            return model
        lowest = threshold_for(unseen[used], answers[used], weights[used], question.precision)
        return replace(model, threshold=rescaled(lowest, unseen[used], answers[used]))

    by_fold = {fold: finished(frozenset({fold})) for fold in range(FOLDS)}
    return {**by_fold, None: finished(frozenset())}


def threshold_for(scores: Floats, answers: np.ndarray, weights: Floats, precision: float) -> float:
    """Return the lowest score from which that share of the answers is yes, or else the highest."""
    order = np.argsort(-scores)
    shares = np.cumsum((answers * weights)[order]) / np.cumsum(weights[order])
    return float(scores[order[shares >= precision]].min(initial=scores.max()))


def findings_of(
    home: Home, verdicts: Sequence[pairs.Verdict], stale: Sequence[staleness.Stale]
) -> list[tuple[float, score_real.Finding]]:
    """Return what was found in a home as score_real.py takes it, each after its probability."""

    def finding(kind: str, *facts: Fact, suggested: bool = False) -> score_real.Finding:
        group = frozenset(home.keys[fact.id] for fact in facts)
        return score_real.Finding(kind, group, suggested, lossy=False)

    found = [
        (each.probability, finding("stale", each.fact, suggested=each.reason == staleness.TEMPLATE))
        for each in stale
    ]
    for verdict in verdicts:
        kind = "merge" if verdict.relation == "duplicate" else verdict.relation
        is_raised = kind == "contradiction" or home.share_audience(verdict.a, verdict.b)
        if is_raised and home.keys[verdict.a.id] != home.keys[verdict.b.id]:
            found.append((verdict.probability, finding(kind, verdict.a, verdict.b)))
    return found


def report(
    homes: Sequence[Home], found: Sequence[list[tuple[float, score_real.Finding]]], misses: bool
) -> None:
    """Print the figures for each kind of home, counted as score_real.py counts them."""
    unread = fit_staleness.unread_owners(homes)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for home, findings in zip(homes, found, strict=True):
        every = [finding for _, finding in findings]
        counted = score_real.count(home.record, {}, every, Namespace(misses=misses, texts=False))
        # Homes that were written to train the judge are shown apart.
        counts["training" if home.is_for_pairs else home.kind].update(counted)
        if home.kind == "invented":
            continue
        counts["published"].update(counted)
        if home.owner in unread:
            counts["published, unread for cues"].update(counted)
        likely = [finding for probability, finding in findings if probability >= LIKELY]
        counted = score_real.count(home.record, {}, likely, Namespace(misses=False))
        counts[f"published, from {LIKELY}"].update(counted)
    for measure in ("redundancy", "contradiction", "stale", "overall"):
        print(f"{measure:28} right raised labelled precision recall   F1")
        for kind, counted in sorted(counts.items()):
            figures = score_real.figures_of(counted)
            totals = (counted[f"{measure} {part}"] for part in ("right", "said", "gold"))
            shares = (figures[f"{measure} {part}"] for part in ("precision", "recall", "F1"))
            print("  {:26} {:5} {:6} {:8} {:9.2f} {:6.2f} {:4.2f}".format(kind, *totals, *shares))
    published = counts["published"]
    print(f"templates: {published['suggested wrongly']} wrong of {published['suggested']}")


def cross_validate(homes: Sequence[Home]) -> tuple[list[list[pairs.Verdict]], dict[str, Trees]]:
    """Return each home's verdicts by weights that never saw it, and the weights fitted to all."""
    table = table_of(homes)
    fitted = {question: fit(table, question) for question in QUESTIONS}
    found = []
    for compared, fold in zip(table.compared, folds_of(homes), strict=True):
        models = {question: fitted[question][fold] for question in QUESTIONS}
        found.append(pairs.verdicts_of(compared, models))
    return found, {question: fitted[question][None] for question in QUESTIONS}


def main() -> None:
    parser = ArgumentParser(description="Fit and cross-validate the judges.")
    parser.add_argument("labels", type=Path)
    parser.add_argument("mirrors", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the weights in the package")
    parser.add_argument("--misses", action="store_true", help="print the keys of wrong findings")
    args = parser.parse_args()
    homes = [*real_homes(args.labels, args.mirrors), *invented_homes()]
    verdicts, models = cross_validate(homes)
    stale, stale_model = fit_staleness.cross_validate(homes)
    report(homes, list(map(findings_of, homes, verdicts, stale)), args.misses)
    if args.write:
        trees.save(pairs.WEIGHTS, models)
        trees.save(staleness.WEIGHTS, {"stale": stale_model})


if __name__ == "__main__":
    main()
