"""The working directory picks the harness."""

import os
from pathlib import Path

from lucid.model import Harness, Settings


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
