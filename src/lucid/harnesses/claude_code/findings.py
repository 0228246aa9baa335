"""What never reaches Claude Code from a project, each with its fix."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from lucid.harnesses.base import Finding
from lucid.harnesses.claude_code import skill_list
from lucid.harnesses.claude_code.auto_memory import MOST_LINES, MOST_UNITS, auto_memory
from lucid.harnesses.claude_code.instructions import MOST_HOPS, Instruction, InstructionWalker
from lucid.harnesses.claude_code.settings import ClaudeSettings
from lucid.harnesses.deliveries import broken_settings
from lucid.harnesses.session_files import SessionFiles, is_set_aside, short_name
from lucid.storage.checkouts import real_path
from lucid.storage.disk import unix_newlines
from lucid.text.visible import counted

if TYPE_CHECKING:
    from lucid.git.project import Project

_DOCUMENT = re.compile(r"[^<>{}*$@]*?\.(?:md|mdc|mdx|markdown)(?![A-Za-z0-9]|[./-]\w)")
_ONLY_IMPORTS = re.compile(r"\s*(?:[-*+]\s+)?(?:@(?:\\ |\S)+\s*)+")
_PERSONAL = re.compile(r"(?i)local|personal|private")
_SKILL_FIXES = {
    "misplaced": "Move it to .claude/skills/{name}/SKILL.md, or link its folder there.",
    "header": "Put the values in its header in double quotes.",
    "shadowed": "Rename the folder of one of the two, or remove one.",
    "long": "Shorten the description, and move the rest into the skill's text.",
}


def findings(project: "Project") -> Iterator[Finding]:
    """Yield the imports, files and skills of the project that do not load."""
    settings, files = ClaudeSettings(project.folder), SessionFiles()
    yield from broken_settings(settings.files, is_json5=False)
    instructions = InstructionWalker(files, settings).at_start().in_subfolders(project.paths)
    once = instructions.each_once()
    missing = [file for file in instructions.found if file.obstacle == "missing"]
    for file in missing:
        yield from _missing_import(file, project)
    for file in once:
        if file.obstacle == "shadowed":
            yield from _shadowed(file, once, project.top)
        elif file.obstacle not in ("", "setting"):
            yield from _refused(file, project.top)
    yield from _misspelt(project.top)
    yield from _index_cut(settings, files)
    yield from _skills(settings, project)


def _line_of(file: Instruction) -> str:
    """Return the line that imports the file."""
    assert file.named_by and file.mention
    return unix_newlines(SessionFiles().text(file.named_by)).split("\n")[file.mention.line - 1]


def _missing_import(file: Instruction, project: "Project") -> Iterator[Finding]:
    """Yield a finding only where a document is meant: most words after an @ are no import."""
    assert file.named_by and file.mention
    written, line, top = file.mention.path, _line_of(file), project.top
    document, beside = _DOCUMENT.match(written), real_path(file.named_by).parent
    stands_alone = bool(_ONLY_IMPORTS.fullmatch(line))
    message, fix, new_line = "there is no such file", "Correct the path, or remove it.", None
    if os.path.isdir(file.path) and stands_alone and "/" in written:
        message, fix = "it is a folder", "Import each of its files, or move them to .claude/rules/."
    elif not document:
        return
    elif document[0] != written and os.path.isfile(beside / document[0]):
        rest = written.removeprefix(document[0])
        message, fix = f"“{rest}” counts as part of the path", f"Put a space after {document[0]}."
        new_line = line.replace(f"@{written}", f"@{document[0]} {rest}", 1)
    elif likely := _likely_target(file, project):
        meant, message = likely
        path = os.path.relpath(meant, beside).replace(" ", "\\ ")
        fix = f"Write @{path} instead."
        new_line = line.replace("@" + written.replace(" ", "\\ "), f"@{path}", 1)
    elif _may_be_absent(file, project) or not (stands_alone or os.path.isdir(file.path.parent)):
        return
    # In a sentence it may only point the model to a file, which is no mistake.
    harms = stands_alone and file.scope == "project" and not is_set_aside(file.named_by, top)
    message = f"Claude Code loads nothing for @{written}: {message}"
    place = (file.named_by, file.mention.line)
    yield Finding("import", message, harms, (written,), *place, fix, new_line)


def _likely_target(file: Instruction, project: "Project") -> tuple[Path, str] | None:
    """Return the project's file that a missing import means, and the mistake in its path."""
    assert file.named_by and file.mention
    from_top = project.top / file.mention.path.lstrip("/")
    if os.path.isfile(from_top) and file.named_by.is_relative_to(project.top):
        return from_top, "a path starts at the file that names it"
    wanted = os.path.relpath(file.path, project.top).lower()
    for path in project.paths:
        if path.lower() == wanted and os.path.isfile(project.top / path):
            return project.top / path, "its capitals differ from the file's"
    return None


def _may_be_absent(file: Instruction, project: "Project") -> bool:
    """Return whether the team's file imports one that only some teammates have."""
    if file.scope != "project":
        return False
    if not file.path.is_relative_to(project.top) or _PERSONAL.search(file.path.name):
        return True
    path = file.path.relative_to(project.top)
    if any(folder.as_posix() in project.paths for folder in path.parents):  # it is a submodule
        return True
    from lucid.git.removals import Removals

    return bool(project.git and Removals(project.git).ignored([path.as_posix()]))


