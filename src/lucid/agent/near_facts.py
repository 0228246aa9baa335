"""Finds the facts that an agent's new one may repeat or contradict, and asks Review about them.

All of them stay until someone decides. This module loads the pair judge, and so numpy.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from lucid.agent.policy import AgentRequest, quoted
from lucid.dreaming.contradiction import UNKNOWN_ORDER
from lucid.dreaming.pairs import proposals_for
from lucid.judge.pairs import Verdict, related_to
from lucid.model import Change, Choice, Fact, MarkEdit
from lucid.prompt.recency import newer_mark
from lucid.review.queue import enqueue
from lucid.text.clauses import Span
from lucid.text.credentials import holds_secret
from lucid.text.tokens import NAME, WORD, tokens
from lucid.text.words import stem

_MOST_NEAR = 3
_KEEP_BOTH = "Keep both"
_VERBS = {"contradiction": "conflict with", "duplicate": "repeat", "overlap": "overlap with"}
# The verbs that a stemmer cannot bring back to the present tense.
_IRREGULAR_VERBS = (
    "begin/began/begun break/broke/broken bring/brought build/built buy/bought choose/chose/chosen "
    "come/came drink/drank drive/drove/driven eat/ate/eaten feel/felt find/found fly/flew/flown "
    "get/got give/gave/given go/goes/went/gone grow/grew/grown hold/held keep/kept know/knew/known "
    "lead/led leave/left lose/lost make/made meet/met pay/paid ride/rode run/ran say/said "
    "see/saw/seen sell/sold send/sent sing/sang sit/sat sleep/slept speak/spoke/spoken spend/spent "
    "swim/swam take/took/taken teach/taught tell/told think/thought wear/wore win/won "
    "write/wrote/written"
)
_PRESENT_STEMS = {
    stem(form): stem(forms.partition("/")[0])
    for forms in _IRREGULAR_VERBS.split()
    for form in forms.split("/")
}
_TIME_WORDS = "will used now currently previously formerly today tomorrow yesterday next last"
_TIME_STEMS = frozenset(map(stem, _TIME_WORDS.split()))


@dataclass(frozen=True)
class NearFact:
    """An older fact that is near a new one. It has no verdict if only its wording is alike."""

    fact: Fact
    verdict: Verdict | None = None

    @property
    def is_rival(self) -> bool:
        """Return whether the new fact may replace it. A mere overlap is left to a dream."""
        return self.verdict is None or self.verdict.relation != "overlap"

    @property
    def contradicts(self) -> bool:
        return self.verdict is not None and self.verdict.relation == "contradiction"


def near_facts(request: AgentRequest, fact: Fact, among: Sequence[Fact]) -> list[NearFact]:
    """Return the facts that the judge relates to `fact`, then those that are worded like it."""
    if fact.kind == "episode":
        return []
    others = [old for old in among if old.kind != "episode" and old.role != "pointer"]
    verdicts = related_to(fact, others, request.settings.dreaming.equivalents)
    judged = {verdict.a.id: NearFact(verdict.a, verdict) for verdict in verdicts}
    wording = _wording(fact.words)
    alike = [
        NearFact(old)
        for old in reversed(others)  # of a long series, the latest are named
        if wording and old.id not in judged and _wording(old.words) == wording
    ]
    found = sorted([*judged.values(), *alike], key=lambda near: not near.is_rival)
    snapshot = request.snapshot
    return [
        near
        for near in found[:_MOST_NEAR]
        if snapshot.is_private(near.fact) or not holds_secret(near.fact, snapshot.marks)
    ]


@lru_cache(maxsize=1 << 14)
def _wording(text: str) -> frozenset[str]:
    """Return the stems of a text's words, which no tense, date, number or punctuation changes."""
    found = tokens(text)
    words = {token.key for token in found if token.kind in (WORD, NAME)}
    parts = {part for token in found for part in token.parts if part.isalpha()}
    return frozenset(_PRESENT_STEMS.get(key, key) for key in words | parts) - _TIME_STEMS


def warning(found: Sequence[NearFact]) -> str:
    """Return the sentences of a receipt that name each near fact by its id."""
    sentences = []
    for near in found:
        likeness = f"may {_VERBS[near.verdict.relation]}" if near.verdict else "is worded like"
        sentences.append(f"It {likeness} {near.fact.id}: {quoted(near.fact)}.")
    advice = "Nothing was replaced. If an older fact is wrong, correct or remove it by its id."
    return " ".join([*sentences, advice])


def questions(request: AgentRequest, fact: Fact, rivals: Sequence[NearFact]) -> Change:
    """Return the edits that put each pair in Review, with no choice suggested.

    A stored proposal is plain text, so a pair with a private fact is left for a dream to find.
    """
    snapshot = request.snapshot
    edits = []
    for near in rivals:
        # Several facts with one wording are a series, such as invoices, and no rivals.
        is_series = near.verdict is None and len(rivals) > 1
        if is_series or snapshot.is_private(fact) or snapshot.is_private(near.fact):
            continue
        # The agent may have said the older one again by the time that the person decides.
        orders = (newer_mark(fact, near.fact, snapshot), newer_mark(near.fact, fact, snapshot))
        unordered = tuple(MarkEdit(key, None) for key in orders)
        for proposal in proposals_for(
            request.evidence(), near.verdict or _at_odds(near.fact, fact)
        ):
            choices = list(proposal.choices)
            if all(choice.label != _KEEP_BOTH for choice in choices):
                choices.append(Choice(_KEEP_BOTH, proposal.rejection))
            asked = proposal._replace(
                sure=False,
                suggested=None,
                reason=proposal.reason.replace(UNKNOWN_ORDER, "The second is newer."),
                choices=tuple(Choice(c.label, c.change + unordered) for c in choices),
                rejection=proposal.rejection + unordered,
                source=request.harness.name,
            )
            edits.append(enqueue(asked, snapshot))
    return tuple(edits)


def _at_odds(old: Fact, new: Fact) -> Verdict:
    """Return a verdict for facts that differ only in a tense or a value: one may be outdated."""
    in_old, in_new = (Span(0, len(fact.text)) for fact in (old, new))
    return Verdict(old, new, "contradiction", 0.5, (in_old,), (in_new,))
