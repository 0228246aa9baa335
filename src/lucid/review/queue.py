"""Stores proposals, such as an agent's write or a merge conflict, until a person decides."""

from collections.abc import Iterator
from contextlib import suppress

from lucid.changes.codec import proposal_from, proposal_record
from lucid.changes.diff import fact_edits
from lucid.model import Blob, Choice, FileEdit, LucidError, Proposal, Snapshot
from lucid.storage.disk import encode
from lucid.storage.folder import WAITING_FOLDER, is_brain_file
from lucid.storage.toml import read_toml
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
    if any(snapshot.stores[fact.store].spec.private for fact in facts):
        raise LucidError("a private fact cannot wait for review, which would store it in the clear")
    path = f"{WAITING_FOLDER}/{proposal.id}.toml"
    data = encode(tomli_w.dumps(proposal_record(proposal)))
    return FileEdit(path, snapshot.files.get(path), Blob.of(data))


def waiting_paths(workspace: Workspace) -> list[str]:
    """Return the path of each stored proposal."""
    paths = (f"{WAITING_FOLDER}/{name}" for name in workspace.folder.names(WAITING_FOLDER))
    return list(filter(is_brain_file, paths))


def waiting_proposals(workspace: Workspace) -> Iterator[Proposal]:
    """Yield the stored proposals. Each choice, and the rejection, also deletes the file."""
    for path in waiting_paths(workspace):
        if (blob := workspace.folder.blob(path)) is None:
            continue
        done = (FileEdit(path, blob, None),)
        try:
            stored = proposal_from(read_toml(blob.read(), path))
        except (LucidError, ValueError):
            reason = f"{path} is not a proposal that Lucid can read."
            delete = (Choice("Delete it", done),)
            yield Proposal(
                blob.id[:12], "repair", True, "waiting file", reason, (), delete, rejection=done
            )
        else:
            if stored.kind in ABOUT_PAIRS and not _still_there(stored, workspace.load()):
                reason = "One of its facts has changed since, so there is nothing left to decide."
                stored = Proposal(
                    stored.id, "repair", True, stored.title, reason, (), (Choice("Dismiss it", ()),)
                )
            choices = tuple(Choice(choice.label, choice.change + done) for choice in stored.choices)
            yield stored._replace(choices=choices, rejection=stored.rejection + done)


def _still_there(proposal: Proposal, snapshot: Snapshot) -> bool:
    now = (snapshot.by_id.get(fact.id) for fact in proposal.entries)
    return all(new and new.text == old.text for old, new in zip(proposal.entries, now, strict=True))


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
