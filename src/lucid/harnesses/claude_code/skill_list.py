"""The skills and commands that Claude Code finds, and the list of them that its model gets."""

import os
import re
import time
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple

from lucid.harnesses.claude_code import markdown
from lucid.harnesses.claude_code.home_folder import managed_folder
from lucid.harnesses.claude_code.settings import ClaudeSettings
from lucid.harnesses.session_files import SessionFiles, short_name
from lucid.model import Scope, When
from lucid.storage.checkouts import real_path

Flaw = Literal["", "misplaced", "header", "shadowed", "long", "budget", "off"]

LONGEST_DESCRIPTION = 1_536
_LONGEST_FIRST_LINE = 100
_CONTEXT_CHARS = 3_000_000  # the default model's million tokens
_BUILT_IN_CHARS = 6_316  # what Claude Code 2.1.358 keeps of the budget for skills of its own
_SECONDS_A_WEEK = 7 * 24 * 3600
_DEEPEST = 4  # folders below skills/ or commands/
_ALIAS = re.compile(r"[\w.:-]+")
_INVISIBLE = re.compile("[\x00-\x1f\u200b-\u200f\u2028-\u202e\u2060-\u206f\ufeff]+")
_SORTS_BEFORE_DIGITS = str.maketrans("_-:.", "\1\2\3\4")


class ClaudeSkill(NamedTuple):
    path: Path
    name: str  # its folder's, or its file's for a command
    scope: Scope
    when: When = "on demand"
    why: str = "listed at the start, and read when a task calls for it"
    label: str = ""  # its name in the list; empty if it is not listed
    alias: str = ""  # the name in its header
    description: str = ""  # in the list
    flaw: Flaw = ""

    @property
    def line(self) -> str:
        if not self.label:
            return ""
        return f"- {self.label}: {self.description}" if self.description else f"- {self.label}"

    def unlisted(self, when: When, why: str, flaw: Flaw = "") -> "ClaudeSkill":
        return self._replace(when=when, why=why, label="", description="", flaw=flaw)


def skills_at_start(settings: ClaudeSettings) -> list[ClaudeSkill]:
    """Return the skills and then the commands, in the order of the list and within its budget."""
    folders: list[tuple[Path, Scope]] = [(managed_folder() / ".claude", "user")]
    folders.append((settings.home, "user"))
    folders += [(folder / ".claude", "project") for folder in _project_folders(settings)]
    skills = [skill for folder, scope in folders for skill in _skills_in(folder / "skills", scope)]
    commands = [c for folder, scope in folders for c in _commands_in(folder / "commands", scope)]
    overrides = settings.table("skillOverrides")
    by_name: dict[str, Path] = {}
    by_target: dict[Path, ClaudeSkill] = {}
    for skill in (*skills, *sorted(commands, key=_sort_key)):
        if real_path(skill.path) in by_target:
            continue
        if skill.when != "never" and by_name.setdefault(skill.name, skill.path) != skill.path:
            first = short_name(by_name[skill.name], settings.top)
            skill = skill.unlisted("never", f"{first} has the same name", "shadowed")
        by_target[real_path(skill.path)] = _overridden(skill, overrides.get(skill.name))
    return _within_budget(list(_with_aliases(by_target.values(), set(by_name))), settings)


def _with_aliases(skills: Iterable[ClaudeSkill], taken: set[str]) -> Iterator[ClaudeSkill]:
    """Yield the skills, each labelled with the name in its header if no other has that."""
    for skill in skills:
        if skill.label and skill.alias and skill.alias not in taken:
            taken.add(skill.alias)
            skill = skill._replace(label=f"{skill.name} ({skill.alias})")
        yield skill


def skills_in_subfolders(settings: ClaudeSettings, paths: Iterable[str]) -> Iterator[ClaudeSkill]:
    """Yield the skills of the project's other folders, given the paths of all its files."""
    names = {path.partition("/.claude/skills/")[0] for path in paths if "/.claude/skills/" in path}
    for name in sorted(names):
        if not settings.folder.is_relative_to(settings.top / name):
            for skill in _skills_in(settings.top / name / ".claude/skills", "project"):
                why = f"listed once a file in {name}/ is read"
                yield skill.unlisted("on demand", why, skill.flaw) if skill.label else skill


def budget_of(settings: ClaudeSettings) -> int:
    """Return the characters that the list may take, less those of Claude Code's own skills."""
    fixed = settings.variable("SLASH_COMMAND_TOOL_CHAR_BUDGET")
    share = settings.get(0.01, "skillListingBudgetFraction")
    budget = int(fixed) if fixed.isdecimal() else int(_CONTEXT_CHARS * min(share, 1))
    has_own = not settings.get(False, "disableBundledSkills")
    return max(0, budget - _BUILT_IN_CHARS * has_own)


def width_of(text: str) -> int:
    """Return the columns that a text fills in a terminal, which is what the budget counts."""
    wide = () if text.isascii() else (unicodedata.east_asian_width(c) in "WF" for c in text)
    return len(text) + sum(wide)


def _project_folders(settings: ClaudeSettings) -> Iterator[Path]:
    """Yield the session's folder and those above it, up to the repository's top or the home."""
    home = real_path(Path.home())
    for folder in (settings.folder, *settings.folder.parents):
        if folder == home:
            return
        yield folder
        if os.path.exists(folder / ".git"):
            if settings.root != folder and not os.path.isdir(folder / ".claude/skills"):
                yield settings.root  # a worktree with none of its own has the main checkout's
            return


