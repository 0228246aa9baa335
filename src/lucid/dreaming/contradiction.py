"""`contradiction`: two facts that cannot both hold. A choice removes only what loses."""

from collections.abc import Iterator, Sequence

from lucid.dreaming.evidence import Evidence
from lucid.dreaming.pairs import Judged, best_of
from lucid.dreaming.proposals import cutting, finding, propose, rejecting, title_of
from lucid.model import Choice, Fact, Proposal


def contradictions(evidence: Evidence, judged: Sequence[Judged]) -> Iterator[Proposal]:
    for a, b, verdict in best_of(judged, "contradiction", each=3):
        mark = finding(evidence, "contradiction", a, b)
        if mark in evidence.snapshot.marks:
            continue
        choices = [
            Choice(f"Keep the first ({_origin(a)})", cutting(b, verdict.spans[1], a)),
            Choice(f"Keep the second ({_origin(b)})", cutting(a, verdict.spans[0], b)),
            Choice("Keep both", rejecting(evidence, [mark])),
        ]
        newer = _newer(a, b)
        advice = "Which is newer is not known."
        if newer is not None:
            advice = f"The {('first', 'second')[newer]} is newer."
            if (b, a)[newer].protected:
                newer, advice = None, f"{advice} The other is a rule or pinned."
        yield propose(
            evidence,
            "contradiction",
            title_of(a),
            f"{verdict.reason} {advice}",
            (a, b),
            choices,
            [mark],
            sure=verdict.sure,
            suggested=newer,
            evidence=verdict.evidence,
        )


def _written(fact: Fact) -> str | None:
    return fact.updated or fact.created


def _newer(a: Fact, b: Fact) -> int | None:
    first, second = _written(a), _written(b)
    return int(second > first) if first and second and first != second else None


def _origin(fact: Fact) -> str:
    by = f"by {fact.source}" if fact.source else ""
    return ", ".join(filter(None, (fact.store, _written(fact) or "date unknown", by)))
