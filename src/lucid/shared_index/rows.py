"""Which facts the shared index may hold, and the key by which a fact finds its row."""

import hashlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date

import numpy as np
from numpy.typing import NDArray

from lucid.model import Fact
from lucid.search.temporal import subject_of

Keys = NDArray[np.int64]

COLUMNS = {
    **dict.fromkeys(("id", "store", "text", "kind", "topic", "harness", "session"), "text"),
    **dict.fromkeys(("created", "updated"), "date"),
}


def _texts(fact: Fact) -> tuple[str, ...]:
    return fact.id, fact.store, fact.text, fact.kind, fact.topic, fact.source, fact.session


def values_of(fact: Fact) -> tuple[object, ...]:
    """Return the fact's value for each of COLUMNS."""
    return *_texts(fact), _day(fact.created), _day(fact.updated)


def _day(written: str | None) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(written or "")
    return None


def keys_of(facts: Iterable[Fact]) -> Keys:
    """Return a hash of all that each fact's row holds, so that another version has another row."""

    def key(fact: Fact) -> bytes:
        parts = (*_texts(fact), fact.created or "", fact.updated or "", subject_of(fact))
        return hashlib.sha256("\0".join(parts).encode("utf-8", "surrogatepass")).digest()[:8]

    return np.frombuffer(b"".join(map(key, facts)), "<i8")


def may_be_sent(fact: Fact, marks: Mapping[str, str]) -> bool:
    """Return whether a plain fact holds no credential, and nothing that PostgreSQL refuses."""
    from lucid.text.credentials import holds_secret, secrets_in

    whole = "".join(_texts(fact))
    if fact.oversized or "\0" in whole or whole.encode("utf-8", "replace").decode() != whole:
        return False
    # Its headings are in its vector.
    return not (holds_secret(fact, marks) or secrets_in(fact.statement, marks))


def is_among(keys: Keys, known: Keys) -> NDArray[np.bool_]:
    """Return, for each key, whether it is one of the `known` ones, which are sorted."""
    if not len(known):
        return np.zeros(len(keys), np.bool_)
    found: NDArray[np.bool_] = known.take(np.searchsorted(known, keys), mode="clip") == keys
    return found
