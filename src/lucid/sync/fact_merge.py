"""The three-way merge of facts. No text that either side wrote is dropped."""

import os
from collections import Counter
from collections.abc import Collection
from dataclasses import fields, replace
from typing import Any

from lucid.changes.apply import MEANING, apply
from lucid.changes.diff import diff, fact_edits
from lucid.model import Choice, Fact, FactEdit, Place, Proposal, Snapshot, digest, fresh_id

_FIELDS = tuple(field.name for field in fields(Fact) if field.name != "id")
_LABELS = tuple(name for name in MEANING if name not in ("text", "store"))
_GO_WITH_TEXT = ("text", "form", "updated", "source", "session")


class FactMerge:
    """`edits` put their side on ours, and `questions` are what a person must settle.

    `names` are ours and theirs. Facts in `spared` stay although they removed them.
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
        self.questions: list[Proposal] = []
        self._our_new = {
            (fact.store, fact.text): fact
            for fact in ours.by_id.values()
            if _key(base.by_id.get(fact.id)) != _key(fact) != _key(theirs.by_id.get(fact.id))
        }
        their_edits = fact_edits(diff(base, theirs, ()))
        places = {edit.fact.id: edit.place for edit in their_edits}
        for old, new, _ in their_edits:
            if old and not new and old.id not in spared:
                self._remove(old)
        for fact in theirs.by_id.values():
            was = base.by_id.get(fact.id)
            if fact.id in places or (was and was.form != fact.form):
                self._take(was, fact, places.get(fact.id))
        self._keep_one_copy()

    def _remove(self, old: Fact) -> None:
        if (current := self._ours.by_id.get(old.id)) and not _edited(old, current):
            self.edits.append(FactEdit(current, None))

    def _take(self, was: Fact | None, theirs: Fact, place: Place | None) -> None:
        current = self._ours.by_id.get(theirs.id)
        if current is None:
            if was is None or _edited(was, theirs):
                self._add(theirs, place or self._place_of(theirs))
        elif was is None and current.store != theirs.store:
            self._add(replace(theirs, id=self._new_id(theirs)), place)
        else:
            self._combine(was, current, theirs, place if was else None)

    def _add(self, fact: Fact, place: Place | None) -> Fact | None:
        """None if we have come to the same text, which then takes its labels."""
        if twin := self._our_new.pop((fact.store, fact.text), None):
            self._combine(None, twin, fact, None)
            return None
        self.edits.append(FactEdit(None, fact, place))
        return fact

    def _combine(self, was: Fact | None, ours: Fact, theirs: Fact, place: Place | None) -> None:
        start = was or Fact(ours.id, ours.store, "")
        taken: dict[str, Any] = {}
        clashes: dict[str, Any] = {}
        for name in _FIELDS:
            old, mine, other = (getattr(fact, name) for fact in (start, ours, theirs))
            if other not in (old, mine):
                (taken if mine == old else clashes)[name] = other
        if "text" in clashes:
            taken = {name: value for name, value in taken.items() if name not in _GO_WITH_TEXT}
        merged = replace(ours, **taken)
        if merged.store != ours.store and merged.form == ours.form:
            merged = replace(merged, form=theirs.form)
        if merged.store != theirs.store:
            merged, place = replace(merged, form=ours.form), None
        if _key(merged) != _key(ours) and _key(merged) in self._our_new:
            self.edits.append(FactEdit(ours, None))
            self._add(merged, None)
            return
        self.edits.append(FactEdit(ours, merged, place))
        if "text" in clashes:
            self._keep_both(merged, theirs)
        elif labels := {name: clashes[name] for name in MEANING if name in clashes}:
            self.questions.append(_labelled_twice(merged, labels, self._names))

    def _keep_both(self, ours: Fact, theirs: Fact) -> None:
        new_id = self._new_id(theirs)
        if theirs.text == theirs.form and self._theirs.is_private(
            theirs
        ):  # sealed: the line has the id
            line = new_id + theirs.text.removeprefix(theirs.id)
            twin = replace(theirs, id=new_id, text=line, form=line)
        else:
            twin = replace(theirs, id=new_id, form="")
        if self._add(twin, Place(ours.id)):
            self.questions.append(_worded_twice(ours, twin, self._names))

    def _keep_one_copy(self) -> None:
        """Each side may have removed a different copy of a text that both still hold."""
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


def _key(fact: Fact | None) -> tuple[str, str] | None:
    return (fact.store, fact.text) if fact else None


def _edited(old: Fact, new: Fact) -> bool:
    """An edit beats a delete; mere bookkeeping does not."""
    return any(getattr(old, name) != getattr(new, name) for name in MEANING)


def _worded_twice(ours: Fact, theirs: Fact, names: tuple[str, str]) -> Proposal:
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


def _labelled_twice(ours: Fact, labels: dict[str, Any], names: tuple[str, str]) -> Proposal:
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
