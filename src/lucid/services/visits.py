"""What this machine remembers of the person's visits, and of facts that no commit holds yet.

A visit is a time in which the person looks at the brain. Looks that are less than half an hour
apart are one visit. Looking makes no commit, so a fact that an agent writes and later drops would
leave no trace: each look keeps the uncommitted facts in the cache, which an erasure clears.
"""

import json
import time
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any, NamedTuple

from lucid.model import Fact, Snapshot, digest
from lucid.workspace.loader import Workspace
from lucid.write.external_edits import WorkingState

_PAUSE_SECONDS = 30 * 60
_VISITS, _LOOKS = "visits.json", "looks"
_MOST_VISITS, _MOST_LOOKS = 100, 50


class Visit(NamedTuple):
    """A time in which the person looked at the brain, in seconds since the epoch."""

    start: float
    end: float


class Look(NamedTuple):
    """The brain as Lucid once saw it: a commit, and how the working folder differed."""

    time: float
    branch: str
    rev: str
    checkout: str  # see `checkout_state`
    uncommitted: tuple[Fact, ...]  # never a private fact, nor one with a credential
    absent: tuple[str, ...]  # the ids of the commit's facts that were not there as it has them

    def snapshot(self, workspace: Workspace) -> Snapshot:
        """Return the facts of that moment. The uncommitted ones come last in their stores."""
        committed, absent = workspace.load(self.rev), set(self.absent)
        stores = {}
        for name, store in committed.stores.items():
            kept = (fact for fact in store.facts if fact.id not in absent)
            added = (fact for fact in self.uncommitted if fact.store == name)
            stores[name] = store._replace(facts=(*kept, *added))
        return replace(committed, stores=stores)


def visits(workspace: Workspace) -> list[Visit]:
    """Return the recorded visits, oldest first."""
    with suppress(ValueError, TypeError):
        return [Visit(*map(float, row)) for row in json.loads(workspace.local.read(_VISITS) or b"")]
    return []


def earlier_visits(workspace: Workspace) -> list[Visit]:
    """Return the visits before the present one, oldest first."""
    return [visit for visit in visits(workspace) if time.time() - visit.end >= _PAUSE_SECONDS]


def record_visit(workspace: Workspace) -> None:
    """Note that the person is looking now."""
    known, now = visits(workspace), time.time()
    is_same_visit = known and now - known[-1].end < _PAUSE_SECONDS
    start = known.pop().start if is_same_visit else now
    workspace.local.write(_VISITS, json.dumps([*known, (start, now)][-_MOST_VISITS:]).encode())


def looks(workspace: Workspace) -> list[Look]:
    """Return the looks at the present branch whose commits still exist, oldest first."""
    repository, branch = workspace.repository, _branch(workspace)
    found = [look for look in _stored_looks(workspace) if look.branch in (branch, "")]
    revs = {look.rev for look in found if look.rev}
    missing = {rev for rev in revs if not (repository and repository.git.object(rev))}
    return [look for look in found if look.rev not in missing]


def record_look(workspace: Workspace, seen: WorkingState) -> None:
    """Keep what the working folder has beyond the last commit, unless it is as at the last look."""
    if any(store.unreadable for store in seen.work.stores.values()):
        return
    then, now = (
        {(f.id, f.store, f.text): f for f in side.facts if not side.is_private(f)}
        for side in (seen.landed, seen.public)
    )
    uncommitted = tuple(fact for key, fact in now.items() if key not in then)
    absent = tuple(fact.id for key, fact in then.items() if key not in now)
    look = Look(
        time.time(), _branch(workspace), seen.rev, checkout_state(workspace), uncommitted, absent
    )
    known = _stored_looks(workspace)
    if known and known[-1]._replace(time=look.time) == look:
        return
    kept = [*known, look][-_MOST_LOOKS:]
    # Most facts are in many looks, and are stored once.
    facts = dict.fromkeys(fact for each in kept for fact in each.uncommitted)
    names = {fact: digest(repr(fact)) for fact in facts}
    rows = [
        (when, branch, rev, checkout, [names[fact] for fact in uncommitted], absent)
        for when, branch, rev, checkout, uncommitted, absent in kept
    ]
    workspace.local.cache(_LOOKS, [{name: asdict(fact) for fact, name in names.items()}, rows])


def fact_from(record: dict[str, Any]) -> Fact:
    """Return the fact whose fields were kept as JSON."""
    fields: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in record.items()}
    return Fact(**fields)


def _stored_looks(workspace: Workspace) -> list[Look]:
    with suppress(KeyError, TypeError, ValueError, AttributeError):  # A damaged cache is no cache.
        records, rows = workspace.local.cached(_LOOKS)
        facts = {name: fact_from(record) for name, record in records.items()}
        return [
            Look(when, branch, rev, checkout, tuple(facts[name] for name in names), tuple(absent))
            for when, branch, rev, checkout, names, absent in rows
        ]
    return []


def checkout_state(workspace: Workspace) -> str:
    """Return the opened project's worktree and the commit that it is at, or nothing."""
    git = workspace.project and workspace.project.git
    head = git.object("HEAD") if git else None
    return f"{workspace.home} {head[0]}" if head else ""


def _branch(workspace: Workspace) -> str:
    return (workspace.repository and workspace.repository.branch()) or ""
