"""Stops a sync when most of a store has been deleted without anyone deciding so."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from lucid.git.commits import Commit
from lucid.git.repository import Repository
from lucid.model import (
    Change,
    Choice,
    Fact,
    FactEdit,
    FileEdit,
    LucidError,
    MarkEdit,
    Proposal,
    Snapshot,
    StoreSpec,
    digest,
    tombstone_mark,
)
from lucid.review.queue import enqueue, enqueue_checked
from lucid.storage.folder import WAITING_FOLDER
from lucid.sync.merge import comparable
from lucid.workspace.revisions import load_side
from lucid.write.policy import CARRY_OVER, OUTSIDE_ACTION, Intent
from lucid.write.writer import Writer

_LET_GO, _KEPT = "let go", "kept"
_FEWEST = 3
_NO_DECISION = ("", OUTSIDE_ACTION, "sync", "merge")


@dataclass(frozen=True)
class MassDeletion:
    """The facts that one side has lost from a store, and that the other side still has."""

    store: StoreSpec
    facts: tuple[Fact, ...]
    out_of: int
    here: bool  # they went on this machine, and not on the other side


def _decision_mark(fact: Fact) -> str:
    """Return the mark that holds the person's decision. It syncs, so they are asked only once."""
    return "vanished:" + fact.id


def _proposal_id(store: str, here: bool) -> str:
    return digest(f"vanished {store} {here}")


def _find_deletions(
    base: Snapshot, side: Snapshot, commits: Sequence[Commit], other: Snapshot, here: bool
) -> Iterator[MassDeletion]:
    """Yield what `side` has lost in `commits` since `base`, and `other` still has."""
    last_action = {fact: commit.action for commit in reversed(commits) for fact in commit.facts}
    texts = {fact.text for fact in side.by_id.values()}
    for name, store in base.stores.items():
        now = side.stores.get(name)
        if now is None or now.unreadable:
            continue
        gone = tuple(
            other.by_id[fact.id]
            for fact in store.facts
            if fact.id not in side.by_id
            and fact.id in other.by_id
            and fact.text not in texts
            and last_action.get(fact.id, "") in _NO_DECISION
            and tombstone_mark(fact.text) not in side.marks
            and _LET_GO not in (s.marks.get(_decision_mark(fact)) for s in (side, other))
        )
        # A few facts may well go together, but their file does not go with them.
        if len(gone) >= (_FEWEST if now.files else 1) and 2 * len(gone) > len(store.facts):
            yield MassDeletion(other.stores[name].spec, gone, len(store.facts), here)


def _describe(deletion: MassDeletion, remote: str) -> str:
    where = "here" if deletion.here else f"on {remote}"
    share = f"{len(deletion.facts):,} of the {deletion.out_of:,} facts"
    return f"{share} in {deletion.store.label} have vanished {where}"


def _proposal(deletion: MassDeletion, remote: str, with_texts: bool) -> Proposal:
    """Return the choice to keep the facts or let them go.

    Without `with_texts` it only records the decision, and the next sync carries that out.
    """
    facts = deletion.facts if with_texts else ()
    keep, let_go = (
        tuple(MarkEdit(_decision_mark(fact), decision) for fact in deletion.facts)
        for decision in (_KEPT, _LET_GO)
    )
    if deletion.here:
        restore = tuple(FactEdit(None, fact) for fact in facts)
        choices = (Choice("Bring them back", restore or keep), Choice("Let them go", let_go))
    else:
        remove = tuple(FactEdit(fact, None) for fact in facts)
        choices = (Choice("Keep them", keep), Choice("Let them go", (*remove, *let_go)))
    return Proposal(
        _proposal_id(deletion.store.name, deletion.here),
        "repair",
        False,
        f"most of {deletion.store.label} vanished",
        f"{_describe(deletion, remote)}. Sync waits until you decide.",
        () if deletion.here else facts,
        choices,
        suggested=None,
        source="sync",
        rejection=let_go if deletion.here else keep,  # either way, this machine stays as it is
    )


def check_mass_deletion(
    writer: Writer, repository: Repository, shared: str, rev: str, remote: str
) -> set[str]:
    """Carry out earlier decisions, and return the ids of the facts that the merge must keep.

    If a mass deletion is undecided, store a proposal for it and raise LucidError.
    """
    workspace, head = writer.workspace, writer.workspace.head()
    ours = workspace.load(head)
    base, theirs = comparable(load_side(workspace, shared), ours, load_side(workspace, rev), remote)
    since = [f"^{shared}"] if shared else []
    found = [
        *_find_deletions(base, ours, repository.log(*since, start=head), theirs, here=True),
        *_find_deletions(base, theirs, repository.log(*since, start=rev), ours, here=False),
    ]
    kept = [
        deletion
        for deletion in found
        if all(ours.marks.get(_decision_mark(f)) == _KEPT for f in deletion.facts)
    ]
    undecided = [deletion for deletion in found if deletion not in kept]

    def plan(work: Snapshot) -> Change:
        ids = (_proposal_id(name, here) for name in work.stores for here in (True, False))
        paths = (f"{WAITING_FOLDER}/{name}.toml" for name in ids)
        edits = {p: FileEdit(p, work.files[p], None) for p in paths if p in work.files}
        for deletion in undecided:
            stored = _enqueued(deletion, remote, work)
            edits[stored.path] = stored
        restored = (
            FactEdit(None, fact) for deletion in kept if deletion.here for fact in deletion.facts
        )
        return (*edits.values(), *restored)

    if plan(ours):
        writer.write(plan, Intent("sync", policy=CARRY_OVER))
    if undecided:
        raise LucidError(
            f"{_describe(undecided[0], remote)}, so sync has stopped: "
            "decide in Review (`lucid dream`), then sync again"
        )
    return {fact.id for deletion in kept for fact in deletion.facts}


def _enqueued(deletion: MassDeletion, remote: str, work: Snapshot) -> FileEdit:
    with suppress(LucidError):
        return enqueue_checked(_proposal(deletion, remote, with_texts=True), work)
    return enqueue(_proposal(deletion, remote, with_texts=False), work)
