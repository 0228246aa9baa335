"""The ids that the facts of someone else's commit have today.

A commit that Lucid did not make records no ids. Its facts are known by their texts, which later
commits may have reworded.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import takewhile

from lucid.history.commits import Commit
from lucid.history.workspace import Workspace
from lucid.model import Snapshot, fresh_id


def todays_ids(
    workspace: Workspace, commit: Commit, before: Snapshot, after: Snapshot
) -> dict[str, str]:
    """Map the ids of the snapshots around a commit to those that the same facts have now.

    A fact that has since been deleted gets the id that reverting its deletion would give it.
    """
    followed = {*before.by_id, *after.by_id}
    last_ids: dict[str, str] = {}
    rev, snapshot = commit.parent, before
    for next_rev, following in _later_versions(workspace, commit, after):
        if gone := followed.intersection(snapshot.by_id).difference(following.by_id):
            last_ids |= _recorded_ids(workspace, rev, snapshot, gone)
            followed -= gone
        rev, snapshot = next_rev, following
    last_ids |= _recorded_ids(workspace, rev, snapshot, followed)

    today = workspace.load()
    untraced = today.by_id.keys() - last_ids.values()
    by_text = {(f.store, f.text): f.id for f in today.facts if f.id in untraced}
    ids: dict[str, str] = {}
    taken: set[str] = set()
    for own, last in reversed(last_ids.items()):  # Of two that ask for one id, the later gets it.
        fact = after.by_id.get(own) or before.by_id[own]
        found = last if last in today.by_id else by_text.get((fact.store, fact.text), last)
        ids[own] = fresh_id(found, taken) if found in taken else found
        taken.add(ids[own])
    return ids


def _later_versions(
    workspace: Workspace, commit: Commit, after: Snapshot
) -> Iterator[tuple[str, Snapshot]]:
    """Yield the commit and each one after it, up to the first that Lucid made."""
    yield commit.rev, after
    options = ("--first-parent", "--ancestry-path", "--reverse", f"^{commit.rev}")
    snapshot = after
    for later in takewhile(lambda c: not c.action, workspace.require_repository().log(*options)):
        snapshot = workspace.load(later.rev, snapshot)
        yield later.rev, snapshot


def _recorded_ids(
    workspace: Workspace, rev: str, snapshot: Snapshot, wanted: set[str]
) -> dict[str, str]:
    """Map ids of a commit's snapshot to those that it has when it is loaded by itself."""
    alone = workspace.load(rev)
    return {
        fact.id: same.id
        for name, store in snapshot.stores.items()
        for fact, same in zip(store.facts, alone.stores[name].facts, strict=True)
        if fact.id in wanted
    }


def renamed(snapshot: Snapshot, ids: Mapping[str, str]) -> Snapshot:
    """Return the snapshot with its facts under other ids."""
    if not ids:
        return snapshot
    stores = {
        name: store._replace(facts=tuple(replace(f, id=ids.get(f.id, f.id)) for f in store.facts))
        for name, store in snapshot.stores.items()
    }
    return replace(snapshot, stores=stores)
