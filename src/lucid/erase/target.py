"""Describes what an erasure removes, and gives each kind of content without it."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any

from lucid.model import (
    Blob,
    Change,
    Fact,
    FactEdit,
    FileEdit,
    LucidError,
    Operation,
    Reshape,
    Snapshot,
    Store,
    digest,
)
from lucid.storage.folder import SETTINGS_FILE, VERSION_FILE, WAITING_FOLDER
from lucid.storage.formats.base import format_of
from lucid.storage.metadata import MARKS_FILE, METADATA_FOLDER
from lucid.storage.toml import read_toml
from lucid.text.words import LETTER, UNSPACED

MARKER = "[erased]"
# In words. "Vegetarian" turns up in facts that have nothing to do with that one. A little longer,
# a text is a quotation where a clause ends with it, but not where the sentence goes on.
_SHORTEST_CLAUSE = 4
_SHORTEST_ANYWHERE = 6
_LONG_IN_CHARS = 20
_FEW_WORDINGS = 10  # To look for each of these is quicker than to split a text into words.
WORD = re.compile(rf"[{UNSPACED}]{{1,2}}|{LETTER}+")
_CLAUSE_END = r"(?=[ \t]*(?:[\r\n]|\Z|[^\w\s]))"


class _Cut:
    """One text that a `Cutter` looks for, and what must follow it."""

    def __init__(self, text: str, end: str) -> None:
        self._text, self._end = text.strip(), end
        self.words = sorted(text.split(), key=len, reverse=True)
        # White space stands on both sides of this one, wherever the text is found.
        inner_words = (word for word in text.split()[1:-1] if MARKER not in word)
        self.inner_word = max(inner_words, key=len, default="")

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """Return the pattern. It is slow to compile, and most texts never need theirs."""
        pattern = r"\s+".join(map(re.escape, self._text.split()))
        if re.match(LETTER, self._text[0]):
            pattern = rf"(?<!{LETTER}){pattern}"
        if re.match(LETTER, self._text[-1]):
            pattern += rf"(?!{LETTER}|[.:]\d)"  # "port 80" is not in "8080", nor "v1" in "v1.2".
        if self._text[-1].isalnum():
            pattern += self._end
        # A marker is matched too, so that no part of one is ever cut.
        return re.compile(f"{pattern}|{re.escape(MARKER)}")


class Cutter:
    """Puts the marker in the place of texts. White space may differ, but no word is split."""

    def __init__(self, anywhere: Iterable[str], ending_a_clause: Iterable[str] = ()) -> None:
        ends = dict.fromkeys(ending_a_clause, _CLAUSE_END) | dict.fromkeys(anywhere, "")
        longest_first = sorted(filter(str.split, ends), key=lambda text: (-len(text), text))
        self._cuts = [_Cut(text, ends[text]) for text in longest_first]
        self._by_inner_word: dict[str, list[int]] = {}
        for position, cut in enumerate(self._cuts):
            self._by_inner_word.setdefault(cut.inner_word, []).append(position)

    def __call__(self, text: str) -> str:
        for cut in self._cuts if len(self._cuts) <= _FEW_WORDINGS else self._likely_cuts(text):
            if cut.words[0] in text and all(map(text.__contains__, cut.words)):
                text = cut.pattern.sub(MARKER, text)
        return text

    def _likely_cuts(self, text: str) -> list[_Cut]:
        """Return those that may be in the text. A fact may have had hundreds of wordings."""
        shared = self._by_inner_word.keys() & ["", *text.split()]
        positions = sorted(at for word in shared for at in self._by_inner_word[word])
        return [self._cuts[at] for at in positions]


def quotation_cutter(texts: Collection[str], phrases: Iterable[str], short: bool = False) -> Cutter:
    """Return a cutter for the quotations of `texts`, and for every occurrence of `phrases`.

    With `short`, a text of any length counts as a quotation where a clause ends with it.
    """
    long = (text for text in texts if len(WORD.findall(text)) >= _SHORTEST_ANYWHERE)
    return Cutter((*long, *phrases), texts if short else filter(_is_distinctive, texts))


def _is_distinctive(text: str) -> bool:
    """Return whether a clause that ends with the text is unlikely to do so by chance."""
    length = len(WORD.findall(text))
    is_specific = len(text) >= _LONG_IN_CHARS or re.search(r"\d{4}", text) is not None
    return length >= _SHORTEST_CLAUSE or (length > 1 and is_specific)


NAME = re.compile(r"(?<![0-9a-f])[0-9a-f]{12}(?![0-9a-f])")  # an id, or a text's digest


@dataclass(frozen=True)
class Target:
    """All that one erasure removes: wordings, ids, marks and whole files."""

    texts: frozenset[str]  # every wording
    ids: frozenset[str]
    # Ids and digests that were made from a text that held a wording, each with its successor.
    renamed: Mapping[str, str] = field(default_factory=dict)
    marks: frozenset[str] = frozenset()
    paths: frozenset[str] = frozenset()  # files that go whatever they hold
    phrases: frozenset[str] = frozenset()  # texts that are cut out wherever they stand

    @cached_property
    def names(self) -> frozenset[str]:
        """Return the ids and digests that name the fact without its text."""
        return self.ids | set(map(digest, self.texts))

    @cached_property
    def scrubbed(self) -> Cutter:
        """Return the function that cuts the target's quotations out of a text."""
        return quotation_cutter(self.texts, self.phrases)

    @cached_property
    def message(self) -> Cutter:
        """Return the same for a commit's or a tag's message, where a short text is cut too."""
        return quotation_cutter(self.texts, self.phrases, short=True)

    @cached_property
    def _anywhere(self) -> Cutter:
        return Cutter(self.texts | self.phrases)

    @cached_property
    def _telling_names(self) -> tuple[set[str], set[str]]:
        """Return the ids, digests and marks that change: those that `NAME` finds, and the rest."""
        names = {*self.names, *self.renamed, *self.marks}
        usual = set(filter(NAME.fullmatch, names))
        return usual, names - usual

    def is_named_in(self, text: str) -> bool:
        """Return whether the text has an id, a digest or a mark that the erasure changes."""
        usual, others = self._telling_names
        return not usual.isdisjoint(NAME.findall(text)) or any(map(text.__contains__, others))

    def is_in(self, text: str) -> bool:
        """Return whether the text is a wording, or quotes one."""
        return text.strip() in self.texts or self.scrubbed(text) != text

    def shares_words_with(self, text: str) -> bool:
        """Return whether a wording stands in the text, as a quotation or by chance."""
        return self._anywhere(text) != text

    def is_in_record(self, value: Any) -> bool:
        """Return whether any string of a parsed JSON or TOML value is a wording, or quotes one."""
        return any(map(self.is_in, _strings(value)))

    def scrubbed_bytes(self, data: bytes) -> bytes:
        """Return a file's content without the target's quotations."""
        return _cut_bytes(self.scrubbed, data)

    def unreadable_store(self, data: bytes) -> bytes:
        """Return what is left of a store whose facts cannot be told apart."""
        return _cut_bytes(self.message, data)

    def without_names(self, text: str, instead: str) -> str:
        """Return the text with `instead` for each erased id or digest, and renamed ones renamed."""

        def successor(found: re.Match[str]) -> str:
            return self.renamed.get(found[0], instead if found[0] in self.names else found[0])

        return NAME.sub(successor, text)

    def left_of(self, fact: Fact, store: Store) -> Fact | None:
        """Return what is left of a fact, or None if it goes.

        A private fact goes whole or stays whole, since a machine with no key can follow only that.
        """
        if fact.id in self.ids or (fact.text in self.texts and not store.spec.private):
            return None
        text = fact.text if store.spec.private else self.scrubbed(fact.text)
        if text == fact.text:
            return fact
        own_file = format_of(store.spec).patterns(store.spec) != [store.spec.path]
        return replace(fact, text=text, form="" if own_file else fact.form)  # named for its words

    def _left_live(self, fact: Fact, store: Store) -> Fact | None:
        """Return `left_of`, with the topic that the scrubbed heading or record will give it."""
        left = self.left_of(fact, store)
        if left is None or store.spec.private or not self.is_in(left.topic):
            return left
        return replace(left, topic=self.scrubbed(left.topic))

    def store_files(self, store: Store) -> Mapping[str, bytes]:
        """Return the files of a readable store without the target."""
        spec, files, store_format = store.spec, store.files, format_of(store.spec)
        left = [self.left_of(fact, store) for fact in store.facts]
        if any(now is not was for now, was in zip(left, store.facts, strict=True)):
            files = store_format.render(spec, files, [fact for fact in left if fact])
        if store_format.holds_prose:
            return {path: self.scrubbed_bytes(data) for path, data in files.items()}
        return files

    def file(self, path: str, data: bytes) -> bytes | None:
        """Return what is left of a file that is no readable store, or None if it goes."""
        if path in self.paths:
            return None
        if is_record(path):
            return self._records(data) or None
        if path.startswith(WAITING_FOLDER + "/"):
            return self._proposal(path, data)
        if path == SETTINGS_FILE:
            return self._settings(data)
        if path == VERSION_FILE or b"\0" in data:
            return data
        is_store = path.startswith(("memories/", ".lucid/"))
        return self.unreadable_store(data) if is_store else self.scrubbed_bytes(data)

    def _settings(self, data: bytes) -> bytes:
        """Scrub the comments. A setting stays, as the brain might not open without it."""
        left = self.scrubbed_bytes(data)
        with suppress(LucidError):
            if left != data and read_toml(left, SETTINGS_FILE) == read_toml(data, SETTINGS_FILE):
                return left
        return data

    def change(self, work: Snapshot) -> Change:
        """Return the change that takes the target out of the working folder."""
        change: list[Operation] = []
        for name, store in work.stores.items():
            if not store.unreadable:
                left = (FactEdit(fact, self._left_live(fact, store)) for fact in store.facts)
                change += (edit for edit in left if edit.after is not edit.before)
                files = (
                    self.store_files(store) if format_of(store.spec).holds_prose else store.files
                )
                if files != store.files:
                    change.append(Reshape(name, store.files, files))
        for path, blob in work.files.items():
            data = self.file(path, blob.read())
            if data != blob.read():
                after = None if data is None else Blob.of(data, blob.executable)
                change.append(FileEdit(path, blob, after))
        return tuple(change)

    def _records(self, data: bytes) -> bytes:
        text = data.decode(errors="surrogateescape")
        lines = map(self._left_of_line, text.split("\n"))
        return "\n".join(s for s in lines if s is not None).encode(errors="surrogateescape")

    @cached_property
    def _left_of_line(self) -> Callable[[str], str | None]:
        """Return `_record` with a memory, since most lines stand in many versions of a file."""
        return cache(self._record)

    def _record(self, line: str) -> str | None:
        if not self.is_named_in(line) and not self.is_in(line):
            return line
        with suppress(ValueError):
            match json.loads(line):
                case {"id": str(own), "hash": str(text)} as record:
                    if own in self.ids or text in self.names:
                        return None
                    left = dict(record)
                    if "supersedes" in left:
                        left["supersedes"] = [i for i in left["supersedes"] if i not in self.ids]
                    if isinstance(left.get("topic"), str):
                        left["topic"] = self.scrubbed(left["topic"])
                    if left != record:
                        left = {key: value for key, value in left.items() if value != []}
                        line = json.dumps(left, ensure_ascii=False, separators=(",", ":"))
                    return self.without_names(line, "")
                case [str(key), _] if key not in self.marks:
                    is_about = self.names.intersection(NAME.findall(line))
                    return None if is_about else self.without_names(line, "")
        return None

    def _proposal(self, path: str, data: bytes) -> bytes | None:
        """Return what is left of a stored proposal: its choices that do not quote the target."""
        try:
            record = read_toml(data, path)
        except LucidError:
            return None if self.scrubbed_bytes(data) != data else data
        text = data.decode()
        if self.is_in_record(record):
            import tomli_w

            choices = [c for c in record.pop("choices", []) if not self.is_in_record(c)]
            if self.is_in_record(record) or not any(_brings_something(c) for c in choices):
                return None
            record.pop("suggested", None)
            text = tomli_w.dumps(record | {"choices": choices})
        return self.without_names(text, "erased").encode()


