"""Lists the files that agents are told: the scope of each, who loads it, when and at what cost."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lucid.git.project import Project
from lucid.harnesses.base import ContextFile
from lucid.harnesses.registry import adapters_of
from lucid.model import (
    SOONEST_FIRST,
    Load,
    LucidError,
    Scope,
    Settings,
    Snapshot,
    Store,
    When,
    readers_of,
    soonest,
)
from lucid.prompt.access import skill_hidden_because
from lucid.prompt.lucid_layout import index_line
from lucid.storage.checkouts import real_path
from lucid.storage.folder import signatures
from lucid.storage.formats.base import format_of, size_of
from lucid.text.visible import with_tilde
from lucid.workspace.loader import Workspace
from lucid.workspace.locations import Locator

PERSONA_FILE = "SOUL.md"
_WIDEST_FIRST: tuple[Scope, ...] = ("user", "project", "local", "agent")


class ListedFile(NamedTuple):
    """A file that an agent is told, or that its owner may expect it to be told."""

    name: str  # as `Location.file` gives it
    path: Path
    scope: Scope
    kind: str  # "instructions", "notes", "persona" or "skill"
    store: str  # empty for a file that is no store
    loads: tuple[Load, ...]

    @property
    def key(self) -> str:
        """Return what its facts and passages have for their `store`."""
        return self.store or self.name

    @property
    def when(self) -> When:
        """Return the soonest that any agent loads it."""
        return soonest(self.loads)

    @property
    def chars(self) -> int:
        """Return the most that it adds to every prompt of any one agent."""
        return max((load.chars for load in self.loads), default=0)

    @property
    def agents(self) -> list[str]:
        """Return those that load it at all."""
        return list(readers_of(self.loads))

    @property
    def ways(self) -> dict[tuple[When, str], list[str]]:
        """Return the agents by when and why each loads it, or passes it over."""
        ways: dict[tuple[When, str], list[str]] = {}
        for load in self.loads:
            ways.setdefault((load.when, load.why), []).append(load.agent)
        return ways

    @property
    def label(self) -> str:
        """Return its name for a person, with ~ for the home folder."""
        return with_tilde(self.name)


def store_files(workspace: Workspace, snapshot: Snapshot, settings: Settings) -> list[ListedFile]:
    """Return a file for each store, as the settings describe it. No adapter is asked."""
    locator, files = Locator(workspace, snapshot), []
    for name, store in snapshot.stores.items():
        spec = store.spec
        path = workspace.folder.locate(format_of(spec).main_path(spec))
        loads = settings.loads.get(name) or tuple(_declared_loads(store, settings))
        files.append(ListedFile(locator.name_of(path), path, spec.scope, spec.role, name, loads))
    if workspace.project:
        files.sort(key=lambda f: (SOONEST_FIRST.index(f.when), _WIDEST_FIRST.index(f.scope)))
    return files


def loaded_size(store: Store) -> int:
    """Return the characters of the file that an agent loads itself, or else those of the facts."""
    spec = store.spec
    if not spec.readers or spec.limit:
        return size_of(store)
    content = store.files.get(format_of(spec).main_path(spec), b"").decode("utf-8-sig", "replace")
    return len(content.rstrip())  # as agents count it against their caps


def _declared_loads(store: Store, settings: Settings) -> Iterator[Load]:
    spec, chars = store.spec, loaded_size(store)
    if spec.found:  # only the history has it
        return
    served = (h.name for h in settings.harnesses.values() if spec.name in h.reads and not h.native)
    # Every brain has the default harness, so it says nothing of a file that an agent loads itself.
    others = [name for name in served if name != "default" or not spec.readers]
    for agent in dict.fromkeys((*spec.readers, *others)):
        if spec.always:
            yield Load(agent, "always", chars=chars)
        else:
            yield Load(agent, "on demand", "recalled by search")


def all_files(
    workspace: Workspace, snapshot: Snapshot, settings: Settings, with_skills: bool = True
) -> list[ListedFile]:
    """Return the stores' files, and then all others that the agents name."""
    locator = Locator(workspace, snapshot)
    stores = store_files(workspace, snapshot, settings)
    if workspace.files:  # in a project, every file but a skill is a store
        skills = (
            found for found in workspace.files.found() if with_skills and found.kind == "skill"
        )
        return stores + [
            ListedFile(locator.name_of(s.path), s.path, s.scope, s.kind, "", s.loads)
            for s in skills
        ]
    files = {real_path(file.path): file for file in stores}
    for agent, found in _files_of_home(workspace.root, settings):
        if found.kind == "skill" and not with_skills:
            continue
        place = real_path(found.path)
        if place not in files:
            name = locator.name_of(found.path)
            files[place] = ListedFile(name, found.path, found.scope, found.kind, "", ())
        others = (load for load in files[place].loads if load.agent != agent)
        load = Load(agent, found.when, found.why, found.chars)
        files[place] = files[place]._replace(loads=(load, *others))
    has_own_skills = with_skills and not any(file.kind == "skill" for file in files.values())
    for path, load in _own_skills(workspace, settings) if has_own_skills else ():
        known = files.get(path) or ListedFile(locator.name_of(path), path, "user", "skill", "", ())
        files[path] = known._replace(loads=(*known.loads, load))
    persona = workspace.root / PERSONA_FILE
    if persona.is_file():  # the brain holds it, whether or not an agent here loads it
        listed = ListedFile(PERSONA_FILE, persona, "user", "persona", "", ())
        files.setdefault(real_path(persona), listed)
    return list(files.values())


def versions_of(files: Iterable[ListedFile]) -> dict[str, str]:
    """Return a value that changes with a file that is no store, or with its folder of notes."""
    others = [file for file in files if not file.store and file.kind != "skill"]
    # An agent's top folder is left out, as its databases and logs change it all the time.
    folders = {file.path.parent for file in others if "/" in file.name}
    return signatures((*(file.path for file in others), *folders))


def _files_of_home(root: Path, settings: Settings) -> Iterator[tuple[str, ContextFile]]:
    """Yield the name of each agent whose own folder this is, with each file that it loads there.

    An agent that loads a store inside the folder is at home there, even with no settings file.
    """
    own = {real_path(root / spec.path) for spec in settings.stores.values() if not spec.location}
    for adapter in adapters_of(settings):
        with suppress(OSError, LucidError):  # `lucid check` names an agent's broken settings
            files = [file for file in adapter.context_files(Project(root)) if file.path.is_file()]
            if adapter.is_home(root) or any(real_path(file.path) in own for file in files):
                yield from ((adapter.name, file) for file in files)


def _own_skills(workspace: Workspace, settings: Settings) -> Iterator[tuple[Path, Load]]:
    """Yield each skill's file with each harness that Lucid itself offers it to."""
    served = [harness for harness in settings.harnesses.values() if not harness.native]
    for skill in workspace.skills():
        for harness in served:
            if not skill_hidden_because(harness, skill):
                load = Load(harness.name, "on demand", chars=len(index_line(skill)) + 1)
                yield workspace.folder.locate(skill.path), load
