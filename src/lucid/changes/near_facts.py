"""The facts that an agent's new one may repeat or contradict. All stay until someone decides."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from lucid.changes.petitions import Standing
from lucid.changes.waiting import storing
from lucid.model import Change, Choice, Fact, FactEdit, MarkEdit, Proposal
from lucid.prompt.recency import newer_mark
from lucid.storage.audience import audience_of
from lucid.text.credentials import holds_secret
from lucid.text.judge import Verdict
from lucid.text.related import related
from lucid.text.secrets import mask

_MOST_NEAR = 3
_LONGEST_QUOTE = 300
_VERBS = {"contradiction": "conflict with", "duplicate": "repeat", "overlap": "overlap with"}


class Near(NamedTuple):
    old: Fact
    verdict: Verdict  # on the new fact and the old, in that order

    @property
    def is_rival(self) -> bool:
        """Return whether the person is asked to choose. A mere overlap is left to a dream."""
        return self.verdict.relation != "overlap"


def near_facts(standing: Standing, fact: Fact, among: Sequence[Fact]) -> list[Near]:
    """Return the nearest facts, surest first. An episode tells of one day, so it has none."""
    if fact.kind == "episode":
        return []
    snapshot = standing.snapshot
    others = [old for old in among if old.kind != "episode" and old.role != "pointer"]
    equivalents = standing.settings.dreaming.equivalents
    hits = related(fact.words, [old.words for old in others], equivalents, _MOST_NEAR)
    found = (Near(others[at], verdict) for at, verdict in hits)
    return [
        near
        for near in found
        if snapshot.is_private(near.old) or not holds_secret(near.old, snapshot.marks)
    ]


def quoted(fact: Fact) -> str:
    """Return the start of the fact in quotes, with the heading or lead-in that it stands under."""
    ellipsis = "…" if len(fact.text) > _LONGEST_QUOTE else ""
    place = f" (under “{mask(fact.context[-1])[:_LONGEST_QUOTE]}”)" if fact.context else ""
    return f"“{fact.text[:_LONGEST_QUOTE]}{ellipsis}”{place}"


def warning(found: Sequence[Near]) -> str:
    """Return the sentences of a receipt that name each near fact by its id."""
    named = [
        f"It may {_VERBS[near.verdict.relation or 'overlap']} {near.old.id}: {quoted(near.old)}."
        for near in found
    ]
    advice = "Nothing was replaced. If an older fact is wrong, correct or remove it by its id."
    return " ".join([*named, advice])


def order_marks(standing: Standing, fact: Fact, olds: Sequence[Fact]) -> Change:
    """Return the marks that put the new fact ahead of the old ones in prompts."""
    keys = dict.fromkeys(newer_mark(fact, old, standing.snapshot) for old in olds)
    return tuple(MarkEdit(key, standing.today) for key in keys)


def questions(standing: Standing, fact: Fact, rivals: Sequence[Near]) -> Change:
    """Return the edits that put each pair in Review, with no choice suggested.

    A stored proposal is plain text, so a pair with a private fact is left for a dream to find.
    """
    snapshot = standing.snapshot
    edits = []
    for near in rivals:
        if snapshot.is_private(fact) or snapshot.is_private(near.old):
            continue
        decided = (MarkEdit(newer_mark(fact, near.old, snapshot), None),)
        for proposal in _proposals(standing, fact, near):
            asked = proposal._replace(
                sure=False,
                suggested=None,
                reason=f"{near.verdict.reason} The first is newer.",
                choices=tuple(Choice(c.label, c.change + decided) for c in proposal.choices),
                rejection=proposal.rejection + decided,
                source=standing.harness.name,
            )
            edits.append(storing(asked, snapshot))
    return tuple(edits)


def _proposals(standing: Standing, fact: Fact, near: Near) -> Iterator[Proposal]:
    from lucid.dreaming.contradiction import contradictions
    from lucid.dreaming.pairs import Judged
    from lucid.dreaming.proposals import finding, propose, rejecting, title_of

    evidence = standing.evidence()
    old, verdict = near
    if verdict.relation == "contradiction":
        yield from contradictions(evidence, [Judged(fact, old, verdict)])
        return
    if audience_of(fact, standing.settings) != audience_of(old, standing.settings):
        return  # each audience needs its own copy
    marks = [finding(evidence, "merge", side) for side in (fact, old)]
    reworded = FactEdit(old, replace(old, text=fact.text))
    choices = [
        Choice(f"Keep the first wording, in {old.store}", (reworded, FactEdit(fact, None))),
        Choice(f"Keep the second wording, in {old.store}", (FactEdit(fact, None),)),
        Choice("Keep both", rejecting(evidence, marks)),
    ]
    yield propose(evidence, "merge", title_of(fact), verdict.reason, (fact, old), choices, marks)
