"""How close in meaning a query is to each of many texts."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np

from lucid.recall.embedder import Embedder
from lucid.recall.vectors import WIDTH, Vectors

MAX_EMBEDDED_AT_ONCE = 3000  # a few seconds' work; a larger brain catches up over its next runs


def is_readable(text: str) -> bool:
    """The model knows English only: what it makes of another script is noise."""
    letters = "" if text.isascii() else "".join(filter(str.isalpha, text))
    return sum(letter < "\u0250" for letter in letters) * 2 >= len(letters)


class MeaningIndex:
    def __init__(
        self,
        texts: Sequence[str],
        private: Collection[str],
        embedder: Embedder,
        remembered: dict[str, Vectors],
    ) -> None:
        """The vectors of `private` texts stay off the disk, in `remembered`."""
        self._texts, self._private = texts, private
        self._embedder, self._remembered = embedder, remembered
        self._rows = np.zeros((len(texts), WIDTH), np.float32)
        self._missing = {index for index, text in enumerate(texts) if is_readable(text)}
        known = embedder.cached(texts) | remembered
        self._take(list(self._missing), known)
        self._fill(sorted(self._missing)[-MAX_EMBEDDED_AT_ONCE:])

    def cosines(self, query: str, needed: Iterable[int]) -> Vectors:
        """A text that is not embedded yet scores 0, unless it is `needed`."""
        self._fill([index for index in needed if index in self._missing])
        # Not `@`: waking the BLAS threads takes longer than the product on a busy machine.
        found: Vectors = np.einsum("ij,j", self._rows, self._embedder.embed_query(query))
        return found

    def _fill(self, indexes: Sequence[int]) -> None:
        if not indexes:
            return
        public = [self._texts[i] for i in indexes if self._texts[i] not in self._private]
        private = [self._texts[i] for i in indexes if self._texts[i] in self._private]
        self._remembered.update(zip(private, self._embedder.embed(private, False), strict=True))
        fresh = dict(zip(public, self._embedder.embed(public), strict=True))
        self._take(indexes, fresh | self._remembered)

    def _take(self, indexes: Iterable[int], vectors: dict[str, Vectors]) -> None:
        for index in indexes:
            if (vector := vectors.get(self._texts[index])) is not None:
                self._rows[index] = vector
                self._missing.discard(index)
