"""`stale`: facts that have come back from deletion, expired, passed, or gone long unchecked."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from lucid.dreaming.evidence import Evidence
from lucid.dreaming.proposals import (
    RECORDS,
    ages_out,
    archive_edit,
    clauses_to_cut,
    cut_clauses,
    days_since,
    finding,
    is_open,
    is_record,
    last_touched,
    propose,
    title_of,
)
from lucid.judge.staleness import TEMPLATE, Stale, find_stale, is_rule_or_identity
from lucid.model import Choice, Fact, FactEdit, MarkEdit, Proposal, tombstone_mark
from lucid.storage.audience import ARCHIVE, can_archive, holds_instructions
from lucid.text.visible import counted

_ONE_BY_ONE = 2  # more facts than this that are stale for one reason make one proposal
_UNUSED_AT_ONCE = 10
_CHECKS_A_WEEK = 3


def written_back(evidence: Evidence, facts: Sequence[Fact]) -> Iterator[Proposal]:
    """Propose to delete again what the person deleted or corrected before."""
    marks = evidence.snapshot.marks
    for fact in facts if marks else ():
        mark = tombstone_mark(fact.text)
        if mark in marks and fact.store != ARCHIVE and not evidence.snapshot.is_private(fact):
            keep = (MarkEdit(mark, None),)
            writer = f" by {fact.source}" if fact.source else ""
            yield propose(
                evidence,
                "stale",
                f"Back again: {title_of(fact)}",
                f"You deleted or corrected this on {marks[mark]}, and it was written back{writer}.",
                [fact],
                [Choice("Delete it again", (FactEdit(fact, None),)), Choice("Keep it", keep)],
                [mark],
                sure=True,
                rejection=keep,
            )


def expired(evidence: Evidence, facts: Sequence[Fact]) -> Iterator[Proposal]:
    """Propose to archive the facts that are past their expiry, or their store's term."""
    stores, today = evidence.settings.stores, evidence.today
    lapsed = [
        fact
        for fact in facts
        if stores[fact.store].lapsed(fact, today)
        and (fact.expired(today) or ages_out(fact))
        # In ARCHIVE an expiry date has had its effect, and only the store's own term counts.
        and (fact.store != ARCHIVE or stores[ARCHIVE].lapsed(replace(fact, expires=None), today))
        and is_open(evidence, "expired", fact)
    ]
    for group in _by_remedy(evidence, lapsed):
        reason = "Past the expiry date, or kept for longer than the store keeps facts."
        if len(group) == 1 and group[0].expired(today):
            reason = f"It held until {group[0].expires}."
        yield _proposal(evidence, group, "expired facts", reason, "expired")._replace(sure=True)


def passing_notes(evidence: Evidence, facts: Sequence[Fact]) -> Iterator[Proposal]:
    """Propose to archive what the judge takes for debris, or a note of a moment that has passed."""
    # Of a fact with an expiry or a recent yes, someone has said how long it holds.
    undecided = {
        fact.id
        for fact in facts
        if _is_perishable(evidence, fact)
        and not (fact.expires or _confirmed_lately(evidence, fact))
    }
    by_reason: dict[str, list[Stale]] = defaultdict(list)
    for stale in _judged(evidence):
        if stale.fact.id in undecided:
            by_reason[stale.reason].append(stale)
    for found in by_reason.values():
        if len(found) <= _ONE_BY_ONE and found[0].reason != TEMPLATE:
            yield from (_about_notes(evidence, [stale]) for stale in found)
            continue
        by_id = {stale.fact.id: stale for stale in found}
        for group in _by_remedy(evidence, [fact for fact in facts if fact.id in by_id]):
            yield _about_notes(evidence, [by_id[fact.id] for fact in group])


def unused(evidence: Evidence, facts: Sequence[Fact]) -> Iterator[Proposal]:
    """Propose to archive facts that no harness recalls, in stores whose other facts are in use."""
    days, recalled = evidence.settings.dreaming.unused_days, evidence.referenced
    since = evidence.tracked_since
    if not since or days_since(evidence, since) < days:
        return
    in_use = {
        fact.store
        for fact in evidence.snapshot.facts
        if fact.id in recalled and days_since(evidence, recalled[fact.id]) < days
    }

    def last_seen(fact: Fact) -> str:
        return max(recalled.get(fact.id, ""), last_touched(fact) or "", since)

    idle = [
        fact
        for fact in facts
        if (fact.store in in_use or fact.id in recalled)
        and fact.kind != "preference"  # it does its work without being looked up
        and days_since(evidence, last_seen(fact)) >= days
    ]
    reason = f"No harness has recalled this for {counted(days // 7, 'week')} or more."
    oldest = _first_in_doubt(evidence, sorted(idle, key=last_seen), _UNUSED_AT_ONCE)
    for group in _by_remedy(evidence, oldest):
        proposal = _proposal(evidence, group, "unused facts", reason)
        *archive, delete = proposal.choices
        yield proposal._replace(choices=(*archive, _confirming(evidence, group), delete))


