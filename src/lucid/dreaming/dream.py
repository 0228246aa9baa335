"""Runs every detector over the evidence."""

from collections.abc import Iterable, Sequence

from lucid.dreaming.budget import budgets
from lucid.dreaming.constraint import breaches, buried, hard_rules
from lucid.dreaming.contradiction import contradictions
from lucid.dreaming.evidence import Evidence
from lucid.dreaming.merge import likely_merges, proven_merges
from lucid.dreaming.overlap import overlaps
from lucid.dreaming.pairs import judged_pairs
from lucid.dreaming.repair import repairs
from lucid.dreaming.secret import secrets_in_facts, secrets_in_skills
from lucid.dreaming.skill import skill_texts, skill_upkeep
from lucid.dreaming.skill_conflict import skill_conflicts
from lucid.dreaming.stale import doubts, is_record, rot
from lucid.dreaming.topic import topics
from lucid.model import Fact, FactEdit, Proposal
from lucid.storage.collector import collector_paused


@collector_paused()
def dream(evidence: Evidence) -> list[Proposal]:
    """All open proposals, surest and most useful first."""
    evidence.progress("looking for secrets", 0)
    secrets = list(secrets_in_facts(evidence))
    mends = list(repairs(evidence))
    # Nothing else may quote or copy a fact with a secret in it.
    facts = _apart_from(evidence.snapshot.facts, secrets)
    stale = rot(evidence, facts)
    facts = _apart_from(facts, stale)
    proven = list(proven_merges(evidence, facts))
    edits = (op for proposal in proven for op in proposal.choices[0].change)
    spare = {op.fact.id for op in edits if isinstance(op, FactEdit) and op.after is None}
    current = [fact for fact in facts if fact.id not in spare and not is_record(evidence, fact)]
    judged = judged_pairs(evidence, current)
    pairs = [*proven, *likely_merges(evidence, judged), *contradictions(evidence, judged)]
    shared = list(overlaps(evidence, judged))
    settled = _apart_from(current, pairs)

    evidence.progress("tidying", 0)
    texts = skill_texts(evidence)
    urgent = [*breaches(evidence), *secrets, *secrets_in_skills(evidence), *mends]
    tidying = [
        *budgets(evidence, _apart_from(settled, shared)),
        *buried(evidence, settled),
        *hard_rules(evidence, settled),
        *doubts(evidence, settled),
        *topics(evidence, current),
        *skill_conflicts(evidence, texts, settled),
        *skill_upkeep(evidence, texts),
    ]
    evidence.progress("tidying", 1)
    return [*urgent, *sorted([*pairs, *stale, *shared], key=lambda p: not p.sure), *tidying]


def _apart_from(facts: Sequence[Fact], proposals: Iterable[Proposal]) -> list[Fact]:
    named = {fact.id for proposal in proposals for fact in proposal.entries}
    return [fact for fact in facts if fact.id not in named]
