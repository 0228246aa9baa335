"""Stores whose `path` in `lucid.toml` has changed since a commit."""

from contextlib import suppress

from lucid.git.discovery import is_store_file, store_patterns
from lucid.model import LucidError, StoreSpec
from lucid.storage.folder import SETTINGS_FILE
from lucid.storage.formats.registry import format_of
from lucid.storage.settings import parse_settings
from lucid.workspace.loader import Workspace


def stores_moved_since(workspace: Workspace, rev: str) -> dict[str, StoreSpec]:
    """Return the stores that the commit kept at another path than today's, as it declared them."""
    today = workspace.settings.stores
    data = workspace.require_repository().at(rev or None).read(SETTINGS_FILE)
    if data is None or data == workspace.folder.read(SETTINGS_FILE):
        return {}
    in_use = {spec.path for spec in today.values()}
    with suppress(LucidError):
        then = parse_settings(workspace.root, data).stores
        return {name: s for name, s in then.items() if name in today and s.path not in in_use}
    return {}


def retired_files(workspace: Workspace, rev: str) -> list[str]:
    """Return the commit's files that belong to no store any more, since a path has changed."""
    revision = workspace.require_repository().at(rev or None)
    patterns = store_patterns(workspace.settings.stores.values())
    return [
        path
        for spec in stores_moved_since(workspace, rev).values()
        for path in format_of(spec).paths(spec, revision)
        if revision.blob(path) and not is_store_file(path, patterns)
    ]
