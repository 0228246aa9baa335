"""A pack: a store's facts and the index of their words, in one file that is mapped into memory."""

import json
import mmap
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lucid.model import Fact, Store
from lucid.search.query import searched_text
from lucid.search.terms import plain, term
from lucid.search.word_index import IndexedTexts, Lexicon, Numbers, Postings
from lucid.shared_index.rows import Keys, keys_of
from lucid.storage.metadata import fields_of, from_json
from lucid.text.words import words

# All that access rules and filters read of a fact, but its length.
_LABELS = ("kind", "topic", "created", "updated", "source", "expires", "pinned")
_ALIGNMENT = 8
_RARE_SHARE = 20  # looking at one fact in so many takes as long as a scan of them all


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def _lines(texts: Sequence[str]) -> tuple[NDArray[np.uint8], Numbers]:
    """Return the texts as one run of bytes, and where each starts and the last one ends."""
    encoded = [_encoded(f"{text}\n") for text in texts]
    return np.frombuffer(b"".join(encoded), np.uint8), np.cumsum([0, *map(len, encoded)])


def packed(store: Store, about: object, marks: Mapping[str, str], lines_above: int = 0) -> bytes:
    """Return a line of JSON, with `about` and the place of each array, and then the arrays.

    There are no arrays for a store that cannot be packed.
    """
    from lucid.storage.passages import fact_positions
    from lucid.text.credentials import holds_secret

    facts = store.facts
    # Such facts need rules that look at their text, and a credential is never copied.
    if store.problem or any(fact.oversized or holds_secret(fact, marks) for fact in facts):
        return json.dumps({"about": about, "arrays": {}}).encode() + b"\n"
    searched, positions = list(map(searched_text, facts)), fact_positions(store)
    texts, labels_of = IndexedTexts(searched, Lexicon()), attrgetter(*_LABELS)
    groups: dict[tuple[object, ...], int] = {}
    arrays = texts.postings._asdict()
    arrays["terms"], _ = _lines(texts.postings.terms)
    arrays["vocabulary"], _ = _lines(texts.vocabulary)
    arrays["ids"], _ = _lines(["", *(fact.id for fact in facts)])
    arrays["plain"], arrays["plain_starts"] = _lines(list(map(plain, searched)))
    arrays["records"], arrays["record_starts"] = _lines(
        [
            json.dumps([f.id, f.text, fields_of(f), lines_above + positions[f.id].line])
            for f in facts
        ]
    )
    arrays["groups"] = np.array([groups.setdefault(labels_of(f), len(groups)) for f in facts], int)
    arrays["labels"], _ = _lines([json.dumps(list(groups))])
    arrays["keys"] = keys_of(facts)
    places, body = {}, bytearray()
    for name, array in arrays.items():
        places[name] = (array.dtype.str, len(array), len(body))
        body += array.tobytes() + bytes(-array.nbytes % _ALIGNMENT)
    header = json.dumps({"about": about, "arrays": places}).encode()
    return header + b" " * ((-len(header) - 1) % _ALIGNMENT) + b"\n" + body


class Pack:
    """One store's facts, their labels, their keys and the index of their words."""

    def __init__(self, store: str, path: Path) -> None:
        """Open the file. Raise OSError or ValueError if it is missing or cut short."""
        with path.open("rb") as file:
            header = json.loads(file.readline())
            start = file.tell()
            self._data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self.store, self.about = store, header["about"]
        self._starts = {name: start + at for name, (_, _, at) in header["arrays"].items()}
        self.arrays: dict[str, NDArray[Any]] = {
            name: np.frombuffer(self._data, kind, count, self._starts[name])
            for name, (kind, count, _) in header["arrays"].items()
        }
        self.lines: dict[str, int] = {}  # of the facts that have been read, by id

    @property
    def keys(self) -> Keys:
        return self.arrays["keys"]

    def strings(self, name: str) -> list[str]:
        return self.arrays[name].tobytes().decode("utf-8", "surrogatepass").split("\n")[:-1]

    def places(self, name: str, text: str) -> list[int]:
        """Return each place at which the text stands in a run of bytes."""
        first, wanted, found = self._starts[name], _encoded(text), []
        at, end = first - 1, first + len(self.arrays[name])
        while (at := self._data.find(wanted, at + 1, end)) >= 0:
            found.append(at - first)
        return found

    def has(self, fact_id: str) -> bool:
        return bool(self.places("ids", f"\n{fact_id}\n"))

    def fact(self, number: int) -> Fact:
        start, end = self.arrays["record_starts"][number : number + 2]
        fact_id, text, fields, line = json.loads(self.arrays["records"][start:end].tobytes())
        self.lines[fact_id] = line
        return Fact(fact_id, self.store, text, **from_json(fields))

    @cached_property
    def labels(self) -> list[Fact]:
        """Return a fact with no text for each group of facts whose labels and dates are alike."""
        groups = json.loads(self.arrays["labels"].tobytes())
        return [Fact("", self.store, "", **dict(zip(_LABELS, g, strict=True))) for g in groups]


class PackedTexts(IndexedTexts):
    """The facts of a pack that one reader may find, numbered as if there were no others."""

    def __init__(self, pack: Pack, may_read: Callable[[Fact], bool]) -> None:
        self.pack, arrays = pack, pack.arrays
        numbers = {name: arrays[name] for name in Postings._fields if name != "terms"}
        self.postings = Postings(pack.strings("terms"), **numbers)
        self._is_kept = np.array(list(map(may_read, pack.labels)), np.bool_)[arrays["groups"]]
        self.kept = np.flatnonzero(self._is_kept)
        self._numbers = np.cumsum(self._is_kept) - 1

    @property
    def lengths(self) -> Numbers:
        return self.postings.lengths[self.kept]

    def labels(self) -> list[Fact]:
        """Return, for each fact, one that has the same labels and dates."""
        return list(
            map(self.pack.labels.__getitem__, self.pack.arrays["groups"][self.kept].tolist())
        )

    def holders(self, name: str) -> tuple[Numbers, Numbers]:
        holders, counts = super().holders(name)
        if len(self.kept) == len(self._is_kept):
            return holders, counts
        is_kept = self._is_kept[holders]
        return self._numbers[holders[is_kept]], counts[is_kept]

    def containing(self, phrase: str) -> Iterator[tuple[int, str]]:
        wanted, starts = _encoded(phrase), self.pack.arrays["plain_starts"]
        numbers = self._candidates(phrase)
        numbers = numbers[self._is_kept[numbers]]
        spans = (self._numbers[numbers], starts[numbers], starts[numbers + 1] - 1)
        data = self.pack.arrays["plain"].data
        for index, start, end in zip(*(column.tolist() for column in spans), strict=True):
            if wanted in (text := bytes(data[start:end])):
                yield index, text.decode("utf-8", "surrogatepass")

    def _candidates(self, phrase: str) -> Numbers:
        """Return the facts in which the phrase may stand, by their numbers in the pack."""
        # The first and last words may be parts of longer ones, but those between are whole.
        inner = " ".join(word for word in phrase.split()[1:-1] if word.isascii() and word.isalpha())
        holders = [IndexedTexts.holders(self, term(word))[0] for word in words(inner)]
        if holders and len(rarest := min(holders, key=len)) < len(self._is_kept) // _RARE_SHARE:
            return rarest
        places = self.pack.places("plain", phrase)
        return np.unique(self.pack.arrays["plain_starts"].searchsorted(places, "right") - 1)

    @cached_property
    def vocabulary(self) -> list[str]:
        return self.pack.strings("vocabulary")
