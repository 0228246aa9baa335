"""Keeping what facts mean while a change moves them, or the lead-ins that govern them.

A fact that leaves its lead-in takes the lead-in's words along. A change that would leave facts
without theirs, or put one under a prohibition, is refused: nobody asked to reword those facts.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from lucid.model import Change, Fact, FactEdit, LucidError, Place, Store, digest, labelled
from lucid.storage.formats.comments import is_machine_comment
from lucid.storage.formats.context import (
    forbids,
    is_bare_prohibition,
    label_of,
    new_qualifiers,
    qualifies,
)
from lucid.text.visible import counted

_LONGEST_QUOTE = 40


class Standing(NamedTuple):
    """Where a fact stands in a Markdown file."""

    governors: tuple[Fact, ...]  # the bold title and lead-ins above it
    labels: tuple[str, ...]  # their words as plain text
    context: tuple[str, ...]  # those with the headings
    is_generated: bool
    governs_block: bool  # it introduces a code block, a table or a quotation
    has_moved: bool

    @property
    def qualifiers(self) -> list[str]:
        """Return the labels above it that forbid or restrict and are no facts, as headings are."""
        return [label for label in self.context if qualifies(label) and label not in self.labels]


def arrivals(before: Store, after: Store, now: Mapping[str, Standing] | None = None) -> Change:
    """Return the edits that write into each fact from another store the context that it left.

    `now` gives each fact's new standing, if the store has headings.
    """
    placed = [fact for fact in after.facts if not fact.form and (fact.context or fact.comments)]
    if not placed:
        return ()
    known = {fact.id for fact in before.facts}
    contexts_here = {fact.context for fact in before.facts if fact.context}
    has_headings = now is not None
    shows_topics = has_headings or not after.spec.always or after.spec.private
    edits = []
    for fact in placed:
        # A part of a fact that was split here has not left its context.
        is_at_home = now[fact.id].context == fact.context if now else fact.context in contexts_here
        if fact.id in known or is_at_home:
            continue
        text = _with_labels(labels_left(fact, has_headings, shows_topics), fact.text)
        if not has_headings:
            notes = (comment for comment in fact.comments if not is_machine_comment(comment))
            text = " ".join((text, *notes))
        comments = fact.comments if has_headings else ()
        settled = replace(fact, text=text, context=(), lead_in="", role="", comments=comments)
        edits.append(FactEdit(fact, settled))
    return tuple(edits)


def labels_left(fact: Fact, has_headings: bool, shows_topics: bool) -> Sequence[str]:
    """Return the part of a fact's context that its new store would not show."""
    labels: Sequence[str] = fact.context
    if has_headings:  # its comments come along as they are
        labels = [label for label in labels if not any(label in c for c in fact.comments)]
    if not (labels and (fact.topic or fact.lead_in or fact.comments)):
        # The title of a note only names it, unless it forbids what the note then lists.
        return [label for label in labels if qualifies(label) and not qualifies(fact.text)]
    topic = label_of(fact.topic)
    if has_headings and topic in labels:  # it becomes the heading there, whatever its level was
        at = labels.index(topic)
        return [*labels[:at], *labels[at + 1 :]]
    if labels[0] == topic and shows_topics and not qualifies(topic):
        return labels[1:]
    return labels


def _with_labels(labels: Sequence[str], text: str) -> str:
    from lucid.text.secrets import mask

    return labelled([mask(label) for label in labels], text)


def returns(before: Store, after: Store, now: Mapping[str, Standing]) -> Change:
    """Return the edits that put a fact back under the heading or lead-in that it took along."""
    known = {fact.id for fact in before.facts}
    arrived = [
        fact
        for fact in after.facts
        # A fact that is named for its present text is new, and its writer chose those words.
        if not (fact.id in known or fact.form or fact.context or fact.id == digest(fact.text))
    ]
    if not arrived:
        return ()
    last_under: dict[tuple[str, str], Fact] = {}
    for fact in after.facts:
        if fact.id in known and fact.lead_in and not fact.role:
            opening = _with_labels(fact.context, "")
            short = _with_labels(labels_left(fact, True, True), "")
            last_under[fact.topic, opening] = last_under[fact.topic, short] = fact
    edits = []
    for fact in arrived:
        for (topic, opening), sibling in last_under.items():
            rest = fact.text.removeprefix(opening)
            if topic == fact.topic and rest != fact.text and opening and rest.strip():
                back = replace(fact, text=rest, context=sibling.context, lead_in=sibling.lead_in)
                edits.append(FactEdit(fact, back, Place(sibling.id)))
                break
        else:
            text = _without_labels(now[fact.id].qualifiers, fact.text)
            if text != fact.text:
                edits.append(FactEdit(fact, replace(fact, text=text)))
    return tuple(edits)


def rearrangements(
    old_facts: Sequence[Fact],
    new_facts: Sequence[Fact],
    was: Mapping[str, Standing],
    now: Mapping[str, Standing],
) -> Iterator[FactEdit]:
    """Yield an edit for each fact that has moved out from under a lead-in within its file.

    `was` and `now` give each fact's standing by its id. Raise LucidError if the change would alter
    what another fact or a code block says, or would put a fact where a program overwrites it.
    """
    texts = {fact.id: fact.text for fact in new_facts}
    reworded = {fact.id for fact in old_facts if texts.get(fact.id, fact.text) != fact.text}
    _check_lead_ins_stay(old_facts, was, now)
    _check_lead_ins_move_with_their_facts(was, now)
    for fact in new_facts:
        old, new = was.get(fact.id), now.get(fact.id)
        if new and new.is_generated and not (old and old.is_generated):
            raise LucidError("a program generates that part of the file, and would overwrite it")
        if old is None or new is None:
            continue
        for governor, label in zip(new.governors, new.labels, strict=True):
            is_new = governor.id not in reworded and label not in old.labels
            if is_new and qualifies(label):
                raise LucidError(_changed_by(fact, label))
        left = [
            label
            for governor, label in zip(old.governors, old.labels, strict=True)
            if governor.id not in reworded and label not in new.labels
        ]
        if left and not any(
            now[moved.id].has_moved for moved in (fact, *old.governors) if moved.id in now
        ):
            raise LucidError(f"that would come between {_quoted(left[-1])} and what it introduces")
        text = fact.text
        if new.has_moved and fact.id not in reworded:
            left = [*_qualifiers_left(fact, old, new), *left]
            text = _without_labels(new.qualifiers, text)
        if left or text != fact.text:
            lead_in = new.governors[-1].text if new.governors else ""
            yield FactEdit(fact, replace(fact, text=_with_labels(left, text), lead_in=lead_in))


