"""The list of detectors, and the dream that runs them in turn."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from lucid.dreaming import budget, constraint, merge, pairs, repair, secret, skill, stale, topic
from lucid.dreaming.evidence import Evidence
from lucid.dreaming.skill_conflict import skill_conflicts
from lucid.model import Fact, FactEdit, Proposal

URGENT, ROT, TIDYING = range(3)  # the parts of Review, in their order


def _entries(proposal: Proposal) -> Iterable[Fact]:
    return proposal.entries


def _removed(proposal: Proposal) -> Iterable[Fact]:
    edits = (op for op in proposal.choices[0].change if isinstance(op, FactEdit))
    return (edit.fact for edit in edits if edit.after is None)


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
    Detector("checking files", repair.repairs, URGENT),
    Detector("looking for stale facts", stale.written_back, ROT, _entries),
    Detector("looking for stale facts", stale.expired, ROT, _entries),
    Detector("looking for stale facts", stale.passing_notes, ROT, _entries),
    Detector("comparing", merge.proven_merges, ROT, _removed),
    Detector("comparing", pairs.related_facts, ROT, _entries),
    Detector("tidying", budget.room, TIDYING),
    Detector("tidying", constraint.buried, TIDYING),
    Detector("tidying", constraint.hard_rules, TIDYING),
    Detector("tidying", stale.unused, TIDYING, _entries),
    Detector("tidying", stale.unchecked, TIDYING),
    Detector("tidying", topic.topics, TIDYING),
    Detector("checking skills", skill_conflicts, TIDYING),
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
    parts[ROT].sort(key=lambda proposal: -(proposal.probability or 1))
    return [proposal for part in parts.values() for proposal in part]
