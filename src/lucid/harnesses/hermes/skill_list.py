"""Skills as Hermes finds and reads them, which is not quite as Lucid does."""

import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from lucid.harnesses.base import ContextFile
from lucid.harnesses.deliveries import Delivery, misnamed_skills, undelivered
from lucid.model import Blob, Skill
from lucid.prompt.parts import Omission, Section
from lucid.storage.disk import MAX_FOLDER_DEPTH, unix_newlines
from lucid.storage.folder import (
    CATEGORY_FILE,
    GENERATED_FOLDERS,
    SKILL_FILE,
    SUPPORT_FOLDERS,
    WorkingFiles,
)
from lucid.storage.json5 import table
from lucid.storage.yaml_text import load_yaml
from lucid.text.visible import counted

_SKIPPED = (
    *GENERATED_FOLDERS,
    *(".archive", ".hub", ".git", ".github", ".venv", ".tox", ".nox"),
    *(".mypy_cache", ".pytest_cache", ".ruff_cache"),
)
_ENVIRONMENT_SIGNS = {
    "docker": ("/.dockerenv", "/run/.containerenv"),
    "s6": ("/run/s6", "/package/admin/s6-overlay"),
}
_LONGEST_DESCRIPTION = 60
_PLATFORMS = {"macos": "darwin", "windows": "win32"}
_CONDITIONS = ("requires_tools", "requires_toolsets", "fallback_for_tools", "fallback_for_toolsets")
_DISABLED = "it is disabled in Hermes"
_SHADOWED = "Hermes lists another skill of that name"

Headers = Mapping[str, Mapping[str, Any]]  # by the file's path below a folder of skills


class SkillLibrary(NamedTuple):
    """All that Hermes's skills index is made from."""

    own: Headers
    external: list[Headers]
    disabled: set[str]
    platform: str  # as sys.platform names it
    environments: Mapping[str, bool]  # those that Hermes knows, and whether each is active
    external_folders: Sequence[str] = ()


def read_library(
    root: Path, files: Mapping[str, Blob] | None, config: Mapping[str, Any]
) -> SkillLibrary:
    """Return the skills of a home: its own as `files` has them, or else from disk."""
    settings = table(config, "skills")
    named = filter(None, (str(name).strip() for name in as_list(settings.get("external_dirs"))))
    folders = [os.path.realpath(root / os.path.expanduser(os.path.expandvars(n))) for n in named]
    own = os.path.realpath(root / "skills")
    others = [folder for folder in dict.fromkeys(folders) if folder != own]
    active = {name: any(map(os.path.exists, signs)) for name, signs in _ENVIRONMENT_SIGNS.items()}
    return SkillLibrary(
        _on_disk(own) if files is None or isinstance(files, WorkingFiles) else _in_snapshot(files),
        [_on_disk(folder) for folder in others],
        {str(name).strip() for name in as_list(settings.get("disabled"))} - {""},
        sys.platform,
        active | {"kanban": "kanban" in as_list(config.get("toolsets"))},
        others,
    )


def as_list(value: object) -> list[Any]:
    """Return a setting as a list, as Hermes takes one value for a list of one."""
    return value if isinstance(value, list) else [value] if value else []


def _is_entered(name: str, beside_skill: bool) -> bool:
    return name not in _SKIPPED and not (beside_skill and name in SUPPORT_FOLDERS)


def _walk(folder: str, above: frozenset[str] = frozenset()) -> Iterator[str]:
    if (real := os.path.realpath(folder)) in above or len(above) > MAX_FOLDER_DEPTH:
        return
    _, folders, files = next(os.walk(folder), ("", [], []))
    yield from (f"{folder}/{name}" for name in (SKILL_FILE, CATEGORY_FILE) if name in files)
    for name in folders:
        if _is_entered(name, SKILL_FILE in files):
            yield from _walk(f"{folder}/{name}", above | {real})


def _on_disk(folder: str) -> Headers:
    contents = dict.fromkeys(_walk(folder), b"")
    for path in filter(os.path.isfile, contents):
        with suppress(OSError):
            contents[path] = Path(path).read_bytes()
    return _headers((path.removeprefix(folder + "/"), data) for path, data in contents.items())


def _in_snapshot(files: Mapping[str, Blob]) -> Headers:
    def is_found(path: str) -> bool:
        *parts, name = path.split("/")
        return name in (SKILL_FILE, CATEGORY_FILE) and all(
            _is_entered(part, "/".join([*parts[:depth], SKILL_FILE]) in files)
            for depth, part in enumerate(parts)
        )

    return _headers((p.removeprefix("skills/"), files[p].read()) for p in files if is_found(p))


def _headers(contents: Iterable[tuple[str, bytes]]) -> Headers:
    return {path: _header(data) for path, data in sorted(contents)}


