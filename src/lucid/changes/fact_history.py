"""One fact's way through history: by its id in Lucid's commits, and by its text in others."""

from bisect import bisect_left
from collections.abc import Iterator

from lucid.changes.diff import diff, fact_edits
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
            if of_deleted := self._of_deleted(fact_id):
                return of_deleted
            raise
        named = self._naming(fact.id)
        if not self._repository.has_others_commits():
            return named
        revs = {commit.rev for commit in named} | {commit.rev for commit, _ in self._traced(fact)}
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

    def _of_deleted(self, prefix: str) -> list[Commit]:
        """None at all, unless the prefix fits just one id."""
        named = self._naming(prefix) if prefix.isalnum() else []
        ids = {known for commit in named for known in commit.facts if known.startswith(prefix)}
        return named if len(ids) == 1 else []

    def _traced(self, fact: Fact) -> Iterator[tuple[Commit, FactEdit]]:
        """Find the commit that brought the text, then that which brought the text before it."""
        revs = self._repository.mainline()
        nothing = self._workspace.load("")
        text = self._workspace.load(revs[0]).by_id.get(fact.id, fact).text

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
