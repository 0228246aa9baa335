"""Finds what agents and editors took out of the brain, and that nothing says any more.

Each outside change is judged twice: against the brain just after it, which tells what it dropped,
and against the brain today, which tells whether that is still missing.
"""

import hashlib
from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict
from datetime import date, datetime, timedelta
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from lucid.git.commits import ACTION_TRAILER, Commit
from lucid.model import (
    Fact,
    LucidError,
    Place,
    Settings,
    Snapshot,
    digest,
    rejection_mark,
    today,
    tombstone_mark,
)
from lucid.review.change_judge import ChangeJudge, passage_from, with_remnants_in
from lucid.review.documents import (
    LIST_MARKER,
    DocumentChange,
    document_changes,
    document_signatures,
    look_at_documents,
    with_documents,
)
from lucid.review.dream_cache import code_version, state_signatures
from lucid.review.other_files import not_in_files
from lucid.services.deletions import (
    MadePrivate,
    iso_time,
    last_written,
    place_in,
    removed_lines,
    store_paths,
)
from lucid.services.visits import checkout_state, fact_from, looks, record_look
from lucid.storage.folder import is_brain_file
from lucid.storage.metadata import MARKS_FILE, parse_marks
from lucid.storage.passages import is_passage
from lucid.storage.project_roots import project_roots
from lucid.text.clauses import label_of
from lucid.text.credentials import holds_secret
from lucid.text.passages import Passage, related
from lucid.text.tokens import stems
from lucid.workspace.loader import Workspace
from lucid.workspace.outer_head import at_outer_head
from lucid.write.external_edits import WorkingState, working_state
from lucid.write.metadata import OUTSIDE
from lucid.write.output import PROJECT
from lucid.write.policy import INIT_ACTION, OUTSIDE_ACTION

_OUTSIDE_ACTIONS = ("", INIT_ACTION)  # A commit with no action was made with git itself.
_AGENT_ACTIONS = ("remember", "correct", "remove")
_TAKING_BACK = ("undo", "redo")
_MOST_COMMITS = 300
_INHERITED_DAYS, _INHERITED_COMMITS, _INHERITED_RULES = 14, 20, 3


class LostFact(NamedTuple):
    """A wording of a fact, and the parts of it that an outside change left nowhere."""

    old: Fact
    passages: tuple[Passage, ...]
    now: Fact | None  # what is left of it today
    place: Place  # where it stood
    date: str  # with the time and its offset
    author: str
    rev: str = ""  # empty if no commit holds the change

    @property
    def mark(self) -> str:
        """Return the mark which says that the person has let it go."""
        return rejection_mark("lost", self.old.text)

    @property
    def is_rule(self) -> bool:
        return self.old.protected or any(passage.is_rule for passage in self.passages)


def is_outside(commit: Commit, settings: Settings) -> bool:
    """Return whether a commit holds an agent's or an editor's change, and not the person's."""
    if commit.action == OUTSIDE_ACTION:
        return commit.author != PROJECT.name
    if commit.action in _AGENT_ACTIONS:
        return commit.action != "remove" or commit.author in settings.harnesses
    return commit.action in _OUTSIDE_ACTIONS and len(commit.parents) == 1


def lost_facts(workspace: Workspace) -> list[LostFact]:
    """Return the open losses, the latest first. While nothing changes, this reads only a cache."""
    work = workspace.load()
    # Asking git takes longer than all the rest. But a project may borrow another brain's history.
    head = workspace.head() if workspace.project else state_signatures(workspace)
    versions = head, checkout_state(workspace), document_signatures(workspace)
    state = hashlib.sha256(repr((code_version(), versions, today(), work.marks)).encode())
    for store in work.stores.values():
        state.update(repr((store.spec, store.problem, store.files)).encode())

    def find() -> list[Any]:
        seen = working_state(workspace, (), work)
        record_look(workspace, seen)
        return list(map(_record, _Search(workspace, seen).open_losses()))

    found = list(map(_from_record, workspace.local.memo("lost", state.hexdigest(), find)))
    specs = workspace.settings.stores.values()
    shared = {spec.name for spec in specs if spec.location and spec.scope == "user"}
    if any(lost.old.store in shared for lost in found):
        elsewhere = _marks_of_projects()
        found = [x for x in found if not (x.old.store in shared and _is_settled(x.old, elsewhere))]
    if not found:
        return []
    left = not_in_files(workspace, [(lost.old, lost.passages) for lost in found])
    pairs = zip(found, left, strict=True)
    return [lost._replace(passages=passages) for lost, passages in pairs if passages]


