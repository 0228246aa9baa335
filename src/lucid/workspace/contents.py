"""Reads all the text that agents are told, by file: the facts, and the passages around them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path

from lucid.model import MAX_SKILL_BYTES, Fact, LucidError, Snapshot
from lucid.storage.checkouts import real_path
from lucid.storage.folder import signature
from lucid.storage.formats.base import Position, format_of
from lucid.storage.lookup import by_prefix, find_fact
from lucid.storage.passages import (
    PARAGRAPH,
    owner_id,
    paragraphs_of,
    passages_in,
    passages_of,
)
from lucid.storage.toml import unknown
from lucid.workspace.inventory import ListedFile, all_files
from lucid.workspace.loader import Workspace
from lucid.workspace.locations import Location, Locator

_PROSE_ENDINGS = (".md", ".mdc", ".markdown")


class Contents(Locator):
    """The entries of a brain's files, for a person. No harness is served from here.

    An entry is a fact or a passage. A file that is no store, such as a persona or a daily note,
    has only passages, whose `store` is its name. Each file is parsed when it is first asked for.
    """

    def __init__(
        self, workspace: Workspace, snapshot: Snapshot, files: Sequence[ListedFile] | None = None
    ) -> None:
        """With `files`, list only those, and ask no adapter."""
        super().__init__(workspace, snapshot)
        self._given = files
        self._entries: dict[str, Sequence[Fact]] = {}
        self._paragraphs: dict[str, dict[Fact, int]] = {}

    @cached_property
    def files(self) -> Sequence[ListedFile]:
        """Return every file, skills included."""
        if self._given is not None:
            return self._given
        return all_files(self._workspace, self.snapshot, self._workspace.settings)

    @cached_property
    def documents(self) -> dict[str, ListedFile]:
        """Return the files that have entries, which are all but the skills, by their keys."""
        workspace, files = self._workspace, self._given
        if files is None:
            files = all_files(workspace, self.snapshot, workspace.settings, with_skills=False)
        return {file.key: file for file in files if file.kind != "skill"}

    def file_named(self, name: str) -> ListedFile:
        """Return the file with this name, or of the store with this name in any case."""
        for file in self.documents.values():
            spec = self._workspace.settings.stores.get(file.store)
            names = (file.name, file.label, file.key, spec.label if spec else file.key)
            if name.casefold() in map(str.casefold, names):
                return file
        raise unknown("store", name, list(self.documents))

    def entries(self, file: ListedFile) -> Sequence[Fact]:
        """Return a file's facts and passages, in the order in which they are written."""
        if file.key not in self._entries:
            entries = self._store_entries(file) if file.store else tuple(_passages_at(file))
            self._entries[file.key] = entries
        return self._entries[file.key]

    def _store_entries(self, file: ListedFile) -> Sequence[Fact]:
        store = self.snapshot.stores[file.store]
        passages = passages_of(store)
        if store.problem or not passages:
            return () if store.problem else store.facts
        if not self.has_headings(file.key):  # each fact has a file of its own
            return (*passages, *store.facts)
        lines = {passage.id: position.line for passage, position in passages.items()}
        lines |= {fact.id: self.locate(fact).line or 0 for fact in store.facts}
        return sorted((*store.facts, *passages), key=lambda entry: lines[entry.id])

    def searchable(self, entries: Sequence[Fact]) -> Sequence[Fact]:
        """Return one file's entries, each topic file with its title and summary as its context."""
        if not (entries and self.has_titles(entries[0].store)):
            return entries
        return [replace(e, context=(*e.context, self.title(e), self.summary(e))) for e in entries]

    def has_headings(self, key: str) -> bool:
        """Return whether the topics of a file's entries are the headings that they stand under."""
        store = self.snapshot.stores.get(key)
        return store is None or format_of(store.spec).has_headings

    def has_titles(self, key: str) -> bool:
        """Return whether the key is that of a store whose facts are whole files."""
        store = self.snapshot.stores.get(key)
        return bool(store and store.facts and self.title(store.facts[0]))

    def summary(self, entry: Fact) -> str:
        """Return what the files say about a fact besides its text, such as its description."""
        store = self.snapshot.stores.get(entry.store)
        return format_of(store.spec).summary(entry) if store and entry.form else ""

    def title(self, entry: Fact) -> str:
        """Return the title of a fact that is a whole file, and "" for any other entry."""
        store = self.snapshot.stores.get(entry.store)
        return format_of(store.spec).title(entry) if store and entry.form else ""

    def paragraphs(self, entry: Fact) -> dict[Fact, int]:
        """Return the paragraphs of a fact that is a whole file, if it has several."""
        if entry.id not in self._paragraphs:
            found = paragraphs_of(entry) if "\n" in entry.text and self.title(entry) else {}
            self._paragraphs[entry.id] = found if len(found) > 1 else {}
        return self._paragraphs[entry.id]

    def find(self, entry_id: str) -> Fact:
        """Return the fact, passage or paragraph whose id this is or starts with."""
        try:
            return find_fact(self.snapshot, entry_id)
        except LucidError:
            start, dot, number = entry_id.rpartition(".")
            with suppress(LucidError, KeyError):
                if dot:
                    fact = find_fact(self.snapshot, start)
                    return {part.id: part for part in self.paragraphs(fact)}[f"{fact.id}.{number}"]
                entries = (e for file in self.documents.values() for e in self.entries(file))
                return by_prefix(entry_id, {entry.id: entry for entry in entries}, "fact")
            raise

    def locate(self, entry: Fact) -> Location:
        if entry.kind == PARAGRAPH:
            owner = self.snapshot.by_id[owner_id(entry)]
            start = super().locate(owner)
            return start._replace(line=(start.line or 1) + self.paragraphs(owner)[entry] - 1)
        if entry.store in self.snapshot.stores or entry.store not in self.documents:
            return super().locate(entry)
        file = self.documents[entry.store]
        position = _passages_at(file).get(entry)
        return Location(file.name, position.line if position else None, file.scope, file.path)


def _passages_at(file: ListedFile) -> dict[Fact, Position]:
    """Return the passages of a file that is no store; none if it is too large or unreadable."""
    if real_path(file.path).suffix.lower() not in _PROSE_ENDINGS:  # a link may lead to a key
        return {}
    with suppress(OSError, LucidError):
        status = file.path.stat()
        if file.path.is_file() and status.st_size <= MAX_SKILL_BYTES:
            return _read_passages(file.name, file.path, signature(status))
    return {}


@lru_cache(maxsize=4096)
def _read_passages(name: str, path: Path, version: str) -> dict[Fact, Position]:
    return passages_in(name, path.read_bytes())
