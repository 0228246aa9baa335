"""Holds the editors that add, edit, split and merge facts, each with a meter of its loss."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from rich.text import Text

from lucid.changes.diff import edits_within, fact_edits
from lucid.changes.display import Line, lines_of, under_labels
from lucid.changes.emphasis import at_issue, with_losses
from lucid.changes.merge import merge_edits
from lucid.changes.size import characters_freed, loads_index_only
from lucid.model import Change, Fact, FactEdit, LucidError, Proposal, replacing, today
from lucid.review.choices import chosen_change
from lucid.review.gate import Gate
from lucid.services.passages import edit_passage, with_paragraph
from lucid.storage.formats.base import format_of
from lucid.storage.passages import PARAGRAPH
from lucid.text.clauses import split_fact
from lucid.text.containment import contains
from lucid.text.credentials import masked_text
from lucid.text.secrets import find_secrets
from lucid.text.visible import counted
from lucid.tui.dialogs.editor import Editor
from lucid.tui.dialogs.picker import Option, Picker
from lucid.tui.diffs import change_blocks, diff_blocks, loss_line
from lucid.tui.live import LiveBrain
from lucid.tui.paint import BLANK, Block, field, meter, notice, safe, safe_line
from lucid.tui.shell import Typed
from lucid.workspace.contents import Contents
from lucid.workspace.inventory import loaded_size
from lucid.write.validation import ConflictError, SecretError, clean_text
from lucid.write.writer import Outcome

_RELATIONS = {"duplicate": "Repeats", "overlap": "Overlaps", "contradiction": "Contradicts"}


def _label(live: LiveBrain, store: str) -> str:
    spec = live.settings.stores.get(store)
    return spec.label if spec else store


def _size_after(live: LiveBrain, store: str, change: Change) -> Block:
    """Return how full the store would be after the change."""
    spec, size = live.settings.stores[store], live.stores.sizes[store]
    edits = fact_edits(change)
    gone = {edit.before.id for edit in edits if edit.before}
    kept = [fact.text for fact in live.snapshot.stores[store].facts if fact.id not in gone]
    written = [edit.after.text for edit in edits if edit.after and edit.after.store == store]
    after = format_of(spec).size([*kept, *filter(None, written)])
    around = loaded_size(live.snapshot.stores[store]) - size  # headings, where an agent loads them
    size, after = size + around, after + around
    if loads_index_only(spec):
        after = size - characters_freed(edits_within(change, {store}), live.snapshot)
    over = f"  {after - spec.limit:,} over" if spec.limit and after > spec.limit else ""
    return Text.assemble(
        safe_line(f"{spec.label} ", "bold"),
        meter(after, spec.limit, 12),
        (f"  frees {size - after:,}", "good")
        if after < size
        else (f"  +{after - size:,}", "muted"),
        (over, "bad"),
    )


class MeteredEditor(Editor):
    """Shows, as the person types, what the text would free and what it would lose."""

    has_meter = True
    entries: Sequence[Fact] = ()  # the facts to show beside those that change
    _kept_gate: Gate | None = None
    _gate_ticket = 0

    def change(self, text: str) -> Change:
        """Return what saving the text would do."""
        raise NotImplementedError

    def measure(self, text: str) -> Sequence[Block]:
        change = self.change(text)
        sides = (fact for edit in fact_edits(change) for fact in (edit.after, edit.before) if fact)
        stores = dict.fromkeys(fact.store for fact in sides)
        known = (store for store in stores if store in self.live.settings.stores)
        return [_size_after(self.live, store, change) for store in known]

    def examine(self, text: str) -> Sequence[Block]:
        change, warnings = self.change(text), self.warnings(text)
        edits = fact_edits(change)
        if not text.strip() or all(edit.before in (None, edit.after) for edit in edits):
            return warnings
        loss = self._gate().loss(change, self.entries)
        # The gate reads masked text, so it does not see a credential go.
        secrets = (s for edit in edits if edit.before for s in find_secrets(edit.before.text))
        if any(secret.value not in text for secret in secrets):
            loss = loss._replace(terms=(*loss.terms, "a credential"))
        labelled = under_labels(lines_of(change, self.entries, proposed=True), self.live.snapshot)
        lines = list(at_issue(with_losses(labelled, loss.terms), ()))
        reworded = {line.subject for line in lines if line.sign == "+"}
        old = [line for line in lines if line.subject not in reworded or _is_news(line)]
        return [loss_line(loss), *warnings, BLANK, *diff_blocks(old)]

    def _gate(self) -> Gate:
        """Return one gate for as long as the stores stay the same: it indexes every fact."""
        stores = self.live.stores
        if self._kept_gate is None or self._gate_ticket != stores.ticket:
            self._kept_gate = Gate(stores.snapshot, stores.settings, today())
            self._gate_ticket = stores.ticket
        return self._kept_gate

    def warnings(self, text: str) -> Sequence[Block]:
        """Return what else to say of the text. It runs in a worker."""
        return ()


def _is_news(line: Line) -> bool:
    """Return whether a line of a reworded fact shows more than the editor, which has its new text.

    An old wording from which nothing goes would read as a deletion.
    """
    if line.is_summary or line.sign not in "+-" or any(span.lost for span in line.spans):
        return True
    return line.sign == "-" and any(span.marked for span in line.spans)


class FactEditor(MeteredEditor):
    def __init__(
        self, live: LiveBrain, fact: Fact | None, store: str, reveal: Callable[[str], None]
    ) -> None:
        """With no `fact` it adds one, at first to `store`."""
        self._fact, self._reveal = fact, reveal
        self._store = fact.store if fact else store
        self._not_a_secret = False
        self.live = live
        super().__init__(live, self._title, fact.text if fact else "")
        if fact is None:
            self.keys = (*self.keys, ("tab", "other store"))

    @property
    def _title(self) -> str:
        return f"{'Edit a' if self._fact else 'New'} fact in {_label(self.live, self._store)}"

    async def respond(self, key: str, event: Typed) -> None:
        if key == "tab" and self._fact is None:
            names = list(self.live.settings.stores)
            self._use(names[(names.index(self._store) + 1) % len(names)])
        await super().respond(key, event)

    def _use(self, store: str) -> None:
        self._store = store
        self.retitle(self._title)

    def change(self, text: str) -> Change:
        new = replace(self._fact or Fact("", "", ""), store=self._store, text=clean_text(text))
        return (FactEdit(self._fact, new),)

    def warnings(self, text: str) -> Sequence[Block]:
        from lucid.judge.pairs import related_to

        others = [f for f in self.live.snapshot.facts if not self._fact or f.id != self._fact.id]
        equivalents = self.live.settings.dreaming.equivalents
        blocks: list[Block] = []
        if text := clean_text(text):
            for verdict in related_to(Fact("", self._store, text), others, equivalents)[:3]:
                relation, other = _RELATIONS[verdict.relation], verdict.a
                where = _label(self.live, other.store)
                doubt = "" if contains(other.words, text) else ", perhaps"
                blocks.append(notice(f"{relation} a fact in {where}{doubt}:"))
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


class PassageEditor(MeteredEditor):
    """Edits a passage, or one paragraph of a topic file, and leaves the rest of its file."""

    def __init__(self, live: LiveBrain, contents: Contents, passage: Fact) -> None:
        self._contents, self._passage = contents, passage
        self.enter_saves = "\n" not in passage.text
        location = contents.locate(passage)
        super().__init__(live, f"Edit {location.path.name}, line {location.line}", passage.text)

    def change(self, text: str) -> Change:
        if self._passage.kind != PARAGRAPH:
            return ()
        owner, whole = with_paragraph(self._contents, self._passage, text)
        return (FactEdit(owner, replace(owner, text=whole)),)

    def store(self, text: str, confirmed: bool) -> Outcome:
        return edit_passage(self.live.brain.writer, self._contents, self._passage, text, confirmed)


class SplitEditor(MeteredEditor):
    enter_saves = takes_consent = False

    def __init__(self, live: LiveBrain, fact: Fact) -> None:
        super().__init__(
            live, "Split: a blank line parts the facts", "\n\n".join(split_fact(fact.text))
        )
        self._fact = fact

    def change(self, text: str) -> Change:
        return replacing(self._fact, _parts(text))

    def measure(self, text: str) -> Sequence[Block]:
        count = Text(f"{counted(len(_parts(text)), 'fact')}. ctrl+s splits.", "muted")
        return [*super().measure(text), count]

    def store(self, text: str, confirmed: bool) -> Outcome:
        return self.live.brain.edits.split(self._fact, _parts(text))


class MergeEditor(MeteredEditor):
    """Starts from all the facts' words, to be cut down to the one fact that replaces them."""

    consent_title = "Its readers would change"

    def __init__(
        self, live: LiveBrain, facts: Sequence[Fact], done: Callable[[Outcome], None]
    ) -> None:
        self._facts, self._done = facts, done
        *texts, last = (fact.text for fact in facts)
        ended = (text if text.endswith(tuple(".!?;。！？；")) else f"{text};" for text in texts)
        title = f"Merge {len(facts)} facts into one in {_label(live, facts[0].store)}"
        super().__init__(live, title, " ".join((*ended, last)))
        self.keys = (*self.keys, ("f7", "select all"))

    def change(self, text: str) -> Change:
        return merge_edits(replace(self._facts[0], text=clean_text(text)), self._facts)

    def store(self, text: str, confirmed: bool) -> Outcome:
        return self.live.brain.edits.merge(self._facts, text, confirmed)

    def saved(self, outcome: Outcome) -> None:
        self._done(outcome)


class ProposalEditor(MeteredEditor):
    """Rewords the fact that a proposal keeps, and then accepts the proposal."""

    def __init__(self, live: LiveBrain, proposal: Proposal, choice: int, fact: Fact) -> None:
        title = "Write the truth" if proposal.kind == "contradiction" else "Edit, then accept"
        self._proposal, self._choice, self.entries = proposal, choice, proposal.entries
        super().__init__(live, title, fact.text)

    def change(self, text: str) -> Change:
        try:
            return chosen_change(self._proposal, self._choice, text)
        except LucidError:  # the text is no fact yet, and saving it would say why
            return ()

    def warnings(self, text: str) -> Sequence[Block]:
        return [safe(self._proposal.reason, "muted")]  # the editor covers the proposal's page

    def store(self, text: str, confirmed: bool) -> Outcome:
        return self.live.brain.review.accept(self._proposal, self._choice, text, None, confirmed)

    def saved(self, outcome: Outcome) -> None:
        self.live.settle(self._proposal)


def _parts(text: str) -> list[str]:
    return list(filter(None, map(str.strip, re.split(r"\n[ \t]*\n", text))))
