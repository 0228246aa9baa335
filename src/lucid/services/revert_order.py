"""Where the facts that a revert puts back belong among today's.

A fact's old neighbours may have gone or moved since, and facts that had gone before it may have
come back. So it is placed between the nearest facts that are still in order, and history decides
about any others that stand between those two.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import takewhile

from lucid.changes.apply import apply
from lucid.changes.diff import fact_edits, steady_ids, stores_of
from lucid.git.commits import Commit
from lucid.model import Change, Fact, FactEdit, Place, Reshape, Snapshot
from lucid.storage.formats.base import format_of
from lucid.workspace.loader import Workspace
from lucid.write.policy import OUTSIDE_ACTION
from lucid.write.render import as_if

_MOST_COMMITS = 200
Positions = dict[str, int]  # A store's facts, by their ids and by their texts.


class OldOrder:
    """Works out the places of the facts that taking one commit back brings."""

    def __init__(self, workspace: Workspace, commit: Commit, before: Snapshot) -> None:
        """`before` is the brain as it was before `commit`, which is being taken back."""
        self._workspace, self._commit, self._before = workspace, commit, before
        self._positions: dict[tuple[str, str], Positions] = {}

    def placed(self, change: Change, today: Snapshot) -> Change:
        """Return the change, with a place that fits today's stores for each fact that it puts."""
        edits = fact_edits(change)
        put = {edit.fact.id for edit in edits if edit.after and edit.place}
        # A fact that is back already is left where it is.
        put -= {e.fact.id for e in edits if e.before is None and e.fact.id in today.by_id}
        leaving = put | {edit.fact.id for edit in edits if edit.after is None}
        places: dict[str, Place] = {}
        for name in {edit.fact.store for edit in edits if edit.fact.id in put}:
            staying = [fact for fact in today.stores[name].facts if fact.id not in leaving]
            places |= self._places(self._before.stores[name].facts, staying, put)
        return tuple(
            op._replace(place=places[op.fact.id])
            if isinstance(op, FactEdit) and op.fact.id in places
            else op
            for op in change
        )

    def _places(self, old: Sequence[Fact], now: Sequence[Fact], put: set[str]) -> dict[str, Place]:
        steady = steady_ids(old, now)
        position = {fact.id: at for at, fact in enumerate(now)}
        places = {}
        at = 0  # The next fact goes before `now[at]`.
        for fact in old:
            if fact.id in steady:
                at = position[fact.id] + 1
            elif fact.id in put:
                while at < len(now) and now[at].id not in steady and self._leads(now[at], fact):
                    at += 1
                places[fact.id] = Place(now[at - 1].id if at else "")
        return places

    def _leads(self, other: Fact, fact: Fact) -> bool:
        """Return whether `other` stood before `fact` until it was last removed or moved.

        If it had gone before `fact` was written, it leads as the older of the two.
        """
        for commit in self._earlier_commits:
            if commit.action and other.id not in commit.facts:
                continue
            positions = self._positions_at(commit.parent, fact.store)
            theirs, ours = (positions.get(f.id, positions.get(f.text)) for f in (other, fact))
            if theirs is not None:
                return ours is None or theirs < ours
        return False

    @cached_property
    def _earlier_commits(self) -> list[Commit]:
        parent = self._commit.parent
        return self._workspace.require_repository().log(start=parent) if parent else []

    def _positions_at(self, rev: str, store: str) -> Positions:
        if (rev, store) not in self._positions:
            facts = self._workspace.load(rev, self._before).stores[store].facts
            self._positions[rev, store] = {
                key: at for at, fact in enumerate(facts) for key in (fact.id, fact.text)
            }
        return self._positions[rev, store]


def with_old_layout(
    workspace: Workspace, commit: Commit, change: Change, today: Snapshot
) -> Change:
    """Return the revert of `commit`, with the old bytes of each file that it completes."""
    names = [name for name in stores_of(change) if format_of(today.stores[name].spec).holds_prose]
    oldest = _oldest_reverted(workspace, commit) if names else None
    if oldest is None:
        return change
    then, committed = workspace.load(oldest.parent), workspace.load(workspace.head())
    merged, result = apply(today, change, force=True)[0], as_if(today, change)
    reshapes = []
    for name in names:
        old, new = then.stores[name], result.stores[name]
        is_unedited = today.stores[name].files == committed.stores[name].files
        if is_unedited and old.facts == new.facts and _lines(old.files) == _lines(new.files):
            reshapes.append(Reshape(name, merged.stores[name].files, old.files))
    return (*change, *reshapes)


def _oldest_reverted(workspace: Workspace, commit: Commit) -> Commit | None:
    """Return the oldest of `commit` and those already reverted, since the last edit by hand."""
    recent = workspace.require_repository().log("--first-parent", f"-n{_MOST_COMMITS}")
    own = list(takewhile(lambda found: found.action not in ("", OUTSIDE_ACTION), recent))
    reverted = {commit.rev, *(found.reverts for found in own)}
    return next((found for found in reversed(own) if found.rev in reverted), None)


def _lines(files: Mapping[str, bytes]) -> list[tuple[str, bytes]]:
    """Return the lines that are not blank, whatever their order."""
    return sorted((path, s) for path, data in files.items() for s in data.splitlines() if s.strip())
