"""The bookkeeping that goes with a change: dates, sources, tombstones and breaches."""

import os
from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from lucid.changes.diff import fact_edits
from lucid.model import (
    Author,
    Change,
    Fact,
    FactEdit,
    MarkEdit,
    Operation,
    Snapshot,
    breach_mark,
    digest,
    today,
    tombstone_mark,
)
from lucid.storage.folder import Folder
from lucid.text.credentials import holds_secret

OUTSIDE = Author("outside", agent=True)


def stamped(change: Change, snapshot: Snapshot, author: Author) -> Change:
    """Date and sign each new or reworded fact."""
    day = today()
    result: list[Operation] = []
    for operation in change:
        if not isinstance(operation, FactEdit) or operation.after is None:
            result.append(operation)
            continue
        old, new, place = operation.before, operation.after, operation.place
        if old is None or old.text != new.text:
            created = new.created if old else new.created or day
            source = author.name if old or not new.source else new.source
            session = author.session or ("" if old else new.session)
            new = replace(new, created=created, updated=day, source=source, session=session)
        if old and old.store != new.store and old.form == new.form:
            # The form describes the file that the fact leaves. A stored proposal has kept none.
            old = replace(old, form=snapshot.by_id.get(old.id, old).form)
            new = replace(new, form="")
        if old and snapshot.is_private(old) != snapshot.is_private(new):
            # An id made from the text would give it away, so the fact starts a new life.
            result += [FactEdit(old, None), FactEdit(None, replace(new, id=""), place)]
        else:
            result.append(FactEdit(old, new, place))
    return tuple(result)


def decided_by_person(change: Change, result: Snapshot) -> Iterator[MarkEdit]:
    """Yield a tombstone for each text that the person drops, and clear the marks they settle."""
    edits = [edit for edit in fact_edits(change) if not result.is_private(edit.fact)]
    texts = {fact.text for fact in result.facts} if any(edit.before for edit in edits) else set()
    for edit in edits:
        old, new = edit.before, edit.after
        yield MarkEdit(breach_mark(edit.fact.id), None)
        if old and new and old.text == new.text:
            continue
        if old and old.text not in texts and not holds_secret(old, result.marks):
            yield MarkEdit(tombstone_mark(old.text), today())
        if new:
            yield MarkEdit(tombstone_mark(new.text), None)


def version_of(fact: Fact) -> str:
    """Return a digest of what may not change unnoticed in a protected fact."""
    return digest(f"{fact.store}\0{fact.text}\0{fact.protected}")


def noticed(outside: Change, work: Snapshot, folder: Folder) -> Iterator[Operation]:
    """Date what another program wrote, and mark the protected facts that it changed."""
    days: dict[str, str] = {}
    for edit in fact_edits(outside):
        old, new = edit.before, edit.after
        if work.is_private(edit.fact):
            continue
        changed = old and (new is None or version_of(new) != version_of(old))
        if old and changed and old.protected and breach_mark(old.id) not in work.marks:
            yield MarkEdit(breach_mark(old.id), version_of(old))
        # Metadata that differs from the commit's came with the text, as in a restored backup.
        is_reworded = old and new and old.text != new.text and old.updated == new.updated
        if new and (is_reworded or not (old or new.source)):
            if new.store not in days:
                days[new.store] = _written(work, new, folder)
            day = days[new.store]
            created = old.created if old else new.created or day
            yield FactEdit(
                new, replace(new, created=created, updated=day, source=OUTSIDE.name, session="")
            )


def _written(work: Snapshot, fact: Fact, folder: Folder) -> str:
    """Return the day on which the fact's store was last written."""
    written = folder.last_written(work.stores[fact.store].files)
    if not written or "LUCID_TODAY" in os.environ:
        return today()
    return min(today(), date.fromtimestamp(written).isoformat())
