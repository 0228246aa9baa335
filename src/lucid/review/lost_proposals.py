"""`lost`: proposals to restore, archive or let go what an outside change left nowhere."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from lucid.changes.diff import fact_edits
from lucid.model import (
    Change,
    Choice,
    Fact,
    FactEdit,
    FileEdit,
    Loss,
    MarkEdit,
    Proposal,
    Settings,
    Snapshot,
    breach_mark,
    digest,
    labelled,
    today,
)
from lucid.review.documents import LIST_MARKER, writing_back
from lucid.review.lost_facts import LostFact, moment
from lucid.services.visits import Visit
from lucid.storage.audience import ARCHIVE, can_archive
from lucid.storage.passages import is_passage
from lucid.text.passages import put_back
from lucid.text.visible import counted
from lucid.write.metadata import OUTSIDE

_RULES_APART = 5  # More of one visit are grouped, as its other losses are.
_TITLE_CHARS = 70
_RESTORE, _TO_MEMORY = "Restore it", "Add it to MEMORY"
_FOR_ALL = {
    _RESTORE: "Restore all",
    _TO_MEMORY: "Add all to MEMORY",
    "Archive it": "Archive all",
    "Let it go": "Let all go",
}


def by_proposal(losses: Sequence[LostFact]) -> dict[str, list[LostFact]]:
    """Return the losses by their proposal's id. All that one fact has lost is one proposal."""
    by_fact = defaultdict(list)
    for lost in losses:
        by_fact[(lost.now or lost.old).id].append(lost)
    return {digest(" ".join(lost.mark for lost in each)): each for each in by_fact.values()}


def propose_restoring(
    name: str, losses: Sequence[LostFact], work: Snapshot, settings: Settings
) -> Proposal:
    """Return the proposal for the losses of one fact, which are given with the latest first."""
    latest, now = losses[0], losses[0].now
    cleared = tuple(
        MarkEdit(breach_mark(lost.old.id), None)
        for lost in losses
        if breach_mark(lost.old.id) in work.marks
    )
    let_go = (*(MarkEdit(lost.mark, today()) for lost in losses), *cleared)
    in_document = is_passage(latest.old)
    if in_document:
        choices = [_restoring_in_document(losses, work)]
    else:
        choices = [Choice(_RESTORE, (_restoring(losses, work), *cleared))]
    if not in_document and ARCHIVE in settings.stores and can_archive(latest.old, settings):
        archived = (FactEdit(None, _archived(lost.old)) for lost in losses)
        choices.append(Choice("Archive it", (*archived, *cleared)))
    terms = tuple(dict.fromkeys(t for lost in losses for p in lost.passages for t in p.terms))
    is_rule = any(lost.is_rule for lost in losses)
    deed = "removed this" if now is None else "weakened this" if is_rule else "cut this"
    noun = "rule" if is_rule else "fact"
    if latest.old.protected:
        noun = "constraint" if latest.old.kind == "constraint" else "pinned fact"
    if in_document:
        noun += f" of {latest.old.store}"
    who = "Another program" if latest.author == OUTSIDE.name else latest.author
    when = datetime.fromisoformat(latest.date)
    rules_first = sorted((p for lost in losses for p in lost.passages), key=lambda p: not p.is_rule)
    reason = f"{who} {deed} {noun} on {when:%Y-%m-%d} at {when:%H:%M}."
    if choices[0].label == _TO_MEMORY:
        reason += " Lucid does not write that file, but can keep the rule for all who read MEMORY."
    return Proposal(
        name,
        "lost",
        bool(cleared),
        _title(", ".join(term for passage in rules_first for term in passage.terms)),
        reason,
        (losses[-1].old, now) if in_document and now else (losses[-1].old,),
        (*choices, Choice("Let it go", let_go)),
        # The person marked a protected fact as one to keep. Of any other, only they can tell.
        suggested=0 if cleared else None,
        evidence=terms,
        rejection=let_go,
    )


def then_and_now(proposal: Proposal) -> tuple[Fact, Fact | None]:
    """Return the fact or passage of one loss as it was, and what is left of it."""
    old, *left = proposal.entries
    if is_passage(old):
        return old, left[0] if left else None
    return old, fact_edits(proposal.choices[0].change)[0].before


def _restored_text(losses: Sequence[LostFact]) -> str:
    text = losses[0].now.text if losses[0].now else ""
    for lost in losses:
        text = put_back(lost.old.text, lost.passages, text)
    return text