def unchecked(evidence: Evidence, facts: Sequence[Fact]) -> Iterator[Proposal]:
    """Ask about a few facts each week that have not changed for a long time."""
    days = evidence.settings.dreaming.stale_days
    # An answer, even a rejection, uses up one of the week's questions.
    answers = (
        fact.confirmed or evidence.snapshot.marks.get(finding(evidence, "stale", fact))
        for fact in evidence.snapshot.facts
        if last_touched(fact)
    )
    asked = sum(days_since(evidence, day) < 7 for day in answers if day)

    def last_seen(fact: Fact) -> str:
        return max(last_touched(fact) or evidence.today, evidence.referenced.get(fact.id, ""))

    old = [fact for fact in facts if days_since(evidence, last_seen(fact)) >= days]
    oldest = _first_in_doubt(evidence, sorted(old, key=last_seen), _CHECKS_A_WEEK - asked)
    reason = f"Unchanged for {days} days or more. Still true? A yes starts the count again."
    for group in _by_remedy(evidence, oldest):
        proposal = _proposal(evidence, group, "old facts: still true?", reason)
        choices = (_confirming(evidence, group), *proposal.choices)
        yield proposal._replace(choices=choices, suggested=None)


def _judged(evidence: Evidence) -> Iterator[Stale]:
    """Yield the judge's findings. A step is among them only if its whole list is."""
    for store in evidence.snapshot.stores.values():
        if store.problem or store.spec.name in RECORDS:
            continue
        instructions = holds_instructions(store.spec)
        found = find_stale(store.facts, evidence.today, instructions)
        # In instructions, a blank shows the agent what to fill in.
        found = [stale for stale in found if not (instructions and stale.reason == TEMPLATE)]
        ids = {stale.fact.id for stale in found}
        lasting = {f.context for f in store.facts if f.role == "step" and f.id not in ids}
        yield from (s for s in found if s.fact.role != "step" or s.fact.context not in lasting)


def _about_notes(evidence: Evidence, found: Sequence[Stale]) -> Proposal:
    facts, first = [stale.fact for stale in found], found[0]
    if first.reason == TEMPLATE:
        reason = "Says nothing: a template that was not filled in."
        return _proposal(evidence, facts, "unfilled fields", reason)._replace(sure=True)
    phrases = tuple(dict.fromkeys(phrase for stale in found for phrase in stale.evidence))
    quotes = " (" + ", ".join(f"“{phrase}”" for phrase in phrases[:3]) + ")" if phrases else ""
    reason = f"Reads as {first.reason}{quotes}, which does not belong in long-term memory."
    proposal = _proposal(evidence, facts, f"× {first.reason}", reason)
    if len(found) == 1 and (clauses := clauses_to_cut(first.fact, first.spans)):
        trim = Choice("Drop only that part", cut_clauses(first.fact, clauses))
        proposal = proposal._replace(choices=(trim, *proposal.choices))
    probability = sum(stale.probability for stale in found) / len(found)
    return proposal._replace(evidence=phrases, probability=probability)


def _is_perishable(evidence: Evidence, fact: Fact) -> bool:
    return (
        ages_out(fact)
        and fact.role not in ("lead-in", "pointer")
        and not is_record(evidence, fact)
        and is_open(evidence, "stale", fact)
    )


def _first_in_doubt(evidence: Evidence, facts: Sequence[Fact], count: int) -> list[Fact]:
    """Return the first few facts of which age could make one doubt: no rule, name or step."""
    found: list[Fact] = []
    for fact in facts:
        if len(found) >= count:
            break
        is_fixed = fact.role or holds_instructions(evidence.settings.stores[fact.store])
        if _is_perishable(evidence, fact) and not (is_fixed or is_rule_or_identity(fact)):
            found.append(fact)
    return found


def _by_remedy(evidence: Evidence, facts: Sequence[Fact]) -> Iterator[list[Fact]]:
    """Yield the facts that can be archived, and then those that cannot."""
    for archivable in (True, False):
        if group := [fact for fact in facts if can_archive(fact, evidence.settings) == archivable]:
            yield group


def _proposal(
    evidence: Evidence, group: Sequence[Fact], title: str, reason: str, what: str = "stale"
) -> Proposal:
    first = group[0]
    choices = [Choice("Delete", tuple(FactEdit(fact, None) for fact in group))]
    if can_archive(first, evidence.settings):
        choices.insert(0, Choice("Archive", tuple(map(archive_edit, group))))
    elif first.store != ARCHIVE and not evidence.snapshot.is_private(first):
        store = evidence.settings.stores[first.store].label
        reason += f" Archiving would show it to harnesses that may not read {store}."
    return propose(
        evidence,
        "stale",
        title_of(first) if len(group) == 1 else f"{len(group)} {title}",
        reason,
        group,
        choices,
        [finding(evidence, what, fact) for fact in group],
        separable=len(group) > 1,
    )


def _confirmed_lately(evidence: Evidence, fact: Fact) -> bool:
    days = evidence.settings.dreaming.stale_days
    return fact.confirmed is not None and days_since(evidence, fact.confirmed) < days


def _confirming(evidence: Evidence, facts: Sequence[Fact]) -> Choice:
    edits = (FactEdit(fact, replace(fact, confirmed=evidence.today)) for fact in facts)
    return Choice("Still true", tuple(edits))
