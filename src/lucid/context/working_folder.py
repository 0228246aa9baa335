"""What a session's working directory decides: its harness, and what it may be told."""

import os
from pathlib import Path

from lucid.harnesses.registry import all_adapters, hook_adapter
from lucid.model import Harness, Settings
from lucid.storage.checkouts import in_main_checkout, real_path
from lucid.workspace.loader import Workspace
from lucid.workspace.projects import (
    is_anothers_brain,
    is_anothers_file,
    is_anothers_memory,
    is_in_a_project,
)


def _claiming(settings: Settings, *folders: Path) -> Harness | None:
    """Return the harness with the closest folder around the first of `folders` that has one."""
    claims = {
        real_path(Path.home() / os.path.expanduser(written)): harness
        for harness in reversed(list(settings.harnesses.values()))
        for written in harness.folders
    }
    for folder in folders:
        places = (real_path(folder), in_main_checkout(folder))
        if around := [claim for claim in claims if any(p.is_relative_to(claim) for p in places)]:
            return claims[max(around, key=lambda claim: len(claim.parts))]
    return None


def harness_at(settings: Settings, *folders: Path) -> Harness:
    """Return the harness that the first of `folders` picks, or else the next.

    If none picks one, it is that of the hook's agent if it has no folders, and else `default`.
    """
    if claiming := _claiming(settings, *folders):
        return claiming
    usual = settings.harnesses.get(hook_adapter().name)
    return usual if usual and not usual.folders else settings.harnesses["default"]


def serves(workspace: Workspace, project: Path, named_harness: bool) -> bool:
    """Return whether a session that started in `project` may use this brain at all.

    A project's brain serves that project and the `folders` of its harnesses. For a harness that
    the user named, it also serves folders that are in no project.
    """
    if not is_anothers_brain(workspace.root, project) or _claiming(workspace.settings, project):
        return True
    return named_harness and not is_in_a_project(project)


def for_project(workspace: Workspace, harness: Harness, project: Path) -> Harness:
    """Return the harness without the stores that are other projects' own files.

    It neither reads nor writes those, unless the user chose it for this project with `folders`.
    """
    if harness.folders:
        return harness
    specs = workspace.settings.stores

    def is_anothers(name: str) -> bool:
        spec = specs[name]
        place = workspace.folder.locate(spec.path)
        for adapter in all_adapters():
            verdict = adapter.is_for_project(spec, place, project)
            if verdict is not None:
                return not verdict
        is_memory = spec.format == "claude" and is_anothers_memory(place, project)
        return is_memory or is_anothers_file(spec, project)

    reads = tuple(name for name in harness.reads if not is_anothers(name))
    writes = "none" if is_anothers(harness.store) else harness.writes
    return harness._replace(reads=reads, writes=writes)
