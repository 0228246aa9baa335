"""How close a query is to each fact: the server says for the facts that it has, and the local
model for the others. Only keys and cosines come back, so a row can never put text in a result.
"""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeVar

import numpy as np

from lucid.model import LucidError
from lucid.search.embedder import Embedder
from lucid.search.notes import tell
from lucid.search.vector_cache import WIDTH, Vectors
from lucid.search.vector_index import Mask, VectorIndex, above_the_usual, query_vector
from lucid.search.word_index import Numbers
from lucid.shared_index import background
from lucid.shared_index.rows import Keys, is_among
from lucid.shared_index.table import (
    NEAREST,
    OTHER_MODEL,
    NoTableError,
    Table,
    UnreachableError,
    require_driver,
)
from lucid.storage.local import CACHE
from lucid.workspace.loader import Workspace

Result = TypeVar("Result")

ALL_ASKED_BELOW = 1000  # facts; for so few, the server is asked for every cosine
_ANSWER_SECONDS = 2
_SILENT, _SILENT_SECONDS = "index-silent", 30  # a server that hung is not waited for again so soon
_LISTING = f"{CACHE}/index-keys"


class Listing(NamedTuple):
    """What the server has."""

    version: str
    keys: Keys  # sorted
    mean: Vectors


_NOTHING = Listing("", np.zeros(0, np.int64), np.zeros(WIDTH, np.float32))


class SearchConnection:
    """A search's connection. It is kept open, and every call to it has a time limit."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._table: Table | None = None
        self._index: object = None
        self._listing = _NOTHING

    def ask(self, question: Callable[[Table], Result]) -> Result:
        """Return the answer. Raise LucidError if there is none soon."""
        workspace = self._workspace
        index = background.allowed_index(workspace)
        silent = workspace.local.cached(_SILENT)
        if isinstance(silent, float) and abs(time.time() - silent) < _SILENT_SECONDS:
            raise UnreachableError("it did not answer a moment ago")
        require_driver()
        # The connection is put back only by a call that ends in time.
        kept, self._table = self._table if index == self._index else None, None

        def run() -> tuple[Table, Result]:
            if kept:
                with suppress(UnreachableError):  # the server may have been restarted
                    return kept, question(kept)
            table = Table(index, background.copy_name(workspace), _ANSWER_SECONDS)
            return table, question(table)

        try:
            self._table, answer = background.within(_ANSWER_SECONDS, run)
        except TimeoutError as error:
            workspace.local.cache(_SILENT, time.time())
            raise UnreachableError(str(error)) from None
        self._index = index
        return answer

    def listing(self, model: str) -> tuple[Listing, str]:
        """Return what the server has, and how it is behind, if it is. Start an update if so."""
        workspace = self._workspace
        try:
            state = self.ask(Table.state)
        except NoTableError:
            return _NOTHING, self._catch_up()
        is_behind = not state.knows_copy or background.is_due(workspace)
        behind = self._catch_up() if is_behind else ""
        if state.model not in ("", model):
            raise LucidError(OTHER_MODEL)
        if self._listing.version != state.version:
            self._listing = self._saved(state.version) or self._fetched(state.version)
        return self._listing, behind

    def _catch_up(self) -> str:
        if failure := background.recent_failure(self._workspace):
            return f"its update failed: {failure}"
        background.start_update(self._workspace)
        return "it is being updated"

    def _saved(self, version: str) -> Listing | None:
        saved, _, data = (self._workspace.local.read(_LISTING) or b"").partition(b"\n")
        with suppress(ValueError):
            if saved == version.encode():
                mean = np.frombuffer(data, np.float32, WIDTH)
                return Listing(version, np.frombuffer(data, np.int64, offset=mean.nbytes), mean)
        return None

    def _fetched(self, version: str) -> Listing:
        keys, mean = self.ask(Table.keys), self.ask(Table.mean_vector)
        data = f"{version}\n".encode() + mean.tobytes() + keys.tobytes()
        self._workspace.local.write(_LISTING, data)
        return Listing(version, keys, mean)


class SharedVectors:
    """Scores facts as `VectorIndex` does, but sees of the server's only those that matter."""

    def __init__(
        self,
        server: SearchConnection,
        embedder: Embedder,
        keys: Keys,
        local: Callable[[Numbers], VectorIndex],
    ) -> None:
        """Score the facts with these keys. `local` indexes those that the server lacks."""
        self._server, self._embedder, self._keys, self._make_local = server, embedder, keys, local
        self._order = np.argsort(keys)
        self._sorted = keys[self._order]
        self._listing: Listing | None = None
        self._is_shared = np.zeros(len(keys), np.bool_)
        self._local: tuple[Numbers, VectorIndex] | None = None

    def closeness(self, query: str, needed: Sequence[int], allowed: Mask) -> Vectors:
        cosines, total = np.zeros(len(self._keys), np.float32), 0.0
        try:
            listing, behind = self._server.listing(self._embedder.model)
            self._divide(listing)
            total = self._ask(query, listing, needed, allowed, cosines)
            if behind and not self._is_shared.all():
                tell(f"The shared index is behind, and {behind}. The files gave what it lacks.")
        except LucidError as error:
            tell(f"The shared index was not used: {error}. This search went by the files.")
            self._divide(_NOTHING)
        places = np.flatnonzero(~self._is_shared)
        if len(places):
            if self._local is None or not np.array_equal(self._local[0], places):
                self._local = (places, self._make_local(places))
            index = self._local[1]
            index.prepare(np.searchsorted(places, [i for i in needed if not self._is_shared[i]]))
            cosines[places] = index.cosines(query_vector(self._embedder, query))
            total += float(cosines[places].sum())
        return above_the_usual(cosines, total).clip(0)

    def _divide(self, listing: Listing) -> None:
        if listing is not self._listing:
            self._is_shared[self._order] = is_among(self._sorted, listing.keys)
            self._listing = listing

    def _ask(
        self, query: str, listing: Listing, needed: Sequence[int], allowed: Mask, out: Vectors
    ) -> float:
        """Put in `out` the cosines that the server gives, and return the sum over all its facts."""
        vector, shared, keys = query_vector(self._embedder, query), self._is_shared, self._keys
        count, wanted = np.count_nonzero(shared), shared & allowed

        def take(question: Callable[[Table], tuple[Keys, Vectors]]) -> Numbers:
            found, values = self._server.ask(question)
            is_ours = is_among(found, self._sorted)
            places = self._order[np.searchsorted(self._sorted, found[is_ours])]
            out[places] = values[is_ours]
            return places

        if not count:
            return 0
        if count < ALL_ASKED_BELOW:
            take(lambda table: table.cosines(vector, keys[shared]))
            return float(out.sum())
        if np.count_nonzero(wanted) < ALL_ASKED_BELOW:
            take(lambda table: table.cosines(vector, keys[wanted]))
        else:
            likely = [place for place in needed if shared[place]]
            places = take(lambda table: table.cosines(vector, keys[likely], with_nearest=True))
            # The nearest rows may be another commit's, or be filtered out, or not be this reader's.
            if np.count_nonzero(wanted[places]) - len(likely) < NEAREST // 3:
                take(lambda table: table.nearest_among(vector, keys[wanted]))
        return float(listing.mean @ vector) * count