def _restoring_in_document(losses: Sequence[LostFact], work: Snapshot) -> Choice:
    """Return the choice that writes a rule back or, where Lucid may not, keeps it as a fact."""
    latest, text = losses[0], _restored_text(losses)
    if edit := writing_back(work, latest.old, latest.now, latest.place, text):
        return Choice(_RESTORE, (edit,))
    clauses = (passage.span.of(lost.old.text) for lost in losses for passage in lost.passages)
    rule = " ".join(LIST_MARKER.sub("", clause, count=1) for clause in clauses)
    fact = Fact("", "MEMORY", labelled(latest.old.context, rule))
    return Choice(_TO_MEMORY, (FactEdit(None, fact),))


def _restoring(losses: Sequence[LostFact], work: Snapshot) -> FactEdit:
    old, now, text = losses[0].old, losses[0].now, _restored_text(losses)
    if now is None:
        is_taken = old.id in work.by_id
        fact = replace(old, id="", form="") if is_taken else old
        return FactEdit(None, replace(fact, text=text), losses[0].place)
    guarded = next((lost.old for lost in losses if lost.old.protected), now)
    return FactEdit(now, replace(now, text=text, kind=guarded.kind, pinned=guarded.pinned))


def _archived(old: Fact) -> Fact:
    return Fact("", ARCHIVE, old.statement, topic=old.topic, created=old.created, source=old.source)


def _title(words: str) -> str:
    words = " ".join(words.replace("**", "").split())
    return words if len(words) <= _TITLE_CHARS else words[: _TITLE_CHARS - 1] + "…"


def by_visit(
    proposals: Sequence[Proposal], losses: Mapping[str, list[LostFact]], visits: Sequence[Visit]
) -> list[Proposal]:
    """Return the lost rules, and then the other losses of each visit as one proposal.

    A loss belongs to the first visit at which the person could have seen it.
    """
    ends = [visit.end for visit in visits]
    batches: dict[tuple[bool, int, str], list[Proposal]] = defaultdict(list)
    for proposal in proposals:
        its_losses = losses[proposal.id]
        is_rule = any(lost.is_rule for lost in its_losses)
        visit = bisect_left(ends, moment(its_losses[0].date))
        batches[is_rule, visit, proposal.choices[0].label].append(proposal)
    result: list[Proposal] = []
    for (are_rules, visit, _), batch in sorted(batches.items(), reverse=True):
        # A protected fact is never one of a crowd.
        result += (proposal for proposal in batch if proposal.sure)
        rest = [proposal for proposal in batch if not proposal.sure]
        if len(rest) <= (_RULES_APART if are_rules else 1):
            result += rest
        else:
            result.append(group(rest, "rule" if are_rules else "fact", _period(visits, visit)))
    return result


def _period(visits: Sequence[Visit], number: int) -> str:
    if number == len(visits):
        return " since your last visit" if visits else ""
    return f" by your visit of {datetime.fromtimestamp(visits[number].end):%Y-%m-%d}"


def group(parts: Sequence[Proposal], noun: str, period: str) -> Proposal:
    """Return one proposal that decides all of `parts` alike. Each can be decided alone, too."""
    choices, losses = [], []
    for label, for_all in _FOR_ALL.items():
        places = [_place_of(label, part) for part in parts]
        if None not in places:
            picked = [(part, at or 0) for part, at in zip(parts, places, strict=True)]
            choices.append(Choice(for_all, _joined([p.choices[at].change for p, at in picked])))
            fields = zip(*(part.losses[at] for part, at in picked), strict=True)
            losses.append(Loss(*(tuple(dict.fromkeys(sum(each, ()))) for each in fields)))
    title = f"{counted(len(parts), noun)}{period}"
    return Proposal(
        digest(" ".join(part.id for part in parts)),
        "lost",
        False,
        title,
        f"Outside changes took something from {title}, and nothing says it any more.",
        tuple(part.entries[0] for part in parts),
        tuple(choices),
        suggested=None,
        separable=True,
        rejection=_joined([part.rejection for part in parts]),
        losses=tuple(losses),
        parts=tuple(parts),
    )


def change_of_parts(proposal: Proposal, choice: int, only: set[str]) -> Change:
    """Return a group's choice for just the parts whose facts have these ids."""
    label = next(one for one, each in _FOR_ALL.items() if each == proposal.choices[choice].label)
    parts = (part for part in proposal.parts if part.entries[0].id in only)
    return _joined([part.choices[_place_of(label, part) or 0].change for part in parts])


def _place_of(label: str, proposal: Proposal) -> int | None:
    return next((at for at, choice in enumerate(proposal.choices) if choice.label == label), None)


def _joined(changes: Sequence[Change]) -> Change:
    operations = [operation for change in changes for operation in change]
    # Of two lines that are merged in at one place of a file, the later one comes to stand first.
    in_files = [operation for operation in operations if isinstance(operation, FileEdit)]
    return (*(op for op in operations if not isinstance(op, FileEdit)), *reversed(in_files))
