"""Reading another line of history, whose `lucid.toml` may declare other stores than this one."""

from collections.abc import Mapping
from contextlib import suppress

from lucid.git.repository import Repository
from lucid.model import LucidError, Snapshot, StoreSpec
from lucid.storage.folder import SETTINGS_FILE
from lucid.storage.metadata import check_version
from lucid.storage.settings import parse_settings
from lucid.workspace.loader import Workspace
from lucid.write.external_edits import working_state
from lucid.write.writer import Writer

Specs = Mapping[str, StoreSpec]


def repository_of(workspace: Workspace) -> Repository:
    if workspace.repository is None or not workspace.head():
        raise LucidError("this brain has no history yet: run `lucid init`")
    return workspace.repository


def _layout(spec: StoreSpec) -> tuple[str, str]:
    return spec.path, spec.format


def declared(workspace: Workspace, rev: str) -> Specs:
    """The stores of a commit's own settings; none if those cannot be read."""
    with suppress(LucidError):
        if (data := repository_of(workspace).at(rev or None).read(SETTINGS_FILE)) is not None:
            return parse_settings(workspace.root, data).stores
    return {}


def check_usable(workspace: Workspace, rev: str, name: str) -> None:
    """Refuse a side that, once taken in, would leave a brain that does not open."""
    revision = repository_of(workspace).at(rev)
    try:
        check_version(revision)
        if (data := revision.read(SETTINGS_FILE)) is None:
            raise LucidError(f"it has no {SETTINGS_FILE}, so it is not a brain")
        parse_settings(workspace.root, data)
    except LucidError as error:
        raise LucidError(f"cannot use {name}: {error}") from None


def load_side(workspace: Workspace, rev: str) -> Snapshot:
    """A commit's stores, from where its own settings keep them."""
    ours = workspace.settings.stores
    other = {
        name: spec
        for name, spec in declared(workspace, rev).items()
        if name not in ours or _layout(spec) != _layout(ours[name])
    }
    return (Workspace(workspace.root, other) if other else workspace).load(rev)


def check_withheld(workspace: Workspace, base: str, rev: str, name: str) -> None:
    """Refuse if `rev` has changed, since `base`, something whose version here git may not hold.

    A merge could commit neither version, so every other machine would lose the one from `rev`.
    """
    seen = working_state(workspace)
    facts, paths = seen.withheld_facts, seen.withheld_files
    if not (facts or paths):
        return
    old, new = load_side(workspace, base), load_side(workspace, rev)
    clashes = [p for p in paths if new.files.get(p) not in (old.files.get(p), seen.work.files[p])]
    for fact in facts:
        theirs = new.by_id.get(fact.id)
        if theirs != old.by_id.get(fact.id) and not (theirs and theirs.text == fact.text):
            clashes.append(f"fact {fact.id}")
    if clashes:
        raise LucidError(
            f"{clashes[0]} holds a credential, which keeps it out of git, and {name} has another "
            "version: settle the credential in Review (`lucid dream`), then try again"
        )


def writer_for(writer: Writer, rev: str, name: str, base: str) -> Writer:
    """A writer that also knows the stores that only `rev` declares.

    It takes Lucid's lock for itself, so ask for it before holding that.
    """
    workspace = writer.workspace
    check_usable(workspace, rev, name)
    ours, theirs, shared = (
        workspace.settings.stores,
        declared(workspace, rev),
        declared(workspace, base),
    )
    for store, spec in theirs.items():
        known = [_layout(specs[store]) for specs in (ours, shared) if store in specs]
        rivals = [s for s in ours.values() if s.path == spec.path and store not in ours]
        if rivals or (store in ours and _layout(spec) not in known):
            raise LucidError(
                f"{name} keeps the store {store} at {spec.path}, as {spec.format}: "
                f"make the same change to {SETTINGS_FILE} and to the files here first"
            )
    if extra := {store: spec for store, spec in theirs.items() if store not in ours}:
        return Writer(Workspace(workspace.root, extra))
    return writer
