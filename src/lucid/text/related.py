"""The facts that a new text repeats, overlaps or contradicts."""

from collections.abc import Sequence

from lucid.text.judge import Equivalents, Verdict, judge


def related(
    text: str, others: Sequence[str], equivalents: Equivalents = (), limit: int = 3
) -> list[tuple[int, Verdict]]:
    """Indexes into `others`, each with its verdict, surest first."""
    verdicts = [(at, judge(text, other, equivalents)) for at, other in enumerate(others)]
    found = [(at, verdict) for at, verdict in verdicts if verdict.relation]
    return sorted(found, key=lambda hit: not hit[1].sure)[:limit]
