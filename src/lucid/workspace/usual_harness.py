"""Chooses the agent whose prompt a person most likely means, where they name none."""

from collections import Counter

from lucid.harnesses.registry import adapters_of
from lucid.model import Settings
from lucid.workspace.loader import Workspace
from lucid.workspace.settings import is_guest


def most_loading(settings: Settings) -> str | None:
    """Return the agent that loads the most of a project: of its own files, then of all."""
    own, overall = Counter[str](), Counter[str]()
    for name, spec in settings.stores.items():
        for load in settings.loads.get(name, ()):
            if load.when == "always":
                overall[load.agent] += 1
                own[load.agent] += spec.scope != "user"
    return max(overall, key=lambda agent: (own[agent], overall[agent]), default=None)


def usual_harness(workspace: Workspace) -> str | None:
    """Return the harness of the agent whose project or home this is, or None in a general brain."""
    settings, root = workspace.settings, workspace.root
    if workspace.files:
        return most_loading(settings)
    as_guest = is_guest(root, settings.stores.values())
    owners = (a.name for a in adapters_of(settings) if as_guest or a.is_home(root))
    return next((name for name in owners if name in settings.harnesses), None)
