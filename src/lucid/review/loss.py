"""How a loss is worded, and the checks that a cut, a repair or a renaming keeps what it should."""

import re
from collections.abc import Iterable, Sequence

from lucid.changes.diff import fact_edits, file_edits
from lucid.model import Blob, Change, Fact, FactEdit, Loss, Proposal, Reshape
from lucid.references.records import places_of
from lucid.storage.audience import reader_name
from lucid.text.clauses import can_cut, clause_spans
from lucid.text.containment import normal_form, statements, subject_of
from lucid.text.literals import literals
from lucid.text.rewrites import compare
from lucid.text.secrets import mask
from lucid.text.tokens import stems

_TERMS_SHOWN = 6


def describe_loss(loss: Loss) -> str:
    """Return a choice's loss in a sentence or two, or nothing if it has none."""
    sentences = []
    if loss.terms:
        listed = ", ".join(f"“{term}”" for term in loss.terms[:_TERMS_SHOWN])
        sentences.append(f"Loses {listed}{', …' if loss.terms[_TERMS_SHOWN:] else '.'}")
    elif loss.readers:
        readers = ", ".join(map(reader_name, loss.readers))
        sentences.append(f"Takes a fact out of the prompt of {readers}.")
    if loss.new_readers:
        sentences.append(f"Shows it to {', '.join(loss.new_readers)}.")
    return " ".join(sentences)


def changed_headings(fact: Fact, hosts: Sequence[Fact]) -> list[str]:
    """Return, as terms of a loss, how the headings differ if `hosts` stand in for the fact.

    A heading is kept if the host names it. A new one counts only if it forbids or restricts.
    """
    if not fact.context and not any(host.context for host in hosts):
        return []
    # Only Markdown has headings, and the patterns that read it are slow to compile.
    from lucid.storage.formats.context import qualifiers_in, qualifies

    def is_said(heading: str, other: Fact) -> bool:
        has_words = set(stems(heading)) <= set(stems(other.statement))
        return has_words and set(qualifiers_in(heading)) <= set(qualifiers_in(other.statement))

    words = set(stems(fact.text))
    host = max(
        hosts, key=lambda each: (len(words & set(stems(each.text))), each.context == fact.context)
    )
    if 2 * len(words.intersection(stems(host.text))) < len(words):
        return []  # Nothing stands in for it, so its words are named as lost.
    left = [heading for heading in _headings(fact) if not is_said(heading, host)]
    new = [h for h in _headings(host) if qualifies(h) and not is_said(h, fact)]
    return [*(f"under: {mask(h)}" for h in left), *(f"adds: {mask(h)}" for h in new)]


def _headings(fact: Fact) -> list[str]:
    """Return, as they are written, the headings and lead-ins that add to what a fact says."""
    from lucid.storage.formats.context import qualifies

    subject = subject_of(fact)
    labels = (label.rstrip(":： ") for label in fact.context)
    # A note's title is only its name, unless it forbids what the note merely lists.
    needs_title = not qualifies(fact.text)
    return [h for h in labels if normal_form(h) in subject or (needs_title and qualifies(h))]


def values_only_in(summary: str, texts: Sequence[str]) -> list[str]:
    """Return the values of a summary that none of the texts has."""
    values = {value.text for value in literals(summary)}
    lost = compare([summary], (), kept=texts).lost if values else ()
    return [term for term in lost if term in values]


def dropped_clauses(old: str, new: str) -> list[str]:
    """Return, in normal form, the clauses whose clean cut makes `new` of `old`; else nothing."""
    kept = statements(new)
    spans = clause_spans(old)
    cut = [span for span in spans if normal_form(span.of(old)) not in kept.clauses]
    rest = tuple(filter(None, (normal_form(span.of(old)) for span in spans if span not in cut)))
    if (statements(old).label, rest) != kept or not can_cut(old, cut):
        return []
    return [normal_form(span.of(old)) for span in cut]


def keeps_every_word(edits: Sequence[FactEdit]) -> bool:
    """Return whether the edits only move the borders between facts, within one store."""

    def chunks(texts: Iterable[str]) -> list[str]:
        return [chunk for text in texts for chunk in text.split() if re.search(r"\w", chunk)]

    before = [edit.before for edit in edits if edit.before]
    after = [edit.after for edit in edits if edit.after]
    if len({fact.store for fact in (*before, *after)}) > 1:
        return False
    return chunks(fact.text for fact in before) == chunks(fact.text for fact in after)


def dead_losses(proposal: Proposal, losses: Sequence[Loss]) -> tuple[Loss, ...]:
    """Return the losses of a proposal's choices, put right for a `dead` one.

    A name is not lost when its successor is written. What goes from a passage is lost, though
    the gate's own reckoning sees only facts.
    """
    if proposal.kind != "dead":
        return tuple(losses)
    corrected = []
    for choice, loss in zip(proposal.choices, losses, strict=True):
        if only_renames(proposal, choice.change):
            loss = Loss()
        elif not fact_edits(choice.change):
            sides = _sides(choice.change)
            old, new = [mask(was) for was, _ in sides], [mask(now) for _, now in sides]
            loss = Loss(tuple(compare(old, new).lost) or proposal.evidence)
        corrected.append(loss)
    return tuple(corrected)


def only_renames(proposal: Proposal, change: Change) -> bool:
    """Return whether a change does nothing but put other names in the place of the dead ones."""
    if proposal.kind != "dead" or proposal.source != "dream":
        return False
    return all(_is_renaming(old, new, proposal.evidence) for old, new in _sides(change))


def _sides(change: Change) -> list[tuple[str, str]]:
    """Return each text that a change alters, before and after."""
    sides = [
        (edit.before.text if edit.before else "", edit.after.text if edit.after else "")
        for edit in fact_edits(change)
    ]
    sides += [
        (edit.before.text() if edit.before else "", edit.after.text() if edit.after else "")
        for edit in file_edits(change)
    ]
    for reshape in (operation for operation in change if isinstance(operation, Reshape)):
        for path, data in reshape.before.items():
            sides.append((Blob.of(data).text(), Blob.of(reshape.after.get(path, b"")).text()))
    return [(old, new) for old, new in sides if old != new]


def _is_renaming(old: str, new: str, names: Iterable[str]) -> bool:
    if not new or old.count("\n") != new.count("\n"):
        return False
    for was, now in zip(old.split("\n"), new.split("\n"), strict=True):
        if was == now:
            continue
        kept, end = [], 0
        for start, stop in sorted(place for name in names for place in places_of(name, was)):
            kept.append(re.escape(was[end:start]))
            end = stop
        if not re.fullmatch(r"[^\n`]+?".join((*kept, re.escape(was[end:]))), now):
            return False
    return True
