"""Where an agent saved a fact that is near an older one, prompts put the newer first.

Dates cannot order two facts of one day, so the write leaves a mark that names the pair.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from lucid.model import Fact, Snapshot

_PREFIX = "newer:"
_ANY_FACT = ""


def newer_mark(new: Fact, old: Fact, snapshot: Snapshot) -> str:
    """Return the mark which says that `new` was written after `old`.

    Marks are plain text in git, so that of a private fact does not say which plain one it is like.
    Such a fact goes ahead of all others.
    """
    hides_old = snapshot.is_private(new) and not snapshot.is_private(old)
    return f"{_PREFIX}{new.id}.{_ANY_FACT if hides_old else old.id}"


def newer_first(facts: Sequence[Fact], snapshot: Snapshot) -> list[Fact]:
    """Return the facts in their order, but with each marked one ahead of those that it follows."""
    ranked = ranked_newer_first([(0, fact) for fact in facts], snapshot)
    return [fact for _, fact in ranked]


def ranked_newer_first(
    ranked: Sequence[tuple[int, Fact]], snapshot: Snapshot
) -> list[tuple[int, Fact]]:
    """Do as `newer_first` for facts with ranks, where the lowest rank gets room first.

    A newer fact takes the older one's rank if that is better, so no budget keeps only the older.
    Ranks below 0 are those of pinned facts, and are not handed on.
    """
    pairs = {
        key.removeprefix(_PREFIX): day
        for key, day in snapshot.marks.items()
        if key.startswith(_PREFIX)
    }
    if not pairs or not ranked:
        return list(ranked)
    facts = {fact.id: fact for _, fact in ranked}
    newer = _newer_by_older(pairs, facts)

    # Depth first, so that a fact is placed only after all that are newer than it.
    order: list[str] = []
    seen: set[str] = set()
    stack = [(fact_id, False) for fact_id in reversed([*newer[_ANY_FACT], *facts])]
    while stack:
        fact_id, is_ready = stack.pop()
        if is_ready:
            order.append(fact_id)
        elif fact_id not in seen:
            seen.add(fact_id)
            stack.append((fact_id, True))
            stack += [(new_id, False) for new_id in newer.get(fact_id, ())]

    ranks = {_ANY_FACT: 0} | {fact.id: rank for rank, fact in ranked}
    for old_id in (*reversed(order), _ANY_FACT):
        for new_id in newer.get(old_id, ()):
            ranks[new_id] = min(ranks[new_id], max(ranks[old_id], 0))
    return [(ranks[fact_id], facts[fact_id]) for fact_id in order]


def _newer_by_older(pairs: Mapping[str, str], facts: dict[str, Fact]) -> dict[str, list[str]]:
    """Return the ids of the newer facts by the id of the older, for the pairs among `facts`."""
    newer = defaultdict(list)
    for pair in sorted(pairs):
        new_id, _, old_id = pair.partition(".")
        if new_id not in facts:
            continue
        # The older one may have been rewritten since.
        is_older = old_id in facts and _day(facts[old_id]) <= max(_day(facts[new_id]), pairs[pair])
        if is_older or old_id == _ANY_FACT:
            newer[old_id].append(new_id)
    return newer


def _day(fact: Fact) -> str:
    return fact.updated or fact.created or ""
