"""Runs `lucid sync`: fetch, merge, push. The write lock is never held during network calls."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from lucid.changes.diff import fact_edits, file_edits, stores_of
from lucid.erase.forget import Eraser, history_lock
from lucid.git import network, refs
from lucid.git.runner import Git, GitError
from lucid.model import LucidError
from lucid.services.history import HistoryService
from lucid.storage.toml import unknown
from lucid.sync.mass_deletion import check_mass_deletion
from lucid.sync.merge import OtherBranch, check_withheld, merge, with_review_note, writer_for
from lucid.sync.outgoing import check_outgoing
from lucid.sync.personal_files import check_personal_files
from lucid.text.visible import counted
from lucid.workspace.revisions import check_usable, repository_of
from lucid.write import validation
from lucid.write.policy import Intent
from lucid.write.writer import Outcome, Writer

_ATTEMPTS = 5
_FIRST_REMOTE = "origin"
_NO_REMOTE = "there is no remote to sync with yet: run `lucid sync URL`"


@dataclass(frozen=True)
class _Upstream:
    branch: str
    remote: str
    remote_branch: str  # the branch's name on the remote

    @property
    def name(self) -> str:
        return f"{self.remote}/{self.remote_branch}"


class Remote:
    """Syncs a brain with a git remote."""

    def __init__(self, writer: Writer, waiting: network.Waiting = lambda: None) -> None:
        self._writer, self._workspace, self._waiting = writer, writer.workspace, waiting

    def upstream(self) -> str | None:
        """Return the remote branch that this branch syncs with, such as `origin/main`, or None."""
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
        if not self._workspace.is_started and self._workspace.repository is None:
            _check_could_be_remote(remote)  # before the lock, which starts a history
        with history_lock(self._workspace):
            with self._writer.exclusive() as repository:
                HistoryService(self._writer).commit()
                branch = repository.writable_branch()
            try:
                with self._remote(repository.git, branch, remote) as name:
                    return self._sync_with_retries(branch, name, confirmed, set_upstream)
            finally:
                repository.give_to_owner()

    @contextmanager
    def _remote(self, git: Git, branch: str, given: str | None) -> Iterator[str]:
        """Yield the remote's name. A new address is kept only if it can be synced with."""
        known, upstream = refs.remotes(git), refs.upstream_of(git, branch)
        if given is None:
            usual = [name for name in known if name == _FIRST_REMOTE or len(known) == 1]
            if not (upstream or usual):
                raise LucidError(_NO_REMOTE)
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
        name = next(n for n in numbered if n not in known)
        refs.add_remote(git, name, address)
        try:
            yield name
        except BaseException as error:
            if isinstance(error, GitError) or (refs.upstream_of(git, branch) or ("",))[0] != name:
                refs.remove_remote(git, name)
            raise

    def _sync_with_retries(
        self, branch: str, remote: str, confirmed: bool, set_upstream: bool
    ) -> Outcome:
        outcomes: list[Outcome] = []
        for attempt in range(1, _ATTEMPTS + 1):
            try:
                target, sent = self._sync_once(branch, remote, confirmed, outcomes)
                break
            except (network.RemoteMovedError, validation.ConflictError):
                if attempt == _ATTEMPTS:
                    raise
        usual = self.upstream()
        if set_upstream:
            git = repository_of(self._workspace).git
            refs.set_upstream(git, target.branch, target.remote, target.remote_branch)
        elif usual not in (None, target.name):
            note = (
                f"`lucid sync` alone still goes to {usual}: "
                f"`lucid sync {remote} --set-upstream` changes that."
            )
            outcomes.append(Outcome(notes=(note,)))
        return self._summary(target, sent, outcomes)

    def _summary(self, target: _Upstream, sent: int, outcomes: list[Outcome]) -> Outcome:
        change = tuple(operation for outcome in outcomes for operation in outcome.change)
        facts, files = len(fact_edits(change)), len(file_edits(change))
        counts = [counted(n, noun) for n, noun in ((facts, "fact"), (files, "file")) if n]
        parts = []
        if counts:
            parts.append(f"{' and '.join(counts)} changed here")
        if sent:
            parts.append(f"{counted(sent, 'commit')} sent")
        summary = f"Synced with {target.name}: {', '.join(parts) or 'nothing new'}"
        stores = self._workspace.load().stores
        overfull = (
            validation.overage(stores[name]) for name in sorted(stores_of(change) & stores.keys())
        )
        notes = dict.fromkeys(
            [*(note for o in outcomes for note in o.notes), *filter(None, overfull)]
        )
        moved = sent or any(outcome.rev for outcome in outcomes)
        return Outcome(self._workspace.head() if moved else None, summary, change, tuple(notes))

    def _sync_once(
        self, branch: str, remote: str, confirmed: bool, outcomes: list[Outcome]
    ) -> tuple[_Upstream, int]:
        """Fetch, merge and push, and add to `outcomes`. Return where, and the commits sent."""
        git = repository_of(self._workspace).git
        network.fetch(git, remote, self._waiting)
        found = network.fetched(git, remote)
        upstream = refs.upstream_of(git, branch)
        target = _choose_upstream(git, branch, upstream, remote, found)
        ref = refs.BRANCHES + target.remote_branch
        self._check_is_brain(remote, {ref: found[ref]} if ref in found else found)
        check_personal_files(self._workspace, remote, list(found.values()), confirmed)
        if upstream is None or (upstream[0] == remote and upstream[1] != target.remote_branch):
            refs.set_upstream(git, target.branch, target.remote, target.remote_branch)
        outcomes.append(Eraser(self._writer).catch_up())
        cleaned = network.fetched(git, remote)
        if ref in cleaned:
            outcomes.append(self._merge_fetched(target, cleaned[ref]))
        head = refs.branch_tips(git)[branch]
        replacing = {name: rev for name, rev in found.items() if cleaned[name] != rev}
        if replacing and not confirmed:
            raise validation.ConsentError(
                f"{remote} still holds an erased fact, and erasing it there rewrites its history"
            )
        if head == found.get(ref) and not replacing:
            return target, 0
        known = list(cleaned.values())
        check_outgoing(self._workspace, head, known)
        check_personal_files(self._workspace, remote, known, confirmed)
        sent = len(refs.messages(git, head, known))
        revs = {name: cleaned[name] for name in replacing} | {ref: head}
        network.push(git, remote, revs, replacing, self._waiting)
        theirs = target.remote_branch
        if not found and not network.name_first_branch(refs.remotes(git)[remote], theirs):
            note = f"On another machine, name the branch: `git clone -b {theirs} URL`."
            outcomes.append(Outcome(notes=(note,)))
        if replacing:
            note = (
                f"Rewrote the history of {remote}. Its host keeps the old objects until it prunes "
                "them: in a bare repository, run `git gc --prune=now`."
            )
            outcomes.append(Outcome(head, notes=(note,)))
        return target, sent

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

    def _merge_fetched(self, target: _Upstream, rev: str) -> Outcome:
        git = repository_of(self._workspace).git
        shared = refs.merge_base(git, self._workspace.head(), rev)
        writer = writer_for(self._writer, rev, target.name, shared)
        with writer.exclusive() as repository:
            if repository.branch() != target.branch:
                raise LucidError("the branch was switched during the sync: run it again")
            HistoryService(writer).commit()
            shared = refs.merge_base(git, writer.workspace.head(), rev)
            if shared == rev == writer.workspace.head():
                return Outcome()
            spared = check_mass_deletion(writer, repository, shared, rev, target.name)
            if shared == rev:
                return Outcome()
            if shared == writer.workspace.head():
                check_withheld(writer.workspace, shared, rev, target.name)
                return with_review_note(writer.check_out(target.branch, rev))
            # These names are read on every machine, where "here" would mean another.
            side = OtherBranch(rev, target.name, os.uname().nodename or target.branch, "sync")
            return merge(writer, side, Intent("sync", summary=f"Sync with {target.name}"), spared)


def _check_could_be_remote(given: str | None) -> None:
    """Raise LucidError unless `given` is a URL or a folder."""
    if given is None:
        raise LucidError(_NO_REMOTE)
    if ":" not in given and not os.path.exists(os.path.expanduser(given)):
        raise LucidError(f"cannot sync with {given[:80]!r}: it is no URL, and no folder is there")


def _choose_upstream(
    git: Git, branch: str, upstream: tuple[str, str] | None, remote: str, found: Mapping[str, str]
) -> _Upstream:
    remote_branch = upstream[1] if upstream and upstream[0] == remote else branch
    theirs = [ref.removeprefix(refs.BRANCHES) for ref in found if ref.startswith(refs.BRANCHES)]
    # Two brains may each have their own name for the main branch, and would then never meet.
    ours = refs.branch_tips(git)
    if remote_branch not in theirs and (len(ours) == 1 or branch in refs.MAIN_BRANCHES):
        alone = len(theirs) == len(ours) == 1 and not upstream
        mains = (name for name in theirs if alone or name in refs.MAIN_BRANCHES)
        remote_branch = next((name for name in mains if name not in ours), remote_branch)
    return _Upstream(branch, remote, remote_branch)
