"""Putting a question in Review without putting in git what git may not hold."""

from contextlib import suppress

from lucid.changes import guards
from lucid.changes.waiting import storing
from lucid.model import Choice, FileEdit, LucidError, Proposal, Snapshot


def fit_to_store(proposal: Proposal, snapshot: Snapshot) -> FileEdit:
    stored = storing(proposal, snapshot)
    guards.check_content((stored,), snapshot, snapshot)
    return stored


def asking(proposal: Proposal, snapshot: Snapshot, otherwise: str) -> FileEdit:
    """Stores the proposal. One that is private, holds a credential or is too large keeps only its
    reason, followed by `otherwise`: how to settle it by hand."""
    with suppress(LucidError):
        return fit_to_store(proposal, snapshot)
    bare = proposal._replace(
        reason=f"{proposal.reason} {otherwise}",
        entries=(),
        choices=(Choice("Leave it as it is", ()),),
        suggested=0,
    )
    return storing(bare, snapshot)
