"""How close in meaning a query is to each of many texts."""

from collections.abc import Callable, Collection, Iterable, Sequence, Sized
from contextlib import suppress
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from lucid.search.embedder import Embedder
from lucid.search.notes import current_progress, tell
from lucid.search.query import ends_of
from lucid.search.vector_cache import WIDTH, Vectors

Mask = NDArray[np.bool_]

MAX_EMBEDDED_AT_ONCE = 3000  # a few seconds' work; a larger brain catches up over its next runs
_STEP = 256  # texts between two reports of progress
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


def has_meaning(text: str) -> bool:
    """Return whether a text is given a vector."""
    return bool(text) and is_readable(text)


def query_vector(embedder: Embedder, query: str) -> Vectors:
    vector: Vectors = embedder.embed_query(ends_of(query, _QUERY_CHARS))
    return vector


def above_the_usual(cosines: Vectors, total: float) -> Vectors:
    """Return each cosine less the usual one, as a wordy query is a little like any text.

    `total` is the sum over all texts, of which `cosines` may hold only the highest.
    """
    usual = (total - float(cosines.max())) / max(len(cosines) - 1, 1)
    return cosines - min(max(usual, 0), _MAX_BASELINE)


def embed_in_steps(texts: Sized, embed: Callable[[slice], object]) -> None:
    """Call `embed` for each few of the texts, and show the progress to whoever watches."""
    progress = current_progress() if len(texts) > _STEP else None
    try:
        for start in range(0, len(texts), _STEP):
            if progress:
                progress(start, len(texts))
            embed(slice(start, start + _STEP))
    finally:
        if progress:
            progress(len(texts), len(texts))


class VectorIndex:
    """For facts, where "who am I" is a subject like any other."""

    def __init__(
        self,
        texts: Sequence[str],
        private: Collection[str],
        embedder: Embedder,
        remembered: dict[str, Vectors],
        at_once: int | None = None,
    ) -> None:
        """Index the texts. Keep the vectors of `private` ones off the disk, in `remembered`.

        Unless someone watches, only the last `at_once` of those that have no vector get one now.
        """
        self._texts, self._private = texts, private
        self._embedder, self._remembered = embedder, remembered
        self._rows = np.zeros((len(texts), WIDTH), np.float32)
        self._missing = {index for index, text in enumerate(texts) if has_meaning(text)}
        known = embedder.cached(texts) | remembered
        self._take(list(self._missing), known)
        missing = sorted(self._missing)
        if current_progress():
            with suppress(KeyboardInterrupt):  # it means: answer from what is done
                embed_in_steps(missing, lambda step: self._fill(missing[step]))
        else:
            self._fill(missing[-(at_once or MAX_EMBEDDED_AT_ONCE) :])
        self._cache_size = embedder.cache_size()

    def closeness(self, query: str, needed: Sequence[int], allowed: Mask) -> Vectors:
        """Score each text. One that is not embedded yet scores 0, unless it is `needed`."""
        self.prepare(needed)
        return self._standing_out(query_vector(self._embedder, query)).clip(0)

    def prepare(self, needed: Iterable[int]) -> None:
        """Embed the texts that a search needs, and say how many others it will not see."""
        if self._missing and self._cache_size != self._embedder.cache_size():
            waiting = list(self._missing)  # another process has embedded more
            self._take(waiting, self._embedder.cached([self._texts[i] for i in waiting]))
        self._fill([index for index in needed if index in self._missing])
        if self._missing:
            self._cache_size = self._embedder.cache_size()
            tell(
                f"This search saw {len(self._missing):,} entries by their words only, as they are "
                "not embedded yet: `lucid index` embeds them."
            )

    def _standing_out(self, query: Vectors) -> Vectors:
        cosines = self.cosines(query)
        return above_the_usual(cosines, float(cosines.sum()))

    def cosines(self, query: Vectors) -> Vectors:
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
        return self.cosines(query - (query @ self._manner) * self._manner)

    @cached_property
    def _manner(self) -> Vectors:
        mean = self._embedder.embed(_CHAT).mean(axis=0)
        unit: Vectors = mean / np.linalg.norm(mean)
        return unit
