"""Puts the likely pairs of a brain's facts before the judge."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lucid.dreaming.candidates import candidates
from lucid.dreaming.evidence import Evidence
from lucid.dreaming.proposals import is_private
from lucid.model import Fact
from lucid.storage.formats.registry import format_of
from lucid.text.judge import Verdict, weigh
from lucid.text.reading import Reading, as_groups, read
from lucid.text.sameness import plain
from lucid.text.terms import keys_of

_REPEAT = Verdict("duplicate", True, "The same words.", 1, spare=(0, 1))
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
        readings.append(read(fact.text, equivalents))
    return readings


def judged_pairs(evidence: Evidence, facts: Sequence[Fact], current: set[str]) -> list[Judged]:
    """Every related pair. Facts that are not `current` are looked at only for plain repeats."""
    circles: dict[str, list[Fact]] = defaultdict(list)
    for fact in facts:  # a private fact is compared only within its store
        circles[fact.store if is_private(evidence, fact) else ""].append(fact)
    return [
        judged
        for private, circle in circles.items()
        for judged in _within(evidence, circle, current, bool(private))
    ]


def _within(
    evidence: Evidence, facts: Sequence[Fact], current: set[str], private: bool
) -> Iterator[Judged]:
    subjects = {fact.id: _subject(evidence, fact) for fact in facts}
    first: dict[tuple[object, ...], Fact] = {}
    for fact in facts:
        # The same words on another day are another episode.
        day = fact.created if fact.kind == "episode" else None
        key = plain(fact.text), subjects[fact.id], day, fact.id in current
        if (earlier := first.setdefault(key, fact)) is not fact:
            yield Judged(earlier, fact, _REPEAT)
    distinct = [fact for fact in first.values() if fact.id in current]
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


def _subject(evidence: Evidence, fact: Fact) -> frozenset[str]:
    """What a fact is about by its place in its file, such as the person in a heading above it."""
    place = format_of(evidence.settings.stores[fact.store]).subject(fact)
    return read(place).whole.keys - keys_of(_ANY_SUBJECT) if place else frozenset()


def best_of(judged: Sequence[Judged], relation: str, each: int) -> Iterator[Judged]:
    """The pairs so related, likeliest first, with no fact in more than `each` of them."""
    seen: Counter[str] = Counter()
    related = [pair for pair in judged if pair.verdict.relation == relation]
    for pair in sorted(related, key=lambda pair: (not pair.verdict.sure, -pair.verdict.score)):
        if max(seen[pair.a.id], seen[pair.b.id]) < each:
            seen.update((pair.a.id, pair.b.id))
            yield pair
