"""Puts a brain's facts before the pair judge, and makes proposals of its verdicts."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from lucid.dreaming.contradiction import contradiction
from lucid.dreaming.evidence import Evidence
from lucid.dreaming.merge import likely_merge
from lucid.dreaming.overlap import overlap
from lucid.dreaming.proposals import finding, is_record
from lucid.dreaming.statements import Statement, shared_statements
from lucid.judge.pairs import Verdict, related_pairs
from lucid.model import Fact, Proposal
from lucid.storage.audience import audience_of
from lucid.text.clauses import is_title, opens_with_reference
from lucid.text.containment import subject_of
from lucid.text.tokens import stems

_SELF_CONTAINED = 4  # words from which a fact names its own subject
_MOST_DISPUTES = 3  # that are raised about one fact


def related_facts(evidence: Evidence, facts: Sequence[Fact]) -> Iterator[Proposal]:
    """Propose what to do about the facts that seem to repeat or contradict each other."""
    verdicts = list(_verdicts(evidence, facts))
    disputes: Counter[str] = Counter()
    for verdict in verdicts:
        ids = verdict.a.id, verdict.b.id
        if (
            verdict.relation == "contradiction"
            and max(map(disputes.__getitem__, ids)) < _MOST_DISPUTES
        ):
            disputes.update(ids)
            yield from proposals_for(evidence, verdict)
    repeating = [v for v in verdicts if v.relation != "contradiction" and _may_cut(evidence, v)]
    for statement in shared_statements(repeating):
        yield _about(evidence, statement)


def proposals_for(evidence: Evidence, verdict: Verdict) -> Iterator[Proposal]:
    """Yield the proposal about one pair, unless a person has turned it down or it has no point."""
    if verdict.relation == "contradiction":
        if finding(evidence, "contradiction", verdict.a, verdict.b) not in evidence.snapshot.marks:
            yield contradiction(evidence, verdict)
    elif _may_cut(evidence, verdict):
        yield from (_about(evidence, statement) for statement in shared_statements([verdict]))


def _verdicts(evidence: Evidence, facts: Sequence[Fact]) -> Iterator[Verdict]:
    circles: dict[str, list[Fact]] = defaultdict(list)
    for fact in facts:  # a private fact is compared only within its store
        if fact.role not in ("lead-in", "pointer") and not is_record(evidence, fact):
            circles[fact.store if evidence.snapshot.is_private(fact) else ""].append(fact)
    for circle in circles.values():
        yield from related_pairs(circle, evidence.settings.dreaming.equivalents)


def _may_cut(evidence: Evidence, verdict: Verdict) -> bool:
    """Return whether the pair is for one audience, and nobody has chosen to keep both."""
    a, b, marks = verdict.a, verdict.b, evidence.snapshot.marks
    if audience_of(a, evidence.settings) != audience_of(b, evidence.settings):
        return False
    if _have_own_subjects(a, b) or _shares_only_titles(verdict) or _points_elsewhere(verdict):
        return False
    if not marks:
        return True
    kept_apart = all(finding(evidence, "merge", fact) in marks for fact in (a, b))
    return not kept_apart and finding(evidence, "overlap", a, b) not in marks


def _shares_only_titles(verdict: Verdict) -> bool:
    """Return whether, on either side, only headings or column names repeat, which say nothing."""
    sides = ((verdict.a, verdict.spans_a), (verdict.b, verdict.spans_b))
    return any(all(is_title(fact.words, span) for span in spans) for fact, spans in sides)


def _points_elsewhere(verdict: Verdict) -> bool:
    """Return whether one side says of "this" what the other says of a subject that it lacks."""
    sides = [(verdict.a, verdict.spans_a[0]), (verdict.b, verdict.spans_b[0])]
    return any(
        opens_with_reference(span.of(fact.words))
        and not set(stems(fact.statement)).issuperset(stems(its_span.of(other.words))[:1])
        for (fact, span), (other, its_span) in (sides, sides[::-1])
    )


def _have_own_subjects(a: Fact, b: Fact) -> bool:
    """Return whether two short lines take different subjects from sibling headings or lead-ins."""
    is_short = max(len(stems(fact.words[:200])) for fact in (a, b)) < _SELF_CONTAINED
    one, other = subject_of(a), subject_of(b)
    are_siblings = a.store == b.store and a.context[:-1] == b.context[:-1]
    return is_short and are_siblings and bool(one and other) and one != other


def _about(evidence: Evidence, statement: Statement) -> Proposal:
    merge = likely_merge(evidence, statement) if statement.is_whole else None
    return merge or overlap(evidence, statement)
