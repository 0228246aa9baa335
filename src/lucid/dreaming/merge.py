"""`merge`: the same fact twice, or one inside another. A cluster is one proposal."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from lucid.dreaming.evidence import Evidence
from lucid.dreaming.pairs import Judged, best_of
from lucid.dreaming.proposals import finding, is_open, propose, title_of
from lucid.dreaming.repeats import repeats
from lucid.model import KINDS, Change, Choice, Fact, FactEdit, Place, Proposal
from lucid.storage.formats.registry import size_of
from lucid.text.containment import is_same, same_subject


def proven_merges(evidence: Evidence, facts: Sequence[Fact]) -> Iterator[Proposal]:
    """Propose to merge the facts that another repeats word for word."""
    rank = _priorities(evidence)
    for fullest, *others in repeats(evidence, facts):
        # Facts that a person has kept apart stay apart when another joins them.
        undecided = [fact for fact in others if is_open(evidence, "merge", fact)]
        if is_open(evidence, "merge", fullest):
            undecided = undecided or others[:1]
        if not undecided:
            continue
        members = sorted([fullest, *undecided], key=lambda fact: rank[fact.id])
        copies = [fact for fact in members if is_same(fact.words, fullest.words)]
        reason = "One says all that the other does, in the same words."
        if len(copies) == len(members):
            reason = "The same words."
        if len(members) > 2:
            reason = f"One of these {len(members)} facts says all that the others do."
        keeper = min(copies, key=lambda fact: not fact.protected)
        change = _merged(evidence, keeper, members)
        choice = Choice(f"Merge into one fact in {_kept(change).store}", change)
        yield _proposal(evidence, keeper, members, reason, [choice], sure=True)


def likely_merges(evidence: Evidence, judged: Sequence[Judged]) -> Iterator[Proposal]:
    """Propose to keep one of two facts that seem to say the same in other words."""
    rank = _priorities(evidence)
    for pair in best_of(judged, "duplicate", each=2):
        members = sorted((pair.a, pair.b), key=lambda fact: rank[fact.id])
        if not any(is_open(evidence, "merge", fact) for fact in members):
            continue
        keepers = [(pair.b, pair.a)[side] for side in pair.verdict.spare]
        fullest_first = sorted(keepers, key=lambda fact: (-len(fact.words), rank[fact.id]))
        choices = [
            Choice(
                f"Keep only the {('first', 'second')[members.index(keeper)]}",
                _merged(evidence, keeper, members),
            )
            for keeper in fullest_first
            if not any(fact.role for fact in members if fact is not keeper)
        ]
        if choices:
            reason = f"{pair.verdict.reason} Check the words that would go."
            proposal = _proposal(evidence, fullest_first[0], members, reason, choices)
            yield proposal._replace(evidence=pair.verdict.evidence)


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


def _priorities(evidence: Evidence) -> dict[str, int]:
    """Rank the facts: those that are always loaded first, then by the order of the files."""
    stores = evidence.settings.stores
    ordered = sorted(evidence.snapshot.facts, key=lambda fact: not stores[fact.store].always)
    return {fact.id: at for at, fact in enumerate(ordered)}


def _merged(evidence: Evidence, keeper: Fact, members: Sequence[Fact]) -> Change:
    """Keep one text, with the best place, the strictest kind and the latest expiry of them all."""
    spot = next(fact for fact in members if _can_take_the_place(evidence, keeper, fact))
    others = [fact for fact in members if fact is not keeper]
    expiries = [fact.expires for fact in members]
    topics = (fact.topic for fact in (spot, *members) if fact.topic and not fact.context)
    merged = replace(
        keeper,
        store=spot.store,
        kind=min((fact.kind for fact in members), key=_strictness),
        topic=spot.topic if spot.context else next(topics, ""),
        pinned=any(fact.pinned for fact in members),
        created=min(filter(None, (fact.created for fact in members)), default=None),
        expires=max(filter(None, expiries)) if all(expiries) else None,
        supersedes=(*keeper.supersedes, *(fact.id for fact in others)),
    )
    place = None if keeper is spot else Place(spot.id)
    return (FactEdit(keeper, merged, place), *(FactEdit(fact, None) for fact in others))


def _kept(change: Change) -> Fact:
    edit = change[0]
    assert isinstance(edit, FactEdit)
    return edit.fact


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


def _strictness(kind: str) -> int:
    return KINDS.index(kind) if kind in KINDS else len(KINDS)
