"""The working directory picks the harness."""

import os
from pathlib import Path

from lucid.history.workspace import Workspace
from lucid.model import Harness, Settings
from lucid.storage.claude_loading import is_anothers_memory, is_loaded_whole
from lucid.storage.settings import reader_of


def harness_at(settings: Settings, *folders: Path) -> Harness:
    """The harness with the closest folder around the first of `folders` that has one.

    Outside them all it is `claude-code` if that is declared with no folders, and else `default`.
    """
    claims = [
        (Path(os.path.realpath(Path.home() / os.path.expanduser(written))), harness)
        for harness in settings.harnesses.values()
        for written in harness.folders
    ]
    for folder in map(Path, map(os.path.realpath, folders)):
        if around := [claim for claim in claims if folder.is_relative_to(claim[0])]:
            return max(around, key=lambda claim: len(claim[0].parts))[1]
    usual = settings.harnesses.get("claude-code")
    return usual if usual and not usual.folders else settings.harnesses["default"]


def for_project(workspace: Workspace, harness: Harness, project: Path) -> Harness:
    """A harness that no one chose for this project does not bring in another's own files."""
    specs = workspace.settings.stores

    def is_anothers(name: str) -> bool:
        spec = specs[name]
        if harness.folders or reader_of(spec) != "claude-code":
            return False
        place = workspace.folder.locate(spec.path)
        if spec.format == "claude":
            return is_anothers_memory(place, project)
        return not is_loaded_whole(place, project)

    return harness._replace(reads=tuple(name for name in harness.reads if not is_anothers(name)))
