"""`repair`: oddities of a store's files. Each format knows its own, and how to mend them."""

from collections.abc import Iterator, Sequence

from lucid.changes.diff import fact_edits
from lucid.dreaming.evidence import Evidence
from lucid.dreaming.proposals import propose, shortened, text_for_marks
from lucid.model import Choice, Fact, Proposal, rejection_mark
from lucid.storage.formats.base import format_of
from lucid.text.credentials import secrets_in


def repairs(evidence: Evidence, facts: Sequence[Fact]) -> Iterator[Proposal]:
    """Propose each format's own repairs."""
    marks = evidence.snapshot.marks
    for name, store in evidence.snapshot.stores.items():
        for reason, change in () if store.problem else format_of(store.spec).repairs(store):
            edits = fact_edits(change)
            entries = [edit.before for edit in edits if edit.before]
            mark = rejection_mark("repair", reason, *(text_for_marks(evidence, f) for f in entries))
            if not change or mark in marks:
                continue
            # The writer would refuse it. It is proposed once the secret has been dealt with.
            if any(edit.after and secrets_in(edit.after.text, marks) for edit in edits):
                continue
            choices = [Choice("Repair", change)]
            title = f"Mend {name}: {shortened(reason)}"
            yield propose(evidence, "repair", title, reason, entries, choices, [mark], sure=True)
