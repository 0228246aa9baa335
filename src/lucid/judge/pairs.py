"""Judge which facts repeat, overlap or contradict each other."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Literal

import numpy as np

from lucid.judge import guards, trees
from lucid.judge.differences import Features
from lucid.judge.documents import Equivalents, document, light_terms, segment
from lucid.judge.features import Comparison, PairedFact, compare, matches_of
from lucid.judge.neighbours import TermIndex
from lucid.judge.substitutions import Correction, changes_meaning, correction_in
from lucid.model import Fact
from lucid.text.clauses import Span

Relation = Literal["duplicate", "overlap", "contradiction"]
Models = Mapping[str, trees.Trees]

WEIGHTS = "pairs.json"
_MIN_MATCH = 0.04  # with no clauses more alike than this, two facts are not worth judging
_PLAIN_REPEAT = 0.8  # the least that a plain repeat gets; an added word can still narrow a fact
_CORRECTION = 0.6  # for a changed value: a judgement, as published memories have too few to fit
_MIN_SHOWN_COSINE = 0.5
_JUDGED_FOR_ONE = 8
_BATCH = 1024


@dataclass(frozen=True, slots=True)
class Verdict:
    """Two facts, and how they are related."""

    a: Fact
    b: Fact
    relation: Relation
    probability: float  # that the facts contradict each other, or else that one repeats the other
    # The clauses at issue in `a.text` and `b.text`, likest first. They correspond one to one.
    spans_a: tuple[Span, ...]
    spans_b: tuple[Span, ...]


_last_index: list[TermIndex] = []  # an agent writes again and again to much the same facts


def related_pairs(facts: Sequence[Fact], equivalents: Equivalents = ()) -> list[Verdict]:
    """Return the related pairs among facts in file order, likeliest first. `a` is the earlier."""
    return verdicts_of(comparisons(facts, equivalents))


def related_to(new: Fact, facts: Sequence[Fact], equivalents: Equivalents = ()) -> list[Verdict]:
    """Return the facts that a new one is related to, likeliest first. `b` is the new one."""
    every = [*facts, new]
    documents = [document(fact.words, equivalents) for fact in every]
    index = TermIndex(documents, _last_index[0] if _last_index else None)
    _last_index[:] = [index]
    nearest = index.nearest_to(len(facts), _JUDGED_FOR_ONE)
    compared = _compare(every, index, [(at, len(facts)) for at in nearest], equivalents)
    return verdicts_of(compared, with_known_ports=True)


def comparisons(facts: Sequence[Fact], equivalents: Equivalents = ()) -> Iterator[Comparison]:
    """Yield the pairs that are worth judging, with their features."""
    index = TermIndex([document(fact.words, equivalents) for fact in facts])
    return _compare(facts, index, index.pairs(), equivalents)


def _compare(
    facts: Sequence[Fact],
    index: TermIndex,
    pairs: Iterable[tuple[int, int]],
    equivalents: Equivalents,
) -> Iterator[Comparison]:
    @cache
    def paired(at: int) -> PairedFact:
        fact = facts[at]
        heading = segment(fact.context[-1] if fact.context else "", equivalents)
        return PairedFact(fact, index.documents[at], heading.terms - light_terms())

    for first, second in pairs:
        a, b = paired(first), paired(second)
        matches = matches_of(a.document, b.document, index)
        if matches[0].score >= _MIN_MATCH:
            yield compare(a, b, matches, index)


def verdicts_of(
    compared: Iterable[Comparison], models: Models | None = None, with_known_ports: bool = False
) -> list[Verdict]:
    """Return the verdicts on the related pairs, by these classifiers or else the package's own."""
    found: list[Verdict] = []
    corrections: dict[tuple[str, ...], list[Verdict]] = defaultdict(list)
    waiting = iter(compared)
    while batch := list(islice(waiting, _BATCH)):
        others = []
        for comparison in batch:
            correction = _correction_in(comparison)
            if not correction:
                others.append(comparison)
            elif with_known_ports or not correction.is_of_known_ports:
                verdict = _verdict(comparison, "contradiction", _CORRECTION)
                corrections[correction.frame].append(verdict)
        if others:
            found += _judge(others, models or _models(tuple(others[0].features)))
    # One sentence with three values or more is a series of records.
    found += [verdicts[0] for verdicts in corrections.values() if len(verdicts) == 1]
    return sorted(found, key=lambda verdict: -verdict.probability)


def _correction_in(comparison: Comparison) -> Correction | None:
    if not comparison.features["rival_values"] or comparison.features["own_subject_min"]:
        return None
    a, b = comparison.a.document, comparison.b.document
    return correction_in(a, b, comparison.disputed)


def _judge(batch: list[Comparison], models: Models) -> Iterator[Verdict]:
    rows = np.array([list(comparison.features.values()) for comparison in batch], np.float64)

    def probabilities(question: str, guard: Callable[[Features], bool]) -> trees.Floats:
        are_possible = [guard(comparison.features) for comparison in batch]
        found = np.zeros(len(batch))
        found[are_possible] = models[question].probabilities(rows[are_possible])
        return found

    contradictory = probabilities("contradictory", guards.may_contradict)
    is_contradiction = contradictory >= models["contradictory"].threshold
    for at in np.flatnonzero(is_contradiction):
        yield _verdict(batch[at], "contradiction", contradictory[at])

    redundant = probabilities("redundant", guards.may_repeat)
    are_plain = [guards.is_plain_repeat(comparison.features) for comparison in batch]
    redundant[are_plain] = np.maximum(redundant[are_plain], _PLAIN_REPEAT)
    likely = np.flatnonzero(~is_contradiction & (redundant >= models["redundant"].threshold))
    repeats = [
        at for at in likely if not changes_meaning(batch[at].a.document, batch[at].b.document)
    ]
    are_whole = models["whole"].probabilities(rows[repeats]) >= models["whole"].threshold
    for at, is_whole in zip(repeats, are_whole, strict=True):
        yield _verdict(batch[at], "duplicate" if is_whole else "overlap", redundant[at])


@cache
def _models(features: tuple[str, ...]) -> Models:
    return trees.load(WEIGHTS, features)


def _verdict(comparison: Comparison, relation: Relation, probability: float) -> Verdict:
    best, *others = comparison.matches
    if relation == "contradiction":
        shown = [comparison.disputed]
    else:
        shown = [best, *(match for match in others if match.cosine >= _MIN_SHOWN_COSINE)]
    return Verdict(
        a=comparison.a.fact,
        b=comparison.b.fact,
        relation=relation,
        probability=round(float(probability), 4),
        spans_a=tuple(_span_in_text(comparison.a, match.a) for match in shown),
        spans_b=tuple(_span_in_text(comparison.b, match.b) for match in shown),
    )


def _span_in_text(side: PairedFact, clause: int) -> Span:
    """Return where a clause is in the fact's text, which may have comments that were not read."""
    span = side.document.spans[clause]
    words = span.of(side.document.text)
    start = side.fact.text.find(words, span.start)
    return Span(start, start + len(words)) if start >= 0 else Span(0, len(side.fact.text))
