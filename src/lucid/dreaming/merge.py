"""`merge`: the same fact twice, or one inside another. A cluster is one proposal."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from lucid.changes.diff import fact_edits
from lucid.changes.merge import merge_edits
from lucid.dreaming.evidence import Evidence
from lucid.dreaming.proposals import MOST_CHOICES, finding, is_open, ordinal, propose, title_of
from lucid.dreaming.repeats import repeats
from lucid.dreaming.statements import Statement
from lucid.model import Change, Choice, Fact, Place, Proposal
from lucid.storage.formats.base import size_of
from lucid.text.clauses import clause_spans
from lucid.text.containment import is_same, same_subject
from lucid.text.rewrites import keeps_cues
from lucid.text.tokens import stems, values_in


def proven_merges(evidence: Evidence, facts: Sequence[Fact]) -> Iterator[Proposal]:
    """Propose to merge the facts that another repeats word for word."""
    for fullest, *others in repeats(evidence, facts):
        # Facts that a person has kept apart stay apart when another joins them.
        undecided = [fact for fact in others if is_open(evidence, "merge", fact)]
        if is_open(evidence, "merge", fullest):
            undecided = undecided or others[:1]
        if not undecided:
            continue
        members = sorted([fullest, *undecided], key=lambda fact: _priority(evidence, fact))
        copies = [fact for fact in members if is_same(fact.words, fullest.words)]
        reason = "One says all that the other does, in the same words."
        if len(copies) == len(members):
            reason = "The same words."
        if len(members) > 2:
            reason = f"One of these {len(members)} facts says all that the others do."
        keeper = min(copies, key=lambda fact: not fact.protected)
        change = _merged(evidence, keeper, members)
        choice = Choice(f"Merge into one fact in {fact_edits(change)[0].fact.store}", change)
        yield _proposal(evidence, keeper, members, reason, [choice], sure=True)


def likely_merge(evidence: Evidence, statement: Statement) -> Proposal | None:
    """Propose to keep one of some facts that seem to say the same, if one has all their values."""
    members = sorted(statement.facts, key=lambda fact: _priority(evidence, fact))
    values = frozenset().union(*(values_in(fact.words) for fact in members))
    keepers = [
        keeper
        for keeper in sorted(members, key=lambda fact: -len(set(stems(fact.words))))
        if values <= values_in(keeper.words)
        and all(_can_go(fact, statement, keeper) for fact in members if fact is not keeper)
    ]
    if not keepers:
        return None
    choices = [
        Choice(f"Keep only {ordinal(members.index(keeper))}", _merged(evidence, keeper, members))
        for keeper in keepers[:MOST_CHOICES]
    ]
    reason = statement.reason
    if len(members) == 2 and is_same(members[0].words, members[1].words):
        reason = "The same words, in different places."
    proposal = _proposal(evidence, keepers[0], members, reason, choices)
    return proposal._replace(probability=statement.probability)


def _can_go(fact: Fact, statement: Statement, keeper: Fact) -> bool:
    """Return whether each clause of the fact is the statement, or mostly in the keeper's words."""
    kept = set(stems(keeper.words))
    others = set(clause_spans(fact.words)).difference(statement.spans(fact))
    wordings = (set(stems(span.of(fact.words))) for span in others)
    is_said = all(2 * len(words & kept) >= len(words) for words in wordings)
    return not fact.role and is_said and keeps_cues(fact.words, keeper.words)


def _proposal(
    evidence: Evidence,
    fullest: Fact,
    members: Sequence[Fact],
    reason: str,
    choices: Sequence[Choice],
    sure: bool = False,
) -> Proposal:
    marks = [finding(evidence, "merge", fact) for fact in members]
    return propose(evidence, "merge", title_of(fullest), reason, members, choices, marks, sure)


def _priority(evidence: Evidence, fact: Fact) -> tuple[bool, int]:
    """Rank a fact: those that are always loaded come first, then it goes by the files' order."""
    return not evidence.settings.stores[fact.store].always, evidence.positions[fact.id]


def _merged(evidence: Evidence, keeper: Fact, members: Sequence[Fact]) -> Change:
    """Keep one text, in the best place that it can take."""
    spot = next(fact for fact in members if _can_take_the_place(evidence, keeper, fact))
    topics = (fact.topic for fact in (spot, *members) if fact.topic and not fact.context)
    kept = replace(keeper, store=spot.store, topic=spot.topic if spot.context else next(topics, ""))
    return merge_edits(kept, members, None if keeper is spot else Place(spot.id))


def _can_take_the_place(evidence: Evidence, keeper: Fact, other: Fact) -> bool:
    """Return whether `keeper` can stand where `other` does, with its meaning and within limits."""
    if other is keeper:
        return True
    if keeper.role or keeper.context != other.context or not same_subject(keeper, other):
        return False
    store = evidence.snapshot.stores[other.store]
    growth = len(keeper.text) - len(other.text)
    if keeper.store == other.store or growth <= 0 or not store.spec.limit:
        return True
    return size_of(store) + growth <= store.spec.limit
