"""What a store format must do. The defaults suit a store that is one file."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

from lucid.model import Change, Fact, Reshape, Store, StoreSpec
from lucid.storage.folder import Source
from lucid.storage.formats.line_merge import merged_files

Files = Mapping[str, bytes]
NOTE_SEPARATOR = "\n\0\n"  # between the parts of the form of a fact that is a whole file


class Entry(NamedTuple):
    """A fact as its file gives it."""

    text: str
    form: str = ""  # becomes Fact.form, and comes back to `render` even after an edit
    fields: Mapping[str, Any] = {}  # fields of Fact that the file itself holds, such as a topic


class Position(NamedTuple):
    """Where a text starts."""

    path: str  # a key of the store's files
    line: int  # from 1


class Excerpt(NamedTuple):
    """Whole lines of a file that belong to no fact, such as a code block."""

    position: Position
    kind: str  # one of PASSAGE_KINDS
    text: str
    topic: str = ""
    context: tuple[str, ...] = ()


_NO_CONTEXT: dict[str, Any] = {"context": (), "lead_in": "", "role": "", "comments": ()}
# What a file says of these stands only until Lucid has seen the text change.
STAMPS = ("created", "updated", "session")
_NARROWER_KINDS = {"lesson": "preference", "episode": "project"}


def overriding(fields: Mapping[str, Any], kind: str | None) -> Mapping[str, Any]:
    """Return the fields of a fact that its entry decides.

    Those include its context, which a fact never brings along from another place. They leave out
    its dates and session, and its kind where the metadata's `kind` says the same more exactly.
    """
    fields = _NO_CONTEXT | {name: value for name, value in fields.items() if name not in STAMPS}
    if "kind" in fields and (
        kind == "constraint" or _NARROWER_KINDS.get(kind or "") == fields["kind"]
    ):
        return {name: value for name, value in fields.items() if name != "kind"}
    return fields


def _meaning(entry: Entry) -> tuple[str, ...]:
    return entry.text, *(entry.fields.get(name, "") for name in ("kind", "topic", "lead_in"))


def unmoved(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    """Return the old and new positions of the items that stay in order."""
    from rapidfuzz.distance import Indel

    runs = Indel.editops(old, new).as_matching_blocks()
    return [(run.a + step, run.b + step) for run in runs for step in range(run.size)]


def is_lossless(repair: Change) -> bool:
    """Return whether a repair leaves every fact as it is, and every word in its file."""
    for operation in repair:
        if not isinstance(operation, Reshape):
            return False
        for path, data in operation.before.items():
            result = operation.after.get(path, b"")
            if data != result and _words_in(data) - _words_in(result):
                return False
    return True


def _words_in(data: bytes) -> Counter[str]:
    return Counter(re.findall(r"\w+", data.decode(errors="replace")))


class SealedError(Exception):
    """The store cannot be decrypted here. `entries` stand in for its facts."""

    def __init__(self, reason: str, entries: list[Entry]) -> None:
        super().__init__(reason)
        self.entries = entries


class Format(ABC):
    """Parses the files of a store into entries, and renders facts back into them."""

    holds_metadata = False  # if so, each entry's fields are whole, its id included
    holds_prose = False  # if so, its files may have text that belongs to no fact
    has_headings = False  # if so, a fact's topic is the heading that it stands under

    def paths(self, spec: StoreSpec, source: Source) -> list[str]:
        """Return the files that may hold the store."""
        return [spec.path]

    def main_path(self, spec: StoreSpec) -> str:
        """Return the file that stands for the store: the one that an agent loads at its start."""
        return spec.path

    def patterns(self, spec: StoreSpec) -> list[str]:
        """Return globs that match every path that the store could have."""
        return [spec.path]

    def locks(self, spec: StoreSpec) -> list[str]:
        """Return the lock files that the store's other writers respect."""
        return []

    @abstractmethod
    def parse(self, spec: StoreSpec, files: Files) -> list[Entry]:
        """Return the entries in priority order. Raise LucidError if the files cannot be read."""

    @abstractmethod
    def render(self, spec: StoreSpec, files: Files, facts: Sequence[Fact]) -> Files:
        """Return `files`, changed only as needed to hold `facts`. One left out is deleted."""

    def cut(self, store: Store, facts: slice) -> tuple[bytes, bytes, bytes] | None:
        """Return the bytes of a one-file store before, of and after a stretch of its facts.

        The middle must parse and render as a file of its own. Return None if it would not.
        """
        return None

    def positions(self, spec: StoreSpec, files: Files) -> list[Position]:
        """Return where each entry starts, in their order. By default each has one line."""
        lines = enumerate(files.get(spec.path, b"").splitlines(), 1)
        return [Position(spec.path, number) for number, line in lines if line.strip()]

    def excerpts(self, spec: StoreSpec, files: Files) -> list[Excerpt]:
        """Return the text of the files that belongs to no entry, in file order."""
        return []

    def reshaped(self, spec: StoreSpec, files: Files, before: Files, after: Files) -> Files:
        """Return `files` with the edits from `before` to `after`, if those still fit."""
        if files == before:
            return after
        if not self.holds_prose or (merged := merged_files(before, files, after)) is None:
            return files
        # Lines that merge cleanly can still fuse two facts, or take a heading from over one.
        was, now, wanted, got = (
            Counter(map(_meaning, self.parse(spec, side)))
            for side in (before, files, after, merged)
        )
        return merged if got + was == now + wanted else files

    def refusal(self, text: str) -> str | None:
        """Return why this format cannot hold the text as one fact."""
        return None

    def file_refusal(self, spec: StoreSpec, path: str) -> str | None:
        """Return why the brain cannot have a file of its own at `path`, beside this store."""
        return None

    def follow_ups(self, before: Store, after: Store) -> Change:
        """Return the edits that keep facts in step with a change, such as links between them.

        Raise LucidError if the change would alter what other facts say.
        """
        from lucid.storage.formats.moves import arrivals

        return arrivals(before, after)

    def title(self, fact: Fact) -> str:
        """Return the title of a fact that is a whole file, and "" for any other."""
        return ""

    def file_name(self, fact: Fact) -> str:
        """Return the name of the file of a fact that is a whole file, and "" for any other."""
        return ""

    def summary(self, fact: Fact) -> str:
        """Return what the files say about a fact besides its text, which goes when it does."""
        return ""

    def size(self, texts: Sequence[str]) -> int:
        """Return what counts against the store's limit."""
        return sum(map(len, texts))

    def repairs(self, store: Store) -> Iterator[tuple[str, Change]]:
        """Return each oddity of the store's files, with the change that mends it, if any does."""
        return iter(())


FORMATS = ("delimited", "age", "markdown", "claude")


@cache
def _named(name: str) -> Format:
    found: Format = import_module(f"lucid.storage.formats.{name}").FORMAT
    return found


def format_of(spec: StoreSpec) -> Format:
    return _named(spec.format)


def holds_notes(spec: StoreSpec) -> bool:
    """Return whether the store is a folder of notes with an index."""
    return format_of(spec).main_path(spec) != spec.path


def size_of(store: Store) -> int:
    """Return the characters that count against the store's limit."""
    return format_of(store.spec).size([fact.text for fact in store.facts])
