"""The numbers that describe a pair of facts."""

import math
from collections import defaultdict
from itertools import product
from operator import itemgetter
from typing import NamedTuple

from rapidfuzz import fuzz

from lucid.judge.conflicts import conflicts_of
from lucid.judge.differences import Features, both, differences_of, share
from lucid.judge.documents import Document, light_terms
from lucid.judge.neighbours import Match, TermIndex, score_of
from lucid.model import Fact

_MAX_CHARS = 400  # of a text that is compared letter by letter
_MAX_LINKS = 64  # pairs of clauses that one term may link; a commoner term shows nothing
_MAX_MATCHES = 16
_MIN_DISPUTED_COSINE = 0.25


class PairedFact(NamedTuple):
    """One fact of a pair."""

    fact: Fact
    document: Document
    subject: frozenset[str]  # the terms of the heading or lead-in just above it


class Comparison(NamedTuple):
    """Two facts, their like clauses, and the features by which they are judged."""

    a: PairedFact
    b: PairedFact
    matches: list[Match]
    disputed: Match  # the clauses at issue, if the facts contradict each other
    features: Features


def matches_of(a: Document, b: Document, index: TermIndex) -> list[Match]:
    """Return the clauses that share terms, likest first, with each clause in one match at most."""
    shared: dict[tuple[int, int], float] = defaultdict(float)
    for term in sorted(a.terms & b.terms):  # in one order, so that the sums are always the same
        mine, theirs, weight = a.places[term], b.places[term], index.weights[term]
        if len(mine) * len(theirs) <= _MAX_LINKS:
            for places in product(mine, theirs):
                shared[places] += weight
    scored = []
    for (i, j), weight in sorted(shared.items(), key=itemgetter(1), reverse=True)[:_MAX_MATCHES]:
        cosine = weight / math.sqrt(index.size(a.clauses[i].terms) * index.size(b.clauses[j].terms))
        scored.append(Match(score_of(cosine, weight), cosine, i, j))
    matches: list[Match] = []
    taken_a, taken_b = set(), set()
    for match in sorted(scored, reverse=True):
        if match.a not in taken_a and match.b not in taken_b:
            matches.append(match)
            taken_a.add(match.a)
            taken_b.add(match.b)
    return matches or [Match(0, 0, 0, 0)]


def _disputed_match(a: Document, b: Document, matches: list[Match]) -> Match:
    """Return the likest clauses that do not plainly agree, or else the likest of all."""
    for match in matches:
        first, second = a.clauses[match.a], b.clauses[match.b]
        agree = first.terms == second.terms and first.denials == second.denials
        if match.cosine >= _MIN_DISPUTED_COSINE and not agree:
            return match
    return matches[0]


def compare(a: PairedFact, b: PairedFact, matches: list[Match], index: TermIndex) -> Comparison:
    """Return the comparison of two facts, given what `matches_of` found in them."""
    disputed = _disputed_match(a.document, b.document, matches)
    conflicts, conflicting = conflicts_of(a.document, b.document, matches, index)
    features = {
        **_wholes(a.document, b.document, index),
        **_clauses(a.document, b.document, matches, index),
        **_contexts(a, b),
        "disputed_cosine": disputed.cosine,
        **differences_of(a.document.clauses[disputed.a], b.document.clauses[disputed.b]),
        **conflicts,
    }
    return Comparison(a, b, matches, conflicting or disputed, features)


def _wholes(a: Document, b: Document, index: TermIndex) -> Features:
    shared = a.terms & b.terms
    bigrams = len(a.bigrams & b.bigrams)
    return {
        **_overlap("whole", a.terms, b.terms, index),
        **_ratios("whole", " ".join(a.sequence[:80]), " ".join(b.sequence[:80])),
        **both("terms", len(a.terms), len(b.terms)),
        **both("clauses", len(a.clauses), len(b.clauses)),
        **both("own_values", len(a.values - b.values), len(b.values - a.values)),
        **both("non_ascii", a.non_ascii, b.non_ascii),
        "shared_values": len(a.values & b.values),
        "shared_mean": index.weight(shared) / max(len(shared), 1),
        "bigrams": bigrams,
        "bigrams_contained": bigrams / max(min(len(a.bigrams), len(b.bigrams)), 1),
    }


def _clauses(a: Document, b: Document, matches: list[Match], index: TermIndex) -> Features:
    first, second = a.clauses[matches[0].a], b.clauses[matches[0].b]
    first_in_b = index.weight(first.terms & b.terms) / index.size(first.terms)
    second_in_a = index.weight(second.terms & a.terms) / index.size(second.terms)
    around_a, around_b = a.terms_around(matches[0].a), b.terms_around(matches[0].b)
    around = index.weight(around_a & around_b)
    scores = [match.score for match in matches] + [0.0, 0.0]
    return {
        **_overlap("clause", first.terms, second.terms, index),
        **_ratios("clause", first.text, second.text),
        **both("clause_in_whole", first_in_b, second_in_a),
        "around_shared": around,
        "around_cosine": around / math.sqrt(index.size(around_a) * index.size(around_b)),
        "close_matches": sum(match.score for match in matches if match.cosine >= 0.5),
        "best_match": scores[0],
        "second_match": scores[1],
        "third_match": scores[2],
        "all_matches": sum(scores) / min(len(a.clauses), len(b.clauses)),
    }


def _contexts(a: PairedFact, b: PairedFact) -> Features:
    label_a, label_b = a.document.label - light_terms(), b.document.label - light_terms()
    own_a = a.subject - b.subject - b.document.terms
    own_b = b.subject - a.subject - a.document.terms
    return {
        "same_store": a.fact.store == b.fact.store,
        "contexts": bool(a.fact.context) + bool(b.fact.context),
        "same_context": bool(a.fact.context) and a.fact.context == b.fact.context,
        **both("own_subject", len(own_a), len(own_b)),
        **both("label_found", share(label_a, b.document.terms), share(label_b, a.document.terms)),
    }


def _overlap(name: str, a: frozenset[str], b: frozenset[str], index: TermIndex) -> Features:
    shared, size_a, size_b = index.weight(a & b), index.size(a), index.size(b)
    return {
        f"{name}_shared": shared,
        f"{name}_cosine": shared / math.sqrt(size_a * size_b),
        f"{name}_contained": len(a & b) / max(min(len(a), len(b)), 1),
        **both(f"{name}_covered", shared / size_a, shared / size_b),
        **both(f"{name}_own", size_a - shared, size_b - shared),
    }


def _ratios(name: str, a: str, b: str) -> Features:
    a, b = a[:_MAX_CHARS].lower(), b[:_MAX_CHARS].lower()
    return {f"{name}_ratio": fuzz.ratio(a, b), f"{name}_set_ratio": fuzz.token_set_ratio(a, b)}
