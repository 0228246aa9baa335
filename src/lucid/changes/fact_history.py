"""One fact's way through history: by its id in Lucid's commits, and by its text in others."""

from bisect import bisect_left
from collections.abc import Iterator

from lucid.changes.diff import diff, fact_edits
from lucid.changes.drafting import INIT_ACTION
from lucid.history.commits import Commit
from lucid.history.repository import Repository
from lucid.history.workspace import Workspace
from lucid.model import Change, Fact, FactEdit, LucidError
from lucid.storage.lookup import find_fact


class FactHistory:
    def __init__(self, workspace: Workspace, repository: Repository) -> None:
        self._workspace, self._repository = workspace, repository

    def commits(self, fact_id: str) -> list[Commit]:
        """Those that touched the fact, newest first. It may have been deleted since."""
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
        """What one of the fact's commits did to it."""
        if commit.action:
            return tuple(edit for edit in self._edits(commit) if edit.fact.id == fact.id)
        return tuple(edit for traced, edit in self._traced(fact) if traced.rev == commit.rev)

    def earlier_versions(self, fact_id: str) -> Iterator[Fact]:
        """The fact as it was before each of Lucid's commits that touched it, newest first."""
        for commit in self._naming(fact_id):
            if was := self._workspace.load(commit.parent).by_id.get(fact_id):
                yield was

    def _edits(self, commit: Commit) -> list[FactEdit]:
        return fact_edits(diff(*self._workspace.around(commit), paths=()))

    def _naming(self, prefix: str) -> list[Commit]:
        found = self._repository.log("--fixed-strings", f"--grep= {prefix}")
        return [c for c in found if any(known.startswith(prefix) for known in c.facts)]

    def _deleted(self, prefix: str) -> Fact | None:
        """The last version of the one fact whose id starts so."""
        named = self._naming(prefix) if prefix.isalnum() else []
        ids = {known for commit in named for known in commit.facts if known.startswith(prefix)}
        if len(ids) != 1:
            return None
        (fact_id,) = ids
        # An erased fact has left only its id.
        return next(self.earlier_versions(fact_id), Fact(fact_id, store="", text=""))

    def _only_adopts(self, commit: Commit, fact: Fact) -> bool:
        """Whether it is the first commit, and only gave the fact its dates."""
        return commit.action == INIT_ACTION and all(
            old and new and old.text == new.text
            for old, new, _ in fact_edits(self.edit_in(commit, fact))
        )

    def _last_held(self, fact: Fact) -> tuple[list[str], str]:
        """The commits from the last that holds the fact back, and its text in that one."""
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
