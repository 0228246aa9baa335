"""Finds the facts that another repeats word for word. No likeness is involved."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from lucid.dreaming.evidence import Evidence
from lucid.model import Fact
from lucid.storage.audience import audience_of
from lucid.storage.formats.runs import runs_of
from lucid.text.containment import normal_form, same_subject, says_all_of, statements, subject_of

_MOST_HOSTS = 20  # that are tried for one fact, so that a common opening costs no more


def repeats(evidence: Evidence, facts: Sequence[Fact]) -> Iterator[list[Fact]]:
    """Yield groups in which the first fact says all that the others do, to the same audience."""
    circles: dict[Hashable, list[Fact]] = defaultdict(list)
    runs = runs_of(evidence.snapshot)
    for fact in facts:
        if not fact.role:
            # The same words on another day are another episode.
            day = fact.created if fact.kind == "episode" else None
            place = subject_of(fact), runs.get(fact.id)
            circles[audience_of(fact, evidence.settings), place, day].append(fact)
    for circle in circles.values():
        yield from (group for group in _groups(circle) if len(group) > 1)


def _groups(facts: Sequence[Fact]) -> list[list[Fact]]:
    groups: list[list[Fact]] = []
    by_text: dict[str, list[list[Fact]]] = defaultdict(list)
    by_opening: dict[str, list[list[Fact]]] = defaultdict(list)
    forms = {fact.id: normal_form(fact.words) for fact in facts}
    for fact in sorted(facts, key=lambda fact: -len(forms[fact.id])):
        clauses = statements(fact.words).clauses
        hosts = by_text[forms[fact.id]][-_MOST_HOSTS:]
        hosts += by_opening[_opening(clauses[0])][-_MOST_HOSTS:] if clauses else []
        group = next((group for group in hosts if _takes(group, fact)), None)
        if group:
            group.append(fact)
            continue
        groups.append([fact])
        by_text[forms[fact.id]].append(groups[-1])
        fields = (clause.partition(": ")[2] for clause in clauses)
        for opening in set(map(_opening, (*clauses, *map(normal_form, fields)))):
            by_opening[opening].append(groups[-1])
    return groups


def _takes(group: Sequence[Fact], fact: Fact) -> bool:
    host = group[0]
    with_topic = next((member for member in group[:_MOST_HOSTS] if member.topic), host)
    return same_subject(with_topic, fact) and says_all_of(host, fact)


def _opening(clause: str) -> str:
    """Return the first phrase, which a clause has in common with any that only adds to it."""
    return re.split(r",| and ", clause, maxsplit=1)[0]
