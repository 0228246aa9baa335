"""The one gate for proposals. Whoever made one, only this decides what is sure or suggested.

A choice is suggested where it provably loses nothing, or where there is evidence against each
fact that it takes away: an expiry, an unfilled template, or the person's own earlier deletion.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from lucid.changes.diff import fact_edits, file_edits
from lucid.model import (
    Change,
    Fact,
    FactEdit,
    FileEdit,
    Loss,
    LucidError,
    Proposal,
    Reshape,
    Settings,
    Snapshot,
    breach_mark,
    tombstone_mark,
    without_annotations,
)
from lucid.prompt.builder import build_prompt
from lucid.prompt.parts import Prompt, Request
from lucid.review.loss import dropped_clauses, keeps_every_word, lost_terms
from lucid.storage.audience import audience_of
from lucid.storage.folder import WAITING_FOLDER
from lucid.storage.formats.base import is_lossless
from lucid.text.containment import holds_clauses, same_subject, says_all_of
from lucid.text.credentials import masked_text, secrets_in, secrets_in_fact
from lucid.text.templates import unfilled_templates
from lucid.write.render import as_if

# Any choice of these kinds does the same job, so the gate may pick another than the source did.
_INTERCHANGEABLE = ("merge", "overlap")


class Gate:
    """Judges proposals against a brain as it is at one moment."""

    def __init__(self, snapshot: Snapshot, settings: Settings, today: str) -> None:
        self._snapshot, self._settings, self._today = snapshot, settings, today

    def submit(self, proposal: Proposal) -> Proposal:
        """Return the proposal with its losses, and with only the claims that hold."""
        suggested = next(filter(self._safe_in(proposal), _candidates(proposal)), None)
        proven = suggested is not None or self._has_evidence(proposal)
        losses = tuple(self._loss(proposal, choice.change) for choice in proposal.choices)
        return proposal._replace(sure=proposal.sure and proven, suggested=suggested, losses=losses)

    def _safe_in(self, proposal: Proposal) -> Callable[[int], bool]:
        return lambda index: self._is_safe(proposal, proposal.choices[index].change)

    def _is_safe(self, proposal: Proposal, change: Change) -> bool:
        edits = fact_edits(change)
        if not all(map(_keeps_the_file, file_edits(change))) or self._new_readers(edits):
            return False
        if not is_lossless(_reshapes(change)) or next(self._taken_away(proposal, change), None):
            return False
        return not self._pushed_out(change)

    def _has_evidence(self, proposal: Proposal) -> bool:
        """Return whether the finding is certain, though what to do about it is not."""
        marks = self._snapshot.marks
        if proposal.kind == "constraint":
            return all(breach_mark(fact.id) in marks for fact in proposal.entries)
        if proposal.kind == "secret":
            files = (e.before for c in proposal.choices for e in file_edits(c.change) if e.before)
            found = [secret for blob in files for secret in secrets_in(blob, marks)]
            found += (s for fact in proposal.entries for s in secrets_in_fact(fact, marks))
            return any(secret.sure for secret in found)
        return False

    def _loss(self, proposal: Proposal, change: Change) -> Loss:
        losing = self._taken_away(proposal, change, despite_evidence=True)
        survivors = _survivors(proposal, change)
        terms: list[str] = []
        readers: set[str] = set()
        for edit in losing:
            assert edit.before is not None
            moved = edit.after is not None and edit.after.text == edit.before.text
            if not moved:
                audience = audience_of(edit.before, self._settings)
                kept = [f.text for f in survivors if audience_of(f, self._settings) == audience]
                terms += lost_terms(without_annotations(masked_text(edit.before)), kept)
            readers |= self._readers_lost(edit, moved)
        readers |= set() if readers else self._pushed_out(change)
        new_readers = self._new_readers(fact_edits(change))
        return Loss(tuple(dict.fromkeys(terms)), tuple(sorted(readers)), tuple(sorted(new_readers)))

    def _taken_away(
        self, proposal: Proposal, change: Change, despite_evidence: bool = False
    ) -> Iterator[FactEdit]:
        """Yield the edits after which some reader no longer gets all that a fact said."""
        edits = fact_edits(change)
        if proposal.kind == "repair" and keeps_every_word(edits):
            return
        survivors = _survivors(proposal, change)
        for edit in edits:
            old = edit.before
            if old is None or self._only_relabels(edit):
                continue
            if not despite_evidence and self._is_void(old):
                continue
            if not self._is_still_said(edit, survivors):
                yield edit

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
        was_deleted = tombstone_mark(fact.text) in self._snapshot.marks
        return not fact.protected and (was_deleted or fact.id in self._unfilled)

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
        gets_it = (ids for ids in self._delivered.values() if fact.id in ids)
        return self._keeps_readers(fact, host) and all(host.id in ids for ids in gets_it)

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

    def _readers_lost(self, edit: FactEdit, moved: bool) -> set[str]:
        old, new = edit.before, edit.after
        assert old is not None
        readers = {name for name, ids in self._delivered.items() if old.id in ids}
        if moved and new and self._settings.stores[new.store].always:
            return readers - audience_of(new, self._settings).harnesses
        return readers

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
                found |= now.harnesses - before[0].harnesses
                if now.file and not self._snapshot.is_private(edit.after):
                    found |= {f"the readers of {now.file}"} if now.file != before[0].file else set()
        return found

    @cached_property
    def _unfilled(self) -> set[str]:
        return {fact.id for fact in unfilled_templates(self._snapshot.facts)}

    @cached_property
    def _prompts(self) -> list[Prompt]:
        return self._prompts_of(self._snapshot)

    @cached_property
    def _delivered(self) -> dict[str, frozenset[str]]:
        """For each harness, the ids of the facts that its prompt holds whole."""
        return {prompt.harness.name: _ids_in(prompt) for prompt in self._prompts}

    @cached_property
    def _competing(self) -> frozenset[str]:
        """The ids of the facts in the prompts that a cap cuts."""
        capped = (p for p in self._prompts if any(omission.cut for omission in p.left_out))
        return frozenset().union(*map(_ids_in, capped))

    def _prompts_of(self, snapshot: Snapshot) -> list[Prompt]:
        readable = {name for name, store in snapshot.stores.items() if not store.unreadable}
        prompts = []
        for harness in self._settings.harnesses.values():
            reads = tuple(name for name in harness.reads if name in readable)
            request = Request(snapshot, harness._replace(reads=reads), self._today)
            prompts.append(build_prompt(request))
        return prompts

    def _pushed_out(self, change: Change) -> set[str]:
        """Return the harnesses in whose prompt the change would push another fact past a cap.

        Even freeing room can, as a long fact may then fit and leave none for a short one.
        """
        edits = fact_edits(change)
        leaving = {edit.fact.id for edit in edits if _frees_room(edit)}
        if not (edits or _reshapes(change)):
            return set()
        if leaving and self._competing.isdisjoint(edit.fact.id for edit in edits):
            return set()
        try:
            after = self._prompts_of(as_if(self._snapshot, change))
        except LucidError:  # the writer will refuse it, and say why
            return set()
        return {
            prompt.harness.name
            for prompt in after
            if self._delivered[prompt.harness.name] - leaving - _ids_in(prompt)
        }


def _ids_in(prompt: Prompt) -> frozenset[str]:
    return frozenset(fact_id for section in prompt.sections for fact_id in section.facts)


def _candidates(proposal: Proposal) -> list[int]:
    if proposal.suggested is None or not 0 <= proposal.suggested < len(proposal.choices):
        return []
    others = range(len(proposal.choices)) if proposal.kind in _INTERCHANGEABLE else ()
    acting = (at for at in others if fact_edits(proposal.choices[at].change))
    return list(dict.fromkeys((proposal.suggested, *acting)))


def _survivors(proposal: Proposal, change: Change) -> list[Fact]:
    """Return the proposal's facts as the change leaves them, and those that it adds."""
    edits = fact_edits(change)
    touched = {edit.fact.id for edit in edits}
    untouched = [fact for fact in proposal.entries if fact.id not in touched]
    return [*(edit.after for edit in edits if edit.after), *untouched]


def _reshapes(change: Change) -> Change:
    return tuple(operation for operation in change if isinstance(operation, Reshape))


def _frees_room(edit: FactEdit) -> bool:
    old, new = edit.before, edit.after
    return old is not None and (not new or old.store != new.store or len(new.text) < len(old.text))


def _keeps_the_file(edit: FileEdit) -> bool:
    """Return whether a file keeps every word, in order. A decided proposal's own file may go."""
    if edit.before is None or edit.path.startswith(WAITING_FOLDER):
        return True
    if edit.after is None:
        return False
    remaining = iter(re.findall(r"\w+", edit.after.text()))
    return all(word in remaining for word in re.findall(r"\w+", edit.before.text()))
