"""Where `ask` can send a brief, which facts each place may get, and what the person agreed to."""

import os
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lucid.harnesses.base import Adapter
from lucid.harnesses.registry import all_adapters
from lucid.model import Fact, Harness, LucidError, Settings, Snapshot
from lucid.review.brief import open_facts
from lucid.storage.user import remember, remembered
from lucid.text.urls import split_url

_AGREED = "asked"  # by brain, each destination that the person agreed to, with its last model


@dataclass(frozen=True)
class Destination:
    """An agent's program on this machine, or the URL of an OpenAI-compatible API."""

    name: str  # a harness's name, an agent's or the URL, as `ask` takes it
    title: str
    harness: str  # whose access decides which facts it may get
    agent: str = ""  # the adapter's name; empty for a URL


def program_of(adapter: Adapter) -> str | None:
    """Return the path of the agent's program. One in the working folder is never taken."""
    folders = os.pathsep.join(filter(os.path.isabs, os.get_exec_path()))
    return shutil.which(adapter.program, path=folders)


def destinations(root: Path, settings: Settings, snapshot: Snapshot) -> list[Destination]:
    """Return the installed agents that read the brain, its own first, then the URLs used before."""
    installed = [adapter for adapter in _askable() if program_of(adapter)]
    installed.sort(key=lambda adapter: not _owns(adapter.name, settings))
    found = [_of_agent(adapter, settings) for adapter in installed]
    found += (_of_url(name) for name in agreed(root) if "://" in name)
    return [each for each in found if facts_for(each, settings, snapshot)]


def find_destination(name: str | None, settings: Settings) -> Destination:
    """Return the destination of that name or, with no name, the agent whose memory this is.

    Raise LucidError if there is no such destination, or its program is not installed.
    """
    if name and "://" in name:
        return _of_url(name)
    harness = settings.harnesses.get(name or "")
    if harness and harness.native:
        fitting = [adapter for adapter in _askable() if adapter.name == harness.layout]
    elif name:
        fitting = [adapter for adapter in _askable() if name in (adapter.name, adapter.program)]
    else:
        fitting = [adapter for adapter in _askable() if _owns(adapter.name, settings)]
    if not fitting:
        cause = f"Lucid cannot ask {name!r}" if name else "this brain is no one agent's memory"
        names = ", ".join(adapter.name for adapter in _askable())
        raise LucidError(f"{cause}: name {names}, or a URL such as http://127.0.0.1:11434/v1")
    for adapter in fitting:
        if program_of(adapter):
            return _of_agent(adapter, settings, harness)
    raise LucidError(
        f"cannot ask {fitting[0].title}: there is no `{fitting[0].program}` on PATH. "
        "Install it, or name another agent or a URL"
    )


def facts_for(destination: Destination, settings: Settings, snapshot: Snapshot) -> list[Fact]:
    """Return the facts that the destination may get: for an agent, those that it reads already."""
    harness, agent = settings.harnesses[destination.harness], destination.agent
    facts = open_facts(snapshot, harness)
    if not agent or (harness.name == agent and not harness.native):
        return facts
    stores = {name for name, spec in settings.stores.items() if agent in spec.readers}
    if not any(spec.is_agents_own for spec in settings.stores.values()):
        # The brain is no agent's own, so Lucid serves its stores to any agent under this harness.
        stores |= {name for name, spec in settings.stores.items() if not spec.readers}
    return [fact for fact in facts if fact.store in stores]


def agreed(root: Path) -> dict[str, str]:
    """Return the destinations that the person let this brain be sent to, each with its model."""
    with suppress(KeyError, TypeError, ValueError):
        return dict(remembered()[_AGREED][str(root)])
    return {}


def note_agreed(root: Path, destination: Destination, model: str) -> None:
    """Remember the person's consent. It is kept outside the brain, so no copy can bring one."""
    brains = remembered().get(_AGREED)
    known = brains if isinstance(brains, dict) else {}
    remember(_AGREED, known | {str(root): agreed(root) | {destination.name: model}})


def _askable() -> list[Adapter]:
    return [adapter for adapter in all_adapters() if adapter.program]


def _owns(agent: str, settings: Settings) -> bool:
    """Return whether the agent loads the brain's first store by itself."""
    return agent in settings.stores["MEMORY"].readers


def _of_agent(adapter: Adapter, settings: Settings, named: Harness | None = None) -> Destination:
    harnesses = settings.harnesses
    in_its_layout = (each for each in harnesses.values() if each.layout == adapter.name)
    harness = named or harnesses.get(adapter.name) or next(in_its_layout, harnesses["default"])
    name = named.name if named else adapter.name
    return Destination(name, adapter.title, harness.name, adapter.name)


def _of_url(url: str) -> Destination:
    advice = "that URL is not valid: give one such as http://127.0.0.1:11434/v1"
    parts = split_url(url, "LUCID_API_KEY", advice)
    path = (
        parts.path.rstrip("/").removesuffix("/chat/completions") if parts.path.strip("/") else "/v1"
    )
    address = f"{parts.scheme}://{parts.netloc}{path}"
    return Destination(address, address, "default")
