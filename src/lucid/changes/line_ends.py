"""The uncommitted edits of a clone, less the line ends that git's `core.autocrlf` gave it."""

from dataclasses import replace

from lucid.changes.outside import Outside, look_outside
from lucid.history.home import converted_files
from lucid.history.workspace import Workspace


def real_edits(workspace: Workspace) -> Outside:
    """Return what other programs have written. A file that git only converted is unchanged."""
    seen = look_outside(workspace)
    converted = converted_files(workspace.repository) if workspace.repository else {}
    if not converted:
        return seen
    stores = {
        name: store._replace(files=seen.public.stores[name].files)
        for name, store in seen.committed.stores.items()
        if store.files and store.files.keys() <= converted.keys()
    }
    return seen._replace(
        committed=replace(seen.committed, stores={**seen.committed.stores, **stores}),
        paths=[path for path in seen.paths if path not in converted],
    )
