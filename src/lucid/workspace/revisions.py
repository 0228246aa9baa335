"""Reads commits whose `lucid.toml` may declare other stores than today's does."""

from collections.abc import Mapping
from contextlib import suppress

from lucid.git.repository import Repository
from lucid.model import LucidError, Snapshot, StoreSpec
from lucid.storage.folder import SETTINGS_FILE
from lucid.storage.metadata import check_version
from lucid.workspace.loader import Workspace
from lucid.workspace.settings import parse_settings, place_of

Specs = Mapping[str, StoreSpec]


def repository_of(workspace: Workspace) -> Repository:
    """Return the brain's repository. Raise LucidError if it has no commit yet."""
    if workspace.repository is None or not workspace.head():
        raise LucidError("there is no history yet: the first change starts it")
    return workspace.repository


def layout_of(spec: StoreSpec) -> tuple[str, str]:
    """Return where and in which format a store is kept."""
    return spec.path, spec.format


def stores_in(workspace: Workspace, settings: bytes | None) -> Specs:
    """Return the stores of a version of `lucid.toml`, or none if it is missing or broken."""
    with suppress(LucidError):
        if settings is not None:
            return workspace.parse_settings(settings).stores
    return {}


def declared(workspace: Workspace, rev: str) -> Specs:
    """Return the stores of a commit's own settings, or none if those cannot be read."""
    return stores_in(workspace, _settings_at(workspace, rev))


def _settings_at(workspace: Workspace, rev: str) -> bytes | None:
    repository = workspace.repository
    return repository.at(rev or None).read(SETTINGS_FILE) if repository else None


def _declared_otherwise(workspace: Workspace, rev: str) -> Specs:
    """Act as `declared`, but return no stores if the commit's settings are today's."""
    settings = _settings_at(workspace, rev)
    is_todays = settings == workspace.folder.read(SETTINGS_FILE)
    return {} if is_todays else stores_in(workspace, settings)


def stores_dropped_since(workspace: Workspace, rev: str) -> dict[str, StoreSpec]:
    """Return the stores that the commit declares, and today's settings do not by any name."""
    today, then = workspace.settings.stores, _declared_otherwise(workspace, rev)
    places = set(map(place_of, today.values()))
    return {n: spec for n, spec in then.items() if n not in today and place_of(spec) not in places}


def stores_declared_since(workspace: Workspace, rev: str) -> set[str]:
    """Return the stores whose files the commit's `lucid.toml` did not name."""
    today, then = workspace.settings.stores, _declared_otherwise(workspace, rev)
    places = set(map(place_of, then.values()))
    return {name for name, spec in today.items() if then and place_of(spec) not in places}


def stores_moved_since(workspace: Workspace, rev: str) -> dict[str, StoreSpec]:
    """Return the stores that the commit kept at another path than today's, as it declared them."""
    today, then = workspace.settings.stores, _declared_otherwise(workspace, rev)
    in_use = {spec.path for spec in today.values()}
    return {name: spec for name, spec in then.items() if name in today and spec.path not in in_use}


def check_usable(workspace: Workspace, rev: str, name: str) -> None:
    """Raise LucidError if taking in `rev` would leave a brain that does not open."""
    revision = repository_of(workspace).at(rev)
    try:
        check_version(revision)
        if (data := revision.read(SETTINGS_FILE)) is None:
            raise LucidError(f"it has no {SETTINGS_FILE}, so it is not a brain")
        parse_settings(workspace.root, data)
    except LucidError as error:
        raise LucidError(f"cannot use {name}: {error}") from None


def load_side(workspace: Workspace, rev: str) -> Snapshot:
    """Return a commit's snapshot, with each store read from where its own settings keep it."""
    ours = workspace.settings.stores
    other = {
        name: spec
        for name, spec in declared(workspace, rev).items()
        if name not in ours or layout_of(spec) != layout_of(ours[name])
    }
    return (workspace.with_stores(other) if other else workspace).load(rev)
