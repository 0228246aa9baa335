"""Adds the files that were found for a project to its settings, as stores, skills and harnesses."""

import os
import re
from collections.abc import Container, Iterable, Mapping, Sequence
from pathlib import Path

from lucid.harnesses.registry import HOME_AGENT, adapter_named, personal_files
from lucid.harnesses.session_files import short_name
from lucid.model import Harness, Settings, Skill, StoreSpec, digest, readers_of, soonest
from lucid.storage.checkouts import real_path
from lucid.storage.folder import FOUND_SKILLS, SKILL_FILE
from lucid.storage.permissions import leads_out
from lucid.storage.project_roots import home_of
from lucid.workspace.project_files import FoundFile
from lucid.workspace.shared_files import is_personal_store


def title_of(path: Path, top: Path) -> str:
    """Return the path as people write it. In the home folder itself, it starts with `~`."""
    return short_name(path, Path(os.devnull) if real_path(Path.home()).is_relative_to(top) else top)


def found_skills(files: Iterable[FoundFile], top: Path) -> dict[str, FoundFile]:
    """Return the skills among the files, by the path that each SKILL.md has in the brain."""
    skills = {}
    for file in (file for file in files if file.kind == "skill"):
        shelf = _slug(title_of(file.path.parent.parent, top)).lower()
        path = f"{FOUND_SKILLS}{shelf}/{file.path.parent.name.lstrip('.')}/{SKILL_FILE}"
        skills[path] = file
    return skills


def described_skills(skills: Iterable[Skill], found: Mapping[str, FoundFile]) -> tuple[Skill, ...]:
    """Return the skills, each found one with its scope, its readers and its real folder."""

    def described(skill: Skill, file: FoundFile) -> Skill:
        readers, folder = readers_of(file.loads), str(file.path.parent)
        return skill._replace(category="", scope=file.scope, readers=readers, location=folder)

    return tuple(described(s, found[s.path]) if s.path in found else s for s in skills)


def worktree_escapes(stores: Mapping[str, StoreSpec], root: Path, top: Path) -> dict[str, str]:
    """Return why each declared store is closed whose file, in this worktree, leads out of it."""
    places = {n: Path(s.location) for n, s in stores.items() if s.location and not s.found}
    return {
        name: f"the store {name} is closed, because {place} leads outside the worktree"
        for name, place in places.items()
        if top != home_of(root) and top in place.parents and place != real_path(place)
        if leads_out(root, place, top)
    }


def with_found(settings: Settings, root: Path, top: Path, files: Sequence[FoundFile]) -> Settings:
    """Return the settings with a store for each file that they do not name already."""
    stores = {name: _at_top(spec, home_of(root), top) for name, spec in settings.stores.items()}
    declared = {real_path(spec.location): name for name, spec in stores.items() if spec.location}
    loads = {path: file.loads for path, file in found_skills(files, top).items()}
    kept = {file.store for file in files}
    for file in (file for file in files if file.kind != "skill"):
        name = declared.get(real_path(file.path))
        if name is None:
            is_named = file.store and file.store not in stores
            name = file.store if is_named else _new_name(file, top, {*stores, *kept})
            stores[name] = _new_store(name, file)
        stores[name] = _described(stores[name], file, top)
        loads[name] = file.loads
    agents = dict.fromkeys(load.agent for listed in loads.values() for load in listed)
    return settings._replace(
        stores=stores,
        harnesses=_harnesses(settings, root, top, stores, agents),
        agents=tuple(dict.fromkeys((*settings.agents, *(a for a in agents if a != HOME_AGENT)))),
        loads=loads,
    )


def _at_top(spec: StoreSpec, project: Path, top: Path) -> StoreSpec:
    """Return a declared store with its title, and with its file in the worktree that is open."""
    if not spec.location:
        return spec
    place = Path(spec.location)
    if place.is_relative_to(project) and (top / place.relative_to(project)).exists():
        place = top / place.relative_to(project)
    return spec._replace(location=str(place), title=title_of(place, top))


def _slug(title: str) -> str:
    return re.sub(r"[\W_]+", "-", title.replace("~", "user", 1)).strip("-")[-60:].lstrip("-")


def _new_name(file: FoundFile, top: Path, taken: Container[str]) -> str:
    title = title_of(file.path, top)
    name = "AUTO-MEMORY" if file.format == "claude" else _slug(title.removesuffix(".md")).upper()
    return name if name and name not in taken else f"{name}-{digest(title)[:4].upper()}"


def _new_store(name: str, file: FoundFile) -> StoreSpec:
    return StoreSpec(
        name,
        f".lucid/linked/{name}/{file.path.name}",
        file.format,
        location=str(file.path),
        role="notes" if file.kind == "notes" else "instructions",
        own_audience=True,
        found=True,
    )


def _described(spec: StoreSpec, file: FoundFile, top: Path) -> StoreSpec:
    when = soonest(file.loads)
    spec = spec._replace(scope=file.scope, readers=readers_of(file.loads), when=when)
    if spec.found:
        is_new = not file.path.exists()
        return spec._replace(title=title_of(file.path, top), always=is_new or when == "always")
    return spec


def _harnesses(
    settings: Settings,
    root: Path,
    top: Path,
    stores: Mapping[str, StoreSpec],
    agents: Iterable[str],
) -> dict[str, Harness]:
    """Give each agent a harness. A found store goes to none that does not get its text now."""
    personal = personal_files(root, settings.stores)
    usual = tuple(n for n, s in settings.stores.items() if not s.private and n not in personal)
    teams = {n for n, s in stores.items() if s.found and not is_personal_store(s, top)}
    harnesses = dict(settings.harnesses)
    for agent in agents:
        if agent not in harnesses:
            adapter = adapter_named(agent)
            reads = (*usual, *(name for name in personal if agent in stores[name].readers))
            harness = Harness(agent, reads, layout=agent, capped=adapter.cuts_prompt)
            harnesses[agent] = adapter.configure(harness, root, stores)
    for name, harness in harnesses.items():
        is_unrestricted = set(usual) <= set(harness.reads)
        found = (
            spec.name
            for spec in stores.values()
            if spec.found
            if harness.layout in spec.readers or (spec.name in teams and is_unrestricted)
        )
        harnesses[name] = harness._replace(reads=(*harness.reads, *found))
    return harnesses
