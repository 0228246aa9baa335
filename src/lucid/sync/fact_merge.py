"""Merges the facts of two lines of history. No text that either side wrote is dropped.

A fact that one side made private gets a new id, so its edit on the other side would bring the plain
copy back. `moves_to_private` finds those, and `keep_private` puts the edit on the private fact.
"""

import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from lucid.changes.apply import MEANING, apply, merge_fields
from lucid.changes.diff import diff, fact_edits
from lucid.model import Choice, Fact, FactEdit, Place, Proposal, Snapshot, digest, fresh_id
from lucid.review.queue import notice
from lucid.workspace.loader import Workspace
from lucid.workspace.revisions import load_side, repository_of

_LABELS = tuple(name for name in MEANING if name not in ("text", "store"))
_KEPT_WHEN_MOVED = tuple(name for name in MEANING if name != "store")
_GO_WITH_TEXT = ("text", "form", "updated", "source", "session")


class FactMerge:
    """Works out the `edits` that put their facts on ours, and the `conflicts` for a person.

    `names` are those of our side and of theirs. Facts in `spared` stay although they removed them.
    """

    def __init__(
        self,
        base: Snapshot,
        ours: Snapshot,
        theirs: Snapshot,
        names: tuple[str, str],
        spared: Collection[str] = (),
    ) -> None:
        self._base, self._ours, self._theirs, self._names = base, ours, theirs, names
        self._taken = {*base.by_id, *ours.by_id, *theirs.by_id}
        self.edits: list[FactEdit] = []
        self.conflicts: list[Proposal] = []
        self._our_new = {
            (fact.store, fact.text): fact
            for fact in ours.by_id.values()
            if _store_and_text(base.by_id.get(fact.id))
            != _store_and_text(fact)
            != _store_and_text(theirs.by_id.get(fact.id))
        }
        their_edits = fact_edits(diff(base, theirs, ()))
        places = {edit.fact.id: edit.place for edit in their_edits}
        for edit in their_edits:
            if edit.before and not edit.after and edit.before.id not in spared:
                self._remove(edit.before)
        for fact in theirs.by_id.values():
            was = base.by_id.get(fact.id)
            if fact.id in places or (was and was.form != fact.form):
                self._take(was, fact, places.get(fact.id))
        self._keep_one_copy()

    def _remove(self, old: Fact) -> None:
        current = self._ours.by_id.get(old.id)
        if current and not _meaning_changed(old, current):
            self.edits.append(FactEdit(current, None))

    def _take(self, was: Fact | None, theirs: Fact, place: Place | None) -> None:
        current = self._ours.by_id.get(theirs.id)
        if current is None:
            if was is None or _meaning_changed(was, theirs):
                self._add(theirs, place or self._place_of(theirs))
        elif was is None and current.store != theirs.store:
            self._add(replace(theirs, id=self._new_id(theirs)), place)
        else:
            self._combine(was, current, theirs, place if was else None)

    def _add(self, fact: Fact, place: Place | None) -> Fact | None:
        """Add and return their fact. If we have that text, merge their labels and return None."""
        if same := self._our_new.pop((fact.store, fact.text), None):
            self._combine(None, same, fact, None)
            return None
        self.edits.append(FactEdit(None, fact, place))
        return fact

    def _combine(self, was: Fact | None, ours: Fact, theirs: Fact, place: Place | None) -> None:
        start = was or Fact(ours.id, ours.store, "")
        taken, clashes = merge_fields(start, ours, theirs)
        if "text" in clashes:
            taken = {name: value for name, value in taken.items() if name not in _GO_WITH_TEXT}
        merged = replace(ours, **taken)
        if merged.store != ours.store and merged.form == ours.form:
            merged = replace(merged, form=theirs.form)
        if merged.store != theirs.store:
            merged, place = replace(merged, form=ours.form), None
        wording = _store_and_text(merged)
        if wording != _store_and_text(ours) and wording in self._our_new:
            self.edits.append(FactEdit(ours, None))
            self._add(merged, None)
            return
        self.edits.append(FactEdit(ours, merged, place))
        if "text" in clashes:
            self._keep_both(merged, theirs)
        elif labels := {name: clashes[name] for name in MEANING if name in clashes}:
            self.conflicts.append(_label_conflict(merged, labels, self._names))

    def _keep_both(self, ours: Fact, theirs: Fact) -> None:
        new_id = self._new_id(theirs)
        if theirs.text == theirs.form and self._theirs.is_private(theirs):
            # Without the key, the fact is its encrypted line, which starts with its id.
            line = new_id + theirs.text.removeprefix(theirs.id)
            second = replace(theirs, id=new_id, text=line, form=line)
        else:
            second = replace(theirs, id=new_id, form="")
        if self._add(second, Place(ours.id)):
            self.conflicts.append(_text_conflict(ours, second, self._names))

    def _keep_one_copy(self) -> None:
        """Keep a text of which each side removed a different copy, since both still hold it."""
        removed = [edit for edit in self.edits if edit.after is None]
        if removed:
            left = Counter(f.text for f in apply(self._ours, tuple(self.edits), True)[0].facts)
            wanted = {fact.text for fact in self._theirs.facts if fact.id in self._base.by_id}
            for edit in removed:
                if edit.fact.text in wanted and not left[edit.fact.text]:
                    left[edit.fact.text] += 1
                    self.edits.remove(edit)

    def _place_of(self, fact: Fact) -> Place:
        ids = ["", *(other.id for other in self._theirs.stores[fact.store].facts), None]
        at = ids.index(fact.id)
        return Place(ids[at - 1], ids[at + 1])

    def _new_id(self, fact: Fact) -> str:
        new_id = (
            os.urandom(6).hex()
            if self._theirs.is_private(fact)
            else fresh_id(fact.text, self._taken)
        )
        self._taken.add(new_id)
        return new_id


