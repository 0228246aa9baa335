"""Reports on a library of skills: a table of their use, and a catalogue with their links."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from lucid.conversations.service import Conversations
from lucid.references.records import DeadReference
from lucid.review.dead_names import dead_names
from lucid.search.usage import SkillUsage, Usage
from lucid.services.skill_table import SkillRow, for_team, in_order, index_size, skill_rows, unused
from lucid.text.secrets import mask
from lucid.text.visible import counted, one_line
from lucid.workspace.loader import Workspace

_NAME = re.compile(r"\w[\w-]*")
# A name that is one plain word, such as "plan", counts only where it is written as a skill's.
_AS_A_SKILL = re.compile(
    r"(?i)`([\w-]+)` skill|\bskill\W{1,3}`([\w-]+)`|skills/(?:[\w-]+/)*?([\w-]+)/SKILL\.md"
    r"|skill_view\((?:name=)?[\"']([\w-]+)"
)
_RELATED = re.compile(r"(?m)^\s*related_skills:(.*(?:\n\s*- .*)*)")
_MARKUP = re.compile(r"[\\`*_\[\]<>|&!#@~]")


class CatalogueEntry(NamedTuple):
    """One skill of the catalogue."""

    row: SkillRow
    refers_to: list[str]
    referred_by: list[str]
    dead_links: list[DeadReference]

    def as_json(self) -> dict[str, object]:
        """Return the skill's row of the table, with its links."""
        dead = [{"line": d.line, "name": d.name, "message": d.message} for d in self.dead_links]
        links = {"refers_to": self.refers_to, "referred_by": self.referred_by, "dead_links": dead}
        return self.row.as_json() | links


def skill_table(workspace: Workspace, update: bool = True) -> list[SkillRow]:
    """Return every skill with its use. With `update`, first read the new conversations."""
    conversations = Conversations(workspace)
    if update:
        conversations.update()
    usage = Usage(workspace.root).skills()
    for name, seen in conversations.skill_uses().items():
        known = usage.get(name, SkillUsage())  # an agent's own count is of the same uses
        last_used = max(known.last_used or "", seen.last or "") or None
        usage[name] = known._replace(uses=max(known.uses, seen.count), last_used=last_used)
    return skill_rows(workspace, usage)


def catalogue(workspace: Workspace) -> list[CatalogueEntry]:
    """Return an entry for each skill that is not archived, in the order of their categories.

    A project's catalogue is meant to be committed, so it leaves out the person's own skills.
    """
    dead = dead_names(workspace)
    texts = {
        row: row.file.read_text("utf-8-sig", "replace") if row.skill.size else ""
        for row in for_team(workspace, skill_table(workspace))
        if not row.skill.archived
    }
    names = {row.skill.name for row in texts}
    refers = {row: _named(text, names) - {row.skill.name} for row, text in texts.items()}
    referred = defaultdict(set)
    for row, others in refers.items():
        for name in others:
            referred[name].add(row.skill.name)
    return [
        CatalogueEntry(
            row,
            sorted(refers[row]),
            sorted(referred[row.skill.name]),
            dead.get(row.skill.path, []),
        )
        for row in in_order(texts, "category")
    ]


def _named(text: str, names: set[str]) -> set[str]:
    compound = {word for word in _NAME.findall(text) if "-" in word or "_" in word}
    declared = _NAME.findall(" ".join(_RELATED.findall(text)))
    written = {name for groups in _AS_A_SKILL.findall(text) for name in groups}
    return names & {*compound, *declared, *written}


def as_markdown(entries: Sequence[CatalogueEntry]) -> str:
    """Return the catalogue as a page, with its credentials masked and its texts as plain text."""
    rows = [entry.row for entry in entries]
    dead = sum(len(entry.dead_links) for entry in entries)
    figures = [counted(len(rows), "skill"), f"{index_size(rows):,} characters in every prompt"]
    if idle := unused(rows):
        figures.append(f"{len(idle):,} never used")
    lines = ["# Skills", "", ", ".join([*figures, counted(dead, "dead link")]) + "."]
    for category, group in groupby(entries, lambda entry: entry.row.skill.category):
        lines += ["", f"## {_plain(category) or 'No category'}"]
        lines += [line for entry in group for line in _section(entry)]
    return "\n".join(lines) + "\n"


def _section(entry: CatalogueEntry) -> Iterator[str]:
    row = entry.row
    yield from ("", f"### {_plain(row.skill.name)}", "", _plain(row.skill.description), "")
    use = f"Used {counted(row.uses, 'time')}" if row.uses else "No use on record"
    last = f", last on {row.last_used}" if row.last_used else ""
    yield f"- {use}{last}"
    cost = f"{row.index_chars:,} characters in every prompt"
    yield f"- {row.origin.capitalize()}, {row.state}; {cost}"
    for label, names in (("Refers to", entry.refers_to), ("Referred to by", entry.referred_by)):
        if names:
            yield f"- {label}: " + ", ".join(f"[{_plain(n)}](#{_anchor(n)})" for n in names)
    for link in entry.dead_links:
        yield f"- Dead link, line {link.line}: {_plain(link.message)}"
    for problem in row.skill.problems:
        yield f"- Problem: {_plain(problem)}"


def _plain(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", one_line(mask(text)))


def _anchor(name: str) -> str:
    return re.sub(r"[^\w-]", "", name.lower().replace(" ", "-"))
