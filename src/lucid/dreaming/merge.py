"""`merge`: the same fact twice, or one inside another. A cluster is one proposal."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from lucid.dreaming.evidence import Evidence
from lucid.dreaming.pairs import Judged
from lucid.dreaming.proposals import finding, is_open, loss_note, propose, readers, title_of
from lucid.model import KINDS, Choice, Fact, FactEdit, Place, Proposal
from lucid.storage.formats.registry import size_of
from lucid.text.judge import Verdict


def merges(evidence: Evidence, judged: Sequence[Judged]) -> Iterator[Proposal]:
    facts = evidence.snapshot.by_id
    # For each fact, those of which it says everything.
    covers: dict[str, dict[str, Verdict]] = defaultdict(dict)
    for a, b, verdict in judged:
        if verdict.relation == "duplicate" and any(is_open(evidence, "merge", f) for f in (a, b)):
            for side in verdict.spare:
                covers[(b, a)[side].id][(a, b)[side].id] = verdict
    if not covers:
        return
    rank = _priorities(evidence)
    taken: set[str] = set()

    lesser = {f for holder, held in covers.items() for f in held if holder not in covers.get(f, ())}
    for fullest in sorted(covers, key=lambda f: (f in lesser, not facts[f].protected, rank[f])):
        if fullest in taken:
            continue
        cluster, verdicts = [fullest], []
        taken.add(fullest)
        for member in cluster:  # grows: what a member says everything of, the fullest does too
            for fact_id, verdict in covers.get(member, {}).items():
                if fact_id not in taken:
                    taken.add(fact_id)
                    cluster.append(fact_id)
                    verdicts.append(verdict)
        if verdicts:
            members = [facts[fact_id] for fact_id in sorted(cluster, key=rank.__getitem__)]
            yield _merge(evidence, facts[fullest], members, verdicts)


def _priorities(evidence: Evidence) -> dict[str, int]:
    """Facts that are always loaded come first, and then it goes by the order of the files."""
    stores = evidence.settings.stores
    ordered = sorted(evidence.snapshot.facts, key=lambda fact: not stores[fact.store].always)
    return {fact.id: at for at, fact in enumerate(ordered)}


def _merge(
    evidence: Evidence, fullest: Fact, members: list[Fact], verdicts: list[Verdict]
) -> Proposal:
    # The text may take another's place only where that shows it to no new harness.
    audience = readers(evidence, fullest.store)
    places = [
        fact
        for fact in members
        if fact.text == fullest.text
        or fact.store == fullest.store
        or (readers(evidence, fact.store) <= audience and _has_room(evidence, fact, fullest.text))
    ]
    spot = max(places, key=lambda fact: len(readers(evidence, fact.store)))
    keeper = spot if spot.text == fullest.text else fullest
    others = [fact for fact in members if fact is not keeper]
    expiries = [fact.expires for fact in members]
    merged = replace(
        keeper,
        store=spot.store,
        kind=min((fact.kind for fact in members), key=_strictness),
        topic=next((fact.topic for fact in (spot, *members) if fact.topic), ""),
        pinned=any(fact.pinned for fact in members),
        created=min(filter(None, (fact.created for fact in members)), default=None),
        expires=max(filter(None, expiries)) if all(expiries) else None,
        supersedes=(*keeper.supersedes, *(fact.id for fact in others)),
    )
    place = None if keeper is spot else Place(spot.id)
    change = (FactEdit(keeper, merged, place), *(FactEdit(fact, None) for fact in others))
    stores = dict.fromkeys(fact.store for fact in members)
    losses = "".join(loss_note(evidence, store, spot.store) for store in stores)
    topics = {fact.topic for fact in members} - {""}
    reason = verdicts[0].reason if len(verdicts) == 1 else f"{len(members)} facts say the same."
    return propose(
        evidence,
        "merge",
        title_of(fullest),
        f"{reason} No value is lost.{losses}",
        members,
        [Choice(f"Merge into one fact in {spot.store}", change)],
        [finding(evidence, "merge", fact) for fact in members],
        sure=all(verdict.sure for verdict in verdicts) and not losses and len(topics) < 2,
        evidence=tuple(dict.fromkeys(word for v in verdicts for word in v.evidence)),
    )


def _has_room(evidence: Evidence, fact: Fact, text: str) -> bool:
    store = evidence.snapshot.stores[fact.store]
    growth = len(text) - len(fact.text)
    return growth <= 0 or not store.spec.limit or size_of(store) + growth <= store.spec.limit


def _strictness(kind: str) -> int:
    return KINDS.index(kind) if kind in KINDS else len(KINDS)
