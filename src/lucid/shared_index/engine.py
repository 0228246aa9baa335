"""The search of a brain that has a shared index. It ranks as any other search does."""

from bisect import bisect_right
from collections.abc import Container, Sequence
from functools import cache
from itertools import accumulate, chain
from typing import Any

import numpy as np

from lucid.model import Fact, Harness, Snapshot
from lucid.prompt.access import hidden_because
from lucid.search.engine import Corpus, SearchEngine, private_stores
from lucid.search.query import searched_text
from lucid.search.ranker import Meaning, Ranker
from lucid.search.vector_index import VectorIndex
from lucid.search.word_index import Numbers
from lucid.shared_index.pack import PackedTexts
from lucid.shared_index.packs import PackedSnapshot, Packs
from lucid.shared_index.rows import Keys, keys_of
from lucid.shared_index.vectors import SearchConnection, SharedVectors
from lucid.workspace.loader import Workspace

_EMBEDDED_AT_ONCE = 300  # the server is there to spare a search this work, so it does little
_KEPT_SELECTIONS = 4


class _PackedFacts(Sequence[Fact]):
    """Some facts, and after them those of packs, each of which is read only when it is wanted."""

    def __init__(self, loose: Sequence[Fact], packed: Sequence[PackedTexts]) -> None:
        self._loose, self._packed = loose, packed
        self._starts = list(accumulate((len(part.kept) for part in packed), initial=len(loose)))

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, index: Any) -> Any:
        at = bisect_right(self._starts, index) - 1
        if at < 0:
            return self._loose[index]
        part = self._packed[at]
        return part.pack.fact(part.kept[index - self._starts[at]])


class SharedEngine(SearchEngine):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.root)
        self._server, self.packs = SearchConnection(workspace), Packs(workspace)
        self._corpora: list[tuple[object, Corpus]] = []

    def search(
        self,
        query: str,
        snapshot: Snapshot,
        facts: Sequence[Fact],
        harness: Harness | None,
        today: str,
        limit: int,
        asked: bool = True,
    ) -> list[Fact]:
        if not isinstance(snapshot, PackedSnapshot):
            return super().search(query, snapshot, facts, harness, today, limit, asked)
        specs = [store.spec for store in snapshot.stores.values()]
        source = (snapshot.packs, harness, specs, today, facts, [fact.context for fact in facts])
        corpus = next((corpus for known, corpus in self._corpora if known == source), None)
        if corpus is None:
            corpus = self._corpus(snapshot, facts, harness, today)
            self._corpora = [(source, corpus), *self._corpora][:_KEPT_SELECTIONS]
        return self._search(query, corpus, today, limit, asked)

    def _corpus(
        self, snapshot: PackedSnapshot, loose: Sequence[Fact], harness: Harness | None, today: str
    ) -> Corpus:
        def may_read(fact: Fact) -> bool:
            spec = snapshot.stores[fact.store].spec
            return harness is None or not hidden_because(harness, fact, spec, today)

        packed = [PackedTexts(pack, may_read) for pack in snapshot.packs]
        facts = _PackedFacts(loose, packed)

        @cache
        def ranker() -> Ranker:
            texts = self._indexed([searched_text(fact) for fact in loose])
            keys = np.concatenate([keys_of(loose), *(part.pack.keys[part.kept] for part in packed)])
            return Ranker([texts, *packed], self._shared(facts, keys, private_stores(snapshot)))

        return Corpus(facts, [*loose, *chain.from_iterable(p.labels() for p in packed)], ranker)

    def _meaning(self, facts: Sequence[Fact], private: Container[str]) -> Meaning | None:
        return self._shared(facts, keys_of(facts), private)

    def _shared(self, facts: Sequence[Fact], keys: Keys, private: Container[str]) -> Meaning | None:
        embedder = self.embedder()
        if embedder is None:
            return None
        embedder.load_meanwhile()  # while the database's driver is imported

        def local(places: Numbers) -> VectorIndex:
            lacking = [facts[place] for place in places.tolist()]
            return self._vectors(embedder, lacking, private, _EMBEDDED_AT_ONCE)

        return SharedVectors(self._server, embedder, keys, local)
