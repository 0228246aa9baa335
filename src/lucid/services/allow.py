"""`lucid allow`: letting a brain reach the files and the database that its settings name."""

from collections.abc import Collection, Mapping
from pathlib import Path

from lucid.changes.diff import fact_edits
from lucid.git import discovery
from lucid.model import StoreSpec
from lucid.services.history import HistoryService
from lucid.storage.permissions import Permissions, link_place, outside_place, outward_links
from lucid.workspace import provenance
from lucid.workspace.loader import Workspace
from lucid.workspace.settings import find_store, parse_settings
from lucid.write.writer import Writer


def _requests(root: Path, stores: Mapping[str, StoreSpec]) -> dict[str, str]:
    """Return the outside places that are closed, each with its store's name or "" for a link."""
    links = outward_links(root, stores.values())
    links = provenance.arrived_links(root, stores.values(), links)
    if repository := discovery.find_repository(root, stores.values()):
        links += provenance.arrived_skill_links(root, repository)
    known = Permissions(root).read() or {}
    found = {link_place(root, link): "" for link in links}
    found |= {outside_place(root, spec) or "": name for name, spec in stores.items()}
    return {place: name for place, name in found.items() if place and not known.get(place)}


def allow(opened: Workspace, names: Collection[str]) -> list[str]:
    """Open the places of the named stores, or all places, and return them.

    Facts that the brain has for a store, and that its file lacks, are added to the file. Otherwise
    the next sync would take the other machines' facts for deleted here.
    """
    root = opened.root
    settings = parse_settings(root, opened.settings_text())
    stores, index = settings.stores, settings.shared_index
    wanted = {find_store(name, stores) for name in names}
    places = {p: name for p, name in _requests(root, stores).items() if name in wanted or not names}
    if opened.files and not names:
        opened.files.found()
        places |= dict.fromkeys(map(str, opened.files.withheld), "")
    if index and not names and not (Permissions(root).read() or {}).get(index.place):
        places[index.place] = ""
    Permissions(root).record(dict.fromkeys(places, True))
    workspace = Workspace(root, opened=opened.opened)
    if workspace.head():
        history = HistoryService(Writer(workspace))
        edits = fact_edits(history.uncommitted().edits)
        allowed = places.values()
        if lacking := [e.fact.id for e in edits if not e.after and e.fact.store in allowed]:
            history.discard(lacking)
    return list(places)