def _marks_of_projects() -> set[str]:
    """Return what the person has decided elsewhere, since projects share the user's own files."""
    marks: set[str] = set()
    for root in project_roots():
        with suppress(OSError, LucidError):
            marks.update(parse_marks((root / MARKS_FILE).read_bytes()))
    return marks


def _is_settled(old: Fact, marks: Container[str]) -> bool:
    """Return whether the person has let the wording go, or removed it themselves."""
    return rejection_mark("lost", old.text) in marks or tombstone_mark(old.text) in marks


def losing_commits(workspace: Workspace, commits: Sequence[Commit]) -> dict[str, list[str]]:
    """Return the words that each of these commits left nowhere, for those that left any."""
    judge, index = ChangeJudge(workspace), removed_lines(workspace)
    settings = workspace.settings
    outside = (each for each in commits if each.rev in index and is_outside(each, settings))
    found = {commit.rev: judge.of_commit(commit) for commit in outside}
    judge.save()
    return {
        rev: [term for passages in losses.values() for each in passages for term in each.terms]
        for rev, losses in found.items()
        if losses
    }


class _Search:
    """One pass over the outside changes, from the latest back."""

    def __init__(self, workspace: Workspace, seen: WorkingState) -> None:
        self._workspace, self._seen, self._work = workspace, seen, seen.work
        self._settings, self._judge = workspace.settings, ChangeJudge(workspace)
        self._removed = removed_lines(workspace)
        self._private = MadePrivate(workspace, seen.work)
        self._met: set[str] = set()  # Only the last time that a wording went counts.

    def open_losses(self) -> list[LostFact]:
        own, inherited = self._commits()
        found = list(self._uncommitted())
        for at, commit in enumerate(own):
            found += self._committed(commit, own[:at])
        found += self._never_committed(own)
        earlier = (lost for commit in inherited for lost in self._committed(commit, own))
        # What a project has committed is its team's decision.
        specs = self._settings.stores
        rules = (x for x in earlier if x.is_rule and specs[x.old.store].scope != "project")
        found += islice(rules, _INHERITED_RULES)
        found += self._in_documents()
        self._judge.save()
        return sorted(self._dated(found), key=lambda lost: moment(lost.date), reverse=True)

    def _commits(self) -> tuple[list[Commit], list[Commit]]:
        """Return the commits that removed text since the brain began, and shortly before."""
        if not self._removed:
            return [], []
        paths, repository = store_paths(self._workspace), self._workspace.require_repository()
        own, last_inherited = self._own_commits(paths), self._inherited_tips[-1:]
        if not last_inherited:
            return own, []
        first_day = (date.fromisoformat(today()) - timedelta(_INHERITED_DAYS)).isoformat()
        inherited = repository.log(f"-n{_INHERITED_COMMITS}", start=last_inherited[0], paths=paths)
        return own, [commit for commit in inherited if commit.date >= first_day]

    def _own_commits(self, paths: Sequence[str]) -> list[Commit]:
        if not self._seen.rev:
            return []
        limits = (f"-n{_MOST_COMMITS}", *(f"^{rev}" for rev in self._inherited_tips))
        return self._workspace.require_repository().log(*limits, paths=paths)

    @cached_property
    def _inherited_tips(self) -> list[str]:
        """Return the last commit from before the brain began, on each machine where it did."""
        repository = self._workspace.require_repository()
        # A brain may also begin with its first write, or not have begun.
        starts = repository.log(f"--grep=^{ACTION_TRAILER}{INIT_ACTION}$")
        starts = starts or repository.log(f"--grep=^{ACTION_TRAILER}")[-1:]
        return [start.parent for start in starts if start.parent] if starts else [self._seen.rev]

    def _uncommitted(self) -> Iterator[LostFact]:
        before = self._seen.committed
        if not self._seen.rev:
            before = at_outer_head(self._workspace, self._work)
        dropped = self._judge.of_change(before, self._work, today())
        return self._still_lost(dropped, before, self._outside_edit())

    def _outside_edit(self) -> Commit:
        return Commit("", OUTSIDE.name, date=iso_time(last_written(self._workspace, self._work)))

    def _committed(self, commit: Commit, later: Sequence[Commit]) -> Iterator[LostFact]:
        if commit.rev not in self._removed or not is_outside(commit, self._settings):
            return
        if commit.action == INIT_ACTION:  # It holds the edits that it found.
            commit = commit._replace(author=OUTSIDE.name)
        if dropped := self._judge.of_commit(commit):
            yield from self._still_lost(dropped, self._workspace.load(commit.parent), commit, later)

    def _never_committed(self, own: Sequence[Commit]) -> Iterator[LostFact]:
        """Yield the losses of wordings that Lucid saw, and that went before any commit was made."""
        specs, checkout = self._settings.stores, checkout_state(self._workspace)
        present = {fact.text for fact in (*self._work.facts, *self._seen.landed.facts)}
        ever_removed = "".join(lines + "\n" for lines in self._removed.values())
        for look in reversed(looks(self._workspace)):
            # A project's files come and go with its branches and pulls.
            has_moved = look.checkout != checkout or not self._workspace.project
            gone = [
                fact
                for fact in look.uncommitted
                if fact.text not in present
                and fact.store in specs
                and not (has_moved and specs[fact.store].scope == "project")
                and fact.text.partition("\n")[0] + "\n" not in ever_removed
            ]
            present.update(fact.text for fact in gone)
            if gone:
                before = look.snapshot(self._workspace)
                dropped = self._judge.of_change(before, self._work, today(), gone)
                later = [commit for commit in own if moment(commit.date) >= look.time - 1]
                yield from self._still_lost(dropped, before, self._outside_edit(), later)

    def _in_documents(self) -> Iterator[LostFact]:
        """Yield the rules that left a persona or an instruction file. Their prose may change."""
        versions = look_at_documents(self._workspace)
        current = {name: seen[-1][1] for name, seen in versions.items()}
        for name, seen in versions.items():
            commits = self._own_commits([name]) if is_brain_file(name) else []
            changes = list(document_changes(self._workspace, name, seen, commits))
            if any(change.before not in ("", change.after) for change in changes):
                yield from self._in_document(name, changes, with_documents(self._work, current))

    def _in_document(
        self, name: str, changes: Sequence[DocumentChange], work: Snapshot
    ) -> Iterator[LostFact]:
        in_history: set[str] = set()  # What a commit removed is judged there, and only there.
        for old_text, new_text, commit in changes:
            before, after = (with_documents(work, {name: text}) for text in (old_text, new_text))
            was, then = ({p.text for p in side.stores[name].facts} for side in (before, after))
            gone = was - then
            if not commit.rev:
                gone -= in_history
            else:
                in_history |= gone
                if not is_outside(commit, self._settings):
                    self._met.update(() if commit.action in _TAKING_BACK else gone)
                    continue
            gone -= {passage.text for passage in work.stores[name].facts}
            if not gone:
                continue
            if commit.action == INIT_ACTION:
                commit = commit._replace(author=OUTSIDE.name)
            key = digest(repr((name, old_text, new_text)))
            dropped = self._judge.of_versions(key, before, after, commit.date)
            notes = (p for p in before.stores[name].facts if p.text in gone and p.kind == "note")
            rules = {p.id: dropped[p.id] for p in notes if _rules_among(dropped.get(p.id, ()))}
            yield from self._still_lost(rules, before, commit, work=work)

    def _still_lost(
        self,
        dropped: dict[str, list[Passage]],
        before: Snapshot,
        commit: Commit,
        later: Sequence[Commit] = (),
        work: Snapshot | None = None,
    ) -> Iterator[LostFact]:
        """Yield what is missing still, and not because the person has removed it since."""
        work = work or self._work
        persons = [
            self._removed.get(each.rev, "")
            for each in later
            if not is_outside(each, self._settings) and each.action not in _TAKING_BACK
        ]
        for key, passages in dropped.items():
            old = before.by_id[key]
            if old.text in self._met or _is_settled(old, work.marks) or old in self._private:
                continue
            self._met.add(old.text)
            if work.stores[old.store].problem or work.stores[old.store].spec.lapsed(old, today()):
                continue
            if commit.rev or is_passage(old):  # The verdict was on the brain of that time.
                spans = {passage.span for passage in passages}
                passages = self._judge.passages(old, before, work, today(), persons)
                passages = [passage for passage in passages if passage.span in spans]
            if is_passage(old):
                passages = _rules_among(passages)
            if passages:
                heir, place = _heir(old, passages, before, work), place_in(before, old, work)
                kept = tuple(with_remnants_in(heir, passages))
                yield LostFact(old, kept, heir, place, commit.date, commit.author, commit.rev)

    def _dated(self, found: Sequence[LostFact]) -> list[LostFact]:
        """Date each loss no later than when it was first found. Its commit may come much later."""
        noticed = self._workspace.local.cached("lost-dates") or {}
        dated = [
            lost._replace(date=min(lost.date, noticed.get(lost.mark, lost.date), key=moment))
            for lost in found
        ]
        if dated or noticed:
            self._workspace.local.cache("lost-dates", {lost.mark: lost.date for lost in dated})
        return dated


