"""`budget`: ways to make room in a store that is nearly full."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from lucid.dreaming.evidence import Evidence
from lucid.dreaming.proposals import (
    ages_out,
    archive_edit,
    days_since,
    finding,
    is_open,
    last_touched,
    loss_note,
    propose,
    readers,
    title_of,
)
from lucid.judge.staleness import durability, is_rule_or_identity
from lucid.model import Choice, Fact, FactEdit, Proposal, Store
from lucid.storage.audience import ARCHIVE, can_archive
from lucid.storage.formats.base import format_of, size_of
from lucid.text.clauses import label_of
from lucid.text.credentials import holds_secret
from lucid.text.tokens import values_in
from lucid.text.visible import counted
from lucid.text.words import fold

_FULL = 90  # percent of a store's limit
_ROOMY = 80  # what archiving aims for, unless a target is given
_LONGEST_JOIN = 400
_WORTH = {"preference": 3, "lesson": 2, "project": 1, "episode": -2}


def room(evidence: Evidence, facts: Sequence[Fact]) -> Iterator[Proposal]:
    """Propose ways to bring each store that is nearly full, or over the target, down to the target.

    `facts` are those that are free to be moved: no other proposal is about them.
    """
    full, target = (evidence.target, evidence.target) if evidence.target else (_FULL, _ROOMY)
    for name, store in evidence.snapshot.stores.items():
        limit = store.spec.limit
        if limit and not store.problem and (size := size_of(store)) * 100 > full * limit:
            own = [fact for fact in facts if fact.store == name and not fact.role]
            state = f"{name} is {size * 100 // limit}% full."
            yield from _joins(evidence, own, state)
            yield from _least_valuable(evidence, store, own, state, size - target * limit // 100)


def _joins(evidence: Evidence, facts: Sequence[Fact], state: str) -> Iterator[Proposal]:
    alike: dict[tuple[object, ...], list[Fact]] = defaultdict(list)
    for fact in facts:
        label = label_of(fact.text)
        if label and "\n" not in fact.text and not fact.protected:
            group = alike[fold(label), fact.context, fact.kind, fact.topic, fact.expires]
            if len(_joined([*group, fact])) <= _LONGEST_JOIN and is_open(evidence, "join", fact):
                group.append(fact)
    for group in alike.values():
        if len(group) > 1:
            first, *rest = group
            label = label_of(first.text).strip()
            ids = tuple(fact.id for fact in rest)
            joined = replace(first, text=_joined(group), supersedes=first.supersedes + ids)
            edits = (FactEdit(first, joined), *(FactEdit(other, None) for other in rest))
            yield propose(
                evidence,
                "budget",
                f"Join {len(group)} × {label.strip('*_:：')}",
                f"{state} These share the label “{label}”, and need it only once.",
                group,
                [Choice("Join them", edits)],
                [finding(evidence, "join", fact) for fact in group],
                evidence=(label,),
            )


def _joined(group: Sequence[Fact]) -> str:
    *first, last = (fact.text[len(label_of(fact.text)) :] for fact in group)
    return label_of(group[0].text) + "; ".join([*(body.rstrip(".。;") for body in first), last])


def _least_valuable(
    evidence: Evidence, store: Store, facts: Sequence[Fact], state: str, excess: int
) -> Iterator[Proposal]:
    name = store.spec.name
    as_it_stands = finding(evidence, "make room", *store.facts)
    if as_it_stands in evidence.snapshot.marks:
        return
    going, freed = [], 0
    for fact in _by_worth(evidence, store, facts):
        if freed < excess:
            going.append(fact)
            freed += format_of(store.spec).size([fact.text, ""])
    if going:
        note = loss_note(evidence, name, ARCHIVE)
        if not readers(evidence, ARCHIVE):
            note = f" Note that no harness can recall from {ARCHIVE}."
        yield propose(
            evidence,
            "budget",
            f"Archive {counted(len(going), 'fact')} from {name}",
            f"{state} These matter least: rules, identity and what is in use go last.{note}",
            going,
            [Choice(f"Move to {ARCHIVE}", tuple(map(archive_edit, going)))],
            [as_it_stands, *(finding(evidence, "archive", fact) for fact in going)],
            separable=len(going) > 1,
        )


def archive_candidates(evidence: Evidence, name: str) -> Iterator[Proposal]:
    """Propose to archive each fact of a store that is no rule, the least valuable first."""
    if name == "USER":  # no list of cues knows every way to say who a person is
        return
    store = evidence.snapshot.stores[name]
    facts = [
        fact
        for fact in store.facts
        if not (
            fact.role or is_rule_or_identity(fact) or holds_secret(fact, evidence.snapshot.marks)
        )
    ]
    for fact in _by_worth(evidence, store, facts):
        choice = Choice(f"Move to {ARCHIVE}", (archive_edit(fact),))
        mark = finding(evidence, "archive", fact)
        reason = "It seems to matter least of what is left."
        yield propose(evidence, "budget", title_of(fact), reason, [fact], [choice], [mark])


def _by_worth(evidence: Evidence, store: Store, facts: Sequence[Fact]) -> list[Fact]:
    """Return the facts that can be archived. Rules, identity and what is in use come last."""
    place = {fact.id: at / len(store.facts) for at, fact in enumerate(store.facts)}

    def worth(fact: Fact) -> tuple[bool, bool, float]:
        seen = max(last_touched(fact) or "", evidence.referenced.get(fact.id, ""))
        idle = min(1, days_since(evidence, seen) / 180) if seen else 0.5
        in_use = fact.id in evidence.referenced and idle < 0.25
        exact = min(1, len(values_in(fact.words)))  # an agent cannot guess an address
        cost = place[fact.id] + idle + len(fact.text) / 500
        lasting = _WORTH.get(fact.kind, 0) + exact + durability(fact) - cost
        return is_rule_or_identity(fact), in_use, lasting

    movable = [
        fact
        for fact in facts
        if ages_out(fact)
        and can_archive(fact, evidence.settings)
        and is_open(evidence, "archive", fact)
        # Unasked, Lucid would rather leave a store full than take a rule out of the prompt.
        and (evidence.target or not is_rule_or_identity(fact))
    ]
    return sorted(movable, key=worth)
