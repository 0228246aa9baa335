"""Brings the shared index to this copy's last commit, erasures included."""

from contextlib import closing
from functools import cached_property

import numpy as np

from lucid.git.objects import trailers
from lucid.git.refs import MAIN_BRANCHES
from lucid.model import LucidError
from lucid.search.embedder import Embedder
from lucid.search.engine import Indexed, SearchEngine
from lucid.search.model_files import model_missing
from lucid.search.temporal import subject_of
from lucid.search.vector_index import embed_in_steps, has_meaning
from lucid.shared_index import background
from lucid.shared_index.packs import Packs
from lucid.shared_index.rows import is_among, keys_of, may_be_sent
from lucid.shared_index.table import OTHER_MODEL, Table, UnreachableError, require_driver
from lucid.storage.locks import locked
from lucid.workspace.loader import Workspace

_LONGEST_UPDATE_SECONDS = 4 * 3600
_ERASING_SECONDS = 10


def update(opened: Workspace, rebuild: bool = False) -> Indexed:
    """Wait for any update that runs, and then make one. Raise LucidError if it fails."""
    workspace = Workspace(opened.root)  # with only the stores that lucid.toml declares
    try:
        background.allowed_index(workspace)
        with locked(workspace.local.ensure() / background.UPDATE_LOCK, _LONGEST_UPDATE_SECONDS):
            Packs(workspace).snapshot()
            sent = send_commit(workspace, rebuild)
    except LucidError as error:
        raise LucidError(f"the shared index was not updated: {error}") from None
    background.update_if_due(workspace)  # a write may have come meanwhile
    return sent


def send_commit(workspace: Workspace, rebuild: bool = False) -> Indexed:
    """Make an update, and record how it went. Call it with the update's lock held."""
    index, stamp = background.allowed_index(workspace), background.commit_stamp(workspace)
    try:
        with closing(Table(index, background.copy_name(workspace))) as table:
            sent = _Commit(workspace).send(table, rebuild)
    except LucidError as error:
        is_refusal = not isinstance(error, UnreachableError)
        background.note_update(workspace, None, str(error) if is_refusal else "")
        raise
    background.note_update(workspace, stamp)
    return sent


def erase(opened: Workspace) -> str:
    """Carry the brain's erasures to the server at once, and return a note on how that went."""
    workspace = Workspace(opened.root)

    def carry() -> None:
        copy = background.copy_name(workspace)
        with closing(Table(index, copy, _ERASING_SECONDS)) as table, table.turn():
            table.create()
            commit.erase(table)

    try:
        index, commit = background.allowed_index(workspace), _Commit(workspace)
        require_driver()
        background.within(_ERASING_SECONDS, carry)
    except (LucidError, TimeoutError) as error:
        return f"Not erased from the shared index yet ({error}). The next contact will erase it."
    return "Erased it from the shared index too. The server's backups and logs are out of reach."


class _Commit:
    """The plain facts of the last commit, and the erasures that this copy has."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._repository = workspace, workspace.require_repository()
        # Erasures are read first. One that comes meanwhile is then unknown, and stops the update.
        self._erasures = self._erasures_in("HEAD", "--branches")
        self._commit = self._repository.commit("HEAD")
        snapshot = workspace.load(self._commit.rev)
        stores = (s for s in snapshot.stores.values() if not (s.spec.private or s.problem))
        self._facts = [fact for store in stores for fact in store.facts]
        self._keys, self._marks = keys_of(self._facts), snapshot.marks

    def _erasures_in(self, *revs: str) -> set[str]:
        options = ("--ignore-missing", "--format=%B", "--grep=^Lucid-Erased: ")
        messages = self._repository.git.text("log", *options, *revs, "--")
        return set(" ".join(trailers(messages, "Erased")).split())

    def erase(self, table: Table) -> None:
        """Delete all rows but this commit's, which needs no record of what was erased."""
        # An erasure on a branch that stays here could never reach the other copies.
        binding = self._erasures_in(*MAIN_BRANCHES, "--remotes")
        # Only keys that the server knows are named, as the others may be of a credential.
        known = np.union1d(table.keys(), table.held())
        table.erase_all_but(self._keys[is_among(self._keys, known)], self._erasures, binding)

    def _check_erasures(self, table: Table) -> None:
        if any(binds and name not in self._erasures for name, binds in table.erasures().items()):
            raise LucidError(
                "another machine has erased a fact that this one may still have: run `lucid sync`"
            )

    def send(self, table: Table, rebuild: bool) -> Indexed:
        with table.turn():
            table.create()
            if self._erasures - table.erasures().keys():
                self.erase(table)
        with table.turn():
            self._check_erasures(table)
            if rebuild:
                self._check_model(table, replacing=True)
                table.empty()
            lacking = np.flatnonzero(~is_among(self._keys, table.keys())).tolist()
            withheld = {at for at in lacking if not may_be_sent(self._facts[at], self._marks)}
            # Not even the hash of a fact with a credential is sent.
            wanted, held = np.unique(np.delete(self._keys, list(withheld))), table.held()
            taken, released = wanted[~is_among(wanted, held)], held[~is_among(held, wanted)]
            table.hold(taken, released, self._commit.rev, self._commit.date)
        new = [at for at in lacking if at not in withheld]
        embed_in_steps(new, lambda step: self._insert(table, new[step]))
        with table.turn():
            table.build_index(len(wanted))
        return Indexed(self._commit.rev, len(wanted), len(new), len(withheld))

    @cached_property
    def _embedder(self) -> Embedder:
        embedder = SearchEngine(self._workspace.root).embedder()
        if embedder is None:
            raise LucidError(model_missing())
        return embedder

    def _check_model(self, table: Table, replacing: bool = False) -> None:
        ours, theirs = self._embedder.model, table.state().model
        if theirs not in ("", ours) and not replacing:
            raise LucidError(OTHER_MODEL)
        if theirs != ours:
            table.set_model(ours)

    def _insert(self, table: Table, places: list[int]) -> None:
        facts = [self._facts[at] for at in places]
        subjects = list(map(subject_of, facts))
        readable = list(filter(has_meaning, subjects))
        vectors = dict(zip(readable, self._embedder.embed(readable), strict=True))
        with table.turn():
            self._check_erasures(table)
            self._check_model(table)
            table.insert(self._keys[places], facts, list(map(vectors.get, subjects)))
