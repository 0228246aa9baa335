"""A brain at one moment: its stores, files, marks and skills."""

import hashlib
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from io import BytesIO, TextIOWrapper
from typing import NamedTuple

from lucid.model.common import digest
from lucid.model.facts import Fact
from lucid.model.settings import Scope, StoreSpec


class Store(NamedTuple):
    """A store's facts in priority order, and the bytes that they were read from."""

    spec: StoreSpec
    facts: tuple[Fact, ...] = ()
    files: Mapping[str, bytes] = {}
    problem: str = ""  # why it cannot be read
    sealed: bool = False  # encrypted, and no key here: its facts are opaque, but they still merge

    @property
    def unreadable(self) -> bool:
        """Return whether it is unknown which facts the store holds."""
        return bool(self.problem) and not self.sealed


_LARGE_BYTES = 2**17
# One write names a large store's files many times, and comparing is far quicker than hashing.
_large_blobs: deque[tuple[bytes, str]] = deque(maxlen=4)


def _blob_id(data: bytes) -> str:
    for known, name in tuple(_large_blobs):
        if known == data:
            return name
    name = hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()
    if len(data) >= _LARGE_BYTES:
        _large_blobs.append((data, name))
    return name


@dataclass(frozen=True, slots=True)
class Blob:
    """A file's content, named as git names it, and read only when it is needed."""

    id: str
    read: Callable[[], bytes] = field(compare=False, repr=False)
    executable: bool = False

    @classmethod
    def of(cls, data: bytes, executable: bool = False) -> "Blob":
        return cls(_blob_id(data), lambda: data, executable)

    def text(self) -> str:
        """Return the content for reading only: a byte that is not UTF-8 is replaced."""
        return TextIOWrapper(BytesIO(self.read()), "utf-8-sig", "replace").read()


@dataclass(frozen=True)
class Snapshot:
    """A whole brain at one moment: the working folder, or a revision."""

    stores: Mapping[str, Store]
    files: Mapping[str, Blob] = field(default_factory=dict)  # all else: skills, settings, SOUL.md
    marks: Mapping[str, str] = field(default_factory=dict)  # see the *_mark functions

    @cached_property
    def facts(self) -> tuple[Fact, ...]:
        """Return every readable fact, in file order."""
        return tuple(f for store in self.stores.values() if not store.problem for f in store.facts)

    @property
    def plain_stores(self) -> set[str]:
        """Return the names of the stores that are not encrypted."""
        return {name for name, store in self.stores.items() if not store.spec.private}

    def line_of(self, fact: Fact) -> int | None:
        """Return the first line of a fact whose store has not been parsed. Here all have been."""
        return None

    def has(self, fact_id: str) -> bool:
        return fact_id in self.by_id

    def is_private(self, fact: Fact) -> bool:
        return fact.store in self.stores and self.stores[fact.store].spec.private

    @cached_property
    def by_id(self) -> Mapping[str, Fact]:
        return {fact.id: fact for store in self.stores.values() for fact in store.facts}


def rejection_mark(*parts: str) -> str:
    """Return the mark of a rejected finding. It is built from its texts, and lapses with them."""
    return "rejected:" + ".".join(map(digest, parts))  # part by part, so that erasure finds it


NOT_SECRET = "not-secret:"


def not_secret_mark(value: str) -> str:
    """Return the mark of a value that looks like a credential and is none."""
    return NOT_SECRET + digest(value)


def tombstone_mark(text: str) -> str:
    """Return the mark of a text that a person deleted or corrected. Its value is the date."""
    return "gone:" + digest(text)


def breach_mark(fact_id: str) -> str:
    """Return the mark of a protected fact that another changed. Its value names the old version."""
    return "breach:" + fact_id


def breached_ids(marks: Mapping[str, str]) -> list[str]:
    prefix = breach_mark("")
    return [key.removeprefix(prefix) for key in marks if key.startswith(prefix)]


class Skill(NamedTuple):
    name: str
    category: str  # its folders below skills/, joined by "/"; may be empty
    path: str  # of its SKILL.md, as a key of Snapshot.files
    description: str = ""
    size: int = 0  # characters
    problems: tuple[str, ...] = ()
    archived: bool = False
    outside: bool = False  # a link to somewhere beyond skills/
    tags: tuple[str, ...] = ()
    platforms: tuple[str, ...] = ()
    manual: bool = False  # only a person may start it, so no model is offered it
    scope: Scope = "agent"
    readers: tuple[str, ...] = ()  # the agents that find it in or around a project
    enabled: bool = True  # false if it is disabled in a brain that no agent reads by itself
    location: str = ""  # its real folder, if that is not below the brain's skills/

    @property
    def folder(self) -> str:
        return self.path.rpartition("/")[0]
