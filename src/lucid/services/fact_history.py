"""One fact's way through history: by its id in Lucid's commits, and by its text in others."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import takewhile

from lucid.changes.diff import diff, fact_edits
from lucid.git.commits import Commit
from lucid.git.repository import Repository
from lucid.model import Change, Fact, FactEdit, LucidError, Snapshot, fresh_id
from lucid.storage.lookup import find_fact
from lucid.workspace.loader import Workspace
from lucid.write.policy import INIT_ACTION


class FactHistory:
    """Finds the commits and the earlier versions of a fact."""

    def __init__(self, workspace: Workspace, repository: Repository) -> None:
        self._workspace, self._repository = workspace, repository

    def commits(self, fact_id: str) -> list[Commit]:
        """Return the commits that touched a fact, newest first. It may have been deleted since."""
        try:
            fact = find_fact(self._workspace.load(), fact_id)
        except LucidError:
            if (deleted := self._deleted(fact_id)) is None:
                raise
            fact = deleted
        named = self._naming(fact.id)
        if not self._repository.has_others_commits():
            return named
        revs = {commit.rev for commit in named if not self._only_adopts(commit, fact)}
        revs |= {commit.rev for commit, _ in self._traced(fact)}
        return [commit for commit in self._repository.log() if commit.rev in revs]

    def edit_in(self, commit: Commit, fact: Fact) -> Change:
        """Return what one of the fact's commits did to it."""
        if commit.action:
            return tuple(edit for edit in self._edits(commit) if edit.fact.id == fact.id)
        return tuple(edit for traced, edit in self._traced(fact) if traced.rev == commit.rev)

    def earlier_versions(self, fact_id: str) -> Iterator[Fact]:
        """Yield the fact as it was before each of Lucid's commits that touched it, newest first."""
        for commit in self._naming(fact_id):
            if was := self._workspace.load(commit.parent).by_id.get(fact_id):
                yield was

    def before_leaving(self, fact: Fact, store: str) -> Snapshot | None:
        """Return the brain as it was when the fact last left a store, unless reworded since."""
        for commit in self._naming(fact.id):
            before, after = self._workspace.around(commit)
            was, became = before.by_id.get(fact.id), after.by_id.get(fact.id)
            if was is None or became is None or became.text != fact.text:
                return None
            if was.store == store:
                return before
        return None

    def _edits(self, commit: Commit) -> list[FactEdit]:
        return fact_edits(diff(*self._workspace.around(commit), paths=()))

    def _naming(self, prefix: str) -> list[Commit]:
        found = self._repository.log("--fixed-strings", f"--grep= {prefix}")
        return [c for c in found if any(known.startswith(prefix) for known in c.facts)]

    def _deleted(self, prefix: str) -> Fact | None:
        """Return the last version of the one fact whose id starts with `prefix`."""
        named = self._naming(prefix) if prefix.isalnum() else []
        ids = {known for commit in named for known in commit.facts if known.startswith(prefix)}
        if len(ids) != 1:
            return None
        (fact_id,) = ids
        # An erased fact has left only its id.
        return next(self.earlier_versions(fact_id), Fact(fact_id, store="", text=""))

    def _only_adopts(self, commit: Commit, fact: Fact) -> bool:
        """Return whether the commit started the brain, and only gave the fact its dates."""
        return commit.action == INIT_ACTION and all(
            edit.before and edit.after and edit.before.text == edit.after.text
            for edit in fact_edits(self.edit_in(commit, fact))
        )

    def _last_held(self, fact: Fact) -> tuple[list[str], str]:
        """Return the commits from the last that holds the fact back, and its text in that one."""
        revs = self._repository.mainline()
        if held := self._workspace.load(revs[0]).by_id.get(fact.id):
            return revs, held.text
        for removal in self._naming(fact.id)[:1]:
            held = self._workspace.load(removal.parent).by_id.get(fact.id)
            if held and removal.parent in revs:
                return revs[revs.index(removal.parent) :], held.text
        return revs, fact.text

    def _traced(self, fact: Fact) -> Iterator[tuple[Commit, FactEdit]]:
        """Find the commit that brought the text, then that which brought the text before it."""
        revs, text = self._last_held(fact)
        nothing = self._workspace.load("")

        def lacks_it(rev: str) -> bool:
            return all(f.text != text for f in self._workspace.load(rev, nothing).facts)

        at = 0
        while (end := bisect_left(revs, True, at, key=lacks_it)) > at:
            commit, at = self._repository.commit(revs[end - 1]), end
            bringing = (e for e in self._edits(commit) if e.after and e.after.text == text)
            if (edit := next(bringing, None)) is None:
                return
            yield commit, edit
            if edit.before is None:
                return
            text = edit.before.text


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
