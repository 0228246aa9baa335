"""What a brain has learned, changed and lost since a visit, a commit or a date."""

import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta
from typing import NamedTuple

from lucid.changes.diff import diff, fact_edits
from lucid.git.commits import Commit
from lucid.model import Fact, FactEdit, LucidError, Settings, Snapshot, as_day, today
from lucid.review.documents import LIST_MARKER
from lucid.review.file_news import FileItem, file_news
from lucid.review.lost_facts import LostFact, is_outside, lost_facts, moment
from lucid.review.lost_proposals import by_proposal
from lucid.services.deletions import iso_time, last_written, store_paths
from lucid.services.visits import earlier_visits, looks
from lucid.storage.passages import is_passage
from lucid.storage.reconcile import reconcile
from lucid.storage.store_reader import draft_of
from lucid.workspace.loader import Workspace
from lucid.workspace.outer_head import (
    at_outer_head,
    first_outer_commit,
    outer_commit_before,
    outer_file,
)
from lucid.write.metadata import OUTSIDE
from lucid.write.output import PROJECT
from lucid.write.policy import INIT_ACTION, OUTSIDE_ACTION

_FIRST_VISIT_DAYS = 7
_MOST_COMMITS = 500
_UNIT_DAYS = {"d": 1, "w": 7}


class Item(NamedTuple):
    """What became of one fact. Mask its text before showing it, as that of any fact."""

    before: Fact | None
    after: Fact | None
    author: str  # "outside" for a program that wrote the files itself
    date: str  # with the time and its offset
    by_person: bool = False  # the person did it, in Lucid
    rev: str = ""  # empty if no commit is known to hold it
    proposal: str = ""  # of a loss: the id that `Review.find` takes
    lost: tuple[str, ...] = ()  # of a loss: the words that are gone
    is_rule: bool = False  # of a loss


class News(NamedTuple):
    """Each list has the latest first, and `lost` has the rules before the rest."""

    since: str  # with the time and its offset
    is_last_visit: bool  # whether `since` is the end of the last visit
    learned: list[Item]
    changed: list[Item]  # reworded or moved, with no open loss
    removed: list[Item]  # with no open loss
    lost: list[Item]
    lost_earlier: int  # the open losses from before `since`
    known_from: str = ""  # if nothing is known of the brain at `since`: when its record begins
    files: Sequence[FileItem] = ()  # the skills and the persona


def news(workspace: Workspace, since: str | None = None, losses: bool = True) -> News:
    """Return what has happened since a commit, a date or an age such as "7d".

    With no `since`, it is since the person's last visit, or else the last week. Without `losses`
    nothing is judged, so it is quick even just after a change. Private facts are left out.

    Raises:
        LucidError: `since` is none of those.
    """
    work = workspace.load()
    found = by_proposal(lost_facts(workspace)) if losses else {}
    visits = earlier_visits(workspace) if since is None else []
    if visits:
        start, (then, known_from) = visits[-1].end, _as_of(workspace, visits[-1].end)
    else:
        start, (then, known_from) = _start(workspace, since or f"{_FIRST_VISIT_DAYS}d")
    recent = [_loss(name, each) for name, each in found.items() if moment(each[0].date) >= start]
    recent.sort(key=lambda item: not item.is_rule)
    told = {fact.id for item in recent for fact in (item.before, item.after) if fact}
    edits = [edit for edit in _edits(then or work, work) if edit.fact.id not in told]
    commits = _commits_since(workspace, start) if edits else []
    written = iso_time(last_written(workspace, work))
    committed = workspace.load(workspace.head()) if edits else work
    settings = workspace.settings
    items = [_item(edit, committed, commits, written, settings) for edit in edits]
    if workspace.project and items:
        in_git = {
            name: {fact.text for fact in store.facts}
            for name, store in at_outer_head(workspace, work).stores.items()
            if store.spec.scope == "project" and outer_file(workspace, store.spec.path) is not None
        }
        items = [_by_project(item, in_git) for item in items]
    items.sort(key=lambda item: moment(item.date), reverse=True)
    return News(
        iso_time(start),
        bool(visits),
        [item for item in items if not item.before],
        [item for item in items if item.before and item.after],
        [item for item in items if not item.after],
        recent,
        len(found) - len(recent),
        known_from,
        file_news(workspace, start),
    )


class _Baseline(NamedTuple):
    snapshot: Snapshot | None
    known_from: str = ""  # its time, if it is later than the one that was asked for


def _start(workspace: Workspace, since: str) -> tuple[float, _Baseline]:
    age = re.fullmatch(r"(\d{1,4})([dw])", since)
    if age:
        days = int(age[1]) * _UNIT_DAYS[age[2]]
        since = (date.fromisoformat(today()) - timedelta(days)).isoformat()
    if re.fullmatch(r"\d{4}-\d+-\d+", since):
        start = moment(as_day(since, "since"))
        return start, _as_of(workspace, start)
    try:
        commit = workspace.require_repository().commit(since)
    except LucidError as error:
        raise LucidError(f"{error}; since takes an age such as 7d, a date or a commit") from None
    return moment(commit.date), _Baseline(workspace.load(commit.rev))


