"""What a dream is told of its project, and how the new text of a file becomes a change."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from lucid.changes.diff import diff
from lucid.harnesses.base import Finding
from lucid.model import Change, Fact, Snapshot, Store
from lucid.storage.checkouts import real_path
from lucid.storage.disk import encoded_like
from lucid.storage.passages import fact_positions, passages_of
from lucid.storage.reconcile import reconcile
from lucid.storage.store_reader import Draft, draft_of
from lucid.workspace.drift import Drift, Side, drifts, missing_imports
from lucid.workspace.instructions import Instructions
from lucid.workspace.loader import Workspace


class ProjectEvidence(NamedTuple):
    """Plain values, so that a dream is made anew when one of them changes."""

    stores: Mapping[Path, str] = {}  # by the real path of a store's file
    drifts: Sequence[Drift] = ()
    missing_imports: Sequence[tuple[Side, Side]] = ()
    mendable: Sequence[Finding] = ()  # those that say what their line should become


def project_evidence(workspace: Workspace) -> ProjectEvidence:
    """Return the evidence of the workspace's project, which is empty if it has none."""
    if workspace.project is None:
        return ProjectEvidence()
    instructions = Instructions(workspace.project)
    specs = workspace.settings.stores.values()
    mendable = (finding for finding in instructions.findings if finding.new_line is not None)
    return ProjectEvidence(
        {
            real_path(workspace.folder.locate(s.path)): s.name
            for s in specs
            if s.format == "markdown"
        },
        list(drifts(instructions)),
        list(missing_imports(instructions)),
        [f for f in mendable if not instructions.waivers.covers(f.code, f.file, f.line)],
    )


def content_of(store: Store) -> str:
    return store.files.get(store.spec.path, b"").decode("utf-8-sig", "replace")


def entries_by_line(store: Store) -> dict[int, Fact]:
    """Return the store's facts and passages, by the line on which each starts."""
    positions = fact_positions(store)
    passages = {position.line: passage for passage, position in passages_of(store).items()}
    return passages | {positions[fact.id].line: fact for fact in store.facts}


def rewritten(snapshot: Snapshot, contents: Mapping[str, str]) -> Change:
    """Return the change that gives each named store's file that text. Facts keep their ids."""
    earlier = {name: snapshot.stores[name] for name in contents}
    # The other stores take part only so that their ids are not given out again.
    drafts = {name: Draft(store, slots=store.facts) for name, store in snapshot.stores.items()}
    for name, store in earlier.items():
        path = store.spec.path
        files = {path: encoded_like(store.files.get(path, b""), contents[name])}
        drafts[name] = draft_of(store.spec, files, b"")
    stores = reconcile(drafts, earlier)
    return diff(Snapshot(earlier), Snapshot({name: stores[name] for name in contents}))
