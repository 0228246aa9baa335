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
    bare = notice(proposal.id, proposal.title, f"{proposal.reason} {otherwise}", proposal.kind)
    return storing(bare._replace(skills=proposal.skills), snapshot)


def notice(name: str, title: str, reason: str, kind: str = "write") -> Proposal:
    """A question that holds no fact's text, and so is settled by hand."""
    return Proposal(name, kind, False, title, reason, (), (Choice("Leave it as it is", ()),))
