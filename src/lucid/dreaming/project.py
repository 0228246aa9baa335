"""What a dream is told of the project that was opened."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from lucid.harnesses.base import Finding
from lucid.storage.checkouts import real_path
from lucid.workspace.loader import Workspace

if TYPE_CHECKING:  # A dream that has been kept, of a brain with no project, needs none of these.
    from lucid.workspace.common_rules import CommonRule
    from lucid.workspace.drift import Drift, Side


class ProjectEvidence(NamedTuple):
    """Plain values, so that a dream is made anew when one of them changes."""

    stores: Mapping[Path, str] = {}  # by the real path of a store's file
    drifts: "Sequence[Drift]" = ()
    missing_imports: "Sequence[tuple[Side, Side]]" = ()
    mendable: Sequence[Finding] = ()  # those that say what their line should become
    common: "Sequence[CommonRule]" = ()


def project_evidence(workspace: Workspace) -> ProjectEvidence:
    """Return the evidence of the workspace's project, which is empty if it has none."""
    if workspace.project is None:
        return ProjectEvidence()
    from lucid.workspace.common_rules import common_rules, expect_user_files
    from lucid.workspace.drift import drifts, missing_imports
    from lucid.workspace.instructions import Instructions

    instructions = Instructions(workspace.project)
    common = list(common_rules(instructions))
    if common:
        expect_user_files(workspace)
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
        common,
    )
