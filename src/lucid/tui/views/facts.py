"""The Facts view lists every store in priority order, and has all that a person does to a fact."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from functools import partial
from typing import TYPE_CHECKING

from rich.text import Text

from lucid.model import KINDS, Fact, LucidError, StoreSpec, as_day, today
from lucid.text.visible import counted
from lucid.tui.dialogs.picker import Ask, Option, Picker
from lucid.tui.dialogs.reader import Confirm
from lucid.tui.live import LiveBrain, Update
from lucid.tui.paint import Block, Blocks, advice, notice, safe_line
from lucid.tui.views.fact_rows import ORDERS, FactListing, fact_blocks, fact_row
from lucid.tui.views.view import View
from lucid.tui.widgets.rows import Heading

if TYPE_CHECKING:
    from lucid.tui.views.fact_editors import FactEditor
    from lucid.write.writer import Outcome


class FactsView(View[Fact]):
    title, row_noun = "Facts", "fact"
    list_share, widest_list = 0.55, 130
    follows = (Update.STORES, Update.PROPOSALS)
    placeholder = "Filter by words, or topic: kind: store: source: is:personal is:pinned"

    def __init__(self, live: LiveBrain) -> None:
        super().__init__(live)
        self._listing = FactListing(live.stores, ORDERS[0])
        self._marked: set[str] = set()
        self._shown = 0

    def catch_up(self) -> None:
        if self._listing.stores is not self.live.stores:
            self._listing = FactListing(self.live.stores, self._listing.order)
            if self._marked:
                self._marked &= self.live.snapshot.by_id.keys()
        self.relist()

    def rows(self) -> Sequence[Fact | Heading]:
        rows, self._shown = self._listing.rows(self.wanted)
        self._label_list()
        return rows

    def _label_list(self) -> None:
        total = len(self._listing.facts)
        count = f"{self._shown:,} of {total:,}" if self.wanted else f"{total:,}"
        note, order = Text(count, "muted"), self._listing.order
        if self._marked:
            size = sum(len(fact.text) for fact in self._chosen)
            note = Text(f"{len(self._marked):,} marked, {size:,} chars", "title")
        self.list.label(Text("Facts" if order == ORDERS[0] else f"Facts by {order}"), note)

    def identify(self, row: Fact) -> object:
        return row.id

    def draw(self, row: Fact, width: int) -> Text:
        store = self._listing.stores.snapshot.stores[row.store]
        return fact_row(row, store, row.id in self._marked, self._listing.order, width)

    def describe(self, row: Fact) -> Blocks:
        title = " › ".join(filter(None, (row.store, row.topic)))
        self.pane.label(safe_line(title), Text(f"{len(row.text):,} chars", "muted"))
        store = self._listing.stores.snapshot.stores[row.store]
        return partial(fact_blocks, row, store, self.live.open_proposals)

    def empty(self) -> Iterable[Block]:
        stores = self.live.snapshot.stores.values()
        if self.wanted:
            return self.no_match()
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
        return "" if action == "merge" and len(self._marked) < 2 else label

    def warm_filter(self) -> None:
        listing = self._listing
        self.shell.jobs.read("filter", lambda: listing.filter.warm(), lambda _: None)

    def do_filter(self) -> None:
        super().do_filter()
        self.warm_filter()

    def do_order(self) -> None:
        order = ORDERS[(ORDERS.index(self._listing.order) + 1) % len(ORDERS)]
        self._listing = FactListing(self.live.stores, order)
        self.relist(from_top=order == "size")

    def do_mark(self) -> None:
        self._remark(self._marked ^ {self.row.id})
        self.list.step(1)

    def do_mark_all(self) -> None:
        shown = {row.id for row in self.list.rows if isinstance(row, Fact)}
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
    def _chosen(self) -> list[Fact]:
        """Return the marked facts, or else the one under the cursor."""
        if not self._marked:
            return [self.row]
        return [fact for fact in self.live.snapshot.facts if fact.id in self._marked]

    def _unmark(self, _: "Outcome") -> None:
        self._remark(set())

    def _editor(self, fact: Fact | None) -> "FactEditor":
        from lucid.tui.views.fact_editors import FactEditor

        return FactEditor(self.live, fact, self.list.current, self._reveal)

    def _reveal(self, fact_id: str) -> None:
        if self.wanted and self.list.find(fact_id) is None:
            self.clear_field()
        self.list.select(fact_id)

    def do_new(self) -> None:
        if not self.live.settings.stores:
            raise LucidError("the brain has not been read yet")
        self.shell.open(self._editor(None))

    def do_edit(self) -> None:
        self.shell.open(self._editor(self.row))

    def do_edit_outside(self) -> None:
        from lucid.storage.editor import edit_fact_text

        fact = self.row
        text = self.shell.hand_over(
            partial(edit_fact_text, fact, self.live.settings.stores[fact.store])
        )
        self._editor(fact).save_from_outside(text)

    def do_split(self) -> None:
        from lucid.tui.views.fact_editors import SplitEditor

        self.shell.open(SplitEditor(self.live, self.row))

    def do_merge(self) -> None:
        from lucid.tui.views.fact_editors import MergeEditor

        def merged(outcome: "Outcome") -> None:
            self._unmark(outcome)
            self._reveal(facts[0].id)

        facts = self._chosen
        if len(facts) < 2:
            raise LucidError("mark two facts or more with space, and then press &")
        self.shell.open(MergeEditor(self.live, facts, merged))

    def do_to_skill(self) -> None:
        from lucid.tui.dialogs.confirmations import offer_move_to_skill

        facts, status = self._chosen, self.live.repo_status
        offer = partial(offer_move_to_skill, self.live, facts, self._unmark)
        options = [
            Option(skill.name, partial(offer, skill), skill.description)
            for skill in (status.skills if status else ())
            if not skill.archived
        ]
        if not options:
            raise LucidError("there is no skill yet: n in Skills creates one")
        self.shell.open(Picker(f"Move {_these(facts)} into the skill", options))

    def do_delete(self) -> None:
        from lucid.tui.dialogs.confirmations import write_with_consent

        write_with_consent(self.live, partial(self.brain.edits.remove, self._chosen), self._unmark)

    def do_copy(self) -> None:
        facts = self._chosen
        self.shell.copy("\n\n".join(fact.text for fact in facts), counted(len(facts), "fact"))

    @property
    def fact(self) -> Fact:
        return self.row

    def _set(self, facts: list[Fact], **labels: object) -> None:
        self.live.write(partial(self.brain.edits.label, facts, **labels), self._unmark)

    def do_pin(self) -> None:
        facts = self._chosen
        self._set(facts, pinned=not all(fact.pinned for fact in facts))

    def do_kind(self) -> None:
        facts = self._chosen
        options = [
            Option(kind, partial(self._set, facts, kind=kind), _KIND_NOTES[kind]) for kind in KINDS
        ]
        self.shell.open(Picker(f"Kind of {_these(facts)}", options, facts[0].kind))

    def do_topic(self) -> None:
        def option(topic: str, note: str) -> Option:
            return Option(topic or "(none)", partial(self._set, facts, topic=topic), note)

        facts, uses = self._chosen, Counter(fact.topic for fact in self._listing.facts)
        options = [option(topic, counted(uses[topic], "fact")) for topic in sorted({*uses, ""})]
        new = partial(option, note="a new topic")
        self.shell.open(Picker(f"Topic of {_these(facts)}", options, facts[0].topic, new))

    def do_expiry(self) -> None:
        def answered(day: str) -> None:
            if day.isdecimal() and len(day) <= len("3650"):
                day = str(date.fromisoformat(today()) + timedelta(days=int(day)))
            self._set(facts, expires=day and as_day(day, "an expiry"))

        facts = self._chosen
        how = "The last day it holds, such as 2027-01-31, or a number of days. Empty for never."
        self.shell.open(Ask(f"Expiry of {_these(facts)}", how, answered, facts[0].expires or ""))

    def do_move(self) -> None:
        facts, sizes = self._chosen, self.live.stores.sizes
        options = [
            Option(name, partial(self._move, facts, name), _store_note(spec, sizes[name]))
            for name, spec in self.live.settings.stores.items()
            if any(fact.store != name for fact in facts)
        ]
        self.shell.open(Picker(f"Move {_these(facts)} to", options))

    def do_archive(self) -> None:
        facts = self._chosen
        self._move(facts, "MEMORY" if all(f.store == "ARCHIVE" for f in facts) else "ARCHIVE")

    def _move(self, facts: list[Fact], store: str) -> None:
        """Move the facts. The cursor stays behind, on the next fact, as after a deletion."""

        def moved(outcome: "Outcome") -> None:
            self._unmark(outcome)
            self.list.top = top
            self.list.go_to(cursor)

        from lucid.tui.dialogs.confirmations import write_with_consent
        from lucid.write.exposure import new_readers

        cursor, top = self.list.cursor, self.list.top
        moving = partial(self.brain.edits.move, facts, store)
        write = partial(write_with_consent, self.live, moving, moved)
        # The writer itself asks about a private fact, so that is not asked here as well.
        sources = {fact.store for fact in facts}
        readers = {name for fact in facts for name in new_readers(fact, store, self.live.settings)}
        if readers and sources <= self.live.snapshot.plain_stores:
            warning = f"In {store}, {', '.join(sorted(readers))} would get {_these(facts)} too."
            self.shell.open(
                Confirm("It would have more readers", [safe_line(warning)], "move", write)
            )
        else:
            write()

    def do_promote(self) -> None:
        self._reorder(-1)

    def do_demote(self) -> None:
        self._reorder(1)

    def do_to_top(self) -> None:
        self._reorder(None)

    def _reorder(self, step: int | None) -> None:
        """Move the chosen facts past one neighbour; with no step, to the top."""
        if step and (self.wanted or self._listing.order != ORDERS[0]):
            raise LucidError(
                "a step needs the store whole and in order: clear the filter, or press o"
            )
        facts = self._chosen
        if len({fact.store for fact in facts}) > 1:
            raise LucidError("the marked facts are in different stores")
        ids, store = {fact.id for fact in facts}, self.live.snapshot.stores[facts[0].store].facts
        others = [fact for fact in store if fact.id not in ids]
        at = max(store.index(facts[0]) + step, 0) if step else 0
        before = others[at] if at < len(others) else None
        self.live.write(partial(self.brain.edits.place, facts, before))


_KIND_NOTES = {
    "constraint": "a hard rule: first in the prompt, never cut",
    "identity": "who the user is",
    "preference": "how the user likes things",
    "lesson": "what experience taught",
    "project": "the state of ongoing work",
    "fact": "anything else that is true",
    "episode": "what happened once",
}


def _these(facts: Sequence[Fact]) -> str:
    return counted(len(facts), "fact") if len(facts) > 1 else "this fact"


def _store_note(spec: StoreSpec, size: int) -> str:
    how = "encrypted" if spec.private else "always loaded" if spec.always else "recalled only"
    return f"{how}, {spec.limit - size:,} characters free" if spec.limit else how
