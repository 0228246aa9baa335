"""What every detector needs to word a finding, and to remember that it was turned down."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date
from typing import Any

from lucid.dreaming.evidence import Evidence
from lucid.model import (
    Change,
    Choice,
    Fact,
    FactEdit,
    MarkEdit,
    Proposal,
    digest,
    rejection_mark,
)
from lucid.storage.audience import ARCHIVE, reader_names
from lucid.text.clauses import Span, can_cut, label_of, whole_clauses, without

RECORDS = (ARCHIVE, "EPISODES")
MOST_CHOICES = 4  # Review has a key for each
_TITLE_CHARS = 60
_QUOTED_CHARS = 120
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")


def is_record(evidence: Evidence, fact: Fact) -> bool:
    """Return whether the fact is kept as a record of the past, and so need not be true today."""
    is_recalled_episode = fact.kind == "episode" and not evidence.settings.stores[fact.store].always
    return fact.store in RECORDS or is_recalled_episode


def text_for_marks(evidence: Evidence, fact: Fact) -> str:
    """Return what stands for a fact's text in ids and marks. A digest may betray a private one."""
    return f"{fact.id} {fact.updated}" if evidence.snapshot.is_private(fact) else fact.text


def finding(evidence: Evidence, what: str, *facts: Fact) -> str:
    """Return the mark that says that a person turned down `what` about these facts."""
    return rejection_mark(what, *sorted(text_for_marks(evidence, fact) for fact in facts))


def is_open(evidence: Evidence, what: str, *facts: Fact) -> bool:
    marks = evidence.snapshot.marks
    return not marks or finding(evidence, what, *facts) not in marks


def rejecting(evidence: Evidence, marks: Iterable[str]) -> tuple[MarkEdit, ...]:
    return tuple(MarkEdit(mark, evidence.today) for mark in dict.fromkeys(marks))


def propose(
    evidence: Evidence,
    /,
    kind: str,
    title: str,
    reason: str,
    entries: Sequence[Fact],
    choices: Sequence[Choice],
    marks: Sequence[str],
    sure: bool = False,
    **more: Any,
) -> Proposal:
    """Return a proposal that is named by its findings' `marks`, which rejecting it writes."""
    name = digest("\0".join([kind, *marks, *(fact.id for fact in entries)]))
    more.setdefault("rejection", rejecting(evidence, marks))
    return Proposal(name, kind, sure, title, reason, tuple(entries), tuple(choices), **more)


def title_of(fact: Fact) -> str:
    """Return a few words by which to know a fact in a list."""
    return shortened(label_of(fact.text) or fact.topic or fact.words)


def shortened(text: str) -> str:
    text = " ".join(text[:200].split()).strip("*#_:：. ")
    if len(text) <= _TITLE_CHARS:
        return text or "(no words)"
    return (text[:_TITLE_CHARS].rpartition(" ")[0] or text[:_TITLE_CHARS]).rstrip(",;:") + "…"


def quoted(text: str) -> str:
    """Return a clause on one line, in quotation marks, cut short if it is long."""
    text = " ".join(text.replace("**", "").split()).removeprefix("- ").rstrip(".。")
    return f"“{text if len(text) <= _QUOTED_CHARS else text[: _QUOTED_CHARS - 1] + '…'}”"


def ordinal(index: int) -> str:
    """Return how a choice's label names an entry, counted from 0."""
    return f"the {_ORDINALS[index]}" if index < len(_ORDINALS) else f"number {index + 1}"


def archive_edit(fact: Fact) -> FactEdit:
    return FactEdit(fact, replace(fact, store=ARCHIVE))


def clauses_to_cut(fact: Fact, spans: Sequence[Span]) -> list[Span]:
    """Return the whole clauses around spans of `fact.words`, if the fact can do without them."""
    clauses = whole_clauses(fact.words, spans)
    if fact.role or not can_cut(fact.words, clauses):
        return []
    # A comment inside the text has moved the spans, so such a fact can only go whole.
    in_place = fact.text.startswith(fact.words) or not without(fact.words, clauses)
    return clauses if in_place else []


def cut_clauses(fact: Fact, spans: Sequence[Span], in_favour_of: Fact | None = None) -> Change:
    """Take clauses out of a fact. If nothing is left it goes, and the other supersedes it."""
    if rest := without(fact.words, spans):
        tail = fact.text.removeprefix(fact.words)
        return (FactEdit(fact, replace(fact, text=rest + tail)),)
    if not (kept := in_favour_of):
        return (FactEdit(fact, None),)
    heir = replace(kept, supersedes=(*kept.supersedes, fact.id))
    return (FactEdit(kept, heir), FactEdit(fact, None))


def readers(evidence: Evidence, store: str) -> frozenset[str]:
    """Return the harnesses that can get at a store. One that reads files itself cannot recall."""
    always = evidence.settings.stores[store].always
    return frozenset(
        harness.name
        for harness in evidence.settings.harnesses.values()
        if store in harness.reads and (always or not harness.native)
    )


def loss_note(evidence: Evidence, source: str, target: str) -> str:
    """Return a sentence on the harnesses that would lose what goes from one store to another."""
    lost = readers(evidence, source) - readers(evidence, target)
    lost -= {name for name, harness in evidence.settings.harnesses.items() if not harness.in_use}
    if not lost:
        return ""
    verb = "read" if evidence.settings.stores[target].always else "recall from"
    return f" Note that {', '.join(reader_names(lost, evidence.settings))} cannot {verb} {target}."


def days_since(evidence: Evidence, day: str) -> int:
    return (date.fromisoformat(evidence.today) - date.fromisoformat(day[:10])).days


def last_touched(fact: Fact) -> str | None:
    return max(filter(None, (fact.created, fact.updated, fact.confirmed)), default=None)


def ages_out(fact: Fact) -> bool:
    return not fact.protected and fact.kind != "identity"
