"""`contradiction`: two facts that cannot both hold. A choice removes only what loses."""

from dataclasses import replace

from lucid.dreaming.evidence import Evidence
from lucid.dreaming.proposals import (
    clauses_to_cut,
    cut_clauses,
    finding,
    propose,
    quoted,
    rejecting,
    title_of,
)
from lucid.judge.pairs import Verdict
from lucid.model import Change, Choice, Fact, FactEdit, Proposal
from lucid.storage.audience import audience_of
from lucid.storage.formats.base import format_of
from lucid.text.clauses import Span, clause_spans
from lucid.text.containment import says_all_of

UNKNOWN_ORDER = "Which is newer is not known."


def contradiction(evidence: Evidence, verdict: Verdict) -> Proposal:
    """Propose to keep one side, or both. Only a person can tell which is true."""
    a, b = verdict.a, verdict.b
    in_a, in_b = verdict.spans_a[0], verdict.spans_b[0]
    mark = finding(evidence, "contradiction", a, b)
    choices = [
        Choice(f"Keep the first ({_origin(evidence, a)})", _settled(evidence, a, in_a, b, in_b)),
        Choice(f"Keep the second ({_origin(evidence, b)})", _settled(evidence, b, in_b, a, in_a)),
        Choice("Keep both", rejecting(evidence, [mark])),
    ]
    one, other = in_a.of(a.text), in_b.of(b.text)
    return propose(
        evidence,
        "contradiction",
        title_of(a),
        f"One says {quoted(one)}, and the other {quoted(other)}. {_which_is_newer(a, b)}",
        (a, b),
        choices,
        [mark],
        suggested=None,
        evidence=(one, other),
        probability=verdict.probability,
    )


def _settled(evidence: Evidence, winner: Fact, right: Span, loser: Fact, wrong: Span) -> Change:
    """Take the losing clause out, or where the rest leans on it, put the winning one there."""
    if clauses := clauses_to_cut(loser, [wrong]):
        return cut_clauses(loser, clauses, winner)
    if audience_of(winner, evidence.settings) != audience_of(loser, evidence.settings):
        return cut_clauses(loser, clause_spans(loser.words), winner)
    end = wrong.start + len(wrong.of(loser.text).rstrip(".。"))
    text = loser.text[: wrong.start] + right.of(winner.text).rstrip(".。") + loser.text[end:]
    corrected = replace(loser, text=text)
    is_spare = winner.store == loser.store and not (winner.protected or winner.role)
    if is_spare and says_all_of(corrected, winner):
        return (FactEdit(loser, corrected), FactEdit(winner, None))
    return (FactEdit(loser, corrected),)


def _written(fact: Fact) -> str | None:
    return fact.updated or fact.created


def _which_is_newer(a: Fact, b: Fact) -> str:
    first, second = _written(a), _written(b)
    if not first or not second or first == second:
        return UNKNOWN_ORDER
    return f"The {'second' if second > first else 'first'} is newer."


def _origin(evidence: Evidence, fact: Fact) -> str:
    by = f"by {fact.source}" if fact.source else ""
    spec = evidence.settings.stores[fact.store]
    store = format_of(spec).file_name(fact) or spec.label
    return ", ".join(filter(None, (store, _written(fact) or "date unknown", by)))
