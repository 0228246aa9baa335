"""Puts the likely pairs of a brain's facts before the judge."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lucid.dreaming.candidates import candidates
from lucid.dreaming.evidence import Evidence
from lucid.dreaming.proposals import is_private
from lucid.model import Fact
from lucid.text.judge import Verdict, weigh
from lucid.text.reading import Reading, as_groups, read
from lucid.text.sameness import plain

_REPEAT = Verdict("duplicate", True, "The same words.", 1, spare=(0, 1))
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
    first: dict[tuple[str, bool], Fact] = {}
    for fact in facts:
        # The same words on another day are another episode.
        key = plain(fact.text) + (fact.created or "") * (fact.kind == "episode"), fact.id in current
        if (earlier := first.setdefault(key, fact)) is not fact:
            yield Judged(earlier, fact, _REPEAT)
    distinct = [fact for fact in first.values() if fact.id in current]
    embed = None if private else evidence.embed
    found = candidates(readings_of(evidence, distinct), embed, evidence.progress)
    for at, (i, j, pair) in enumerate(found):
        if at % _STEP == 0:
            evidence.progress("comparing", at / len(found))
        if (verdict := weigh(pair)).relation:
            yield Judged(distinct[i], distinct[j], verdict)


def best_of(judged: Sequence[Judged], relation: str, each: int) -> Iterator[Judged]:
    """The pairs so related, likeliest first, with no fact in more than `each` of them."""
    seen: Counter[str] = Counter()
    related = [pair for pair in judged if pair.verdict.relation == relation]
    for pair in sorted(related, key=lambda pair: (not pair.verdict.sure, -pair.verdict.score)):
        if max(seen[pair.a.id], seen[pair.b.id]) < each:
            seen.update((pair.a.id, pair.b.id))
            yield pair
