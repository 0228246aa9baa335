"""The index of skills that Hermes puts in its prompt."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

from lucid.model import Skill
from lucid.prompt.parts import Omission, Section
from lucid.storage.folder import SKILL_FILE
from lucid.storage.hermes_skills import Headers, Shelves, as_list
from lucid.text.visible import counted

_LONGEST_DESCRIPTION = 60
_PLATFORMS = {"macos": "darwin", "windows": "win32"}
_CONDITIONS = ("requires_tools", "requires_toolsets", "fallback_for_tools", "fallback_for_toolsets")


class Index(NamedTuple):
    sections: list[Section]  # none where there is no skill to list
    left_out: list[Omission]
    notes: list[str]


def skills_index(shelves: Shelves) -> Index:
    listed: defaultdict[str, dict[str, Mapping[str, Any]]] = defaultdict(dict)
    names: set[str] = set()
    left_out = []
    for headers in (shelves.own, *shelves.external):
        is_own = headers is shelves.own
        for path, header in headers.items():
            *folders, file = path.split("/")
            if file != SKILL_FILE:
                continue
            category = "/".join(folders[:-1] or folders) or "general"
            folder = folders[-1] if folders else "skills"
            name = str(header.get("name", folder))
            why = _skipped_because(header, {name, folder}, shelves)
            if not why and name in (listed.get(category, {}) if is_own else names):
                why = "Hermes lists another skill of that name"
            if not why:
                listed[category][name] = header
                names.add(name)
            elif is_own:
                left_out.append(Omission(Skill(name, category, f"skills/{path}"), why))
    shown = [header for skills in listed.values() for header in skills.values()]
    sections = [Section("Skills index", _rendered(listed, shelves))] if listed else []
    return Index(sections, left_out, _notes(shown))


def _skipped_because(header: Mapping[str, Any], names: set[str], shelves: Shelves) -> str | None:
    platforms = [str(name).lower().strip() for name in as_list(header.get("platforms"))]
    if platforms and not any(shelves.platform.startswith(_PLATFORMS.get(p, p)) for p in platforms):
        return f"Hermes lists it only on {', '.join(platforms)}"
    needs = [str(name).lower().strip() for name in as_list(header.get("environments"))]
    if needs and not any(need and shelves.environments.get(need, True) for need in needs):
        return f"Hermes lists it only under {', '.join(needs)}"
    return "it is disabled in Hermes" if names & shelves.disabled else None


def _description(header: Mapping[str, Any]) -> str:
    return str(header.get("description") or "").strip().strip("'\"")


def _category_descriptions(headers: Headers) -> dict[str, str]:
    return {
        path.rpartition("/")[0] or "general": _description(header)
        for path, header in headers.items()
        if not path.endswith(SKILL_FILE) and header.get("description")
    }


def _rendered(listed: Mapping[str, Mapping[str, Mapping[str, Any]]], shelves: Shelves) -> str:
    about: dict[str, str] = {}
    for headers in (shelves.own, *shelves.external):
        about = _category_descriptions(headers) | about
    lines = []
    for category in sorted(listed):
        lines.append(f"  {category}:" + (f" {about[category]}" if about.get(category) else ""))
        for name in sorted(listed[category]):
            text = _description(listed[category][name])
            if len(text) > _LONGEST_DESCRIPTION:
                text = text[: _LONGEST_DESCRIPTION - 3] + "..."
            lines.append(f"    - {name}" + (f": {text}" if text else ""))
    return "\n".join(["<available_skills>", *lines, "</available_skills>"])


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
