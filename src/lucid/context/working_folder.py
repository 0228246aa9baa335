"""What a session's working directory decides: its harness, and what it may be told."""

import os
from pathlib import Path

from lucid.harnesses.claude_code.home_folder import is_anothers_memory, is_loaded_whole
from lucid.model import Harness, Settings
from lucid.storage.checkouts import in_main_checkout, real_path
from lucid.storage.projects import is_anothers_brain, is_anothers_file, is_in_a_project
from lucid.storage.settings import reader_of
from lucid.workspace.loader import Workspace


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

    If none picks one, it is `claude-code` if that is declared with no folders, and else `default`.
    """
    if claiming := _claiming(settings, *folders):
        return claiming
    usual = settings.harnesses.get("claude-code")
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
        if spec.format == "claude":
            return is_anothers_memory(place, project)
        if spec.format != "markdown" or is_loaded_whole(place, project):
            return False
        if reader_of(spec) == "claude-code":
            return not is_loaded_whole(in_main_checkout(place), in_main_checkout(project))
        return bool(spec.location) and is_anothers_file(place, project)

    reads = tuple(name for name in harness.reads if not is_anothers(name))
    writes = "none" if is_anothers(harness.store) else harness.writes
    return harness._replace(reads=reads, writes=writes)
