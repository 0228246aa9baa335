"""The half of the Facts view that only looks: its files, folds, filter, marks and pane."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain

from rich.text import Text

from lucid.model import Fact, FactEdit, LucidError
from lucid.storage.passages import PARAGRAPH, is_passage, owner_id
from lucid.text.visible import counted, with_tilde
from lucid.tui.live import LiveBrain, Update
from lucid.tui.paint import Block, Blocks, advice, notice, safe_line
from lucid.tui.views.fact_list import ORDERS, FactListing, Row, words_of
from lucid.tui.views.fact_pane import entry_blocks, file_blocks
from lucid.tui.views.view import View
from lucid.tui.widgets.rows import Heading
from lucid.tui.widgets.wrapped_rows import Wrapped, WrappedList
from lucid.workspace.inventory import ListedFile, all_files, versions_of

_POLL_SECONDS = 1.0
_AFTER_THE_PAINT = 0.05
_MOST_FACTS_TO_PLACE = 10_000  # finding a line in a larger store would hold up a paint
_FOR_FACTS_ONLY = ("archive", "trace", "mark", "move", "scope", "topic", "kind", "pin", "split")


class FactBrowser(View[Row]):
    title, row_noun = "Facts", "fact"
    list_share, widest_list = 0.6, 130
    follows = (Update.STORES, Update.PROPOSALS, Update.REPO_STATUS)
    placeholder = "Filter by words, or file: scope: topic: kind: source: is:personal is:pinned"

    def __init__(self, live: LiveBrain) -> None:
        super().__init__(live)
        self.list: WrappedList[Row]
        self._found: Sequence[ListedFile] = ()  # what the agents last said that they load
        self._found_for: object = None  # the stores and the commit that they were asked about
        self._versions: dict[str, str] = {}
        self._listing = self._new_listing(ORDERS[0])
        self._folded: dict[str, bool] = {}  # by a file's key or a topic file's id, once chosen
        self._marked: set[str] = set()
        self._shown = 0

    def new_list(self) -> WrappedList[Row]:
        return WrappedList(self._draw_row, self.identify, self.follow)

    def on_mount(self) -> None:
        self.set_interval(_POLL_SECONDS, self._poll)

    def on_resize(self) -> None:
        self.call_after_refresh(self.follow)  # the pane's title follows the width

    def _new_listing(self, order: str) -> FactListing:
        return FactListing(self.brain.workspace, self.live.stores, self._found, order)

    def catch_up(self) -> None:
        if self._listing.stores is not self.live.stores:
            self._listing = self._new_listing(self._listing.order)
            if self._marked:
                self._marked &= self.live.snapshot.by_id.keys()
        self.relist()
        status = self.live.repo_status  # it comes after the first frame, which this must not delay
        if status and self._found_for != (self.live.stores.ticket, status.head):
            if self._found_for is None:
                self.warm_filter()
            self._found_for = (self.live.stores.ticket, status.head)
            self._find_files()

    def _poll(self) -> None:
        """Notice a change to the files that are no stores, which the brain does not watch."""
        if self.display and self._found and versions_of(self._found) != self._versions:
            self._find_files()

    def _find_files(self) -> None:
        stores = self.live.stores

        def find() -> tuple[list[ListedFile], dict[str, str]]:
            files = all_files(self.brain.workspace, stores.snapshot, stores.settings)
            return files, versions_of(files)

        def take(found: tuple[list[ListedFile], dict[str, str]]) -> None:
            files, versions = found
            is_same_text = versions == self._versions
            self._found, self._versions = files, versions
            if is_same_text:  # so that a filter that has been prepared is kept
                self._listing.describe_files(files)
            else:
                self._listing = self._new_listing(self._listing.order)
            self.relist()

        self.shell.jobs.read("files", find, take, delay=_AFTER_THE_PAINT)

    def rows(self) -> Sequence[Row | Heading]:
        rows, self._shown = self._listing.rows(self.wanted, self._folded)
        self.list.sought = words_of(self.wanted) if self.wanted else []
        self._label_list()
        return rows

    def _label_list(self) -> None:
        order = self._listing.order
        if self._marked:
            size = sum(len(fact.text) for fact in self._chosen)
            note = Text(f"{len(self._marked):,} marked, {size:,} chars", "title")
        elif self.wanted:
            note = Text(f"{self._shown:,} of {len(self._listing.entries):,}", "muted")
        else:
            note = Text(f"{len(self.live.snapshot.facts):,}", "muted")
        self.list.label(Text("Facts" if order == ORDERS[0] else f"Facts by {order}"), note)

    def identify(self, row: Row) -> object:
        return row.id if isinstance(row, Fact) else ("file", row.key)

    def _draw_row(self, row: Row, width: int) -> Wrapped:
        if isinstance(row, Fact):
            return self._listing.entry_row(row, row.id in self._marked, self.wanted)
        return Wrapped(Text(), self._listing.file_line(row, True, width), 1)

    def describe(self, row: Row) -> Blocks:
        contents = self._listing.contents
        store = contents.snapshot.stores.get(row.store)
        if not isinstance(row, Fact):
            count = counted(len(store.facts), "fact") if store else ""
            self.pane.label(safe_line(row.path.name), Text(count, "muted"))
            return partial(file_blocks, row, contents)
        file = self._listing.files[row.store]
        is_large = store and len(store.facts) > _MOST_FACTS_TO_PLACE
        place = file.name if is_large else str(contents.locate(row))
        size = Text(f"{len(row.text):,} chars", "muted")
        if len(with_tilde(place)) + size.cell_len + 4 > self.pane.text_width:
            place = place.rpartition("/")[2]
            size = size if len(place) + size.cell_len + 4 <= self.pane.text_width else Text()
        self.pane.label(safe_line(with_tilde(place)), size)
        live = self.live
        blocks = partial(entry_blocks, row, file, contents, live.open_proposals, live.stores)
        return lambda: chain(blocks(), self.live.origins.blocks())

    def edits_of(self, row: Row) -> list[FactEdit]:
        return [FactEdit(None, row)] if isinstance(row, Fact) else []

    def empty(self) -> Iterable[Block]:
        stores = self.live.snapshot.stores.values()
        if self.wanted:
            clear, history = ("escape", "Clear the filter"), ("4", "History: / finds deleted text")
            return advice("No fact matches.", clear, history)
        if not stores:
            return advice("Reading the brain…")
        if problems := [notice(store.problem, "bad") for store in stores if store.problem]:
            return problems
        return advice(
            "No facts yet. Add one, or bring some in with `lucid import`.",
            ("n", "Add the first fact"),
            ("O", "Open an agent's memory, or the demo"),
        )

    def relabel(self, action: str, label: str) -> str:
        row = self.list.current
        is_file = isinstance(row, ListedFile)
        if action == "merge":
            return label if len(self._marked) > 1 else ""
        if action == "unfold":
            is_topic_file = isinstance(row, Fact) and self._listing.contents.title(row)
            return "open" if is_file else "paragraphs" if is_topic_file else ""
        if action == "scope" and not self.brain.workspace.project:
            return ""
        if action == "fold_all":
            return label if len(self._listing.files) > 2 else ""
        if action in ("edit", "delete"):
            return "" if is_file else label
        is_no_fact = is_file or (isinstance(row, Fact) and is_passage(row))
        return "" if is_no_fact and not self._marked and action in _FOR_FACTS_ONLY else label

    def warm_filter(self) -> None:
        self.shell.jobs.read("filter", self._listing.warm, lambda _: None)

    def do_filter(self) -> None:
        super().do_filter()
        self.warm_filter()

    def do_order(self) -> None:
        order = ORDERS[(ORDERS.index(self._listing.order) + 1) % len(ORDERS)]
        self._listing = self._new_listing(order)
        self.relist(from_top=order == "size")

    def do_wrap(self) -> None:
        self.list.wraps = not self.list.wraps
        self.relist()

    def do_fold(self) -> None:
        """Fold the topic file that the cursor is in, if it is open, and else the file."""
        row = self.row
        if self.wanted:
            raise LucidError("a filter shows every match: clear it to fold files")
        if isinstance(row, Fact) and self._folded.get(owner_id(row)) is False:
            self._fold({owner_id(row): True}, owner_id(row))
        elif isinstance(row, Fact):
            self._fold({row.store: True}, ("file", row.store))

    def do_unfold(self) -> None:
        row = self.row
        if isinstance(row, ListedFile):
            self._fold({row.key: False})
        elif self._listing.contents.paragraphs(row) and not self.wanted:
            self._fold({row.id: False})

    def do_fold_all(self) -> None:
        """Fold every file or, if they all are, open them."""
        row = self.row
        key = row.store if isinstance(row, Fact) else row.key
        if self.wanted:
            self.clear_field()
        fold = any(isinstance(each, Fact) for each in self.list.rows)
        first = next(iter(self._listing.contents.entries(self._listing.files[key])), None)
        then = ("file", key) if fold else first and first.id
        self._fold(dict.fromkeys(self._listing.files, fold), then)

    def _fold(self, folded: dict[str, bool], then: object = None) -> None:
        self._folded |= folded
        self.relist()
        self.list.select(then)

    def reveal(self, fact_id: str) -> None:
        """Put the cursor on a fact, past any filter or fold."""
        if self.wanted and self.list.find(fact_id) is None:
            self.clear_field()
        fact = self.live.snapshot.by_id.get(fact_id)
        if fact and self.list.find(fact_id) is None:
            self._fold({fact.store: False})
        self.list.select(fact_id)

    def reveal_line(self, files: Sequence[ListedFile], file: ListedFile, line: int) -> None:
        """Put the cursor on what a file has at a line. `files` are all that the agents list."""
        self._found, self._versions = files, versions_of(files)
        self._listing = self._new_listing(ORDERS[0])
        self.clear_field()
        if file.key in self._listing.files:
            contents = self._listing.contents
            entries = contents.entries(file)
            above = [entry for entry in entries if (contents.locate(entry).line or 0) <= line]
            entry = above[-1] if above else next(iter(entries), None)
            self._fold({file.key: False}, entry and entry.id)

    def do_mark(self) -> None:
        self._remark(self._marked ^ {self.fact.id})
        self.list.step(1)

    def do_mark_all(self) -> None:
        shown = {row.id for row in self.list.rows if isinstance(row, Fact) and not is_passage(row)}
        self._remark(self._marked - shown if shown <= self._marked else self._marked | shown)

    def _remark(self, ids: set[str]) -> None:
        self._marked = ids
        self._label_list()
        self.list.redraw()
        self.shell.keys_changed()

    def do_back(self) -> None:
        if self._marked:
            self._remark(set())
        else:
            super().do_back()

    @property
    def fact(self) -> Fact:
        """Return the fact under the cursor. Raise LucidError on a file or a passage."""
        row = self.row
        if isinstance(row, ListedFile):
            raise LucidError("this is a folded file: → opens it")
        if row.kind == PARAGRAPH:
            raise LucidError("this is one paragraph: e edits it, and ← goes to the whole fact")
        if is_passage(row):
            raise LucidError("this is a passage and no fact: e edits it")
        return row

    @property
    def _chosen(self) -> list[Fact]:
        """Return the marked facts, or else the one under the cursor."""
        if not self._marked:
            return [self.fact]
        return [fact for fact in self.live.snapshot.facts if fact.id in self._marked]
