"""Holds the editors that add, edit and split a fact."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from rich.text import Text

from lucid.changes.diff import fact_edits
from lucid.model import Fact, FactEdit, LucidError
from lucid.storage.formats.base import format_of
from lucid.text.clauses import split_fact
from lucid.text.containment import contains
from lucid.text.credentials import masked_text
from lucid.text.visible import counted
from lucid.tui.dialogs.editor import Editor
from lucid.tui.dialogs.picker import Option, Picker
from lucid.tui.diffs import change_blocks
from lucid.tui.live import LiveBrain
from lucid.tui.paint import BLANK, Block, field, meter, notice, safe_line
from lucid.tui.shell import Typed
from lucid.write.validation import ConflictError, SecretError, clean_text
from lucid.write.writer import Outcome

_RELATIONS = {"duplicate": "Repeats", "overlap": "Overlaps", "contradiction": "Contradicts"}


def size_after(live: LiveBrain, store: str, gone: Fact | None, texts: Sequence[str]) -> Block:
    """Return how full the store would be with `texts` in place of `gone`."""
    spec, size = live.settings.stores[store], live.stores.sizes[store]
    kept = [
        fact.text for fact in live.snapshot.stores[store].facts if not gone or fact.id != gone.id
    ]
    after = format_of(spec).size([*kept, *filter(None, texts)])
    over = f"  {after - spec.limit:,} over" if spec.limit and after > spec.limit else ""
    return Text.assemble(
        safe_line(f"{store} ", "bold"),
        meter(after, spec.limit, 12),
        (f"  {after - size:+,}", "muted"),
        (over, "bad"),
    )


class FactEditor(Editor):
    def __init__(
        self, live: LiveBrain, fact: Fact | None, near: Fact | None, reveal: Callable[[str], None]
    ) -> None:
        """With no `fact` it adds one, at first to the store of the fact that it is `near`."""
        self._fact, self._reveal = fact, reveal
        self._store = near.store if near else next(iter(live.settings.stores))
        self._not_a_secret = False
        super().__init__(live, self._title, fact.text if fact else "")
        if fact is None:
            self.keys = (*self.keys, ("tab", "other store"))

    @property
    def _title(self) -> str:
        return f"{'Edit a' if self._fact else 'New'} fact in {self._store}"

    async def respond(self, key: str, event: Typed) -> None:
        if key == "tab" and self._fact is None:
            names = list(self.live.settings.stores)
            self._use(names[(names.index(self._store) + 1) % len(names)])
        await super().respond(key, event)

    def _use(self, store: str) -> None:
        self._store = store
        self.retitle(self._title)

    def measure(self, text: str) -> Sequence[Block]:
        if self._store not in self.live.settings.stores:
            return ()
        return [size_after(self.live, self._store, self._fact, [clean_text(text)])]

    def examine(self, text: str) -> Sequence[Block]:
        from lucid.judge.pairs import related_to

        others = [f for f in self.live.snapshot.facts if not self._fact or f.id != self._fact.id]
        equivalents = self.live.settings.dreaming.equivalents
        blocks: list[Block] = []
        if text := clean_text(text):
            for verdict in related_to(Fact("", self._store, text), others, equivalents)[:3]:
                relation, other = _RELATIONS[verdict.relation], verdict.a
                doubt = "" if contains(other.words, text) else ", perhaps"
                blocks.append(notice(f"{relation} a fact in {other.store}{doubt}:"))
                blocks.append(field("", masked_text(other), 2))
        return blocks

    def store(self, text: str, confirmed: bool) -> Outcome:
        edits, fact = self.live.brain.edits, self._fact
        if fact is None:
            added, outcome = edits.add(text, self._store, self._not_a_secret, confirmed)
            self._saved_id = added.id
            return outcome if outcome.rev else outcome._replace(summary="It is there already")
        if fact.store != self._store:
            moved = edits.move([fact], self._store)
            fact = self._fact = next(e.after for e in fact_edits(moved.change) if e.after)
        self._saved_id = fact.id
        return edits.edit(fact, text, self._not_a_secret, confirmed)

    def saved(self, outcome: Outcome) -> None:
        self._reveal(self._saved_id)

    def refused(self, error: LucidError) -> Sequence[Block]:
        if isinstance(error, SecretError):
            self._ask_about_secret()
        was = self._fact
        if was is None or not isinstance(error, ConflictError):
            return super().refused(error)
        now = self._fact = self.live.snapshot.by_id.get(was.id)
        self._use((now or was).store)
        if now is None:
            return [notice("Someone removed this fact. Save again to add yours.", "bad")]
        warning = notice(
            "Someone changed this fact meanwhile. Save again to replace theirs.", "bad"
        )
        return [warning, *change_blocks((FactEdit(was, now),))]

    def _ask_about_secret(self) -> None:
        def save_in(store: str) -> None:
            self._use(store)
            self.save()

        def vouch() -> None:
            self._not_a_secret = True
            self.save()

        options = [
            Option(f"Save it in {name}", partial(save_in, name), "encrypted")
            for name, spec in self.live.settings.stores.items()
            if spec.private
        ]
        options.append(Option("It is not a secret", vouch, "saved in the clear, and in git"))
        options.append(Option("Go on editing", lambda: None))
        self.shell.open(Picker("This looks like a credential", options, "Go on editing"))


class SplitEditor(Editor):
    enter_saves = takes_consent = False

    def __init__(self, live: LiveBrain, fact: Fact) -> None:
        super().__init__(
            live, "Split: a blank line parts the facts", "\n\n".join(split_fact(fact.text))
        )
        self._fact = fact

    def measure(self, text: str) -> Sequence[Block]:
        parts = _parts(text)
        return [
            size_after(self.live, self._fact.store, self._fact, parts),
            Text(f"{counted(len(parts), 'fact')}. ctrl+s splits.", "muted"),
            BLANK,
            field("was", self._fact.text, 4),
        ]

    def store(self, text: str, confirmed: bool) -> Outcome:
        return self.live.brain.edits.split(self._fact, _parts(text))


def _parts(text: str) -> list[str]:
    return list(filter(None, map(str.strip, re.split(r"\n[ \t]*\n", text))))