def check_headings(fact: Fact, neighbour: Fact) -> None:
    """Raise LucidError if a heading above `neighbour` would forbid or restrict `fact` beside it."""
    topic = label_of(neighbour.topic)
    # The context goes on with lead-ins, which depend on the very place: `rearrangements` has those.
    depth = neighbour.context.index(topic) + 1 if topic in neighbour.context else 0
    for label in new_qualifiers(neighbour.context[:depth], fact):
        advice = ". If you mean that, make it the fact's topic" if label == topic else ""
        raise LucidError(f"{_changed_by(fact, label)}{advice}")


def _changed_by(fact: Fact, label: str) -> str:
    return f"that would put {_quoted(fact.text)} under {_quoted(label)}, which changes what it says"


def spent_lead_ins(
    new_facts: Sequence[Fact], was: Mapping[str, Standing], now: Mapping[str, Standing]
) -> Iterator[FactEdit]:
    """Yield the removal of each bare "Do not:" whose last fact has gone.

    It says nothing by itself, and would forbid whatever is written below it next.
    """
    had_facts = {governor.id for standing in was.values() for governor in standing.governors}
    in_use = {
        governor.id
        for fact_id, standing in now.items()
        for governor in standing.governors
        if fact_id not in was or standing.has_moved or governor.id in _ids(was[fact_id].governors)
    }
    spent = had_facts - in_use
    for fact in new_facts:
        is_spent = fact.id in spent and not was[fact.id].governs_block
        if is_spent and is_bare_prohibition(fact.text) and not fact.pinned:
            yield FactEdit(fact, None)


def _ids(facts: Sequence[Fact]) -> set[str]:
    return {fact.id for fact in facts}


def _qualifiers_left(fact: Fact, old: Standing, new: Standing) -> list[str]:
    """Return the headings such as "Never" that a moved fact needs, and no longer stands under."""
    opening = " ".join(fact.text.split()[:2])
    is_still_forbidden = forbids(opening) or any(map(forbids, new.context))
    return [
        label
        for label in old.qualifiers
        if label not in new.context and not (forbids(label) and is_still_forbidden)
    ]


def _without_labels(labels: Sequence[str], text: str) -> str:
    """Return the text less the opening that it was given when it left those labels."""
    rest = text.removeprefix(_with_labels(labels, ""))
    return rest if rest.strip() else text


def _check_lead_ins_stay(
    old_facts: Sequence[Fact], was: Mapping[str, Standing], now: Mapping[str, Standing]
) -> None:
    """Raise LucidError if a lead-in goes while what it introduces stays.

    Its words are not written into those facts, as it may be going because it is private.
    """
    orphans: dict[str, int] = {}
    for fact_id in was.keys() & now.keys():
        old = was[fact_id]
        for governor, label in zip(old.governors, old.labels, strict=True):
            if governor.id not in now and label not in now[fact_id].labels:
                orphans[governor.id] = orphans.get(governor.id, 0) + 1
    for fact in old_facts:
        if fact.id in orphans:
            raise LucidError(
                f"{_quoted(fact.text)} introduces {counted(orphans[fact.id], 'fact')} that would "
                "say something else without it: take those too, or edit it instead"
            )
        still_governs = fact.id in now and now[fact.id].governs_block
        is_edited = fact.id in now and now[fact.id].governors == was[fact.id].governors
        if was[fact.id].governs_block and qualifies(fact.text) and not (still_governs or is_edited):
            raise LucidError(
                f"{_quoted(fact.text)} introduces a code block or a table that would say "
                "something else without it: edit the file to take both out"
            )


def _check_lead_ins_move_with_their_facts(
    was: Mapping[str, Standing], now: Mapping[str, Standing]
) -> None:
    """Raise LucidError if a lead-in moves away from its facts, or on top of others."""
    affected: Counter[str] = Counter()
    for fact_id in was.keys() & now.keys():
        old, new = was[fact_id].governors, now[fact_id].governors
        if now[fact_id].has_moved:
            continue
        for governor in (*old, *new):
            is_shared = all(governor.id in (fact.id for fact in side) for side in (old, new))
            if (
                not is_shared
                and governor.id in was
                and governor.id in now
                and now[governor.id].has_moved
            ):
                affected[governor.id] += 1
                is_swap = was[governor.id].context == now[governor.id].context
                # Changing places with one neighbour is as much a move of that neighbour.
                if affected[governor.id] > 1 or not is_swap:
                    raise LucidError(
                        f"moving {_quoted(governor.text)} would change which facts it introduces: "
                        "move it with its own facts, to the end of a list"
                    )


def _quoted(text: str) -> str:
    from lucid.text.secrets import mask

    words = label_of(mask(text))
    return f'"{words}"' if len(words) <= _LONGEST_QUOTE else f'"…{words[-_LONGEST_QUOTE:]}"'