def _store_and_text(fact: Fact | None) -> tuple[str, str] | None:
    return (fact.store, fact.text) if fact else None


def _meaning_changed(old: Fact, new: Fact) -> bool:
    """Return whether a fact was really edited. That beats a delete, and bookkeeping does not."""
    return any(getattr(old, name) != getattr(new, name) for name in MEANING)


def _text_conflict(ours: Fact, theirs: Fact, names: tuple[str, str]) -> Proposal:
    # Both choices keep the first id, so two machines that choose differently still keep one text.
    reworded = replace(
        ours, **{name: getattr(theirs, name) for name in ("text", "store", *_LABELS)}
    )
    return Proposal(
        digest(f"edited twice {ours.id} {theirs.id}"),
        "contradiction",
        False,
        "edited twice",
        f"Fact {ours.id} was edited on {names[0]} and on {names[1]}. Both wordings are kept for "
        f"now, the second as {theirs.id}.",
        (ours, theirs),
        (
            Choice(f"Keep the one from {names[0]}", (FactEdit(theirs, None),)),
            Choice(
                f"Keep the one from {names[1]}", (FactEdit(theirs, None), FactEdit(ours, reworded))
            ),
            Choice("Keep both", ()),
        ),
        suggested=None,
    )


def _label_conflict(ours: Fact, labels: dict[str, Any], names: tuple[str, str]) -> Proposal:
    return Proposal(
        digest(f"labelled twice {ours.id} {' '.join(labels)}"),
        "write",
        False,
        "labelled twice",
        f"The {' and '.join(labels)} of fact {ours.id} changed on {names[0]} and on {names[1]}. "
        f"It stands as {names[0]} had it.",
        (ours,),
        (
            Choice(f"Keep it as {names[0]} had it", ()),
            Choice(f"Take it as {names[1]} had it", (FactEdit(ours, replace(ours, **labels)),)),
        ),
        suggested=None,
    )


@dataclass(frozen=True)
class PrivateMove:
    """A fact that one side moved to a private store while the other edited it."""

    was: Fact  # as both sides last had it
    private_ids: tuple[str, ...]  # without the key, every fact that arrived with it


def moves_to_private(
    workspace: Workspace, shared: str, rev: str, base: Snapshot, mover: Snapshot, other: Snapshot
) -> Iterator[PrivateMove]:
    """Yield the facts that `mover`, at `rev`, made private since `shared`, and `other` edited."""
    arrived = {fact.id for fact in _private_facts(mover)} - base.by_id.keys()
    contested = {
        fact.id
        for fact in base.facts
        if fact.id not in mover.by_id
        and other.by_id.get(fact.id, fact) != fact
        and not base.is_private(fact)
    }
    if not (arrived and contested):
        return
    for commit in repository_of(workspace).log("--no-merges", f"^{shared}", start=rev):
        if contested.isdisjoint(commit.facts) or arrived.isdisjoint(commit.facts):
            continue
        before, after = (load_side(workspace, at) for at in (commit.parents[0], commit.rev))
        new = [f for f in _private_facts(after) if f.id in arrived and f.id not in before.by_id]
        for fact_id in sorted((contested & before.by_id.keys()) - after.by_id.keys()):
            text = before.by_id[fact_id].text
            if ids := tuple(f.id for f in new if f.text == text or after.stores[f.store].sealed):
                contested.remove(fact_id)
                yield PrivateMove(base.by_id[fact_id], ids)


def _private_facts(snapshot: Snapshot) -> Iterator[Fact]:
    return (f for store in snapshot.stores.values() if store.spec.private for f in store.facts)


def keep_private(moves: Iterable[PrivateMove], merged: Snapshot) -> Iterator[FactEdit | Proposal]:
    """Take each plain copy out of `merged`, and put its edit on the private fact."""
    for move in moves:
        was, ids = move.was, move.private_ids
        plain, private = merged.by_id.get(was.id), merged.by_id.get(ids[0])
        if plain is None or private is None:
            continue
        if private.text == private.form:  # sealed
            yield _still_plain(plain, merged.stores[plain.store].spec.label, private.store, ids)
            continue
        edited, clashes = merge_fields(was, private, plain, _KEPT_WHEN_MOVED)
        yield FactEdit(plain, None)
        if clashes:
            second = replace(plain, id=os.urandom(6).hex(), store=private.store, form="")
            yield FactEdit(None, second)
            yield _private_conflict(private, second)
        else:
            if "text" in edited:
                edited |= {"updated": plain.updated, "source": plain.source}
            yield FactEdit(private, replace(private, **edited))


def _still_plain(plain: Fact, label: str, store: str, ids: tuple[str, ...]) -> Proposal:
    return notice(
        digest(f"still plain {plain.id} {' '.join(ids)}"),
        "made private, and edited",
        f"Fact {plain.id} was moved to {store}, as {' or '.join(ids)}, and edited elsewhere. "
        f"The merge had no key, so the edited copy is still in the clear, in {label}. "
        f"Where the key is, run `lucid move {plain.id} --store {store}`, or `lucid rm {plain.id}`.",
    )


def _private_conflict(private: Fact, second: Fact) -> Proposal:
    return notice(
        digest(f"edited twice {private.id} {second.id}"),
        "edited twice",
        f"Fact {private.id} was edited both in {private.store} and where it was before. Both "
        f"versions are kept in {private.store}, the second as {second.id}: `lucid rm` one of them.",
    )
