"""Which store takes a new fact when nobody names one."""

from lucid.harnesses.registry import project_files
from lucid.storage.checkouts import real_path
from lucid.storage.local import UNSERVED
from lucid.workspace.loader import Workspace

MAIN_STORE = "MEMORY"


def main_store(workspace: Workspace) -> str:
    """Return MEMORY, unless a project's agents now read another file in its place.

    The team may have renamed its file since the history began. To make the old one again could
    shadow the new one.
    """
    stores = workspace.settings.stores
    main = stores[MAIN_STORE]
    is_served = not workspace.local.path(UNSERVED).exists()
    is_read = real_path(main.location).exists() if main.location else is_served
    if workspace.files is None or is_read:
        return MAIN_STORE
    by_place = {real_path(spec.location): name for name, spec in stores.items() if spec.location}
    places = (real_path(workspace.home / f.path) for f in project_files() if f.scope == "project")
    return next((by_place[p] for p in places if p in by_place and p.exists()), MAIN_STORE)
