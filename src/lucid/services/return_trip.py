"""Moving a fact back to a store that it once left, into the shape and place that it had there."""

from dataclasses import replace

from lucid.model import Fact, FactEdit, Place, Snapshot
from lucid.services.fact_history import FactHistory
from lucid.storage.formats.registry import format_of
from lucid.workspace.loader import Workspace


def move_edit(workspace: Workspace, snapshot: Snapshot, fact: Fact, store: str) -> FactEdit:
    """Return the edit that moves a fact to a store.

    An archive keeps only a fact's words. History still has its step number, or its file name and
    header, and they come back with a fact that has not been reworded since it left.
    """
    plain = FactEdit(fact, replace(fact, store=store))
    store_format = format_of(snapshot.stores[store].spec)
    if workspace.repository is None or fact.store == store or not store_format.holds_prose:
        return plain
    earlier = FactHistory(workspace, workspace.repository).before_leaving(fact, store)
    if earlier is None:
        return plain
    was = earlier.by_id[fact.id]
    siblings = earlier.stores[store].facts
    at = siblings.index(was)
    here = {known.id: known for known in snapshot.stores[store].facts}
    previous = next((here[f.id] for f in reversed(siblings[:at]) if f.id in here), None)
    following = next((here[f.id] for f in siblings[at + 1 :] if f.id in here), None)
    if store_format.has_headings:
        # Only a neighbour that still has the same headings and lead-ins shows a safe place.
        previous, following = (
            neighbour if neighbour and neighbour.context == was.context else None
            for neighbour in (previous, following)
        )
        if fact.topic != was.topic or not (previous or following):
            return plain
    restored = replace(
        fact,
        store=store,
        text=was.text,
        form=was.form,
        context=was.context,
        lead_in=was.lead_in,
        role=was.role,
        comments=was.comments,
    )
    place = Place(previous.id if previous else None, following.id if following else None)
    return FactEdit(fact, restored, place)