def _as_of(workspace: Workspace, when: float) -> _Baseline:
    """Return the last state that is known from before a moment, or else the first known of all."""
    repository, seen = workspace.repository, looks(workspace)
    look = next((look for look in reversed(seen) if look.time <= when), None)
    commits = repository.log("-1", f"--before={iso_time(max(when, 0))}") if repository else []
    if look and not (commits and moment(commits[0].date) > look.time):
        return _Baseline(look.snapshot(workspace))
    if commits:
        return _Baseline(_with_found_files(workspace, commits[0].rev, when))
    if rev := outer_commit_before(workspace, iso_time(max(when, 0))):
        return _Baseline(_at_outer_commit(workspace, rev, when))
    if repository and repository.head():
        first = repository.commit(repository.mainline()[-1])
        return _Baseline(_with_found_files(workspace, first.rev, when), first.date)
    outer = first_outer_commit(workspace)
    if outer and not (seen and seen[0].time < moment(outer[1])):
        return _Baseline(_at_outer_commit(workspace, outer[0], when), outer[1])
    if seen:
        return _Baseline(seen[0].snapshot(workspace), iso_time(seen[0].time))
    return _Baseline(None, iso_time(time.time()))


def _with_found_files(workspace: Workspace, rev: str, when: float) -> Snapshot:
    """Return a commit's brain, with the files that were there before the history had them.

    What such a file held when Lucid found it is nothing that an agent has just learned.
    """
    then, repository = workspace.load(rev), workspace.require_repository()
    if workspace.files is None:
        return then
    outer = outer_commit_before(workspace, iso_time(max(when, 0)))
    known = _at_outer_commit(workspace, outer, when) if outer else workspace.load()
    stores = dict(then.stores)
    for name, store in known.stores.items():
        if store.spec.location and store.facts and not stores[name].files:
            first = repository.log("--first-parent", paths=[store.spec.path])[-1:]
            if not first:
                stores[name] = store
            elif first[0].action in (INIT_ACTION, OUTSIDE_ACTION):
                stores[name] = workspace.load(first[0].rev).stores[name]
    return replace(then, stores=stores)


def _at_outer_commit(workspace: Workspace, rev: str, when: float) -> Snapshot:
    """Return the stores as the folder's own git had them, each fact with the id that it has now."""
    work = workspace.load()
    if last_written(workspace, work) < when:  # whatever differs was written before that too
        return work
    then = at_outer_head(workspace, work, rev).stores
    drafts = {n: draft_of(s.spec, s.files, b"") for n, s in then.items() if s is not work.stores[n]}
    return replace(work, stores={**work.stores, **reconcile(drafts, work.stores)})


def _edits(then: Snapshot, work: Snapshot) -> list[FactEdit]:
    """Return the facts that came, went, moved or were reworded. A mere change of id is none."""
    was, now = ({(fact.store, fact.text) for fact in side.facts} for side in (then, work))
    edits = []
    for old, new, _ in fact_edits(diff(then, work, ())):
        if any(fact and work.is_private(fact) for fact in (old, new)):
            continue
        before = old if old and (old.store, old.text) not in now else None
        after = new if new and (new.store, new.text) not in was else None
        if before or after:
            edits.append(FactEdit(before, after))
    return edits


def _commits_since(workspace: Workspace, start: float) -> list[Commit]:
    if workspace.repository is None:
        return []
    options = (f"-n{_MOST_COMMITS}", f"--since={iso_time(max(start, 0))}")
    return workspace.repository.log(*options, paths=store_paths(workspace))


def _item(
    edit: FactEdit, committed: Snapshot, commits: Sequence[Commit], written: str, settings: Settings
) -> Item:
    last = committed.by_id.get(edit.fact.id)
    if (last and last.text) != (edit.after and edit.after.text):
        return Item(edit.before, edit.after, OUTSIDE.name, written)
    commit = next((each for each in commits if edit.fact.id in each.facts), None)
    commit = commit or next((each for each in commits if not each.action), None)
    if commit is None:
        return Item(edit.before, edit.after, OUTSIDE.name, written)
    by_person = not is_outside(commit, settings) and commit.action != OUTSIDE_ACTION
    return Item(edit.before, edit.after, commit.author, commit.date, by_person, commit.rev)


def _by_project(item: Item, in_git: Mapping[str, set[str]]) -> Item:
    """Credit the project's git with an outside change that its checked-out commit holds."""
    fact = item.after or item.before
    assert fact
    if item.author != OUTSIDE.name or fact.store not in in_git:
        return item
    is_committed = (fact.text in in_git[fact.store]) == bool(item.after)
    return item._replace(author=PROJECT.name) if is_committed else item


def _loss(name: str, losses: Sequence[LostFact]) -> Item:
    latest, old = losses[0], losses[-1].old
    return Item(
        replace(old, text=LIST_MARKER.sub("", old.text)) if is_passage(old) else old,
        latest.now,
        latest.author,
        latest.date,
        rev=latest.rev,
        proposal=name,
        lost=tuple(term for lost in losses for each in lost.passages for term in each.terms),
        is_rule=any(lost.is_rule for lost in losses),
    )
