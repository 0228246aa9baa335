"""The list of detectors, and the dream that runs them in turn."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from lucid.changes.diff import fact_edits
from lucid.dreaming import (
    budget,
    constraint,
    drift,
    merge,
    pairs,
    repair,
    secret,
    skill,
    stale,
    topic,
)
from lucid.dreaming.common_rules import for_all_projects
from lucid.dreaming.dead import dead_entries, dead_in_skills
from lucid.dreaming.evidence import Evidence
from lucid.dreaming.skill_conflict import skill_conflicts
from lucid.model import Fact, Proposal
from lucid.text.tokens import stems

URGENT, ROT, TIDYING = range(3)  # the parts of Review, in their order


def _entries(proposal: Proposal) -> Iterable[Fact]:
    return proposal.entries


def _removed(proposal: Proposal) -> Iterable[Fact]:
    edits = fact_edits(proposal.choices[0].change)
    return (edit.fact for edit in edits if edit.after is None)


def _two_wordings(proposal: Proposal) -> Iterable[Fact]:
    return proposal.entries if len({fact.store for fact in proposal.entries}) > 1 else ()


def _nothing(proposal: Proposal) -> Iterable[Fact]:
    return ()


@dataclass(frozen=True)
class Detector:
    """A source of proposals. It is given the facts that no earlier proposal has claimed."""

    stage: str  # shown as progress
    find: Callable[[Evidence, Sequence[Fact]], Iterable[Proposal]]
    part: int
    claims: Callable[[Proposal], Iterable[Fact]] = _nothing


DETECTORS = (
    Detector("checking rules", constraint.breaches, URGENT),
    # Nothing else may quote or copy a fact with a secret in it.
    Detector("looking for secrets", secret.secrets, URGENT, _entries),
    Detector("checking files", repair.repairs, URGENT, _entries),
    Detector("checking files", drift.missing_imports, URGENT),
    Detector("checking files", drift.mended_lines, URGENT),
    Detector("looking for dead names", dead_entries, ROT),
    Detector("looking for stale facts", stale.written_back, ROT, _entries),
    Detector("looking for stale facts", stale.expired, ROT, _entries),
    Detector("looking for stale facts", stale.passing_notes, ROT, _entries),
    Detector("comparing", drift.drifted, ROT, _two_wordings),
    Detector("comparing", merge.proven_merges, ROT, _removed),
    Detector("comparing", pairs.related_facts, ROT, _entries),
    Detector("tidying", budget.room, TIDYING),
    Detector("tidying", constraint.buried, TIDYING),
    Detector("tidying", constraint.hard_rules, TIDYING),
    Detector("tidying", stale.unused, TIDYING, _entries),
    Detector("tidying", stale.unchecked, TIDYING),
    Detector("tidying", for_all_projects, TIDYING),
    Detector("tidying", topic.topics, TIDYING),
    Detector("checking skills", skill_conflicts, TIDYING),
    Detector("checking skills", dead_in_skills, TIDYING),
    Detector("checking skills", skill.skill_upkeep, TIDYING),
)


def dream(evidence: Evidence) -> list[Proposal]:
    """Return the open proposals: what is urgent, then rot, likeliest first, then tidying."""
    facts = tuple(fact for fact in evidence.snapshot.facts if not fact.oversized)
    parts: dict[int, list[Proposal]] = {URGENT: [], ROT: [], TIDYING: []}
    for number, detector in enumerate(DETECTORS):
        evidence.progress(detector.stage, number / len(DETECTORS))
        found = list(detector.find(evidence, facts))
        parts[detector.part] += found
        if claimed := {fact.id for proposal in found for fact in detector.claims(proposal)}:
            facts = tuple(fact for fact in facts if fact.id not in claimed)
    parts[ROT].sort(key=_promise, reverse=True)
    return [proposal for part in parts.values() for proposal in part]


def _promise(proposal: Proposal) -> float:
    """Return how likely a person is to take the proposal: it is real, and its cut costs little."""
    if proposal.probability is None:
        return 2
    if proposal.kind not in ("merge", "overlap"):
        return proposal.probability
    edits = fact_edits(proposal.choices[0].change)
    after = {fact.id: fact.words for fact in proposal.entries}
    after |= {edit.fact.id: edit.after.words if edit.after else "" for edit in edits}
    before = Counter(word for fact in proposal.entries for word in set(stems(fact.words)))
    left = Counter(word for text in after.values() for word in set(stems(text)))
    cut = before - left
    if proposal.suggested is None or not cut:  # no part can go cleanly
        return proposal.probability / 3
    return proposal.probability * (0.3 + 0.7 * len(cut.keys() & left.keys()) / len(cut))
