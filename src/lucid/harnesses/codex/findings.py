"""What never reaches Codex from any folder of a project, each with its fix."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from lucid.harnesses.base import Finding
from lucid.harnesses.codex import instructions, skill_list
from lucid.harnesses.codex.instructions import AgentsFile
from lucid.harnesses.codex.settings import CodexSettings
from lucid.harnesses.session_files import SessionFiles, is_set_aside, short_name
from lucid.text.visible import counted

if TYPE_CHECKING:
    from lucid.git.project import Project

_SKILL_FIXES = {
    "header": "Start the file with a YAML header that has a name and a description.",
    "link": "Link the skill's folder instead.",
}


def findings(project: "Project") -> Iterator[Finding]:
    """Yield what a session in any folder of the project loses."""
    settings, files, top = CodexSettings(project.folder), SessionFiles(), project.top
    for problem in settings.problems:
        yield Finding("settings", problem, fix="Mend it, since Codex does not start with it.")
    reported: set[Path] = set()
    for folder in (project.folder, *instructions.other_folders(settings, project.paths)):
        session = CodexSettings(folder)
        found = instructions.at_start(session, files)
        # Below a file that is cut all others are lost too, and the same fix brings them back.
        first_cut = next((file for file in found if file.lost_bytes), None)
        for file in found:
            if file.path in reported or is_set_aside(file.path, top):
                continue
            reported.add(file.path)
            if file is first_cut and session.cap:
                yield _cut(file, session, top)
            elif file.shadowed_by and file.path.name == "AGENTS.md":
                yield from _shadowed(file.path, file.shadowed_by, top)
    for file in instructions.memories(settings, files):
        if file.room and file.lost_bytes:
            message = f"Codex never loads {file.lost_bytes:,} bytes in the middle of its summary"
            line, fix = _line_at(file.data, file.room // 2), f"Shorten it to {file.room:,} bytes."
            yield Finding("cut", message, False, (str(file.path),), file.path, line, fix)
    yield from _skills(settings, project)


def _line_at(data: bytes, offset: int) -> int:
    return data.count(b"\n", 0, offset) + 1


def _cut(file: AgentsFile, settings: CodexSettings, top: Path) -> Finding:
    name, cap = short_name(file.path, top), settings.cap
    team = CodexSettings(file.path.parent, for_team=True)
    for_all = instructions.project_files(team, SessionFiles())
    harms = any(other.path == file.path and other.lost_bytes for other in for_all)
    part = f"the last {file.lost_bytes:,} bytes" if file.text else "any"
    cause = f"it stops at {cap:,}"
    if file.room != cap:
        cause = f"the files above it take {cap - (file.room or 0):,} of the {cap:,} that all share"
    fix = "Shorten the files, or raise project_doc_max_bytes in .codex/config.toml."
    if not harms and not settings.trust and team.cap > cap:
        fix = "Trust the project in Codex, so that its own project_doc_max_bytes counts."
    line = _line_at(file.data, file.room or 0)
    message = f"Codex never loads {part} of {name}: {cause}"
    return Finding("cut", message, harms, (name,), file.path, line, fix)


def _shadowed(file: Path, override: Path, top: Path) -> Iterator[Finding]:
    text, in_its_place = SessionFiles().text(file).strip(), SessionFiles().text(override)
    if text not in in_its_place:
        name = short_name(file, top)
        message = f"Codex never loads {name}: {override.name} replaces it, and does not add to it"
        fix = f"Remove {override.name}, or copy into it what Codex should still be told."
        yield Finding("shadowed", message, False, (name,), override, 1, fix)


def _skills(settings: CodexSettings, project: "Project") -> Iterator[Finding]:
    skills = skill_list.skills_at_start(settings)
    for skill in (*skills, *skill_list.skills_in_other_folders(settings, project.paths)):
        if skill.flaw in _SKILL_FIXES and not is_set_aside(skill.path, project.top):
            message = f"Codex does not load the skill {skill.name}: {skill.why}"
            fix = "Save it as UTF-8 without one." if "byte order" in skill.why else ""
            # One inside another skill's folder may be an example, or a template.
            harms = skill.scope == "project" and skill.path.parent.parent == skill.root
            place = (skill.path, 1, fix or _SKILL_FIXES[skill.flaw])
            yield Finding("skill-not-loaded", message, harms, (skill.name,), *place)
    if unlisted := [skill for skill in skills if skill.flaw == "budget"]:
        names = tuple(skill.name for skill in unlisted)
        message = f"Codex's list has no room for {counted(len(unlisted), 'skill')}"
        fix = "Switch off skills, or raise skills.max_context_tokens."
        yield Finding("cut", message, False, names, unlisted[0].path, 1, fix)
