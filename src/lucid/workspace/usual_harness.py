"""Chooses the agent whose prompt a person most likely means, where they name none."""

from collections import Counter

from lucid.harnesses.base import Adapter
from lucid.harnesses.registry import adapters_of, home_adapter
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
    owners = adapters_of(settings) if as_guest else home_owners(workspace)
    return next((owner.name for owner in owners if owner.name in settings.harnesses), None)


def home_owners(workspace: Workspace) -> list[Adapter]:
    """Return the agents whose own folder the brain is, by its files or by its settings."""
    return [
        adapter
        for adapter in adapters_of(workspace.settings)
        # The settings list the home agent only in its home, which may have no file to show it.
        if adapter.name == home_adapter().name or adapter.is_home(workspace.root)
    ]
