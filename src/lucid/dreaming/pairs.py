"""Puts the likely pairs of a brain's facts before the judge."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lucid.dreaming.candidates import candidates
from lucid.dreaming.evidence import Evidence
from lucid.dreaming.proposals import is_private
from lucid.model import Fact
from lucid.storage.audience import audience_of
from lucid.text.containment import subject_of
from lucid.text.judge import Verdict, weigh
from lucid.text.reading import Reading, as_groups, read
from lucid.text.terms import keys_of

_SELF_CONTAINED = 5  # terms from which a fact names its own subject
_ANY_SUBJECT = """memory fact general misc miscellaneous lesson learned context profile decision
long term key core personal people project tool setup environment workflow style communication"""
_STEP = 500  # facts or pairs between reports of progress


class Judged(NamedTuple):
    a: Fact
    b: Fact
    verdict: Verdict


def readings_of(evidence: Evidence, facts: Sequence[Fact]) -> list[Reading]:
    equivalents = as_groups(evidence.settings.dreaming.equivalents)
    readings = []
    for at, fact in enumerate(facts):
        if at % _STEP == 0:
            evidence.progress("reading", at / len(facts))
        readings.append(read(fact.words, equivalents))
    return readings


def judged_pairs(evidence: Evidence, facts: Sequence[Fact]) -> list[Judged]:
    """Return every related pair. Facts for different audiences can disagree, but never repeat."""
    circles: dict[str, list[Fact]] = defaultdict(list)
    for fact in facts:  # a private fact is compared only within its store
        if fact.role not in ("lead-in", "pointer", "generated"):
            circles[fact.store if is_private(evidence, fact) else ""].append(fact)
    return [
        pair
        for private, circle in circles.items()
        for pair in _within(evidence, circle, bool(private))
        if pair.verdict.relation == "contradiction"
        or audience_of(pair.a, evidence.settings) == audience_of(pair.b, evidence.settings)
    ]


def _within(evidence: Evidence, distinct: Sequence[Fact], private: bool) -> Iterator[Judged]:
    subjects = {fact.id: _subject(fact) for fact in distinct}
    embed = None if private else evidence.embed
    absorbed = readings_of(evidence, [fact for fact in distinct if fact.supersedes])
    found = candidates(readings_of(evidence, distinct), embed, evidence.progress, absorbed)
    for at, (i, j, pair) in enumerate(found):
        if at % _STEP == 0:
            evidence.progress("comparing", at / len(found))
        a, b = distinct[i], distinct[j]
        mine = subjects[a.id].difference(subjects[b.id], pair.b.whole.keys)
        theirs = subjects[b.id].difference(subjects[a.id], pair.a.whole.keys)
        brief = min(len(pair.a.whole.keys), len(pair.b.whole.keys)) < _SELF_CONTAINED
        if (mine and theirs) or (brief and (mine or theirs)):
            continue
        pair.across_stores = a.store != b.store
        if (verdict := weigh(pair)).relation:
            yield Judged(a, b, verdict._replace(sure=False) if mine or theirs else verdict)


def _subject(fact: Fact) -> frozenset[str]:
    """What a fact is about by its place in its file, such as the person in a heading above it."""
    place = " ".join(subject_of(fact))
    return read(place).whole.keys - keys_of(_ANY_SUBJECT) if place else frozenset()


def best_of(judged: Sequence[Judged], relation: str, each: int) -> Iterator[Judged]:
    """The pairs so related, likeliest first, with no fact in more than `each` of them."""
    seen: Counter[str] = Counter()
    related = [pair for pair in judged if pair.verdict.relation == relation]
    for pair in sorted(related, key=lambda pair: (not pair.verdict.sure, -pair.verdict.score)):
        if max(seen[pair.a.id], seen[pair.b.id]) < each:
            seen.update((pair.a.id, pair.b.id))
            yield pair
