"""`overlap`: something that two facts both say, to drop from one of them."""

from collections.abc import Iterator, Sequence

from lucid.dreaming.evidence import Evidence
from lucid.dreaming.pairs import Judged, best_of
from lucid.dreaming.proposals import cutting, finding, is_open, loss_note, propose, title_of
from lucid.model import Choice, Fact, Proposal
from lucid.text.clauses import Span, without


def overlaps(evidence: Evidence, judged: Sequence[Judged]) -> Iterator[Proposal]:
    for a, b, verdict in best_of(judged, "overlap", each=2):
        if not is_open(evidence, "overlap", a, b):
            continue
        facts = a, b
        notes = loss_note(evidence, a.store, b.store), loss_note(evidence, b.store, a.store)
        # Best first: where nothing is lost, no rule is touched, and the priority is lower.
        sides = sorted(
            (side for side in (1, 0) if side in verdict.cuttable),
            key=lambda s: (
                s not in verdict.spare,
                facts[s].protected,
                bool(notes[s]),
                s != verdict.lesser,
            ),
        )
        if not sides:
            continue
        choices = [_dropping(facts, side, verdict.spans[side]) for side in sides]
        best = sides[0]
        free = not facts[best].protected and not notes[best]
        safe = free and best in verdict.spare
        advice = "One of them is enough." if safe else "Check the words that would go."
        yield propose(
            evidence,
            "overlap",
            title_of(facts[best]),
            f"{verdict.reason} {advice}{notes[best]}",
            facts,
            choices,
            [finding(evidence, "overlap", a, b)],
            suggested=0 if safe or (free and best == verdict.lesser) else None,
            evidence=verdict.evidence,
        )


def _dropping(facts: tuple[Fact, Fact], side: int, spans: Sequence[Span]) -> Choice:
    fact = facts[side]
    verb = "Drop it from" if without(fact.text, spans) else "Delete"
    label = f"{verb} the {('first', 'second')[side]}, in {fact.store}"
    return Choice(label, cutting(fact, spans, facts[1 - side]))
