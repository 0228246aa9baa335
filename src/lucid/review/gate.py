"""The one gate for proposals. Whoever made one, only this decides what is sure or suggested.

A choice is suggested where it provably loses nothing, or where there is evidence against each
fact that it takes away: an expiry, an unfilled template, or the person's own earlier deletion.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from lucid.changes.diff import fact_edits, file_edits
from lucid.changes.summaries import changed_summaries, foreseen
from lucid.model import (
    Change,
    Fact,
    FactEdit,
    FileEdit,
    Loss,
    Proposal,
    Reshape,
    Settings,
    Snapshot,
    breach_mark,
    tombstone_mark,
    without_annotations,
)
from lucid.review.delivery import CurrentPrompts
from lucid.review.loss import (
    changed_headings,
    dead_losses,
    dropped_clauses,
    keeps_every_word,
    only_renames,
    values_only_in,
)
from lucid.storage.audience import Audience, audience_of, holds_instructions, readers_gained
from lucid.storage.folder import WAITING_FOLDER
from lucid.storage.formats.base import format_of, is_lossless
from lucid.storage.formats.runs import runs_of
from lucid.text.containment import holds_clauses, same_subject, says_all_of, subject_of
from lucid.text.credentials import masked_text, secrets_in, secrets_in_fact
from lucid.text.rewrites import RemainingTexts, compare, unsaid_words
from lucid.text.secrets import mask
from lucid.text.templates import unfilled_templates

# Any choice of these kinds does the same job, so the gate may pick another than the source did.
_INTERCHANGEABLE = ("merge", "overlap")
_MOST_TERMS = 60


class Gate:
    """Judges proposals against a brain as it is at one moment."""

    def __init__(self, snapshot: Snapshot, settings: Settings, today: str) -> None:
        self._snapshot, self._settings, self._today = snapshot, settings, today
        self._delivery = CurrentPrompts(snapshot, settings, today)

    def submit(self, proposal: Proposal) -> Proposal:
        """Return the proposal with its losses, and with only the claims that hold."""
        losses = tuple(self._loss_of(proposal, choice.change) for choice in proposal.choices)
        losses = dead_losses(proposal, losses)
        if len(proposal.losses) == len(losses):  # Its source may know of readers through imports.
            told = zip(losses, proposal.losses, strict=True)
            losses = tuple(a._replace(new_readers=b.new_readers or a.new_readers) for a, b in told)
        safe = (at for at in _candidates(proposal) if self._is_safe(proposal, at, losses[at]))
        suggested = next(safe, None)
        is_certain = suggested is not None or self._has_evidence(proposal)
        sure = proposal.sure and is_certain
        return proposal._replace(sure=sure, suggested=suggested, losses=losses)

    def _loss_of(self, proposal: Proposal, change: Change) -> Loss:
        if proposal.kind == "lost":  # Its entry is gone, and stays gone if nothing is done.
            if not (fact_edits(change) or file_edits(change)):
                return Loss(proposal.evidence)
            loss = self.loss(change)
            # The negation that a restoring adds is the one that was lost.
            return loss._replace(terms=tuple(t for t in loss.terms if not t.startswith("adds: ")))
        if proposal.kind == "drift":
            return self._loss_between_copies(change)
        loss = Loss() if _only_repairs(proposal, change) else self.loss(change, proposal.entries)
        if proposal.kind in ("merge", "overlap") and proposal.probability is not None:
            return self._with_unsaid_words(loss, change, proposal.entries)
        return loss

    def _with_unsaid_words(self, loss: Loss, change: Change, entries: Sequence[Fact]) -> Loss:
        """Add each word that goes with the cut of what only seems to be a repeat."""
        staying = [mask(fact.statement) for fact in _survivors(entries, change)]
        edits = fact_edits(change)
        cut = [old for old, new, _ in edits if old and old.text != (new and new.text)]
        unsaid = unsaid_words(list(map(_masked, cut)), staying, loss.terms)
        if not unsaid:
            return loss
        readers = self._worth_naming(set(loss.readers).union(*map(self._delivery.readers, cut)))
        return loss._replace(terms=(*loss.terms, *unsaid)[:_MOST_TERMS], readers=readers)

    def _loss_between_copies(self, change: Change) -> Loss:
        """Return what a change loses after which two files' readers get what it relies on."""
        edits = [edit for edit in fact_edits(change) if edit.before != edit.after]
        kept = [_masked(edit.fact) for edit in fact_edits(change) if edit.before == edit.after]
        old = [_masked(edit.before) for edit in edits if edit.before]
        new = [_masked(edit.after) for edit in edits if edit.after]
        terms = tuple(compare(old, new, kept).lost[:_MOST_TERMS]) if old else ()
        return Loss(terms, tuple(sorted(self._delivery.pushed_out(change))))

    def loss(self, change: Change, entries: Sequence[Fact] = ()) -> Loss:
        """Return what a change would lose, and for whom. `entries` are the facts at issue."""
        edits, survivors = fact_edits(change), _survivors(entries, change)
        losing = [edit for edit in edits if self._takes_away(edit, survivors)]
        terms = (
            *self._changed_headings(losing, edits, survivors),
            *self._lost_terms(losing, survivors),
            *self._lost_with_summaries(losing, survivors),
        )
        terms += tuple(term for term in self._cut_from_summaries(edits) if term not in terms)
        readers: set[str] = set()
        for edit in losing:
            assert edit.before is not None
            if edit.after and edit.after.text == edit.before.text:
                readers |= self._delivery.readers(edit.before) - self._would_load(edit.after)
            elif terms:
                readers |= self._delivery.readers(edit.before)
        readers = readers or self._delivery.pushed_out(change)
        return Loss(terms, self._worth_naming(readers), tuple(sorted(self._new_readers(edits))))

    def _worth_naming(self, readers: set[str]) -> tuple[str, ...]:
        """Return the readers, less those that every brain has if a real agent is among them."""
        harnesses = self._settings.harnesses
        real = {name for name in readers - {"default"} if harnesses[name].in_use}
        has_agent = any(harnesses[name].native for name in real)
        return tuple(sorted(real if has_agent else readers))

    def invented(self, change: Change, entries: Sequence[Fact] = ()) -> tuple[str, ...]:
        """Return the values that a change writes, and that no fact for those readers has now."""
        edits = fact_edits(change)
        sources = [*entries, *(edit.before for edit in edits if edit.before)]
        old = [self._today, *(fact.statement for fact in sources)]
        new = [edit.after.text for edit in edits if edit.after]
        invented = compare(old, new).invented
        if not (invented and sources):  # The other facts are slow to index, and seldom needed.
            return invented
        rest = self._corpora.get(audience_of(sources[0], self._settings))
        return compare(old, new, rest=rest).invented

    def _lost_terms(self, edits: Sequence[FactEdit], survivors: Sequence[Fact]) -> tuple[str, ...]:
        """Return what the edits drop. Only what the same readers keep makes up for it."""
        lost: list[str] = []
        reworded = [
            e.before for e in edits if e.before and e.before.text != (e.after and e.after.text)
        ]
        for audience in dict.fromkeys(audience_of(fact, self._settings) for fact in reworded):
            old = [fact for fact in reworded if audience_of(fact, self._settings) == audience]
            readers = set().union(*map(self._delivery.readers, old))
            staying = [fact for fact in survivors if self._reaches(fact, audience, readers)]
            kept = [fact for fact in staying if self._is_unchanged(fact)]
            new = [fact for fact in staying if fact not in kept]
            rest = self._corpora.get(audience)
            old_texts, new_texts = list(map(_masked, old)), list(map(_masked, new))
            lost += compare(old_texts, new_texts, list(map(_masked, kept)), rest).lost
        return tuple(lost[:_MOST_TERMS])

    def _changed_headings(
        self, losing: Sequence[FactEdit], edits: Sequence[FactEdit], survivors: Sequence[Fact]
    ) -> list[str]:
        """Return the headings and lead-ins that a removed fact's words leave, or come under.

        "force-push" says the opposite once it is merged into a fact that is not under "Never:".
        """
        removed = [edit.before for edit in losing if edit.before and not edit.after]
        if not removed or not survivors:
            return []
        hosts = [self._as_placed(fact, edits) for fact in survivors]
        return list(dict.fromkeys(t for fact in removed for t in changed_headings(fact, hosts)))

    def _lost_with_summaries(
        self, losing: Sequence[FactEdit], survivors: Sequence[Fact]
    ) -> list[str]:
        """Return the values that only the description of a removed or moved note gives."""
        lost = []
        for edit in losing:
            old, new = edit.before, edit.after
            if old and (not new or new.store != old.store) and (summary := self._summary(old)):
                kept = [*(fact.text for fact in (old, *survivors)), *map(self._summary, survivors)]
                lost += values_only_in(mask(summary), kept)
        return lost

    def _cut_from_summaries(self, edits: Sequence[FactEdit]) -> list[str]:
        """Return what edited notes' index lines and descriptions lose, and their texts lack too."""
        lost: list[str] = []
        for edit in map(foreseen, edits):
            for summary in changed_summaries(edit):
                old, new = mask(summary.old), mask(summary.new)
                lost += compare([old], [new], [_masked(edit.fact)]).lost
        return list(dict.fromkeys(lost))

    def _summary(self, fact: Fact) -> str:
        return format_of(self._settings.stores[fact.store]).summary(fact)

    def _as_placed(self, fact: Fact, edits: Sequence[FactEdit]) -> Fact:
        """Return a fact that is being added with the headings of the one that it follows."""
        place = next((e.place for e in edits if e.after is fact and not e.before), None)
        neighbour = self._snapshot.by_id.get(place.previous or "") if place else None
        if neighbour is None:
            return fact
        # A new fact joins a section, but never the list under a lead-in.
        context = neighbour.context[:-1] if neighbour.lead_in else neighbour.context
        return replace(fact, context=context)

    def _is_unchanged(self, fact: Fact) -> bool:
        current = self._snapshot.by_id.get(fact.id)
        return current is not None and current.text == fact.text

    def _reaches(self, fact: Fact, audience: Audience, readers: set[str]) -> bool:
        """Return whether a fact is there for that audience: loaded, or put in the archive."""
        if not self._settings.stores[fact.store].always:
            return audience.harnesses <= audience_of(fact, self._settings).harnesses
        is_cut = self._is_unchanged(fact) and not readers <= self._delivery.readers(fact)
        return audience_of(fact, self._settings) == audience and not is_cut

    def _would_load(self, fact: Fact) -> frozenset[str]:
        is_loaded = self._settings.stores[fact.store].always
        return audience_of(fact, self._settings).harnesses if is_loaded else frozenset()

    def _is_safe(self, proposal: Proposal, index: int, loss: Loss) -> bool:
        change = proposal.choices[index].change
        if only_renames(proposal, change):  # The evidence is a rename in the project's history.
            return proposal.sure and not self._delivery.pushed_out(change)
        reshapes = tuple(operation for operation in change if isinstance(operation, Reshape))
        keeps_files = all(map(_keeps_the_file, file_edits(change))) and is_lossless(reshapes)
        if loss.new_readers or not keeps_files:
            return False
        edits, survivors = fact_edits(change), _survivors(proposal.entries, change)
        if loss.terms and self._cut_from_summaries(edits):
            return False
        if proposal.kind == "lost" and not loss.terms:
            return not self._delivery.pushed_out(change)
        if not _only_repairs(proposal, change):
            losing = (edit.before for edit in edits if self._takes_away(edit, survivors))
            if not all(fact and self._is_void(fact) for fact in losing):
                return False
        return not self._delivery.pushed_out(change)

    def _has_evidence(self, proposal: Proposal) -> bool:
        """Return whether the finding is certain, though what to do about it is not."""
        marks = self._snapshot.marks
        if proposal.kind in ("constraint", "lost"):
            return all(breach_mark(fact.id) in marks for fact in proposal.entries)
        if proposal.kind == "dead":
            return proposal.source == "dream"
        if proposal.kind == "secret":
            files = (e.before for c in proposal.choices for e in file_edits(c.change) if e.before)
            found = [secret for blob in files for secret in secrets_in(blob, marks)]
            found += (s for fact in proposal.entries for s in secrets_in_fact(fact, marks))
            return any(secret.sure for secret in found)
        return False

    def _takes_away(self, edit: FactEdit, survivors: Sequence[Fact]) -> bool:
        """Return false only if it is proven that every reader still gets all that the fact said."""
        if edit.before is None or self._only_relabels(edit):
            return False
        return not self._is_still_said(edit, survivors)

    def _only_relabels(self, edit: FactEdit) -> bool:
        old, new = edit.before, edit.after
        if not old or not new or (old.text, old.store) != (new.text, new.store):
            return False
        same_place = edit.place is None or not (old.role or old.context)
        return same_place and self._keeps_readers(old, new)

    def _is_void(self, fact: Fact) -> bool:
        """Return whether there is evidence that the fact says nothing, or no longer holds."""
        if fact.role in ("lead-in", "generated"):
            return False
        if self._settings.stores[fact.store].lapsed(fact, self._today):
            return True
        if fact.protected or holds_instructions(self._settings.stores[fact.store]):
            return False
        # A tombstone holds only the words, which may mean something else under a heading.
        was_deleted = tombstone_mark(fact.text) in self._snapshot.marks and not subject_of(fact)
        return was_deleted or fact.id in self._unfilled

    def _is_still_said(self, edit: FactEdit, survivors: Sequence[Fact]) -> bool:
        old, new = edit.before, edit.after
        assert old is not None
        if old.role:  # other lines depend on it where it stands
            return False
        hosts = [fact for fact in survivors if self._can_stand_for(fact, old)]
        if any(says_all_of(host, old) for host in hosts):
            return True
        if new is None or new not in hosts:
            return False
        dropped = dropped_clauses(old.words, new.words)
        others = [host.words for host in hosts if host.id != old.id]
        return bool(dropped) and any(holds_clauses(host, old.words, dropped) for host in others)

    def _can_stand_for(self, host: Fact, fact: Fact) -> bool:
        """Return whether all who get `fact` get `host` too, under the same heading."""
        if host.role in ("generated", "step") or not same_subject(host, fact):
            return False
        if self._runs.get(host.id) != self._runs.get(fact.id):
            return False
        arrives = self._delivery.readers(fact) <= self._delivery.readers(host)
        return arrives and self._keeps_readers(fact, host)

    def _keeps_readers(self, old: Fact, new: Fact) -> bool:
        was, now = (self._settings.stores[fact.store] for fact in (old, new))
        lasts = new.expires is None or (old.expires is not None and new.expires >= old.expires)
        return (
            audience_of(old, self._settings) == audience_of(new, self._settings)
            and now.always >= was.always
            and now.keep_days in (None, was.keep_days)
            and lasts
            and new.protected >= old.protected
            and (new.kind == "constraint" or old.kind != "constraint")
        )

    def _new_readers(self, edits: Sequence[FactEdit]) -> set[str]:
        """Return the harnesses, or a file's readers, who would get a text that is new to them."""
        found: set[str] = set()
        sources = [edit.before for edit in edits if edit.before]
        for edit in edits:
            if edit.after is None or not sources:
                continue
            same_text = [fact for fact in sources if fact.text == edit.after.text]
            origins = same_text or ([edit.before] if edit.before else sources)
            now = audience_of(edit.after, self._settings)
            before = [audience_of(fact, self._settings) for fact in origins]
            if not any(map(now.is_within, before)):
                found.update(readers_gained(origins[0], edit.after, self._settings))
        return found

    @cached_property
    def _runs(self) -> dict[str, str]:
        return runs_of(self._snapshot)

    @cached_property
    def _unfilled(self) -> set[str]:
        return {fact.id for fact in unfilled_templates(self._snapshot.facts)}

    @cached_property
    def _corpora(self) -> dict[Audience, RemainingTexts]:
        """For each audience, the text of the facts that are in its prompts."""
        texts = defaultdict(list)
        for fact in self._snapshot.facts:
            if self._settings.stores[fact.store].always and fact.id not in self._delivery.cut:
                texts[audience_of(fact, self._settings)].append(fact.words)
        return {audience: RemainingTexts(words) for audience, words in texts.items()}


