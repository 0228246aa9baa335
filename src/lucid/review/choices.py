"""Turns what a person picks in a proposal (a choice, a wording, some members) into a change."""

from collections.abc import Collection
from dataclasses import replace

from lucid.changes.apply import apply
from lucid.changes.diff import fact_edits
from lucid.model import Change, Fact, FactEdit, LucidError, Proposal, Settings, Snapshot
from lucid.review.lost_proposals import change_of_parts
from lucid.storage.passages import is_passage
from lucid.write.skill_moves import without_skills
from lucid.write.validation import check_room, check_text, clean_text


def needs_a_choice(proposal: Proposal) -> LucidError:
    """Return the error for accepting a proposal that suggests nothing, or offers nothing."""
    if not proposal.choices:
        return LucidError(
            f"Lucid has no change to offer here, so edit the file or reject this. {proposal.reason}"
        )
    listed = "; ".join(f"{n} {choice.label}" for n, choice in enumerate(proposal.choices, 1))
    return LucidError(f"this proposal needs one of its choices: {listed}")


def with_choices_that_fit(
    proposal: Proposal, snapshot: Snapshot, settings: Settings
) -> Proposal | None:
    """Return the proposal less the choices that a limit would refuse, or None if all would be."""
    choices = proposal.choices
    kept = [at for at, choice in enumerate(choices) if _fits(choice.change, snapshot, settings)]
    if len(kept) == len(choices):
        return proposal
    if not kept:
        return None
    return proposal._replace(
        choices=tuple(choices[at] for at in kept),
        losses=tuple(loss for at, loss in enumerate(proposal.losses) if at in kept),
        suggested=kept.index(proposal.suggested) if proposal.suggested in kept else None,
    )


def _fits(change: Change, snapshot: Snapshot, settings: Settings) -> bool:
    # Most choices only cut, and to try each on a large brain would slow a dream down.
    if not any(_may_overfill(edit, settings) for edit in fact_edits(change)):
        return True
    try:
        check_room(change, snapshot, apply(snapshot, change, force=True)[0], settings)
    except LucidError:
        return False
    return True


def _may_overfill(edit: FactEdit, settings: Settings) -> bool:
    old, new = edit.before, edit.after
    if new is None or (settings.stores[new.store].limit is None and new.kind != "constraint"):
        return False
    return (
        not old or (old.store, old.kind) != (new.store, new.kind) or len(new.text) > len(old.text)
    )


def _choice(proposal: Proposal, choice: int | None) -> Change:
    index = proposal.suggested if choice is None else choice
    if index is None or not 0 <= index < len(proposal.choices):
        raise needs_a_choice(proposal)
    return proposal.choices[index].change


def editable_fact(proposal: Proposal, choice: int | None = None) -> Fact | None:
    """Return the fact, as the choice leaves it, that a person may reword before accepting.

    For a contradiction it is the side that is kept, which is where the truth gets written.
    """
    edits = fact_edits(_choice(proposal, choice))
    touched = {edit.fact.id for edit in edits if not edit.after or _rewords(edit)}
    after = {edit.fact.id: edit.after for edit in edits}
    kept = [after.get(fact.id) or fact for fact in proposal.entries if fact.id not in touched]
    reworded = [edit.fact for edit in edits if _rewords(edit)]
    if proposal.separable and len(proposal.entries) > 1:
        return None
    if proposal.kind == "lost":
        return edits[0].after if edits else None
    candidates = kept + reworded if proposal.kind == "contradiction" else reworded + kept
    if proposal.kind == "dead":  # Only the person may know what to write instead.
        candidates = [fact for fact in (*candidates, *proposal.entries) if not is_passage(fact)]
    return candidates[0] if candidates else None


def _rewords(edit: FactEdit) -> bool:
    return edit.after is not None and (edit.before is None or edit.before.text != edit.after.text)


def members_of(proposal: Proposal) -> list[str]:
    """Return what can be left out of a group: its facts' ids, or else its skills' names."""
    return [fact.id for fact in proposal.entries] or list(dict.fromkeys(proposal.skills))


def chosen_change(
    proposal: Proposal,
    choice: int | None = None,
    text: str | None = None,
    only: Collection[str] | None = None,
) -> Change:
    """Return a choice's change, with `text` for its editable fact, for the members in `only`."""
    change = _choice(proposal, choice)
    if only is not None:
        if not proposal.separable:
            raise LucidError("this proposal can only be taken whole")
        if proposal.parts and choice is not None:
            change = change_of_parts(proposal, choice, set(only))
        off = set(members_of(proposal)) - set(only)
        change = change if proposal.entries else without_skills(change, off)
        change = tuple(op for op in change if not (isinstance(op, FactEdit) and op.fact.id in off))
    if text is None:
        return change
    if (fact := editable_fact(proposal, choice)) is None:
        raise LucidError("this choice leaves no one fact to edit")
    check_text(text := clean_text(text))
    edits = [edit for edit in fact_edits(change) if edit.fact == fact]
    edit = edits[0] if edits else FactEdit(fact, fact)
    edited = edit._replace(after=replace(fact, text=text))
    return tuple(edited if op is edit else op for op in change) if edits else (*change, edited)
