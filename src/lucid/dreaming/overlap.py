"""`overlap`: something that two facts both say, to drop from one of them."""

from collections.abc import Iterator, Sequence

from lucid.dreaming.evidence import Evidence
from lucid.dreaming.pairs import Judged, best_of
from lucid.dreaming.proposals import clauses_to_cut, cutting, finding, is_open, propose, title_of
from lucid.model import Choice, Fact, Proposal
from lucid.text.clauses import Span, without


def overlaps(evidence: Evidence, judged: Sequence[Judged]) -> Iterator[Proposal]:
    """Propose to cut what two facts share from one of them, where whole sentences are left."""
    for a, b, verdict in best_of(judged, "overlap", each=2):
        if not is_open(evidence, "overlap", a, b):
            continue
        facts = a, b
        spans = [clauses_to_cut(facts[side], verdict.spans[side]) for side in (0, 1)]
        cuttable = [side for side in (1, 0) if spans[side]]
        # Best first: where least is lost, no rule is touched, and the priority is lower.
        sides = sorted(cuttable, key=lambda s: (s not in verdict.spare, facts[s].protected))
        if not sides:
            continue
        yield propose(
            evidence,
            "overlap",
            title_of(facts[sides[0]]),
            verdict.reason,
            facts,
            [_dropping(facts, side, spans[side]) for side in sides],
            [finding(evidence, "overlap", a, b)],
            evidence=verdict.evidence,
        )


def _dropping(facts: tuple[Fact, Fact], side: int, spans: Sequence[Span]) -> Choice:
    fact = facts[side]
    verb = "Drop it from" if without(fact.words, spans) else "Delete"
    label = f"{verb} the {('first', 'second')[side]}, in {fact.store}"
    return Choice(label, cutting(fact, spans, facts[1 - side]))
