"""Each skill with what it costs and how much it is used, from the agents' own records."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from lucid.git.project import Project
from lucid.harnesses.base import Adapter, ContextFile
from lucid.harnesses.registry import adapters_of
from lucid.model import Skill
from lucid.prompt.access import skill_hidden_because
from lucid.prompt.lucid_layout import index_line
from lucid.search.usage import SkillUsage
from lucid.storage.checkouts import real_path
from lucid.storage.skills import read_skill
from lucid.workspace.loader import Workspace
from lucid.workspace.projects import is_personal
from lucid.workspace.stock_skills import with_own_problems

ORDERS = ("category", "cost", "uses", "last-use", "name")


@dataclass(frozen=True)
class SkillRow:
    """A skill, and what is known of its use."""

    skill: Skill
    file: Path  # its SKILL.md
    uses: int
    last_used: str | None
    index_chars: int  # what it adds to every prompt; the most, if several agents list it
    origin: str  # "stock", "installed", "agent-made", "external" or "local"
    enabled: bool
    agents: tuple[str, ...] = ()  # those that find it by themselves
    unlisted: str = ""  # why no agent is offered it
    kept: str = ""  # why it is needed even if it has no uses: it is "pinned" or "scheduled"

    @property
    def state(self) -> str:
        """Return "archived", "disabled", "unlisted", "pinned", "scheduled" or "active"."""
        if self.skill.archived:
            return "archived"
        if not self.enabled:
            return "disabled"
        return "unlisted" if self.unlisted else self.kept or "active"

    def as_json(self) -> dict[str, object]:
        """Return the skill's fields and the table's columns."""
        columns = ("uses", "last_used", "index_chars", "origin", "enabled", "state")
        return self.skill._asdict() | {name: getattr(self, name) for name in columns}


def skill_rows(workspace: Workspace, usage: dict[str, SkillUsage]) -> list[SkillRow]:
    """Return the brain's skills, and then those that its agents find in other folders."""
    adapters, root = adapters_of(workspace.settings), workspace.home
    listings = _listings(adapters, workspace.project_or_home)
    located = [(real_path(workspace.folder.locate(s.path)), s) for s in workspace.skills()]
    own = {file for file, _ in located}
    passed_over = own.union(workspace.withheld)
    others = {file: read_skill(file) for file in listings if file not in passed_over}
    located += [(file, skill) for file, skill in others.items() if skill.size]
    files = {skill.name: file for file, skill in located}
    origins = {name: o for a in adapters for name, o in a.skill_origins(root, files).items()}
    scheduled = set(re.findall(r"[\w.-]*\w", " ".join(a.scheduled_jobs(root) for a in adapters)))
    rows = []
    for file, skill in located:
        listed = listings.get(file, {})
        used = usage.get(skill.name, SkillUsage())
        chars, unlisted = _cost(workspace, skill, listed.values())
        is_scheduled = not scheduled.isdisjoint((skill.name, file.parent.name))
        is_disabled = bool(listed) and all(listing.disabled for listing in listed.values())
        row = SkillRow(
            with_own_problems(workspace, skill),
            file,
            used.uses,
            used.last_used,
            chars,
            origins.get(skill.name, "local" if file in own or root in file.parents else "external"),
            skill.enabled and not (skill.archived or is_disabled),
            tuple(listed),
            unlisted,
            "pinned" if used.pinned else "scheduled" if is_scheduled else "",
        )
        rows.append(row)
    return rows


def for_team(workspace: Workspace, rows: Sequence[SkillRow]) -> Sequence[SkillRow]:
    """Return the rows that may be shared: in a project, only the skills that its team has too."""
    project = workspace.project
    if project is None or is_personal(workspace.home):
        return rows
    shared = {project.top / path for path in project.paths}
    return [row for row in rows if row.file in shared]


def _listings(adapters: Sequence[Adapter], project: Project) -> dict[Path, dict[str, ContextFile]]:
    """Return, by a skill's real file, how each agent lists it."""
    listings: dict[Path, dict[str, ContextFile]] = defaultdict(dict)
    for adapter in adapters:
        for file in adapter.context_files(project):
            if file.kind == "skill":
                listings[real_path(file.path)].setdefault(adapter.name, file)
    return listings


def is_external(skill: Skill) -> bool:
    """Return whether the skill is in a folder outside the brain, where Lucid only reads it."""
    return Path(skill.path).is_absolute()


def _cost(workspace: Workspace, skill: Skill, listings: Iterable[ContextFile]) -> tuple[int, str]:
    """Return the characters that the skill adds to every prompt, or 0 and why it adds none."""
    if listed := list(listings):
        is_offered = any(file.when != "never" for file in listed)
        return max(file.chars for file in listed), "" if is_offered else listed[0].why
    why = skill_hidden_because(workspace.settings.harnesses["default"], skill)
    return (0, why) if why else (len(index_line(skill)) + 1, "")


def unused(rows: Sequence[SkillRow], below: int = 1) -> list[SkillRow]:
    """Return the active skills with fewer uses than `below`; none if no use is on record at all."""
    if not any(row.uses for row in rows):
        return []
    active = (row for row in rows if row.state == "active")
    return [row for row in active if max(row.uses, bool(row.last_used)) < below]


def in_order(rows: Iterable[SkillRow], order: str) -> list[SkillRow]:
    """Return the rows by one of ORDERS. The costliest, least used or longest unused come first."""
    by_name = sorted(rows, key=lambda row: row.skill.name)
    if order == "category":
        by_name.sort(key=lambda row: (is_external(row.skill), row.skill.category.split("/")))
    elif order == "cost":
        by_name.sort(key=lambda row: -row.index_chars)
    elif order == "uses":
        by_name.sort(key=lambda row: (row.uses, -row.index_chars))
    elif order == "last-use":
        by_name.sort(key=lambda row: row.last_used or "")
    return sorted(by_name, key=lambda row: row.skill.archived)


def index_size(rows: Iterable[SkillRow]) -> int:
    """Return the characters that the skills' lines add to every prompt."""
    return sum(row.index_chars for row in rows)
