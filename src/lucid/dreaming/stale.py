"""`stale`: facts that have expired, passed, come back from deletion, or gone long unchecked."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from lucid.dreaming.evidence import Evidence
from lucid.dreaming.junk import is_junk
from lucid.dreaming.passing import Passing, passing
from lucid.dreaming.proposals import (
    ARCHIVE,
    ages_out,
    archiving,
    can_archive,
    clauses_to_cut,
    cutting,
    days_since,
    finding,
    is_open,
    is_private,
    last_touched,
    propose,
    title_of,
)
from lucid.model import Choice, Fact, FactEdit, MarkEdit, Proposal, tombstone_mark
from lucid.text.templates import unfilled_templates
from lucid.text.visible import counted

_SERIES = 3  # facts of one pattern that show a job at work
_ONE_BY_ONE = 5  # more passing notes than this are grouped
_UNUSED_AT_ONCE = 10
_CHECKS_A_WEEK = 3
_STAMP = r"\d{4}[-/.年]\d\d?[-/.月]\d\d?|\d\d?[./]\d\d?[./]\d{2,4}"

Detector = Callable[[Evidence, Sequence[Fact]], Iterator[Proposal]]


def is_record(evidence: Evidence, fact: Fact) -> bool:
    """Whether the fact is kept as a record of the past, and so need not be true today."""
    return fact.store in (ARCHIVE, "EPISODES") or (
        fact.kind == "episode" and not evidence.settings.stores[fact.store].always
    )


def rot(evidence: Evidence, facts: Sequence[Fact]) -> list[Proposal]:
    """Facts that their own words or dates show to be stale. Each is named once."""
    return _in_turn(evidence, facts, (_returned, _expired, _unfilled, _junk, _series, _passing))


def doubts(evidence: Evidence, facts: Sequence[Fact]) -> list[Proposal]:
    """Facts that only their age speaks against."""
    return _in_turn(evidence, facts, (_unused, _unchecked))


def _in_turn(
    evidence: Evidence, facts: Sequence[Fact], detectors: Sequence[Detector]
) -> list[Proposal]:
    found: list[Proposal] = []
    for detect in detectors:
        found += detect(evidence, facts)
        named = {fact.id for proposal in found for fact in proposal.entries}
        facts = [fact for fact in facts if fact.id not in named]
    return found


def _perishable(evidence: Evidence, facts: Sequence[Fact]) -> list[Fact]:
    return [
        fact
        for fact in facts
        if ages_out(fact)
        and not fact.role
        and not is_record(evidence, fact)
        and is_open(evidence, "stale", fact)
    ]


def _stale(
    evidence: Evidence,
    /,
    facts: Sequence[Fact],
    title: str,
    reason: str,
    first: Sequence[Choice] = (),
    last: Sequence[Choice] = (),
    what: str = "stale",
    **more: Any,
) -> Iterator[Proposal]:
    """One proposal for the facts that can be archived, and one for any that cannot."""
    for archivable in (True, False):
        if group := [fact for fact in facts if can_archive(evidence, fact) == archivable]:
            ids = {fact.id for fact in group}
            own = [
                [c._replace(change=tuple(op for op in c.change if _edits(op, ids))) for c in side]
                for side in (first, last)
            ]
            archive = [Choice("Archive", tuple(map(archiving, group)))] * archivable
            delete = Choice("Delete", tuple(FactEdit(fact, None) for fact in group))
            yield propose(
                evidence,
                "stale",
                title_of(group[0]) if len(group) == 1 else f"{len(group)} {title}",
                reason + ("" if archivable else _why_not_archived(evidence, group[0])),
                group,
                [*own[0], *archive, *own[1], delete],
                [finding(evidence, what, fact) for fact in group],
                separable=len(group) > 1,
                **more,
            )


def _why_not_archived(evidence: Evidence, fact: Fact) -> str:
    if fact.store == ARCHIVE or is_private(evidence, fact):
        return ""
    return f" Archiving would show it to harnesses that may not read {fact.store}."


def _edits(operation: object, ids: set[str]) -> bool:
    return isinstance(operation, FactEdit) and operation.fact.id in ids


def _returned(evidence: Evidence, facts: Sequence[Fact]) -> Iterator[Proposal]:
    marks = evidence.snapshot.marks
    for fact in facts if marks else ():
        mark = tombstone_mark(fact.text)
        if mark in marks and fact.store != ARCHIVE and not is_private(evidence, fact):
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


def _expired(evidence: Evidence, facts: Sequence[Fact]) -> Iterator[Proposal]:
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
    reason = "Past the expiry date, or kept for longer than the store keeps facts."
    if len(lapsed) == 1 and lapsed[0].expired(today):
        reason = f"It held until {lapsed[0].expires}."
    yield from _stale(evidence, lapsed, "expired facts", reason, what="expired", sure=True)


def _unfilled(evidence: Evidence, facts: Sequence[Fact]) -> Iterator[Proposal]:
    unfilled = {fact.id for fact in unfilled_templates(evidence.snapshot.facts)}
    blank = [fact for fact in _perishable(evidence, facts) if fact.id in unfilled]
    reason = "Says nothing: a template that was not filled in."
    yield from _stale(evidence, blank, "unfilled fields", reason, sure=True)


def _junk(evidence: Evidence, facts: Sequence[Fact]) -> Iterator[Proposal]:
    blank = [fact for fact in _perishable(evidence, facts) if is_junk(fact.words)]
    reason = "Says nothing: a heading, a placeholder or a scrap of chat."
    yield from _stale(evidence, blank, "empty facts", reason)


def _series(evidence: Evidence, facts: Sequence[Fact]) -> Iterator[Proposal]:
    """The log of a recurring job: dated facts that open alike."""
    by_opening: dict[str, list[Fact]] = defaultdict(list)
    for fact in _perishable(evidence, facts):
        if re.search(rf"{_STAMP}|^\W{{0,3}}\d\d:\d\d", fact.text[:200]):
            shape = re.sub(r"[\W\d_]+", " ", fact.text[:200]).split()
            by_opening[" ".join(shape[:4])[:30]].append(fact)
    for opening, group in by_opening.items():
        if opening and len(group) >= _SERIES:
            reason = "Dated notes of one pattern, as a recurring job writes them: a log."
            yield from _stale(evidence, group, f"× {title_of(group[0])}", reason)


def _passing(evidence: Evidence, facts: Sequence[Fact]) -> Iterator[Proposal]:
    evidence.progress("looking for stale facts", 0)
    # Of a fact with an expiry or a recent yes, someone has said how long it holds.
    undecided = [
        fact
        for fact in _perishable(evidence, facts)
        if not (fact.expires or _confirmed_lately(evidence, fact))
    ]
    notes: dict[str, Passing] = {}
    for private in (True, False):
        texts = [fact.words for fact in undecided if is_private(evidence, fact) == private]
        notes |= passing(texts, evidence.today, None if private else evidence.embed)
    found = [(fact, notes[fact.words]) for fact in undecided if fact.words in notes]
    groups = defaultdict(list)
    for fact, note in found:
        groups[note.says if len(found) > _ONE_BY_ONE else fact.id].append((fact, note))
    for group in groups.values():
        (fact, note), phrases = group[0], tuple(p for _, note in group for p in note.phrases)
        trim = clauses_to_cut(fact, note.spans) if len(group) == 1 else []
        quoted = ", ".join(f"“{phrase}”" for phrase in list(dict.fromkeys(phrases))[:3])
        yield from _stale(
            evidence,
            [fact for fact, _ in group],
            "passing notes",
            f"Reads as {note.says} ({quoted}), which does not belong in long-term memory.",
            last=[Choice("Drop only that part", cutting(fact, trim))] if trim else [],
            evidence=phrases,
        )


def _confirmed_lately(evidence: Evidence, fact: Fact) -> bool:
    days = evidence.settings.dreaming.stale_days
    return fact.confirmed is not None and days_since(evidence, fact.confirmed) < days


def _confirming(evidence: Evidence, facts: Sequence[Fact]) -> Choice:
    edits = (FactEdit(fact, replace(fact, confirmed=evidence.today)) for fact in facts)
    return Choice("Still true", tuple(edits))


def _unused(evidence: Evidence, facts: Sequence[Fact]) -> Iterator[Proposal]:
    days, recalled = evidence.settings.dreaming.unused_days, evidence.referenced
    if not evidence.tracked_since or days_since(evidence, evidence.tracked_since) < days:
        return
    # Silence about a fact means something only where others of its store are being recalled.
    in_use = {
        fact.store
        for fact in evidence.snapshot.facts
        if fact.id in recalled and days_since(evidence, recalled[fact.id]) < days
    }

    def last_seen(fact: Fact) -> str:
        return max(
            recalled.get(fact.id, ""), last_touched(fact) or "", evidence.tracked_since or ""
        )

    idle = [
        fact
        for fact in _perishable(evidence, facts)
        if (fact.store in in_use or fact.id in recalled)
        and fact.kind != "preference"  # it does its work without being looked up
        and days_since(evidence, last_seen(fact)) >= days
    ]
    idle = sorted(idle, key=last_seen)[:_UNUSED_AT_ONCE]
    reason = f"No harness has recalled this for {counted(days // 7, 'week')} or more."
    yield from _stale(evidence, idle, "unused facts", reason, last=[_confirming(evidence, idle)])


def _unchecked(evidence: Evidence, facts: Sequence[Fact]) -> Iterator[Proposal]:
    days = evidence.settings.dreaming.stale_days
    # An answer, even a rejection, uses up one of the week's questions.
    answers = (
        fact.confirmed or evidence.snapshot.marks.get(finding(evidence, "stale", fact))
        for fact in evidence.snapshot.facts
        if last_touched(fact)
    )
    asked = sum(days_since(evidence, day) < 7 for day in answers if day)
    old = [
        (day, fact)
        for fact in _perishable(evidence, facts)
        if (day := last_touched(fact))
        and days_since(evidence, max(day, evidence.referenced.get(fact.id, ""))) >= days
    ]
    old.sort(key=lambda dated: dated[0])
    few = [fact for _, fact in old[: max(0, _CHECKS_A_WEEK - asked)]]
    reason = f"Unchanged for {days} days or more. Still true? A yes starts the count again."
    first = [_confirming(evidence, few)]
    yield from _stale(evidence, few, "old facts: still true?", reason, first, suggested=None)
