"""Works out the rows of the Facts list: each file, and its entries under their headings."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import chain, groupby
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

from rich.text import Text

from lucid.model import Fact
from lucid.tui.live import Stores
from lucid.tui.paint import BLANK, matching, safe_line
from lucid.tui.views.fact_rows import BLOCK_KINDS, entry_row, file_line
from lucid.tui.widgets.rows import Heading
from lucid.tui.widgets.wrapped_rows import Wrapped
from lucid.workspace.contents import Contents
from lucid.workspace.inventory import ListedFile, store_files
from lucid.workspace.loader import Workspace

if TYPE_CHECKING:
    from lucid.search.list_filter import FactFilter

Row = Fact | ListedFile  # a file is a row of its own while it is folded

ORDERS = ("priority", "topic", "size")
_MOST_OPEN_FILES = 5  # with more stores than this, the list starts as a table of files
_MOST_MATCHES_BY_PARAGRAPH = 40
_ROWS_KEPT = 500


class _Section(NamedTuple):
    heading: Heading | None
    entries: Sequence[Fact]


class FactListing:
    """One reading of the stores. A file is laid out only once it is open, or the list filtered."""

    def __init__(
        self, workspace: Workspace, stores: Stores, found: Sequence[ListedFile], order: str
    ) -> None:
        """`found` is what the agents last said that they load, which may be a little older."""
        self.stores, self.order = stores, order
        snapshot = stores.snapshot
        own = store_files(workspace, snapshot, stores.settings)
        filled = [f for f in own if snapshot.stores[f.store].facts or _has_text(stores, f)]
        others = [file for file in found if not file.store and file.kind != "skill"]
        self.contents = Contents(workspace, snapshot, [*filled, *others])
        self.files = dict(self.contents.documents)
        self.describe_files(found)
        self._starts_folded = len(filled) > _MOST_OPEN_FILES
        self._sections: dict[str, list[_Section]] = {}
        self._texts: dict[str, set[str]] = {}  # of each file's entries
        # From one key of a filter to the next, most of the rows in sight are the same.
        self._kept_row = lru_cache(_ROWS_KEPT)(entry_row)

    def describe_files(self, found: Sequence[ListedFile]) -> None:
        """Take the agents' word on who loads each of the listed files."""
        self.files |= {file.key: file for file in found if file.key in self.files}

    def file_line(self, file: ListedFile, folded: bool, width: int) -> Text:
        store = self.stores.snapshot.stores.get(file.store)
        return file_line(file, store, self.stores.sizes.get(file.store, 0), folded, width)

    def entry_row(self, entry: Fact, marked: bool, wanted: str) -> Wrapped:
        """Return an entry's row in the list that the filter `wanted` leaves."""
        sought = tuple(words_of(wanted)) if wanted and entry.kind in BLOCK_KINDS else ()
        is_led_in = self.order == ORDERS[0] and not wanted and self._has_lead_in_row(entry)
        return self._kept_row(entry, self.contents, marked, self.order, sought, is_led_in)

    def _has_lead_in_row(self, entry: Fact) -> bool:
        """Return whether the words that introduce the entry are listed as an entry themselves."""
        if not entry.lead_in or entry.comments:
            return False
        if entry.store not in self._texts:
            entries = self.contents.entries(self.files[entry.store])
            self._texts[entry.store] = {each.text for each in entries}
        return entry.lead_in in self._texts[entry.store]

    def _heading(self, file: ListedFile) -> Heading:
        return Heading(BLANK, BLANK, lambda _, __, width: self.file_line(file, False, width))

    def _sections_of(self, file: ListedFile) -> list[_Section]:
        if file.key not in self._sections:
            self._sections[file.key] = self._arranged(file, self.contents.entries(file))
        return self._sections[file.key]

    def _arranged(self, file: ListedFile, entries: Sequence[Fact]) -> list[_Section]:
        if self.order == "size":
            return [_Section(None, sorted(entries, key=lambda entry: -len(entry.text)))]
        if self.order == "topic":
            topics: dict[str, list[Fact]] = {}
            for entry in entries:
                topics.setdefault(entry.topic, []).append(entry)
            named_first = sorted(topics, key=lambda topic: not topic)
            return [_Section(_under(topic or "no topic"), topics[topic]) for topic in named_first]
        if not self.contents.has_headings(file.key):
            return [_Section(None, entries)]
        runs = (list(run) for _, run in groupby(entries, attrgetter("topic")))
        # What stands right under the file's own title has a topic, but no context.
        return [_Section(_under(run[0].topic) if run[0].context else None, run) for run in runs]

    @cached_property
    def entries(self) -> list[Fact]:
        """Return the facts and passages of every file, in the order of the list."""
        sections = (section for file in self.files.values() for section in self._sections_of(file))
        return list(chain.from_iterable(section.entries for section in sections))

    @cached_property
    def _filter(self) -> "FactFilter":
        from lucid.search.list_filter import FactFilter

        sections = (section for file in self.files.values() for section in self._sections_of(file))
        searched = (self.contents.searchable(section.entries) for section in sections)
        return FactFilter(list(chain.from_iterable(searched)))

    def warm(self) -> None:
        """Prepare now, in a worker, what the filter's first key would wait for."""
        _ = self.entries
        self._filter.warm()

    def rows(self, wanted: str, folded: Mapping[str, bool]) -> tuple[list[Row | Heading], int]:
        """Return the rows that pass the filter, and how many entries did."""
        if wanted:
            return self._matching(wanted)
        rows: list[Row | Heading] = []
        for file in self.files.values():
            by_default = self._starts_folded or not (file.store or file.when == "always")
            if folded.get(file.key, by_default) or not self.contents.entries(file):
                rows.append(file)
                continue
            rows.append(self._heading(file))
            for heading, entries in self._sections_of(file):
                rows += [heading] if heading else []
                if not self.contents.has_titles(file.key):
                    rows += entries
                    continue
                for entry in entries:
                    rows.append(entry)
                    rows += () if folded.get(entry.id, True) else self.contents.paragraphs(entry)
        return rows, 0

    def _matching(self, wanted: str) -> tuple[list[Row | Heading], int]:
        from lucid.search.query import split_filters

        query = split_filters(wanted, ("file", "scope"))
        found, entries = self._filter.matching(query.text), self.entries
        by_paragraph = len(found) <= _MOST_MATCHES_BY_PARAGRAPH
        rows: list[Row | Heading] = []
        count = end = 0
        for file in self.files.values():
            above = [self._heading(file)]
            for section in self._sections_of(file):
                start, end = end, end + len(section.entries)
                inside = found[bisect_left(found, start) : bisect_left(found, end)]
                if not inside or not _passes(file, query.filters):
                    continue
                rows += [*above, section.heading] if section.heading else above
                above, count = [], count + len(inside)
                if by_paragraph:
                    rows += (r for at in inside for r in self._with_hits(entries[at], query.text))
                else:
                    rows += map(entries.__getitem__, inside)
        return rows, count

    def _with_hits(self, entry: Fact, query: str) -> list[Fact]:
        """Return the entry and, of a topic file, the paragraphs that hold every word."""
        words = " ".join(words_of(query))
        paragraphs = self.contents.paragraphs(entry) if words else ()
        return [entry, *matching(words, paragraphs, attrgetter("text"))]


def words_of(query: str) -> list[str]:
    """Return the words of a filter, without its `key:value` parts."""
    from lucid.search.query import FIELDS, split_filters

    return split_filters(query, (*FIELDS, "is", "file", "scope")).text.split()


def _has_text(stores: Stores, file: ListedFile) -> bool:
    """Return whether a store with no facts has a line in the list all the same."""
    store = stores.snapshot.stores[file.store]
    return bool(store.problem) or any(data.strip() for data in store.files.values())


def _under(topic: str) -> Heading:
    """Return a topic's heading, which is masked only when it comes into sight."""
    return Heading(BLANK, BLANK, lambda *_: safe_line(f"  {topic}", "accent"))


def _passes(file: ListedFile, filters: Mapping[str, tuple[str, ...]]) -> bool:
    has_name = any(part in file.label.casefold() for part in filters.get("file", ("",)))
    return has_name and file.scope.startswith(filters.get("scope", ("",)))
