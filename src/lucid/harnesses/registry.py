"""Finds the adapters in the entry-point group `lucid.harnesses`, and imports each when asked."""

import os
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path

from lucid.harnesses.base import Adapter, AgentFile, HookAdapter
from lucid.model import OWN_LAYOUT, LucidError, Settings, StoreSpec

GROUP = "lucid.harnesses"
# Lucid's own brains are laid out like this agent's home, so each of them has a harness for it.
HOME_AGENT = "hermes"
# `lucid hook` speaks this agent's protocol.
_HOOK_AGENT = "claude-code"

_SECTION = re.compile(rf"(?ms)^\[{re.escape(GROUP)}\]\s*$(.*?)(?=^\[|\Z)")
_ENTRY = re.compile(r"(?m)^([\w-]+) *= *([\w.]+) *: *(\w+)")


@cache
def entry_points() -> dict[str, tuple[str, str]]:
    """Return the module and the class of each installed adapter, by name, and import none.

    The files are read directly, as `importlib.metadata` would add half to `lucid prompt`'s time.
    """
    found: dict[str, tuple[str, str]] = {}
    for text in _entry_point_files():
        for name, module, attribute in _ENTRY.findall("".join(_SECTION.findall(text))):
            found.setdefault(name, (module, attribute))
    found.pop(OWN_LAYOUT, None)
    return dict(sorted(found.items()))


def _entry_point_files() -> Iterator[str]:
    for folder in filter(os.path.isabs, sys.path):
        try:
            names = sorted(os.listdir(folder))
        except OSError:
            continue
        for name in names:
            if name.endswith((".dist-info", ".egg-info")):
                path = f"{folder}/{name}/entry_points.txt"
                with suppress(OSError), open(path, "rb") as file:
                    yield file.read().decode(errors="replace")


@cache
def adapter_named(name: str) -> Adapter:
    """Return the adapter. Raise LucidError if it is not installed or does not load."""
    if name not in entry_points():
        raise LucidError(f"the adapter {name} is not installed: install its package again")
    module, attribute = entry_points()[name]
    try:
        adapter = getattr(import_module(module), attribute)(name)
    except Exception as error:  # it is another package's code
        raise LucidError(f"the adapter {name} does not load: {error!r}") from error
    if not isinstance(adapter, Adapter):
        raise LucidError(f"the adapter {name} does not load: {attribute} is not an Adapter")
    return adapter


@cache
def all_adapters() -> tuple[Adapter, ...]:
    """Return every adapter that loads, by rank. `lucid check` names those that do not."""
    adapters = []
    for name in entry_points():
        with suppress(LucidError):
            adapters.append(adapter_named(name))
    return tuple(sorted(adapters, key=lambda adapter: adapter.rank))


def adapters_of(settings: Settings) -> list[Adapter]:
    """Return the adapters of the agents that load this brain's files by themselves."""
    return [adapter_named(name) for name in settings.agents]


def home_adapter() -> Adapter:
    """Return the adapter of the agent whose home is laid out like a brain of Lucid's own."""
    return adapter_named(HOME_AGENT)


def hook_adapter() -> HookAdapter:
    """Return the adapter of the agent that calls `lucid hook`."""
    adapter = adapter_named(_HOOK_AGENT)
    assert isinstance(adapter, HookAdapter)
    return adapter


def connectable_adapters() -> list[Adapter]:
    """Return the adapters that `lucid connect` offers, by name."""
    return sorted((a for a in all_adapters() if a.connect_summary), key=lambda a: a.name)


def project_files() -> list[AgentFile]:
    """Return the files that any agent loads from a project, each path once."""
    by_path: dict[str, AgentFile] = {}
    for adapter in all_adapters():
        for file in adapter.files:
            if file.in_project:
                by_path.setdefault(file.path, file)
    return list(by_path.values())


def personal_files(root: Path, stores: Mapping[str, StoreSpec]) -> dict[str, tuple[str, ...]]:
    """Return the stores that are one person's instructions, each with the agents that load it.

    Unless `reads` names such a store, no other agent or model gets it.
    """
    personal = {}
    for name, spec in stores.items():
        if spec.role == "instructions" and spec.scope in ("user", "local") and spec.readers:
            personal[name] = spec.readers
        elif spec.format == "markdown" and not spec.readers:
            place = Path(spec.location or root / spec.path)
            if owners := tuple(a.name for a in all_adapters() if _is_own_rule(a, place)):
                personal[name] = owners
    return personal


def _is_own_rule(adapter: Adapter, file: Path) -> bool:
    """Return whether the file lies in the folder of the agent's settings, or in its rules."""
    folders = adapter.personal_folders()
    return any(file.parent == own or file.is_relative_to(own / "rules") for own in folders)


def watched_paths(settings: Settings) -> list[str]:
    """Return the agents' files and folders in a brain whose change the app should show."""
    adapters = (home_adapter(), *adapters_of(settings))
    paths = (path for a in adapters for path in (*a.settings_files, a.write_queue) if path)
    return list(dict.fromkeys(paths))


def has_flat_archive(settings: Settings) -> bool:
    """Return whether archived skills lose their category's folder, as an agent here expects."""
    return any(adapter.flat_skill_archive for adapter in adapters_of(settings))
