"""Stores proposals, such as an agent's write or a merge conflict, until a person decides."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from lucid.changes.apply import MEANING
from lucid.changes.codec import proposal_from, proposal_record
from lucid.changes.diff import fact_edits
from lucid.model import (
    Blob,
    Change,
    Choice,
    FactEdit,
    FileEdit,
    LucidError,
    Operation,
    Proposal,
    Snapshot,
    digest,
)
from lucid.storage.disk import encode
from lucid.storage.folder import WAITING_FOLDER, is_brain_file
from lucid.storage.toml import read_toml
from lucid.text.visible import counted
from lucid.workspace.loader import Workspace
from lucid.write import validation

ABOUT_PAIRS = ("contradiction", "merge", "overlap")


def enqueue(proposal: Proposal, snapshot: Snapshot) -> FileEdit:
    """Return the edit that stores a proposal for review.

    Raise LucidError if it holds a private fact, since the file is plain text in git.
    """
    import tomli_w

    edits = (edit for choice in proposal.choices for edit in fact_edits(choice.change))
    facts = (*proposal.entries, *(f for edit in edits for f in (edit.before, edit.after) if f))
    if any(map(snapshot.is_private, facts)):
        raise LucidError("a private fact cannot wait for review, which would store it in the clear")
    path = f"{WAITING_FOLDER}/{proposal.id}.toml"
    data = encode(tomli_w.dumps(proposal_record(proposal)))
    return FileEdit(path, snapshot.files.get(path), Blob.of(data))


def waiting_paths(workspace: Workspace) -> list[str]:
    """Return the path of each stored proposal."""
    paths = (f"{WAITING_FOLDER}/{name}" for name in workspace.folder.names(WAITING_FOLDER))
    return list(filter(is_brain_file, paths))


def waiting_proposals(workspace: Workspace) -> Iterator[Proposal]:
    """Yield the stored proposals. Each choice, and the rejection, also deletes the file.

    Those whose facts have changed since come last, as one proposal to dismiss.
    """
    paths = waiting_paths(workspace)
    lapsed: list[FileEdit] = []
    snapshot = workspace.load() if paths else Snapshot({})
    for path in paths:
        if (blob := workspace.folder.blob(path)) is None:
            continue
        done = (FileEdit(path, blob, None),)
        try:
            stored = _up_to_date(proposal_from(read_toml(blob.read(), path)), snapshot)
        except (LucidError, ValueError):
            reason = f"{path} is not a proposal that Lucid can read."
            yield _dismissal(blob.id[:12], "waiting file", reason, done)
            continue
        if stored is None:
            lapsed += done
            continue
        choices = tuple(Choice(choice.label, choice.change + done) for choice in stored.choices)
        yield stored._replace(choices=choices, rejection=stored.rejection + done)
    if lapsed:
        name = digest(" ".join(edit.path for edit in lapsed))
        reason = "The facts have changed since, so there is nothing left to decide."
        yield _dismissal(name, counted(len(lapsed), "lapsed proposal"), reason, tuple(lapsed))


def _dismissal(name: str, title: str, reason: str, done: Change) -> Proposal:
    choices = (Choice("Dismiss it", done),)
    return Proposal(name, "repair", True, title, reason, (), choices, rejection=done)


def _up_to_date(proposal: Proposal, snapshot: Snapshot) -> Proposal | None:
    """Return the proposal with its facts as they are now, or None if one that it edits changed.

    The gate then works out what it loses against those.
    """
    if proposal.kind not in (*ABOUT_PAIRS, "stale", "rewrite"):
        return proposal
    edits = (edit for choice in proposal.choices for edit in fact_edits(choice.change))
    for old in filter(None, (edit.before for edit in edits)):
        now = snapshot.by_id.get(old.id)
        if now is None or any(getattr(now, name) != getattr(old, name) for name in MEANING):
            return None
    current = (snapshot.by_id.get(fact.id) for fact in proposal.entries)
    choices = tuple(
        Choice(choice.label, tuple(_in_context(operation, snapshot) for operation in choice.change))
        for choice in proposal.choices
    )
    return proposal._replace(entries=tuple(filter(None, current)), choices=choices)


def _in_context(operation: Operation, snapshot: Snapshot) -> Operation:
    """Return an edit with what the file around its fact says, which is never stored."""
    if not isinstance(operation, FactEdit) or operation.before is None:
        return operation
    now = snapshot.by_id[operation.before.id]
    around = {
        name: getattr(now, name) for name in ("context", "lead_in", "role", "comments", "form")
    }
    after = operation.after and replace(operation.after, **around)
    return operation._replace(before=replace(operation.before, **around), after=after)


def enqueue_checked(proposal: Proposal, snapshot: Snapshot) -> FileEdit:
    """Return what `enqueue` does. Raise LucidError if it holds a credential or is too large."""
    stored = enqueue(proposal, snapshot)
    validation.check_content((stored,), snapshot, snapshot)
    return stored


def enqueue_or_notice(proposal: Proposal, snapshot: Snapshot, otherwise: str) -> FileEdit:
    """Return the edit that stores the proposal, or only its reason if the rest may not be stored.

    In that case `otherwise` follows the reason, and says how to settle the matter by hand.
    """
    with suppress(LucidError):
        return enqueue_checked(proposal, snapshot)
    bare = notice(proposal.id, proposal.title, f"{proposal.reason} {otherwise}", proposal.kind)
    return enqueue(bare._replace(skills=proposal.skills, source=proposal.source), snapshot)


def notice(name: str, title: str, reason: str, kind: str = "write") -> Proposal:
    """Return a proposal that holds no fact's text, and so has to be settled by hand."""
    return Proposal(name, kind, False, title, reason, (), (Choice("Leave it as it is", ()),))
