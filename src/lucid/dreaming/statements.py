"""Gathers the judge's pairs into statements: one thing that two or more facts say."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lucid.dreaming.proposals import quoted
from lucid.judge.pairs import Verdict
from lucid.model import Fact
from lucid.text.clauses import Span
from lucid.text.containment import is_same

_Clause = tuple[str, Span]  # a fact's id, and where the clause is in its text


@dataclass(frozen=True)
class Statement:
    """Facts that all say one thing, and the verdicts that link them, likeliest first."""

    verdicts: Sequence[Verdict]

    @property
    def facts(self) -> list[Fact]:
        return list({f.id: f for verdict in self.verdicts for f in (verdict.a, verdict.b)}.values())

    @property
    def is_whole(self) -> bool:
        """Return whether the facts say little else."""
        return all(verdict.relation == "duplicate" for verdict in self.verdicts)

    @property
    def probability(self) -> float:
        return sum(verdict.probability for verdict in self.verdicts) / len(self.verdicts)

    def spans(self, fact: Fact) -> list[Span]:
        """Return where the fact says it, the plainest place first."""
        sides = (side for v in self.verdicts for side in ((v.a, v.spans_a), (v.b, v.spans_b)))
        return next(list(spans) for owner, spans in sides if owner.id == fact.id)

    @property
    def phrases(self) -> tuple[str, ...]:
        return tuple(span.of(fact.text) for fact in self.facts for span in self.spans(fact))

    @property
    def reason(self) -> str:
        first = self.verdicts[0]
        one, other = first.spans_a[0].of(first.a.text), first.spans_b[0].of(first.b.text)
        if (count := len(self.facts)) > 2:
            return f"{count} facts say {quoted(one)}, or much the same."
        if is_same(one, other):
            return f"Both say {quoted(one)}."
        return f"One says {quoted(one)}, and the other {quoted(other)}."


def shared_statements(verdicts: Sequence[Verdict]) -> Iterator[Statement]:
    """Yield each statement once. The verdicts come likeliest first.

    A clause joins a statement if it repeats two of its clauses, so a chain of pairs stays pairs.
    """
    links: dict[_Clause, dict[_Clause, int]] = defaultdict(dict)
    for number, verdict in enumerate(verdicts):
        one, other = _ends(verdict)
        links[one][other] = links[other][one] = number
    taken: set[int] = set()
    for number, verdict in enumerate(verdicts):
        if number in taken:
            continue
        members = list(_ends(verdict))
        inside, used = set(members), {number}
        for member in members:  # it grows as clauses join
            for clause in links[member]:
                joining = {n for end, n in links[clause].items() if end in inside} - taken
                if clause not in inside and len(joining) > 1:
                    members.append(clause)
                    inside.add(clause)
                    used |= joining
        ids = {fact_id for fact_id, _ in members}
        # What else two of its facts share is decided with it, or found again afterwards.
        taken |= used | {n for m in members for end, n in links[m].items() if end[0] in ids}
        yield Statement([verdicts[n] for n in sorted(used)])


def _ends(verdict: Verdict) -> tuple[_Clause, _Clause]:
    return (verdict.a.id, verdict.spans_a[0]), (verdict.b.id, verdict.spans_b[0])
