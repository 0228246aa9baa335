"""Text that has left the stores: an index of it by commit, a search, and putting a fact back."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from lucid.git.commits import Commit
from lucid.model import HIDDEN, Fact, FactEdit, LucidError, Place, Snapshot
from lucid.services.visits import looks, record_look
from lucid.text.credentials import holds_secret
from lucid.text.passages import rough_words
from lucid.text.secrets import mask
from lucid.text.words import fold
from lucid.workspace.loader import Workspace
from lucid.write.external_edits import working_state
from lucid.write.metadata import OUTSIDE
from lucid.write.policy import RESTORE, Intent
from lucid.write.writer import Outcome, Writer

# No size limit refuses it, as none refuses an undo. A credential still does.
BRING_BACK = replace(RESTORE, checks_content=True)
_CACHE = "removed-lines"


class Deleted(NamedTuple):
    """A wording of a fact that the brain once had, and has no more."""

    fact: Fact
    date: str  # when it went, with the time; for an uncommitted change, when Lucid last saw it
    author: str
    rev: str  # the commit that took it away, or nothing if none has yet
    now: Fact | None  # the same fact as it reads today, if it was only reworded
    place: Place


def store_paths(workspace: Workspace) -> list[str]:
    """Return the files and folders of the stores that are not encrypted, as git names them."""
    return sorted(spec.path for spec in workspace.settings.stores.values() if not spec.private)


def removed_lines(workspace: Workspace) -> dict[str, str]:
    """Return the lines that each commit took out of the stores, newest first, by commit.

    Credentials are masked. Git is asked only for the commits that came since the last call.
    """
    head, paths = workspace.head(), store_paths(workspace)
    if not head:
        return {}
    git = workspace.require_repository().git
    known: dict[str, str] = {}
    limits = []
    match workspace.local.cached(_CACHE):
        case [str(tip), list(its_paths), dict(cached)] if its_paths == paths:
            if tip == head:
                return cached
            if git.object(tip) and not git.text("rev-list", "-1", tip, f"^{head}"):
                known, limits = cached, [f"^{tip}"]
    options = ("-p", "-U0", "--no-merges", "--no-renames", "--no-ext-diff", "--no-textconv")
    marked = ("--format=%x00%H", "--output-indicator-old=\x01")
    log = git.run("log", *options, *marked, head, *limits, "--", *paths).decode(errors="replace")
    found = {}
    for record in log.split("\0")[1:]:
        rev, *lines = record.split("\n")
        if removed := [line[1:] for line in lines if line.startswith("\x01")]:
            found[rev] = mask("\n".join(removed))
    workspace.local.cache(_CACHE, [head, paths, found | known])
    return found | known


def gone_facts(before: Snapshot, after: Snapshot) -> list[Fact]:
    """Return the facts whose wording `after` lacks, less those that must never be brought back."""
    texts = {fact.text for fact in after.facts}
    return [
        fact
        for fact in before.facts
        if fact.text not in texts
        and fact.store in after.stores
        and not (before.is_private(fact) or after.stores[fact.store].problem)
        and not (fact.oversized or HIDDEN in fact.text or holds_secret(fact, after.marks))
    ]


class MadePrivate:
    """Tells the earlier wordings of private facts, which git may hold from when they were plain."""

    def __init__(self, workspace: Workspace, today: Snapshot) -> None:
        stores = [store for store in today.stores.values() if store.spec.private and store.files]
        paths = [path for store in stores for path in store.files]
        repository = workspace.repository
        commits = repository.log(paths=paths) if paths and repository else []
        self._ids = {name for commit in commits for name in commit.facts} - today.by_id.keys()
        self._words = [rough_words(fact.text) for fact in today.facts if today.is_private(fact)]

    def __contains__(self, fact: Fact) -> bool:
        words = rough_words(fact.text)
        is_alike = any(2 * len(words & each) > min(len(words), len(each)) for each in self._words)
        return is_alike or fact.id in self._ids


def place_in(before: Snapshot, fact: Fact, today: Snapshot) -> Place:
    """Return where a fact stood, by the nearest of its old neighbours that are still there."""
    ids = {each.text: each.id for each in today.stores[fact.store].facts}
    row = before.stores[fact.store].facts
    at = row.index(fact)
    known = [
        [ids.get(each.text, each.id) for each in side if each.text in ids or each.id in today.by_id]
        for side in (row[:at], row[at + 1 :])
    ]
    previous, following = known[0][-1:], known[1][:1]
    is_first_of_its_section = at and row[at - 1].context != fact.context
    if following and is_first_of_its_section and row[at + 1].context == fact.context:
        return Place(None, following[0])
    return Place("".join(previous), following[0] if following else None)


def search_deleted(workspace: Workspace, text: str, limit: int = 10) -> list[Deleted]:
    """Return the wordings that are gone and hold every word of `text`, the latest first."""
    wanted = fold(text).split()
    if not wanted:
        raise LucidError("say what to search for")
    seen = working_state(workspace, ())
    record_look(workspace, seen)
    today = seen.work
    taken = {fact.text for fact in today.facts}
    private = MadePrivate(workspace, today)
    found: list[Deleted] = []
    for commit, before, after in _versions(workspace, wanted, seen.committed, today):
        for fact in gone_facts(before, after):
            is_wanted = all(word in fold(fact.statement) for word in wanted)
            if is_wanted and fact.text not in taken and fact not in private:
                taken.add(fact.text)
                place, now = place_in(before, fact, today), today.by_id.get(fact.id)
                found.append(Deleted(fact, commit.date, commit.author, commit.rev, now, place))
        if len(found) >= limit:
            break
    return found[:limit]


def _versions(
    workspace: Workspace, wanted: list[str], committed: Snapshot, today: Snapshot
) -> Iterator[tuple[Commit, Snapshot, Snapshot]]:
    """Yield each change that may have removed the words, with the brain before and after it."""
    outside = Commit("", OUTSIDE.name, date=iso_time(last_written(workspace, today)))
    yield outside, committed, today
    index = removed_lines(workspace)
    for rev, lines in index.items():
        if all(word in fold(lines) for word in wanted):
            commit = workspace.require_repository().commit(rev)
            yield commit, *workspace.around(commit)
    for look in reversed(looks(workspace)):
        texts = (fold(fact.statement) for fact in look.uncommitted)
        if any(all(word in text for word in wanted) for text in texts):
            then = look.snapshot(workspace)
            ever = "\n".join(index.values())
            stores = {
                name: store._replace(facts=tuple(f for f in store.facts if f.text not in ever))
                for name, store in then.stores.items()
            }
            yield outside._replace(date=iso_time(look.time)), replace(then, stores=stores), today


def last_written(workspace: Workspace, work: Snapshot) -> float:
    """Return when a store's file was last changed, in seconds since the epoch."""
    return workspace.folder.last_written(p for store in work.stores.values() for p in store.files)


def iso_time(seconds: float) -> str:
    """Return a moment as git writes it: local time, with its offset."""
    return datetime.fromtimestamp(seconds).astimezone().isoformat(timespec="seconds")


def restore_deleted(writer: Writer, hit: Deleted) -> Outcome:
    """Put a deleted wording back where it stood. A later wording of it stays beside it."""

    def plan(work: Snapshot) -> tuple[FactEdit, ...]:
        if any(fact.text == hit.fact.text for fact in work.facts):
            return ()
        fact = hit.fact.renewed()
        if fact.id in work.by_id:
            fact = replace(fact, id="", form="")
        return (FactEdit(None, fact, hit.place),)

    return writer.write(plan, Intent("restore", policy=BRING_BACK))
