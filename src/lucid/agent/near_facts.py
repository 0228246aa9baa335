"""The facts that an agent's new one may repeat or contradict. All stay until someone decides."""

from collections.abc import Sequence

from lucid.agent.policy import AgentRequest
from lucid.dreaming.contradiction import UNKNOWN_ORDER
from lucid.dreaming.pairs import proposals_for
from lucid.judge.pairs import Verdict, related_to
from lucid.model import Change, Choice, Fact, MarkEdit
from lucid.prompt.recency import newer_mark
from lucid.review.queue import enqueue
from lucid.text.credentials import holds_secret
from lucid.text.secrets import mask

_MOST_NEAR = 3
_LONGEST_QUOTE = 300
_VERBS = {"contradiction": "conflict with", "duplicate": "repeat", "overlap": "overlap with"}


def is_rival(near: Verdict) -> bool:
    """Return whether the person is asked to choose. A mere overlap is left to a dream."""
    return near.relation != "overlap"


def near_facts(standing: AgentRequest, fact: Fact, among: Sequence[Fact]) -> list[Verdict]:
    """Return verdicts on the nearest facts, each as its `a`. An episode is near to nothing."""
    if fact.kind == "episode":
        return []
    snapshot = standing.snapshot
    others = [old for old in among if old.kind != "episode" and old.role != "pointer"]
    equivalents = standing.settings.dreaming.equivalents
    return [
        near
        for near in related_to(fact, others, equivalents)[:_MOST_NEAR]
        if snapshot.is_private(near.a) or not holds_secret(near.a, snapshot.marks)
    ]


def quoted(fact: Fact) -> str:
    """Return the start of the fact in quotes, with the heading or lead-in that it stands under."""
    ellipsis = "…" if len(fact.text) > _LONGEST_QUOTE else ""
    place = f" (under “{mask(fact.context[-1])[:_LONGEST_QUOTE]}”)" if fact.context else ""
    return f"“{fact.text[:_LONGEST_QUOTE]}{ellipsis}”{place}"


def warning(found: Sequence[Verdict]) -> str:
    """Return the sentences of a receipt that name each near fact by its id."""
    named = [f"It may {_VERBS[near.relation]} {near.a.id}: {quoted(near.a)}." for near in found]
    advice = "Nothing was replaced. If an older fact is wrong, correct or remove it by its id."
    return " ".join([*named, advice])


def order_marks(standing: AgentRequest, fact: Fact, olds: Sequence[Fact]) -> Change:
    """Return the marks that put the new fact ahead of the old ones in prompts."""
    keys = dict.fromkeys(newer_mark(fact, old, standing.snapshot) for old in olds)
    return tuple(MarkEdit(key, standing.today) for key in keys)


def questions(standing: AgentRequest, fact: Fact, rivals: Sequence[Verdict]) -> Change:
    """Return the edits that put each pair in Review, with no choice suggested.

    A stored proposal is plain text, so a pair with a private fact is left for a dream to find.
    """
    snapshot = standing.snapshot
    edits = []
    for near in rivals:
        if snapshot.is_private(fact) or snapshot.is_private(near.a):
            continue
        decided = (MarkEdit(newer_mark(fact, near.a, snapshot), None),)
        for proposal in proposals_for(standing.evidence(), near):
            asked = proposal._replace(
                sure=False,
                suggested=None,
                reason=proposal.reason.replace(UNKNOWN_ORDER, "The second is newer."),
                choices=tuple(Choice(c.label, c.change + decided) for c in proposal.choices),
                rejection=proposal.rejection + decided,
                source=standing.harness.name,
            )
            edits.append(enqueue(asked, snapshot))
    return tuple(edits)
