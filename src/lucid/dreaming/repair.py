"""`repair`: oddities of a store's files. Each format knows its own, and how to mend them."""

from collections.abc import Iterator, Sequence

from lucid.dreaming.evidence import Evidence
from lucid.dreaming.proposals import propose, shortened, wording
from lucid.dreaming.secret import open_secrets
from lucid.model import Choice, Fact, FactEdit, Proposal, rejection_mark
from lucid.storage.formats.base import format_of


def repairs(evidence: Evidence, facts: Sequence[Fact]) -> Iterator[Proposal]:
    """Propose each format's own repairs."""
    for name, store in evidence.snapshot.stores.items():
        for reason, change in () if store.problem else format_of(store.spec).repairs(store):
            edits = [op for op in change if isinstance(op, FactEdit)]
            entries = [edit.before for edit in edits if edit.before]
            mark = rejection_mark("repair", reason, *(wording(evidence, f) for f in entries))
            if not change or mark in evidence.snapshot.marks:
                continue
            # The writer would refuse it. It is proposed once the secret has been dealt with.
            if any(edit.after and open_secrets(evidence, edit.after.text) for edit in edits):
                continue
            choices = [Choice("Repair", change)]
            title = f"Mend {name}: {shortened(reason)}"
            yield propose(evidence, "repair", title, reason, entries, choices, [mark], sure=True)