def _header(data: bytes) -> Mapping[str, Any]:
    try:
        text = unix_newlines(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        return {}
    end = re.search(r"\n---[^\S\n]*+\n", text) if text.startswith("---") else None
    return _fields(text[3 : end.start()]) if end else {}


@lru_cache(maxsize=2048)
def _fields(header: str) -> Mapping[str, Any]:
    try:
        fields = load_yaml(header)
    except (yaml.YAMLError, ValueError, KeyError, AttributeError):  # the others: impossible values
        pairs = (line.partition(":") for line in header.split("\n"))
        return {key.strip(): value.strip() for key, colon, value in pairs if colon}
    return fields if isinstance(fields, dict) else {}


class SkillsIndex(NamedTuple):
    sections: list[Section]  # none where there is no skill to list
    left_out: list[Omission]
    notes: list[str]


class _Found(NamedTuple):
    source: int  # 0 for the home's own skills, and then each external folder
    path: str
    name: str
    category: str
    header: Mapping[str, Any]
    why: str | None  # it is not listed


def _found(library: SkillLibrary) -> Iterator[_Found]:
    categories: defaultdict[str, set[str]] = defaultdict(set)  # by a listed skill's name
    for source, headers in enumerate((library.own, *library.external)):
        for path, header in headers.items():
            *folders, file = path.split("/")
            if file != SKILL_FILE:
                continue
            category = "/".join(folders[:-1] or folders) or "general"
            folder = folders[-1] if folders else "skills"
            name = str(header.get("name", folder))
            why = _skipped_because(header, {name, folder}, library)
            if not why and (categories[name] if source else category in categories[name]):
                why = _SHADOWED
            if not why:
                categories[name].add(category)
            yield _Found(source, path, name, category, header, why)


def skills_index(library: SkillLibrary) -> SkillsIndex:
    """Return the list of skills in Hermes's prompt, and the skills that it leaves out."""
    listed: defaultdict[str, dict[str, Mapping[str, Any]]] = defaultdict(dict)
    left_out = []
    for found in _found(library):
        if not found.why:
            listed[found.category][found.name] = found.header
        elif found.source == 0:
            skill = Skill(found.name, found.category, f"skills/{found.path}")
            left_out.append(Omission(skill, found.why))
    shown = [header for skills in listed.values() for header in skills.values()]
    sections = [Section("Skills index", _rendered(listed, library))] if listed else []
    return SkillsIndex(sections, left_out, _notes(shown))


def skill_deliveries(root: Path, config: Mapping[str, Any]) -> Iterator[Delivery]:
    """Yield what becomes of each skill of a home, and of each file that only looks like one."""
    library = read_library(root, None, config)
    folders = [root / "skills", *map(Path, library.external_folders)]
    for found in _found(library):
        path = folders[found.source] / found.path
        file = ContextFile(path, "user" if found.source else "agent", "on demand", kind="skill")
        if found.why == _SHADOWED and found.source == 0:
            yield undelivered(file, found.why, "Give it another `name`.", "skill")
        elif found.why:
            is_disabled = found.why == _DISABLED
            yield Delivery(file._replace(when="never", why=found.why, disabled=is_disabled))
        else:
            yield Delivery(file._replace(chars=len(_line(found.name, found.header)) + 1))
    yield from misnamed_skills(folders[0], "Hermes")


def _skipped_because(
    header: Mapping[str, Any], names: set[str], library: SkillLibrary
) -> str | None:
    platforms = [str(name).lower().strip() for name in as_list(header.get("platforms"))]
    if platforms and not any(library.platform.startswith(_PLATFORMS.get(p, p)) for p in platforms):
        return f"Hermes lists it only on {', '.join(platforms)}"
    needs = [str(name).lower().strip() for name in as_list(header.get("environments"))]
    if needs and not any(need and library.environments.get(need, True) for need in needs):
        return f"Hermes lists it only under {', '.join(needs)}"
    return _DISABLED if names & library.disabled else None


def _description(header: Mapping[str, Any]) -> str:
    return str(header.get("description") or "").strip().strip("'\"")


def _category_descriptions(headers: Headers) -> dict[str, str]:
    return {
        path.rpartition("/")[0] or "general": _description(header)
        for path, header in headers.items()
        if not path.endswith(SKILL_FILE) and header.get("description")
    }


def _rendered(listed: Mapping[str, Mapping[str, Mapping[str, Any]]], library: SkillLibrary) -> str:
    about: dict[str, str] = {}
    for headers in (library.own, *library.external):
        about = _category_descriptions(headers) | about
    lines = []
    for category in sorted(listed):
        lines.append(f"  {category}:" + (f" {about[category]}" if about.get(category) else ""))
        lines += [_line(name, listed[category][name]) for name in sorted(listed[category])]
    return "\n".join(["<available_skills>", *lines, "</available_skills>"])


def _line(name: str, header: Mapping[str, Any]) -> str:
    text = _description(header)
    if len(text) > _LONGEST_DESCRIPTION:
        text = text[: _LONGEST_DESCRIPTION - 3] + "..."
    return f"    - {name}" + (f": {text}" if text else "")


def _has_conditions(header: Mapping[str, Any]) -> bool:
    match header:
        case {"metadata": {"hermes": dict(own)}}:
            return any(map(own.get, _CONDITIONS))
    return False


def _notes(shown: list[Mapping[str, Any]]) -> list[str]:
    notes = []
    if cut := sum(len(_description(header)) > _LONGEST_DESCRIPTION for header in shown):
        what = counted(cut, "skill description")
        notes.append(f"Hermes cuts {what} to {_LONGEST_DESCRIPTION} characters.")
    if conditional := sum(map(_has_conditions, shown)):
        what = counted(conditional, "skill")
        notes.append(f"A conversation's tools decide whether Hermes lists {what} shown here.")
    return notes
