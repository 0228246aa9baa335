"""The change that makes one fact of several."""

from collections.abc import Sequence
from dataclasses import replace

from lucid.model import KINDS, Change, Fact, FactEdit, Place


def merge_edits(kept: Fact, members: Sequence[Fact], place: Place | None = None) -> Change:
    """Return the edits that leave only `kept`, which is one of the members as it should be.

    It gets the strictest kind, any pin, the earliest date and the latest expiry of them all.
    """
    before = next(fact for fact in members if fact.id == kept.id)
    others = [fact for fact in members if fact is not before]
    expiries = [fact.expires for fact in members]
    merged = replace(
        kept,
        kind=min((fact.kind for fact in members), key=_strictness),
        pinned=any(fact.pinned for fact in members),
        created=min(filter(None, (fact.created for fact in members)), default=None),
        expires=max(filter(None, expiries)) if all(expiries) else None,
        supersedes=(*kept.supersedes, *(fact.id for fact in others)),
    )
    return (FactEdit(before, merged, place), *(FactEdit(fact, None) for fact in others))


def _strictness(kind: str) -> int:
    return KINDS.index(kind) if kind in KINDS else len(KINDS)
