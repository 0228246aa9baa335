"""The facts that a new text repeats, overlaps or contradicts."""

import heapq
from collections import Counter
from collections.abc import Sequence
from itertools import chain

from lucid.text.judge import Equivalents, Verdict, weigh
from lucid.text.pair import Pair, rarity
from lucid.text.reading import as_groups, read

_JUDGED = 8
_ORDER = ("duplicate", "contradiction", "overlap")


def related(
    text: str, others: Sequence[str], equivalents: Equivalents = (), limit: int = 3
) -> list[tuple[int, Verdict]]:
    """Indexes into `others`, each with its verdict on (`text`, that one), surest first."""
    groups = as_groups(equivalents)
    new, known = read(text, groups), [read(other, groups) for other in others]
    counts = Counter(chain.from_iterable(reading.whole.roots for reading in (new, *known)))
    weights = {root: weight * rarity(counts[root]) for root, weight in new.whole.roots.items()}

    def nearness(at: int) -> tuple[bool, float, int]:
        roots = known[at].whole.roots
        shared = sum([weight for root, weight in weights.items() if root in roots])
        return others[at] == text, shared, -len(roots)

    nearest = heapq.nlargest(max(_JUDGED, limit), range(len(known)), nearness)
    verdicts = ((at, weigh(Pair(new, known[at], counts))) for at in nearest)
    found = [(at, verdict) for at, verdict in verdicts if verdict.relation]
    found.sort(key=lambda hit: (not hit[1].sure, _ORDER.index(hit[1].relation), -hit[1].score))
    return found[:limit]
