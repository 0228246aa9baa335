"""Checks a model's plan, item by item, and makes proposals of what passes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from lucid.changes.diff import fact_edits
from lucid.changes.merge import merge_edits
from lucid.dreaming.proposals import MOST_CHOICES, ordinal, title_of
from lucid.model import (
    Author,
    Change,
    Choice,
    Fact,
    FactEdit,
    FileEdit,
    Harness,
    LucidError,
    MarkEdit,
    Place,
    Proposal,
    Snapshot,
    digest,
    rejection_mark,
    today,
)
from lucid.review.brief import briefed, open_facts
from lucid.review.gate import Gate
from lucid.review.plan_schema import PlanEdit, PlanItem
from lucid.review.queue import enqueue_checked
from lucid.storage.audience import ARCHIVE, Audience, audience_of, can_archive
from lucid.text.secrets import find_secrets
from lucid.text.tokens import stems
from lucid.workspace.loader import Workspace
from lucid.workspace.settings import find_store
from lucid.write.exposure import private_leak
from lucid.write.external_edits import WorkingState, working_state
from lucid.write.plan import plan_write
from lucid.write.policy import Intent
from lucid.write.validation import clean_text, validate
from lucid.write.writer import Writer

_LONGEST_WHY = 300
_QUOTATION = 4  # words in a row that show text to have been taken from another fact


@dataclass(frozen=True)
class Submission:
    """What became of one proposal of a plan."""

    status: Literal["waiting", "refused"]
    id: str | None = None  # of the proposal in Review
    reason: str = ""  # why it was refused, in words that a model can act on
    lost: tuple[str, ...] = ()  # what it would leave nowhere


class PlanChecker:
    """Turns the items of a plan into proposals, against the brain as it is under the lock."""

    def __init__(
        self, workspace: Workspace, seen: WorkingState, source: str, harness: Harness | None
    ) -> None:
        self._workspace, self._seen, self._source = workspace, seen, source
        self._settings, self._harness = workspace.settings, harness
        self._facts = {fact.id: fact for fact in open_facts(seen.work, harness)}
        self._briefed = briefed(workspace.local)
        self._gate = Gate(seen.work, self._settings, today())

    def submit(self, item: PlanItem | str) -> tuple[Submission, FileEdit | None]:
        """Return what becomes of an item, and the edit that puts it in Review if it passes."""
        if isinstance(item, str):
            return Submission("refused", reason=item), None
        try:
            proposal = self._proposal(item)
            stored = enqueue_checked(proposal, self._seen.work)
            # The writer would refuse this too, but with it the whole plan.
            author = Author(self._source, agent=True)
            if private_leak((stored,), self._seen.work, self._settings, author):
                raise LucidError("it holds words that may not be stored unencrypted")
        except LucidError as error:
            return Submission("refused", reason=str(error)), None
        return Submission("waiting", proposal.id, lost=proposal.losses[0].terms), stored

    def _proposal(self, item: PlanItem) -> Proposal:
        """Return the item as a proposal with its losses. Raise LucidError if it is refused."""
        ids = [*item.facts, *(edit.id for edit in item.edits if edit.id)]
        entries = tuple(map(self._fact, dict.fromkeys(name.strip() for name in ids)))
        if len(entries) < (2 if item.kind in ("merge", "overlap", "contradiction") else 1):
            raise LucidError(f"`facts` has too few ids for a {item.kind}")
        why = " ".join(item.why.encode(errors="replace").decode().split())[:_LONGEST_WHY]
        if find_secrets(why):
            raise LucidError("`why` holds what looks like a credential: leave that out")
        change = self._change(item, entries)
        self._check_audience(item, entries, change)
        if change:
            self._check_text(entries, change)
        texts = (fact.text for fact in entries)
        written = (edit.after.text for edit in fact_edits(change) if edit.after)
        mark = rejection_mark("plan", item.kind, *sorted(texts), *written)
        if mark in self._seen.work.marks:
            raise LucidError("the person has already turned this down")
        rejection = (MarkEdit(mark, today()),)
        choices = [Choice("As proposed", change)] if change else self._usual_choices(item, entries)
        if not change and any(fact.role == "lead-in" for fact in entries):
            self._check_text(entries, choices[0].change)  # a lead-in goes only with its facts
        proposal = Proposal(
            digest(mark + "".join(fact.id for fact in entries)),
            item.kind,
            False,
            title_of(entries[0]),
            why or f"Proposed by {self._source}.",
            entries,
            tuple(choices),
            suggested=0 if change else None,
            rejection=rejection,
            source=self._source,
        )
        return self._gate.submit(proposal)

    def _fact(self, fact_id: str) -> Fact:
        """A fact that is closed to the model gives the same refusal as one that does not exist."""
        fact = self._facts.get(fact_id)
        if fact is None:
            raise LucidError(f"no fact has the id {fact_id[:40]!r}: use the ids of the brief")
        if self._briefed.get(fact.id, digest(fact.text)) != digest(fact.text):
            raise LucidError(f"fact {fact.id} has changed since the brief: get a new brief")
        return fact

    def _change(self, item: PlanItem, entries: Sequence[Fact]) -> Change:
        edits = item.edits
        named = [edit.id.strip() for edit in edits if edit.id]
        if len(named) != len(set(named)):
            raise LucidError("it edits one fact twice: give each fact one edit")
        change = [self._edit(edit, entries) for edit in edits]
        if item.kind in ("merge", "overlap", "rewrite"):
            change = _as_rewordings(change)
        if entries[0].lead_in and any(edit.before is None for edit in change):
            raise LucidError("a new fact would not be under its lead-in: reword one that is")
        # A new fact is placed after the first one, which must not have been removed by then.
        change.sort(key=lambda edit: edit.before is not None)
        made = tuple(edit for edit in change if edit.before != edit.after)
        kept = [edit for edit in made if edit.after]
        gone = [edit.before for edit in made if edit.before and not edit.after]
        if item.kind in ("merge", "rewrite") and gone and len(kept) == 1 and kept[0].before:
            # The one text that is left stands for them all, so it gets their labels too.
            return merge_edits(kept[0].fact, [kept[0].before, *gone])
        return made

    def _edit(self, edit: PlanEdit, entries: Sequence[Fact]) -> FactEdit:
        store = find_store(edit.store, self._settings.stores) if edit.store else None
        if store and self._settings.stores[store].private:
            raise LucidError(f"only the person puts facts in {store}")
        text = None if edit.text is None else clean_text(edit.text)
        if store and not text:  # A model may fill in every key, and mean no new text by "".
            text = None
        if not edit.id:
            if text is None:
                raise LucidError("an edit needs an `id`, or a `text` to add")
            first = entries[0]
            if store not in (None, first.store):
                return FactEdit(None, Fact("", store, text))
            beside = Fact("", first.store, text, topic=first.topic, context=first.context)
            return FactEdit(None, beside, Place(first.id))
        old = self._fact(edit.id.strip())
        if old.role == "generated":
            raise LucidError(f"a program writes the block that {old.id} is in: leave it alone")
        if edit.remove and (text or store):
            raise LucidError(f"the edit of {old.id} both removes it and keeps it")
        if edit.remove:
            return FactEdit(old, None)
        new_text = old.text if text is None else text
        return FactEdit(old, replace(old, text=new_text, store=store or old.store))

    def _usual_choices(self, item: PlanItem, entries: Sequence[Fact]) -> list[Choice]:
        """Return what a person can do about a finding that comes with no edits."""
        if item.kind == "rewrite":
            raise LucidError("it changes nothing")
        if item.kind == "stale":
            archived = tuple(FactEdit(fact, replace(fact, store=ARCHIVE)) for fact in entries)
            delete = Choice("Delete", tuple(FactEdit(fact, None) for fact in entries))
            may_archive = all(can_archive(fact, self._settings) for fact in entries)
            return [Choice("Archive", archived), delete] if may_archive else [delete]
        return [
            Choice(
                f"Keep only {ordinal(at)}",
                tuple(FactEdit(other, None) for other in entries if other is not fact),
            )
            for at, fact in enumerate(entries[:MOST_CHOICES])
        ]

    def _check_audience(self, item: PlanItem, entries: Sequence[Fact], change: Change) -> None:
        audiences = {audience_of(fact, self._settings) for fact in entries}
        if len(audiences) > 1 and item.kind in ("merge", "overlap", "rewrite"):
            stores = " and ".join(dict.fromkeys(fact.store for fact in entries))
            raise LucidError(f"its facts in {stores} have different audiences: each keeps its own")
        for edit in fact_edits(change):
            if edit.after is None:
                continue
            audience = audience_of(edit.after, self._settings)
            origins = [edit.before] if edit.before else entries
            if not all(audience.is_within(audience_of(f, self._settings)) for f in origins):
                raise LucidError(f"{edit.after.store} has readers who do not get this text now")
            if self._quotes_others(edit.after, audience_of(origins[0], self._settings)):
                raise LucidError("it copies words from a fact that has another audience")

    def _quotes_others(self, fact: Fact, audience: Audience) -> bool:
        if len(self._by_audience) < 2:
            return False
        runs = _runs_of_words(fact.text) - self._runs[audience]
        closed = (other for other in self._by_audience if not audience.is_within(other))
        return any(runs & self._runs[other] for other in closed)

    @cached_property
    def _by_audience(self) -> dict[Audience, list[Fact]]:
        groups: dict[Audience, list[Fact]] = {}
        for fact in self._facts.values():
            groups.setdefault(audience_of(fact, self._settings), []).append(fact)
        return groups

    @cached_property
    def _runs(self) -> dict[Audience, set[tuple[str, ...]]]:
        return {
            audience: {run for fact in facts for run in _runs_of_words(fact.text)}
            for audience, facts in self._by_audience.items()
        }

    def _check_text(self, entries: Sequence[Fact], change: Change) -> None:
        """Refuse what the writer would, and any value that no fact gave."""
        intent = Intent("propose", Author(self._source, agent=True))
        validate(self._workspace, plan_write(self._workspace, self._seen, change, intent), intent)
        if invented := self._gate.invented(change, entries):
            listed = ", ".join(map(repr, invented[:8]))
            raise LucidError(f"it has values that its facts lack ({listed}): copy values exactly")


def _as_rewordings(edits: Sequence[FactEdit]) -> list[FactEdit]:
    """Return the edits, with each new text as the rewording of a fact that goes from its store.

    That way the text keeps the fact's place, headings, labels and history.
    """
    result = [edit for edit in edits if edit.before]
    for added in (edit.fact for edit in edits if not edit.before):
        for at, edit in enumerate(result):
            if edit.after is None and edit.fact.store == added.store:
                result[at] = FactEdit(edit.fact, replace(edit.fact, text=added.text))
                break
        else:
            result += (edit for edit in edits if edit.after is added)
    return result


def _runs_of_words(text: str) -> frozenset[tuple[str, ...]]:
    words = stems(text)
    return frozenset(
        tuple(words[at : at + _QUOTATION]) for at in range(len(words) - _QUOTATION + 1)
    )


def submit_items(
    writer: Writer, items: Sequence[PlanItem | str], author: Author, harness: Harness | None
) -> list[Submission]:
    """Check the items of a plan, and put those that pass in Review, as one commit."""
    checked: list[tuple[Submission, FileEdit | None]] = []

    def plan(work: Snapshot) -> Change:
        seen = working_state(writer.workspace, (), work)
        checker = PlanChecker(writer.workspace, seen, author.name, harness)
        checked[:] = map(checker.submit, items)
        return tuple({edit.path: edit for _, edit in checked if edit}.values())

    writer.write(plan, Intent("propose", author))
    return [submission for submission, _ in checked]