def _cut_bytes(cut: Callable[[str], str], data: bytes) -> bytes:
    return cut(data.decode(errors="surrogateescape")).encode(errors="surrogateescape")


def is_record(path: str) -> bool:
    """Return whether a file holds metadata or marks: ids and digests, and no text."""
    return path == MARKS_FILE or path.startswith(METADATA_FOLDER + "/")


def _brings_something(choice: Any) -> bool:
    return isinstance(choice, dict) and any("after" in step for step in choice.get("change", ()))


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def erased_pieces(text: str, scrubbed: str) -> list[str] | None:
    """Return what was cut out of `text` to give `scrubbed`, or None if it is another text."""
    first, *rest = scrubbed.split(MARKER)
    if not rest or not (text.startswith(first) and text.endswith(rest[-1])):
        return None
    pieces, at, end = [], len(first), len(text) - len(rest[-1])
    for between in rest[:-1]:
        # An earlier marker stands for itself; anything else that was cut is long enough to cut.
        least = len(MARKER) if text.startswith(MARKER, at) else 1
        found = text.find(between, at + least, end)
        if found < 0:
            return None
        pieces.append(text[at:found])
        at = found + len(between)
    if at >= end:
        return None
    return [piece for piece in (*pieces, text[at:end]) if piece != MARKER]
