"""Handles stores that `lucid.toml` declares, drops or gives another path.

A store's file belongs to its user: declaring the store, or taking that back, leaves the file alone.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from lucid.changes.diff import stores_of
from lucid.git.discovery import is_store_file, store_patterns
from lucid.model import Blob, Change, FactEdit, Operation, Snapshot, StoreSpec
from lucid.storage.folder import SETTINGS_FILE
from lucid.storage.formats.base import format_of
from lucid.storage.metadata import metadata_path
from lucid.workspace.loader import Workspace
from lucid.workspace.revisions import stores_in, stores_moved_since
from lucid.workspace.settings import place_of
from lucid.write.external_edits import WorkingState
from lucid.write.policy import INIT_ACTION, OUTSIDE_ACTION


def sparing_files(workspace: Workspace, change: Change, work: Snapshot) -> Change:
    """Return a change from history without its edits to the files that it must not touch.

    Those are the files of closed stores, and of stores that the change declares on a file which
    is there already. Such a file's facts only get their labels back.
    """
    existing = {name for name in workspace.incoming if work.stores[name].files}
    spared = existing | workspace.closed.keys()
    if not spared:
        return change
    present = {(fact.store, fact.text): fact for fact in work.facts if fact.store in existing}

    def kept(operation: Operation) -> Iterator[Operation]:
        if spared.isdisjoint(stores_of((operation,))):
            yield operation
        elif isinstance(operation, FactEdit):
            old, new, place = operation.before, operation.after, operation.place
            if old and old.store not in spared:
                yield FactEdit(old, None)
            elif new and new.store not in spared:
                yield FactEdit(None, new, place)
            if new and (there := present.get((new.store, new.text))):
                labelled = replace(new, id=there.id, form=there.form, topic=there.topic)
                yield FactEdit(there, labelled)

    return tuple(part for operation in change for part in kept(operation))


def with_files_kept(workspace: Workspace, work: Snapshot, result: Snapshot) -> Snapshot:
    """Return `result` with each one-file store that Lucid did not make emptied, not deleted."""
    kept = {
        name: store._replace(files=work.stores[name].files)
        for name, store in result.stores.items()
        if store.spec.path in work.stores[name].files.keys() - store.files.keys()
        and name not in _leaving(workspace, work, result)
        and not _is_lucids(workspace, store.spec.path)
    }
    return replace(result, stores={**result.stores, **kept}) if kept else result


def let_go(workspace: Workspace, work: Snapshot, result: Snapshot) -> set[str]:
    """Return the stores that the brain gives up in `result`, and whose files stay untouched."""
    return {
        name
        for name in _leaving(workspace, work, result)
        if work.stores[name].spec.location
        or not all(_is_lucids(workspace, path) for path in work.stores[name].files)
    }


def moved_back(
    workspace: Workspace, seen: WorkingState, result: Snapshot
) -> dict[str, Blob | None]:
    """Return the last commit's files and records of each store whose new path is discarded."""
    revision = workspace.require_repository().at(seen.rev or None)
    leaving = _leaving(workspace, seen.work, result)
    if not leaving or result.files.get(SETTINGS_FILE) != revision.get(SETTINGS_FILE):
        return {}
    specs = _declared(workspace, result)
    return {
        path: revision.blob(path)
        for name in leaving & specs.keys()
        for path in (*format_of(specs[name]).paths(specs[name], revision), metadata_path(name))
    }


def _leaving(workspace: Workspace, work: Snapshot, result: Snapshot) -> set[str]:
    """Return the stores whose files the settings of `result` no longer name."""
    if work.files.get(SETTINGS_FILE) == result.files.get(SETTINGS_FILE):
        return set()
    specs = _declared(workspace, result)
    return {
        name
        for name, store in work.stores.items()
        if name not in specs or place_of(specs[name]) != place_of(store.spec)
    }


def _declared(workspace: Workspace, snapshot: Snapshot) -> Mapping[str, StoreSpec]:
    settings = snapshot.files.get(SETTINGS_FILE)
    return stores_in(workspace, settings.read() if settings else None)


def _is_lucids(workspace: Workspace, path: str) -> bool:
    """Return whether the file came into being through a change that Lucid wrote."""
    repository = workspace.repository
    if repository is None or not repository.at(repository.head()).blob(path):
        return False
    added = repository.log("-1", "--no-renames", "--diff-filter=A", paths=[path])
    return any(commit.action not in ("", INIT_ACTION, OUTSIDE_ACTION) for commit in added)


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
