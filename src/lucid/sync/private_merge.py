"""A fact that one side made private while the other edited it.

The move gives it a new id, so a merge sees a delete, and the edit would bring the plain copy back.
"""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from lucid.changes.apply import MEANING
from lucid.model import Fact, FactEdit, Proposal, Snapshot, digest
from lucid.review.queue import notice
from lucid.workspace.loader import Workspace
from lucid.workspace.other_side import load_side, repository_of

_CARRIED = tuple(name for name in MEANING if name != "store")


class Move(NamedTuple):
    was: Fact  # as both sides last had it
    private_ids: tuple[str, ...]  # without the key, every fact that arrived with it


def moves_to_private(
    workspace: Workspace, shared: str, rev: str, base: Snapshot, mover: Snapshot, other: Snapshot
) -> Iterator[Move]:
    """The facts that `mover`, at `rev`, has made private since `shared`, and `other` has edited."""
    arrived = {fact.id for fact in _private(mover)} - base.by_id.keys()
    contested = {
        fact.id
        for fact in base.facts
        if fact.id not in mover.by_id
        and other.by_id.get(fact.id, fact) != fact
        and not base.stores[fact.store].spec.private
    }
    if not (arrived and contested):
        return
    for commit in repository_of(workspace).log("--no-merges", f"^{shared}", start=rev):
        if contested.isdisjoint(commit.facts) or arrived.isdisjoint(commit.facts):
            continue
        before, after = (load_side(workspace, at) for at in (commit.parents[0], commit.rev))
        new = [f for f in _private(after) if f.id in arrived and f.id not in before.by_id]
        for fact_id in sorted((contested & before.by_id.keys()) - after.by_id.keys()):
            text = before.by_id[fact_id].text
            if ids := tuple(f.id for f in new if f.text == text or after.stores[f.store].sealed):
                contested.remove(fact_id)
                yield Move(base.by_id[fact_id], ids)


def _private(snapshot: Snapshot) -> Iterator[Fact]:
    return (f for store in snapshot.stores.values() if store.spec.private for f in store.facts)


def kept_private(moves: Iterable[Move], merged: Snapshot) -> Iterator[FactEdit | Proposal]:
    """Takes each plain copy out of `merged`, and puts its edit on the private fact."""
    for was, ids in moves:
        plain, private = merged.by_id.get(was.id), merged.by_id.get(ids[0])
        if plain is None or private is None:
            continue
        if private.text == private.form:  # sealed
            yield _still_plain(plain, private.store, ids)
            continue
        edited = {n: getattr(plain, n) for n in _CARRIED if getattr(plain, n) != getattr(was, n)}
        clashes = [
            name
            for name, value in edited.items()
            if getattr(private, name) not in (value, getattr(was, name))
        ]
        yield FactEdit(plain, None)
        if clashes:
            twin = replace(plain, id=os.urandom(6).hex(), store=private.store, form="")
            yield FactEdit(None, twin)
            yield _edited_twice(private, twin)
        else:
            if "text" in edited:
                edited |= {"updated": plain.updated, "source": plain.source}
            yield FactEdit(private, replace(private, **edited))


def _still_plain(plain: Fact, store: str, ids: tuple[str, ...]) -> Proposal:
    return notice(
        digest(f"still plain {plain.id} {' '.join(ids)}"),
        "made private, and edited",
        f"Fact {plain.id} was moved to {store}, as {' or '.join(ids)}, and edited elsewhere. "
        f"The merge had no key, so the edited copy is still in the clear, in {plain.store}. "
        f"Where the key is, run `lucid move {plain.id} --store {store}`, or `lucid rm {plain.id}`.",
    )


def _edited_twice(private: Fact, twin: Fact) -> Proposal:
    return notice(
        digest(f"edited twice {private.id} {twin.id}"),
        "edited twice",
        f"Fact {private.id} was edited both in {private.store} and where it was before. Both "
        f"versions are kept in {private.store}, the second as {twin.id}: `lucid rm` one of them.",
    )
