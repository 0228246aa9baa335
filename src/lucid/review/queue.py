"""Proposals that are stored until a person decides: an agent's write, or a merge's conflict."""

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
    """The edit that puts a proposal in Review. It is plain text in git, so nothing private."""
    import tomli_w

    edits = (edit for choice in proposal.choices for edit in fact_edits(choice.change))
    facts = (*proposal.entries, *(f for edit in edits for f in (edit.before, edit.after) if f))
    if any(snapshot.stores[fact.store].spec.private for fact in facts):
        raise LucidError("a private fact cannot wait for review, which would store it in the clear")
    path = f"{WAITING_FOLDER}/{proposal.id}.toml"
    data = encode(tomli_w.dumps(proposal_record(proposal)))
    return FileEdit(path, snapshot.files.get(path), Blob.of(data))


def waiting_paths(workspace: Workspace) -> list[str]:
    paths = (f"{WAITING_FOLDER}/{name}" for name in workspace.folder.names(WAITING_FOLDER))
    return list(filter(is_brain_file, paths))


def waiting_proposals(workspace: Workspace) -> Iterator[Proposal]:
    """Deciding one, either way, also deletes its file."""
    for path in waiting_paths(workspace):
        if (blob := workspace.folder.blob(path)) is None:
            continue
        done = (FileEdit(path, blob, None),)
        try:
            stored = proposal_from(read_toml(blob.read(), path))
        except (LucidError, KeyError, TypeError, ValueError, AttributeError):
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
            choices = tuple(Choice(label, change + done) for label, change in stored.choices)
            yield stored._replace(choices=choices, rejection=stored.rejection + done)


def _still_there(proposal: Proposal, snapshot: Snapshot) -> bool:
    now = (snapshot.by_id.get(fact.id) for fact in proposal.entries)
    return all(new and new.text == old.text for old, new in zip(proposal.entries, now, strict=True))


def fit_to_store(proposal: Proposal, snapshot: Snapshot) -> FileEdit:
    stored = enqueue(proposal, snapshot)
    validation.check_content((stored,), snapshot, snapshot)
    return stored


def asking(proposal: Proposal, snapshot: Snapshot, otherwise: str) -> FileEdit:
    """Stores the proposal. One that is private, holds a credential or is too large keeps only its
    reason, followed by `otherwise`: how to settle it by hand."""
    with suppress(LucidError):
        return fit_to_store(proposal, snapshot)
    bare = notice(proposal.id, proposal.title, f"{proposal.reason} {otherwise}", proposal.kind)
    return enqueue(bare._replace(skills=proposal.skills), snapshot)


def notice(name: str, title: str, reason: str, kind: str = "write") -> Proposal:
    """A question that holds no fact's text, and so is settled by hand."""
    return Proposal(name, kind, False, title, reason, (), (Choice("Leave it as it is", ()),))
