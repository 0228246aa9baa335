"""Noticing that most of a store has gone with no one deciding it, before that spreads."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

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
    digest,
    tombstone_mark,
)
from lucid.review.queue import enqueue, fit_to_store
from lucid.storage.folder import WAITING_FOLDER
from lucid.sync.merge import comparable
from lucid.workspace.other_side import load_side
from lucid.write.plan import OUTSIDE_ACTION
from lucid.write.policy import CARRY_OVER, Intent
from lucid.write.writer import Writer

LET_GO, KEPT = "let go", "kept"
_FEWEST = 3
_NO_DECISION = ("", OUTSIDE_ACTION, "sync", "merge")


class Loss(NamedTuple):
    store: str
    facts: tuple[Fact, ...]
    out_of: int
    here: bool  # they went on this machine, and not on the other side


def vanished_mark(fact: Fact) -> str:
    """Its value is what the person decided. It travels, so that they are asked only once."""
    return "vanished:" + fact.id


def question_id(store: str, here: bool) -> str:
    return digest(f"vanished {store} {here}")


def losses(
    base: Snapshot, side: Snapshot, commits: Sequence[Commit], other: Snapshot, here: bool
) -> Iterator[Loss]:
    """What `side` has lost in `commits` since `base`, and `other` still has."""
    last_action = {fact: commit.action for commit in reversed(commits) for fact in commit.facts}
    texts = {fact.text for fact in side.by_id.values()}
    for name, store in base.stores.items():
        now = side.stores.get(name)
        if now is None or (now.problem and not now.sealed):
            continue
        gone = tuple(
            other.by_id[fact.id]
            for fact in store.facts
            if fact.id not in side.by_id
            and fact.id in other.by_id
            and fact.text not in texts
            and last_action.get(fact.id, "") in _NO_DECISION
            and tombstone_mark(fact.text) not in side.marks
            and LET_GO not in (s.marks.get(vanished_mark(fact)) for s in (side, other))
        )
        # A few facts may well go together, but their file does not go with them.
        if len(gone) >= (_FEWEST if now.files else 1) and 2 * len(gone) > len(store.facts):
            yield Loss(name, gone, len(store.facts), here)


def describe(loss: Loss, remote: str) -> str:
    where = "here" if loss.here else f"on {remote}"
    return f"{len(loss.facts):,} of the {loss.out_of:,} facts in {loss.store} have vanished {where}"


def question(loss: Loss, remote: str, quoting: bool) -> Proposal:
    """Without `quoting` it holds no text, and leaves the facts for the next sync to see to."""
    facts = loss.facts if quoting else ()
    keep, let_go = (
        tuple(MarkEdit(vanished_mark(fact), decision) for fact in loss.facts)
        for decision in (KEPT, LET_GO)
    )
    if loss.here:
        restore = tuple(FactEdit(None, fact) for fact in facts)
        choices = (Choice("Bring them back", restore or keep), Choice("Let them go", let_go))
    else:
        remove = tuple(FactEdit(fact, None) for fact in facts)
        choices = (Choice("Keep them", keep), Choice("Let them go", (*remove, *let_go)))
    return Proposal(
        question_id(loss.store, loss.here),
        "repair",
        False,
        f"most of {loss.store} vanished",
        f"{describe(loss, remote)}. Sync waits until you decide.",
        () if loss.here else facts,
        choices,
        suggested=None,
        rejection=let_go if loss.here else keep,  # either way, this machine stays as it is
    )


def stop_if_vanished(
    writer: Writer, repository: Repository, shared: str, rev: str, remote: str
) -> set[str]:
    """Ask in Review, and refuse, or carry out what was answered. Gives the facts to keep."""
    workspace, head = writer.workspace, writer.workspace.head()
    ours = workspace.load(head)
    base, theirs = comparable(load_side(workspace, shared), ours, load_side(workspace, rev), remote)
    since = [f"^{shared}"] if shared else []
    found = [
        *losses(base, ours, repository.log(*since, start=head), theirs, here=True),
        *losses(base, theirs, repository.log(*since, start=rev), ours, here=False),
    ]
    kept = [
        loss for loss in found if all(ours.marks.get(vanished_mark(f)) == KEPT for f in loss.facts)
    ]
    undecided = [loss for loss in found if loss not in kept]

    def plan(work: Snapshot) -> Change:
        ids = (question_id(name, here) for name in work.stores for here in (True, False))
        paths = (f"{WAITING_FOLDER}/{question}.toml" for question in ids)
        edits = {p: FileEdit(p, work.files[p], None) for p in paths if p in work.files}
        for loss in undecided:
            stored = _stored(loss, remote, work)
            edits[stored.path] = stored
        restored = (FactEdit(None, fact) for loss in kept if loss.here for fact in loss.facts)
        return (*edits.values(), *restored)

    if plan(ours):
        writer.write(plan, Intent("sync", policy=CARRY_OVER))
    if undecided:
        raise LucidError(
            f"{describe(undecided[0], remote)}, so sync has stopped: "
            "decide in Review (`lucid dream`), then sync again"
        )
    return {fact.id for loss in kept for fact in loss.facts}


def _stored(loss: Loss, remote: str, work: Snapshot) -> FileEdit:
    with suppress(LucidError):
        return fit_to_store(question(loss, remote, quoting=True), work)
    return enqueue(question(loss, remote, quoting=False), work)
