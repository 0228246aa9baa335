"""The Facts view lists every file that agents are told, and has all that a person does to it."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, timedelta
from functools import partial
from typing import TYPE_CHECKING

from lucid.model import KINDS, Fact, LucidError, StoreSpec, as_day, today
from lucid.storage.passages import is_passage
from lucid.text.visible import counted
from lucid.tui.dialogs.confirmations import offer_move_to_skill, write_with_consent
from lucid.tui.dialogs.picker import Ask, Option, Picker
from lucid.tui.dialogs.reader import Confirm
from lucid.tui.paint import safe_line
from lucid.tui.views.fact_browser import FactBrowser
from lucid.tui.views.fact_list import ORDERS
from lucid.workspace.inventory import ListedFile

if TYPE_CHECKING:
    from lucid.tui.dialogs.editor import Editor
    from lucid.write.writer import Outcome


class FactsView(FactBrowser):
    def _unmark(self, _: "Outcome") -> None:
        self._remark(set())

    def _go_to(self, fact: Fact, outcome: "Outcome") -> None:
        self._unmark(outcome)
        self.reveal(fact.id)

    def _editor(self, entry: Fact | None) -> "Editor":
        from lucid.tui.views.fact_editors import FactEditor, PassageEditor

        if entry and is_passage(entry):
            return PassageEditor(self.live, self._listing.contents, entry)
        stores, near = self.live.settings.stores, self.list.current
        store = near.store if near and near.store in stores else next(iter(stores))
        return FactEditor(self.live, entry, store, self.reveal)

    def do_new(self) -> None:
        if not self.live.settings.stores:
            raise LucidError("the brain has not been read yet")
        self.shell.open(self._editor(None))

    def do_edit(self) -> None:
        from lucid.services.passages import has_history

        row = self.row
        if isinstance(row, ListedFile):
            self.do_unfold()
        elif has_history(self._listing.contents, row):
            self.shell.open(self._editor(row))
        else:
            self.do_edit_outside()

    def do_edit_outside(self) -> None:
        """Give $EDITOR the text, or the file itself where the cursor is on no text of the brain."""
        from lucid.services.passages import has_history
        from lucid.storage.editor import edit_fact_text, open_in_editor

        row, contents = self.row, self._listing.contents
        spec = self.live.settings.stores.get(row.store)
        if isinstance(row, ListedFile):
            if spec and spec.private:
                raise LucidError("this file is encrypted: → opens it, and e edits a fact")
            self.shell.hand_over(partial(open_in_editor, row.path))
        elif has_history(contents, row):
            text = self.shell.hand_over(partial(edit_fact_text, row, spec))
            self._editor(row).save_from_outside(text)
        else:
            location = contents.locate(row)
            self.shell.hand_over(partial(open_in_editor, location.path, location.line))
        self._poll()

    def do_split(self) -> None:
        from lucid.tui.views.fact_editors import SplitEditor

        self.shell.open(SplitEditor(self.live, self.fact))

    def do_merge(self) -> None:
        from lucid.tui.views.fact_editors import MergeEditor

        facts = self._chosen
        if len(facts) < 2:
            raise LucidError("mark two facts or more with space, and then press &")
        self.shell.open(MergeEditor(self.live, facts, partial(self._go_to, facts[0])))

    def do_to_skill(self) -> None:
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
        from lucid.services.passages import edit_passage

        row = self._passage
        if row is None:
            removing = partial(self.brain.edits.remove, self._chosen)
        else:
            removing = partial(edit_passage, self.brain.writer, self._listing.contents, row, "")
        write_with_consent(self.live, removing, self._unmark)

    def do_copy(self) -> None:
        if passage := self._passage:
            self.shell.copy(passage.text, "the passage")
            return
        facts = self._chosen
        self.shell.copy("\n\n".join(fact.text for fact in facts), counted(len(facts), "fact"))

    @property
    def _passage(self) -> Fact | None:
        """Return the passage under the cursor, unless facts are marked."""
        row = self.row
        return row if isinstance(row, Fact) and is_passage(row) and not self._marked else None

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

        facts, uses = self._chosen, Counter(fact.topic for fact in self.live.snapshot.facts)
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
            Option(spec.label, partial(self._move, facts, name), _store_note(spec, sizes[name]))
            for name, spec in self.live.settings.stores.items()
            if any(fact.store != name for fact in facts)
        ]
        self.shell.open(Picker(f"Move {_these(facts)} to", options))

    def do_scope(self) -> None:
        from lucid.tui.dialogs.scopes import offer_scopes

        facts = self._chosen
        title = f"Move {_these(facts)} to the scope"
        offer_scopes(self.live, facts, title, partial(self._go_to, facts[0]))

    def do_archive(self) -> None:
        facts = self._chosen
        self._move(facts, "MEMORY" if all(f.store == "ARCHIVE" for f in facts) else "ARCHIVE")

    def _move(self, facts: list[Fact], store: str) -> None:
        """Move the facts. The cursor stays behind, on the next fact, as after a deletion."""

        from lucid.write.exposure import new_readers

        def moved(outcome: "Outcome") -> None:
            self._unmark(outcome)
            self.list.top = top
            self.list.go_to(cursor)

        cursor, top = self.list.cursor, self.list.top
        moving = partial(self.brain.edits.move, facts, store)
        # The writer itself asks about a private fact, so that is not asked here as well.
        sources = {fact.store for fact in facts}
        readers = {name for fact in facts for name in new_readers(fact, store, self.live.settings)}
        if readers and sources <= self.live.snapshot.plain_stores:
            label = self.live.settings.stores[store].label
            warning = f"In {label}, {', '.join(sorted(readers))} would get {_these(facts)} too."
            agreed = partial(write_with_consent, self.live, lambda _: moving(True), moved)
            self.shell.open(
                Confirm("It would have more readers", [safe_line(warning)], "move", agreed)
            )
        else:
            write_with_consent(self.live, moving, moved)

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
        # A step down ends right after the fact that it passes, and not under the next heading.
        passed = others[at - 1] if step == 1 and at <= len(others) else None
        self.live.write(partial(self.brain.edits.place, facts, before, beside=passed))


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
    if spec.found:
        how = f"{spec.scope}, {spec.when}"
    return f"{how}, {spec.limit - size:,} characters free" if spec.limit else how
