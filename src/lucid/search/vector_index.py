"""How close in meaning a query is to each of many texts."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

import numpy as np

from lucid.search.embedder import Embedder
from lucid.search.query import ends_of
from lucid.search.vector_cache import WIDTH, Vectors

MAX_EMBEDDED_AT_ONCE = 3000  # a few seconds' work; a larger brain catches up over its next runs
_QUERY_CHARS = 700  # about as much as the model reads
_MAX_BASELINE = 0.15  # so that texts which are all on the query's subject still fit
# Turns with no subject. What they have in common is the manner of speaking to an assistant.
_CHAT = (
    *("Can you help me with something?", "Thanks, that sounds good.", "Hello, how are you doing?"),
    *("What do you think about it?", "No, that is wrong. Do it again.", "I feel tired today."),
    *("Okay, carry on.", "Sorry, I have to go now.", "That is funny.", "Tell me more about that."),
    *("I had a nice day.", "Who are you?"),
)


def is_readable(text: str) -> bool:
    """Return whether the text is mostly in Latin letters, as the model knows no others."""
    letters = "" if text.isascii() else "".join(filter(str.isalpha, text))
    return sum(letter < "\u0250" for letter in letters) * 2 >= len(letters)


class VectorIndex:
    """For facts, where "who am I" is a subject like any other."""

    def __init__(
        self,
        texts: Sequence[str],
        private: Collection[str],
        embedder: Embedder,
        remembered: dict[str, Vectors],
    ) -> None:
        """Index the texts. Keep the vectors of `private` ones off the disk, in `remembered`."""
        self._texts, self._private = texts, private
        self._embedder, self._remembered = embedder, remembered
        self._rows = np.zeros((len(texts), WIDTH), np.float32)
        self._missing = {index for index, text in enumerate(texts) if text and is_readable(text)}
        known = embedder.cached(texts) | remembered
        self._take(list(self._missing), known)
        self._fill(sorted(self._missing)[-MAX_EMBEDDED_AT_ONCE:])

    def closeness(self, query: str, needed: Iterable[int]) -> Vectors:
        """Score each text. One that is not embedded yet scores 0, unless it is `needed`."""
        self._fill([index for index in needed if index in self._missing])
        vector = self._embedder.embed_query(ends_of(query, _QUERY_CHARS))
        return self._standing_out(vector).clip(0)

    def _standing_out(self, query: Vectors) -> Vectors:
        """Return each cosine less the usual one, as a wordy query is a little like any text."""
        cosines = self._cosines(query)
        usual = float(cosines.sum() - cosines.max()) / max(len(cosines) - 1, 1)
        return cosines - min(max(usual, 0), _MAX_BASELINE)

    def _cosines(self, query: Vectors) -> Vectors:
        # Not `@`: waking the BLAS threads takes longer than the product on a busy machine.
        found: Vectors = np.einsum("ij,j", self._rows, query)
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


class SubjectIndex(VectorIndex):
    """For skills, where only a task's subject counts and its manner is taken out."""

    def _standing_out(self, query: Vectors) -> Vectors:
        return self._cosines(query - (query @ self._manner) * self._manner)

    @cached_property
    def _manner(self) -> Vectors:
        mean = self._embedder.embed(_CHAT).mean(axis=0)
        unit: Vectors = mean / np.linalg.norm(mean)
        return unit