def _rules_among(passages: Sequence[Passage]) -> list[Passage]:
    """Return the lost rules of a document's passage, whose words come with its list marker."""
    return [
        each._replace(terms=tuple(LIST_MARKER.sub("", term) for term in each.terms))
        for each in passages
        if each.is_rule
    ]


def _heir(old: Fact, passages: Sequence[Passage], before: Snapshot, work: Snapshot) -> Fact | None:
    """Return the fact that is left of `old`, unless its text must stay off the disk."""
    words = set(stems(old.text))
    known = {fact.text for fact in before.facts}

    def kinship(fact: Fact) -> float:
        its_words = set(stems(fact.text))
        shared = len(words & its_words) / max(min(len(words), len(its_words)), 1)
        has_remnant = any(each.remnant and each.remnant in fact.text for each in passages)
        has_label = bool(label_of(old.text)) and label_of(old.text) == label_of(fact.text)
        return shared + has_remnant + (fact.id == old.id) + 0.3 * has_label

    written = [fact for fact in work.stores[old.store].facts if fact.text not in known]
    near = set(related(old.text, (fact.text for fact in written)))
    written = [fact for fact in written if fact.text in near or fact.id == old.id]
    heir = max(written, key=kinship, default=None)
    if heir is None or kinship(heir) < 0.6 or holds_secret(heir, work.marks):
        return None
    return heir


def moment(when: str) -> float:
    """Return an ISO date or time as seconds since the epoch."""
    return datetime.fromisoformat(when).timestamp()


def _record(lost: LostFact) -> list[Any]:
    return [asdict(lost.old), lost.passages, lost.now and asdict(lost.now), *lost[3:]]


def _from_record(record: Sequence[Any]) -> LostFact:
    old, passages, now, place, *rest = record
    heir = now and fact_from(now)
    return LostFact(fact_from(old), tuple(map(passage_from, passages)), heir, Place(*place), *rest)
