"""Reads another line of history, whose `lucid.toml` may declare other stores than this one."""

from collections.abc import Mapping
from contextlib import suppress

from lucid.git.repository import Repository
from lucid.model import LucidError, Snapshot, StoreSpec
from lucid.storage.folder import SETTINGS_FILE
from lucid.storage.metadata import check_version
from lucid.workspace.loader import Workspace
from lucid.workspace.settings import parse_settings

Specs = Mapping[str, StoreSpec]


def repository_of(workspace: Workspace) -> Repository:
    """Return the brain's repository. Raise LucidError if it has no commit yet."""
    if workspace.repository is None or not workspace.head():
        raise LucidError("there is no history yet: the first change starts it")
    return workspace.repository


def layout_of(spec: StoreSpec) -> tuple[str, str]:
    """Return where and in which format a store is kept."""
    return spec.path, spec.format


def declared(workspace: Workspace, rev: str) -> Specs:
    """Return the stores of a commit's own settings, or none if those cannot be read."""
    with suppress(LucidError):
        if (data := repository_of(workspace).at(rev or None).read(SETTINGS_FILE)) is not None:
            return workspace.parse_settings(data).stores
    return {}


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