def _candidates(proposal: Proposal) -> list[int]:
    if proposal.suggested is None or not 0 <= proposal.suggested < len(proposal.choices):
        return []
    others = range(len(proposal.choices)) if proposal.kind in _INTERCHANGEABLE else ()
    acting = (at for at in others if fact_edits(proposal.choices[at].change))
    return list(dict.fromkeys((proposal.suggested, *acting)))


def _survivors(entries: Sequence[Fact], change: Change) -> list[Fact]:
    """Return the entries as the change leaves them, and those that it adds."""
    edits = fact_edits(change)
    touched = {edit.fact.id for edit in edits}
    untouched = [fact for fact in entries if fact.id not in touched]
    return [*(edit.after for edit in edits if edit.after), *untouched]


def _only_repairs(proposal: Proposal, change: Change) -> bool:
    """Return whether the change takes nothing but delimiters out of the facts."""
    return proposal.kind == "repair" and keeps_every_word(fact_edits(change))


def _masked(fact: Fact) -> str:
    return without_annotations(masked_text(fact))


def _keeps_the_file(edit: FileEdit) -> bool:
    """Return whether a file keeps every word, in order. A decided proposal's own file may go."""
    if edit.before is None or edit.path.startswith(WAITING_FOLDER):
        return True
    if edit.after is None:
        return False
    remaining = iter(re.findall(r"\w+", edit.after.text()))
    return all(word in remaining for word in re.findall(r"\w+", edit.before.text()))
