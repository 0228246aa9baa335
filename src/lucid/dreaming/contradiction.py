"""`contradiction`: two facts that cannot both hold. A choice removes only what loses."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from lucid.dreaming.evidence import Evidence
from lucid.dreaming.pairs import Judged, best_of
from lucid.dreaming.proposals import clauses_to_cut, cutting, finding, propose, rejecting, title_of
from lucid.model import Change, Choice, Fact, FactEdit, Proposal
from lucid.storage.audience import audience_of
from lucid.text.clauses import Span, clause_spans, whole_clauses
from lucid.text.containment import contains, same_subject


def contradictions(evidence: Evidence, judged: Sequence[Judged]) -> Iterator[Proposal]:
    for a, b, verdict in best_of(judged, "contradiction", each=3):
        mark = finding(evidence, "contradiction", a, b)
        if mark in evidence.snapshot.marks:
            continue
        choices = [
            Choice(f"Keep the first ({_origin(a)})", _settled(evidence, a, b, *verdict.spans)),
            Choice(
                f"Keep the second ({_origin(b)})", _settled(evidence, b, a, *verdict.spans[::-1])
            ),
            Choice("Keep both", rejecting(evidence, [mark])),
        ]
        newer = _newer(a, b)
        advice = "Which is newer is not known."
        if newer is not None:
            advice = f"The {('first', 'second')[newer]} is newer."
        yield propose(
            evidence,
            "contradiction",
            title_of(a),
            f"{verdict.reason} {advice}",
            (a, b),
            choices,
            [mark],
            suggested=None,
            evidence=verdict.evidence,
        )


def _settled(
    evidence: Evidence, winner: Fact, loser: Fact, right: Sequence[Span], wrong: Sequence[Span]
) -> Change:
    """Take the losing clause out, or where the rest leans on it, put the winning one there."""
    if clauses := clauses_to_cut(loser, wrong):
        return cutting(loser, clauses, winner)
    wrong, right = whole_clauses(loser.words, wrong), whole_clauses(winner.words, right)
    one_audience = audience_of(winner, evidence.settings) == audience_of(loser, evidence.settings)
    if not (one_audience and len(wrong) == len(right) == 1 and loser.text.startswith(loser.words)):
        return cutting(loser, clause_spans(loser.words), winner)
    clause = right[0].of(winner.words).rstrip(".。")
    end = wrong[0].start + len(wrong[0].of(loser.text).rstrip(".。"))
    text = loser.text[: wrong[0].start] + clause + loser.text[end:]
    corrected = FactEdit(loser, replace(loser, text=text))
    is_spare = winner.store == loser.store and not (winner.protected or winner.role)
    if is_spare and same_subject(winner, loser) and contains(text, winner.words):
        return (corrected, FactEdit(winner, None))
    return (corrected,)


def _written(fact: Fact) -> str | None:
    return fact.updated or fact.created


def _newer(a: Fact, b: Fact) -> int | None:
    first, second = _written(a), _written(b)
    return int(second > first) if first and second and first != second else None


def _origin(fact: Fact) -> str:
    by = f"by {fact.source}" if fact.source else ""
    return ", ".join(filter(None, (fact.store, _written(fact) or "date unknown", by)))