def _refused(file: Instruction, top: Path) -> Iterator[Finding]:
    name = short_name(file.path, top)
    if not file.mention:
        fixes = {"type": "Rename it.", "outside": "Approve it when Claude Code asks."}
        fix = fixes.get(file.obstacle, "Split it, and keep only what every session needs.")
        message = f"Claude Code does not load {name}: {file.why}"
        yield Finding("not-loaded", message, False, (name,), file.path, 1, fix)
        return
    is_meant = _DOCUMENT.fullmatch(file.mention.path) or _ONLY_IMPORTS.fullmatch(_line_of(file))
    fixes = {
        "deep": f"Import it from a file fewer than {MOST_HOPS} hops down.",
        "type": "Copy its text into a .md file, and import that.",
        "outside": "Approve outside imports when Claude Code asks, or in its /config.",
    }
    # One inside the project is refused only because this session is in a subfolder.
    if is_meant and (file.obstacle != "outside" or file.is_foreign(top)):
        message = f"Claude Code loads nothing for @{file.mention.path}: {file.why}"
        fix = fixes.get(file.obstacle, "Import only the part that every session needs.")
        yield Finding("import", message, False, (name,), file.named_by, file.mention.line, fix)


def _shadowed(file: Instruction, others: list[Instruction], top: Path) -> Iterator[Finding]:
    """Yield a finding if the file in its place only points to it, or holds little of its text."""
    assert file.named_by
    if not file.path.is_relative_to(top) or is_set_aside(file.path, top):
        return
    lines = {line.strip() for line in SessionFiles().text(file.path).splitlines()} - {""}
    loaded = {line.strip() for other in others for line in other.text.splitlines()}
    lost = len(lines - loaded)
    if 2 * lost <= len(lines):
        return
    name, shadow = short_name(file.path, top), short_name(file.named_by, top)
    own = file.path.parent if file.path.parent.name != ".claude" else file.path.parent.parent
    if file.named_by.parent not in (own, own / ".claude"):
        path = file.path.relative_to(own)
        message = f"Claude Code never loads {name}: {shadow} switches off every AGENTS.md"
        fix = f"Add {short_name(own / 'CLAUDE.md', top)}, with the line @{path}"
        yield Finding("shadowed", message, False, (name,), file.path, 1, fix)
        return
    text = unix_newlines(SessionFiles().text(file.named_by)).split("\n")
    pointer = next((at for at, line in enumerate(text, 1) if file.path.name in line), None)
    how = "names it, but does not import it" if pointer else "takes its place"
    message = f"Claude Code never loads {name}: {shadow} {how}"
    path = Path(os.path.relpath(file.path, real_path(file.named_by).parent))
    fix = f"Add the line @{path} to {shadow}."
    yield Finding("shadowed", message, False, (name,), file.named_by, pointer or 1, fix)


def _misspelt(top: Path) -> Iterator[Finding]:
    children = SessionFiles().children(top)
    for name in ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md"):
        for file in () if top / name in children else children:
            if file.name.casefold() == name.casefold():
                message = f"agents look for {name}, and on Linux they do not find {file.name}"
                yield Finding("not-loaded", message, False, (file.name,), file, 1, "Rename it.")


def _index_cut(settings: ClaudeSettings, files: SessionFiles) -> Iterator[Finding]:
    memory = auto_memory(settings, files)
    if not memory or memory.when != "always" or not memory.contents.is_cut:
        return
    lost = memory.contents.lines[memory.contents.loaded :]
    lines = unix_newlines(files.text(memory.path)).rstrip().split("\n")
    # Comments and the header are in the file but not in the index, so the line is looked up.
    numbered = list(enumerate(lines, 1))[memory.contents.loaded : len(lines) - len(lost) + 1]
    number = next((at for at, line in reversed(numbered) if line == lost[0]), numbered[-1][0])
    message = f"Claude Code never loads the last {counted(len(lost), 'line')} of its memory's index"
    fix = f"Shorten it to {MOST_LINES} lines and {MOST_UNITS:,} characters, or move notes out."
    yield Finding("cut", message, False, (str(memory.path),), memory.path, number, fix)


def _skills(settings: ClaudeSettings, project: "Project") -> Iterator[Finding]:
    top, skills = project.top, skill_list.skills_at_start(settings)
    for skill in (*skills, *skill_list.skills_in_subfolders(settings, project.paths)):
        is_copy = skill.flaw == "shadowed" and skill.path.name != "SKILL.md"
        if skill.flaw in _SKILL_FIXES and not is_copy and not is_set_aside(skill.path, top):
            verb = "never finds" if skill.when == "never" else "misreads"
            message = f"Claude Code {verb} the skill {skill.name}: {skill.why}"
            fix = _SKILL_FIXES[skill.flaw].format(name=skill.name)
            harms = skill.flaw == "header" and skill.scope == "project"
            yield Finding("skill-not-loaded", message, harms, (skill.name,), skill.path, 1, fix)
    if bare := [skill for skill in skills if skill.flaw == "budget"]:
        names = tuple(skill.name for skill in bare)
        message = f"Claude Code's list has no room to describe {counted(len(bare), 'skill')}"
        fix = "Shorten descriptions, switch off skills, or raise skillListingBudgetFraction."
        yield Finding("cut", message, False, names, bare[0].path, 1, fix)
