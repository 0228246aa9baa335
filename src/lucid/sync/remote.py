"""`lucid sync`: fetch, merge by fact, push. Lucid's lock is never held while the network is."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from lucid.changes.diff import fact_edits, file_edits, stores_of
from lucid.erase.forget import Eraser, history_lock
from lucid.git import network, refs
from lucid.git.runner import Git, GitError
from lucid.model import LucidError
from lucid.services.history import HistoryService
from lucid.storage.toml import unknown
from lucid.sync.mass_deletion import stop_if_vanished
from lucid.sync.merge import Side, merge, with_questions_noted
from lucid.sync.push_scan import check_outgoing
from lucid.text.visible import counted
from lucid.workspace.other_side import check_usable, check_withheld, repository_of, writer_for
from lucid.write import validation
from lucid.write.policy import Intent
from lucid.write.writer import Outcome, Writer

_ATTEMPTS = 5
_FIRST_REMOTE = "origin"


class _Route(NamedTuple):
    branch: str
    remote: str
    there: str  # the branch's name on the remote

    @property
    def name(self) -> str:
        return f"{self.remote}/{self.there}"


class Remote:
    def __init__(self, writer: Writer, waiting: network.Waiting = lambda: None) -> None:
        self._writer, self._workspace, self._waiting = writer, writer.workspace, waiting

    def upstream(self) -> str | None:
        repository = self._workspace.repository
        found = repository and refs.upstream_of(repository.git, repository.branch() or "")
        return "/".join(found) if found else None

    def sync(
        self, remote: str | None = None, confirmed: bool = False, set_upstream: bool = False
    ) -> Outcome:
        """Sync the branch in use. `remote` is a name, URL or path, and is needed only once.

        A later one takes the first one's place only with `set_upstream`.
        Raises ConsentError, unless `confirmed`, if an erasure needs the remote rewritten.
        """
        with history_lock(self._workspace):
            with self._writer.exclusive() as repository:
                HistoryService(self._writer).commit()
                branch = repository.writable_branch()
            try:
                with self._remote(repository.git, branch, remote) as name:
                    return self._rounds(branch, name, confirmed, set_upstream)
            finally:
                repository.give_to_owner()

    @contextmanager
    def _remote(self, git: Git, branch: str, given: str | None) -> Iterator[str]:
        """The remote's name. A new address is kept only if it can be synced with."""
        known, upstream = refs.remotes(git), refs.upstream_of(git, branch)
        if given is None:
            usual = [name for name in known if name == _FIRST_REMOTE or len(known) == 1]
            if not (upstream or usual):
                raise LucidError("there is no remote to sync with yet: run `lucid sync URL`")
            given = upstream[0] if upstream else usual[0]
        path = os.path.abspath(os.path.expanduser(given))
        address = path if os.path.exists(path) else given
        if os.path.realpath(address) in map(os.path.realpath, (git.work_tree, git.git_dir)):
            raise LucidError(f"{given} is this brain: sync it with a bare repository")
        if named := [name for name, url in known.items() if given == name or address == url]:
            yield given if given in known else named[0]
            return
        if not given.isprintable() or not {"/", ":"} & set(address):
            raise unknown("remote", given[:80], known)
        numbered = (f"{_FIRST_REMOTE}{n}" for n in ("", *range(2, len(known) + 2)))
        refs.add_remote(git, name := next(n for n in numbered if n not in known), address)
        try:
            yield name
        except BaseException as error:
            if isinstance(error, GitError) or (refs.upstream_of(git, branch) or ("",))[0] != name:
                refs.remove_remote(git, name)
            raise

    def _rounds(self, branch: str, remote: str, confirmed: bool, set_upstream: bool) -> Outcome:
        taken: list[Outcome] = []
        for attempt in range(1, _ATTEMPTS + 1):
            try:
                route, sent = self._round(branch, remote, confirmed, taken)
                break
            except (network.RemoteMovedError, validation.ConflictError):
                if attempt == _ATTEMPTS:
                    raise
        if set_upstream:
            refs.set_upstream(repository_of(self._workspace).git, *route)
        elif (usual := self.upstream()) not in (None, route.name):
            note = (
                f"`lucid sync` alone still goes to {usual}: "
                f"`lucid sync {remote} --set-upstream` changes that."
            )
            taken.append(Outcome(notes=(note,)))
        return self._summed_up(route, sent, taken)

    def _summed_up(self, route: _Route, sent: int, taken: list[Outcome]) -> Outcome:
        change = tuple(operation for outcome in taken for operation in outcome.change)
        facts, files = len(fact_edits(change)), len(file_edits(change))
        counts = [counted(n, noun) for n, noun in ((facts, "fact"), (files, "file")) if n]
        parts = [f"{' and '.join(counts)} changed here"] * bool(counts)
        parts += [f"{counted(sent, 'commit')} sent"] * bool(sent)
        summary = f"Synced with {route.name}: {', '.join(parts) or 'nothing new'}"
        stores = self._workspace.load().stores
        overfull = (
            validation.overage(stores[name]) for name in sorted(stores_of(change) & stores.keys())
        )
        notes = dict.fromkeys([*(note for o in taken for note in o.notes), *filter(None, overfull)])
        moved = sent or any(outcome.rev for outcome in taken)
        return Outcome(self._workspace.head() if moved else None, summary, change, tuple(notes))

    def _round(
        self, branch: str, remote: str, confirmed: bool, taken: list[Outcome]
    ) -> tuple[_Route, int]:
        git = repository_of(self._workspace).git
        network.fetch(git, remote, self._waiting)
        found = network.fetched(git, remote)
        upstream = refs.upstream_of(git, branch)
        route = _route(git, branch, upstream, remote, found)
        ref = refs.BRANCHES + route.there
        self._check_is_brain(remote, {ref: found[ref]} if ref in found else found)
        if upstream is None or (upstream[0] == remote and upstream[1] != route.there):
            refs.set_upstream(git, *route)
        taken.append(Eraser(self._writer).catch_up())
        cleaned = network.fetched(git, remote)
        if ref in cleaned:
            taken.append(self._take_in(route, cleaned[ref]))
        head = refs.branch_tips(git)[branch]
        replacing = {name: rev for name, rev in found.items() if cleaned[name] != rev}
        if replacing and not confirmed:
            raise validation.ConsentError(
                f"{remote} still holds an erased fact, and erasing it there rewrites its history"
            )
        if head == found.get(ref) and not replacing:
            return route, 0
        known = list(cleaned.values())
        check_outgoing(self._workspace, head, known)
        sent = len(refs.messages(git, head, known))
        revs = {name: cleaned[name] for name in replacing} | {ref: head}
        network.push(git, remote, revs, replacing, self._waiting)
        if not found and not network.name_first_branch(refs.remotes(git)[remote], route.there):
            note = f"On another machine, name the branch: `git clone -b {route.there} URL`."
            taken.append(Outcome(notes=(note,)))
        if replacing:
            note = (
                f"Rewrote the history of {remote}. Its host keeps the old objects until it prunes "
                "them: in a bare repository, run `git gc --prune=now`."
            )
            taken.append(Outcome(head, notes=(note,)))
        return route, sent

    def _check_is_brain(self, remote: str, tips: Mapping[str, str]) -> None:
        """Refuse if no tip is usable: a brain must not be pushed into another project."""
        refusals = []
        for name, rev in tips.items():
            try:
                check_usable(self._workspace, rev, f"{remote}/{name.split('/', 2)[-1]}")
                return
            except LucidError as error:
                refusals.append(error)
        if refusals:
            raise refusals[0]

    def _take_in(self, route: _Route, rev: str) -> Outcome:
        git = repository_of(self._workspace).git
        shared = refs.merge_base(git, self._workspace.head(), rev)
        writer = writer_for(self._writer, rev, route.name, shared)
        with writer.exclusive() as repository:
            if repository.branch() != route.branch:
                raise LucidError("the branch was switched during the sync: run it again")
            HistoryService(writer).commit()
            shared = refs.merge_base(git, writer.workspace.head(), rev)
            if shared == rev == writer.workspace.head():
                return Outcome()
            spared = stop_if_vanished(writer, repository, shared, rev, route.name)
            if shared == rev:
                return Outcome()
            if shared == writer.workspace.head():
                check_withheld(writer.workspace, shared, rev, route.name)
                return with_questions_noted(writer.check_out(route.branch, rev))
            # These names are read on every machine, where "here" would mean another.
            side = Side(rev, route.name, os.uname().nodename or route.branch)
            return merge(writer, side, Intent("sync", summary=f"Sync with {route.name}"), spared)


def _route(
    git: Git, branch: str, upstream: tuple[str, str] | None, remote: str, found: Mapping[str, str]
) -> _Route:
    there = upstream[1] if upstream and upstream[0] == remote else branch
    theirs = [ref.removeprefix(refs.BRANCHES) for ref in found if ref.startswith(refs.BRANCHES)]
    # Two brains may each have their own name for the main branch, and would then never meet.
    if there not in theirs and (
        len(ours := refs.branch_tips(git)) == 1 or branch in refs.MAIN_BRANCHES
    ):
        alone = len(theirs) == len(ours) == 1 and not upstream
        mains = (name for name in theirs if alone or name in refs.MAIN_BRANCHES)
        there = next((name for name in mains if name not in ours), there)
    return _Route(branch, remote, there)