def _sort_key(skill: ClaudeSkill) -> str:
    return skill.name.casefold().translate(_SORTS_BEFORE_DIGITS)


def _skills_in(folder: Path, scope: Scope) -> list[ClaudeSkill]:
    files, skills = SessionFiles(), []
    for child in files.children(folder):
        if files.is_file(child / "SKILL.md"):
            skills.append(_read(ClaudeSkill(child / "SKILL.md", child.name, scope)))
            continue
        for file in _markdown_below(child):
            header = markdown.split_header(files.text(file))[0] if file == child else ""
            is_loose = "description:" in header
            if is_loose or file.name.casefold() == "skill.md":
                name = file.stem if is_loose else file.parent.name
                why = "only skills/NAME/SKILL.md is looked for"
                skills.append(ClaudeSkill(file, name, scope).unlisted("never", why, "misplaced"))
    return sorted(skills, key=_sort_key)


def _commands_in(folder: Path, scope: Scope) -> Iterator[ClaudeSkill]:
    for file in _markdown_below(folder):
        named = file.parent if file.name == "SKILL.md" else file.with_suffix("")
        command = _read(ClaudeSkill(file, ":".join(named.relative_to(folder).parts), scope))
        yield command._replace(alias="")


def _markdown_below(path: Path, depth: int = _DEEPEST) -> Iterator[Path]:
    """Yield the Markdown files at or below a path. Of a skill's folder, yield only the skill."""
    if os.path.isfile(path / "SKILL.md"):
        yield path / "SKILL.md"
    elif os.path.isfile(path):
        yield from [path] if path.suffix == ".md" else []
    elif depth and path.name not in (".git", "node_modules"):
        for child in sorted(SessionFiles().children(path)):
            yield from _markdown_below(child, depth - 1)


def _read(skill: ClaudeSkill) -> ClaudeSkill:
    header, body = markdown.split_header(SessionFiles().text(skill.path))
    fields = markdown.header_fields(header)
    if fields is None:
        why = "its header is not valid YAML, so its first line is listed as its description"
        skill, fields = skill._replace(why=why, flaw="header"), {}
    if _text(fields, "disable-model-invocation").lower() in ("true", "yes", "on", "1"):
        return skill.unlisted("on demand", f"only when you type /{skill.name}")
    if patterns := markdown.path_patterns(header):
        why = f"listed once a file that matches {', '.join(patterns)} is read"
        return skill.unlisted("on demand", why)
    texts = (_text(fields, "description") or _first_line(body), _text(fields, "when_to_use"))
    description = " - ".join(filter(None, texts)).replace("<", "&lt;").replace(">", "&gt;")
    if len(description) > LONGEST_DESCRIPTION:
        description = description[: LONGEST_DESCRIPTION - 1] + "…"
        why = f"its description is cut at {LONGEST_DESCRIPTION:,} characters"
        skill = skill._replace(why=why, flaw="long")
    alias = _text(fields, "name") if _ALIAS.fullmatch(_text(fields, "name")) else ""
    return skill._replace(label=skill.name, alias=alias, description=description)


def _text(fields: dict[str, Any], key: str) -> str:
    value = fields.get(key)
    return _INVISIBLE.sub(" ", value.strip()) if isinstance(value, str) else ""


def _first_line(body: str) -> str:
    line = re.sub(r"^#+\s+", "", body.strip().partition("\n")[0].strip()) or "Skill"
    return line if len(line) <= _LONGEST_FIRST_LINE else line[: _LONGEST_FIRST_LINE - 3] + "..."


def _overridden(skill: ClaudeSkill, override: object) -> ClaudeSkill:
    why = f"the setting skillOverrides has it as {override}"
    if skill.when == "never" or override not in ("off", "user-invocable-only", "name-only"):
        return skill
    if override == "name-only":
        return skill._replace(why=why, description="", flaw="")
    if override == "off":
        return skill.unlisted("never", why, "off")
    return skill.unlisted("on demand", why)


def _within_budget(skills: list[ClaudeSkill], settings: ClaudeSettings) -> list[ClaudeSkill]:
    """Return the skills, of which the most used keep their description while there is room."""
    listed = [skill for skill in skills if skill.label]
    room = budget_of(settings)
    if sum(width_of(skill.line) + 1 for skill in listed) <= room:
        return skills
    room -= sum(width_of(f"- {skill.label}\n") for skill in listed)
    bare = {}
    for skill in sorted(listed, key=lambda skill: -_recent_use(skill.name, settings)):
        cost = width_of(skill.line) - width_of(f"- {skill.label}")
        if cost <= max(room, 0):
            room -= cost
        else:
            why = "the list of skills is full, so it is listed with no description"
            bare[skill.path] = skill._replace(description="", why=why, flaw="budget")
    return [bare.get(skill.path, skill) for skill in skills]


def _recent_use(name: str, settings: ClaudeSettings) -> float:
    """Return the skill's count of uses, which fades with the weeks since the last."""
    use = settings.skill_uses.get(name)
    if use is None:
        return 0
    weeks = max(0, time.time() - use.last) / _SECONDS_A_WEEK
    return float(use.times * max(0.5**weeks, 0.1))
